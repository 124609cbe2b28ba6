/* gemm_product, gemm_query and gemm_last_report: the structs that can grow. */
#include "core/built_types.h"
#include "core/types.h"
#include "integer_fixture.h"

#include <math.h>

static gemm_report report_of(gemm_context *ctx) {
    gemm_report report = {.size = sizeof report};
    CHECK_OK(gemm_last_report(ctx, &report));
    return report;
}

static gemm_prediction prediction_of(gemm_context *ctx, const gemm_product *product) {
    gemm_prediction prediction = {.size = sizeof prediction};
    CHECK_OK(gemm_query(ctx, product, &prediction));
    return prediction;
}

TEST(a_description_without_a_batch_is_one_product) {
    const double a[] = {1, 2, 3, 4};
    const double one = 1;
    double c[] = {10, 20, 30, 40};
    CHECK_OK(gemm_multiply(NULL, &(gemm_product){.size = sizeof(gemm_product),
                                                 .type = GEMM_TYPE_F64,
                                                 .order = GEMM_ROW_MAJOR,
                                                 .op_a = GEMM_NO_TRANS,
                                                 .op_b = GEMM_NO_TRANS,
                                                 .fill = GEMM_LOWER,
                                                 .m = 2,
                                                 .n = 2,
                                                 .k = 2,
                                                 .alpha = &one,
                                                 .a = a,
                                                 .lda = 2,
                                                 .b = a,
                                                 .ldb = 2,
                                                 .beta = &one,
                                                 .c = c,
                                                 .ldc = 2}));
    CHECK(c[0] == 17 && c[1] == 20 && c[2] == 45 && c[3] == 62);
}

#define REFUSED(change, status, message)                                                                     \
    do {                                                                                                     \
        gemm_product x = f->call;                                                                            \
        change;                                                                                              \
        CHECK_FAILS(gemm_multiply(NULL, &x), status, message);                                               \
        CHECK_FAILS(gemm_query(NULL, &x, &(gemm_prediction){.size = sizeof(gemm_prediction)}), status,       \
                    message);                                                                                \
        CHECK(!report_of(NULL).changed_c);                                                                   \
    } while (0)

TEST(a_bad_description_is_refused_by_the_name_of_its_field) {
    fixture *f = fixture_create((product_case){.m = 4, .n = 5, .k = 6, .beta = {2}});
    fixture_check(f);
    CHECK(report_of(NULL).changed_c);
    fixture_upload(f);
    REFUSED(x.size = 0, GEMM_INVALID_ARGUMENT, "size = 0");
    REFUSED(x.size = offsetof(gemm_product, routine), GEMM_INVALID_ARGUMENT, "size = ");
    REFUSED(x.size = SIZE_MAX, GEMM_INVALID_ARGUMENT, "size = ");
    REFUSED(x.type = GEMM_TYPE_I32, GEMM_INVALID_ARGUMENT, "type = 8");
    REFUSED(x.order = (gemm_order)0, GEMM_INVALID_ARGUMENT, "order = 0");
    REFUSED(x.op_b = (gemm_op)0, GEMM_INVALID_ARGUMENT, "op_b = 0");
    REFUSED(x.fill = (gemm_fill)'U', GEMM_INVALID_ARGUMENT, "fill = 85");
    REFUSED(x.fill = GEMM_UPPER, GEMM_INVALID_ARGUMENT, "fill = 121 needs a square C, but m = 4 and n = 5");
    REFUSED(x.flags = 1U << 31, GEMM_INVALID_ARGUMENT, "flags = 0x80000000");
    REFUSED(x.flags = GEMM_POINTER_TABLES, GEMM_INVALID_ARGUMENT, "stride_a");
    REFUSED(x.batch = 0, GEMM_INVALID_ARGUMENT, "batch = 0");
    REFUSED(x.batch = -1, GEMM_INVALID_ARGUMENT, "batch = -1");
    REFUSED(x.b = NULL, GEMM_INVALID_ARGUMENT, "b = NULL");
    CHECK_FAILS(gemm_multiply(NULL, NULL), GEMM_INVALID_ARGUMENT, "product = NULL");
    CHECK_FAILS(gemm_query(NULL, &f->call, NULL), GEMM_INVALID_ARGUMENT, "prediction = NULL");
    CHECK_FAILS(gemm_query(NULL, &f->call, &(gemm_prediction){.size = 8}), GEMM_INVALID_ARGUMENT, "size = 8");
    CHECK_FAILS(gemm_last_report(NULL, &(gemm_report){0}), GEMM_INVALID_ARGUMENT, "size = 0");
    fixture_verify_untouched(f);
    fixture_destroy(f);
}

TEST(the_fields_of_a_later_release_must_be_zero) {
    fixture *f = fixture_create((product_case){.m = 4, .n = 5, .k = 6});
    fixture_upload(f);
    struct {
        gemm_product known;
        int64_t later;
    } product = {f->call, 1};
    product.known.size = sizeof product;
    CHECK_FAILS(gemm_multiply(NULL, &product.known), GEMM_NOT_SUPPORTED, "is not zero");
    fixture_verify_untouched(f);
    product.later = 0;
    CHECK_OK(gemm_multiply(NULL, &product.known));
    fixture_verify(f);

    struct {
        gemm_report known;
        int64_t later;
    } report = {{.size = sizeof report}, 1};
    CHECK_FAILS(gemm_last_report(NULL, &report.known), GEMM_NOT_SUPPORTED, "is not zero");
    CHECK(report.known.total_calls == 0);
    report.later = 0;
    CHECK_OK(gemm_last_report(NULL, &report.known));
    CHECK(report.known.size == sizeof report && report.known.total_calls > 0 && report.later == 0);
    fixture_destroy(f);
}

TEST(a_type_that_was_left_out_names_the_option) {
    for (gemm_type type = GEMM_TYPE_COMPLEX_F64; type <= GEMM_TYPE_BF16; ++type) {
        static const double zeros[2];
        double c[2] = {7, 7};
        const gemm_product product = {.size = sizeof product,
                                      .type = type,
                                      .order = GEMM_COL_MAJOR,
                                      .op_a = GEMM_NO_TRANS,
                                      .op_b = GEMM_NO_TRANS,
                                      .m = 1,
                                      .n = 1,
                                      .alpha = zeros,
                                      .lda = 1,
                                      .beta = zeros,
                                      .c = c,
                                      .ldc = 1};
        const gemm_status status = gemm_multiply(NULL, &product);
        if (TYPE_IS_BUILT(type)) {
            CHECK(status == GEMM_SUCCESS && load_scalar(result_type(type), c, 0) == 0);
        } else {
            CHECK_FAILS(status, GEMM_NOT_SUPPORTED, "CROSSGEMM_TYPES");
            CHECK(c[0] == 7);
        }
    }
}

TEST(the_query_foretells_the_report) {
    gemm_context *ctx = create_context();
    random_source source = {51};
    double operations = 0;
    int64_t calls = 0;
    for (int i = 0; i < 36; ++i) {
        product_case drawn = random_case(&source, (gemm_type)(i % PRODUCT_TYPES), on_gpu_else(900, 40));
        if (!has_type(drawn.type)) {
            continue;
        }
        CHECK_OK(gemm_set_math(ctx, i % 5 == 0 ? GEMM_MATH_INTEGER : GEMM_MATH_DEFAULT));
        drawn.ctx = ctx;
        drawn.where[B] = i % 7 == 0 ? ON_HOST : ON_DEVICE;
        fixture *f = fixture_create(drawn);
        const gemm_prediction prediction = prediction_of(ctx, &f->call);
        CHECK(report_of(ctx).total_calls == calls++);
        fixture_check(f);
        const gemm_report report = report_of(ctx);
        operations += (double)(drawn.m * drawn.n * drawn.k * (type_parts(drawn.type) == 2 ? 8 : 2));
        CHECK(report.method == prediction.method && report.staged == prediction.staged &&
              report.workspace_bytes == prediction.workspace_bytes);
        CHECK(report.staged == (i % 7 == 0 && report.method != GEMM_METHOD_CPU) &&
              report.total_operations == operations);
        CHECK(prediction.seconds > 0 && isfinite(prediction.seconds));
        fixture_destroy(f);
    }
    gemm_destroy(ctx);
}

TEST(a_query_needs_neither_arrays_nor_scalars) {
    gemm_product x = {.size = sizeof x,
                      .order = GEMM_COL_MAJOR,
                      .op_a = GEMM_NO_TRANS,
                      .op_b = GEMM_NO_TRANS,
                      .m = 4096,
                      .n = 4096,
                      .k = 4096,
                      .lda = 4096,
                      .ldb = 4096,
                      .ldc = 4096};
    const gemm_prediction full = prediction_of(NULL, &x);
    x.fill = GEMM_LOWER;
    const gemm_prediction triangle = prediction_of(NULL, &x);
    CHECK(!full.staged && triangle.seconds > 0.45 * full.seconds && triangle.seconds < 0.7 * full.seconds);
    x.m = x.n = 0;
    CHECK(prediction_of(NULL, &x).method == GEMM_METHOD_NONE);
}

TEST(the_report_never_waits_and_adds_up_what_the_device_decided) {
    enum { CALLS = 10 };
    void *stream = platform_create_stream();
    gemm_context *ctx = create_integer_context();
    CHECK_OK(gemm_set_stream(ctx, stream));
    fixture *f = fixture_create((product_case){.ctx = ctx, .m = 130, .n = 2, .k = 32});
    fixture_set(f, A, 129, 0, NAN, 0);
    fixture_check(f);
    atomic_bool gate = false;
    platform_block_stream(stream, &gate);
    for (int i = 1; i < CALLS; ++i) {
        CHECK_OK(fixture_call(f));
    }
    const gemm_report early = report_of(ctx);
    const gemm_prediction prediction = prediction_of(ctx, &f->call);
    atomic_store(&gate, true);
    CHECK(early.pending && early.tiles == 0 && early.total_tiles == 2 && early.pending_calls == CALLS - 1 &&
          prediction.method == GEMM_METHOD_INTEGER);
    fixture_verify(f);
    const gemm_report late = report_of(ctx);
    CHECK(!late.pending && late.moduli == 15 && late.tiles == 2 && late.native_tiles == 1);
    CHECK(late.total_calls == CALLS && late.total_tiles == (int64_t)2 * CALLS &&
          late.total_native_tiles == CALLS && late.pending_calls == 0);
    fixture_destroy(f);
    gemm_destroy(ctx);
    platform_destroy_stream(stream);
}
