/* Sizes and offsets beyond 32 bits, and beyond a grid's limits. */
#include "core/sizes.h"
#include "core/types.h"
#include "fixture.h"
#include "public_call.h"
#include "run/backend.h"

#include <math.h>
#include <stdlib.h>

static void *allocate_or_skip(int64_t bytes) {
    void *memory;
    if (gemm_malloc(NULL, &memory, (size_t)bytes) == GEMM_OUT_OF_MEMORY) {
        skip_test(gemm_last_error());
    }
    return memory;
}

/* Spreads one operand's lines 2^31 elements and more apart. Only those lines are ever touched. */
static void check_spread(gemm_type type, int operand, bool transposed) {
    if (!has_type(type)) {
        return;
    }
    const int64_t size = element_size(operand == C ? result_type(type) : type);
    const int64_t lines = 8;
    const int64_t ld = ((int64_t)1 << 31) / (lines - 1) / 8 * 8 + 8;
    char *sparse = allocate_or_skip((ld * (lines - 1) + lines) * size);
    const gemm_op op = transposed ? GEMM_TRANS : GEMM_NO_TRANS;
    fixture *f = fixture_create((product_case){
        .type = type, .op_a = op, .op_b = op, .m = lines, .n = lines, .k = lines, .beta = {2}});
    fixture_upload(f);
    void *packed = (void *)array_of(&f->call, operand).data;
    CHECK_OK(backend_copy(sparse, ld * size, packed, lines * size, lines * size, lines, NULL));
    set_array(&f->call, operand, (call_array){sparse, ld, 0});
    CHECK_OK(fixture_call(f));
    CHECK_OK(backend_copy(packed, lines * size, sparse, ld * size, lines * size, lines, NULL));
    fixture_verify(f);
    fixture_destroy(f);
    CHECK_OK(gemm_free(NULL, sparse));
}

LABELLED_TEST(offsets_past_2_to_the_31_elements, "alone") {
    for (int i = 0; i < 5; ++i) {
        check_spread(GEMM_TYPE_F16, i / 2, i % 2);
    }
    for (int i = 0; i < 5; ++i) {
        check_spread(platform_is_gpu() ? GEMM_TYPE_COMPLEX_F64 : GEMM_TYPE_F32, i / 2, i % 2);
    }
}

static void check_one_long_dimension(int64_t length) {
    check_product((product_case){.m = length, .n = 1, .k = 1, .beta = {2}});
    check_product((product_case){.m = 1, .n = length, .k = 1});
    check_product((product_case){.m = 1, .n = 1, .k = length, .beta = {2}});
}

TEST(one_long_dimension) {
    check_one_long_dimension(5003);
}

LABELLED_TEST(one_dimension_above_2_to_the_24, "large") {
    check_one_long_dimension(((int64_t)1 << 24) + 3);
}

/* Fills an array with one value, by doubling. */
static void *device_constant(gemm_type type, int64_t count, double re) {
    const int64_t size = element_size(type);
    char *memory = allocate_or_skip(count * size);
    double value[2] = {0};
    store_scalar(type, value, 0, re);
    CHECK_OK(gemm_copy(NULL, memory, value, (size_t)size));
    for (int64_t done = 1; done < count; done *= 2) {
        CHECK_OK(gemm_copy(NULL, memory + done * size, memory, (size_t)(min64(done, count - done) * size)));
    }
    return memory;
}

/* C starts as NaN, so its row sums are right only if every entry was written. */
static void check_more_than_2_to_the_31_entries(gemm_type type, gemm_math math, int64_t k) {
    require_type(type);
    const int64_t n = 46400;
    const gemm_type c_type = result_type(type);
    void *c = device_constant(c_type, n * n, NAN);
    void *a = device_constant(type, n * k, 0.5);
    void *ones = device_constant(c_type, n, 1);
    void *sums = test_allocate(n * element_size(c_type));
    double one[2] = {0};
    const double zero[2] = {0};
    store_scalar(c_type, one, 0, 1);
    gemm_context *ctx = create_context();
    CHECK_OK(gemm_set_math(ctx, math));
    CHECK_OK(public_call(ctx, &(gemm_product){.type = type,
                                              .order = GEMM_COL_MAJOR,
                                              .op_a = GEMM_NO_TRANS,
                                              .op_b = GEMM_TRANS,
                                              .m = n,
                                              .n = n,
                                              .k = k,
                                              .alpha = one,
                                              .a = a,
                                              .lda = n,
                                              .b = a,
                                              .ldb = n,
                                              .beta = zero,
                                              .c = c,
                                              .ldc = n,
                                              .batch = 1}));
    CHECK_OK(gemm_set_math(ctx, GEMM_MATH_NATIVE));
    CHECK_OK(public_call(ctx, &(gemm_product){.type = c_type,
                                              .order = GEMM_COL_MAJOR,
                                              .op_a = GEMM_NO_TRANS,
                                              .op_b = GEMM_NO_TRANS,
                                              .m = n,
                                              .n = 1,
                                              .k = n,
                                              .alpha = one,
                                              .a = c,
                                              .lda = n,
                                              .b = ones,
                                              .ldb = n,
                                              .beta = zero,
                                              .c = sums,
                                              .ldc = n,
                                              .batch = 1}));
    for (int64_t row = 0; row < n; ++row) {
        CHECK(load_scalar(c_type, sums, row * type_parts(c_type)) == (double)(n * k) / 4);
    }
    CHECK_OK(
        gemm_copy(ctx, sums, (char *)c + (n * n - 1) * element_size(c_type), (size_t)element_size(c_type)));
    CHECK(load_scalar(c_type, sums, 0) == (double)k / 4);
    free(sums);
    CHECK_OK(gemm_free(ctx, ones));
    CHECK_OK(gemm_free(ctx, a));
    CHECK_OK(gemm_free(ctx, c));
    gemm_destroy(ctx);
}

LABELLED_TEST(more_than_2_to_the_31_entries_complex_f64, "large") {
    check_more_than_2_to_the_31_entries(GEMM_TYPE_COMPLEX_F64, GEMM_MATH_NATIVE, 4);
}

LABELLED_TEST(more_than_2_to_the_31_entries_f16, "large") {
    check_more_than_2_to_the_31_entries(GEMM_TYPE_F16, GEMM_MATH_DEFAULT, 256);
}

LABELLED_TEST(more_than_2_to_the_31_entries_integer, "large") {
    check_more_than_2_to_the_31_entries(GEMM_TYPE_COMPLEX_F32, GEMM_MATH_INTEGER, 64);
}
