/* Attempts to get a wrong number out of the integer path. Every part of every entry is held to its bound. */
#include "core/types.h"
#include "integer_fixture.h"

#include <math.h>

/* An entry of a row of op(A) (side A) or a column of op(B), and what a family needs to shape it. */
typedef struct {
    int side;
    int64_t vector, l, k;
    int range;     /* the type's largest exponent, less a little */
    double re, im; /* normal to begin with */
    random_source *source;
} entry;

static void scale(entry *x, double factor) {
    x->re *= factor;
    x->im *= factor;
}

/* The same for every entry that shares `key`. */
static int keyed_exponent(int64_t key, int most) {
    return (int)random_between(&(random_source){(uint64_t)key}, -most, most);
}

// clang-format off
static void normal(entry *x) {}
static void unit_phases(entry *x) { scale(x, 1 / hypot(x->re, x->im)); }
static void real_as_complex(entry *x) { x->im = 0; }
static void scaled_vectors(entry *x) { scale(x, ldexp(1, keyed_exponent(2 * x->vector + x->side, x->range / 5))); }
static void decaying(entry *x) { scale(x, exp(-8 * (double)x->l / (double)x->k)); }
static void lognormal_1(entry *x) { scale(x, exp(random_normal(x->source))); }
static void lognormal_2(entry *x) { scale(x, exp(2 * random_normal(x->source))); }
static void lognormal_4(entry *x) { scale(x, exp(4 * random_normal(x->source))); }
static void inner_scaled(entry *x) { scale(x, ldexp(1, (x->side == A ? 1 : -1) * keyed_exponent(x->l, 30))); }
static void tiny_imaginary(entry *x) { x->im *= 1e-20; }
static void triangular(entry *x) { scale(x, (x->side == A) == (x->l >= x->vector * 4)); }
static void diagonal(entry *x) { scale(x, x->l == x->vector); }
static void block_sparse(entry *x) { scale(x, (x->l / 32 + x->vector / 4) % 2 == 0); }
static void near_identity(entry *x) { scale(x, 1e-9); x->re += x->l == x->vector; }
static void zero_vectors(entry *x) { scale(x, x->vector % 3 != 1); }
static void small_integers(entry *x) { x->re = rint(3 * x->re); x->im = rint(x->im); }
static void tiny_meets_zero(entry *x) { scale(x, x->l % 2 ? 1 : x->side == A ? ldexp(1, -x->range / 2) : 0); }
static void tiny_meets_huge(entry *x) { scale(x, x->l != 3 ? 1 : ldexp(1, (x->side == A ? -x->range : x->range) / 2)); }
static void only_tiny_terms(entry *x) { scale(x, x->l % 2 == x->side ? 1 : ldexp(1, -x->range / 8)); }
static void constant(entry *x) { x->re = x->im = 1 + (double)x->vector / 23; }
static void subnormal_rows(entry *x) { scale(x, ldexp(1, x->side == A ? -x->range - 14 : x->range / 2)); }
static void subnormal_results(entry *x) { scale(x, ldexp(1, -x->range / 2 - 10)); }
static void huge_rows(entry *x) { scale(x, ldexp(1, x->side == A ? x->range : -x->range / 2)); }
static void huge_results(entry *x) { scale(x, ldexp(1, x->range / 2 - 3)); }
// clang-format on

static void keyed_normal(entry *x, int64_t key) {
    random_source source = {(uint64_t)(x->vector << 32 | key)};
    x->re = random_normal(&source);
    x->im = random_normal(&source);
}

/* Each term is followed by its negative. */
static void cancelling(entry *x) {
    keyed_normal(x, x->l / 2 * 2 + x->side);
    scale(x, x->side == A && x->l % 2 ? -1 : 1);
}

/* The diagonal of C is a row's squared norm: the edge of the modular range. */
static void conjugate_pairs(entry *x) {
    keyed_normal(x, x->l);
    x->im = x->side == B ? -x->im : x->im;
}

typedef enum { CERTIFIED_WITH_LEAST, CERTIFIED, NEARLY_CERTIFIED, EITHER, NATIVE } expectation;

static fixture *shaped_fixture(gemm_context *ctx, gemm_type type, int64_t k, void (*shape)(entry *)) {
    const int64_t size = on_gpu_else(24, 10);
    fixture *f = fixture_create((product_case){.ctx = ctx,
                                               .type = type,
                                               .op_a = type % 2 ? GEMM_TRANS : GEMM_NO_TRANS,
                                               .m = size,
                                               .n = size,
                                               .k = k});
    random_source source = {7};
    for (int64_t i = 0; i < 2 * size * k; ++i) {
        entry x = {(int)(i / k / size),
                   i / k % size,
                   i % k,
                   k,
                   scalar_size(type) == 8 ? 1020 : 124,
                   random_normal(&source),
                   0,
                   &source};
        x.im = random_normal(&source);
        shape(&x);
        fixture_set(f, x.side, x.side == A ? x.vector : x.l, x.side == A ? x.l : x.vector, x.re, x.im);
    }
    return f;
}

/* Vectors of few terms would never meet the certificate, if they were listed. */
static gemm_context *create_certifying_context(void) {
    gemm_context *ctx = create_integer_context();
    ctx->settings.skips_lists = true;
    return ctx;
}

static void check_family(void (*shape)(entry *), expectation expected) {
    gemm_context *ctx = create_certifying_context();
    EVERY_INTEGER_TYPE(type) {
        fixture *f = shaped_fixture(ctx, type, on_gpu_else(2048, 128), shape);
        fixture_check(f);
        const integer_report outcome = last_outcome(ctx);
        if (expected <= CERTIFIED) {
            check_all_certified(ctx, product_name(type));
        }
        CHECK(expected != NEARLY_CERTIFIED || outcome.native_tiles == 0);
        CHECK_THAT(expected != CERTIFIED_WITH_LEAST || outcome.moduli == least_moduli(type),
                   "%s took %d moduli", product_name(type), outcome.moduli);
        CHECK(expected != NATIVE || type != GEMM_TYPE_COMPLEX_F64 ||
              (outcome.native_tiles == 1 && outcome.moduli == 0));
        fixture_destroy(f);
    }
    gemm_destroy(ctx);
}

#define FAMILY(shape, expected)                                                                              \
    TEST(certificate_##shape) {                                                                              \
        check_family(shape, expected);                                                                       \
    }

FAMILY(normal, CERTIFIED_WITH_LEAST)
FAMILY(unit_phases, CERTIFIED_WITH_LEAST)
FAMILY(real_as_complex, CERTIFIED_WITH_LEAST)
FAMILY(scaled_vectors, CERTIFIED_WITH_LEAST)
FAMILY(zero_vectors, CERTIFIED_WITH_LEAST)
FAMILY(small_integers, CERTIFIED_WITH_LEAST)
FAMILY(constant, CERTIFIED)
FAMILY(conjugate_pairs, CERTIFIED_WITH_LEAST)
FAMILY(cancelling, CERTIFIED_WITH_LEAST)
FAMILY(subnormal_rows, CERTIFIED_WITH_LEAST)
FAMILY(subnormal_results, CERTIFIED_WITH_LEAST)
FAMILY(huge_rows, CERTIFIED_WITH_LEAST)
FAMILY(huge_results, CERTIFIED_WITH_LEAST)
FAMILY(decaying, CERTIFIED)
FAMILY(diagonal, CERTIFIED)
FAMILY(tiny_meets_zero, CERTIFIED)
FAMILY(tiny_meets_huge, CERTIFIED)
FAMILY(near_identity, CERTIFIED)
FAMILY(block_sparse, CERTIFIED)
FAMILY(triangular, NEARLY_CERTIFIED)
FAMILY(lognormal_1, NEARLY_CERTIFIED)
FAMILY(lognormal_2, NEARLY_CERTIFIED)
FAMILY(lognormal_4, EITHER)
FAMILY(inner_scaled, NATIVE)
FAMILY(tiny_imaginary, NATIVE)
FAMILY(only_tiny_terms, NATIVE)

TEST(without_the_certificate_the_suite_fails) {
    gemm_context *ctx = create_integer_context();
    ctx->settings.skips_certificate = true;
    void (*const shapes[])(entry *) = {normal, inner_scaled, tiny_meets_huge, only_tiny_terms};
    for (int i = 0; i < 2 * COUNT(shapes); ++i) {
        fixture *f = shaped_fixture(ctx, i % 2 ? GEMM_TYPE_F32 : GEMM_TYPE_COMPLEX_F64, 128, shapes[i / 2]);
        fixture_upload(f);
        CHECK_OK(fixture_call(f));
        check_all_certified(ctx, "bypassed");
        CHECK_THAT(fixture_is_accurate(f) == (shapes[i / 2] == normal), "case %d", i);
        fixture_destroy(f);
    }
    gemm_destroy(ctx);
}

/* A real row times a real column, padded with zeros to 64. `fill` follows the first entry in both. */
typedef struct {
    double a[4], b[4], fill, product;
    bool certified;
} breaking_input;

TEST(certificate_inputs_that_break_careless_code) {
    const double edge = 0x1.0834c982df78dp+0;
    const breaking_input inputs[] = {
        {{0x1p50, 1, 0, 0}, {0, 1, 0x1p50, 0}, 0, 1, true},
        {{0x1p600, 0x1p-600, 0, 0}, {0, 1, 0, 0}, 0, 0x1p-600, true},
        {{0x1p600, 0x1p600, 0x1p-600, 0}, {0, 0, 1, 1}, 0, 0x1p-600, false},
        {{edge}, {edge}, 0x1p-28, (double)((long double)edge * edge + 63 * 0x1p-56L), true},
        {{0x1p1000, 0x1p1000, 0x1p1000, 0x1p1000}, {0x1p-1000, 0x1p-1000, 0x1p-1000, 0x1p-1000}, 0, 4, true},
        {{0x1p-500, 0x1p-500, 0x1p-500, 0x1p-500},
         {0x1p-500, 0x1p-500, 0x1p-500, 0x1p-500},
         0,
         0x1p-998,
         true},
        {{0x1.fffffffffffffp1023, 0, 0, 0}, {0x1p-1074, 0, 0, 0}, 0, 0x1.fffffffffffffp-51, true}};
    gemm_context *ctx = create_certifying_context();
    for (int i = 0; i < 2 * COUNT(inputs); ++i) {
        const breaking_input *input = &inputs[i / 2];
        fixture *f = fixture_create((product_case){
            .ctx = ctx, .type = i % 2 ? GEMM_TYPE_F64 : GEMM_TYPE_COMPLEX_F64, .m = 1, .n = 1, .k = 64});
        for (int l = 0; l < 64; ++l) {
            const bool listed = l < (input->fill == 0 ? 4 : 1);
            fixture_set(f, A, 0, l, listed ? input->a[l] : input->fill, 0);
            fixture_set(f, B, l, 0, listed ? input->b[l] : input->fill, 0);
        }
        fixture_check(f);
        CHECK_THAT(fixture_result(f, 0, 0, 0) == input->product &&
                       (last_outcome(ctx).native_tiles == 0) == input->certified,
                   "input %d", i / 2);
        fixture_destroy(f);
    }
    gemm_destroy(ctx);
}

/* An entry's exponent is a sum of draws for its vector, its place along k, its part and itself. The spreads
 * reach from harmless to far past what can be certified. */
static void draw_exponents(fixture *f, random_source *source) {
    const int range = scalar_size(f->host.type) == 8 ? 400 : 20;
    const int of_vector = (int)random_between(source, 0, range);
    const int of_place = (int)random_log_uniform(source, 12) - 1;
    const int of_entry = (int)random_log_uniform(source, 12) - 1;
    const int of_part = (int)random_log_uniform(source, 5) - 1;
    const int spike = (int)random_between(source, 0, 18);
    const double zeros = random_between(source, 0, 3) == 0 ? random_uniform(source) : 0;
    const int64_t key = (int64_t)(random_bits(source) >> 2);
    for (int side = A; side <= B; ++side) {
        for (int64_t i = 0; i < (side == A ? f->host.m : f->host.n) * f->host.k; ++i) {
            const int64_t vector = i / f->host.k;
            const int64_t l = i % f->host.k;
            const int exponent = keyed_exponent(key - 2 * vector - side, of_vector) +
                                 keyed_exponent(key + 1 + 2 * l + side, of_place) +
                                 (int)random_between(source, -of_entry, of_entry) +
                                 (l == side ? spike / 2 : 0);
            const double size = random_uniform(source) < zeros ? 0 : ldexp(1, exponent);
            const double re = size * random_normal(source);
            fixture_set(f, side, side == A ? vector : l, side == A ? l : vector, re,
                        ldexp(size * random_normal(source), -of_part));
        }
    }
}

TEST(certificate_holds_for_random_exponent_patterns) {
    gemm_context *ctx = create_integer_context();
    random_source source = {2504};
    int by_level[INTEGER_LEVELS + 1] = {0};
    /* A build with few types needs as many cases to reach the higher counts of moduli. */
    const int64_t wanted = on_gpu_else(1200, 60);
    int checked = 0;
    for (int i = 0; i < 4 * wanted && checked < wanted; ++i) {
        product_case drawn = random_case(&source, (gemm_type)(i % 4), 6);
        if (!has_type(drawn.type)) {
            continue;
        }
        drawn.ctx = ctx;
        drawn.k = random_between(&source, 1, on_gpu_else(400, 128));
        fixture *f = fixture_create(drawn);
        draw_exponents(f, &source);
        fixture_check(f);
        const int moduli = last_outcome(ctx).moduli;
        ++checked;
        ++by_level[moduli == 0 ? INTEGER_LEVELS : moduli - least_moduli(drawn.type)];
        fixture_destroy(f);
    }
    CHECK_THAT(checked == 0 || (by_level[0] > 0 && by_level[1] > 0 && by_level[2] > 0),
               "%d %d %d %d %d %d, native %d", by_level[0], by_level[1], by_level[2], by_level[3],
               by_level[4], by_level[5], by_level[6]);
    gemm_destroy(ctx);
}

/* The highest counts are rare in real data, so they are asked for. */
TEST(every_count_of_moduli_is_right) {
    gemm_context *ctx = create_integer_context();
    EVERY_INTEGER_TYPE(type) {
        unsigned reached = 0;
        for (int i = 0; i < INTEGER_LEVELS * 2; ++i) {
            const int64_t k = 64;
            fixture *f = fixture_create(
                (product_case){.ctx = ctx, .type = type, .m = 3, .n = 3, .k = k, .seed = (uint64_t)i});
            ctx->settings.least_level = i / 2;
            for (int64_t l = 0; i % 2 == 1 && l < k; ++l) {
                fixture_set(f, A, 0, l, 1 + 0.08 * i, -M_LN2);
                fixture_set(f, B, l, 0, 1 + 0.08 * i, M_LN2);
            }
            fixture_check(f);
            reached |= 1U << (last_outcome(ctx).moduli - least_moduli(type));
            fixture_destroy(f);
        }
        CHECK(reached == (1U << INTEGER_LEVELS) - 1);
    }
    gemm_destroy(ctx);
}
