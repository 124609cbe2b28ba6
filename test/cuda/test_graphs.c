/* Graphs with our workspace can be cloned, nested and updated, and launches that overlap take turns with it.
 */
#include "integer_fixture.h"

#include <cuda_runtime_api.h>
#include <stdlib.h>
#include <unistd.h>

#define CHECK_CUDA(call) CHECK((call) == cudaSuccess)

enum { BRANCHES = 40 };

/* Each product has data of its own, so two that used the workspace at once would spoil each other. */
static fixture *create_product(gemm_context *ctx, int64_t side, uint64_t seed) {
    fixture *f = fixture_create((product_case){.ctx = ctx, .m = side, .n = side, .k = side, .seed = seed});
    f->call.flags = GEMM_NO_ALLOCATION_NODES;
    fixture_upload(f);
    return f;
}

static cudaGraph_t capture(fixture *f) {
    cudaStream_t stream = platform_create_stream();
    CHECK_OK(gemm_set_stream(f->given.ctx, stream));
    platform_begin_capture(stream);
    CHECK_OK(fixture_call(f));
    cudaGraph_t graph;
    CHECK_CUDA(cudaStreamEndCapture(stream, &graph));
    CHECK_OK(gemm_set_stream(f->given.ctx, NULL));
    platform_destroy_stream(stream);
    return graph;
}

static cudaGraphExec_t instantiate_and_destroy(cudaGraph_t graph) {
    cudaGraphExec_t ready;
    CHECK_CUDA(cudaGraphInstantiateWithFlags(&ready, graph, 0));
    CHECK_CUDA(cudaGraphDestroy(graph));
    return ready;
}

static void verify_and_destroy(fixture *f) {
    CHECK_CUDA(cudaDeviceSynchronize());
    fixture_verify(f);
    fixture_destroy(f);
}

LABELLED_TEST(clones_and_other_graphs_that_run_at_once_take_turns, "alone") {
    enum { GRAPHS = 6 };
    gemm_context *ctx = create_integer_context();
    fixture *products[GRAPHS / 2];
    cudaGraphExec_t ready[GRAPHS];
    cudaStream_t streams[GRAPHS];
    for (int i = 0; i < GRAPHS; i += 2) {
        products[i / 2] = create_product(ctx, 600, (uint64_t)i);
        cudaGraph_t graph = capture(products[i / 2]);
        cudaGraph_t clone;
        CHECK_CUDA(cudaGraphClone(&clone, graph));
        ready[i] = instantiate_and_destroy(graph);
        ready[i + 1] = instantiate_and_destroy(clone);
        streams[i] = platform_create_stream();
        streams[i + 1] = platform_create_stream();
    }
    /* All launches are queued before the first starts. */
    atomic_bool gate = false;
    for (int i = 0; i < GRAPHS; ++i) {
        platform_block_stream(streams[i], &gate);
    }
    for (int launch = 0; launch < 4 * GRAPHS; ++launch) {
        CHECK_CUDA(cudaGraphLaunch(ready[launch % GRAPHS], streams[launch % GRAPHS]));
    }
    gate = true;
    for (int i = 0; i < GRAPHS; ++i) {
        CHECK_CUDA(cudaGraphExecDestroy(ready[i]));
        platform_destroy_stream(streams[i]);
    }
    for (int i = 0; i < GRAPHS / 2; ++i) {
        verify_and_destroy(products[i]);
    }
    gemm_destroy(ctx);
}

LABELLED_TEST(graphs_that_are_nested_side_by_side_take_turns, "alone") {
    gemm_context *ctx = create_integer_context();
    fixture *products[BRANCHES];
    cudaGraph_t parent;
    CHECK_CUDA(cudaGraphCreate(&parent, 0));
    for (int i = 0; i < BRANCHES; ++i) {
        products[i] = create_product(ctx, 300, (uint64_t)i);
        cudaGraph_t child = capture(products[i]);
        cudaGraphNode_t node;
        CHECK_CUDA(cudaGraphAddChildGraphNode(&node, parent, NULL, 0, child));
        CHECK_CUDA(cudaGraphDestroy(child));
    }
    cudaGraphExec_t ready = instantiate_and_destroy(parent);
    for (int i = 0; i < 3; ++i) {
        CHECK_CUDA(cudaGraphLaunch(ready, NULL));
    }
    for (int i = 0; i < BRANCHES; ++i) {
        verify_and_destroy(products[i]);
    }
    CHECK_CUDA(cudaGraphExecDestroy(ready));
    gemm_destroy(ctx);
}

LABELLED_TEST(branches_of_one_capture_take_turns, "alone") {
    gemm_context *ctx = create_integer_context();
    fixture *products[BRANCHES];
    cudaStream_t streams[BRANCHES];
    for (int i = 0; i < BRANCHES; ++i) {
        products[i] = create_product(ctx, 300, (uint64_t)i);
        streams[i] = platform_create_stream();
    }
    cudaEvent_t event;
    CHECK_CUDA(cudaEventCreate(&event));
    platform_begin_capture(streams[0]);
    CHECK_CUDA(cudaEventRecord(event, streams[0]));
    for (int i = 0; i < BRANCHES; ++i) {
        CHECK_CUDA(cudaStreamWaitEvent(streams[i], event, 0));
        CHECK_OK(gemm_set_stream(ctx, streams[i]));
        CHECK_OK(fixture_call(products[i]));
    }
    for (int i = 1; i < BRANCHES; ++i) {
        CHECK_CUDA(cudaEventRecord(event, streams[i]));
        CHECK_CUDA(cudaStreamWaitEvent(streams[0], event, 0));
    }
    void *ready = platform_end_capture(streams[0]);
    CHECK_OK(gemm_set_stream(ctx, NULL));
    platform_launch_graph(ready, streams[0]);
    for (int i = 0; i < BRANCHES; ++i) {
        verify_and_destroy(products[i]);
        platform_destroy_stream(streams[i]);
    }
    CHECK_CUDA(cudaEventDestroy(event));
    platform_destroy_graph(ready);
    gemm_destroy(ctx);
}

/* The larger product has a block of its own, which only the updated executable graph still uses. */
static void check_update(bool is_nested) {
    gemm_context *ctx = create_integer_context();
    fixture *small = create_product(ctx, 512, 1);
    fixture *large = create_product(ctx, 1024, 2);
    cudaGraph_t original = capture(small);
    cudaGraph_t replacement = capture(large);
    cudaGraph_t parent;
    cudaGraphNode_t node;
    CHECK_CUDA(cudaGraphCreate(&parent, 0));
    CHECK_CUDA(cudaGraphAddChildGraphNode(&node, parent, NULL, 0, original));
    cudaGraphExec_t ready;
    CHECK_CUDA(cudaGraphInstantiateWithFlags(&ready, is_nested ? parent : original, 0));
    cudaGraphExecUpdateResultInfo result;
    CHECK_CUDA(is_nested ? cudaGraphExecChildGraphNodeSetParams(ready, node, replacement)
                         : cudaGraphExecUpdate(ready, replacement, &result));
    gemm_report before = {.size = sizeof before};
    CHECK_OK(gemm_last_report(ctx, &before));
    CHECK_CUDA(cudaGraphDestroy(replacement));
    usleep(100000);
    CHECK_OK(gemm_set_workspace_limit(ctx, (size_t)1 << 30));
    gemm_report after = {.size = sizeof after};
    CHECK_OK(gemm_last_report(ctx, &after));
    CHECK(after.held_bytes >= before.workspace_bytes);
    CHECK_CUDA(cudaGraphLaunch(ready, NULL));
    verify_and_destroy(large);
    fixture_verify_untouched(small);
    fixture_destroy(small);
    CHECK_CUDA(cudaGraphExecDestroy(ready));
    CHECK_CUDA(cudaGraphDestroy(parent));
    CHECK_CUDA(cudaGraphDestroy(original));
    gemm_destroy(ctx);
}

LABELLED_TEST(an_updated_graph_keeps_the_workspace_of_its_update, "alone") {
    check_update(false);
}

LABELLED_TEST(an_updated_child_keeps_the_workspace_of_its_update, "alone") {
    check_update(true);
}
