/* The integer path's shape in memory, shared by the planner and the kernels. docs/accuracy.md has the method.
 *
 * C is cut into chunks that fit the workspace, and a chunk into square tiles, each of which is rebuilt from
 * integers or computed in floating point. The rows of op(A) and the columns of op(B) are both called vectors,
 * and the vectors of a row or a column of tiles are a panel.
 *
 * To save room, a large chunk keeps the planes of all of A, but goes through B and C in strips of columns.
 * A chunk may hold several whole products of a batch, its members, each of which is decided by itself.
 */
#ifndef CROSSGEMM_INTEGER_LAYOUT_H
#define CROSSGEMM_INTEGER_LAYOUT_H

#include <crossgemm.h>

enum {
    INTEGER_TILE = 128,
    /* The certificate chooses among this many counts of moduli. Level 0 is the least. */
    INTEGER_LEVELS = 6,
    INTEGER_MOST_MODULI = 20,
    /* An int32 can sum this many products of residues before it must be reduced. */
    INTEGER_MOST_K = 1 << 15,
    /* The kernels count along k in 32 bits, so the path serves no longer one. */
    INTEGER_LONGEST_K = 1 << 30,
    /* The certificate's lower bound stops after this many terms, so that it cannot overflow. */
    INTEGER_BOUND_K = 1 << 17,
    /* A long vector is surveyed in up to this many segments, so that a few vectors still fill the device. */
    INTEGER_SURVEY_SEGMENTS = 32,
    INTEGER_MOST_MEMBERS = 1024,
    /* The planner cannot see the kernels' structs, so it reserves this much for a segment, for a vector, for
     * a panel, for a tile, and for each of the structs that a chunk has one of. */
    INTEGER_SURVEY_BYTES = 96,
    INTEGER_SCALING_BYTES = 144,
    INTEGER_PANEL_BYTES = 16,
    INTEGER_VERDICT_BYTES = 16,
    INTEGER_STATE_BYTES = 1024
};

/* These are pairwise coprime. Modulo each complex one, -1 has a square root. */
// clang-format off
#define COMPLEX_MODULI {241, 233, 229, 221, 205, 197, 193, 181, 173, 157, 149, 137, 113, 109, 101, 97, 89, 73, 61, 53}
#define REAL_MODULI {256, 255, 253, 251, 247, 241, 239, 233, 229, 227, 223, 217, 211, 199, 197, 193, 191, 181, 179, 173}
// clang-format on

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
    int64_t tiles, native_tiles, few_term_tiles, shortened_tiles, repaired_entries;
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

/* What the device weighs when it chooses. A share is of the time that the whole chunk takes natively. */
typedef struct {
    float least_share;   /* The path takes this share with the fewest moduli. */
    float modulus_share; /* Each modulus takes this share. */
    /* These parts of a modulus's time go to the int8 products and to the rebuild, and the rest to encoding.
     */
    float product_part, rebuild_part;
    float failure_share; /* Any failure adds this share, beside its native tiles. */
    float repair_tiles;  /* One dot product takes as long as this part of a native tile. */
    int native_wave;     /* Even one native tile takes as long as this many. */
    /* A tile whose range of k is no longer than this is quicker on the native kernel. */
    int32_t short_k;
    /* A panel whose vectors have at most this many nonzero terms on average is quicker summed from lists. */
    int32_t few_terms;
    /* Each term of a list takes as long as this much of k on the native kernel. */
    float listed_term_k;
    bool avoids_native; /* If so, any count of moduli is preferred to one native tile. */
} integer_prices;

/* A list of a vector's nonzero terms holds their count, and then their places along k, in packets of four.
 * No listed vector has more than twice `few_terms` in each part, and one more packet may be read. */
enum { LIST_PACKET = 4 };

GEMM_INLINE int list_bytes(int few_terms, int parts) {
    return (2 * few_terms * parts / LIST_PACKET + 3) * LIST_PACKET * (int)sizeof(int32_t);
}

/* The certificate has two planes for each part, of int32 sums. They take the room of this many others. */
GEMM_INLINE int certificate_tile_planes(int parts) {
    return 2 * parts * (int)sizeof(int32_t);
}

/* The largest chunk, and the offsets of its arrays in the workspace. */
typedef struct {
    int64_t m, n, k;
    /* This is the width of a strip, or n if there are none. A chunk with strips has the whole of k, no fill
     * and one member. */
    int64_t strip;
    int members;
    int least_moduli; /* Without a certificate, this is the only count. */
    bool certifies, unsigned_residues;
    /* If so, the f64 units are slow, and integer units find the same digits and limbs. */
    bool spares_f64;
    /* Each chunk on the diagonal of a Gram product encodes one operand. It may also compute only its lower
     * triangle, and mirror that. */
    bool shares_planes, mirrors;
    int planes, segments;
    /* The arrays before the factors are the first member's, and the next member's are `member_bytes` further.
     */
    int64_t member_bytes, lists, findings, choice, native_tiles, panels, verdicts, ranges, surveys, scalings,
        entry_levels, factors[2], products, bytes;
    /* The certificate and the lists need all of B at once, so with strips they divide the room of the factors
     * and the products in their own ways. These are the offsets for B and for the certificate's products. */
    int64_t bounds_of_b, bound_products, lists_of_b;
    int64_t bytes_of_vector; /* Each vector has this much of that room, for its list and its copy. */
    integer_prices prices;
    int least_level;
} integer_layout;

#endif
