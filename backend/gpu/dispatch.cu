// Picks the kernels of a type that is known only at run time.
#include "launch.h"

using namespace gemm_detail;

gemm_status launch_tiled(const gemm_problem *problem, const gemm_tiling *tiling, const gemm_device *device,
                         void *stream) {
    return with_type<GEMM_TYPE_BF16>(problem->type, [&](auto type) {
        return launch_tiled_as<type.value>(*problem, int(tiling - device->tilings), device, stream);
    });
}

gemm_status launch_direct(const gemm_problem *problem, const gemm_plan *plan, void *stream) {
    return with_type<GEMM_TYPE_BF16>(problem->type, [&](auto type) {
        return launch_direct_as<type.value>(*problem, int(plan->tiling - plan->device->tilings),
                                            plan->sharing, plan->device, stream);
    });
}

gemm_status launch_integer(const gemm_problem *problem, const gemm_plan *plan, void *workspace, void *stream,
                           outcome_receipt *receipt) {
    return with_type<GEMM_TYPE_F32>(problem->type, [&](auto type) {
        return launch_integer_as<type.value>(*problem, *plan, workspace, stream, *receipt);
    });
}

gemm_status backend_encode(const gemm_problem *problem, const prepared_encoding *encoding, void *stream) {
    return with_type<GEMM_TYPE_F32>(problem->type, [&](auto type) {
        return launch_encoding_as<type.value>(*problem, *encoding, stream);
    });
}

gemm_status backend_multiply_group(const gemm_problem *const *problems, int64_t count,
                                   const gemm_device *device, void *workspace, void *stream) {
    return with_type<GEMM_TYPE_BF16>(problems[0]->type, [&](auto type) {
        return launch_group_as<type.value>(problems, count, device, workspace, stream);
    });
}
