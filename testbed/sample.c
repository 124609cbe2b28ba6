#include "sample.h"

#include "core/error.h"
#include "core/sizes.h"
#include "core/triangle.h"
#include "run/backend.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

/* Downloads the sampled rows of op(A), or columns of op(B), each contiguous along k. */
static gemm_status gather_factor(const gemm_product *call, call_array from, bool along_k, int64_t extent,
                                 int64_t count, char *to) {
    const int64_t size = element_size(call->type);
    const char *last = (const char *)from.data + (call->batch - 1) * from.stride * size;
    for (int64_t i = 0; i < count; ++i) {
        const char *start = last + sampled(i, count, extent) * (along_k ? from.ld : 1) * size;
        TRY(backend_copy(to + i * call->k * size, size, start, (along_k ? 1 : from.ld) * size, size, call->k,
                         NULL));
    }
    return backend_synchronize(NULL);
}

/* Downloads the sampled entries of C. A short column is copied whole, which costs no more than one entry. */
static gemm_status gather_c(const gemm_product *call, const sample *s, char *to) {
    const int64_t size = element_size(result_type(call->type));
    char whole[32 << 10];
    const bool is_short = call->m * size <= (int64_t)sizeof whole;
    for (int64_t j = 0; j < s->cols; ++j) {
        const int64_t offset = sampled(j, s->cols, call->n) * call->ldc + (call->batch - 1) * call->stride_c;
        const char *column = (const char *)call->c + offset * size;
        TRY(is_short ? gemm_copy(NULL, whole, column, (size_t)(call->m * size)) : GEMM_SUCCESS);
        for (int64_t i = 0; i < s->rows; ++i, to += size) {
            const int64_t place = sampled(i, s->rows, call->m) * size;
            if (is_short) {
                memcpy(to, whole + place, (size_t)size);
            } else {
                TRY(backend_copy(to, size, column + place, size, size, 1, NULL));
            }
        }
    }
    return backend_synchronize(NULL);
}

gemm_status expect_sample(const gemm_product *call, error_bound kind, double seconds, sample *s) {
    const double terms = seconds > 0 ? fmin(1e7, 4e7 * seconds) : 1e7;
    const int64_t affordable = max64(2, min64(MAX_SAMPLED, (int64_t)sqrt(terms / (double)(call->k + 1000))));
    s->rows = min64(call->m, affordable);
    s->cols = min64(call->n, affordable);
    const int64_t line_bytes = call->k * element_size(call->type);
    char *a = malloc((size_t)((s->rows + s->cols) * line_bytes));
    if (a == NULL) {
        return FAIL(GEMM_OUT_OF_MEMORY, "no host memory for the check");
    }
    char *b = a + s->rows * line_bytes;
    double c[2 * MAX_SAMPLED * MAX_SAMPLED];
    gemm_status status =
        gather_factor(call, array_of(call, A), op_transposes(call->op_a), call->m, s->rows, a);
    status = first_failure(
        status, gather_factor(call, array_of(call, B), !op_transposes(call->op_b), call->n, s->cols, b));
    status = first_failure(status, gather_c(call, s, (char *)c));
    gemm_product gathered = *call;
    gathered.op_a = op_conjugates(call->op_a) ? GEMM_CONJ_TRANS : GEMM_TRANS;
    gathered.op_b = op_conjugates(call->op_b) ? GEMM_CONJ : GEMM_NO_TRANS;
    set_array(&gathered, A, (call_array){.data = a, .ld = call->k});
    set_array(&gathered, B, (call_array){.data = b, .ld = call->k});
    set_array(&gathered, C, (call_array){.data = c, .ld = s->rows});
    for (int64_t i = 0; status == GEMM_SUCCESS && i < s->rows * s->cols; ++i) {
        s->expected[i / s->rows][i % s->rows] = expect_entry(&gathered, kind, i % s->rows, i / s->rows, 0);
    }
    free(a);
    return status;
}

gemm_status compare_sample(const gemm_product *call, const sample *s, sample_error *error) {
    const int parts = type_parts(call->type);
    double c[2 * MAX_SAMPLED * MAX_SAMPLED] = {0};
    TRY(gather_c(call, s, (char *)c));
    *error = (sample_error){true, 0};
    for (int64_t i = 0; i < s->rows * s->cols; ++i) {
        if (!fill_covers(call->fill, i % s->rows, i / s->rows)) {
            continue;
        }
        const expected_entry *expected = &s->expected[i / s->rows][i % s->rows];
        for (int part = 0; part < parts; ++part) {
            const double computed = load_scalar(result_type(call->type), c, i * parts + part);
            error->within_bound = error->within_bound && within_bound(expected, part, computed);
            /* A part whose S is 0 has no error in this unit, but its bound still holds it. */
            if (expected->rounding[part] > 0) {
                const long double units = fabsl(computed - expected->exact[part]) / expected->rounding[part];
                error->largest = fmax(error->largest, (double)(units > DBL_MAX ? DBL_MAX : units));
            }
        }
    }
    return GEMM_SUCCESS;
}
