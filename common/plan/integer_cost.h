/* The integer path's predicted time, and the prices by which the device makes its choices. */
#ifndef CROSSGEMM_INTEGER_COST_H
#define CROSSGEMM_INTEGER_COST_H

#include "core/sizes.h"
#include "plan.h"

enum { TILE_BYTES = INTEGER_TILE * INTEGER_TILE };

static inline int64_t tiles(int64_t extent) {
    return ceil_div(extent, INTEGER_TILE);
}

/* What the planner knows of a product before it chooses the chunks. */
typedef struct {
    const gemm_problem *p;
    const gemm_device *device;
    int moduli; /* With a certificate, the device may take more. */
    bool certifies;
    bool may_guess; /* A chunk that holds all its planes at once tries to encode them in one read. */
    int survey_passes, forced_strip_width;
    bool shares_planes, mirrors;
    bool is_prepared[2]; /* Such an operand takes no passes and no planes. The product is then one chunk. */
} integer_task;

/* Longer index lists imply a k so long that the other operand's vectors no longer fit L2. */
static inline int most_few_terms(int64_t k) {
    return (int)min64(k / 8, 256);
}

/* One chunk of C over the whole of k, which is encoded in `k_parts` parts. */
typedef struct {
    gemm_problem p;
    gemm_fill computed;                /* The problem's fill, or GEMM_LOWER if the chunk mirrors that. */
    int64_t vectors, prepared_vectors; /* The first are those that the call itself encodes. */
    int64_t k_parts, strip;            /* `strip` and `cut_side` are as in integer_layout. */
    int cut_side;
    const gemm_device *device;
} chunk_shape;

chunk_shape shape_of(const integer_task *task, const integer_layout *chunk, bool is_on_diagonal);
bool needs_square_chunks(const integer_task *task);
/* Gives 0 if strips cut the rows of A and C, or 1 if they cut the columns of B and C. */
int cut_side_of(const integer_task *task);

int8_kernel int8_kernel_of(const gemm_device *device);
/* The passes take a few f64 operations for each byte that they move, which some chips cannot keep up with. */
bool has_slow_f64(const gemm_device *device);

/* Whether this chunk tries to encode its operands in one read. */
bool guesses_scales(const integer_task *task, const chunk_shape *x);

/* These assume the best case: data that passes with the fewest moduli, without the certificate's products. */
double chunk_seconds(const integer_task *task, chunk_shape x);
double predicted_seconds(const integer_task *task, const integer_layout *chunk);
/* Predicts the whole product if the probe rejects its data: the probe, the launches that find nothing to do,
 * and each chunk's native tiles. */
double rejected_seconds(const integer_task *task, const chunk_shape *chunk, const gemm_plan *native);

/* `native` is the plan for the given chunk's native tiles. */
integer_prices prices_of(const integer_task *task, const chunk_shape *given, const gemm_plan *native);

#endif
