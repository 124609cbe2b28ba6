// A lock in device memory, by which the launches of graphs take turns with a workspace. Each kernel has one
// thread. The kernels between the two need no fences, since a kernel's end makes its writes visible.
#include "launch.h"

#include GEMM_TARGET_INSTRUCTIONS

using namespace gemm_detail;

static GEMM_KERNEL(64, 1) void take_lock(uint32_t *lock) {
    while (atomic_exchange(lock, 1) != 0) {
    }
}

static GEMM_KERNEL(64, 1) void release_lock(uint32_t *lock) {
    atomic_exchange(lock, 0);
}

gemm_status backend_take_lock(uint32_t *lock, void *stream) {
    return launch(take_lock, 1, 1, 0, stream, lock);
}

gemm_status backend_release_lock(uint32_t *lock, void *stream) {
    return launch(release_lock, 1, 1, 0, stream, lock);
}
