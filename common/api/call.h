/* The first steps of a product's way down: check, then normalise. Within the library a product's batch is
 * literal, so that 0 is an empty one. */
#ifndef CROSSGEMM_CALL_H
#define CROSSGEMM_CALL_H

#include "ops/routine.h"
#include "run/devices.h"

/* Copies a caller's description, of any release, into ours. */
gemm_status read_product(const gemm_product *given, gemm_product *product);

/* Checks the enums, sizes, leading dimensions and strides, and that alpha and beta are there. It reads no
 * memory. */
gemm_status check_layout(const gemm_product *product);
/* Checks that this build, and this mode, serve a product whose layout is sound. */
gemm_status check_type_is_built(gemm_type type);
gemm_status check_mode_serves(gemm_math math, const gemm_product *product);

/* Makes all those checks, and then enters the context. */
gemm_status check_and_enter(gemm_context **ctx, const gemm_product *product, device_visit *visit);

/* Gives the column-major form of a call whose layout is sound. It reads the scalars that are not
 * stream-ordered. */
routine_problem normalise(const gemm_product *product, int device);

/* Checks the arrays that the normalised problem will use. */
gemm_status check_arrays(const gemm_product *product, const gemm_problem *problem);

/* Gives the status of a call that is refused before it has begun. */
gemm_status refuse_call(gemm_context *ctx, gemm_status status);

/* Every product call ends here. */
gemm_status multiply_product(gemm_context *ctx, const gemm_product *product);

#endif
