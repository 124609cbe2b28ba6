#include "core/subproblem.h"
#include "kernels/entrywise.h"
#include "kernels/leaf.h"
#include "kernels/mend.h"
#include "launch.h"

using namespace gemm_detail;

template <class T>
static gemm_status launch_step(structured_step step, const structured_problem &x, const gemm_device *device,
                               void *stream) {
    const auto start = [&](void (*kernel)(structured_problem), int64_t blocks, int blocks_in_unit,
                           int threads, int shared_bytes) {
        return launch(kernel,
                      min64(blocks, ceil_div(int64_t{device->compute_units} * blocks_in_unit, x.p.batch)),
                      threads, shared_bytes, stream, x, device->has_dependent_launch, int(x.p.batch));
    };
    const auto squares = [](int64_t rows, int64_t cols) {
        return ceil_div(rows, entrywise_side) * ceil_div(cols, entrywise_side);
    };
    switch (step) {
    case EXPAND_SQUARE:
        return start(expand_square<T>, squares(x.p.k, x.p.k), x.only_if != nullptr ? 8 : 256,
                     entrywise_threads, 0);
    case EXPAND_TRIANGLE:
        return start(expand_triangle<T>, squares(x.p.k, x.p.k), 256, entrywise_threads, 0);
    case MEND_PRODUCT:
        return start(mend_product<T>, squares(x.p.m, x.p.n), 4, entrywise_threads, 0);
    case MAKE_DIAGONAL_REAL:
        return start(make_diagonal_real<T>, ceil_div(x.p.n, entrywise_threads), 4, entrywise_threads, 0);
    case CLEAR_IF_ALPHA_IS_ZERO:
        return start(clear_if_alpha_is_zero<T>, squares(x.p.m, x.p.n), 4, entrywise_threads, 0);
    case ADD_MATRIX:
        return start(add_matrix<T>,
                     ceil_div(x.p.m, added_rows(x.p.m)) *
                         ceil_div(x.p.n * added_rows(x.p.m), int64_t{entrywise_threads} * added_columns),
                     256, entrywise_threads, 0);
    default:
        // Loading the triangle takes as long as applying it once, so each block loops over many vectors.
        return start(step == SOLVE_LEAF ? apply_leaf<T, true> : apply_leaf<T, false>,
                     leaf_blocks(&x, device->compute_units), 2, leaf_threads, int(sizeof(leaf_memory<T>)));
    }
}

gemm_status backend_structured(structured_step step, const structured_problem *problem,
                               const gemm_device *device, void *stream) {
    const gemm_problem &whole = problem->p;
    structured_problem part = *problem;
    for (int64_t first = 0; first < whole.batch; first += most_layers) {
        part.p = subproblem(&whole, {0, 0, 0, first}, {whole.m, whole.n, whole.k, most_layers});
        TRY(with_type<GEMM_TYPE_F32>(whole.type, [&](auto type) {
            return launch_step<element_of<type.value>>(step, part, device, stream);
        }));
    }
    return GEMM_SUCCESS;
}
