// Launching kernels. Each takes one struct and has a grid-stride loop, so grid limits do not matter.
#ifndef CROSSGEMM_LAUNCH_H
#define CROSSGEMM_LAUNCH_H

#include "core/built_types.h"
#include "core/sizes.h"
#include "gpu.h"
#include <crossgemm/detail/element.h>

namespace gemm_detail {

// The limit of gridDim.y.
constexpr int64_t most_layers = 65535;

// With no blocks, this only loads the kernel. Loading can run out of memory, so a product of several kernels
// loads them before it writes to C. `is_dependent` asks for a programmatic dependent launch, and the kernel
// must then call await_earlier_kernels before it touches memory. `layers` is gridDim.y.
template <class Arguments>
gemm_status launch(void (*kernel)(Arguments), int64_t blocks, int threads, int shared_bytes, void *stream,
                   const Arguments &arguments, bool is_dependent = false, int layers = 1) {
    if (blocks == 0) {
        return vendor_check(vendor_load(kernel), "loading a kernel");
    }
    const auto grid = unsigned(min64(blocks, GPU_MAX_BLOCKS));
    return vendor_check(vendor_launch(kernel, grid, unsigned(threads), size_t(shared_bytes),
                                      static_cast<GPU(Stream_t)>(stream), arguments, is_dependent,
                                      unsigned(layers)),
                        "launching a kernel");
}

// The device-side type of A and B.
template <gemm_type Type>
using element_of = std::conditional_t<
    Type == GEMM_TYPE_COMPLEX_F64, gemm_complex<double>,
    std::conditional_t<Type == GEMM_TYPE_COMPLEX_F32, gemm_complex<float>,
                       std::conditional_t<Type == GEMM_TYPE_F64, double,
                                          std::conditional_t<Type == GEMM_TYPE_F32, float,
                                                             std::conditional_t<Type == GEMM_TYPE_F16,
                                                                                gemm_half, gemm_bf16>>>>>;

// Calls use(type as a compile-time constant). Only the built types, up to `Last`, are instantiated.
template <gemm_type Last, int Type = 0, class Use>
gemm_status with_type(gemm_type type, Use use) {
    if constexpr (Type > Last) {
        return FAIL(GEMM_DEVICE_ERROR, "the planner chose a kernel that this type does not have");
    } else {
        if constexpr (TYPE_IS_BUILT(Type)) {
            if (type == Type) {
                return use(std::integral_constant<gemm_type, gemm_type(Type)>());
            }
        }
        return with_type<Last, Type + 1>(type, use);
    }
}

// Each type's kernels are a translation unit, and so a module, of their own: they compile in parallel, and a
// program loads only those of the types that it uses.
template <gemm_type Type>
gemm_status launch_tiled_as(const gemm_problem &problem, int tiling, const gemm_device *device, void *stream);
template <gemm_type Type>
gemm_status launch_group_as(const gemm_problem *const *problems, int64_t count, const gemm_device *device,
                            void *workspace, void *stream);
template <gemm_type Type>
gemm_status launch_direct_as(const gemm_problem &problem, int tiling, k_sharing sharing,
                             const gemm_device *device, void *stream);
template <gemm_type Type>
gemm_status launch_integer_as(const gemm_problem &problem, const gemm_plan &plan, void *workspace,
                              void *stream, outcome_receipt &receipt);
template <gemm_type Type>
gemm_status launch_encoding_as(const gemm_problem &problem, const prepared_encoding &encoding, void *stream);

struct plane_job;
gemm_status launch_plane_products(const plane_job &job, bool bounds, const gemm_device *device, void *stream);
// launch_warpgroup_planes exists only where vendor.h defines GPU_HAS_WARPGROUP_KERNELS.
gemm_status launch_warpgroup_planes(const plane_job &job, bool bounds, const gemm_device *device,
                                    void *stream);

} // namespace gemm_detail

#endif
