/* Learning when a captured graph has gone, by a CUDA user object. Clones, parents and executable graphs all
 * hold a reference to the graph's user objects, until their last launch has ended. */
#include "gpu.h"

gemm_status backend_post_when_graph_ends(void *stream, sem_t *semaphore, uint64_t *capture_id) {
    enum cudaStreamCaptureStatus state;
    unsigned long long id;
    cudaGraph_t graph;
#if CUDART_VERSION >= 13000
    const cudaError_t asked = cudaStreamGetCaptureInfo(stream, &state, &id, &graph, NULL, NULL, NULL);
#else
    const cudaError_t asked = cudaStreamGetCaptureInfo_v2(stream, &state, &id, &graph, NULL, NULL);
#endif
    TRY(vendor_check(asked, "querying the capture"));
    if (state != cudaStreamCaptureStatusActive) {
        return FAIL(GEMM_NOT_SUPPORTED, "the stream's capture has been invalidated");
    }
    *capture_id = id;
    /* The destructor is the C library's own function, so a graph may be destroyed after this library is
     * unloaded. */
    const cudaHostFn_t destructor = (cudaHostFn_t)(void (*)(void))sem_post;
    cudaUserObject_t object;
    TRY(vendor_check(cudaUserObjectCreate(&object, semaphore, destructor, 1, cudaUserObjectNoDestructorSync),
                     "creating a user object"));
    /* If this fails, the object is never released, so that the semaphore is posted only after a success. */
    return vendor_check(cudaGraphRetainUserObject(graph, object, 1, cudaGraphUserObjectMove),
                        "giving the graph its workspace");
}

bool backend_can_follow_graphs(void) {
    return true;
}
