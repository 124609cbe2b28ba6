/* Random cases aimed at the weak points of each way in which the integer path accepts an entry. Every part of
 * every entry is held to its mode's bound, for its own count of nonzero terms, and whole numbers that fit
 * must be exact. scripts/plant-bugs.py checks that a mistake in any is found. */
#include "core/sizes.h"
#include "core/types.h"
#include "integer_fixture.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

/* The rows of op(A) are side A, and the columns of op(B) side B. */
typedef struct {
    int64_t vectors[2], k;
    double (*entries[2])[2];
    int digits, range; /* These are the type's bits of precision, and its largest exponent. */
    random_source *source;
} operands;

static int draw(const operands *x, int64_t least, int64_t most) {
    return (int)random_between(x->source, least, most);
}

static bool one_in(const operands *x, int count) {
    return draw(x, 1, count) == 1;
}

static double *entry_of(const operands *x, int side, int64_t vector, int64_t l) {
    return x->entries[side][vector * x->k + l];
}

static void scale_entry(double *entry, double factor) {
    entry[0] *= factor;
    entry[1] *= factor;
}

/* Such a number is lost in part, or wholly, when its vector is rounded. */
static double tiny_factor(const operands *x) {
    return ldexp(1, -draw(x, x->digits / 4, (int64_t)2 * x->digits));
}

static void draw_bulk(const operands *x, int side) {
    enum { NORMAL, EQUAL_SIZES, POSITIVE, WHOLE, LOGNORMAL };
    const int kind = draw(x, NORMAL, LOGNORMAL);
    const double spread = kind == LOGNORMAL ? 3 * random_uniform(x->source) : 0;
    const double imaginary = one_in(x, 6) ? ldexp(1, -draw(x, 1, x->digits)) : one_in(x, 8) ? 0 : 1;
    for (int64_t i = 0; i < 2 * x->vectors[side] * x->k; ++i) {
        const double normal = random_normal(x->source);
        const double value = kind == EQUAL_SIZES ? copysign(1 + normal / 100, normal)
                             : kind == POSITIVE  ? fabs(normal)
                             : kind == WHOLE     ? rint(3 * normal)
                                                 : normal * exp(spread * random_normal(x->source));
        x->entries[side][i / 2][i % 2] = value * (i % 2 == 1 ? imaginary : 1);
    }
}

/* Many pairs of vectors get few terms in common, or none. Some or all of the zeros are only tiny. */
static void add_zeros(const operands *x) {
    enum { CLASSES, TRIANGLES, SCATTERED, FEW, BAND };
    const int kind = draw(x, CLASSES, BAND);
    const int classes = draw(x, 2, 4);
    const int true_zeros = (int[]){1, 3, 60, INT32_MAX}[draw(x, 0, 3)];
    const double tiny = tiny_factor(x);
    const double share = random_uniform(x->source);
    const int dense_side = draw(x, A, 3);
    for (int side = A; side <= B; ++side) {
        const bool is_upper = one_in(x, 2);
        const bool thins_one_part = one_in(x, 8);
        for (int64_t i = 0; i < x->vectors[side] * x->k; ++i) {
            const int64_t l = i % x->k;
            const int64_t diagonal = i / x->k * x->k / x->vectors[side];
            const bool is_kept = kind == CLASSES     ? (i / x->k + l) % classes == 0
                                 : kind == TRIANGLES ? (l >= diagonal) == is_upper
                                 : kind == SCATTERED ? random_uniform(x->source) < share
                                 : kind == FEW       ? draw(x, 1, x->k) <= classes
                                                     : llabs(l - diagonal) < (int64_t)classes * classes;
            const double factor = is_kept || side == dense_side ? 1 : one_in(x, true_zeros) ? tiny : 0;
            x->entries[side][i][0] *= factor;
            x->entries[side][i][1] *= thins_one_part ? 1 : factor;
        }
    }
}

/* Each vector gets one entry, or two equal ones, from barely to vastly above the rest. */
static void add_outliers(const operands *x) {
    enum { PLAIN, TIED, MEETS_ZERO, MEETS_TINY, CANCELS };
    const int kind = draw(x, PLAIN, CANCELS);
    const int64_t first[2] = {draw(x, 0, x->k - 1), one_in(x, 3) ? x->k - 1 : 0};
    const int64_t pitch = kind == CANCELS ? 0 : draw(x, 0, 2);
    for (int side = one_in(x, 3) ? B : A; side <= B; ++side) {
        const double size = sqrt((double)x->k) * (one_in(x, 2) ? 1 + 3 * random_uniform(x->source)
                                                               : ldexp(1, draw(x, 2, 3 * x->digits / 2)));
        for (int64_t vector = 0; vector < x->vectors[side]; ++vector) {
            const int64_t l = (first[side] + pitch * vector) % x->k;
            double *outlier = entry_of(x, side, vector, l);
            outlier[0] = kind == CANCELS ? size : size * (1 + random_uniform(x->source));
            outlier[1] = kind == CANCELS ? 0 : one_in(x, 2) ? outlier[1] : -outlier[0] * 0.7;
            if (kind == TIED) {
                double *rival = entry_of(x, side, vector, draw(x, 0, x->k - 1));
                memcpy(rival, (double[]){-outlier[0], outlier[1]}, sizeof(double[2]));
            } else if (kind == CANCELS && first[A] != first[B]) {
                memcpy(entry_of(x, side, vector, first[1 - side]), (double[]){(2 * side - 1) / size, 0},
                       sizeof(double[2]));
            }
            for (int64_t other = 0;
                 other < x->vectors[1 - side] && (kind == MEETS_ZERO || kind == MEETS_TINY); ++other) {
                double *met = entry_of(x, 1 - side, other, l);
                scale_entry(met, kind == MEETS_ZERO ? 0 : fabs(met[0]) * size > 4 ? 1 / size : 1);
            }
        }
    }
}

/* Each of a few rows is tiny just where one column is large, so that only their own entry fails. */
static void add_stragglers(const operands *x) {
    for (int count = draw(x, 1, 3); count > 0; --count) {
        const int64_t vectors[2] = {draw(x, 0, x->vectors[A] - 1), draw(x, 0, x->vectors[B] - 1)};
        const double tiny = tiny_factor(x);
        for (int64_t l = 0; l < x->k; ++l) {
            const int side = draw(x, A, B);
            scale_entry(entry_of(x, side, vectors[side], l), tiny);
        }
    }
}

/* One side picks a few of the other's whole numbers, whose sums nearly fill the significand. Some of the
 * numbers that it never picks are far larger, so that rounding to the vector's norm would lose the picked
 * ones' last bits. */
static void draw_whole_numbers(const operands *x) {
    const int picker = draw(x, A, B);
    const int picks = 1 << draw(x, 1, one_in(x, 2) ? 2 : 5);
    const int64_t pickable = one_in(x, 2) ? x->k : min64(x->k, picks);
    const double size = ldexp(1, x->digits - (one_in(x, 4) ? draw(x, 1, 3) : 0)) / picks;
    const double unpicked_size = ldexp(size, draw(x, 0, one_in(x, 4) ? 12 : 2));
    const int parts = draw(x, 1, 2);
    for (int side = A; side <= B; ++side) {
        for (int64_t i = 0; i < 2 * x->vectors[side] * x->k; ++i) {
            const bool is_pickable = i / 2 % x->k < pickable;
            x->entries[side][i / 2][i % 2] =
                i % 2 >= parts ? 0
                : side != picker
                    ? floor((is_pickable ? size : unpicked_size) * (0.5 + random_uniform(x->source) / 2))
                : is_pickable && draw(x, 1, pickable * parts) <= picks ? 2 * draw(x, 0, 1) - 1
                                                                       : 0;
        }
    }
}

/* Moves each side's largest number to an ordinary size, or to one where it or the sums nearly overflow, or
 * underflow. */
static void store_at_random_size(const operands *x, fixture *f, bool is_symmetric) {
    const int top = x->range;
    const int room = ilogb((double)x->k) + 8;
    const int sizes[][2] = {{0, 0},
                            {0, 0},
                            {top, -room},
                            {-top - draw(x, 0, x->digits - 4), top},
                            {top / 2, top / 2 - room},
                            {-top / 2, -top / 2 - draw(x, 0, x->digits)}};
    const int *const exponents = sizes[is_symmetric ? 0 : draw(x, 0, COUNT(sizes) - 1)];
    const int first_side = draw(x, A, B);
    for (int side = A; side <= B; ++side) {
        double largest = 0x1p-900;
        for (int64_t i = 0; i < 2 * x->vectors[side] * x->k; ++i) {
            largest = fmax(largest, fabs(x->entries[side][i / 2][i % 2]));
        }
        const int shift = exponents[side ^ first_side] - 1 - ilogb(largest);
        for (int64_t i = 0; i < x->vectors[side] * x->k; ++i) {
            fixture_set(f, side, side == A ? i / x->k : i % x->k, side == A ? i % x->k : i / x->k,
                        ldexp(x->entries[side][i][0], shift), ldexp(x->entries[side][i][1], shift));
        }
    }
}

static void draw_operands(fixture *f, random_source *source, bool is_symmetric) {
    const bool is_f64 = scalar_size(f->host.type) == 8;
    operands x = {{f->host.m, f->host.n}, f->host.k, {0}, is_f64 ? 53 : 24, is_f64 ? 1023 : 127, source};
    for (int side = A; side <= B; ++side) {
        x.entries[side] = test_allocate(x.vectors[side] * x.k * (int64_t)sizeof(double[2]));
        draw_bulk(&x, side);
    }
    void (*const traits[])(const operands *) = {add_zeros, add_outliers, add_stragglers};
    for (int i = 0; i < COUNT(traits); ++i) {
        if (draw(&x, 1, 5) <= 2) {
            traits[i](&x);
        }
    }
    if (one_in(&x, 5)) {
        draw_whole_numbers(&x);
    }
    if (is_symmetric) {
        memcpy(x.entries[A], x.entries[B], (size_t)(x.vectors[B] * x.k) * sizeof(double[2]));
    }
    store_at_random_size(&x, f, is_symmetric);
    free(x.entries[A]);
    free(x.entries[B]);
}

typedef struct {
    int cases, by_level[INTEGER_LEVELS], repaired, native, listed, shortened;
} campaign_counts;

static void run_case(gemm_context *ctx, gemm_type type, uint64_t seed, campaign_counts *counts) {
    random_source source = {seed};
    const int64_t kind = random_between(&source, 0, 19);
    const gemm_math math = kind < 2   ? GEMM_MATH_NORMWISE
                           : kind < 4 ? GEMM_MATH_REPRODUCIBLE
                                      : GEMM_MATH_INTEGER;
    CHECK_OK(gemm_set_math(ctx, math));
    CHECK_OK(gemm_set_tolerance(ctx, ldexp((double)(kind % 2), (int)random_between(&source, -50, 2))));
    product_case drawn = random_case(&source, type, kind == 4 ? on_gpu_else(140, 12) : on_gpu_else(24, 12));
    drawn.ctx = ctx;
    drawn.seed = seed;
    drawn.k = random_between(&source, 1,
                             kind == 5  ? on_gpu_else(3000, 128)
                             : kind < 9 ? 24
                                        : on_gpu_else(300, 128));
    /* The bound grows with beta C, and so would hide an error in a tiny product. */
    if (random_between(&source, 0, 3) > 0) {
        drawn.beta[0] = drawn.beta[1] = 0;
    }
    const bool is_symmetric =
        type_parts(type) == 1 && drawn.beta[0] == 0 && random_between(&source, 0, 3) == 0;
    drawn.m = is_symmetric ? drawn.n : drawn.m;
    /* Without lists, the certificate meets entries of very few terms. */
    ctx->settings.skips_lists = random_between(&source, 0, 1) == 0;
    fixture *f = fixture_create(drawn);
    draw_operands(f, &source, is_symmetric);
    fixture_check(f);
    if (is_symmetric) {
        fixture_verify_symmetric(f);
    }
    fixture_destroy(f);
    const integer_report outcome = last_outcome(ctx);
    ++counts->cases;
    counts->repaired += outcome.repaired_entries > 0;
    counts->native += outcome.native_tiles > 0;
    counts->listed += outcome.few_term_tiles > 0;
    counts->shortened += outcome.shortened_tiles > 0;
    CHECK(math == GEMM_MATH_INTEGER || outcome.native_tiles + outcome.repaired_entries == 0);
    if (math == GEMM_MATH_INTEGER && outcome.moduli > 0) {
        ++counts->by_level[outcome.moduli - least_moduli(type)];
    }
}

static void run_campaign(gemm_type type, int cases) {
    require_type(type);
    gemm_context *ctx = create_integer_context();
    ctx->settings.forced_method = GEMM_METHOD_INTEGER;
    campaign_counts counts = {0};
    for (int i = 0; i < cases; ++i) {
        run_case(ctx, type, 4 * (uint64_t)i + type, &counts);
    }
    printf("%d cases; %d, %d, %d, %d, %d and %d by level, %d with repairs, %d with native tiles, %d with "
           "lists, %d shortened\n",
           counts.cases, counts.by_level[0], counts.by_level[1], counts.by_level[2], counts.by_level[3],
           counts.by_level[4], counts.by_level[5], counts.repaired, counts.native, counts.listed,
           counts.shortened);
    CHECK(counts.by_level[0] > cases / 10 && counts.by_level[1] > 0 && counts.repaired > 0 &&
          counts.native > 0 && counts.listed > 0 && counts.shortened > 0);
    gemm_destroy(ctx);
}

#define CAMPAIGN(name, type)                                                                                 \
    TEST(quick_campaign_##name) {                                                                            \
        run_campaign(type, 300);                                                                             \
    }                                                                                                        \
    LABELLED_TEST(whole_campaign_##name, "large") {                                                          \
        run_campaign(type, 5000);                                                                            \
    }

CAMPAIGN(complex_f64, GEMM_TYPE_COMPLEX_F64)
CAMPAIGN(complex_f32, GEMM_TYPE_COMPLEX_F32)
CAMPAIGN(real_f64, GEMM_TYPE_F64)
CAMPAIGN(real_f32, GEMM_TYPE_F32)
