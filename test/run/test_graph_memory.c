/* The workspace of captured calls with GEMM_NO_ALLOCATION_NODES. test/cuda/test_graphs.c has clones and
 * nests. */
#include "exhaust.h"
#include "integer_fixture.h"
#include "run/backend.h"

#include <stdlib.h>
#include <unistd.h>

enum { MIB = 1 << 20 };

static gemm_context *create_capturing_context(void **stream) {
    gemm_context *ctx = create_integer_context();
    if (!backend_can_follow_graphs()) {
        gemm_destroy(ctx);
        skip_test("needs a runtime with user objects");
    }
    *stream = platform_create_stream();
    CHECK_OK(gemm_set_stream(ctx, *stream));
    return ctx;
}

static void *capture(fixture *f, void *stream) {
    f->call.flags |= GEMM_NO_ALLOCATION_NODES;
    platform_begin_capture(stream);
    CHECK_OK(fixture_call(f));
    return platform_end_capture(stream);
}

/* Setting the limit frees whatever is idle. */
static size_t held_after_trim(gemm_context *ctx, size_t limit) {
    CHECK_OK(gemm_synchronize(ctx));
    CHECK_OK(gemm_set_workspace_limit(ctx, limit));
    gemm_report report = {.size = sizeof report};
    CHECK_OK(gemm_last_report(ctx, &report));
    return report.held_bytes;
}

LABELLED_TEST(graphs_share_a_workspace_that_goes_with_the_last_of_them, "alone") {
    const size_t limit = (size_t)256 * MIB;
    void *stream;
    gemm_context *ctx = create_capturing_context(&stream);
    fixture *f = fixture_create((product_case){.ctx = ctx, .m = 40, .n = 30, .k = 90});
    fixture_check(f);
    char *outside_graphs = fixture_download(f);
    const size_t before = held_after_trim(ctx, limit);
    void *first = capture(f, stream);
    const size_t with_graphs = held_after_trim(ctx, limit);
    void *second = capture(f, stream);
    CHECK(with_graphs > before && held_after_trim(ctx, limit) == with_graphs);
    platform_destroy_graph(first);
    CHECK(held_after_trim(ctx, limit) == with_graphs);
    for (int i = 0; i < 2; ++i) {
        fixture_upload(f);
        platform_launch_graph(second, stream);
        char *in_graph = fixture_download(f);
        CHECK(memcmp(in_graph, outside_graphs, (size_t)f->arrays[C].bytes) == 0);
        free(in_graph);
    }
    platform_destroy_graph(second);
    /* The runtime tells us from a thread of its own. */
    for (int tries = 0; tries < 500 && held_after_trim(ctx, limit) != before; ++tries) {
        usleep(10000);
    }
    CHECK(held_after_trim(ctx, limit) == before);
    free(outside_graphs);
    fixture_destroy(f);
    gemm_destroy(ctx);
    platform_destroy_stream(stream);
}

LABELLED_TEST(a_captured_call_is_refused_if_its_workspace_does_not_fit_the_cap, "alone") {
    void *stream;
    gemm_context *ctx = create_capturing_context(&stream);
    fixture *f = fixture_create((product_case){.ctx = ctx, .m = 40, .n = 30, .k = 90, .beta = {1}});
    fixture_upload(f);
    held_after_trim(ctx, (size_t)256 * MIB);
    f->call.flags = GEMM_NO_ALLOCATION_NODES | GEMM_GUEST;
    /* A guest may have a tenth of this, which is less than the pool's smallest block. */
    taken_memory taken = {0};
    take_memory_but((int64_t)200 * MIB, &taken);
    platform_begin_capture(stream);
    CHECK_FAILS(fixture_call(f), GEMM_NOT_SUPPORTED, "GEMM_NO_ALLOCATION_NODES");
    void *graph = platform_end_capture(stream);
    return_memory(&taken);
    platform_launch_graph(graph, stream);
    fixture_verify_untouched(f);
    platform_destroy_graph(graph);
    fixture_destroy(f);
    gemm_destroy(ctx);
    platform_destroy_stream(stream);
}
