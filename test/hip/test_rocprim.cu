// gemm_bf16 in rocPRIM.
#include "scalars/algorithms.h"

#include <iostream> // which rocPRIM 5 uses without including it
#include <rocprim/device/device_merge_sort.hpp>
#include <rocprim/device/device_reduce.hpp>

TEST(rocprim_reduces_and_sorts_bf16) {
    check_reductions<rocprim::plus<gemm_bf16>>([](gemm_bf16 *values, auto function, gemm_bf16 start) {
        gemm_bf16 *result = device_zeros<gemm_bf16>(1);
        run_with_scratch([=](void *scratch, size_t &bytes) {
            return rocprim::reduce(scratch, bytes, values, result, start, shuffled_count, function);
        });
        return download_and_free(result, 1)[0];
    });
    gemm_bf16 *values = upload_shuffled(), *sorted = device_zeros<gemm_bf16>(shuffled_count);
    run_with_scratch([=](void *scratch, size_t &bytes) {
        return rocprim::merge_sort(scratch, bytes, values, sorted, shuffled_count,
                                   rocprim::less<gemm_bf16>());
    });
    check_sorted_and_free(sorted);
    CHECK_OK(gemm_free(nullptr, values));
}
