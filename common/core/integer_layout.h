/* The integer path's workspace, shared by the planner and the kernels. docs/accuracy.md has the method.
 *
 * The rows of op(A) and the columns of op(B) are both called vectors, and a panel is 128 of them. An operand
 * is encoded as int8 matrices, called planes: one for each modulus, or two for complex data.
 *
 * C is cut into chunks that fit the workspace, and a chunk into tiles of 128 x 128, each of which is rebuilt
 * from integers or computed in floating point. To save memory, a large chunk keeps the planes of all of one
 * operand, but goes through the other and C in strips. A small one may hold several members of a batch. */
#ifndef CROSSGEMM_INTEGER_LAYOUT_H
#define CROSSGEMM_INTEGER_LAYOUT_H

#include <crossgemm.h>

enum {
    INTEGER_TILE = 128,
    /* A level is a number of extra moduli, beyond the type's least. The certificate chooses among these. */
    INTEGER_LEVELS = 6,
    INTEGER_MOST_MODULI = 20,
    /* An int32 can sum this many products of residues before it must be reduced. */
    INTEGER_MOST_K = 1 << 15,
    /* The kernels count along k in 32 bits, so the path serves no longer one. */
    INTEGER_LONGEST_K = 1 << 30,
    /* The certificate's int8 products stop after this many terms, so that their sums cannot overflow. */
    INTEGER_BOUND_K = 1 << 17,
    /* A long vector is surveyed in up to this many segments, so that a few vectors still fill the device. */
    INTEGER_SURVEY_SEGMENTS = 32,
    /* With a shorter k, the samples from which scales are guessed would be much of the data. */
    INTEGER_LEAST_GUESSED_K = 512,
    INTEGER_MOST_MEMBERS = 1024,
    /* The planner cannot see the kernels' structs, so it reserves these sizes, which the kernels assert. */
    INTEGER_SURVEY_BYTES = 96,
    INTEGER_SCALING_BYTES = 144,
    INTEGER_PANEL_BYTES = 16,
    INTEGER_FINDINGS_BYTES = 32,
    INTEGER_STATUS_BYTES = 16,
    INTEGER_STATE_BYTES = 1024
};

/* Each list of moduli is pairwise coprime. Modulo each complex one, -1 has a square root. */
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
    /* Guessed scales served these tiles, or were encoded for them in vain. */
    int64_t guessed_tiles, misguessed_tiles, misjudged_vectors;
    int32_t moduli;
    uint64_t stamp;
} integer_outcome;

/* Says where in pinned host memory a call's outcome will appear. The ticket tells calls apart. */
typedef struct {
    integer_outcome *slot;
    uint32_t ticket;
    uint32_t chunks; /* The chunks that have been enqueued so far. */
} outcome_receipt;

GEMM_INLINE uint64_t outcome_stamp(const outcome_receipt *receipt) {
    return (uint64_t)receipt->ticket << 32 | receipt->chunks;
}

/* The predicted costs by which the device chooses the moduli, and each tile's method. A share is a fraction
 * of the time that the native kernel would take for the whole chunk. */
typedef struct {
    float least_share;                /* The whole path, with the fewest moduli. */
    float modulus_share;              /* Each modulus. */
    float product_part, rebuild_part; /* How a modulus's time divides. The rest goes to encoding. */
    float certificate_share;          /* The certificate, which only data that is not balanced needs. */
    float outlier_share;              /* What outliers add to the certificate and to the rebuilding of C. */
    float failure_share;              /* The fixed cost of having any native tiles at all. */
    float repair_tiles;               /* The time of one repaired entry, in native tiles. */
    int native_wave;                  /* Even one native tile takes as long as a wave of this many. */
    /* A tile whose range of k is no longer than this is quicker on the native kernel. */
    int32_t short_k;
    /* A panel whose vectors have at most this many nonzeros on average is quicker summed from index lists. */
    int32_t few_terms;
    /* Each term of an index list takes as long as this much of k on the native kernel. */
    float sparse_term_k;
    bool avoids_native; /* Any number of moduli is preferred to one native tile. */
} integer_prices;

/* A sparse vector's index list holds the count of its nonzeros, and then their indices, in packets of four.
 * Such a vector has at most twice `few_terms` in each part, and a kernel may read one packet too many. */
enum { LIST_PACKET = 4 };

GEMM_INLINE int list_bytes(int few_terms, int parts) {
    return (2 * few_terms * parts / LIST_PACKET + 3) * LIST_PACKET * (int)sizeof(int32_t);
}

/* The certificate has up to two int32 products for each part. They take the memory of this many planes. */
GEMM_INLINE int certificate_tile_planes(int parts) {
    return 2 * parts * (int)sizeof(int32_t);
}

/* The memory of one encoded operand, which is contiguous. Offsets count from its start. The four small
 * arrays are the first member's, and each other member's are `member_bytes` further. */
typedef struct {
    int64_t findings, panels, surveys, scalings, member_bytes;
    int64_t planes, plane_bytes, bytes;
} operand_layout;

/* The largest chunk, and its workspace: the product's small arrays, A, the int8 products, and B. */
typedef struct {
    int64_t m, n, k;
    /* A strip has this many rows if `cut_side` is 0, or columns if it is 1, which may be all of them. A chunk
     * of several strips has the whole of k, and one member. */
    int64_t strip;
    int cut_side;
    int members;
    int least_moduli, least_level; /* Without a certificate, least_moduli is the only count. */
    bool certifies, unsigned_residues;
    bool guesses; /* The operands are encoded in one read if they suit that; see kernels/integer/guess.h. */
    bool avoids_f64; /* The f64 units are slow, so integer instructions find the same digits and limbs. */
    /* In a chunk on the diagonal of a Gram product, B's vectors are A's, and share their encoding. Such a
     * chunk may also compute only its lower triangle, and mirror that. */
    bool shares_planes, mirrors;
    int planes, segments;
    integer_prices prices;

    operand_layout operands[2];
    int64_t operand_starts[2], products, bytes;
    /* The product's small arrays follow the native kernel's tile lists, which start the workspace. These are
     * the first member's, and each other member's are `member_bytes` further. */
    int64_t probe, guessing, choice, native_tiles, statuses, ranges, entry_levels, member_bytes;
    /* All from A's planes to the end of B's is scratch memory while it holds no residues: first for the
     * certificate, later for each operand's index lists, and last for the native kernel's split k. */
    int64_t scratch, scratch_bytes, scratch_bytes_of_vector[2];
    int64_t certificate_planes_of_b, certificate_products, lists_of_b; /* A's start the scratch. */
} integer_layout;

#endif
