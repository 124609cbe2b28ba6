/* The reference and the bound, which every other test relies on, against values worked out on paper. */
#include "accuracy.h"
#include "core/types.h"
#include "harness.h"

#include <math.h>

static const double one[2] = {1, 0};
static const double zero[2] = {0, 0};

LABELLED_TEST(reference_gives_known_values_and_sums, "host") {
    const double a[] = {1, 2, 3, -4, 0, 1, 2, 0}; /* (1+2i) (3-4i) i 2 */
    const double b[] = {5, 6, -7, 8};
    const double c[] = {1, 1, 2, 0};
    const double alpha[] = {0, 1};
    const double beta[] = {2, 0};
    long double result[4];
    long double sums[4];
    CHECK_OK(gemm_reference(GEMM_TYPE_COMPLEX_F64, GEMM_ROW_MAJOR, GEMM_NO_TRANS, GEMM_NO_TRANS, 2, 1, 2, one,
                            a, 2, b, 1, zero, NULL, 1, result, sums));
    CHECK(result[0] == 4 && result[1] == 68 && result[2] == -20 && result[3] == 21);
    CHECK(sums[0] == 70 && sums[1] == 68 && sums[2] == 20 && sums[3] == 21);
    /* Read by columns and conjugate-transposed, the same memory is the conjugate of that A. */
    CHECK_OK(gemm_reference(GEMM_TYPE_COMPLEX_F64, GEMM_COL_MAJOR, GEMM_CONJ_TRANS, GEMM_NO_TRANS, 2, 1, 2,
                            alpha, a, 2, b, 2, beta, c, 2, result, NULL));
    CHECK(result[0] == 8 + 2 && result[1] == -36 + 2 && result[2] == -11 + 4 && result[3] == -8);
}

LABELLED_TEST(reference_is_more_precise_than_double, "host") {
    const double a[] = {1, 0x1p-60, -1};
    const double b[] = {1, 1, 1};
    long double result;
    CHECK_OK(gemm_reference(GEMM_TYPE_F64, GEMM_COL_MAJOR, GEMM_TRANS, GEMM_NO_TRANS, 1, 1, 3, one, a, 3, b,
                            3, zero, NULL, 1, &result, NULL));
    CHECK(result == 0x1p-60L);
}

/* The entry is a complex row times a complex column. */
static expected_entry expect_dot_product(const double *a, const double *b, int64_t k) {
    const gemm_product call = {.order = GEMM_COL_MAJOR,
                               .op_a = GEMM_NO_TRANS,
                               .op_b = GEMM_NO_TRANS,
                               .k = k,
                               .alpha = one,
                               .a = a,
                               .lda = 1,
                               .b = b,
                               .ldb = k,
                               .beta = zero,
                               .ldc = 1};
    return expect_entry(&call, (error_bound){0}, 0, 0, 0);
}

LABELLED_TEST(bound_is_the_documented_one, "host") {
    const double a[100] = {3, 0, 0, 0, 7, 7};
    const double b[100] = {1, 0x1p-80, 5, 5};
    for (int64_t k = 1; k <= 50; k += 49) {
        const expected_entry expected = expect_dot_product(a, b, k);
        CHECK(within_bound(&expected, 0, 3 + 16 * 0x1p-53));
        CHECK(!within_bound(&expected, 0, 3 + 20 * 0x1p-53));
        CHECK(!within_bound(&expected, 0, NAN));
        CHECK(!within_bound(&expected, 1, 0)); /* a tiny part has a bound of its own */
    }
}

LABELLED_TEST(bound_is_zero_for_whole_numbers_that_fit, "host") {
    const double difference[] = {1, 0, -1, 0};
    CHECK(expect_dot_product(difference, (const double[]){0x1p52, 0, 0x1p52 - 1, 0}, 2).bound[0] == 0);
    CHECK(expect_dot_product(difference, (const double[]){0x1p52, 0, 0x1p52 + 1, 0}, 2).bound[0] > 0);
    CHECK(expect_dot_product(difference, (const double[]){0x1p42, 0, 0x1p-10, 0}, 2).bound[0] == 0);
    CHECK(expect_dot_product(difference, (const double[]){0x1p43, 0, 0x1p-10, 0}, 2).bound[0] > 0);
}

LABELLED_TEST(the_bound_of_16_bit_data_counts_its_terms, "host") {
    gemm_half ones[3];
    for (int i = 0; i < COUNT(ones); ++i) {
        store_scalar(GEMM_TYPE_F16, ones, i, 1);
    }
    const gemm_product call = {.type = GEMM_TYPE_F16,
                               .order = GEMM_COL_MAJOR,
                               .op_a = GEMM_NO_TRANS,
                               .op_b = GEMM_NO_TRANS,
                               .m = 1,
                               .n = 1,
                               .k = 3,
                               .alpha = &(float){1},
                               .a = ones,
                               .lda = 1,
                               .b = ones,
                               .ldb = 3,
                               .beta = &(float){0},
                               .c = &(float){0},
                               .ldc = 1,
                               .batch = 1};
    const expected_entry entry = expect_entry(&call, (error_bound){BOUND_CONVENTIONAL, 0}, 0, 0, 0);
    CHECK(roundl(entry.bound[0] / entry.rounding[0]) == 2 * (2 * 3 + 4));
}
