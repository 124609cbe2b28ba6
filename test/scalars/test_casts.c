/* The casts of <crossgemm/half.h> and <crossgemm/bfloat16.h>, on the host. */
#include "harness.h"
#include "scalars/cases.h"
#include "scalars/fpu.h"
#include "scalars/rows.h"

#include <math.h>
#include <stdlib.h>

static float i64_through_half(int64_t x, gemm_rounding r) {
    return gemm_half_to_f32(gemm_i64_to_half(x, r));
}

LABELLED_TEST(integer_casts_round_in_the_direction_asked_for, "host") {
    CHECK(gemm_half_to_f32(gemm_i16_to_half(2049, GEMM_ROUND_NEAREST)) == 2048);
    CHECK(gemm_half_to_f32(gemm_u16_to_half(2049, GEMM_ROUND_UP)) == 2050);
    CHECK(gemm_half_to_f32(gemm_u32_to_half(2051, GEMM_ROUND_ZERO)) == 2050);
    CHECK(gemm_half_to_f32(gemm_i32_to_half(-2049, GEMM_ROUND_DOWN)) == -2050);
    CHECK(i64_through_half(65519, GEMM_ROUND_NEAREST) == 65504);
    CHECK(i64_through_half(65520, GEMM_ROUND_NEAREST) == INFINITY);
    CHECK(i64_through_half(65505, GEMM_ROUND_UP) == INFINITY);
    CHECK(gemm_half_to_f32(gemm_u64_to_half(UINT64_MAX, GEMM_ROUND_ZERO)) == 65504);
    CHECK(gemm_half_to_f32(gemm_u64_to_half(UINT64_MAX, GEMM_ROUND_DOWN)) == 65504);
    CHECK(i64_through_half(INT64_MIN, GEMM_ROUND_UP) == -65504);
    CHECK(i64_through_half(INT64_MIN, GEMM_ROUND_DOWN) == -INFINITY);
    CHECK(gemm_i32_to_half(0, GEMM_ROUND_DOWN).bits == 0);
}

LABELLED_TEST(doubles_are_rounded_once, "host") {
    /* A float in between would land on the tie, and go to even. */
    CHECK(gemm_f64_to_half(1 + 0x1p-11 + 0x1p-40, GEMM_ROUND_NEAREST).bits == 0x3C01);
    CHECK(gemm_f64_to_bf16(1 + 0x1p-8 + 0x1p-40, GEMM_ROUND_NEAREST).bits == 0x3F81);
}

LABELLED_TEST(floats_round_to_bf16_and_nan_stays_nan, "host") {
    CHECK(gemm_f32_to_bf16(gemm_detail_bits_f32(0x3F80C000), GEMM_ROUND_NEAREST).bits == 0x3F81);
    for (gemm_rounding r = GEMM_ROUND_NEAREST; r <= GEMM_ROUND_UP; ++r) {
        CHECK(gemm_f32_to_bf16(gemm_detail_bits_f32(0x7F800001), r).bits == 0x7FFF);
        CHECK(gemm_f32_to_bf16(gemm_detail_bits_f32(0xFFFFFFFF), r).bits == 0x7FFF);
    }
}

LABELLED_TEST(reinterpretations_keep_every_bit, "host") {
    for (int bits = 0; bits <= UINT16_MAX; ++bits) {
        CHECK(gemm_u16_as_half((uint16_t)bits).bits == bits);
        CHECK(gemm_i16_as_half((int16_t)(bits > INT16_MAX ? bits - 65536 : bits)).bits == bits);
        CHECK(gemm_u16_as_bf16((uint16_t)bits).bits == bits);
    }
}

LABELLED_TEST(casts_match_the_oracle_in_every_fpu_state, "host") {
    for (int row = 0; row < CONVERSION_COUNT; ++row) {
        const conversion_cases *cases = cases_of_conversion(row);
        const conversion c = conversions[row];
        void *results = test_allocate(cases->count * scalar_size(c.to));
        for (int run = 0; run < FPU_STATES * ROUNDING_COUNT; ++run) {
            const gemm_rounding r = (gemm_rounding)(run % ROUNDING_COUNT);
            set_fpu_state(run / ROUNDING_COUNT);
            for (int64_t i = 0; i < cases->count; ++i) {
                store_bits(c.to, results, i,
                           convert_bits(c.to, c.from, load_bits(c.from, cases->inputs, i), r));
            }
            set_fpu_state(0);
            check_converted(cases, r, results);
        }
        free(results);
    }
}

/* The end of a run from `first` that the oracle rounds alike. Rounding is monotonic within a row. */
static uint64_t end_of_run(const conversion *c, const roundings *expected, uint64_t first, uint64_t last) {
    while (first < last) {
        const uint64_t middle = (first + last + 1) / 2;
        const roundings there = oracle_convert(c, middle);
        if (memcmp(expected, &there, sizeof there) == 0) {
            first = middle;
        } else {
            last = middle - 1;
        }
    }
    return first;
}

static void check_row(void *job, uint32_t row) {
    const conversion c = *(const conversion *)job;
    const uint64_t last = row << 16 | UINT16_MAX;
    for (uint64_t first = row << 16; first <= last;) {
        const roundings expected = oracle_convert(&c, first);
        const uint64_t end = end_of_run(&c, &expected, first, last);
        for (gemm_rounding r = GEMM_ROUND_NEAREST; r <= GEMM_ROUND_UP; ++r) {
            for (uint64_t bits = first; bits <= end; ++bits) {
                CHECK_THAT(convert_bits(c.to, c.from, bits, r) == expected.bits[r],
                           "%s of bits %X in mode %d", c.name, (uint32_t)bits, (int)r);
            }
        }
        first = end + 1;
    }
}

LABELLED_TEST(every_32_bit_cast_matches_the_oracle, "host exhaustive") {
    for (int row = 0; row < CONVERSION_COUNT; ++row) {
        conversion c = conversions[row];
        if (scalar_size(c.from) == 4) {
            for_each_row(check_row, &c);
        }
    }
}
