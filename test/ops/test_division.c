/* TRSM's division, over the whole range of each type. */
#include "core/types.h"
#include "integer_fixture.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

typedef struct {
    double dividend[2], divisor[2], quotient[2];
} division;

/* Solves with a diagonal matrix whose last entry is the divisor. The unknowns before it are all 3. */
static void divide_by_solving(gemm_type type, int order, division *x) {
    const int parts = type_parts(type);
    void *triangle = test_allocate(element_size(type) * order * order);
    void *vector = test_allocate(element_size(type) * order);
    double one[2] = {0};
    store_scalar(type, one, 0, 1);
    for (int64_t i = 0; i < (int64_t)order * parts; ++i) {
        const bool is_last = i / parts == order - 1;
        store_scalar(type, triangle, i / parts * order * parts + i, is_last ? x->divisor[i % parts] : 2);
        store_scalar(type, vector, i, is_last ? x->dividend[i % parts] : 6);
    }
    CHECK_OK(gemm_trsm(NULL, type, GEMM_COL_MAJOR, GEMM_LEFT, GEMM_LOWER, GEMM_NO_TRANS, GEMM_NON_UNIT, order,
                       1, one, triangle, order, vector, order));
    for (int64_t i = 0; i < (int64_t)order * parts; ++i) {
        x->quotient[i % parts] = load_scalar(type, vector, i);
        CHECK(i / parts == order - 1 || x->quotient[i % parts] == (i % parts == 0 ? 3 : 0));
    }
    free(triangle);
    free(vector);
}

static bool is_same(double x, double y) {
    return isnan(x) ? isnan(y) : x == y;
}

static void check_exactly(gemm_type type, const division *cases, int count) {
    for (int i = 0; i < 2 * count && has_type(type); ++i) {
        division x = cases[i / 2];
        divide_by_solving(type, i % 2 == 0 ? 1 : 43, &x);
        CHECK_THAT(is_same(x.quotient[0], cases[i / 2].quotient[0]) &&
                       is_same(x.quotient[1], cases[i / 2].quotient[1]),
                   "%s case %d gives %a + %a i", product_name(type), i / 2, x.quotient[0], x.quotient[1]);
    }
}

TEST(complex_division_neither_overflows_nor_underflows_on_the_way) {
    const division of_f64[] = {{{1e308, 0}, {1e308, 1e308}, {0.5, -0.5}},
                               {{1e308, 1e308}, {2, 2}, {5e307, 0}},
                               {{1e308, 1e308}, {0.25, 0.25}, {INFINITY, 0}},
                               {{1, 1}, {1, 0x1p1023}, {0x1p-1023, -0x1p-1023}},
                               {{1, 1}, {0x1p-1023, 0x1p-1023}, {0x1p1023, 0}},
                               {{0x1p1023, 0x1p-1023}, {0x1p677, 0x1p-677}, {0x1p346, -0x1p-1008}},
                               {{0x3p-1074, 0x1p-1074}, {0x2p-1074, 0x1p-1074}, {1.4, -0.2}}};
    const division of_f32[] = {{{3e38, 0}, {3e38, 3e38}, {0.5, -0.5}},
                               {{0x1p127, 0x1p127}, {2, 2}, {0x1p126, 0}},
                               {{0x3p-149, 0x1p-149}, {0x2p-149, 0x1p-149}, {1.4F, -0.2F}}};
    check_exactly(GEMM_TYPE_COMPLEX_F64, of_f64, COUNT(of_f64));
    check_exactly(GEMM_TYPE_COMPLEX_F32, of_f32, COUNT(of_f32));
}

TEST(complex_division_keeps_infinities) {
    const division cases[] = {{{INFINITY, 4}, {2, 0}, {INFINITY, 2}},
                              {{INFINITY, 4}, {0, 2}, {2, -INFINITY}},
                              {{INFINITY, 0}, {1, 1}, {INFINITY, -INFINITY}},
                              {{1, -1}, {0, 0}, {INFINITY, -INFINITY}},
                              {{5, 7}, {INFINITY, 1}, {0, 0}},
                              {{INFINITY, 1}, {INFINITY, 1}, {NAN, NAN}},
                              {{NAN, 1}, {1, 1}, {NAN, NAN}}};
    check_exactly(GEMM_TYPE_COMPLEX_F64, cases, COUNT(cases));
    check_exactly(GEMM_TYPE_COMPLEX_F32, cases, COUNT(cases));
}

static double in_type(gemm_type type, double x) {
    return scalar_size(type) == 8 ? x : (double)(float)x;
}

/* Half of the exponents are near an end of the range. */
static double random_number(random_source *source, gemm_type type) {
    const int most = scalar_size(type) == 8 ? DBL_MAX_EXP - 1 : FLT_MAX_EXP - 1;
    const int least = scalar_size(type) == 8 ? DBL_MIN_EXP - DBL_MANT_DIG : FLT_MIN_EXP - FLT_MANT_DIG;
    const int64_t exponents[] = {random_between(source, least, most), random_between(source, -2, 2),
                                 random_between(source, most - 2, most),
                                 random_between(source, least, least + 70)};
    const double fraction = copysign(1 + random_uniform(source) * 0.99, random_normal(source));
    return in_type(type, ldexp(fraction, (int)exponents[random_between(source, 0, 3)]));
}

TEST(real_division_is_ieee_division) {
    const double dividends[] = {INFINITY, -INFINITY, 0, 3e38, 1e308, NAN};
    const double divisors[] = {2, 0.5, -0.0, INFINITY};
    random_source source = {30};
    for (int i = 0; i < 400; ++i) {
        const gemm_type type = i % 2 == 0 ? GEMM_TYPE_F64 : GEMM_TYPE_F32;
        const bool is_listed = i / 2 < COUNT(dividends) * COUNT(divisors);
        const double x = is_listed ? in_type(type, dividends[i / 8]) : random_number(&source, type);
        const double d = is_listed ? divisors[i / 2 % 4] : random_number(&source, type);
        check_exactly(type, &(division){{x}, {d}, {in_type(type, x / d)}}, 1);
    }
}

TEST(complex_division_is_accurate_over_the_whole_range) {
    random_source source = {31};
    for (int i = 0; i < 400; ++i) {
        const gemm_type type = i % 2 == 0 ? GEMM_TYPE_COMPLEX_F64 : GEMM_TYPE_COMPLEX_F32;
        division x;
        for (int part = 0; part < 2; ++part) {
            x.dividend[part] = random_number(&source, type);
            x.divisor[part] = random_number(&source, type);
        }
        if (!has_type(type)) {
            continue;
        }
        divide_by_solving(type, 1, &x);
        const long double re = x.divisor[0];
        const long double im = x.divisor[1];
        const long double exact[2] = {(x.dividend[0] * re + x.dividend[1] * im) / (re * re + im * im),
                                      (x.dividend[1] * re - x.dividend[0] * im) / (re * re + im * im)};
        const long double bound = i % 2 == 0 ? 2 * DBL_EPSILON * hypotl(exact[0], exact[1]) + DBL_TRUE_MIN
                                             : 2 * FLT_EPSILON * hypotl(exact[0], exact[1]) + FLT_TRUE_MIN;
        for (int part = 0; part < 2; ++part) {
            CHECK_THAT(x.quotient[part] == in_type(type, (double)exact[part]) ||
                           fabsl(x.quotient[part] - exact[part]) <= bound,
                       "case %d: part %d is %a, not %La", i, part, x.quotient[part], exact[part]);
        }
    }
}
