/* The check of a factorisation or a solve. It downloads the row and the column behind each sampled entry. */
#include "core/error.h"
#include "core/routines.h"
#include "core/triangle.h"
#include "linear_system.h"
#include "run/backend.h"

#include <complex.h>
#include <float.h>
#include <math.h>
#include <stdlib.h>

enum { GRID = 16 };

typedef long double complex number;

/* A row or a column of a packed, column-major matrix on the device. */
typedef struct {
    const void *matrix;
    bool is_row, is_conjugated;
    int64_t index;
} matrix_line;

typedef struct {
    const operands *x;
    /* The lines of the left factor, then one of the right factor, and then the bytes of a download. */
    number *lines;
    int32_t *pivots, *original_rows;
    /* This is set only for a solve. */
    long double largest_entry_of_a;
    sample_error error;
} checker;

static gemm_status download(const checker *check, matrix_line line, int64_t first, int64_t count,
                            number *to) {
    const gemm_product *call = &check->x->call;
    const int64_t size = element_size(call->type);
    const int64_t step = (line.is_row ? call->m : 1) * size;
    const char *start = (const char *)line.matrix + line.index * (line.is_row ? 1 : call->m) * size;
    void *bytes = check->lines + (GRID + 1) * call->m;
    TRY(backend_copy(bytes, size, start + first * step, step, size, count, NULL));
    TRY(backend_synchronize(NULL));
    const int parts = type_parts(call->type);
    for (int64_t i = 0; i < count; ++i) {
        const long double imaginary = parts == 2 ? load_scalar(call->type, bytes, 2 * i + 1) : 0;
        to[i] = load_scalar(call->type, bytes, parts * i) + I * (line.is_conjugated ? -imaginary : imaginary);
    }
    return GEMM_SUCCESS;
}

static matrix_line left_line(const operands *x, int64_t row) {
    const gemm_product *call = &x->call;
    if (takes_factors(call->routine)) {
        return (matrix_line){x->plain.a, !op_transposes(call->op_a), op_conjugates(call->op_a), row};
    }
    return (matrix_line){call->c, call->uplo != GEMM_UPPER, call->uplo == GEMM_UPPER, row};
}

static matrix_line right_line(const gemm_product *call, int64_t col) {
    const bool is_adjoint = call->routine == GEMM_ROUTINE_POTRF && call->uplo == GEMM_LOWER;
    return (matrix_line){call->c, is_adjoint, is_adjoint, col};
}

static long double unit_roundoff(gemm_type type) {
    return (scalar_size(type) == 8 ? DBL_EPSILON : FLT_EPSILON) / 2;
}

/* The textbook bound for a sum of this many complex terms, a division and underflow. */
static long double allowed_residual(gemm_type type, int64_t terms, long double size) {
    return 2 * ((long double)terms + 8) *
           (unit_roundoff(type) * size + (scalar_size(type) == 8 ? DBL_MIN : FLT_MIN));
}

static gemm_status check_entry(checker *check, int64_t row, int64_t col, const number *left,
                               const number *right) {
    const gemm_product *call = &check->x->call;
    const bool solves = takes_factors(call->routine);
    const int64_t terms = solves ? call->m : min64(row, col) + 1;
    number difference;
    TRY(download(check, (matrix_line){check->x->overwritten_input, .index = col}, check->original_rows[row],
                 1, &difference));
    long double size = 0;
    /* Partial pivoting promises a solve only a residual that is small beside the norms of A and X. */
    long double normwise_size = 0;
    for (int64_t i = 0; i < terms; ++i) {
        const bool is_one = call->routine == GEMM_ROUTINE_GETRF && i == row;
        const number term = is_one ? right[i] : left[i] * right[i];
        difference -= term;
        size += cabsl(term);
        normwise_size += check->largest_entry_of_a * cabsl(right[i]);
    }
    const long double residual = isfinite(cabsl(difference)) ? cabsl(difference) : INFINITY;
    check->error.within_bound =
        check->error.within_bound && isfinite(residual) &&
        residual <= allowed_residual(call->type, terms, solves ? normwise_size : size);
    if (size > 0) {
        check->error.largest =
            fmax(check->error.largest, (double)fminl(residual / (unit_roundoff(call->type) * size), DBL_MAX));
    }
    return GEMM_SUCCESS;
}

/* Finds which row of A each row of L U stands for. */
static gemm_status follow_pivots(checker *check) {
    const gemm_product *call = &check->x->call;
    const int64_t count = is_factorisation(call->routine) ? pivot_count(call) : 0;
    TRY(gemm_copy(NULL, check->pivots, call->pivots, (size_t)count * sizeof(int32_t)));
    int32_t *rows = check->original_rows;
    for (int32_t i = 0; i < call->m; ++i) {
        rows[i] = i;
    }
    for (int32_t i = 0; i < count; ++i) {
        const int32_t other = check->pivots[i] - 1;
        if (other < i || other >= call->m) {
            check->error.within_bound = false;
            break;
        }
        const int32_t kept = rows[i];
        rows[i] = rows[other];
        rows[other] = kept;
    }
    return GEMM_SUCCESS;
}

static gemm_status find_largest_entry(checker *check) {
    const int64_t n = check->x->call.m;
    for (int64_t col = 0; col < n; ++col) {
        TRY(download(check, (matrix_line){check->x->plain.a, .index = col}, 0, n, check->lines));
        for (int64_t row = 0; row < n; ++row) {
            const long double size = fabsl(creall(check->lines[row])) + fabsl(cimagl(check->lines[row]));
            check->largest_entry_of_a = size > check->largest_entry_of_a ? size : check->largest_entry_of_a;
        }
    }
    return GEMM_SUCCESS;
}

static gemm_status check_grid(checker *check) {
    const gemm_product *call = &check->x->call;
    const int64_t length = takes_factors(call->routine) ? call->m : min64(call->m, call->n);
    const int64_t rows = min64(call->m, GRID);
    const int64_t cols = min64(call->n, GRID);
    const gemm_fill fill = has_square_c(call->routine) ? call->uplo : GEMM_FULL;
    number *right = check->lines + GRID * call->m;
    TRY(follow_pivots(check));
    TRY(takes_factors(call->routine) ? find_largest_entry(check) : GEMM_SUCCESS);
    for (int64_t i = 0; i < rows; ++i) {
        TRY(download(check, left_line(check->x, sampled(i, rows, call->m)), 0, length,
                     check->lines + i * call->m));
    }
    for (int64_t j = 0; j < cols; ++j) {
        const int64_t col = sampled(j, cols, call->n);
        TRY(download(check, right_line(call, col), 0, length, right));
        for (int64_t i = 0; i < rows; ++i) {
            const int64_t row = sampled(i, rows, call->m);
            TRY(fill_covers(fill, row, col) ? check_entry(check, row, col, check->lines + i * call->m, right)
                                            : GEMM_SUCCESS);
        }
    }
    return GEMM_SUCCESS;
}

gemm_status check_linear_system(const operands *x, sample_error *error) {
    const size_t m = (size_t)x->call.m;
    checker check = {x, calloc((GRID + 2) * m, sizeof(number)), calloc(m, sizeof(int32_t)),
                     calloc(m, sizeof(int32_t)), .error = {true, 0}};
    const gemm_status status = check.lines != NULL && check.pivots != NULL && check.original_rows != NULL
                                   ? check_grid(&check)
                                   : FAIL(GEMM_OUT_OF_MEMORY, "no host memory for the check");
    *error = check.error;
    free(check.lines);
    free(check.pivots);
    free(check.original_rows);
    return status;
}
