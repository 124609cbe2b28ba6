// A product with a programmatic dependent launch still follows the stream's order.
#include "scalars/device_array.h"

extern "C" {
#include "run/context.h"
}

#include <algorithm>

// Lets the next kernel start at once, and writes long afterwards.
static __global__ void fill_late(double *values, int count, double value) {
#if __CUDA_ARCH__ >= 900
    asm volatile("griddepcontrol.launch_dependents;");
#endif
    for (const long long start = clock64(); clock64() - start < 2000000;) {
    }
    for (int i = int(threadIdx.x); i < count; i += int(blockDim.x)) {
        values[i] = value;
    }
}

static void check_square_of_late_matrix(gemm_method method) {
    constexpr int n = 40;
    gemm_context *ctx;
    CHECK_OK(gemm_create(&ctx, -1));
    ctx->settings.forced_method = method;
    double *a = device_zeros<double>(n * n), *c = device_zeros<double>(n * n);
    const double alpha = 1, beta = 0;
    // The first round loads the kernels, which waits for the device.
    for (int value = 1; value <= 2; ++value) {
        fill_late<<<1, 256>>>(a, n * n, value);
        CHECK_OK(gemm_real_f64(ctx, GEMM_COL_MAJOR, GEMM_NO_TRANS, GEMM_NO_TRANS, n, n, n, &alpha, a, n, a, n,
                               &beta, c, n));
    }
    CHECK_OK(gemm_synchronize(ctx));
    CHECK(ctx->last.plan.method == method);
    const auto square = download_and_free(c, n * n);
    CHECK(std::count(square.begin(), square.end(), 4.0 * n) == n * n);
    CHECK_OK(gemm_free(ctx, a));
    gemm_destroy(ctx);
}

TEST(a_product_waits_for_a_kernel_that_releases_it_early) {
    check_square_of_late_matrix(GEMM_METHOD_DIRECT);
    check_square_of_late_matrix(GEMM_METHOD_TILED);
}
