// Turns the run-time index of a row of the tile table into a type, for use as a template argument.
#ifndef CROSSGEMM_TABLE_H
#define CROSSGEMM_TABLE_H

#include "launch.h"
#include "tilings.h"

namespace gemm_detail {

template <int Row>
struct table_row {
    static constexpr gemm_tiling tiling = tilings[Row];
};

// Calls use(table_row<row>()), which is compiled only for the rows of this type and kernel.
template <gemm_type Type, bool Direct, int Row = 0, class Use>
gemm_status with_row(int row, Use use) {
    if constexpr (Row == TILING_COUNT) {
        return FAIL(GEMM_DEVICE_ERROR, "the planner chose a tiling of another type or kernel");
    } else {
        constexpr gemm_type type = Type == GEMM_TYPE_BF16 ? GEMM_TYPE_F16 : Type;
        if constexpr (tilings[Row].type == type && TILING_IS_DIRECT(tilings[Row]) == Direct) {
            if (row == Row) {
                return use(table_row<Row>());
            }
        }
        return with_row<Type, Direct, Row + 1>(row, use);
    }
}

} // namespace gemm_detail

#endif
