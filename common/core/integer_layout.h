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
    INTEGER_LEVELS = 6, /* of moduli that the device chooses among, from least_moduli up */
    INTEGER_MOST_MODULI = 20,
    INTEGER_MOST_K = 1 << 16,     /* terms that int32 sums before a reduction */
    INTEGER_BOUND_K = 1 << 17,    /* terms that the lower bound sums at most */
    INTEGER_SURVEY_SEGMENTS = 32, /* partial surveys of one vector at most */
    INTEGER_SURVEY_BYTES = 64,    /* of one of them */
    INTEGER_SCALING_BYTES = 128   /* of what is known about one vector */
};

/* Fewer can pass the certificate and still be less accurate than a native product. */
#ifdef __cplusplus
constexpr
#endif
    static inline int
    least_moduli(gemm_type type) {
    return type == GEMM_TYPE_COMPLEX_F64 ? 15 : type == GEMM_TYPE_F64 ? 14 : 7;
}

/* What became of a call, for gemm_last_integer_report. */
typedef struct {
    uint32_t ticket, moduli;
    int64_t tiles, native_tiles;
} integer_report;

typedef struct {
    integer_report *slot;
    uint32_t ticket;
    bool continued; /* an earlier part of the call has written to it */
} report_target;

/* The largest chunk, and the offsets of its arrays in the workspace. */
typedef struct {
    int64_t m, n, k;
    int planes, segments;
    int64_t surveys, scalings, required_levels, choice, factors[2], products, bytes;
    /* For the device's choice of the count, both in tiles of the native kernel. */
    float modulus_cost;
    int native_wave;
    int least_level;
    bool skips_certificate; /* every tile passes */
    report_target report;
} integer_layout;

#endif
