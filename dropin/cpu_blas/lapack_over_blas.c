/* LU, Cholesky and their solves as recursions over the BLAS. A process needs them if it has no other LAPACK,
 * as when the linker found these names in the drop-in, and so took nothing from a static library. */
#include "numbers.h"
#include "offer.h"

#include <math.h>

typedef struct {
    gemm_type type;
    char *data;
    blas_int ld;
} matrix;

static matrix part_at(matrix a, int64_t row, int64_t col) {
    a.data += (row + col * a.ld) * element_size(a.type);
    return a;
}

#define BY_TYPE(a, z, c, d, s)                                                                               \
    ((a).type == GEMM_TYPE_COMPLEX_F64   ? (z)                                                               \
     : (a).type == GEMM_TYPE_COMPLEX_F32 ? (c)                                                               \
     : (a).type == GEMM_TYPE_F64         ? (d)                                                               \
                                         : (s))
#define SCALAR(a, value)                                                                                     \
    (scalar_size((a).type) == 8 ? (const void *)(const double[]){value, 0} : (const float[]){value, 0})

/* The options are TRSM's side, uplo, op and diag. */
static void solve_triangle(const char *options, blas_int m, blas_int n, matrix a, matrix b) {
    BY_TYPE(a, ztrsm_, ctrsm_, dtrsm_, strsm_)
    (options, options + 1, options + 2, options + 3, &m, &n, SCALAR(a, 1), a.data, &a.ld, b.data, &b.ld);
}

static void subtract_product(blas_int m, blas_int n, blas_int k, matrix a, matrix b, matrix c) {
    BY_TYPE(a, zgemm_, cgemm_, dgemm_, sgemm_)
    ("N", "N", &m, &n, &k, SCALAR(a, -1), a.data, &a.ld, b.data, &b.ld, SCALAR(a, 1), c.data, &c.ld);
}

/* The options are HERK's uplo and op. */
static void subtract_gram(const char *options, blas_int n, blas_int k, matrix a, matrix c) {
    BY_TYPE(a, zherk_, cherk_, dsyrk_, ssyrk_)
    (options, options + 1, &n, &k, SCALAR(a, -1), a.data, &a.ld, SCALAR(a, 1), c.data, &c.ld);
}

/* Applies the pivots to n columns, or with `undo` the inverse permutation. */
static void swap_rows(matrix a, blas_int n, const blas_int *pivots, blas_int count, bool undo) {
    const size_t size = (size_t)element_size(a.type);
    for (blas_int col = 0; col < n; ++col) {
        for (blas_int step = 0; step < count; ++step) {
            const blas_int row = undo ? count - 1 - step : step;
            char *one = part_at(a, row, col).data;
            char *other = part_at(a, pivots[row] - 1, col).data;
            double kept[2];
            memcpy(kept, one, size);
            memmove(one, other, size);
            memcpy(other, kept, size);
        }
    }
}

static number entry_of(matrix column, blas_int row) {
    return load_number(column.type, part_at(column, row, 0).data, 0, false);
}

static long double size_of(number z) {
    return fabsl(creall(z)) + fabsl(cimagl(z));
}

/* This and the two factorisations give LAPACK's info. */
static blas_int factor_column(blas_int m, matrix a, blas_int *pivot) {
    blas_int best = 0;
    for (blas_int row = 1; row < m; ++row) {
        best = size_of(entry_of(a, row)) > size_of(entry_of(a, best)) ? row : best;
    }
    *pivot = best + 1;
    if (entry_of(a, best) == 0) {
        return 1;
    }
    swap_rows(a, 1, pivot, 1, false);
    const number reciprocal = 1 / entry_of(a, 0);
    for (blas_int row = 1; row < m; ++row) {
        store_number(a.type, part_at(a, row, 0).data, 0, entry_of(a, row) * reciprocal);
    }
    return 0;
}

// NOLINTNEXTLINE(misc-no-recursion): each level halves the order
static blas_int factor_lu(blas_int m, blas_int n, matrix a11, blas_int *pivots) {
    const blas_int order = m < n ? m : n;
    if (order <= 1) {
        return order == 1 ? factor_column(m, a11, pivots) : 0;
    }
    const blas_int half = order / 2;
    const matrix a12 = part_at(a11, 0, half);
    const matrix a21 = part_at(a11, half, 0);
    const matrix a22 = part_at(a11, half, half);
    const blas_int first_info = factor_lu(m, half, a11, pivots);
    swap_rows(a12, n - half, pivots, half, false);
    solve_triangle("LLNU", half, n - half, a11, a12);
    subtract_product(m - half, n - half, half, a21, a12, a22);
    const blas_int second_info = factor_lu(m - half, n - half, a22, pivots + half);
    swap_rows(a21, half, pivots + half, order - half, false);
    for (blas_int i = half; i < order; ++i) {
        pivots[i] += half;
    }
    return first_info != 0 || second_info == 0 ? first_info : half + second_info;
}

// NOLINTNEXTLINE(misc-no-recursion): each level halves the order
static blas_int factor_cholesky(bool is_lower, blas_int n, matrix a11) {
    if (n == 1) {
        const long double square = creall(entry_of(a11, 0));
        store_number(a11.type, a11.data, 0, square > 0 ? sqrtl(square) : square);
        return square > 0 ? 0 : 1;
    }
    const blas_int half = n / 2;
    const blas_int first_info = factor_cholesky(is_lower, half, a11);
    if (first_info != 0) {
        return first_info;
    }
    const matrix a22 = part_at(a11, half, half);
    if (is_lower) {
        solve_triangle("RLCN", n - half, half, a11, part_at(a11, half, 0));
        subtract_gram("LN", n - half, half, part_at(a11, half, 0), a22);
    } else {
        solve_triangle("LUCN", half, n - half, a11, part_at(a11, 0, half));
        subtract_gram("UC", n - half, half, part_at(a11, 0, half), a22);
    }
    const blas_int second_info = factor_cholesky(is_lower, n - half, a22);
    return second_info == 0 ? 0 : half + second_info;
}

void run_lapack_over_blas(const gemm_product *x) {
    const matrix a = {x->type, (char *)x->a, (blas_int)x->lda};
    const matrix b = {x->type, x->c, (blas_int)x->ldc};
    const blas_int m = (blas_int)x->m;
    const blas_int n = (blas_int)x->n;
    const bool is_lower = x->uplo == GEMM_LOWER;
    *info_of(x) = 0;
    if (!has_entries(x)) {
        return;
    }
    if (x->routine == GEMM_ROUTINE_GETRF) {
        *info_of(x) = factor_lu(m, n, a, x->pivots);
    } else if (x->routine == GEMM_ROUTINE_POTRF) {
        *info_of(x) = factor_cholesky(is_lower, n, a);
    } else if (x->routine == GEMM_ROUTINE_POTRS) {
        solve_triangle(is_lower ? "LLNN" : "LUCN", m, n, a, b);
        solve_triangle(is_lower ? "LLCN" : "LUNN", m, n, a, b);
    } else if (x->op_a == GEMM_NO_TRANS) {
        swap_rows(b, n, x->pivots, m, false);
        solve_triangle("LLNU", m, n, a, b);
        solve_triangle("LUNN", m, n, a, b);
    } else {
        solve_triangle(x->op_a == GEMM_TRANS ? "LUTN" : "LUCN", m, n, a, b);
        solve_triangle(x->op_a == GEMM_TRANS ? "LLTU" : "LLCU", m, n, a, b);
        swap_rows(b, n, x->pivots, m, true);
    }
}
