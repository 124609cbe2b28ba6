/* alpha and beta that are read in stream order. */
#include "methods.h"

#include <math.h>
#include <stdlib.h>

static const double zero[2] = {0, 0};

static void replay(fixture *f, void *graph, void *stream, const double alpha[2], const double beta[2]) {
    fixture_set_scalars(f, alpha, beta);
    fixture_upload(f);
    if (graph != NULL) {
        platform_launch_graph(graph, stream);
    } else {
        CHECK_OK(fixture_call(f));
    }
    fixture_verify(f);
}

/* The cpu backend has no graphs, so there the call is simply repeated. */
static void check_replays(const forced_method *method) {
    void *stream = strcmp(gemm_backend(), "cpu") != 0 ? platform_create_stream() : NULL;
    CHECK_OK(gemm_set_stream(method->ctx, stream));
    fixture *f = fixture_create((product_case){.ctx = method->ctx,
                                               .type = method->type,
                                               .op_a = method->index % 2 ? GEMM_CONJ_TRANS : GEMM_NO_TRANS,
                                               .m = on_gpu_else(264, 8),
                                               .n = on_gpu_else(40, 3),
                                               .k = method->k,
                                               .beta = {1},
                                               .stream_ordered = true});
    fixture_upload(f);
    void *graph = NULL;
    if (stream != NULL) {
        platform_begin_capture(stream);
        CHECK_OK(fixture_call(f));
        graph = platform_end_capture(stream);
    }
    replay(f, graph, stream, (const double[]){1.5, -2}, (const double[]){0.25, 3});
    fixture_fill(f, C, NAN, NAN);
    replay(f, graph, stream, (const double[]){1, 0}, zero);
    CHECK(isfinite(fixture_result(f, 7, 2, 0)));

    fixture_fill(f, A, NAN, NAN);
    replay(f, graph, stream, zero, zero);
    CHECK(fixture_result(f, 7, 2, 0) == 0);
    fixture_fill(f, C, 3, -0.0);
    fixture_set(f, C, 1, 1, -0.0, INFINITY);
    replay(f, graph, stream, zero, (const double[]){1, 0});
    fixture_verify_untouched(f);

    fixture_destroy(f);
    CHECK_OK(gemm_set_stream(method->ctx, NULL));
    if (stream != NULL) {
        platform_destroy_graph(graph);
        platform_destroy_stream(stream);
    }
}

TEST_EVERY_METHOD(a_graph_follows_device_scalars, check_replays)

TEST(scalars_are_read_after_earlier_work_and_without_waiting) {
    const location places[] = {ON_DEVICE, PINNED, MANAGED};
    void *stream = platform_create_stream();
    gemm_context *ctx = create_context();
    CHECK_OK(gemm_set_stream(ctx, stream));
    for (int i = 0; i < COUNT(places); ++i) {
        fixture *f = fixture_create((product_case){.ctx = ctx,
                                                   .m = 20,
                                                   .n = 9,
                                                   .k = 7,
                                                   .beta = {1},
                                                   .stream_ordered = true,
                                                   .scalars_where = places[i]});
        fixture_check(f);
        fixture_upload(f);
        fixture_set_scalars(f, (const double[]){2, 3}, (const double[]){-1, 4});
        void *later;
        CHECK_OK(gemm_malloc(ctx, &later, sizeof f->scalars));
        CHECK_OK(gemm_copy(ctx, later, f->scalars, sizeof f->scalars));
        atomic_bool gate = false;
        platform_block_stream(stream, &gate);
        platform_enqueue_copy(f->ordered_scalars.memory, later, sizeof f->scalars, stream);
        CHECK_OK(fixture_call(f));
        atomic_store(&gate, true);
        fixture_verify(f);
        CHECK_OK(gemm_free(ctx, later));
        fixture_destroy(f);
    }
    gemm_destroy(ctx);
    platform_destroy_stream(stream);
}

TEST(stream_ordered_scalars_serve_host_arrays_and_may_be_pageable) {
    random_source source = {41};
    for (int i = 0; i < 24; ++i) {
        product_case drawn = random_case(&source, (gemm_type)(i % PRODUCT_TYPES), 30);
        drawn.stream_ordered = true;
        drawn.scalars_where = i < 12 ? ON_DEVICE : ON_HOST;
        drawn.where[i % OPERANDS] = i < 18 ? ON_HOST : ON_DEVICE;
        drawn.tables = i % 4 == 0;
        drawn.tables_where = ON_HOST;
        if (i % 5 == 0) {
            drawn.zero_alpha = true;
            drawn.alpha[0] = drawn.alpha[1] = 0;
        }
        check_product(drawn);
    }
}

TEST(a_device_alpha_needs_a_and_b) {
    fixture *f =
        fixture_create((product_case){.m = 4, .n = 4, .k = 4, .zero_alpha = true, .stream_ordered = true});
    fixture_upload(f);
    f->call.a = NULL;
    CHECK_FAILS(fixture_call(f), GEMM_INVALID_ARGUMENT, "a = NULL");
    fixture_verify_untouched(f);
    fixture_destroy(f);
}
