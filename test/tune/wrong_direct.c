/* Linked into the tuner with --wrap, this plays a card on which the direct kernel leaves one entry wrong. */
#include "core/error.h"

#include <string.h>

// NOLINTBEGIN(*-reserved-identifier,cert-dcl*): the linker fixes these names.
gemm_status __real_gemm_multiply(gemm_context *ctx, const gemm_product *product);
gemm_status __wrap_gemm_multiply(gemm_context *ctx, const gemm_product *product);

gemm_status __wrap_gemm_multiply(gemm_context *ctx, const gemm_product *product) {
    static const double wrong = -1e300;
    TRY(__real_gemm_multiply(ctx, product));
    return strstr(gemm_last_method(ctx), "direct") != NULL && product->type == GEMM_TYPE_F64
               ? gemm_copy(ctx, product->c, &wrong, sizeof wrong)
               : GEMM_SUCCESS;
}
// NOLINTEND(*-reserved-identifier,cert-dcl*)
