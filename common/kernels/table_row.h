// A kernel's `Choice` is a type whose member `tiling` is a row of the tile table.
#ifndef CROSSGEMM_KERNELS_CHOICE_H
#define CROSSGEMM_KERNELS_CHOICE_H

#include "core/tiling.h"
#include <crossgemm/detail/sums.h>

namespace gemm_detail {

template <class Choice>
constexpr int block_threads = (Choice::tiling.warps_m * Choice::tiling.warps_n) * GEMM_WARP_SIZE;

// A row's kernel is empty in the code of other generations.
template <class Choice>
constexpr bool compiled_here = (Choice::tiling.first_arch <= GEMM_TARGET_ARCH &&
                                GEMM_TARGET_ARCH <= Choice::tiling.last_arch);

} // namespace gemm_detail

#endif
