// gemm_bf16 in Thrust and CUB.
#include "scalars/algorithms.h"

// Spares the build a second set of kernels.
#define THRUST_FORCE_32_BIT_OFFSET_TYPE

#include <cub/device/device_reduce.cuh>
#include <thrust/execution_policy.h>
#include <thrust/functional.h>
#include <thrust/reduce.h>
#include <thrust/sort.h>

TEST(thrust_reduces_and_sorts_bf16) {
    check_reductions<thrust::plus<gemm_bf16>>([](gemm_bf16 *values, auto function, gemm_bf16 start) {
        return thrust::reduce(thrust::device, values, values + shuffled_count, start, function);
    });
    gemm_bf16 *values = upload_shuffled();
    thrust::sort(thrust::device, values, values + shuffled_count);
    check_sorted_and_free(values);
}

TEST(cub_reduces_bf16) {
    check_reductions<thrust::plus<gemm_bf16>>([](gemm_bf16 *values, auto function, gemm_bf16 start) {
        gemm_bf16 *result = device_zeros<gemm_bf16>(1);
        run_with_scratch([=](void *scratch, size_t &bytes) {
            return cub::DeviceReduce::Reduce(scratch, bytes, values, result, int(shuffled_count), function,
                                             start);
        });
        return download_and_free(result, 1)[0];
    });
}
