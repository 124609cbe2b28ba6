/* Bad input gets a status and a message that names the argument, with C untouched. */
#include "api/overlap.h"
#include "fixture.h"
#include "public_call.h"

#define REFUSED(change, message)                                                                             \
    do {                                                                                                     \
        gemm_product call = f->call;                                                                         \
        change;                                                                                              \
        CHECK_FAILS(public_call(NULL, &call), GEMM_INVALID_ARGUMENT, message);                               \
    } while (0)

TEST(a_hermitian_c_is_one_triangle_of_a_single_product) {
    fixture *f = fixture_create((product_case){.m = 4, .n = 4, .k = 6});
    fixture_upload(f);
    f->call.flags = GEMM_HERMITIAN_C;
    CHECK_FAILS(gemm_multiply(NULL, &f->call), GEMM_INVALID_ARGUMENT, "GEMM_HERMITIAN_C, which needs");
    f->call.flags = GEMM_GUEST;
    CHECK_FAILS(gemm_multiply_grouped(NULL, &f->call, 1), GEMM_INVALID_ARGUMENT, "GEMM_GUEST, but members");
    fixture_verify_untouched(f);
    fixture_destroy(f);
}

TEST(bad_arguments_are_named) {
    fixture *f = fixture_create((product_case){.m = 4, .n = 5, .k = 6, .beta = {2}});
    fixture_upload(f);
    REFUSED(call.order = (gemm_order)0, "order = 0");
    REFUSED(call.op_a = (gemm_op)'N', "op_a = 78");
    REFUSED(call.op_b = (gemm_op)115, "op_b = 115");
    REFUSED(call.m = -1, "m = -1");
    REFUSED(call.n = -2, "n = -2");
    REFUSED(call.k = -3, "k = -3");
    REFUSED(call.batch = -4, "batch = -4");
    REFUSED(call.lda = 3, "lda = 3, must be at least 4 (rows of A)");
    REFUSED(call.op_a = GEMM_TRANS, "lda = 4, must be at least 6 (rows of A)");
    REFUSED(call.order = GEMM_ROW_MAJOR, "lda = 4, must be at least 6 (columns of A)");
    REFUSED(call.ldb = -6, "ldb = -6");
    REFUSED(call.ldc = 3, "ldc = 3");
    REFUSED(call.alpha = NULL, "alpha = NULL");
    REFUSED(call.beta = NULL, "beta = NULL");
    REFUSED(call.a = NULL, "a = NULL");
    REFUSED(call.b = NULL, "b = NULL");
    REFUSED(call.c = NULL, "c = NULL");
    REFUSED(call.b = (const char *)call.b + 4, "must be aligned to 8 bytes");
    REFUSED(call.a = call.c, "shares elements with a");
    REFUSED(call.ldb = INT64_MAX / 32, "overflows");
    REFUSED(call.m = call.lda = call.ldc = INT64_MAX, "overflows");
    REFUSED((call.batch = 2, call.stride_a = -1), "stride_a = -1");
    REFUSED((call.batch = 3, call.stride_c = INT64_MAX / 2), "stride_c = ");
    fixture_verify_untouched(f);
    fixture_destroy(f);
}

TEST(an_unused_leading_dimension_may_be_huge) {
    fixture *f = fixture_create((product_case){.m = 9, .n = 1, .k = 1, .where = {ON_HOST}});
    f->call.lda = f->call.ldb = f->call.ldc = INT64_MAX;
    fixture_check(f);
    fixture_destroy(f);
}

static uint64_t cells(int64_t start, int64_t length, int64_t pitch, int64_t count) {
    uint64_t set = 0;
    for (int64_t i = 0; i < count; ++i) {
        set |= (((uint64_t)1 << length) - 1) << (start + i * pitch);
    }
    return set;
}

static byte_lines random_lines(random_source *source) {
    byte_lines x = {(uintptr_t)random_between(source, 0, 20), 0, 0, 0};
    x.length = random_between(source, 1, 4);
    x.pitch = random_between(source, x.length, 9);
    x.count = random_between(source, 1, 4);
    return x;
}

LABELLED_TEST(overlap_agrees_with_marking_every_cell, "host") {
    random_source source = {5};
    for (int i = 0; i < 100000; ++i) {
        const byte_lines x = random_lines(&source);
        const byte_lines y = random_lines(&source);
        CHECK(lines_overlap(x, y) == ((cells((int64_t)x.start, x.length, x.pitch, x.count) &
                                       cells((int64_t)y.start, y.length, y.pitch, y.count)) != 0));
        const int64_t stride = (int64_t)x.start / 2;
        const int64_t batch = 2 + i % 3;
        uint64_t later = 0;
        for (int64_t index = 1; index < batch; ++index) {
            later |= cells(index * stride, x.length, x.pitch, x.count);
        }
        CHECK(batch_overlaps_itself(x.length, x.count, x.pitch, stride, batch) ==
              ((later & cells(0, x.length, x.pitch, x.count)) != 0));
    }
}
