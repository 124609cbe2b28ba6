/* Products with prepared operands: their results, their refusals and their lifetimes. */
#include "cards.h"
#include "core/sizes.h"
#include "exhaust.h"
#include "integer_fixture.h"
#include "routine_fixture.h"
#include "run/backend.h"

#include <math.h>
#include <stdlib.h>

enum { LEFT = 1, RIGHT = 2, BOTH = 3 };

static void prepare_sides(gemm_context *ctx, gemm_product *call, int sides) {
    gemm_operand *made[2] = {NULL, NULL};
    CHECK_OK((sides & LEFT) != 0 ? gemm_prepare(ctx, call, GEMM_LEFT, &made[0]) : GEMM_SUCCESS);
    CHECK_OK((sides & RIGHT) != 0 ? gemm_prepare(ctx, call, GEMM_RIGHT, &made[1]) : GEMM_SUCCESS);
    call->prepared_a = made[0];
    call->prepared_b = made[1];
}

static void release_sides(gemm_product *call) {
    gemm_release((gemm_operand *)call->prepared_a);
    gemm_release((gemm_operand *)call->prepared_b);
    call->prepared_a = call->prepared_b = NULL;
}

static int encodings_used(const gemm_context *ctx) {
    return (ctx->last.plan.prepared[0] != NULL) + (ctx->last.plan.prepared[1] != NULL);
}

static fixture *prepared_fixture(product_case given, int sides) {
    fixture *f = fixture_create(given);
    fixture_upload(f);
    prepare_sides(given.ctx, &f->call, sides);
    return f;
}

static void destroy_prepared(fixture *f) {
    release_sides(&f->call);
    fixture_destroy(f);
}

/* The upload writes the same A and B again, which keeps the promise that they do not change. */
static void check_with(fixture *f, gemm_context *ctx, int expected_encodings) {
    fixture_upload(f);
    CHECK_OK(gemm_multiply(ctx, &f->call));
    CHECK_OK(gemm_synchronize(ctx));
    CHECK_THAT(encodings_used(ctx) == expected_encodings, "it ran as %s", gemm_last_method(ctx));
    fixture_verify(f);
}

static void check_prepared_sides(fixture *f, int sides) {
    fixture_upload(f);
    prepare_sides(f->given.ctx, &f->call, sides);
    check_with(f, f->given.ctx, sides == BOTH ? 2 : 1);
    release_sides(&f->call);
}

typedef enum { DENSE, SPARSE, SOME_SPARSE, BANDED, WIDE_RANGE, DECAYING, OUTLIERS, SIGNS, KINDS } data_kind;

static double reshaped(data_kind kind, int64_t vector, int64_t l, double x, random_source *source) {
    switch (kind) {
    case SPARSE:
        return (l + 7 * vector) % 41 == 0 ? x : 0;
    case SOME_SPARSE:
        return vector % 3 != 0 || (l + vector) % 61 == 0 ? x : 0;
    case BANDED:
        return l >= vector / INTEGER_TILE * 140 && l < vector / INTEGER_TILE * 140 + 150 ? x : 0;
    case WIDE_RANGE:
        return ldexp(x, (int)random_between(source, -6, 6));
    case DECAYING:
        return ldexp(x, -(int)min64(40, llabs(vector - l)));
    case OUTLIERS:
        return l == vector ? 1e6 * x : x;
    case SIGNS:
        return copysign(0.1, x);
    default:
        return x;
    }
}

static void reshape(fixture *f, int side, data_kind kind, random_source *source) {
    const int64_t k = f->host.k;
    for (int64_t i = 0; kind != DENSE && i < (side == A ? f->host.m : f->host.n) * k; ++i) {
        const int64_t row = side == A ? i / k : i % k;
        const int64_t col = side == A ? i % k : i / k;
        const double re = reshaped(kind, i / k, i % k, fixture_entry(f, side, row, col, 0), source);
        const double im = reshaped(kind, i / k, i % k, fixture_entry(f, side, row, col, 1), source);
        fixture_set(f, side, row, col, re, im);
    }
}

static product_case drawn_case(gemm_context *ctx, random_source *source, gemm_type type, bool is_whole) {
    product_case drawn = random_routine(source, type, GEMM_ROUTINE_TRMM).product;
    const bool is_tall = random_between(source, 0, 1) == 1;
    drawn.ctx = ctx;
    drawn.op_b = (gemm_op)random_between(source, GEMM_NO_TRANS, GEMM_CONJ);
    drawn.m = random_between(source, 1, 30) + (is_tall ? 120 : 0);
    drawn.n = random_between(source, 1, 30) + (is_tall ? 0 : 120);
    drawn.k = random_between(source, 200, 330);
    drawn.zero_alpha = false;
    drawn.alpha[0] = 2;
    drawn.whole_numbers = is_whole;
    return drawn;
}

TEST(prepared_products_meet_the_bound_for_each_pair_of_kinds_of_data) {
    gemm_context *ctx = create_integer_context();
    random_source source = {34};
    EVERY_INTEGER_TYPE(type) {
        /* The four types share the pairs out. */
        for (int i = (int)type; i < KINDS * KINDS; i += 4) {
            const data_kind kinds[2] = {(data_kind)((i + i / KINDS) % KINDS), (data_kind)(i / KINDS)};
            const bool stays_whole = kinds[0] <= BANDED && kinds[1] <= BANDED;
            fixture *f = fixture_create(
                drawn_case(ctx, &source, type, stays_whole && random_between(&source, 0, 1) == 1));
            reshape(f, A, kinds[0], &source);
            reshape(f, B, kinds[1], &source);
            const int sides = (int)random_between(&source, LEFT, BOTH);
            fixture_upload(f);
            prepare_sides(ctx, &f->call, sides);
            check_with(f, ctx, sides == BOTH ? 2 : 1);
            /* At the prices of a large product, the probe runs, and short tiles go native. */
            integer_prices prices = ctx->last.plan.integer.prices;
            prices.avoids_native = false;
            prices.least_share = 0.3F;
            prices.modulus_share = prices.certificate_share = prices.outlier_share = 0.02F;
            prices.short_k = 170;
            prices.sparse_term_k = 10;
            outcome_at_prices(f, prices);
            destroy_prepared(f);
        }
    }
    gemm_destroy(ctx);
}

TEST(prepared_reproducible_products_have_the_plain_bits) {
    gemm_context *ctx = create_integer_context();
    CHECK_OK(gemm_set_math(ctx, GEMM_MATH_REPRODUCIBLE));
    random_source source = {35};
    EVERY_INTEGER_TYPE(type) {
        for (int i = 0; i < 6; ++i) {
            CHECK_OK(gemm_set_tolerance(ctx, i < 3 ? 0 : 1e-4));
            fixture *f = fixture_create(drawn_case(ctx, &source, type, false));
            reshape(f, i % 2, WIDE_RANGE, &source);
            fixture_set(f, A, 0, 3, i == 2 ? INFINITY : 1, 0);
            char *results[2];
            for (int is_prepared = 0; is_prepared < 2; ++is_prepared) {
                fixture_upload(f);
                prepare_sides(ctx, &f->call, is_prepared * (1 + i % 3));
                CHECK_OK(gemm_multiply(ctx, &f->call));
                CHECK((encodings_used(ctx) > 0) == is_prepared);
                results[is_prepared] = fixture_download(f);
            }
            CHECK(memcmp(results[0], results[1], (size_t)f->arrays[C].bytes) == 0);
            free(results[0]);
            free(results[1]);
            destroy_prepared(f);
        }
    }
    gemm_destroy(ctx);
}

/* This breaks the promise on purpose: only a product that never reads A again still gives the old result. */
TEST(a_prepared_operand_is_not_encoded_again) {
    gemm_context *ctx = create_integer_context();
    random_source source = {36};
    EVERY_INTEGER_TYPE(type) {
        for (int needs_certificate = 0; needs_certificate < 2; ++needs_certificate) {
            fixture *f = fixture_create((product_case){.ctx = ctx, .type = type, .m = 140, .n = 9, .k = 300});
            reshape(f, A, needs_certificate ? BANDED : DENSE, &source);
            fixture_upload(f);
            prepare_sides(ctx, &f->call, LEFT);
            const size_t bytes = (size_t)f->arrays[A].bytes;
            void *zeros = test_allocate(f->arrays[A].bytes);
            CHECK_OK(gemm_copy(ctx, f->arrays[A].memory, zeros, bytes));
            CHECK_OK(gemm_multiply(ctx, &f->call));
            CHECK_OK(gemm_copy(ctx, f->arrays[A].memory, f->arrays[A].image, bytes));
            fixture_verify(f);
            check_all_certified(ctx, "a prepared A");
            free(zeros);
            destroy_prepared(f);
        }
    }
    gemm_destroy(ctx);
}

TEST(one_prepared_operand_serves_other_widths_strips_and_counts_of_moduli) {
    gemm_context *ctx = create_integer_context();
    fixture *f = fixture_create((product_case){.ctx = ctx, .m = 20, .n = 300, .k = 140, .beta = {1, 1}});
    fixture_upload(f);
    gemm_product narrow = f->call;
    narrow.n = 1;
    narrow.alpha = narrow.beta = narrow.b = narrow.c = NULL;
    prepare_sides(ctx, &narrow, LEFT);
    f->call.prepared_a = narrow.prepared_a;
    for (int level = 0; level < INTEGER_LEVELS; ++level) {
        ctx->settings.least_level = level;
        ctx->settings.forced_strip_width = level % 2 * 256;
        check_with(f, ctx, 1);
        CHECK(strstr(gemm_last_method(ctx), " prepared") != NULL);
        CHECK(last_outcome(ctx).moduli >= least_moduli(f->host.type) + level);
        CHECK(ctx->last.plan.integer.strip == (level % 2 == 1 ? 256 : 300));
    }
    destroy_prepared(f);
    gemm_destroy(ctx);
}

TEST(sparse_vectors_get_their_lists_beside_a_prepared_operand) {
    gemm_context *ctx = create_integer_context();
    random_source source = {39};
    ctx->settings.forced_strip_width = 256;
    for (int i = 0; i < 4; ++i) {
        fixture *f = fixture_create((product_case){
            .ctx = ctx, .op_a = GEMM_TRANS, .m = 130, .n = 270, .k = 200, .whole_numbers = true});
        reshape(f, A, i / 2 == 0 ? SPARSE : SOME_SPARSE, &source);
        reshape(f, B, i / 2 == 0 ? DENSE : SOME_SPARSE, &source);
        check_prepared_sides(f, i % 2 == 0 ? LEFT : RIGHT);
        CHECK(last_outcome(ctx).few_term_tiles > 0);
        fixture_destroy(f);
    }
    gemm_destroy(ctx);
}

TEST(prepared_operands_serve_a_k_of_several_parts_and_a_triangle) {
    gemm_context *ctx = create_integer_context();
    random_source source = {37};
    fixture *f = fixture_create((product_case){.ctx = ctx, .m = 3, .n = 2, .k = INTEGER_MOST_K + 300});
    reshape(f, B, WIDE_RANGE, &source);
    check_prepared_sides(f, RIGHT);
    check_all_certified(ctx, "a long k");
    fixture_destroy(f);
    f = fixture_create((product_case){.ctx = ctx, .m = 140, .n = 140, .k = 70, .fill = GEMM_UPPER});
    check_prepared_sides(f, LEFT);
    fixture_destroy(f);
    gemm_destroy(ctx);
}

/* A is balanced with the fewest moduli, which round it. More would not, but they cannot change its planes. */
TEST(a_prepared_operand_does_not_count_as_exact_beyond_its_own_scale) {
    gemm_context *ctx = create_integer_context();
    ctx->settings.skips_lists = true;
    random_source source = {40};
    fixture *f = fixture_create((product_case){.ctx = ctx, .m = 6, .n = 5, .k = 2000});
    for (int64_t i = 0; i < f->host.m * f->host.k; ++i) {
        const double whole = 0x1p51 + (double)random_between(&source, 0, (int64_t)1 << 50);
        fixture_set(f, A, i % f->host.m, i / f->host.m, whole, whole);
    }
    fixture_fill(f, B, 0, 0);
    for (int64_t j = 0; j < f->host.n; ++j) {
        fixture_set(f, B, j, j, 1, 0);
        fixture_set(f, B, j + 8, j, -1, 0);
    }
    fixture_upload(f);
    prepare_sides(ctx, &f->call, LEFT);
    check_with(f, ctx, 1);
    /* At these prices the device takes one more modulus if that spares it the certificate. */
    outcome_at_prices(f, (integer_prices){.least_share = 0.1F, .native_wave = 1});
    for (int64_t i = 0; i < f->host.m * f->host.n; ++i) {
        const int64_t row = i % f->host.m;
        const int64_t col = i / f->host.m;
        CHECK(fixture_result(f, row, col, 0) ==
              fixture_entry(f, A, row, col, 0) - fixture_entry(f, A, row, col + 8, 0));
    }
    destroy_prepared(f);
    gemm_destroy(ctx);
}

/* These prices make the probe give up, which in a plain product can skip the survey. */
TEST(zeros_of_a_prepared_operand_do_not_hide_a_nan_in_the_other) {
    gemm_context *ctx = create_integer_context();
    fixture *f = fixture_create((product_case){.ctx = ctx, .m = 20, .n = 9, .k = 400});
    for (int64_t i = 0; i < f->host.m * 40; ++i) {
        fixture_set(f, A, i / 40, i % 40, 0, 0);
    }
    fixture_set(f, B, 5, 2, NAN, 0);
    fixture_upload(f);
    prepare_sides(ctx, &f->call, LEFT);
    CHECK_OK(gemm_multiply(ctx, &f->call));
    integer_prices prices = ctx->last.plan.integer.prices;
    prices.avoids_native = false;
    prices.least_share = 2;
    CHECK(outcome_at_prices(f, prices).moduli == 0 && encodings_used(ctx) == 1);
    CHECK(isnan(fixture_result(f, 7, 2, 0)) && !isnan(fixture_result(f, 7, 3, 0)));
    destroy_prepared(f);
    gemm_destroy(ctx);
}

TEST(every_routine_accepts_a_prepared_operand_and_hemm_and_symm_use_it) {
    gemm_context *ctx = create_context();
    CHECK_OK(gemm_set_math(ctx, GEMM_MATH_INTEGER));
    random_source source = {38};
    EVERY_INTEGER_TYPE(type) {
        for (int i = 0; i < 24; ++i) {
            routine_case drawn = random_routine(&source, type, nth_routine(i < 8 ? i : 4 + i % 2));
            drawn.product.ctx = ctx;
            drawn.product.m = drawn.product.k = 37;
            drawn.product.n = takes_a_side(drawn.routine) ? 21 : 37;
            drawn.product.zero_alpha = false;
            routine_fixture *r = routine_create(drawn);
            routine_upload(r);
            prepare_sides(ctx, &r->call, LEFT);
            CHECK_OK(gemm_multiply(ctx, &r->call));
            const bool helps = takes_a_side(drawn.routine) && !is_trmm_or_trsm(drawn.routine);
            CHECK(encodings_used(ctx) == (helps && !ctx->device->is_host));
            routine_verify(r);
            release_sides(&r->call);
            routine_destroy(r);
        }
    }
    gemm_destroy(ctx);
}

TEST(a_prepared_operand_is_ignored_where_it_cannot_help) {
    gemm_context *ctx = create_integer_context();
    const product_case small = {.ctx = ctx, .m = 140, .n = 150, .k = 70, .whole_numbers = true};
    fixture *f = prepared_fixture(small, LEFT);
    check_with(f, ctx, 1);
    size_t limit;
    CHECK_OK(gemm_get_workspace_limit(ctx, &limit));
    CHECK_OK(gemm_set_workspace_limit(ctx, (size_t)ctx->last.plan.workspace_bytes - 1));
    check_with(f, ctx, 0);
    CHECK_OK(gemm_set_workspace_limit(ctx, limit));
    const gemm_math others[] = {GEMM_MATH_NATIVE, GEMM_MATH_REPRODUCIBLE};
    for (int i = 0; i < COUNT(others); ++i) {
        CHECK_OK(gemm_set_math(ctx, others[i]));
        check_with(f, ctx, 0);
    }
    CHECK_OK(gemm_set_math(ctx, GEMM_MATH_INTEGER));
    fixture_upload(f);
    CHECK_OK(gemm_multiply_grouped(ctx, &f->call, 1));
    fixture_verify(f);
    destroy_prepared(f);

    /* A batch, A on the host, and C on the host. */
    for (int i = 0; i < 3; ++i) {
        f = prepared_fixture(
            (product_case){.ctx = ctx,
                           .m = 20,
                           .n = 20,
                           .k = 70,
                           .batch = i == 0 ? 2 : 1,
                           .where = {i == 1 ? ON_HOST : ON_DEVICE, ON_DEVICE, i == 2 ? ON_HOST : ON_DEVICE}},
            BOTH);
        check_with(f, ctx, 0);
        destroy_prepared(f);
    }
    /* Such a product may have to be symmetric to the bit. */
    if (has_type(GEMM_TYPE_F32)) {
        f = prepared_fixture((product_case){.ctx = ctx, .type = GEMM_TYPE_F32, .m = 9, .n = 9, .k = 70},
                             LEFT);
        check_with(f, ctx, 0);
        destroy_prepared(f);
    }
    gemm_destroy(ctx);
}

#define REFUSED(change, message)                                                                             \
    do {                                                                                                     \
        gemm_product x = f->call;                                                                            \
        change;                                                                                              \
        CHECK_FAILS(gemm_multiply(NULL, &x), GEMM_INVALID_ARGUMENT, message);                                \
        CHECK_FAILS(gemm_multiply_grouped(NULL, &x, 1), GEMM_INVALID_ARGUMENT, message);                     \
        CHECK_FAILS(gemm_query(NULL, &x, &(gemm_prediction){.size = sizeof(gemm_prediction)}),               \
                    GEMM_INVALID_ARGUMENT, message);                                                         \
    } while (0)

TEST(a_prepared_operand_is_refused_for_another_matrix) {
    fixture *f = prepared_fixture((product_case){.m = 8, .n = 8, .k = 8, .padding = {2, 2, 2}}, LEFT);
    REFUSED(x.a = x.b, "but prepared_a was made from");
    REFUSED(x.op_a = GEMM_TRANS, "op_a = 112");
    REFUSED(x.op_a = GEMM_CONJ, "op_a = 114");
    REFUSED(x.order = GEMM_ROW_MAJOR, "order = 101");
    REFUSED(x.m = 7, "m = 7");
    REFUSED(x.k = 7, "k = 7");
    REFUSED(x.lda = 9, "lda = 9");
    REFUSED(x.prepared_b = x.prepared_a, "was made for a product's a");
    REFUSED((x.routine = GEMM_ROUTINE_HEMM, x.side = GEMM_LEFT, x.uplo = GEMM_UPPER), "another structure");
    if (has_type(GEMM_TYPE_F32)) {
        REFUSED(x.type = GEMM_TYPE_F32, "type = 3");
    }
    fixture_verify_untouched(f);

    gemm_operand *operand;
    gemm_product x = f->call;
    CHECK_FAILS(gemm_prepare(NULL, &x, GEMM_LEFT, NULL), GEMM_INVALID_ARGUMENT, "operand");
    CHECK_FAILS(gemm_prepare(NULL, NULL, GEMM_LEFT, &operand), GEMM_INVALID_ARGUMENT, "product");
    CHECK_FAILS(gemm_prepare(NULL, &x, (gemm_side)0, &operand), GEMM_INVALID_ARGUMENT, "side = 0");
    x.b = NULL;
    CHECK_FAILS(gemm_prepare(NULL, &x, GEMM_RIGHT, &operand), GEMM_INVALID_ARGUMENT, "b ");
    CHECK(operand == NULL);
    destroy_prepared(f);
}

TEST(a_prepared_operand_serves_other_streams_at_once_and_outlasts_its_release) {
    gemm_context *maker = create_integer_context();
    gemm_context *user = create_integer_context();
    void *streams[2] = {platform_create_stream(), platform_create_stream()};
    CHECK_OK(gemm_set_stream(maker, streams[0]));
    CHECK_OK(gemm_set_stream(user, streams[1]));
    fixture *f = fixture_create((product_case){.ctx = user, .m = 40, .n = 9, .k = 90});
    fixture_upload(f);
    prepare_sides(maker, &f->call, LEFT);
    CHECK_OK(gemm_multiply(user, &f->call));
    CHECK_OK(gemm_synchronize(user));
    fixture_verify(f);
    fixture_upload(f);
    CHECK_OK(gemm_multiply(user, &f->call));
    CHECK(encodings_used(user) == 1);
    release_sides(&f->call);
    fixture_verify(f);
    fixture_destroy(f);
    gemm_destroy(maker);
    gemm_destroy(user);
    platform_destroy_stream(streams[0]);
    platform_destroy_stream(streams[1]);
}

TEST(a_graph_keeps_a_prepared_operand_that_is_released) {
    gemm_context *ctx = create_integer_context();
    void *stream = platform_create_stream();
    CHECK_OK(gemm_set_stream(ctx, stream));
    fixture *f = prepared_fixture((product_case){.ctx = ctx, .m = 40, .n = 9, .k = 90}, LEFT);
    gemm_operand *of_b;
    platform_begin_capture(stream);
    CHECK_OK(gemm_prepare(ctx, &f->call, GEMM_RIGHT, &of_b));
    f->call.prepared_b = of_b;
    CHECK_OK(gemm_multiply(ctx, &f->call));
    CHECK(encodings_used(ctx) == backend_can_follow_graphs());
    release_sides(&f->call);
    void *graph = platform_end_capture(stream);
    platform_launch_graph(graph, stream);
    fixture_verify(f);
    platform_destroy_graph(graph);
    /* This also frees what the graph kept. */
    check_prepared_sides(f, LEFT);
    fixture_destroy(f);
    gemm_destroy(ctx);
    platform_destroy_stream(stream);
}

LABELLED_TEST(preparing_without_memory_succeeds_and_holds_nothing, "alone") {
    gemm_context *ctx = create_integer_context();
    fixture *f = fixture_create((product_case){.ctx = ctx, .m = 140, .n = 9, .k = 300});
    fixture_upload(f);
    taken_memory taken;
    take_memory_but(0, &taken);
    prepare_sides(ctx, &f->call, LEFT);
    return_memory(&taken);
    check_with(f, ctx, 0);
    destroy_prepared(f);
    gemm_destroy(ctx);
}

LABELLED_TEST(a_prepared_operand_can_be_released_after_a_reset, "alone") {
    gemm_context *ctx = create_integer_context();
    const product_case small = {.ctx = ctx, .m = 40, .n = 9, .k = 90};
    fixture *f = prepared_fixture(small, LEFT);
    gemm_product before = f->call;
    CHECK_OK(gemm_synchronize(ctx));
    fixture_destroy(f);
    platform_reset_device();
    f = prepared_fixture(small, LEFT);
    release_sides(&before);
    check_with(f, ctx, 1);
    destroy_prepared(f);
    gemm_destroy(ctx);
}

LABELLED_TEST(the_planner_counts_neither_time_nor_workspace_for_a_prepared_operand, "host") {
    const gemm_device h100 = describe_h100();
    plan_settings settings = {.workspace_limit = (int64_t)8 << 30};
    gemm_problem p = {.m = 8192,
                      .n = 256,
                      .k = 8192,
                      .batch = 1,
                      .a = {.ld = 8192},
                      .b = {.ld = 8192},
                      .c = {.ld = 8192},
                      .slices = 1,
                      .alpha = real_scalar(1)};
    prepared_encoding encoding = {0};
    CHECK(plan_encoding(&p, &h100, &settings, &encoding));
    const gemm_plan plain = plan_product(&p, &h100, &settings);
    settings.prepared[0] = &encoding;
    const gemm_plan prepared = plan_product(&p, &h100, &settings);
    CHECK(prepared.prepared[0] == &encoding && prepared.seconds < 0.6 * plain.seconds);
    CHECK(prepared.workspace_bytes < encoding.plan.workspace_bytes / 10);
    p.n = 128;
    CHECK(plan_product(&p, &h100, &settings).method == GEMM_METHOD_INTEGER);
    settings.prepared[0] = NULL;
    CHECK(plan_product(&p, &h100, &settings).method != GEMM_METHOD_INTEGER);
    p.n = 1;
    settings.prepared[0] = &encoding;
    CHECK(plan_product(&p, &h100, &settings).method != GEMM_METHOD_INTEGER);
}
