/* The first steps of a call: check it, then normalise it. Within the library a batch of 0 is an empty one. */
#ifndef CROSSGEMM_CALL_H
#define CROSSGEMM_CALL_H

#include "ops/call.h"
#include "run/devices.h"

/* Copies a caller's description, which may be of another release, into ours. */
gemm_status read_product(const gemm_product *given, gemm_product *product);

/* Checks the enums, sizes, leading dimensions and strides, and that alpha and beta are there. No memory is
 * read. */
gemm_status check_layout(const gemm_product *product);
/* Check that this build, and this mode, serve a call that has passed check_layout. */
gemm_status check_type_is_built(gemm_type type);
gemm_status check_mode_serves(gemm_math math, const gemm_product *product);

/* Makes the three checks above, and then enters the context. */
gemm_status check_and_enter(gemm_context **ctx, const gemm_product *product, device_visit *visit);

/* Gives the views of a call that has passed check_layout, and reads the scalars that are not stream-ordered.
 */
normalised_call normalise(const gemm_product *product, int device);

/* Checks the pointers to the arrays that the normalised problem will use, and that C overlaps neither A nor
 * B. */
gemm_status check_arrays(const gemm_product *product, const gemm_problem *problem);

/* Records that a call was refused before it began, and returns `status`. */
gemm_status refuse_call(gemm_context *ctx, gemm_status status);

/* Every entry point for a single product or routine ends here. */
gemm_status multiply_product(gemm_context *ctx, const gemm_product *product);

#endif
