/* LU and Cholesky refuse bad arguments by name, before they write anything. */
#include "fixture.h"

#include <string.h>

#define REFUSES(call, message) CHECK_FAILS(call, GEMM_INVALID_ARGUMENT, message)

static const gemm_type f64 = GEMM_TYPE_F64;
static const gemm_order by_columns = GEMM_COL_MAJOR;

TEST(factorisations_name_their_bad_arguments) {
    require_type(f64);
    gemm_context *ctx = create_context();
    struct {
        double a[6], b[6];
        int32_t pivots[3], info;
    } x = {{4, 1, 1, 3, 0, 0}, {1, 2}, {1, 2, 3}, -7}, before = x;
    REFUSES(gemm_getrf(ctx, f64, by_columns, -1, 2, x.a, 2, x.pivots, &x.info), "m = -1");
    REFUSES(gemm_getrf(ctx, f64, by_columns, 2, -2, x.a, 2, x.pivots, &x.info), "n = -2");
    REFUSES(gemm_getrf(ctx, f64, by_columns, 3, 2, x.a, 2, x.pivots, &x.info), "lda = 2");
    REFUSES(gemm_getrf(ctx, f64, GEMM_ROW_MAJOR, 2, 3, x.a, 2, x.pivots, &x.info), "lda = 2");
    REFUSES(gemm_getrf(ctx, f64, by_columns, 1L << 31, 1, x.a, 1L << 31, x.pivots, &x.info),
            "m = 2147483648");
    REFUSES(gemm_getrf(ctx, GEMM_TYPE_F16, by_columns, 2, 2, x.a, 2, x.pivots, &x.info), "type = 4");
    REFUSES(gemm_getrf(ctx, f64, by_columns, 2, 2, NULL, 2, x.pivots, &x.info), "a = NULL");
    REFUSES(gemm_getrf(ctx, f64, by_columns, 2, 2, x.a, 2, NULL, &x.info), "pivots = NULL");
    REFUSES(gemm_getrf(ctx, f64, by_columns, 2, 2, x.a, 2, x.pivots, x.pivots + 1),
            "shares memory with pivots");
    REFUSES(gemm_getrf(ctx, f64, by_columns, 2, 2, x.a, 2, (void *)x.a, &x.info), "shares memory with a");
    REFUSES(gemm_getrs(ctx, f64, by_columns, 0, 2, 1, x.a, 2, x.pivots, x.b, 2), "op_a = 0");
    REFUSES(gemm_getrs(ctx, f64, by_columns, GEMM_TRANS, -3, 1, x.a, 2, x.pivots, x.b, 2), "n = -3");
    REFUSES(gemm_getrs(ctx, f64, by_columns, GEMM_TRANS, 2, -1, x.a, 2, x.pivots, x.b, 2), "nrhs = -1");
    REFUSES(gemm_getrs(ctx, f64, by_columns, GEMM_TRANS, 2, 1, x.a, 1, x.pivots, x.b, 2), "lda = 1");
    REFUSES(gemm_getrs(ctx, f64, GEMM_ROW_MAJOR, GEMM_TRANS, 2, 3, x.a, 2, x.pivots, x.b, 2), "ldb = 2");
    REFUSES(gemm_getrs(ctx, f64, by_columns, GEMM_TRANS, 2, 1, x.a, 2, x.pivots, x.a + 2, 2),
            "shares elements");
    REFUSES(gemm_potrf(ctx, f64, by_columns, GEMM_FULL, 2, x.a, 2, &x.info), "uplo = 0");
    REFUSES(gemm_potrf(ctx, f64, by_columns, GEMM_LOWER, -1, x.a, 2, &x.info), "n = -1");
    REFUSES(gemm_potrf(ctx, f64, by_columns, GEMM_LOWER, 2, x.a, 1, &x.info), "lda = 1");
    REFUSES(gemm_potrs(ctx, f64, by_columns, 7, 2, 1, x.a, 2, x.b, 2), "uplo = 7");
    REFUSES(gemm_potrs(ctx, f64, by_columns, GEMM_UPPER, 2, 1, x.a, 2, NULL, 2), "b = NULL");
    CHECK_OK(gemm_set_math(ctx, GEMM_MATH_REPRODUCIBLE));
    CHECK_FAILS(gemm_potrf(ctx, f64, by_columns, GEMM_LOWER, 2, x.a, 2, &x.info), GEMM_NOT_SUPPORTED,
                "potrf");
    CHECK(memcmp((const char *)&x, (const char *)&before, sizeof x) == 0);
    gemm_destroy(ctx);
}

TEST(a_described_factorisation_has_only_its_own_fields) {
    require_type(f64);
    double a[4] = {4, 1, 1, 3};
    double other[4];
    int32_t numbers[2];
    const gemm_product lu = {sizeof lu, f64,      by_columns,       .routine = GEMM_ROUTINE_GETRF,
                             .m = 2,    .n = 2,   .a = a,           .lda = 2,
                             .c = a,    .ldc = 2, .pivots = numbers};
#define REFUSES_WITH(change, message)                                                                        \
    do {                                                                                                     \
        gemm_product x = lu;                                                                                 \
        change;                                                                                              \
        REFUSES(gemm_multiply(NULL, &x), message);                                                           \
    } while (0)
    REFUSES_WITH(x.c = other, "must be those of a");
    REFUSES_WITH(x.uplo = GEMM_LOWER, "uplo = 122");
    REFUSES_WITH(x.fill = GEMM_LOWER, "fill = 122");
    REFUSES_WITH(x.side = GEMM_LEFT, "side = 141");
    REFUSES_WITH(x.diag = GEMM_UNIT, "diag = 132");
    REFUSES_WITH(x.batch = 2, "batch = 2");
    REFUSES_WITH((x.routine = GEMM_ROUTINE_POTRF, x.uplo = GEMM_LOWER), "pivots = ");
    REFUSES_WITH((x.routine = GEMM_ROUTINE_GEMM, x.pivots = NULL, x.info = numbers), "info = ");
    REFUSES_WITH((x.routine = GEMM_ROUTINE_GEMM, x.pivots = NULL, x.flags = GEMM_WIDE_PIVOTS),
                 "GEMM_WIDE_PIVOTS");
    REFUSES(gemm_multiply_grouped(NULL, &lu, 1), "cannot be a member");
}

TEST(a_factorisation_is_predicted_and_counted) {
    require_type(f64);
    gemm_context *ctx = create_context();
    gemm_product x = {sizeof x, f64,      by_columns,  .routine = GEMM_ROUTINE_GETRF,
                      .m = 500, .n = 500, .lda = 2000, .ldc = 2000};
    gemm_prediction small = {.size = sizeof small};
    gemm_prediction large = small;
    CHECK_OK(gemm_query(ctx, &x, &small));
    x.m = x.n = 2000;
    CHECK_OK(gemm_query(ctx, &x, &large));
    CHECK(small.seconds > 0 && large.seconds > 4 * small.seconds && !large.staged);

    /* LAPACK counts m n^2 - n^3 / 3 operations in the leading terms. */
    double a[15] = {0};
    int32_t pivots[3];
    gemm_report report = {.size = sizeof report};
    CHECK_OK(gemm_getrf(ctx, f64, by_columns, 5, 3, a, 5, pivots, NULL));
    CHECK_OK(gemm_last_report(ctx, &report));
    CHECK(report.total_calls == 1 && report.total_operations == 5 * 9 - 9);
    gemm_destroy(ctx);
}
