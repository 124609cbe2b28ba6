#include "cases.h"

#include "harness.h"
#include "random.h"

#include <inttypes.h>

enum { MOST_CASES = 1 << 19, SAMPLED = 30000 };

static void add(conversion_cases *cases, uint64_t bits) {
    const gemm_type from = cases->conversion->from;
    CHECK(cases->count < MOST_CASES);
    store_bits(from, cases->inputs, cases->count, bits);
    cases->expected[cases->count] =
        oracle_convert(cases->conversion, load_bits(from, cases->inputs, cases->count));
    ++cases->count;
}

static void add_with_neighbours(conversion_cases *cases, uint64_t bits) {
    add(cases, bits - 1);
    add(cases, bits);
    add(cases, bits + 1);
}

static void add_float_boundary(conversion_cases *cases, double x) {
    const bool wide = cases->conversion->from == GEMM_TYPE_F64;
    add_with_neighbours(cases, wide ? gemm_detail_f64_bits(x) : gemm_detail_f32_bits((float)x));
    add_with_neighbours(cases, wide ? gemm_detail_f64_bits(-x) : gemm_detail_f32_bits((float)-x));
}

static void add_floats(conversion_cases *cases) {
    const gemm_type to = cases->conversion->to;
    for (int bits = 0; bits < oracle_infinity(to); ++bits) {
        add_float_boundary(cases, oracle_magnitude(to, bits));
        add_float_boundary(cases, (oracle_magnitude(to, bits) + oracle_magnitude(to, bits + 1)) / 2);
    }
    /* Every sign and exponent of the source, and so its infinities and the NaNs next to them. */
    const int width = 8 * (int)scalar_size(cases->conversion->from);
    for (uint64_t top = 0; top < 4096; ++top) {
        add_with_neighbours(cases, top << (width - 12));
    }
}

static void add_integers(conversion_cases *cases) {
    for (int64_t x = -66000; x <= 66000; ++x) {
        add(cases, (uint64_t)x);
    }
    for (int power = 0; power < 64; ++power) {
        add_with_neighbours(cases, (uint64_t)1 << power);
        add_with_neighbours(cases, UINT64_MAX << power);
    }
}

static void add_sample(conversion_cases *cases) {
    random_source source = {4};
    for (int i = 0; i < SAMPLED; ++i) {
        const uint64_t bits = random_bits(&source);
        const uint64_t shortened = bits >> random_between(&source, 0, 63);
        const uint64_t moderate = gemm_detail_f64_bits(100 * random_normal(&source));
        const uint64_t kinds[] = {bits, shortened, ~shortened, moderate};
        add(cases, kinds[i % COUNT(kinds)]);
    }
}

const conversion_cases *cases_of_conversion(int row) {
    static conversion_cases all[CONVERSION_COUNT];
    conversion_cases *cases = &all[row];
    if (cases->count > 0) {
        return cases;
    }
    const gemm_type from = conversions[row].from;
    *cases = (conversion_cases){&conversions[row], 0, test_allocate(MOST_CASES * scalar_size(from)),
                                test_allocate(MOST_CASES * (int64_t)sizeof(roundings))};
    if (scalar_size(from) == 2) {
        for (uint64_t bits = 0; bits <= UINT16_MAX; ++bits) {
            add(cases, bits);
        }
    } else {
        from == GEMM_TYPE_F32 || from == GEMM_TYPE_F64 ? add_floats(cases) : add_integers(cases);
        add_sample(cases);
    }
    return cases;
}

void check_converted(const conversion_cases *cases, gemm_rounding rounding, const void *results) {
    const conversion *c = cases->conversion;
    for (int64_t i = 0; i < cases->count; ++i) {
        const uint64_t result = load_bits(c->to, results, i);
        const uint32_t expected = cases->expected[i].bits[rounding];
        CHECK_THAT(result == expected, "%s of bits %" PRIX64 " in mode %d gave %" PRIX64 ", expected %X",
                   c->name, load_bits(c->from, cases->inputs, i), (int)rounding, result, expected);
    }
}

static void fill_pairs(uint32_t *pairs) {
    static const uint32_t exponents[] = {0,   1,   2,   8,   63,  64,  118, 119, 126,
                                         127, 128, 190, 191, 246, 253, 254, 255};
    static const uint32_t fractions[] = {0, 1, 2, 0x3F, 0x40, 0x41, 0x7E, 0x7F};
    uint32_t edges[2 * COUNT(exponents) * COUNT(fractions)];
    for (int i = 0; i < COUNT(edges); ++i) {
        edges[i] = (uint32_t)(i % 2) << 15 | exponents[i / 2 / COUNT(fractions)] << 7 |
                   fractions[i / 2 % COUNT(fractions)];
    }
    int count = 0;
    for (; count < COUNT(edges) * COUNT(edges); ++count) {
        pairs[count] = edges[count / COUNT(edges)] << 16 | edges[count % COUNT(edges)];
    }
    for (uint32_t a = 0; a <= UINT16_MAX; ++a) {
        pairs[count++] = a << 16 | a;
        pairs[count++] = a << 16 | (a ^ 0x8000);
    }
    random_source source = {16};
    for (; count < BF16_CASES; ++count) {
        const uint32_t pair = (uint32_t)random_bits(&source);
        /* A sum is rounded only if the exponents are close. */
        const uint32_t close = (pair & 0xFFFF87FFU) | (pair >> 16 & 0x7800U);
        pairs[count] = count % 2 == 0 ? pair : close;
    }
}

const operator_cases *cases_of_operators(void) {
    static operator_cases *cases;
    if (cases == NULL) {
        cases = test_allocate(sizeof *cases);
        fill_pairs(cases->pairs);
        for (int operation = 0; operation < BF16_OPERATIONS; ++operation) {
            for (int i = 0; i < BF16_CASES; ++i) {
                cases->expected[operation][i] = oracle_bf16((bf16_operation)operation, cases->pairs[i]);
            }
        }
    }
    return cases;
}

void check_operated(bf16_operation operation, const uint16_t *results) {
    const operator_cases *cases = cases_of_operators();
    for (int i = 0; i < BF16_CASES; ++i) {
        CHECK_THAT(results[i] == cases->expected[operation][i], "%s of the pair %08X gave %X, expected %X",
                   bf16_operation_name(operation), cases->pairs[i], results[i],
                   cases->expected[operation][i]);
    }
}
