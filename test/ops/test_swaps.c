/* The row swaps of LU by themselves, at sizes that a whole factorisation would be too slow to reach. */
#include "factor_fixture.h"
#include "plan/factor.h"
#include "run/context.h"

#include <math.h>
#include <stdlib.h>

/* A pivot that names no row makes its own row NaN. */
static void swap_on_host(dense x, const int32_t *pivots, int64_t count, bool is_backward) {
    for (int64_t step = 0; step < count; ++step) {
        const int64_t row = is_backward ? count - 1 - step : step;
        for (int64_t col = 0; col < x.cols; ++col) {
            const double complex own = *at(x, row, col);
            *at(x, row, col) = pivots[row] > 0 ? *at(x, pivots[row] - 1, col) : NAN;
            if (pivots[row] > 0) {
                *at(x, pivots[row] - 1, col) = own;
            }
        }
    }
}

static void check_swaps(factor_setup setup, int64_t rows, int64_t cols, int64_t count, bool is_backward) {
    const gemm_device *device = setup.ctx->device;
    const dense x = zeros(rows, cols);
    for (int64_t i = 0; i < rows * cols; ++i) {
        x.entries[i] = complex_of((double)i, type_parts(setup.type) == 2 ? (double)-i : 0);
    }
    int32_t *pivots = test_allocate(4 * count);
    for (int64_t i = 0; i < count; ++i) {
        pivots[i] = i == count / 2 && !device->is_host ? 0 : (int32_t)random_between(&setup.source, 1, rows);
    }
    const placed_matrix placed = place_matrix(&setup, x, GEMM_FULL);
    const bool by_rows = setup.order == GEMM_ROW_MAJOR;
    const factor_problem problem = {
        setup.type,
        placed.data,
        rows,
        cols,
        by_rows ? placed.ld : 1,
        by_rows ? 1 : placed.ld,
        .pivots = {place_bytes(&setup, ON_DEVICE, pivots, 4 * count), count, .is_backward = is_backward}};
    const gemm_plan plan = plan_factor_step(SWAP_ROWS, &problem, device, 0);
    CHECK_OK(backend_factor(SWAP_ROWS, &problem, &plan, NULL, setup.ctx->stream));
    const dense expected = copy_of(x);
    swap_on_host(expected, pivots, count, is_backward);
    const dense found = fetch_matrix(&setup, placed);
    for (int64_t i = 0; i < rows * cols; ++i) {
        CHECK(isnan(creal(expected.entries[i])) ? isnan(creal(found.entries[i]))
                                                : found.entries[i] == expected.entries[i]);
    }
    free(pivots);
    factor_setup_end(&setup);
}

/* The first four move whole columns, if those are contiguous. The others are each just beyond a limit of
 * that. */
TEST(rows_are_swapped_as_if_one_pivot_came_after_another) {
    static const int64_t shapes[][3] = {{257, 70, 257},
                                        {1100, 19, 700},
                                        {8193, 2, 1100},
                                        {MOST_PERMUTED_ROWS, 2, 2100},
                                        {300, 9, 256},
                                        {2401, 3, 300},
                                        {MOST_PERMUTED_ROWS + 1, 1, 2100}};
    gemm_context *ctx = create_context();
    EVERY_TYPE_UP_TO(GEMM_TYPE_F32, type) {
        for (int i = 0; i < COUNT(shapes); ++i) {
            factor_setup setup = draw_factor_setup(ctx, type, (uint64_t)i + (uint64_t)20 * type);
            setup.order = i == 5 ? GEMM_ROW_MAJOR : GEMM_COL_MAJOR;
            check_swaps(setup, shapes[i][0], shapes[i][1] * (i < 2 ? on_gpu_else(70, 1) : 1), shapes[i][2],
                        (i + (int)type) % 2 == 1);
        }
    }
    gemm_destroy(ctx);
}
