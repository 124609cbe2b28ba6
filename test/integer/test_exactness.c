/* Products that a plain BLAS gets exactly, or nearly so, because most of their terms are zero. Each runs
 * small on the integer path, and on a GPU also at a size at which the default mode takes that path. */
#include "accuracy.h"
#include "core/types.h"
#include "integer_fixture.h"

#include <math.h>
#include <stdlib.h>

typedef struct {
    int64_t row, col, k;
    bool is_f64;
    random_source *source;
} place;

static double noise(const place *at) {
    return 2 * random_uniform(at->source) - 1;
}

static double difference(const place *at) {
    return (at->col == at->row) - (at->col == at->row + 1);
}

static double large_whole_number(const place *at) {
    return (at->is_f64 ? 1.7e15 : 4e6) + (double)random_between(at->source, 0, 999);
}

/* Each row has eight ones, spread over all of k. */
static double eight_ones(const place *at) {
    return (at->col + 5 * at->row) % (at->k / 8) == 0;
}

static double eighth_of_the_significand(const place *at) {
    return floor(ldexp(0.75 + noise(at) / 4, at->is_f64 ? 50 : 21));
}

/* Each row has too many ones for a list. */
static double many_ones(const place *at) {
    return at->col < at->k / 2 && (at->col + at->row) % 4 != 0;
}

/* The rows that those ones pick sum exactly, but the others set the vector's scale. */
static double whole_numbers_beside_larger_ones(const place *at) {
    const double size = ldexp(2.0 / (double)at->k, at->is_f64 ? 53 : 24) * (at->row < at->k / 2 ? 1 : 64);
    return floor(size * (0.75 + noise(at) / 4));
}

static double derivative(const place *at) {
    static const double weights[] = {1.0 / 12, -2.0 / 3, 0, 2.0 / 3, -1.0 / 12};
    const int64_t distance = (at->col - at->row + 2 + at->k) % at->k;
    return distance < COUNT(weights) ? weights[distance] : 0;
}

static double offset_sine(const place *at) {
    return 300 + sin(0.01 * (double)(at->row + at->col));
}

static double diagonal_blocks(const place *at) {
    return at->row / 2 == at->col / 2 ? noise(at) : 0;
}

static double triangle_of_ones(const place *at) {
    return at->col <= at->row;
}

static double nearly_diagonal(const place *at) {
    random_source source = {(uint64_t)(max64(at->row, at->col) * at->k + min64(at->row, at->col))};
    return at->row == at->col ? 1 + random_uniform(&source) : 2e-3 * random_uniform(&source) - 1e-3;
}

typedef double entry_function(const place *at);

/* A complex entry's second part is drawn only if `is_complex`. The caller frees the matrix. */
static void *create_matrix(gemm_type type, int64_t rows, int64_t cols, int64_t k, entry_function *entry,
                           bool is_complex) {
    void *matrix = test_allocate(rows * cols * element_size(type));
    place at = {.k = k, .is_f64 = scalar_size(type) == 8, .source = &(random_source){30}};
    const int parts = type_parts(type);
    for (at.col = 0; at.col < cols; ++at.col) {
        for (at.row = 0; at.row < rows; ++at.row) {
            for (int part = 0; part < (is_complex ? parts : 1); ++part) {
                store_scalar(type, matrix, (at.col * rows + at.row) * parts + part, entry(&at));
            }
        }
    }
    return matrix;
}

static void *on_device(const void *array, int64_t bytes) {
    void *copy;
    CHECK_OK(gemm_malloc(NULL, &copy, (size_t)bytes));
    CHECK_OK(gemm_copy(NULL, copy, array, (size_t)bytes));
    return copy;
}

static void multiply_on_device(gemm_context *ctx, const gemm_product *x) {
    const int64_t size = element_size(x->type);
    gemm_product call = *x;
    call.a = on_device(x->a, x->m * x->k * size);
    call.b = on_device(x->b, x->k * x->n * size);
    CHECK_OK(gemm_malloc(NULL, &call.c, (size_t)(x->m * x->n * size)));
    CHECK_OK(gemm_multiply(ctx, &call));
    CHECK_OK(gemm_copy(ctx, x->c, call.c, (size_t)(x->m * x->n * size)));
    for (int operand = A; operand < OPERANDS; ++operand) {
        CHECK_OK(gemm_free(NULL, (void *)array_of(&call, operand).data));
    }
}

typedef struct {
    entry_function *left, *right;
    enum { WITHIN_BOUND, EXACT, MIRRORED } expectation;
} product_of_zeros;

/* The first rows have the fewest terms in a triangle, so they are checked in any case. */
static void check_entries(const gemm_product *x, bool is_exact) {
    random_source source = {1};
    const int parts = type_parts(x->type);
    for (int64_t i = 0; i < 1000; ++i) {
        const int64_t row = i < 128 ? i : random_between(&source, 0, x->m - 1);
        const int64_t col = random_between(&source, 0, x->n - 1);
        const expected_entry expected = expect_entry(x, (error_bound){0}, row, col, 0);
        for (int part = 0; part < parts; ++part) {
            const double value = load_scalar(x->type, x->c, (col * x->m + row) * parts + part);
            CHECK_THAT(is_exact ? value == expected.exact[part] : within_bound(&expected, part, value),
                       "%s: (%d, %d) is %.17g, not %.17Lg", product_name(x->type), (int)row, (int)col, value,
                       expected.exact[part]);
        }
    }
}

static void check_product_of_zeros(gemm_context *ctx, gemm_type type, const product_of_zeros *given,
                                   int64_t m, int64_t n, int64_t k) {
    double one[2] = {0};
    store_scalar(type, one, 0, 1);
    const gemm_product x = {.size = sizeof x,
                            .type = type,
                            .order = GEMM_COL_MAJOR,
                            .op_a = GEMM_NO_TRANS,
                            .op_b = GEMM_NO_TRANS,
                            .m = m,
                            .n = n,
                            .k = k,
                            .alpha = one,
                            .a = create_matrix(type, m, k, k, given->left, false),
                            .lda = m,
                            .b = create_matrix(type, k, n, k, given->right, true),
                            .ldb = k,
                            .beta = (const double[]){0, 0},
                            .c = test_allocate(m * n * element_size(type)),
                            .ldc = m};
    multiply_on_device(ctx, &x);
    check_entries(&x, given->expectation == EXACT);
    for (int64_t i = 0; i < m * n && given->expectation == MIRRORED; ++i) {
        CHECK(load_scalar(type, x.c, i) == load_scalar(type, x.c, i % m * m + i / m));
    }
    for (int operand = A; operand < OPERANDS; ++operand) {
        free((void *)array_of(&x, operand).data);
    }
}

static void check_small(product_of_zeros given) {
    gemm_context *ctx = create_integer_context();
    EVERY_INTEGER_TYPE(type) {
        for (int lists = 0; lists < 2; ++lists) {
            ctx->settings.skips_lists = lists == 0;
            if (given.expectation != MIRRORED) {
                check_product_of_zeros(ctx, type, &given, 128, 8, 512);
            } else if (type_parts(type) == 1 && lists == 1) {
                check_product_of_zeros(ctx, type, &given, 136, 136, 136);
            }
        }
    }
    gemm_destroy(ctx);
}

static void check_large(gemm_type type, product_of_zeros given) {
    require_type(type);
    const int64_t n = type_parts(type) == 2 ? 4096 : 8192;
    check_product_of_zeros(NULL, type, &given, n, n, n);
}

#define PRODUCT_OF_ZEROS(name, large_type, ...)                                                              \
    TEST(name) {                                                                                             \
        check_small((product_of_zeros){__VA_ARGS__});                                                        \
    }                                                                                                        \
    LABELLED_TEST(name##_by_default, "large") {                                                              \
        check_large(large_type, (product_of_zeros){__VA_ARGS__});                                            \
    }

PRODUCT_OF_ZEROS(differences_are_exact, GEMM_TYPE_COMPLEX_F64, difference, large_whole_number, EXACT)
PRODUCT_OF_ZEROS(sums_of_eight_are_exact, GEMM_TYPE_F64, eight_ones, eighth_of_the_significand, EXACT)
PRODUCT_OF_ZEROS(long_sums_are_exact, GEMM_TYPE_COMPLEX_F32, many_ones, whole_numbers_beside_larger_ones,
                 EXACT)
PRODUCT_OF_ZEROS(a_stencil_has_the_error_of_its_terms, GEMM_TYPE_COMPLEX_F64, derivative, offset_sine,
                 WITHIN_BOUND)
PRODUCT_OF_ZEROS(diagonal_blocks_have_the_error_of_two_terms, GEMM_TYPE_COMPLEX_F64, diagonal_blocks, noise,
                 WITHIN_BOUND)
PRODUCT_OF_ZEROS(running_sums_have_the_error_of_their_terms, GEMM_TYPE_COMPLEX_F64, triangle_of_ones, noise,
                 WITHIN_BOUND)
PRODUCT_OF_ZEROS(a_symmetric_square_is_symmetric, GEMM_TYPE_F64, nearly_diagonal, nearly_diagonal, MIRRORED)

LABELLED_TEST(real_differences_are_exact_by_default, "large") {
    for (gemm_type type = GEMM_TYPE_F64; type <= GEMM_TYPE_F32; ++type) {
        check_large(type, (product_of_zeros){difference, large_whole_number, EXACT});
    }
}

/* Were the matrix rounded, all its entries would grow or shrink alike, and so would the result. */
TEST(a_normalised_hadamard_matrix_is_not_rounded) {
    gemm_context *ctx = create_integer_context();
    EVERY_INTEGER_TYPE(type) {
        const int64_t k = 512;
        fixture *f = fixture_create((product_case){.ctx = ctx, .type = type, .m = 8, .n = 1, .k = k});
        for (int64_t i = 0; i < 8 * k; ++i) {
            fixture_set(f, A, i / k, i % k,
                        (1 - 2 * __builtin_parityll((uint64_t)(i / k & i))) / sqrt((double)k), 0);
        }
        fixture_fill(f, B, 1, 0);
        fixture_check(f);
        CHECK(fixture_result(f, 0, 0, 0) == (double)k * fixture_entry(f, A, 0, 0, 0));
        fixture_destroy(f);
    }
    gemm_destroy(ctx);
}
