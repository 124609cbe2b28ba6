/* The operators of <crossgemm/bfloat16.h>, on the host. */
#include "harness.h"
#include "scalars/cases.h"
#include "scalars/fpu.h"

#include <stdlib.h>

static const gemm_bf16 zero = {0}, minus_zero = {0x8000}, least = {1}, one = {0x3F80}, infinity = {0x7F80},
                       odd_nan = {0xFF81};

LABELLED_TEST(bf16_comparisons_follow_ieee, "host") {
    CHECK(gemm_bf16_ne(odd_nan, odd_nan) && !gemm_bf16_eq(odd_nan, odd_nan));
    CHECK(!gemm_bf16_le(odd_nan, one) && !gemm_bf16_ge(odd_nan, one));
    CHECK(gemm_bf16_eq(zero, minus_zero) && !gemm_bf16_lt(minus_zero, zero));
    CHECK(gemm_bf16_gt(least, zero));
}

LABELLED_TEST(bf16_min_and_max_select_by_less_than, "host") {
    const gemm_bf16 unordered[][2] = {{odd_nan, one}, {one, odd_nan}, {zero, minus_zero}, {minus_zero, zero}};
    for (int i = 0; i < COUNT(unordered); ++i) {
        CHECK(gemm_bf16_max(unordered[i][0], unordered[i][1]).bits == unordered[i][0].bits);
        CHECK(gemm_bf16_min(unordered[i][0], unordered[i][1]).bits == unordered[i][1].bits);
    }
}

LABELLED_TEST(bf16_arithmetic_keeps_subnormals_and_has_one_nan, "host") {
    CHECK(gemm_bf16_add(least, least).bits == 2);
    CHECK(gemm_bf16_mul(least, one).bits == 1);
    CHECK(gemm_bf16_sub(one, one).bits == zero.bits);
    CHECK(gemm_bf16_sub(minus_zero, zero).bits == minus_zero.bits);
    CHECK(gemm_bf16_add(odd_nan, one).bits == 0x7FFF);
    CHECK(gemm_bf16_sub(infinity, infinity).bits == 0x7FFF);
    CHECK(gemm_bf16_mul(infinity, zero).bits == 0x7FFF);
}

LABELLED_TEST(bf16_operators_match_the_oracle_in_every_fpu_state, "host") {
    const uint32_t *pairs = cases_of_operators()->pairs;
    uint16_t *results = test_allocate(BF16_CASES * (int64_t)sizeof *results);
    for (int run = 0; run < FPU_STATES * BF16_OPERATIONS; ++run) {
        const bf16_operation operation = (bf16_operation)(run % BF16_OPERATIONS);
        set_fpu_state(run / BF16_OPERATIONS);
        for (int i = 0; i < BF16_CASES; ++i) {
            results[i] = apply_bf16(operation, pairs[i]);
        }
        set_fpu_state(0);
        check_operated(operation, results);
    }
    free(results);
}
