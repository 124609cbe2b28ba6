/* BLAS's rules for special values, and faults that users of other GEMM libraries have met. */
#include "core/types.h"
#include "fixture.h"
#include "public_call.h"

#include <math.h>
#include <stdlib.h>

TEST(beta_zero_never_reads_c) {
    EVERY_TYPE(type) {
        fixture *f = fixture_create((product_case){.type = type, .m = 67, .n = 35, .k = 19});
        fixture_fill(f, C, NAN, INFINITY);
        fixture_check(f);
        CHECK(isfinite(fixture_result(f, 66, 34, 0)));
        fixture_destroy(f);
    }
}

TEST(alpha_zero_never_reads_a_or_b) {
    EVERY_TYPE(type) {
        fixture *f = fixture_create(
            (product_case){.type = type, .m = 33, .n = 18, .k = 9, .zero_alpha = true, .beta = {2}});
        fixture_fill(f, A, NAN, NAN);
        fixture_fill(f, C, 3, -4);
        fixture_check(f);
        CHECK(fixture_result(f, 32, 17, 0) == 6);
        f->call.a = f->call.b = NULL;
        fixture_check(f);
        fixture_destroy(f);
    }
}

TEST(k_zero_gives_beta_c) {
    EVERY_TYPE(type) {
        fixture *f =
            fixture_create((product_case){.type = type, .m = 33, .n = 18, .alpha = {NAN}, .beta = {2}});
        fixture_fill(f, C, 3, -4);
        f->call.a = f->call.b = NULL;
        fixture_upload(f);
        CHECK_OK(fixture_call(f));
        CHECK(fixture_result(f, 0, 0, 0) == 6 && fixture_result(f, 32, 17, 0) == 6);
        fixture_destroy(f);
        check_product((product_case){.type = type, .m = 33, .n = 18, .beta = {2, -1}});
    }
}

TEST(k_zero_and_beta_zero_clears_a_batch) {
    EVERY_TYPE(type) {
        check_product((product_case){.type = type, .m = 5, .n = 7, .batch = 3, .gap = {0, 0, 2}});
        check_product((product_case){.type = type, .m = 5, .n = 7, .batch = 3, .tables = true});
    }
}

TEST(empty_products_do_nothing) {
    fixture *f = fixture_create((product_case){.m = 4, .n = 4, .k = 4, .beta = {2}});
    fixture_upload(f);
    for (int i = 0; i < 3; ++i) {
        gemm_product call = f->call;
        *(i == 0 ? &call.m : i == 1 ? &call.n : &call.batch) = 0;
        CHECK_OK(public_call(NULL, &call));
        call.a = call.b = call.c = NULL;
        CHECK_OK(public_call(NULL, &call));
        CHECK(strcmp(gemm_last_method(NULL), "none") == 0);
    }
    fixture_verify_untouched(f);
    fixture_destroy(f);
}

TEST(nan_and_infinity_spoil_only_their_row_and_column) {
    EVERY_TYPE(type) {
        fixture *f =
            fixture_create((product_case){.type = type, .op_a = GEMM_CONJ, .m = 37, .n = 21, .k = 35});
        fixture_set(f, A, 5, 34, NAN, 1);
        fixture_set(f, B, 0, 20, INFINITY, 1);
        fixture_check(f);
        CHECK(isnan(fixture_result(f, 5, 0, 0)) && isinf(fixture_result(f, 6, 20, 0)) &&
              isfinite(fixture_result(f, 6, 19, 0)));
        fixture_destroy(f);
    }
}

TEST(subnormal_results_are_kept) {
    EVERY_TYPE_UP_TO(GEMM_TYPE_F32, type) {
        const double tiny = scalar_size(type) == 8 ? 0x1p-1060 : 0x1p-140;
        fixture *f = fixture_create((product_case){.type = type, .m = 3, .n = 2, .k = 4});
        fixture_fill(f, A, tiny, 0);
        fixture_fill(f, B, 0.5, 0);
        fixture_check(f);
        CHECK(fixture_result(f, 2, 1, 0) == 2 * tiny);
        fixture_destroy(f);
    }
}

/* The larger size takes a matrix instruction on every chip. */
TEST(subnormal_16_bit_inputs_are_kept) {
    for (int i = 0; i < 4; ++i) {
        const gemm_type type = i % 2 == 0 ? GEMM_TYPE_F16 : GEMM_TYPE_BF16;
        const double a = type == GEMM_TYPE_F16 ? 0x1p-24 : 0x1p-133;
        const double b = type == GEMM_TYPE_F16 ? 0x1p-15 : 0.5;
        const int64_t size = i < 2 ? 4 : 128;
        if (has_type(type)) {
            fixture *f = fixture_create((product_case){.type = type, .m = size, .n = size, .k = size});
            fixture_fill(f, A, a, 0);
            fixture_fill(f, B, b, 0);
            fixture_check(f);
            CHECK(fixture_result(f, 2, 1, 0) == (double)size * a * b);
            fixture_destroy(f);
        }
    }
}

TEST(arrays_need_only_scalar_alignment) {
    EVERY_TYPE(type) {
        for (int i = 1; i < 8; ++i) {
            check_product((product_case){.type = type,
                                         .m = 40,
                                         .n = 24,
                                         .k = 16,
                                         .beta = {1, 2},
                                         .shift = {i & 1, i >> 1 & 1, i >> 2}});
        }
    }
}

TEST(f16_2x4x3_packed) {
    check_product((product_case){.type = GEMM_TYPE_F16, .m = 2, .n = 4, .k = 3});
    check_product((product_case){.type = GEMM_TYPE_F16, .order = GEMM_ROW_MAJOR, .m = 2, .n = 4, .k = 3});
}

TEST(conjugation_in_row_major_and_with_k_one) {
    fixture *f = fixture_create(
        (product_case){.order = GEMM_ROW_MAJOR, .op_a = GEMM_CONJ_TRANS, .m = 3, .n = 2, .k = 1});
    fixture_set(f, A, 2, 0, 1, 2);
    fixture_set(f, B, 0, 1, 3, 5);
    fixture_check(f);
    CHECK(fixture_result(f, 2, 1, 0) == 13 && fixture_result(f, 2, 1, 1) == -1);
    fixture_destroy(f);
}

static double product_of(gemm_type type, gemm_math math, double a, double b) {
    gemm_context *ctx = create_context();
    CHECK_OK(gemm_set_math(ctx, math));
    fixture *f = fixture_create((product_case){.ctx = ctx, .type = type, .m = 1, .n = 1, .k = 1});
    fixture_fill(f, A, a, 0);
    fixture_fill(f, B, b, 0);
    fixture_check(f);
    const double product = fixture_result(f, 0, 0, 0);
    fixture_destroy(f);
    gemm_destroy(ctx);
    return product;
}

TEST(tf32_rounds_its_inputs_to_nearest) {
    const double x = 1 + 3 * 0x1p-12;
    for (int i = 0; i < 4; ++i) {
        const double product = product_of(i & 1 ? GEMM_TYPE_F32 : GEMM_TYPE_COMPLEX_F32, GEMM_MATH_TF32,
                                          i & 2 ? x : 1, i & 2 ? 1 : x);
        CHECK(product == 1 + 0x1p-10 || product == x);
    }
    CHECK(isnan(product_of(GEMM_TYPE_F32, GEMM_MATH_TF32, NAN, 1)));
}

TEST(f32_keeps_f32_accuracy_by_default) {
    CHECK(product_of(GEMM_TYPE_F32, GEMM_MATH_DEFAULT, 3.14, 3.14) == 3.14F * 3.14F);
    CHECK(product_of(GEMM_TYPE_COMPLEX_F32, GEMM_MATH_DEFAULT, 3.14, 3.14) == 3.14F * 3.14F);
}

static void check_same_bits(int64_t k, int runs) {
    fixture *f = fixture_create((product_case){.op_a = GEMM_CONJ_TRANS, .m = 8, .n = 8, .k = k});
    fixture_check(f);
    char *first = fixture_download(f);
    for (int run = 1; run < runs; ++run) {
        CHECK_OK(fixture_call(f));
        char *again = fixture_download(f);
        CHECK(memcmp(first, again, (size_t)f->arrays[C].bytes) == 0);
        free(again);
    }
    free(first);
    fixture_destroy(f);
}

TEST(same_bits_on_every_run) {
    check_same_bits(3000, 4);
}

LABELLED_TEST(same_bits_on_100_runs_of_8x8x1000000, "large") {
    check_same_bits(1000000, 100);
}

/* The trailing update of an LU step: three blocks of one array. */
TEST(operands_may_be_interleaved_blocks_of_one_array) {
    const int64_t size = 40;
    const int64_t panel = 8;
    for (location where = ON_DEVICE; where <= ON_HOST; ++where) {
        fixture *f =
            fixture_create((product_case){.m = size, .n = size, .beta = {1}, .where = {[C] = where}});
        fixture_upload(f);
        const double minus_one[2] = {-1, 0};
        const double *before = f->host.c;
        double *array = (double *)f->call.c;
        const int64_t a = 2 * panel;
        const int64_t b = 2 * panel * size;
        CHECK_OK(gemm_complex_f64(NULL, GEMM_COL_MAJOR, GEMM_NO_TRANS, GEMM_NO_TRANS, size - panel,
                                  size - panel, panel, minus_one, array + a, size, array + b, size,
                                  f->call.beta, array + a + b, size));
        /* The same update of the whole array, from copies of the panels with zeros elsewhere. */
        double *left = test_allocate(16 * size * panel);
        double *top = test_allocate(16 * size * size);
        memcpy(top + b, before + b, (size_t)(16 * size * (size - panel)));
        for (int64_t col = 0; col < panel; ++col) {
            memcpy(left + 2 * col * size + a, before + 2 * col * size + a, (size_t)(16 * (size - panel)));
        }
        f->host.k = panel;
        f->host.alpha = minus_one;
        set_array(&f->host, A, (call_array){left, size, 0});
        set_array(&f->host, B, (call_array){top, size, 0});
        fixture_verify(f);
        free(left);
        free(top);
        fixture_destroy(f);
    }
}
