/* The integer path's shape in memory, shared by the planner and the kernels. docs/accuracy.md has the method.
 *
 * C is cut into chunks that fit the workspace, and a chunk into square tiles, each of which is certified or
 * goes to the native kernel as a whole. The rows of op(A) and the columns of op(B) are both called vectors.
 */
#ifndef CROSSGEMM_INTEGER_LAYOUT_H
#define CROSSGEMM_INTEGER_LAYOUT_H

#include <crossgemm.h>

enum {
    INTEGER_TILE = 128,
    /* The device chooses among this many counts of moduli. Level 0 is least_moduli. */
    INTEGER_LEVELS = 6,
    INTEGER_MOST_MODULI = 20,
    /* An int32 can sum this many products of residues before it must be reduced. */
    INTEGER_MOST_K = 1 << 16,
    /* The certificate's lower bound stops after this many terms, so that it cannot overflow. */
    INTEGER_BOUND_K = 1 << 17,
    /* A long vector is surveyed in up to this many segments, so that a few vectors still fill the device. */
    INTEGER_SURVEY_SEGMENTS = 32,
    /* The planner cannot see the kernels' structs, so it reserves this much for a segment and for a vector.
     */
    INTEGER_SURVEY_BYTES = 64,
    INTEGER_SCALING_BYTES = 128
};

/* Fewer moduli can pass the certificate and still be less accurate than a native product. */
#ifdef __cplusplus
constexpr
#endif
    static inline int
    least_moduli(gemm_type type) {
    return type == GEMM_TYPE_COMPLEX_F64 ? 15 : type == GEMM_TYPE_F64 ? 14 : 7;
}

/* What the device decided for the chunks of one call so far. It writes the stamp last, so a host that finds
 * the stamp which it expects may read the rest without waiting. */
typedef struct {
    int64_t tiles, native_tiles;
    int32_t moduli;
    uint64_t stamp;
} integer_outcome;

/* Where a call's outcome goes. */
typedef struct {
    integer_outcome *slot;
    uint32_t ticket;
    uint32_t chunks; /* This many have been enqueued. */
} outcome_receipt;

GEMM_INLINE uint64_t outcome_stamp(const outcome_receipt *receipt) {
    return (uint64_t)receipt->ticket << 32 | receipt->chunks;
}

/* The largest chunk, and the offsets of its arrays in the workspace. */
typedef struct {
    int64_t m, n, k;
    int planes, segments;
    int64_t surveys, scalings, required_levels, choice, factors[2], products, bytes;
    /* The device weighs one more modulus, which takes this share of a chunk's native time, against native
     * tiles, of which even one takes as long as a wave of this many. */
    float modulus_share;
    int native_wave;
    int least_level;
    bool skips_certificate;
} integer_layout;

#endif
