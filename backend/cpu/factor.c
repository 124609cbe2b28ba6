/* The steps of LU and Cholesky that are not level 3, as plain loops in double. */
#include "number.h"
#include "run/backend.h"

static number get(const factor_problem *x, int64_t row, int64_t col) {
    return load(x->type, &(gemm_matrix){.data = x->entries}, row * x->down + col * x->across);
}

static void set(const factor_problem *x, int64_t row, int64_t col, number entry) {
    store(x->type, &(gemm_matrix){.data = x->entries}, row * x->down + col * x->across, entry);
}

static void swap_two_rows(const factor_problem *x, int64_t one, int64_t other) {
    for (int64_t index = 0; index < x->cols; ++index) {
        const int64_t col = swapped_column(x, index);
        const number entry = get(x, one, col);
        set(x, one, col, get(x, other, col));
        set(x, other, col, entry);
    }
}

static void note_failed_column(const pivot_list *list, int64_t col) {
    if (list->info != NULL && *list->info == 0) {
        *list->info = (int32_t)(list->origin + col + 1);
    }
}

/* Gives |re| + |im|, rounded to the matrix's type as LAPACK's is. */
static double size_at(const factor_problem *x, int64_t row, int64_t col) {
    const number entry = get(x, row, col);
    const double size = fabs(entry.part[0]) + fabs(entry.part[1]);
    return scalar_size(x->type) == 4 ? (float)size : size;
}

/* Subtracts `factor` times column `col` from column `later`, in the rows from `first` on. */
static void subtract_column(const factor_problem *x, int64_t first, int64_t col, number factor,
                            int64_t later) {
    for (int64_t row = first; row < x->rows; ++row) {
        set(x, row, later,
            plus_product(get(x, row, later), -1, get(x, row, col), factor, type_parts(x->type)));
    }
}

static void divide_below_diagonal(const factor_problem *x, int64_t col) {
    for (int64_t row = col + 1; row < x->rows; ++row) {
        set(x, row, col, quotient(get(x, row, col), get(x, col, col)));
    }
}

static void factor_panel(const factor_problem *x) {
    const pivot_list *list = &x->pivots;
    for (int64_t col = 0; col < x->cols; ++col) {
        int64_t best = col;
        for (int64_t row = col + 1; row < x->rows; ++row) {
            best = size_at(x, row, col) > size_at(x, best, col) ? row : best;
        }
        if (list->is_wide) {
            ((int64_t *)list->pivots)[col] = list->origin + best + 1;
        } else {
            ((int32_t *)list->pivots)[col] = (int32_t)(list->origin + best + 1);
        }
        swap_two_rows(x, col, best);
        if (size_at(x, col, col) == 0) {
            note_failed_column(list, col);
        } else {
            divide_below_diagonal(x, col);
        }
        for (int64_t later = col + 1; later < x->cols; ++later) {
            subtract_column(x, col + 1, col, get(x, col, later), later);
        }
    }
}

static void factor_cholesky_leaf(const factor_problem *x) {
    for (int64_t col = 0; col < x->cols; ++col) {
        const double diagonal = get(x, col, col).part[0];
        set(x, col, col, (number){{diagonal > 0 ? sqrt(diagonal) : diagonal, 0}});
        if (!(diagonal > 0)) {
            note_failed_column(&x->pivots, col);
            return;
        }
        divide_below_diagonal(x, col);
        for (int64_t later = col + 1; later < x->cols; ++later) {
            const number entry = get(x, later, col);
            subtract_column(x, later, col, (number){{entry.part[0], -entry.part[1]}}, later);
        }
    }
}

/* Every array is the host's here, so the pivots have been checked. */
static void swap_rows(const factor_problem *x) {
    const pivot_list *list = &x->pivots;
    for (int64_t step = 0; step < list->count; ++step) {
        const int64_t row = list->is_backward ? list->count - 1 - step : step;
        swap_two_rows(x, row, pivot_at(list, row) - list->origin - 1);
    }
}

gemm_status backend_factor(factor_step step, const factor_problem *problem, const gemm_plan *plan,
                           void *workspace, void *stream) {
    if (step == FACTOR_PANEL) {
        factor_panel(problem);
    } else if (step == FACTOR_CHOLESKY_LEAF) {
        factor_cholesky_leaf(problem);
    } else {
        swap_rows(problem);
    }
    return GEMM_SUCCESS;
}
