/* A program as it was written for the release that added gemm_multiply and level 3. It calls every function
 * that was new then, and must never need a change. The data is whole numbers, so results are exact. */
#include "harness.h"

#include <math.h>

static const double one[2] = {1}, zero[2] = {0};

/* NaN marks an entry that must be neither read nor written. */
static void check_numbers(const double *computed, const double *expected, int count) {
    for (int i = 0; i < count; ++i) {
        CHECK_THAT(isnan(expected[i]) ? isnan(computed[i]) : computed[i] == expected[i],
                   "number %d is %g, and should be %g", i, computed[i], expected[i]);
    }
}

#define CHECK_NUMBERS(array, ...)                                                                            \
    check_numbers(array, (const double[COUNT(array)]){__VA_ARGS__}, COUNT(array))

/* Describes C = A^T A, which is {5, 11, 11, 25}. */
static gemm_product gram_product(double *c) {
    static const double a[] = {1, 2, 3, 4};
    return (gemm_product){.size = sizeof(gemm_product),
                          .type = GEMM_TYPE_F64,
                          .order = GEMM_COL_MAJOR,
                          .op_a = GEMM_TRANS,
                          .op_b = GEMM_NO_TRANS,
                          .m = 2,
                          .n = 2,
                          .k = 2,
                          .alpha = one,
                          .a = a,
                          .lda = 2,
                          .b = a,
                          .ldb = 2,
                          .beta = zero,
                          .c = c,
                          .ldc = 2};
}

/* The library must not read or write what follows a struct, although its own are longer by now. */
enum { GUARD_BYTES = 256, GUARD = 0xA5 };
#define GUARDED(type, name)                                                                                  \
    struct {                                                                                                 \
        type value;                                                                                          \
        unsigned char guard[GUARD_BYTES];                                                                    \
    }(name) = {.value = {.size = sizeof(type)}};                                                             \
    memset((name).guard, GUARD, GUARD_BYTES)

static void check_guard(const unsigned char *guard) {
    for (int i = 0; i < GUARD_BYTES; ++i) {
        CHECK_THAT(guard[i] == GUARD, "byte %d after the struct was written", i);
    }
}

TEST(descriptions_as_released) {
    double c[] = {0, 0, NAN, 0};
    GUARDED(gemm_product, product);
    product.value = gram_product(c);
    product.value.fill = GEMM_LOWER;
    product.value.flags = GEMM_STREAM_ORDERED_SCALARS | GEMM_KEEP_METHOD | GEMM_NO_ALLOCATION_NODES;
    CHECK_OK(gemm_multiply(NULL, &product.value));
    CHECK_NUMBERS(c, 5, 11, NAN, 25);

    const void *tables[3][1] = {{product.value.a}, {product.value.b}, {c}};
    gemm_product batch = gram_product((double *)tables[2]);
    batch.a = tables[0];
    batch.b = tables[1];
    batch.flags = GEMM_POINTER_TABLES;
    batch.batch = 1;
    CHECK_OK(gemm_multiply(NULL, &batch));
    CHECK_NUMBERS(c, 5, 11, 11, 25);
}

TEST(groups_as_released) {
    double c[8] = {0};
    gemm_product members[] = {gram_product(c), gram_product(c + 4)};
    members[1].op_a = GEMM_NO_TRANS;
    CHECK_OK(gemm_multiply_grouped(NULL, members, 2));
    CHECK_NUMBERS(c, 5, 11, 11, 25, 7, 10, 15, 22);
    members[1].lda = 1;
    CHECK_FAILS(gemm_multiply_grouped(NULL, members, 2), GEMM_INVALID_ARGUMENT, "products[1]: lda = 1");
}

TEST(the_query_and_the_report_as_released) {
    /* A build without this type leaves the test early, and the context must then not count as a leak. */
    static gemm_context *ctx;
    CHECK_OK(gemm_create(&ctx, -1));
    double tolerance = 0;
    CHECK_OK(gemm_set_tolerance(ctx, 0.25));
    CHECK_OK(gemm_get_tolerance(ctx, &tolerance));
    CHECK(tolerance == 0.25);

    double c[4] = {0};
    const gemm_product product = gram_product(c);
    GUARDED(gemm_prediction, prediction);
    CHECK_OK(gemm_query(ctx, &product, &prediction.value));
    check_guard(prediction.guard);
    CHECK(prediction.value.size == sizeof(gemm_prediction) && prediction.value.seconds > 0);
    CHECK((prediction.value.method == GEMM_METHOD_CPU) == (strcmp(gemm_backend(), "cpu") == 0));

    CHECK_OK(gemm_multiply(ctx, &product));
    CHECK_OK(gemm_multiply(ctx, &product));
    GUARDED(gemm_report, report);
    CHECK_OK(gemm_last_report(ctx, &report.value));
    check_guard(report.guard);
    const gemm_report *r = &report.value;
    CHECK(r->size == sizeof(gemm_report) && r->method != GEMM_METHOD_NONE);
    CHECK(r->method == prediction.value.method && r->staged == prediction.value.staged);
    CHECK(!r->allocation_failed && !r->pending && r->moduli == 0 && r->tiles == 0 && r->native_tiles == 0);
    CHECK(r->total_calls == 2 && r->total_operations == 2 * 16);
    CHECK(r->total_tiles == 0 && r->total_native_tiles == 0 && r->pending_calls == 0);
    gemm_destroy(ctx);
}

#define Z GEMM_TYPE_COMPLEX_F64, GEMM_COL_MAJOR

/* A is the column (1 + 2i, 3), and B is (1, i). */
TEST(rank_updates_as_released) {
    const double a[] = {1, 2, 3, 0};
    const double b[] = {1, 0, 0, 1};
    double c[] = {0, 0, 0, 0, NAN, NAN, 0, 0};
    CHECK_OK(gemm_herk(NULL, Z, GEMM_LOWER, GEMM_NO_TRANS, 2, 1, one, a, 2, zero, c, 2));
    CHECK_NUMBERS(c, 5, 0, 3, -6, NAN, NAN, 9, 0);
    CHECK_OK(gemm_syrk(NULL, Z, GEMM_LOWER, GEMM_NO_TRANS, 2, 1, one, a, 2, zero, c, 2));
    CHECK_NUMBERS(c, -3, 4, 3, 6, NAN, NAN, 9, 0);
    CHECK_OK(gemm_her2k(NULL, Z, GEMM_LOWER, GEMM_NO_TRANS, 2, 1, one, a, 2, b, 2, zero, c, 2));
    CHECK_NUMBERS(c, 2, 0, 5, 1, NAN, NAN, 0, 0);
    CHECK_OK(gemm_syr2k(NULL, Z, GEMM_LOWER, GEMM_NO_TRANS, 2, 1, one, a, 2, b, 2, zero, c, 2));
    CHECK_NUMBERS(c, 2, 4, 1, 1, NAN, NAN, 0, 6);
}

/* A has 2 and 4 on its diagonal and 1 + i above it, and B is the column (1, i). */
TEST(square_factors_as_released) {
    const double a[] = {2, 0, NAN, NAN, 1, 1, 4, 0};
    double b[] = {1, 0, 0, 1};
    double c[4] = {0};
    CHECK_OK(gemm_hemm(NULL, Z, GEMM_LEFT, GEMM_UPPER, 2, 1, one, a, 2, b, 2, zero, c, 2));
    CHECK_NUMBERS(c, 1, 1, 1, 3);
    CHECK_OK(gemm_symm(NULL, Z, GEMM_RIGHT, GEMM_UPPER, 1, 2, one, a, 2, b, 1, zero, c, 1));
    CHECK_NUMBERS(c, 1, 1, 1, 5);
    CHECK_OK(gemm_trmm(NULL, Z, GEMM_LEFT, GEMM_UPPER, GEMM_NO_TRANS, GEMM_NON_UNIT, 2, 1, one, a, 2, b, 2));
    CHECK_NUMBERS(b, 1, 1, 0, 4);
    CHECK_OK(gemm_trsm(NULL, Z, GEMM_LEFT, GEMM_UPPER, GEMM_NO_TRANS, GEMM_UNIT, 2, 1, one, a, 2, b, 2));
    CHECK_NUMBERS(b, 5, -3, 0, 4);
}

TEST(a_routine_in_a_description_as_released) {
    const double triangle[] = {2, 1, NAN, 4};
    double x[] = {6, 11};
    GUARDED(gemm_product, solve);
    solve.value = (gemm_product){.size = sizeof(gemm_product),
                                 .type = GEMM_TYPE_F64,
                                 .order = GEMM_COL_MAJOR,
                                 .op_a = GEMM_NO_TRANS,
                                 .m = 2,
                                 .n = 1,
                                 .alpha = one,
                                 .a = triangle,
                                 .lda = 2,
                                 .b = x,
                                 .ldb = 2,
                                 .c = x,
                                 .ldc = 2,
                                 .routine = GEMM_ROUTINE_TRSM,
                                 .uplo = GEMM_LOWER,
                                 .side = GEMM_LEFT,
                                 .diag = GEMM_NON_UNIT};
    CHECK_OK(gemm_multiply(NULL, &solve.value));
    CHECK_NUMBERS(x, 3, 2);
}

/* A compiled program holds these numbers. */
_Static_assert(GEMM_ROUTINE_HERK == 1 && GEMM_ROUTINE_SYRK == 2 && GEMM_ROUTINE_HER2K == 3 &&
                   GEMM_ROUTINE_SYR2K == 4 && GEMM_ROUTINE_HEMM == 5 && GEMM_ROUTINE_SYMM == 6 &&
                   GEMM_ROUTINE_TRMM == 7 && GEMM_ROUTINE_TRSM == 8,
               "The routines have moved.");
_Static_assert(GEMM_METHOD_TILED == 2 && GEMM_METHOD_DIRECT == 3 && GEMM_METHOD_3M == 4 &&
                   GEMM_METHOD_WARPGROUP == 5 && GEMM_METHOD_INTEGER == 6 && GEMM_METHOD_TRIANGULAR == 7,
               "The methods have moved.");
