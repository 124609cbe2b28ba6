/* What the library takes when memory is short, what it keeps, and what it survives. */
#include "exhaust.h"
#include "integer_fixture.h"

#include <dlfcn.h>
#include <math.h>
#include <pthread.h>
#include <stdlib.h>

#ifdef MODEL_NAME
#include "vendor.h"
#endif

enum { MIB = 1 << 20 };

static int64_t free_bytes(void) {
    int64_t bytes;
    CHECK_OK(backend_free_bytes(&bytes));
    return bytes;
}

static gemm_status call_with_only(int64_t bytes_free, fixture *f) {
    fixture_upload(f);
    taken_memory taken;
    take_memory_but(bytes_free, &taken);
    const gemm_status status = fixture_call(f);
    CHECK_OK(gemm_synchronize(f->given.ctx));
    return_memory(&taken);
    return status;
}

LABELLED_TEST(with_little_memory_free_a_product_keeps_its_method_and_takes_less, "alone") {
    const int64_t bytes_free = on_gpu_else(200, 70) * MIB;
    gemm_context *ctx = create_integer_context();
    for (location where = ON_DEVICE; where <= (platform_is_gpu() ? ON_HOST : ON_DEVICE); ++where) {
        const int64_t side = on_gpu_else(2000, 2);
        fixture *f = fixture_create((product_case){.ctx = ctx,
                                                   .m = side,
                                                   .n = side,
                                                   .k = on_gpu_else(2000, 7200),
                                                   .beta = {1},
                                                   .where = {where, where, where}});
        CHECK_OK(call_with_only(bytes_free, f));
        CHECK(ctx->last.plan.method == GEMM_METHOD_INTEGER && ctx->last.allocation_failed);
        CHECK(ctx->last.workspace_bytes > bytes_free / 8 && ctx->last.workspace_bytes < bytes_free);
        fixture_verify(f);
        fixture_destroy(f);
    }
#ifdef MODEL_NAME
    CHECK(model_failed_pool_requests == 0);
#endif
    gemm_destroy(ctx);
}

LABELLED_TEST(a_caller_may_prefer_failure_to_another_method, "alone") {
    gemm_context *ctx = create_integer_context();
    fixture *f = fixture_create((product_case){.ctx = ctx, .m = 20, .n = 12, .k = 48, .beta = {1}});
    f->call.flags = GEMM_KEEP_METHOD;
    fixture_check(f);
    CHECK(call_with_only(0, f) == GEMM_OUT_OF_MEMORY && !ctx->last.changed_c);
    fixture_verify_untouched(f);
    fixture_destroy(f);
    gemm_destroy(ctx);
}

LABELLED_TEST(what_stays_idle_is_within_the_limit_however_many_streams_there_were, "large alone") {
    enum { STREAMS = 12, LIMIT = 512 * MIB };
    gemm_context *ctx = create_integer_context();
    fixture *f = fixture_create((product_case){.ctx = ctx, .m = 2048, .n = 2048, .k = 2048});
    void *streams[STREAMS];
    for (int i = 0; i < STREAMS; ++i) {
        streams[i] = platform_create_stream();
    }
    fixture_check(f);
    CHECK_OK(gemm_set_workspace_limit(ctx, LIMIT));
    const int64_t before = free_bytes();
    for (int i = 0; i < STREAMS; ++i) {
        CHECK_OK(gemm_set_stream(ctx, streams[i]));
        CHECK_OK(fixture_call(f));
    }
    for (int i = 0; i < STREAMS; ++i) {
        platform_destroy_stream(streams[i]);
    }
    CHECK_OK(gemm_set_stream(ctx, NULL));
    CHECK_THAT(before - free_bytes() <= LIMIT, "%d MiB stayed", (int)((before - free_bytes()) / MIB));
    fixture_verify(f);
    fixture_destroy(f);
    gemm_destroy(ctx);
}

LABELLED_TEST(unloading_the_library_gives_its_memory_back, "large alone") {
    fixture *f =
        fixture_create((product_case){.m = 2048, .n = 2048, .k = 2048, .where = {ON_HOST, ON_HOST, ON_HOST}});
    fixture_upload(f);
    CHECK_OK(gemm_set_workspace_limit(NULL, (size_t)8 << 30));
    const int64_t before = free_bytes();
    for (int i = 0; i < 3; ++i) {
        void *library = dlopen("libcrossgemm.so", RTLD_NOW);
        CHECK_THAT(library != NULL, "%s", dlerror());
        CHECK((__extension__(__typeof__(gemm_multiply) *) dlsym(library, "gemm_multiply"))(NULL, &f->call) ==
              GEMM_SUCCESS);
        CHECK(before - free_bytes() > (int64_t)64 * MIB && dlclose(library) == 0);
        CHECK_THAT(before - free_bytes() < (int64_t)16 * MIB, "%d MiB were lost",
                   (int)((before - free_bytes()) / MIB));
    }
    fixture_verify(f);
    fixture_destroy(f);
}

/* These use the pool, the outcomes' slots, the bounce buffers and the context's events. */
static void use_everything_that_is_kept(gemm_context *ctx) {
    for (location where = ON_DEVICE; where <= ON_HOST; ++where) {
        check_product((product_case){
            .ctx = ctx, .fill = GEMM_LOWER, .m = 70, .n = 70, .k = 60, .where = {where, where, where}});
        check_all_certified(ctx, "around a reset");
    }
}

static void *ask_for_a_report(void *ctx) {
    CHECK_OK(gemm_last_report(ctx, &(gemm_report){.size = sizeof(gemm_report)}));
    return NULL;
}

TEST(a_new_thread_does_not_mistake_its_lack_of_a_context_for_a_reset) {
    require_type(GEMM_TYPE_COMPLEX_F64);
    gemm_context *ctx = create_integer_context();
    use_everything_that_is_kept(ctx);
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, ask_for_a_report, ctx) == 0 && pthread_join(thread, NULL) == 0);
    check_all_certified(ctx, "after another thread");
    gemm_destroy(ctx);
}

LABELLED_TEST(a_context_survives_a_reset_of_its_device, "alone") {
    require_type(GEMM_TYPE_COMPLEX_F64);
    gemm_context *ctx = create_integer_context();
    use_everything_that_is_kept(ctx);
    void *lent;
    CHECK_OK(gemm_malloc(ctx, &lent, (size_t)4 * MIB));
    CHECK_OK(gemm_set_workspace(ctx, lent, (size_t)4 * MIB));
    use_everything_that_is_kept(ctx);
    platform_reset_device();
    gemm_report report = {.size = sizeof report};
    CHECK_OK(gemm_last_report(ctx, &report));
    CHECK(report.total_calls == 4 && !report.pending);
    use_everything_that_is_kept(ctx);
    platform_reset_device();
    gemm_destroy(ctx);
}

TEST(the_integer_report_follows_a_call_to_its_own_stream_and_shows_native_tiles) {
    void *stream = platform_create_stream();
    gemm_context *ctx = create_integer_context();
    const int64_t tiles_down = on_gpu_else(24, 3);
    fixture *f = fixture_create((product_case){
        .ctx = ctx, .m = tiles_down * INTEGER_TILE, .n = on_gpu_else(1280, 1), .k = on_gpu_else(1000, 8)});
    fixture_fill(f, B, NAN, 0);
    fixture_upload(f);
    CHECK_OK(gemm_set_workspace_limit(ctx, (size_t)on_gpu_else(20, 2) * MIB));
    CHECK_OK(fixture_call(f));
    CHECK_OK(gemm_set_stream(ctx, stream));
    const integer_report report = last_outcome(ctx);
    CHECK(ctx->last.receipt.chunks > 1 && report.tiles == tiles_down * on_gpu_else(10, 1) &&
          report.native_tiles == report.tiles);
    CHECK(strstr(gemm_last_method(ctx),
                 platform_is_gpu() ? "(240 of 240 tiles native)" : "(3 of 3 tiles native)") != NULL);
    fixture_destroy(f);
    gemm_destroy(ctx);
    platform_destroy_stream(stream);
}
