/* A program as it was written for 0.2.0. It calls every function that was new then, and must never need a
 * change. The data is whole numbers and halves, so results are exact. */
#include "harness.h"

static const double one[2] = {1}, zero[2] = {0};

static void check_numbers(const double *computed, const double *expected, int count) {
    for (int i = 0; i < count; ++i) {
        CHECK_THAT(computed[i] == expected[i], "number %d is %g, and should be %g", i, computed[i],
                   expected[i]);
    }
}

#define CHECK_NUMBERS(array, ...)                                                                            \
    check_numbers(array, (const double[COUNT(array)]){__VA_ARGS__}, COUNT(array))

/* Describes C = A B for a column B of two entries. A's columns are {1, 2} and {3, 4}. */
static gemm_product product_with_column(const double *b, double *c) {
    static const double a[] = {1, 2, 3, 4};
    return (gemm_product){.size = sizeof(gemm_product),
                          .type = GEMM_TYPE_F64,
                          .order = GEMM_COL_MAJOR,
                          .op_a = GEMM_NO_TRANS,
                          .op_b = GEMM_NO_TRANS,
                          .m = 2,
                          .n = 1,
                          .k = 2,
                          .alpha = one,
                          .a = a,
                          .lda = 2,
                          .b = b,
                          .ldb = 2,
                          .beta = zero,
                          .c = c,
                          .ldc = 2};
}

TEST(prepared_operands_as_released) {
    const double b[] = {5, 6};
    double c[2];
    gemm_product product = product_with_column(b, c);
    gemm_operand *operand;
    CHECK_OK(gemm_prepare(NULL, &product, GEMM_LEFT, &operand));
    product.prepared_a = operand;
    CHECK_OK(gemm_multiply(NULL, &product));
    CHECK_NUMBERS(c, 23, 34);
    gemm_release(operand);
}

TEST(real_times_complex_as_released) {
    const double b[] = {5, 1, 6, -1};
    double c[4];
    gemm_product product = product_with_column(b, c);
    product.type = GEMM_TYPE_COMPLEX_F64;
    product.flags = GEMM_REAL_A;
    CHECK_OK(gemm_multiply(NULL, &product));
    CHECK_NUMBERS(c, 23, -2, 34, -2);
}

TEST(batches_of_solves_as_released) {
    const double a[] = {2, 1, 0, 4};
    double b[] = {6, 11, 2, 5};
    CHECK_OK(gemm_trsm_strided_batched(NULL, GEMM_TYPE_F64, GEMM_COL_MAJOR, GEMM_LEFT, GEMM_LOWER,
                                       GEMM_NO_TRANS, GEMM_NON_UNIT, 2, 1, one, a, 2, 0, b, 2, 2, 2));
    CHECK_NUMBERS(b, 3, 2, 1, 1);
    const void *const triangles[] = {a};
    void *const columns[] = {b};
    CHECK_OK(gemm_trsm_batched(NULL, GEMM_TYPE_F64, GEMM_COL_MAJOR, GEMM_LEFT, GEMM_LOWER, GEMM_NO_TRANS,
                               GEMM_UNIT, 2, 1, one, triangles, 2, columns, 2, 1));
    CHECK_NUMBERS(b, 3, -1, 1, 1);
}

TEST(lu_as_released) {
    double a[] = {1, 2, 3, 4};
    double b[] = {23, 34};
    int32_t pivots[2];
    int32_t info = -1;
    CHECK_OK(gemm_getrf(NULL, GEMM_TYPE_F64, GEMM_COL_MAJOR, 2, 2, a, 2, pivots, &info));
    CHECK_NUMBERS(a, 2, 0.5, 4, 1);
    CHECK(pivots[0] == 2 && pivots[1] == 2 && info == 0);
    CHECK_OK(gemm_getrs(NULL, GEMM_TYPE_F64, GEMM_COL_MAJOR, GEMM_NO_TRANS, 2, 1, a, 2, pivots, b, 2));
    CHECK_NUMBERS(b, 5, 6);
}

TEST(cholesky_as_released) {
    double a[] = {4, 2, -7, 17};
    double b[] = {8, 36};
    int32_t info = -1;
    CHECK_OK(gemm_potrf(NULL, GEMM_TYPE_F64, GEMM_COL_MAJOR, GEMM_LOWER, 2, a, 2, &info));
    CHECK_NUMBERS(a, 2, 1, -7, 4);
    CHECK(info == 0);
    CHECK_OK(gemm_potrs(NULL, GEMM_TYPE_F64, GEMM_COL_MAJOR, GEMM_LOWER, 2, 1, a, 2, b, 2));
    CHECK_NUMBERS(b, 1, 2);
}

/* A compiled program holds these numbers. */
_Static_assert(GEMM_ROUTINE_GEADD == 9 && GEMM_ROUTINE_GETRF == 10 && GEMM_ROUTINE_POTRF == 11 &&
                   GEMM_ROUTINE_GETRS == 12 && GEMM_ROUTINE_POTRS == 13,
               "The routines have moved.");
_Static_assert(GEMM_GUEST == 16 && GEMM_HERMITIAN_C == 32 && GEMM_WIDE_PIVOTS == 64 && GEMM_REAL_A == 128 &&
                   GEMM_REAL_B == 256,
               "The flags have moved.");
