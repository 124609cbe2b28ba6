/* Asynchrony, stream order and graph capture. */
#include "fixture.h"
#include "run/context.h"

#include <unistd.h>

static gemm_context *context_on(void *stream) {
    gemm_context *ctx = create_context();
    CHECK_OK(gemm_set_stream(ctx, stream));
    return ctx;
}

TEST(device_and_managed_calls_never_wait) {
    void *stream = platform_create_stream();
    gemm_context *ctx = context_on(stream);
    for (int i = 0; i < (ctx->device->stages_managed_memory ? 1 : 2); ++i) {
        const location where = i == 0 ? ON_DEVICE : MANAGED;
        fixture *f = fixture_create((product_case){
            .ctx = ctx, .m = 40, .n = 30, .k = 20, .alpha = {2, 1}, .where = {where, where, where}});
        fixture_check(f);
        fixture_upload(f);
        atomic_bool gate = false;
        platform_block_stream(stream, &gate);
        double alpha[2] = {2, 1};
        f->call.alpha = alpha;
        CHECK_OK(fixture_call(f));
        alpha[0] = -7; /* it has been read already */
        CHECK_OK(gemm_set_stream(ctx, NULL));
        CHECK_OK(gemm_set_stream(ctx, stream));
        atomic_store(&gate, true);
        fixture_verify(f);
        fixture_destroy(f);
    }
    gemm_destroy(ctx);
    platform_destroy_stream(stream);
}

typedef struct {
    fixture *f;
    atomic_bool call_began, call_returned;
} late_operands;

/* Earlier work that produces the operands. It gives a call that does not wait ample time to show it. */
static void produce_late(void *argument) {
    late_operands *late = argument;
    while (!late->call_began) {
        usleep(100);
    }
    for (int waited_ms = 0; !late->call_returned && waited_ms < on_gpu_else(100, 0); ++waited_ms) {
        usleep(1000);
    }
    CHECK_THAT(!late->call_returned, "the call returned before earlier work had run");
    for (int operand = A; operand < OPERANDS; ++operand) {
        const test_array *array = &late->f->arrays[operand];
        memcpy(array->memory, array->image, (size_t)array->bytes);
    }
}

TEST(host_operands_are_touched_after_earlier_work) {
    void *stream = platform_create_stream();
    gemm_context *ctx = context_on(stream);
    /* These pass through a bounce buffer, the runtime's copies, and the copy threads. */
    const int64_t depths[] = {20, 250, 600};
    for (int i = 0; i < COUNT(depths); ++i) {
        late_operands late = {.f = fixture_create((product_case){.ctx = ctx,
                                                                 .m = 40,
                                                                 .n = 30,
                                                                 .k = depths[i],
                                                                 .beta = {2},
                                                                 .where = {PINNED, ON_HOST, ON_HOST}})};
        CHECK_OK(backend_call_back(produce_late, &late, stream));
        late.call_began = true;
        CHECK_OK(fixture_call(late.f));
        late.call_returned = true;
        fixture_verify(late.f);
        CHECK_OK(gemm_synchronize(ctx));
        fixture_destroy(late.f);
    }
    gemm_destroy(ctx);
    platform_destroy_stream(stream);
}

TEST(a_captured_call_runs_when_its_graph_does) {
    void *stream = platform_create_stream();
    gemm_context *ctx = context_on(stream);
    for (int i = 0; i < 2 * PRODUCT_TYPES; ++i) {
        if (!has_type((gemm_type)(i / 2))) {
            continue;
        }
        fixture *f = fixture_create((product_case){.ctx = ctx,
                                                   .type = (gemm_type)(i / 2),
                                                   .m = 50,
                                                   .n = 21,
                                                   .k = 18,
                                                   .batch = 1 + i % 2,
                                                   .tables = i % 2,
                                                   .beta = {0.5}});
        fixture_upload(f);
        platform_begin_capture(stream);
        CHECK_OK(fixture_call(f));
        void *graph = platform_end_capture(stream);
        fixture_verify_untouched(f);
        for (int replay = 0; replay < 2; ++replay) {
            fixture_set(f, A, 3, 4, replay, 1);
            fixture_upload(f);
            platform_launch_graph(graph, stream);
            fixture_verify(f);
        }
        platform_destroy_graph(graph);
        fixture_destroy(f);
    }
    gemm_destroy(ctx);
    platform_destroy_stream(stream);
}

TEST(host_operands_under_capture_are_refused_and_the_capture_survives) {
    void *stream = platform_create_stream();
    gemm_context *ctx = context_on(stream);
    fixture *host =
        fixture_create((product_case){.ctx = ctx, .m = 9, .n = 8, .k = 7, .where = {[B] = PINNED}});
    fixture *device = fixture_create((product_case){.ctx = ctx, .m = 9, .n = 8, .k = 7});
    fixture_upload(host);
    fixture_upload(device);
    platform_begin_capture(stream);
    CHECK_FAILS(fixture_call(host), GEMM_NOT_SUPPORTED, "captured");
    CHECK_FAILS(gemm_synchronize(ctx), GEMM_NOT_SUPPORTED, "captured");
    CHECK_OK(gemm_set_workspace_limit(ctx, 1 << 20));
    gemm_destroy(create_context());
    CHECK_OK(fixture_call(device));
    void *graph = platform_end_capture(stream);
    platform_launch_graph(graph, stream);
    fixture_verify(device);
    fixture_verify_untouched(host);
    platform_destroy_graph(graph);
    fixture_destroy(host);
    fixture_destroy(device);
    gemm_destroy(ctx);
    platform_destroy_stream(stream);
}
