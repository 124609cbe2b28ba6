/* The routines of level 3 other than the product. Most of the data is whole numbers, so results are exact. */
#include "core/routines.h"
#include "core/structured.h"
#include "integer_fixture.h"
#include "routine_fixture.h"

#include <math.h>
#include <stdlib.h>

/* The order is that of the square factor, or of an update's C. */
static routine_case sized(routine_case drawn, int64_t order, int64_t other) {
    const bool is_right = takes_a_side(drawn.routine) && drawn.side == GEMM_RIGHT;
    drawn.product.m = is_right ? other : order;
    drawn.product.n = is_right || !takes_a_side(drawn.routine) ? order : other;
    drawn.product.k = other;
    return drawn;
}

static routine_case drawn_in(gemm_context *ctx, random_source *source, gemm_type type, gemm_routine routine,
                             int64_t order, int64_t other) {
    routine_case drawn = sized(random_routine(source, type, routine), order, other);
    drawn.product.ctx = ctx;
    return drawn;
}

static void check_every_form(gemm_type type) {
    require_type(type);
    random_source source = {type};
    for (int nth = 0; nth < COUNT(level3_routines); ++nth) {
        const gemm_routine routine = level3_routines[nth];
        for (int form = 0; form < (is_trmm_or_trsm(routine) ? 64 : 8); ++form) {
            routine_case drawn = random_routine(&source, type, routine);
            drawn.product.order = (gemm_order)(GEMM_ROW_MAJOR + form % 2);
            drawn.uplo = (gemm_fill)(GEMM_UPPER + form / 2 % 2);
            drawn.side = (gemm_side)(GEMM_LEFT + form / 4 % 2);
            drawn.diag = (gemm_diag)(GEMM_NON_UNIT + form / 8 % 2);
            drawn.product.op_a = takes_a_side(routine)       ? GEMM_NO_TRANS + (gemm_op)(form / 16)
                                 : form < 4                  ? GEMM_NO_TRANS
                                 : is_herk_or_her2k(routine) ? GEMM_CONJ_TRANS
                                                             : GEMM_TRANS;
            check_routine(sized(drawn, LEAF_ORDER + random_between(&source, 1, on_gpu_else(150, 9)),
                                random_between(&source, 1, on_gpu_else(40, 5))));
        }
    }
}

TEST(every_form_of_every_routine_complex_f64) {
    check_every_form(GEMM_TYPE_COMPLEX_F64);
}

TEST(every_form_of_every_routine_complex_f32) {
    check_every_form(GEMM_TYPE_COMPLEX_F32);
}

TEST(every_form_of_every_routine_real_f64) {
    check_every_form(GEMM_TYPE_F64);
}

TEST(every_form_of_every_routine_real_f32) {
    check_every_form(GEMM_TYPE_F32);
}

TEST(routines_of_random_sizes_in_any_memory_and_workspace) {
    gemm_context *ctx = create_context();
    random_source source = {5};
    for (int i = 0; i < on_gpu_else(384, 96); ++i) {
        const size_t limits[] = {1 << 30, 150000, 0};
        CHECK_OK(gemm_set_workspace_limit(ctx, limits[i % 3]));
        routine_case drawn = drawn_in(ctx, &source, (gemm_type)(i / 8 % 4), nth_routine(i),
                                      random_log_uniform(&source, on_gpu_else(700, 200)),
                                      random_log_uniform(&source, on_gpu_else(700, 70)));
        for (int operand = A; operand < OPERANDS; ++operand) {
            drawn.product.where[operand] = random_between(&source, 0, 1) ? ON_DEVICE : ON_HOST;
        }
        drawn.product.stream_ordered = i % 5 == 0;
        if (!has_type(drawn.product.type)) {
            continue;
        }
        check_routine(drawn);
        gemm_report report = {.size = sizeof report};
        CHECK_OK(gemm_last_report(ctx, &report));
        CHECK(report.workspace_bytes <= limits[i % 3]);
    }
    gemm_destroy(ctx);
}

TEST(routines_keep_the_products_bound_on_normal_data) {
    random_source source = {6};
    EVERY_INTEGER_TYPE(type) {
        for (int nth = 0; nth < COUNT(level3_routines); ++nth) {
            const gemm_routine routine = level3_routines[nth];
            routine_case drawn =
                drawn_in(NULL, &source, type, routine, on_gpu_else(333, 70), on_gpu_else(200, 9));
            drawn.product.whole_numbers = false;
            drawn.product.alpha[1] = 0;
            if (routine != GEMM_ROUTINE_TRSM) {
                check_routine(drawn);
            }
        }
    }
}

TEST(routines_reach_the_integer_path_in_every_mode_that_has_it) {
    gemm_context *ctx = create_integer_context();
    ctx->settings.forced_method = GEMM_METHOD_INTEGER;
    random_source source = {7};
    const gemm_math modes[] = {GEMM_MATH_INTEGER, GEMM_MATH_NORMWISE, GEMM_MATH_REPRODUCIBLE};
    for (int i = 0; i < on_gpu_else(32, 8); ++i) {
        const gemm_routine routine = nth_routine(i);
        const gemm_type type = (gemm_type)((i + i / 8) % 4);
        CHECK_OK(gemm_set_math(ctx, modes[i % (is_trmm_or_trsm(routine) ? 2 : 3)]));
        if (has_type(type)) {
            check_routine(drawn_in(ctx, &source, type, routine, on_gpu_else(600, 90), on_gpu_else(300, 20)));
            gemm_report report = {.size = sizeof report};
            CHECK_OK(gemm_last_report(ctx, &report));
            CHECK(report.moduli > 0 && report.native_tiles < report.tiles);
        }
    }
    gemm_destroy(ctx);
}

LABELLED_TEST(large_routines_from_the_device_and_from_the_host, "large") {
    gemm_context *ctx = create_context();
    random_source source = {8};
    for (int i = 0; i < 16; i += 1 + (i >= 8)) {
        CHECK_OK(gemm_set_workspace_limit(ctx, (size_t)(i % 3 == 0 ? 150 : 8192) << 20));
        routine_case drawn = drawn_in(ctx, &source, GEMM_TYPE_COMPLEX_F64, nth_routine(i), 2600, 1100);
        drawn.product.where[A] = drawn.product.where[B] = drawn.product.where[C] =
            i < 8 ? ON_DEVICE : ON_HOST;
        check_routine(drawn);
    }
    gemm_destroy(ctx);
}

/* With these off its diagonal, a unit triangle's inverse grows to `condition`. Signs hide the pattern. */
static void make_ill_conditioned(routine_fixture *r, double condition, int grading) {
    const int64_t order = r->product->host.k;
    const double off_diagonal = 1 - pow(condition, 1 / (double)order);
    for (int64_t j = 0; j < order; ++j) {
        for (int64_t i = 0; i < order; ++i) {
            const int exponent = grading * (int)(i * 7 % 5 - j * 3 % 7);
            const double x =
                ldexp(i == j ? 1 : off_diagonal * (i % 3 == 0 ? -1 : 1) * (j % 3 == 0 ? -1 : 1), exponent);
            fixture_set(r->product, r->square, i, j, 0.6 * x, 0.8 * x);
        }
    }
}

TEST(trsm_has_the_backward_error_of_substitution) {
    gemm_context *ctx = create_context();
    random_source source = {9};
    for (int i = 0; i < on_gpu_else(48, 8); ++i) {
        const gemm_type type = (gemm_type)(i % 4);
        const int64_t order = i % 3 == 0 ? LEAF_ORDER : on_gpu_else(i % 3 == 1 ? 300 : 1500, 100);
        routine_case drawn = drawn_in(ctx, &source, type, GEMM_ROUTINE_TRSM, order, on_gpu_else(200, 6));
        drawn.diag = GEMM_NON_UNIT;
        drawn.product.whole_numbers = false;
        drawn.product.alpha[0] = 1;
        drawn.product.alpha[1] = 0;
        CHECK_OK(gemm_set_math(ctx, i / 4 % 2 ? GEMM_MATH_INTEGER : GEMM_MATH_DEFAULT));
        if (has_type(type)) {
            routine_fixture *r = routine_create(drawn);
            make_ill_conditioned(r, scalar_size(type) == 8 ? 1e15 : 1e7,
                                 i % 5 < 2 ? 0 : (int)scalar_size(type));
            routine_check(r);
            routine_destroy(r);
        }
    }
    gemm_destroy(ctx);
}

TEST(a_zero_pivot_spoils_only_the_later_unknowns) {
    EVERY_INTEGER_TYPE(type) {
        routine_fixture *r = routine_create((routine_case){
            {.type = type, .m = 80, .n = 3, .whole_numbers = true}, .routine = GEMM_ROUTINE_TRSM});
        routine_upload(r);
        const double zero[2] = {0, 0};
        CHECK_OK(gemm_copy(NULL, (char *)r->call.a + 70 * (r->call.lda + 1) * element_size(type), zero,
                           (size_t)element_size(type)));
        CHECK_OK(routine_call(r));
        for (int64_t row = 0; row < 70; ++row) {
            CHECK(fixture_result(r->product, row, 2, 0) == fixture_entry(r->product, B, row, 2, 0));
        }
        CHECK(!isfinite(fixture_result(r->product, 70, 2, 0)));
        routine_destroy(r);
    }
}

TEST(with_an_alpha_of_0_routines_use_no_factor) {
    random_source source = {10};
    for (int i = 0; i < 16; ++i) {
        routine_case drawn = drawn_in(NULL, &source, GEMM_TYPE_COMPLEX_F64, nth_routine(i), 70, 5);
        drawn.product.zero_alpha = true;
        drawn.product.alpha[0] = drawn.product.alpha[1] = 0;
        drawn.product.beta[0] = 2;
        drawn.product.stream_ordered = i >= 8;
        routine_fixture *r = routine_create(drawn);
        fixture_fill(r->product, takes_a_side(drawn.routine) ? r->square : A, NAN, NAN);
        r->call.a = i < 8 ? NULL : r->call.a;
        routine_check(r);
        routine_destroy(r);
    }
}

TEST(routines_with_device_scalars_can_be_captured) {
    void *stream = platform_create_stream();
    gemm_context *ctx = create_context();
    CHECK_OK(gemm_set_stream(ctx, stream));
    random_source source = {11};
    for (int nth = 0; nth < COUNT(level3_routines); ++nth) {
        const gemm_routine routine = level3_routines[nth];
        routine_case drawn = drawn_in(ctx, &source, GEMM_TYPE_COMPLEX_F64, routine, on_gpu_else(2100, 70),
                                      on_gpu_else(1100, 5));
        drawn.product.stream_ordered = true;
        drawn.product.alpha[1] = 2;
        routine_fixture *r = routine_create(drawn);
        platform_begin_capture(stream);
        CHECK_OK(routine_call(r));
        void *graph = platform_end_capture(stream);
        routine_upload(r);
        platform_launch_graph(graph, stream);
        routine_verify(r);
        platform_destroy_graph(graph);
        routine_destroy(r);
    }
    gemm_destroy(ctx);
    platform_destroy_stream(stream);
}

TEST(the_query_and_the_report_describe_routines) {
    gemm_context *ctx = create_context();
    random_source source = {12};
    double operations = 0;
    for (int nth = 0; nth < COUNT(level3_routines); ++nth) {
        const gemm_routine routine = level3_routines[nth];
        routine_fixture *r = routine_create(drawn_in(ctx, &source, GEMM_TYPE_COMPLEX_F64, routine, 70, 10));
        gemm_product unplaced = r->call;
        unplaced.a = unplaced.b = unplaced.c = NULL;
        gemm_prediction prediction = {.size = sizeof prediction};
        CHECK_OK(gemm_query(ctx, &unplaced, &prediction));
        CHECK(prediction.seconds > 0 && !prediction.staged);
        CHECK_OK(gemm_query(ctx, &r->call, &prediction));
        routine_check(r);
        gemm_report report = {.size = sizeof report};
        CHECK_OK(gemm_last_report(ctx, &report));
        CHECK(report.method == prediction.method && report.workspace_bytes == prediction.workspace_bytes);
        operations += 8 * 70 * 10 *
                      (is_trmm_or_trsm(routine)     ? 35
                       : takes_a_side(routine)      ? 70
                       : is_her2k_or_syr2k(routine) ? 71
                                                    : 35.5);
        CHECK(report.total_calls == nth + 1 && report.total_operations == operations);
        routine_destroy(r);
    }
    gemm_destroy(ctx);
}

#define CHECK_REFUSED(routine_name, change, message)                                                         \
    do {                                                                                                     \
        routine_fixture *r = routine_create(                                                                 \
            (routine_case){{.m = 4, .n = 5, .k = 3}, .routine = GEMM_ROUTINE_##routine_name});               \
        fixture_upload(r->product);                                                                          \
        gemm_product *x = &r->call;                                                                          \
        change;                                                                                              \
        CHECK_FAILS(gemm_multiply(NULL, x), GEMM_INVALID_ARGUMENT, message);                                 \
        fixture_verify_untouched(r->product);                                                                \
        routine_destroy(r);                                                                                  \
    } while (0)

TEST(routines_refuse_bad_arguments_by_name) {
    CHECK_REFUSED(HERK, x->routine = (gemm_routine)99, "routine = 99");
    CHECK_REFUSED(HERK, x->type = GEMM_TYPE_F16, "type = 4");
    CHECK_REFUSED(HERK, x->uplo = GEMM_FULL, "uplo = 0");
    CHECK_REFUSED(HERK, x->fill = GEMM_LOWER, "fill = 122");
    CHECK_REFUSED(HERK, x->batch = 2, "batch = 2");
    CHECK_REFUSED(HERK, x->op_a = GEMM_TRANS, "op_a = 112");
    CHECK_REFUSED(HERK, x->k = -1, "k = -1");
    CHECK_REFUSED(HERK, x->a = x->c, "shares elements with a");
    CHECK_REFUSED(SYRK, x->op_a = GEMM_CONJ_TRANS, "op_a = 113");
    CHECK_REFUSED(SYRK, x->ldc = 4, "ldc = 4, must be at least 5");
    CHECK_REFUSED(HER2K, x->ldb = 4, "ldb = 4, must be at least 5");
    CHECK_REFUSED(SYR2K, x->b = NULL, "b = NULL");
    CHECK_REFUSED(HEMM, x->side = (gemm_side)0, "side = 0");
    CHECK_REFUSED(HEMM, x->side = GEMM_RIGHT, "lda = 4, must be at least 5");
    CHECK_REFUSED(SYMM, x->beta = NULL, "beta = NULL");
    CHECK_REFUSED(TRMM, x->diag = (gemm_diag)1, "diag = 1");
    CHECK_REFUSED(TRMM, x->ldb = x->ldc = 3, "ldb = 3, must be at least 4");
    CHECK_REFUSED(TRSM, x->m = -2, "m = -2");
    CHECK_REFUSED(TRSM, x->b = x->c = NULL, "b = NULL");
    CHECK_REFUSED(TRSM, x->b = x->a, "solves in place");
}

TEST(an_option_that_means_nothing_to_its_routine_is_refused) {
    CHECK_REFUSED(GEMM, x->uplo = GEMM_LOWER, "uplo = 122, must be 0 in gemm; it is fill that asks");
    CHECK_REFUSED(GEMM, x->side = GEMM_LEFT, "side = 141, must be 0");
    CHECK_REFUSED(GEMM, x->diag = GEMM_UNIT, "diag = 132, must be 0");
    CHECK_REFUSED(HERK, x->side = GEMM_RIGHT, "side = 142, must be 0, since herk");
    CHECK_REFUSED(SYRK, x->diag = GEMM_NON_UNIT, "diag = 131, must be 0, since syrk");
    CHECK_REFUSED(HER2K, x->diag = GEMM_UNIT, "diag = 132");
    CHECK_REFUSED(SYR2K, x->side = GEMM_LEFT, "side = 141");
    CHECK_REFUSED(HEMM, x->diag = GEMM_UNIT, "diag = 132");
    CHECK_REFUSED(SYMM, x->diag = GEMM_NON_UNIT, "diag = 131");
}

TEST(the_reproducible_mode_refuses_triangular_routines) {
    gemm_context *ctx = create_context();
    CHECK_OK(gemm_set_math(ctx, GEMM_MATH_REPRODUCIBLE));
    for (int solves = 0; solves <= 1; ++solves) {
        const gemm_routine routine = solves ? GEMM_ROUTINE_TRSM : GEMM_ROUTINE_TRMM;
        routine_fixture *r = routine_create((routine_case){{.ctx = ctx, .m = 4, .n = 5}, .routine = routine});
        routine_upload(r);
        CHECK_FAILS(routine_call(r), GEMM_NOT_SUPPORTED, routine_name(routine));
        fixture_verify_untouched(r->product);
        routine_destroy(r);
    }
    gemm_destroy(ctx);
}

/* Calls that differ in one or two of the things that their plans depend on. */
static gemm_product similar_call(random_source *source, const double *alpha) {
    static const gemm_routine routines[] = {GEMM_ROUTINE_HEMM, GEMM_ROUTINE_TRMM, GEMM_ROUTINE_TRSM,
                                            GEMM_ROUTINE_HERK, GEMM_ROUTINE_SYRK};
    const uint64_t bits = random_bits(source);
    const gemm_routine routine = routines[bits % COUNT(routines)];
    return (gemm_product){.size = sizeof(gemm_product),
                          .routine = routine,
                          .type = GEMM_TYPE_COMPLEX_F64,
                          .order = GEMM_COL_MAJOR,
                          .op_a = GEMM_NO_TRANS,
                          .m = 700,
                          .n = 700,
                          .k = 700,
                          .lda = 700,
                          .ldb = 700,
                          .ldc = 700,
                          .flags = GEMM_STREAM_ORDERED_SCALARS * (bits >> 8 & 1),
                          .alpha = alpha,
                          .uplo = bits >> 9 & 1 ? GEMM_LOWER : GEMM_UPPER,
                          .side = !takes_a_side(routine) ? 0
                                  : bits >> 10 & 1       ? GEMM_LEFT
                                                         : GEMM_RIGHT,
                          .diag = is_trmm_or_trsm(routine) ? GEMM_NON_UNIT : 0};
}

TEST(a_remembered_plan_of_a_routine_is_the_plan_of_a_new_context) {
    static const double alpha[2] = {2};
    gemm_context *used = create_context();
    random_source source = {13};
    for (int i = 0; i < 200; ++i) {
        gemm_product call = similar_call(&source, alpha);
        const size_t limit = random_bits(&source) % 2 == 0 ? 0 : (size_t)1 << 30;
        gemm_context *contexts[] = {used, create_context()};
        gemm_prediction of[2] = {{.size = sizeof of[0]}, {.size = sizeof of[0]}};
        for (int which = 0; which < 2; ++which) {
            CHECK_OK(gemm_set_workspace_limit(contexts[which], limit));
            CHECK_OK(gemm_query(contexts[which], &call, &of[which]));
        }
        CHECK(of[0].method == of[1].method && of[0].workspace_bytes == of[1].workspace_bytes &&
              of[0].seconds == of[1].seconds);
        gemm_destroy(contexts[1]);
    }
    gemm_destroy(used);
}
