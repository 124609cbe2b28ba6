/* GEMM_MATH_REPRODUCIBLE. The hashes are a promise to users: no later release may change one. */
#include "accuracy.h"
#include "core/sizes.h"
#include "core/types.h"
#include "integer_fixture.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

typedef enum { ORDINARY, WIDELY_SPREAD, SUBNORMAL, FEW_BITS, NOT_FINITE } data_kind;

typedef struct {
    int64_t m, n, k;
    data_kind data;
    double tolerance, alpha[2], beta[2];
    uint64_t hashes[GEMM_TYPE_F32 + 1];
} promise;

// clang-format off
static const promise promises[] = {
    {9, 7, 300, ORDINARY, 0, {1}, {0},
     {0x503323CDA3F03292, 0x78BE0CA0A39BE441, 0x6A3FFBCB10FEA9C7, 0xDFCA4CF8D04AF0F7}},
    {5, 6, 33, WIDELY_SPREAD, 0, {0.3, -1.7}, {-0.9, 0.1},
     {0x18518E80BE268EDB, 0x69233BDEF80CEB97, 0x383E41A01342E415, 0x2793F2C261AB1BB2}},
    {6, 5, 129, WIDELY_SPREAD, 1e-6, {-1.1}, {1},
     {0xC720010CB24E9FA6, 0xCB46C21D3D8ACC90, 0xE8FF5599B7C77414, 0x1C155A40BC44E9C9}},
    {4, 4, 17, SUBNORMAL, 0, {1}, {0},
     {0x50E3053970C82F68, 0xEE528D93E6F38FB9, 0xB40F460E1682FBCD, 0x3B26BC7D94B49166}},
    {16, 16, 3, FEW_BITS, 0, {1}, {0},
     {0xD6EA07835B23826A, 0x0A79277162F491D5, 0x267B97C7FDC720BC, 0xC6324DA01D68EB61}},
    {7, 7, 1, ORDINARY, 0.25, {0, 1}, {0, -1},
     {0x06F4E3257233958A, 0x723BF6EC772F2053, 0xB7AA9AF6E92F1F19, 0xB7AA9AF6E92F1F19}},
    {12, 12, 20, NOT_FINITE, 0, {2}, {0.5},
     {0x12C4F63E30E62ED2, 0xA4180671B98CF646, 0xE9FBEA9598E6384D, 0x692E8F243AF239F0}},
    {3, 5, 0, ORDINARY, 0, {1}, {0.3, 0.7},
     {0xC6C7D5EEE7FDD96C, 0xBD847817C0D1B420, 0x6CA9755C47182372, 0xA44DD19D5C719A88}},
    {131, 3, 140, ORDINARY, 0, {1}, {0.5},
     {0x4AB788D3FD3A1430, 0x415ECF44FA1CE817, 0xEEB519BC9C62553D, 0xAB0795997B48D77B}}};
// clang-format on

/* Only exact operations make the data, so that every C library gives the same. */
static double number_at(data_kind data, gemm_type type, int operand, int64_t row, int64_t col, int part) {
    random_source source = {(uint64_t)(((row * 4096 + col) * OPERANDS + operand) * 2 + part)};
    const int digits = scalar_size(type) == 8 ? 53 : 24;
    /* Products of such numbers often fall halfway between two results. */
    const int bits = data == FEW_BITS ? digits / 2 + 2 : digits;
    const int64_t most = ((int64_t)1 << bits) - 1;
    const double x = ldexp((double)random_between(&source, -most, most), -bits);
    const int64_t draw = random_between(&source, 0, 149);
    switch (operand == C ? ORDINARY : data) {
    case WIDELY_SPREAD:
        return draw < 20 ? 0 : ldexp(x, (int)(draw % digits) - digits / 2);
    case SUBNORMAL:
        return ldexp(x, operand == A ? (digits == 53 ? -1030 : -130) : (int)(col * 4));
    case NOT_FINITE:
        return draw == 0 ? NAN : draw < 4 ? copysign(INFINITY, x) : draw < 10 ? 0 : x;
    default:
        return x;
    }
}

/* The fixture is the block of the promised product that starts at this entry, in each matrix of its batch. */
static void store_operands(fixture *f, data_kind data, int64_t first_row, int64_t first_col) {
    const gemm_product *x = &f->host;
    const gemm_op ops[] = {x->op_a, x->op_b, GEMM_NO_TRANS};
    const int parts = type_parts(x->type);
    f->is_as_drawn = false;
    for (int operand = A; operand < OPERANDS; ++operand) {
        const call_array array = array_of(x, operand);
        const int64_t rows = operand == B ? x->k : x->m;
        const int64_t cols = operand == A ? x->k : x->n;
        const bool conjugates = ops[operand] == GEMM_CONJ || ops[operand] == GEMM_CONJ_TRANS;
        for (int64_t i = 0; i < parts * rows * cols * x->batch; ++i) {
            const int part = (int)(i % parts);
            const int64_t row = i / parts % rows;
            const int64_t col = i / parts / rows % cols;
            const double value = number_at(data, x->type, operand, row + (operand == B ? 0 : first_row),
                                           col + (operand == A ? 0 : first_col), part);
            const int64_t at = entry_offset(x->order, ops[operand], array.ld, row, col) +
                               i / parts / rows / cols * array.stride;
            store_scalar(x->type, (void *)array.data, at * parts + part,
                         conjugates && part == 1 ? -value : value);
        }
    }
}

/* Gives the bits of each part of each entry, column by column, with one pattern for every NaN. */
static uint64_t *result_bits(const promise *promised, product_case layout, int64_t first_row,
                             int64_t first_col) {
    layout.k = promised->k;
    memcpy(layout.alpha, promised->alpha, sizeof layout.alpha);
    memcpy(layout.beta, promised->beta, sizeof layout.beta);
    CHECK_OK(gemm_set_tolerance(layout.ctx, promised->tolerance));
    fixture *f = fixture_create(layout);
    store_operands(f, promised->data, first_row, first_col);
    fixture_check(f);
    const gemm_product *x = &f->host;
    char *now = fixture_download(f);
    const char *c = now + ((const char *)x->c - f->arrays[C].image);
    uint64_t *bits = test_allocate(2 * x->m * x->n * x->batch * (int64_t)sizeof *bits);
    for (int64_t i = 0; i < x->m * x->n * x->batch; ++i) {
        const int64_t at = entry_offset(x->order, GEMM_NO_TRANS, x->ldc, i % x->m, i / x->m % x->n) +
                           i / x->m / x->n * x->stride_c;
        for (int part = 0; part < type_parts(x->type); ++part) {
            const double value = load_scalar(x->type, c, at * type_parts(x->type) + part);
            bits[2 * i + part] = isnan(value) ? UINT64_MAX : gemm_detail_f64_bits(value);
        }
    }
    free(now);
    fixture_destroy(f);
    return bits;
}

static uint64_t hash_of(const uint64_t *bits, int64_t count) {
    uint64_t hash = 0;
    for (int64_t i = 0; i < count; ++i) {
        hash = random_bits(&(random_source){hash ^ bits[i]});
    }
    return hash;
}

static gemm_context *create_reproducible_context(void) {
    gemm_context *ctx = create_context();
    CHECK_OK(gemm_set_math(ctx, GEMM_MATH_REPRODUCIBLE));
    return ctx;
}

/* This holds the smallest chunk of any type, and little more. */
enum { TIGHT_LIMIT = 1600000 };

static product_case varied_layout(gemm_context *ctx, gemm_type type, int variant, random_source *source) {
    product_case layout = random_case(source, type, 1);
    layout.ctx = ctx;
    layout.batch = variant % 3 == 1 ? 2 : 1;
    layout.tables = variant % 6 == 1;
    layout.stream_ordered = variant % 4 == 0;
    for (int operand = A; operand < OPERANDS && variant % 3 == 2; ++operand) {
        layout.where[operand] = (location)random_between(source, ON_DEVICE, PINNED);
        layout.where[operand] = operand == variant / 3 % OPERANDS ? ON_HOST : layout.where[operand];
    }
    const size_t tight = (size_t)TIGHT_LIMIT * (size_t)element_size(type) / 16 * (variant % 3 == 2 ? 3 : 1);
    CHECK_OK(gemm_set_workspace_limit(ctx, variant % 2 == 0 ? tight : SIZE_MAX));
    return layout;
}

static void check_promises(gemm_type type) {
    require_type(type);
    gemm_context *ctx = create_reproducible_context();
    random_source source = {type};
    for (int i = 0; i < COUNT(promises); ++i) {
        const promise *promised = &promises[i];
        const int64_t m = promised->m;
        const int64_t n = promised->n;
        CHECK_OK(gemm_set_workspace_limit(ctx, SIZE_MAX));
        uint64_t *whole =
            result_bits(promised, (product_case){.ctx = ctx, .type = type, .m = m, .n = n}, 0, 0);
        const uint64_t hash = hash_of(whole, 2 * m * n);
        CHECK_THAT(hash == promised->hashes[type], "promise %d has the hash 0x%016" PRIX64, i, hash);
        for (int variant = i; variant < i + on_gpu_else(24, 3); ++variant) {
            product_case layout = varied_layout(ctx, type, variant, &source);
            const int64_t first_row = random_between(&source, 0, 2);
            const int64_t first_col = random_between(&source, 0, 1);
            layout.m = m - first_row;
            layout.n = n - first_col - random_between(&source, 0, 1);
            uint64_t *block = result_bits(promised, layout, first_row, first_col);
            for (int64_t col = 0; col < layout.n * layout.batch; ++col) {
                CHECK_THAT(memcmp(block + 2 * col * layout.m,
                                  whole + 2 * ((first_col + col % layout.n) * m + first_row),
                                  2 * (size_t)layout.m * sizeof *block) == 0,
                           "promise %d, variant %d, column %" PRId64 ", %s", i, variant, col,
                           gemm_last_method(ctx));
            }
            free(block);
        }
        free(whole);
    }
    gemm_destroy(ctx);
}

TEST(reproducible_bits_of_complex_f64) {
    check_promises(GEMM_TYPE_COMPLEX_F64);
}

TEST(reproducible_bits_of_complex_f32) {
    check_promises(GEMM_TYPE_COMPLEX_F32);
}

TEST(reproducible_bits_of_real_f64) {
    check_promises(GEMM_TYPE_F64);
}

TEST(reproducible_bits_of_real_f32) {
    check_promises(GEMM_TYPE_F32);
}

/* The sum is 2^106 + 2^53 + step in units of the two scales, so `step` decides the rounding from far below.
 */
TEST(reproducible_sums_are_rounded_once_to_nearest_even) {
    gemm_context *ctx = create_reproducible_context();
    for (int i = 0; i < 12; ++i) {
        const gemm_type type = i % 2 == 0 ? GEMM_TYPE_COMPLEX_F64 : GEMM_TYPE_F64;
        const int step = i / 2 % 3 - 1;
        const int odd = i / 6;
        if (!has_type(type)) {
            continue;
        }
        fixture *f = fixture_create((product_case){.ctx = ctx, .type = type, .m = 1, .n = 1, .k = 3});
        const double a[] = {1, 0x1p-26, 0x1p-50};
        const double b[] = {1 + odd * 0x1p-52, 0x1p-27, step * 0x1p-50};
        for (int l = 0; l < 3; ++l) {
            fixture_set(f, A, 0, l, a[l], 0);
            fixture_set(f, B, l, 0, b[l], 0);
        }
        fixture_check(f);
        CHECK_THAT(fixture_result(f, 0, 0, 0) == b[0] + (step > 0 || (step == 0 && odd) ? 0x1p-52 : 0),
                   "case %d", i);
        fixture_destroy(f);
    }
    gemm_destroy(ctx);
}

static void check_refused(fixture *f, gemm_status status, const char *message) {
    fixture_upload(f);
    CHECK_FAILS(fixture_call(f), status, message);
    fixture_verify_untouched(f);
    fixture_destroy(f);
}

TEST(reproducible_refuses_16_bit_data) {
    gemm_context *ctx = create_reproducible_context();
    for (gemm_type type = GEMM_TYPE_F16; type <= GEMM_TYPE_BF16; ++type) {
        if (has_type(type)) {
            check_refused(fixture_create((product_case){.ctx = ctx, .type = type, .m = 4, .n = 4, .k = 4}),
                          GEMM_NOT_SUPPORTED, "GEMM_MATH_REPRODUCIBLE serves no 16-bit data");
        }
    }
    gemm_destroy(ctx);
}

TEST(reproducible_never_falls_back_for_want_of_workspace) {
    require_gpu_backend();
    gemm_context *ctx = create_reproducible_context();
    CHECK_OK(gemm_set_workspace_limit(ctx, 100000));
    for (int i = 0; i < 4; ++i) {
        const location where = i % 2 == 0 ? ON_DEVICE : ON_HOST;
        check_refused(fixture_create((product_case){.ctx = ctx,
                                                    .m = 4,
                                                    .n = 4,
                                                    .k = 4,
                                                    .batch = 2,
                                                    .beta = {2},
                                                    .where = {where, where, where},
                                                    .tables = i >= 2}),
                      GEMM_OUT_OF_MEMORY, "GEMM_MATH_REPRODUCIBLE needs more workspace");
    }
    gemm_destroy(ctx);
}

TEST(a_bad_tolerance_is_refused_and_the_old_one_kept) {
    gemm_context *ctx = create_context();
    double tolerance = 1;
    CHECK_OK(gemm_get_tolerance(ctx, &tolerance));
    CHECK(tolerance == 0);
    CHECK_OK(gemm_set_tolerance(ctx, 1e-8));
    CHECK_FAILS(gemm_set_tolerance(ctx, -1e-8), GEMM_INVALID_ARGUMENT, "tolerance = -1e-08");
    CHECK_FAILS(gemm_set_tolerance(ctx, INFINITY), GEMM_INVALID_ARGUMENT, "tolerance = inf");
    CHECK_FAILS(gemm_set_tolerance(ctx, NAN), GEMM_INVALID_ARGUMENT, "tolerance = nan");
    CHECK_FAILS(gemm_get_tolerance(ctx, NULL), GEMM_INVALID_ARGUMENT, "tolerance");
    CHECK_OK(gemm_get_tolerance(ctx, &tolerance));
    CHECK(tolerance == 1e-8);
    gemm_destroy(ctx);
}
