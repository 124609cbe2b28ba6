// From a run-time type to that type's kernels.
#include "launch.h"

using namespace gemm_detail;

gemm_status launch_tiled(const gemm_problem *problem, const gemm_tiling *tiling, const gemm_device *device,
                         void *stream) {
    static constexpr decltype(&launch_tiled_as<GEMM_TYPE_F64>) by_type[] = {
        launch_tiled_as<GEMM_TYPE_COMPLEX_F64>, launch_tiled_as<GEMM_TYPE_COMPLEX_F32>,
        launch_tiled_as<GEMM_TYPE_F64>,         launch_tiled_as<GEMM_TYPE_F32>,
        launch_tiled_as<GEMM_TYPE_F16>,         launch_tiled_as<GEMM_TYPE_BF16>};
    return by_type[problem->type](*problem, int(tiling - device->tilings), device, stream);
}

gemm_status launch_direct(const gemm_problem *problem, const gemm_plan *plan, const gemm_device *device,
                          void *stream) {
    static constexpr decltype(&launch_direct_as<GEMM_TYPE_F64>) by_type[] = {
        launch_direct_as<GEMM_TYPE_COMPLEX_F64>, launch_direct_as<GEMM_TYPE_COMPLEX_F32>,
        launch_direct_as<GEMM_TYPE_F64>, launch_direct_as<GEMM_TYPE_F32>};
    return by_type[problem->type](*problem, int(plan->tiling - device->tilings), plan->sharing, device,
                                  stream);
}

gemm_status launch_integer(const gemm_problem *problem, const gemm_plan *plan, const gemm_device *device,
                           void *workspace, void *stream) {
    static constexpr decltype(&launch_integer_as<GEMM_TYPE_F64>) by_type[] = {
        launch_integer_as<GEMM_TYPE_COMPLEX_F64>, launch_integer_as<GEMM_TYPE_COMPLEX_F32>,
        launch_integer_as<GEMM_TYPE_F64>, launch_integer_as<GEMM_TYPE_F32>};
    return by_type[problem->type](*problem, *plan, device, workspace, stream);
}
