/* Workspace without the runtime's pools, as under HIP. NVIDIA's model plays a device that has none. */
#include "core/built_types.h"
#include "exhaust.h"
#include "integer_fixture.h"
#include "run/pool.h"
#include "vendor.h"

#include <stdlib.h>

enum { MIB = 1 << 20 };

static int64_t free_bytes(void) {
    int64_t bytes;
    CHECK_OK(backend_free_bytes(&bytes));
    return bytes;
}

static gemm_context *begin_without_pools(void) {
    platform_reset_device();
    model_has_pools = MODEL_IS_AMD;
    void *pool;
    CHECK(backend_pool_create(0, &pool) == GEMM_NOT_SUPPORTED);
    return create_integer_context();
}

static void end_without_pools(gemm_context *ctx) {
    gemm_destroy(ctx);
    model_has_pools = true;
    platform_reset_device();
}

static fixture *uploaded_product(gemm_context *ctx, int64_t k, int seed) {
    gemm_type type = GEMM_TYPE_F32;
    while (type > GEMM_TYPE_COMPLEX_F64 && !TYPE_IS_BUILT(type)) {
        --type;
    }
    fixture *f = fixture_create((product_case){
        .ctx = ctx, .type = type, .m = 9, .n = 5, .k = k, .beta = {1}, .seed = (uint64_t)seed});
    fixture_upload(f);
    return f;
}

static void call_in_full(fixture *f) {
    CHECK_OK(fixture_call(f));
    CHECK(f->given.ctx->last.plan.method == GEMM_METHOD_INTEGER && !f->given.ctx->last.allocation_failed);
}

LABELLED_TEST(events_order_the_reuse_of_plain_allocations, "alone") {
    gemm_context *ctx = begin_without_pools();
    const int64_t before = free_bytes();
    void *streams[] = {platform_create_stream(), platform_create_stream()};
    fixture *fixtures[] = {uploaded_product(ctx, 140, 0), uploaded_product(ctx, 140, 1)};
    pool_block all = {.bytes = (int64_t)32 * MIB};
    CHECK_OK(gemm_set_workspace_limit(ctx, (size_t)all.bytes));
    CHECK_OK(pool_take((pool_request){.limit = all.bytes}, &all));
    CHECK_OK(pool_return(0, NULL, all));
    /* There is room for no second slab, and neither call waits for the first. */
    atomic_bool gate = false;
    platform_block_stream(streams[0], &gate);
    for (int i = 0; i < 2; ++i) {
        CHECK_OK(gemm_set_stream(ctx, streams[i]));
        call_in_full(fixtures[i]);
    }
    gate = true;
    /* The model runs only what is waited for, so only an event can have made the first product run. */
    CHECK_OK(gemm_synchronize(ctx));
    for (int i = 0; i < 2; ++i) {
        fixture_verify(fixtures[i]);
        fixture_destroy(fixtures[i]);
    }
    CHECK(pool_held_bytes(0) == all.bytes);
    pool_trim(0);
    CHECK(free_bytes() == before);
    end_without_pools(ctx);
}

static void do_nothing(void *unused) {}

LABELLED_TEST(plain_allocations_of_any_sizes_are_met_in_full_within_the_cap, "alone") {
    enum { CAP = 96 * MIB, STREAMS = 20 };
    gemm_context *ctx = begin_without_pools();
    const int64_t before = free_bytes();
    void *streams[STREAMS];
    for (int i = 0; i < STREAMS; ++i) {
        streams[i] = platform_create_stream();
    }
    /* A capture on another stream survives it all. */
    void *captured = platform_create_stream();
    platform_begin_capture(captured);
    for (int call = 0; call < 3 * STREAMS; ++call) {
        /* First there are more small blocks in flight than slabs, and then ever larger ones. */
        const int64_t bytes = call < STREAMS ? MIB : (int64_t)CAP * (call + 1 - STREAMS) / 2 / STREAMS;
        const pool_request request = {.stream = streams[call % STREAMS], .limit = CAP};
        pool_block block = {.bytes = bytes};
        CHECK_OK(pool_take(request, &block));
        CHECK(backend_locate_range(0, block.memory).bytes >= (size_t)bytes && before - free_bytes() <= CAP);
        CHECK_OK(backend_call_back(do_nothing, NULL, request.stream));
        CHECK_OK(pool_return(0, request.stream, block));
    }
    platform_destroy_graph(platform_end_capture(captured));
    end_without_pools(ctx);
}

static void *capture(fixture *f, void *stream) {
    platform_begin_capture(stream);
    CHECK_OK(fixture_call(f));
    return platform_end_capture(stream);
}

LABELLED_TEST(graphs_share_a_plain_workspace_and_get_the_bits_of_a_plain_call, "alone") {
    gemm_context *ctx = begin_without_pools();
    void *stream = platform_create_stream();
    CHECK_OK(gemm_set_stream(ctx, stream));
    fixture *f = uploaded_product(ctx, 140, 0);
    void *first = capture(f, stream);
    CHECK(ctx->last.plan.method == GEMM_METHOD_INTEGER && !ctx->last.allocation_failed);
    const int64_t with_one_graph = free_bytes();
    void *second = capture(f, stream);
    CHECK(free_bytes() == with_one_graph);
    fixture_verify_untouched(f);
    call_in_full(f);
    char *outside_graphs = fixture_download(f);
    /* The workspace outlives a trim, and the other graph. */
    platform_destroy_graph(first);
    CHECK_OK(gemm_set_workspace_limit(ctx, 0));
    CHECK(free_bytes() == with_one_graph);
    fixture_upload(f);
    platform_launch_graph(second, stream);
    char *in_graph = fixture_download(f);
    CHECK(memcmp(in_graph, outside_graphs, (size_t)f->arrays[C].bytes) == 0);
    fixture_verify(f);
    platform_destroy_graph(second);
    free(in_graph);
    free(outside_graphs);
    fixture_destroy(f);
    end_without_pools(ctx);
}

LABELLED_TEST(a_plain_allocation_that_fails_leaves_a_method_without_workspace, "alone") {
    gemm_context *ctx = begin_without_pools();
    void *stream = platform_create_stream();
    CHECK_OK(gemm_set_stream(ctx, stream));
    fixture *f = uploaded_product(ctx, 140, 0);
    taken_memory taken;
    take_memory_but(0, &taken);
    for (int i = 0; i < 4; ++i) {
        model_overstated_bytes = i < 2 ? 0 : (size_t)1 << 30;
        fixture_upload(f);
        f->call.flags = GEMM_KEEP_METHOD;
        CHECK_FAILS(fixture_call(f), GEMM_OUT_OF_MEMORY, "GEMM_KEEP_METHOD");
        fixture_verify_untouched(f);
        f->call.flags = 0;
        if (i % 2 == 0) {
            CHECK_OK(fixture_call(f));
        } else {
            void *graph = capture(f, stream);
            platform_launch_graph(graph, stream);
            platform_destroy_graph(graph);
        }
        CHECK(ctx->last.plan.method != GEMM_METHOD_INTEGER && ctx->last.allocation_failed);
        fixture_verify(f);
    }
    model_overstated_bytes = 0;
    return_memory(&taken);
    fixture_upload(f);
    call_in_full(f);
    fixture_verify(f);
    fixture_destroy(f);
    end_without_pools(ctx);
}
