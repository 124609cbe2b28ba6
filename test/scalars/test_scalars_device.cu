// The scalar headers in C++ and in kernels. gemm_convert's tests put the casts' cases through the device.
#include "scalars/cases.h"
#include "scalars/sweep.h"

#include <crossgemm/shape.h>

// As apply_bf16, in C++'s spelling.
static GEMM_HOST_DEVICE uint16_t apply_operator(bf16_operation operation, uint32_t pair) {
    gemm_bf16 a = {uint16_t(pair >> 16)};
    const gemm_bf16 b = {uint16_t(pair)};
    const bool assigning = pair % 3 == 0;
    switch (operation) {
    case BF16_ADD:
        return (assigning ? a += b : a + b).bits;
    case BF16_SUB:
        return (assigning ? a -= b : a - b).bits;
    case BF16_MUL:
        return (assigning ? a *= b : a * b).bits;
    case BF16_MIN:
        return gemm_bf16_minimum()(a, b).bits;
    case BF16_MAX:
        return gemm_bf16_maximum()(a, b).bits;
    default:
        return pack_comparisons(a == b, a != b, (a < b), a <= b, (a > b), a >= b);
    }
}

LABELLED_TEST(cpp_bf16_operators_match_the_oracle, "host") {
    const uint32_t *pairs = cases_of_operators()->pairs;
    std::vector<uint16_t> results(BF16_CASES);
    for (int operation = 0; operation < BF16_OPERATIONS; ++operation) {
        for (size_t i = 0; i < BF16_CASES; ++i) {
            results[i] = apply_operator(bf16_operation(operation), pairs[i]);
        }
        check_operated(bf16_operation(operation), results.data());
    }
}

namespace {

struct operator_job {
    bf16_operation operation;
    const uint32_t *pairs;
    uint16_t *results;
};

GEMM_KERNEL(256, 1) void operate(const operator_job job) {
    for (uint32_t i = threadIdx.x; i < BF16_CASES; i += 256) {
        job.results[i] = apply_operator(job.operation, job.pairs[i]);
    }
}

GEMM_KERNEL(1, 1) void reverse_view(int64_t *view) {
    gemm_reverse_shape(view, view + 3, 3);
    const int64_t last[] = {GEMM_REVERSE(view[6], 8)};
    view[6] = last[0];
    view[7] = last[1];
}

} // namespace

TEST(device_bf16_operators_match_the_oracle) {
    uint32_t *pairs = upload(cases_of_operators()->pairs, BF16_CASES);
    for (int operation = 0; operation < BF16_OPERATIONS; ++operation) {
        const operator_job job = {bf16_operation(operation), pairs, device_zeros<uint16_t>(BF16_CASES)};
        CHECK_OK(gemm_detail::launch(operate, 1, 256, 0, nullptr, job));
        check_operated(job.operation, download_and_free(job.results, BF16_CASES).data());
    }
    CHECK_OK(gemm_free(nullptr, pairs));
}

TEST(kernels_reverse_shapes_and_tuples) {
    const int64_t before[] = {1, 2, 3, 4, 5, 6, 7, 0};
    int64_t *view = upload(before, 8);
    CHECK_OK(gemm_detail::launch(reverse_view, 1, 1, 0, nullptr, view));
    CHECK(download_and_free(view, 8) == std::vector<int64_t>({3, 2, 1, 6, 5, 4, 8, 7}));
}

LABELLED_TEST(every_32_bit_cast_is_the_same_on_host_and_device, "large exhaustive") {
    for_each_cast([](auto cast) {
        using swept = decltype(cast);
        if constexpr (swept::from == GEMM_TYPE_I32 || swept::from == GEMM_TYPE_U32 ||
                      swept::from == GEMM_TYPE_F32) {
            check_same_rows(host_checksums<swept>(), device_checksums<swept>(), conversions[swept::row].name,
                            swept::rounding);
        }
    });
}

LABELLED_TEST(every_bf16_pair_is_the_same_on_host_and_device, "large exhaustive") {
    for_each_operator([](auto function) {
        using swept = decltype(function);
        check_same_rows(host_checksums<swept>(), device_checksums<swept>(),
                        bf16_operation_name(swept::operation));
    });
}
