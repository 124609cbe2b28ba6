#include "accuracy.h"

#include "core/sizes.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

int64_t entry_offset(gemm_order order, gemm_op op, int64_t ld, int64_t row, int64_t col) {
    return (order == GEMM_COL_MAJOR) != op_transposes(op) ? col * ld + row : row * ld + col;
}

static const void *entry_address(const gemm_product *call, int operand, int64_t row, int64_t col,
                                 int64_t index) {
    const call_array array = array_of(call, operand);
    const gemm_op ops[OPERANDS] = {call->op_a, call->op_b, GEMM_NO_TRANS};
    const int64_t offset = entry_offset(call->order, ops[operand], array.ld, row, col) + index * array.stride;
    return array.data == NULL ? NULL
                              : (const char *)array.data + offset * element_size(array_type(call, operand));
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

/* What the bounds need to know of an entry's row and column. */
typedef struct {
    long double product_of_norms;
    /* The first two count the places along k with a nonzero product in that part, and the last in either. */
    int64_t terms[3];
    /* Each vector is whole numbers times 2 to this power. */
    int lowest_bits[2];
} entry_vectors;

enum { NO_BIT = 10000 };

static int lowest_bit(double x) {
    const uint64_t bits = gemm_detail_f64_bits(fabs(x));
    const int exponent = (int)(bits >> 52);
    return x == 0 ? NO_BIT : (exponent > 0 ? exponent : 1) - 1075 + __builtin_ctzll(bits | (uint64_t)1 << 52);
}

static entry_vectors read_vectors(const gemm_product *call, int64_t row, int64_t col, int64_t index) {
    entry_vectors found = {.lowest_bits = {NO_BIT, NO_BIT}};
    const void *const starts[] = {entry_address(call, A, row, 0, index),
                                  entry_address(call, B, 0, col, index)};
    if (starts[A] == NULL || starts[B] == NULL || call->k == 0 ||
        modulus(result_type(call->type), call->alpha) == 0) {
        return found;
    }
    const int parts = type_parts(call->type);
    const int64_t steps[] = {entry_offset(call->order, call->op_a, call->lda, 0, 1) * parts,
                             entry_offset(call->order, call->op_b, call->ldb, 1, 0) * parts};
    long double squares[2] = {0};
    for (int64_t l = 0; l < call->k; ++l) {
        bool is_nonzero[2][2] = {{false}};
        for (int side = A; side <= B; ++side) {
            for (int part = 0; part < parts; ++part) {
                const double x = load_scalar(call->type, starts[side], l * steps[side] + part);
                squares[side] += (long double)x * x;
                is_nonzero[side][part] = x != 0;
                found.lowest_bits[side] = (int)min64(found.lowest_bits[side], lowest_bit(x));
            }
        }
        const bool in_re = (is_nonzero[A][0] && is_nonzero[B][0]) || (is_nonzero[A][1] && is_nonzero[B][1]);
        const bool in_im = (is_nonzero[A][0] && is_nonzero[B][1]) || (is_nonzero[A][1] && is_nonzero[B][0]);
        found.terms[0] += in_re;
        found.terms[1] += in_im;
        found.terms[2] += in_re || in_im;
    }
    found.product_of_norms = sqrtl(squares[0]) * sqrtl(squares[1]);
    return found;
}

static int lowest_bit_of_entry(gemm_type type, const void *value) {
    return (int)min64(lowest_bit((double)part_size(type, value, 0)),
                      lowest_bit((double)part_size(type, value, 1)));
}

/* Whether every term of a part is a whole multiple of one power of two, and their magnitudes add up to so few
 * of those that any order of summation is exact. `size` is that sum without beta's terms. */
static bool must_be_exact(const gemm_product *call, const entry_vectors *vectors, const void *c, int part,
                          long double size) {
    const gemm_type type = call->type;
    const bool is_f64 = scalar_size(type) == 8;
    int unit = vectors->lowest_bits[A] + vectors->lowest_bits[B];
    if (modulus(type, call->beta) != 0) {
        unit = (int)min64(unit, lowest_bit_of_entry(type, c));
        size += part_size(type, call->beta, 0) * part_size(type, c, part) +
                part_size(type, call->beta, 1) * part_size(type, c, 1 - part);
    }
    return lowest_bit_of_entry(type, call->alpha) >= 0 && lowest_bit_of_entry(type, call->beta) >= 0 &&
           unit >= ilogb(is_f64 ? DBL_TRUE_MIN : FLT_TRUE_MIN) && size <= (is_f64 ? DBL_MAX : FLT_MAX) &&
           size < ldexpl(1, unit + (is_f64 ? DBL_MANT_DIG : FLT_MANT_DIG));
}

expected_entry expect_entry(const gemm_product *call, error_bound allowed, int64_t row, int64_t col,
                            int64_t index) {
    const bool tf32 = allowed.kind == BOUND_TF32;
    const gemm_type c_type = result_type(call->type);
    const void *c = entry_address(call, C, row, col, index);
    expected_entry expected = {0};
    long double sums[2] = {0};
    if (gemm_reference(call->type, call->order, call->op_a, call->op_b, 1, 1, call->k, call->alpha,
                       entry_address(call, A, row, 0, index), call->lda,
                       entry_address(call, B, 0, col, index), call->ldb, call->beta, c, call->ldc,
                       expected.exact, sums) != GEMM_SUCCESS) {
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
    const long double root_k = sqrtl((long double)call->k);
    const bool parts_are_apart = allowed.kind != BOUND_3M && allowed.kind != BOUND_NORMWISE;
    const entry_vectors vectors = read_vectors(call, row, col, index);
    const long double of_both = allowed.kind == BOUND_NORMWISE ? vectors.product_of_norms : sums[0] + sums[1];
    for (int part = 0; part < type_parts(call->type); ++part) {
        const bool mixes_parts = !parts_are_apart || part_size(c_type, call->alpha, 1) != 0;
        const int64_t terms =
            allowed.kind == BOUND_NORMWISE ? call->k : vectors.terms[mixes_parts ? 2 : part];
        const long double factor = (2 * (long double)terms + 4) * (truncates ? 2 : 1);
        /* Partial sums grow as the root of k. Their rounding errors cancel too, and leave about u S, unless
         * they truncate. */
        const long double typical_factor = fminl(factor, 16 + (truncates ? 2 * root_k : 0));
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
        if (allowed.kind == BOUND_CONVENTIONAL && !truncates &&
            must_be_exact(call, &vectors, c, part, size)) {
            expected.bound[part] = expected.typical[part] = 0;
        }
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
