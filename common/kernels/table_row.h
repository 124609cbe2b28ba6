// A kernel's `TableRow` is a type whose member `tiling` is a row of the tile table.
#ifndef CROSSGEMM_KERNELS_TABLE_ROW_H
#define CROSSGEMM_KERNELS_TABLE_ROW_H

#include "core/tiling.h"
#include <crossgemm/detail/sums.h>

namespace gemm_detail {

template <class TableRow>
constexpr int block_threads = (TableRow::tiling.warps_m * TableRow::tiling.warps_n) * GEMM_WARP_SIZE;

// A row's kernel is empty in the code of other generations.
template <class TableRow>
constexpr bool compiled_here = (TableRow::tiling.first_arch <= GEMM_TARGET_ARCH &&
                                GEMM_TARGET_ARCH <= TableRow::tiling.last_arch);

} // namespace gemm_detail

#endif
