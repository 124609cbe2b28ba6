/* Long sums, where the worst-case bound would let a wrong result through. */
#include "core/types.h"
#include "fixture.h"

static fixture *long_product(gemm_context *ctx, gemm_type type, int64_t k, bool whole_numbers) {
    return fixture_create((product_case){.ctx = ctx,
                                         .type = type,
                                         .op_a = GEMM_CONJ_TRANS,
                                         .m = 7,
                                         .n = 6,
                                         .k = k,
                                         .whole_numbers = whole_numbers,
                                         .seed = (uint64_t)k});
}

TEST(long_sums_of_whole_numbers_are_exact_in_every_mode) {
    gemm_context *ctx = create_context();
    EVERY_TYPE(type) {
        for (gemm_math math = GEMM_MATH_DEFAULT;
             math <= (scalar_size(type) > 2 ? GEMM_MATH_REPRODUCIBLE : GEMM_MATH_DEFAULT); ++math) {
            CHECK_OK(gemm_set_math(ctx, math));
            fixture *f = long_product(ctx, type, on_gpu_else(100003, 300), true);
            fixture_check(f);
            fixture_destroy(f);
        }
    }
    gemm_destroy(ctx);
}

/* The library is asked for the product that a faulty kernel would give. */
static void check_planted_bugs(gemm_context *ctx, gemm_type type, int64_t k, bool whole_numbers) {
    const int64_t dropped_terms[] = {k, 32, k / 128};
    fixture *f = long_product(ctx, type, k, whole_numbers);
    fixture_check(f);
    for (int i = 0; i < COUNT(dropped_terms); ++i) {
        f->call.k = k - dropped_terms[i];
        CHECK_OK(fixture_call(f));
        CHECK_THAT(!fixture_is_accurate(f), "%s: %d of %d terms were dropped unnoticed", product_name(type),
                   (int)dropped_terms[i], (int)k);
    }
    fixture_destroy(f);
}

TEST(the_checks_catch_a_zero_result_32_dropped_terms_and_a_dropped_slice) {
    if (strcmp(gemm_backend(), "model") == 0) {
        skip_test("the checks are the same on the cpu backend, which is much faster");
    }
    gemm_context *ctx = create_context();
    EVERY_TYPE(type) {
        for (int i = 0; i < (scalar_size(type) == 4 ? 8 : 4); ++i) {
            CHECK_OK(gemm_set_math(ctx, i < 4 ? GEMM_MATH_DEFAULT : GEMM_MATH_TF32));
            check_planted_bugs(ctx, type, i & 1 ? 100000 : 10000, i & 2);
        }
    }
    gemm_destroy(ctx);
}
