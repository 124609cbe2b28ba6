/* The code in this folder serves every GPU backend. Each of those supplies:
 *   vendor.h     its runtime's header, GPU(Name) for that runtime's names, and the few that differ
 *   tilings.h    its tile table
 *   vendor.c     gemm_backend, backend_describe, backend_locate and the vendor_ functions below
 * and the instruction and fragment headers that <crossgemm/detail/target.h> selects. */
#ifndef CROSSGEMM_GPU_H
#define CROSSGEMM_GPU_H

#include "core/error.h"
#include "run/backend.h"
#include "vendor.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Turns a runtime result into a status. On failure the last error says what we were `doing`, and why. */
gemm_status vendor_check(GPU(Error_t) result, const char *doing);

/* Makes a call in the relaxed stream capture mode. Calls that manage memory and events are no part of any
 * graph, but in the default, strict mode they would invalidate a capture that is under way. */
#define RELAXED(call)                                                                                        \
    __extension__({                                                                                          \
        enum GPU(StreamCaptureMode) mode = GPU(StreamCaptureModeRelaxed);                                    \
        (void)GPU(ThreadExchangeStreamCaptureMode)(&mode);                                                   \
        const GPU(Error_t) relaxed_result = (call);                                                          \
        (void)GPU(ThreadExchangeStreamCaptureMode)(&mode);                                                   \
        relaxed_result;                                                                                      \
    })

/* Widens the range to the whole of the device allocation that it starts in, if the runtime can tell. */
void vendor_widen_to_allocation(memory_range *range);

gemm_status launch_tiled(const gemm_problem *problem, const gemm_tiling *tiling, const gemm_device *device,
                         void *stream);
gemm_status launch_direct(const gemm_problem *problem, const gemm_plan *plan, void *stream);
/* Runs the plan's floating-point kernel, with any packing and split-k. */
gemm_status launch_floating_point(const gemm_problem *problem, const gemm_plan *plan, void *workspace,
                                  void *stream);
/* C = alpha (the sum of its slices) + beta C. The slices are packed, one matrix after another. */
gemm_status launch_reduce(const gemm_problem *problem, const void *partials, int64_t slices,
                          const gemm_device *device, void *stream);
gemm_status launch_integer(const gemm_problem *problem, const gemm_plan *plan, void *workspace, void *stream,
                           outcome_receipt *receipt);
/* Packs what the plan says, and changes `problem` into the same product of the packed operands. */
gemm_status launch_pack(gemm_problem *problem, const gemm_plan *plan, void *workspace, void *stream);
/* launch_warpgroup exists only where vendor.h defines GPU_HAS_WARPGROUP_KERNELS. */
gemm_status launch_warpgroup(const gemm_problem *problem, const gemm_plan *plan, void *workspace,
                             void *stream);

#ifdef __cplusplus
}
#endif

#endif
