// A kernel's `TableRow` is a type whose member `tiling` is a row of the tile table.
#ifndef CROSSGEMM_KERNELS_TABLE_ROW_H
#define CROSSGEMM_KERNELS_TABLE_ROW_H

#include "core/tiling.h"
#include <crossgemm/detail/sums.h>

namespace gemm_detail {

// block_threads is for kernels only, since the host does not know the warp size until it has a device.
template <class TableRow>
constexpr int block_threads = threads_in_block(&TableRow::tiling, GEMM_WARP_SIZE);

// A row's kernel is empty in the code of other generations.
template <class TableRow>
constexpr bool compiled_here = (TableRow::tiling.first_arch <= GEMM_TARGET_ARCH &&
                                GEMM_TARGET_ARCH <= TableRow::tiling.last_arch);

} // namespace gemm_detail

#endif
