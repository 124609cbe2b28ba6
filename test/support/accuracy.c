#include "accuracy.h"

#include "core/types.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

int64_t entry_offset(gemm_order order, gemm_op op, int64_t ld, int64_t row, int64_t col) {
    return (order == GEMM_COL_MAJOR) != op_transposes(op) ? col * ld + row : row * ld + col;
}

static const void *entry_address(const gemm_product *call, call_array array, gemm_type type, gemm_op op,
                                 int64_t row, int64_t col, int64_t index) {
    const int64_t offset = entry_offset(call->order, op, array.ld, row, col) + index * array.stride;
    return array.data == NULL ? NULL : (const char *)array.data + offset * element_size(type);
}

static long double part_size(gemm_type type, const void *value, int part) {
    return part < type_parts(type) ? fabs(load_scalar(type, value, part)) : 0;
}

static long double modulus(gemm_type type, const void *value) {
    return hypotl(part_size(type, value, 0), part_size(type, value, 1));
}

error_bound bound_of_mode(gemm_type type, gemm_math math, double tolerance) {
    if (math == GEMM_MATH_TF32 && scalar_size(type) == 4) {
        return (error_bound){BOUND_TF32, 0};
    }
    if ((math == GEMM_MATH_NORMWISE || math == GEMM_MATH_REPRODUCIBLE) && scalar_size(type) > 2) {
        return (error_bound){BOUND_NORMWISE, tolerance};
    }
    return (error_bound){math == GEMM_MATH_FAST && type_parts(type) == 2 ? BOUND_3M : BOUND_CONVENTIONAL, 0};
}

static long double product_of_norms(const gemm_product *call, int64_t row, int64_t col, int64_t index) {
    long double squares[2] = {0};
    for (int64_t l = 0; l < call->k && modulus(call->type, call->alpha) != 0; ++l) {
        const void *factors[] = {
            entry_address(call, array_of(call, A), call->type, call->op_a, row, l, index),
            entry_address(call, array_of(call, B), call->type, call->op_b, l, col, index)};
        for (int i = 0; i < 4; ++i) {
            const long double x = part_size(call->type, factors[i / 2], i % 2);
            squares[i / 2] += x * x;
        }
    }
    return sqrtl(squares[0]) * sqrtl(squares[1]);
}

expected_entry expect_entry(const gemm_product *call, error_bound allowed, int64_t row, int64_t col,
                            int64_t index) {
    const bool tf32 = allowed.kind == BOUND_TF32;
    const gemm_type c_type = result_type(call->type);
    const void *c = entry_address(call, array_of(call, C), c_type, GEMM_NO_TRANS, row, col, index);
    expected_entry expected = {0};
    long double sums[2] = {0};
    if (gemm_reference(call->type, call->order, call->op_a, call->op_b, 1, 1, call->k, call->alpha,
                       entry_address(call, array_of(call, A), call->type, call->op_a, row, 0, index),
                       call->lda,
                       entry_address(call, array_of(call, B), call->type, call->op_b, 0, col, index),
                       call->ldb, call->beta, c, call->ldc, expected.exact, sums) != GEMM_SUCCESS) {
        fprintf(stderr, "gemm_reference: %s\n", gemm_last_error());
        abort();
    }
    const bool is_f64 = scalar_size(call->type) == 8;
    const long double u = is_f64 ? DBL_EPSILON / 2 : FLT_EPSILON / 2;
    const long double smallest = is_f64 ? DBL_TRUE_MIN : FLT_TRUE_MIN;
    const long double beta = modulus(c_type, call->beta);
    const long double kept = beta == 0 ? 0 : beta * modulus(c_type, c);
    /* Tensor cores truncate their sums. */
    const bool truncates = tf32 || scalar_size(call->type) == 2;
    const long double factor = (2 * (long double)call->k + 4) * (truncates ? 2 : 1);
    /* Partial sums grow as the root of k. Their rounding errors cancel too, and leave about u S, unless they
     * truncate. */
    const long double root_k = sqrtl((long double)call->k);
    const long double typical_factor = fminl(factor, 16 + (truncates ? 2 * root_k : 0));
    const bool parts_are_apart = allowed.kind != BOUND_3M && allowed.kind != BOUND_NORMWISE;
    const long double of_both =
        allowed.kind == BOUND_NORMWISE ? product_of_norms(call, row, col, index) : sums[0] + sums[1];
    for (int part = 0; part < type_parts(call->type); ++part) {
        const long double own = parts_are_apart ? sums[part] : of_both;
        const long double other = parts_are_apart ? sums[1 - part] : of_both;
        const long double alpha_im = part_size(c_type, call->alpha, 1);
        const long double size =
            part_size(c_type, call->alpha, 0) * own + (alpha_im == 0 ? 0 : alpha_im * other);
        const long double step = u * (size + kept) + fmaxl(1, modulus(c_type, call->alpha)) * smallest;
        /* Two inputs are each rounded to 11 bits. */
        const long double inputs = tf32 ? (0x1p-10L + 0x1p-22L) * size : 0;
        const long double tolerated = allowed.tolerance > 0 ? allowed.tolerance * size : 0;
        expected.bound[part] = factor * step + inputs + tolerated;
        expected.typical[part] = typical_factor * step + inputs * fminl(1, 8 / root_k) + tolerated;
        expected.rounding[part] = u * sums[part];
    }
    return expected;
}

bool within_bound(const expected_entry *expected, int part, double computed) {
    const long double exact = expected->exact[part];
    if (!isfinite(exact)) {
        return isnan(exact) ? isnan(computed) : computed == exact;
    }
    return isfinite(computed) && fabsl(computed - exact) <= expected->bound[part];
}
