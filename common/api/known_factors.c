#include "known_factors.h"

#include "call.h"
#include "core/error.h"
#include "core/factor.h"
#include "core/triangle.h"
#include "ops/on_device.h"

#include <complex.h>
#include <stdlib.h>

/* This order takes each recursion through its swaps, a triangular solve and an update. The matrix has the
 * second half of the known product's workspace. */
enum { ORDER = WIDEST_PANEL + 8, MATRIX_OFFSET = KNOWN_WORKSPACE / 2 };

/* The matrix follows this in memory. */
typedef struct {
    _Alignas(16) int32_t pivots[ORDER];
    int32_t info;
} pivots_and_info;

static double complex small_number(gemm_type type, int64_t row, int64_t col) {
    const double real = (double)((row * row + 2 * col) % 3 - 1);
    const double imaginary = (double)((row * col + row / 3) % 3 - 1);
    return type_parts(type) == 2 ? real + imaginary * I : real;
}

static double complex entry_of_u(const gemm_product *call, int64_t row, int64_t col) {
    return row < col ? small_number(call->type, row, col) : row == col ? 2 : 0;
}

/* LU's multipliers are small, so that each column has one possible pivot. */
static double complex entry_of_l(const gemm_product *call, int64_t row, int64_t col) {
    if (call->routine == GEMM_ROUTINE_POTRF) {
        return conj(entry_of_u(call, col, row));
    }
    return row > col ? small_number(call->type, row, col) / 4 : row == col;
}

/* LU's first rows have changed places with its last, so that its pivots come from another block. */
static double complex entry_of_matrix(const gemm_product *call, int64_t row, int64_t col) {
    const bool is_swapped = call->routine == GEMM_ROUTINE_GETRF && (row < ORDER || row >= call->m - ORDER);
    double complex sum = 0;
    for (int64_t i = 0; i <= col; ++i) {
        sum += entry_of_l(call, is_swapped ? call->m - 1 - row : row, i) * entry_of_u(call, i, col);
    }
    return sum;
}

static double complex entry_of_result(const gemm_product *call, int64_t row, int64_t col) {
    if (!fill_covers(call->uplo, row, col)) {
        return entry_of_matrix(call, row, col);
    }
    return row > col ? entry_of_l(call, row, col) : entry_of_u(call, row, col);
}

static double part_of(double complex z, int part) {
    return part == 0 ? creal(z) : cimag(z);
}

static void store_matrix(const gemm_product *call, void *matrix) {
    const int parts = type_parts(call->type);
    for (int64_t i = 0; i < call->m * ORDER; ++i) {
        const double complex entry = entry_of_matrix(call, i % call->m, i / call->m);
        for (int part = 0; part < parts; ++part) {
            store_scalar(call->type, matrix, i * parts + part, part_of(entry, part));
        }
    }
}

static bool is_exact(const gemm_product *call, const pivots_and_info *found) {
    const int parts = type_parts(call->type);
    bool is_right = found->info == 0;
    for (int64_t i = 0; i < pivot_count(call); ++i) {
        is_right = is_right && found->pivots[i] == call->m - i;
    }
    for (int64_t i = 0; i < call->m * ORDER * parts; ++i) {
        const double complex entry = entry_of_result(call, i / parts % call->m, i / parts / call->m);
        is_right = is_right && load_scalar(call->type, found + 1, i) == part_of(entry, (int)(i % parts));
    }
    return is_right;
}

typedef struct {
    plan_cache plans;
    pivots_and_info arrays[];
} host_memory;

static gemm_status factor_and_compare(const known_product *x, gemm_product *call, host_memory *host,
                                      int64_t bytes, bool *has_failed) {
    pivots_and_info *on_device = (void *)((char *)x->workspace + MATRIX_OFFSET);
    call->a = call->c = on_device + 1;
    call->pivots = pivot_count(call) > 0 ? on_device->pivots : NULL;
    call->info = &on_device->info;
    /* The executor expects an info that has been cleared, as this one is. */
    store_matrix(call, host->arrays + 1);
    TRY(backend_copy(on_device, bytes, host->arrays, bytes, bytes, 1, x->stream));
    call_record record = {0};
    const call_environment env = {
        x->device, x->stream, {.math = GEMM_MATH_NATIVE}, .plans = &host->plans, .record = &record};
    const normalised_call normalised = normalise(call, x->device->index);
    const gemm_status launched =
        run_routine(&env, &normalised, plan_routine(&env, &normalised, MATRIX_OFFSET), x->workspace);
    TRY(backend_copy(host->arrays, bytes, on_device, bytes, bytes, 1, x->stream));
    TRY(backend_synchronize(x->stream));
    *has_failed = *has_failed || launched != GEMM_SUCCESS || !is_exact(call, host->arrays);
    return launched == GEMM_OUT_OF_MEMORY ? launched : GEMM_SUCCESS;
}

static gemm_status test_routine(const known_product *x, gemm_routine routine, gemm_fill uplo, int64_t rows,
                                failed_kernels *failed) {
    gemm_product call = {.type = x->problem.type,
                         .order = GEMM_COL_MAJOR,
                         .routine = routine,
                         .uplo = uplo,
                         .m = rows,
                         .n = ORDER,
                         .lda = rows,
                         .ldc = rows,
                         .batch = 1};
    const int64_t bytes = (int64_t)sizeof(pivots_and_info) + rows * ORDER * element_size(call.type);
    host_memory *host = calloc(1, sizeof *host + (size_t)bytes);
    const gemm_status status = host != NULL ? factor_and_compare(x, &call, host, bytes, &failed->factors)
                                            : FAIL(GEMM_OUT_OF_MEMORY, "no host memory for a smoke test");
    free(host);
    return status;
}

gemm_status test_known_factors(const known_product *x, failed_kernels *failed) {
    /* A panel of these rows is too tall for one block. */
    const int64_t rows =
        x->device->shared_bytes / (WIDEST_PANEL * element_size(x->problem.type)) + (int64_t)2 * ORDER;
    TRY(test_routine(x, GEMM_ROUTINE_GETRF, GEMM_FULL, rows, failed));
    TRY(test_routine(x, GEMM_ROUTINE_POTRF, GEMM_LOWER, ORDER, failed));
    return test_routine(x, GEMM_ROUTINE_POTRF, GEMM_UPPER, ORDER, failed);
}
