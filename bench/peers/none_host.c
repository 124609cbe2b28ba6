#include "core/error.h"
#include "host_peer.h"

const char *const host_peer_name = NULL;

gemm_status host_peer_multiply(const gemm_product *call, int block) {
    return FAIL(GEMM_NOT_SUPPORTED, "this benchmark was built without a vendor library for host operands");
}
