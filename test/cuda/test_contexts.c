/* Under a context of the program's own, or a green one, the library works in it and leaves it current. */
#include "driver.h"
#include "integer_fixture.h"

#include <cuda.h>

#define DRIVER(name) (__extension__(__typeof__(name) *) find_driver_function(#name))
#define CHECK_DRIVER(call) CHECK((call) == CUDA_SUCCESS)

static CUcontext current_context(void) {
    CUcontext context;
    CHECK_DRIVER(DRIVER(cuCtxGetCurrent)(&context));
    return context;
}

/* These use the pool, the outcomes' slots, the copying threads and the context's events. */
static void multiply_and_stay_in(CUcontext expected, gemm_context *ctx) {
    for (location where = ON_DEVICE; where <= ON_HOST; ++where) {
        check_product(
            (product_case){.ctx = ctx, .m = 700, .n = 600, .k = 500, .where = {where, where, where}});
        check_all_certified(ctx, "in another context");
    }
    gemm_destroy(create_context());
    CHECK(current_context() == expected);
}

static void go_back_and_forth(CUcontext other, gemm_context *ctx) {
    for (int i = 0; i < 4; ++i) {
        CUcontext context = i % 2 == 0 ? other : NULL;
        CHECK_DRIVER(DRIVER(cuCtxSetCurrent)(context));
        multiply_and_stay_in(context, ctx);
    }
    CHECK_DRIVER(DRIVER(cuCtxSetCurrent)(other));
    multiply_and_stay_in(other, ctx);
    CHECK_DRIVER(DRIVER(cuCtxSetCurrent)(NULL));
}

LABELLED_TEST(a_context_of_the_programs_own_stays_current_and_may_be_destroyed, "alone") {
    require_type(GEMM_TYPE_COMPLEX_F64);
    gemm_context *ctx = create_integer_context();
    for (int i = 0; i < 2; ++i) {
        /* A new context goes on top of the thread's stack of them, so that is emptied first. */
        CHECK_DRIVER(DRIVER(cuCtxSetCurrent)(NULL));
        /* The name gives CUDA 12.0's function, whatever the header has. */
        CUresult (*create)(CUcontext *, const void *affinities, int count, unsigned flags, CUdevice) =
            __extension__(__typeof__(create)) find_driver_function("cuCtxCreate");
        CUcontext own;
        CHECK_DRIVER(create(&own, NULL, 0, 0, 0));
        go_back_and_forth(own, ctx);
        CHECK_DRIVER(DRIVER(cuCtxDestroy)(own));
        multiply_and_stay_in(NULL, ctx);
    }
    gemm_destroy(ctx);
}

#if CUDA_VERSION >= 12050
#include <cuda_runtime_api.h>

static void *recent_function(const char *name) {
    void *function = NULL;
    cudaGetDriverEntryPointByVersion(name, &function, CUDA_VERSION, cudaEnableDefault, NULL);
    if (function == NULL) {
        skip_test("needs a driver with green contexts");
    }
    return function;
}

#define RECENT(name) (__extension__(__typeof__(name) *) recent_function(#name))

LABELLED_TEST(a_green_context_stays_current_and_may_be_destroyed, "alone") {
    require_type(GEMM_TYPE_COMPLEX_F64);
    gemm_context *ctx = create_integer_context();
    CUdevResource all;
    CUdevResource some;
    CUdevResourceDesc description;
    CUgreenCtx green;
    CUcontext context;
    CUstream stream;
    CHECK_DRIVER(RECENT(cuDeviceGetDevResource)(0, &all, CU_DEV_RESOURCE_TYPE_SM));
    CHECK_DRIVER(RECENT(cuDevSmResourceSplitByCount)(&some, &(unsigned){1}, &all, NULL, 0, 8));
    CHECK_DRIVER(RECENT(cuDevResourceGenerateDesc)(&description, &some, 1));
    CHECK_DRIVER(RECENT(cuGreenCtxCreate)(&green, description, 0, CU_GREEN_CTX_DEFAULT_STREAM));
    CHECK_DRIVER(RECENT(cuCtxFromGreenCtx)(&context, green));
    CHECK_DRIVER(RECENT(cuGreenCtxStreamCreate)(&stream, green, CU_STREAM_NON_BLOCKING, 0));
    /* A stream brings its green context along, without that being current. */
    CHECK_DRIVER(DRIVER(cuCtxSetCurrent)(NULL));
    CHECK_OK(gemm_set_stream(ctx, stream));
    multiply_and_stay_in(NULL, ctx);
    CHECK_OK(gemm_set_stream(ctx, NULL));
    CHECK_DRIVER(DRIVER(cuStreamDestroy)(stream));
    go_back_and_forth(context, ctx);
    CHECK_DRIVER(DRIVER(cuCtxSetCurrent)(context));
    check_product((product_case){.ctx = ctx, .m = 700, .n = 600, .k = 500});
    CHECK_DRIVER(DRIVER(cuCtxSetCurrent)(NULL));
    CHECK_DRIVER(RECENT(cuGreenCtxDestroy)(green));
    multiply_and_stay_in(NULL, ctx);
    gemm_destroy(ctx);
}
#endif
