/* The first steps of a call: check it, then normalise it. Within the library a batch of 0 is an empty one. */
#ifndef CROSSGEMM_CALL_H
#define CROSSGEMM_CALL_H

#include "ops/call.h"
#include "run/devices.h"
#include "run/environment.h"

/* Copies a caller's description, which may be of another release, into ours. */
gemm_status read_product(const gemm_product *given, gemm_product *product);

gemm_status check_count(const char *name, int64_t count);
/* Checks the enums, sizes, leading dimensions and strides, and that alpha and beta are there. No memory is
 * read. */
gemm_status check_layout(const gemm_product *product);
/* Check that this build, and the device in this mode, serve a call that has passed check_layout. The second
 * may run the smoke tests, so it must come before the call is planned. */
gemm_status check_type_is_built(gemm_type type);
gemm_status check_mode_serves(const gemm_device *device, gemm_math math, const gemm_product *product);
/* The rest of the second check, which needs the scalars that `normalise` has read. */
gemm_status check_mode_serves_scalars(gemm_math math, const gemm_product *product,
                                      const gemm_problem *problem);

/* Makes the first three checks above, and then enters the context. */
gemm_status check_and_enter(gemm_context **ctx, const gemm_product *product, device_visit *visit);

call_environment environment_of(gemm_context *ctx, const gemm_product *product, call_record *record);

/* Gives the views of a call that has passed check_layout, and reads the scalars that are not stream-ordered.
 */
normalised_call normalise(const gemm_product *product, int device);

/* Checks the pointers to the arrays that the normalised problem will use, and that C overlaps neither A nor
 * B. */
gemm_status check_arrays(const gemm_product *product, const gemm_problem *problem);

/* Says which matrix one array of a call holds. What does not matter to that is zero. */
typedef struct {
    const void *data;
    gemm_type type;
    bool by_rows, is_conjugated, is_table;
    int64_t rows, cols, ld, stride, batch;
    matrix_structure structure;
    gemm_side side;
    gemm_fill uplo;
    gemm_diag diag;
} array_identity;

/* `letter` is 'a' or 'b', and the call has passed check_layout. */
array_identity identify_array(const gemm_product *product, char letter);
/* Checks only the pointer of that array. */
gemm_status check_input_pointer(const gemm_product *product, char letter);

/* Gives an alpha of 1 and a beta of 0, for a call that only describes a product. */
const void *scalar_one(gemm_type type);
const void *scalar_zero(void);

static inline bool has_prepared(const gemm_product *product) {
    return product->prepared_a != NULL || product->prepared_b != NULL;
}

/* Checks that the call's prepared operands were made from its own arrays, on this device. */
gemm_status check_prepared(const gemm_product *product, int device);
/* After that check, does what use_prepared says for the call's operands, and brings `problem` up to date. */
gemm_status apply_prepared(call_environment *env, const gemm_product *product, normalised_call *call,
                           gemm_problem *problem, bool will_run);

/* Records that a call was refused before it began, and returns `status`. */
gemm_status refuse_call(gemm_context *ctx, gemm_status status);

/* Every entry point for a single product or routine ends here. */
gemm_status multiply_product(gemm_context *ctx, const gemm_product *product);

#endif
