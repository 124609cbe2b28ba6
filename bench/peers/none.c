#include "core/error.h"
#include "peer.h"

const char *const peer_blas_name = NULL;

gemm_status peer_blas_multiply(const gemm_product *call, bool tf32) {
    return FAIL(GEMM_NOT_SUPPORTED, "this benchmark was built without a vendor BLAS");
}
