/* How calls on many streams and threads share one cap on their workspace, and how little a guest takes. */
#include "core/sizes.h"
#include "exhaust.h"
#include "integer_fixture.h"
#include "run/pool.h"

#include <pthread.h>
#include <stdio.h>

enum { MIB = 1 << 20, STREAMS = 6 };

static int64_t held_bytes(gemm_context *ctx) {
    gemm_report report = {.size = sizeof report};
    CHECK_OK(gemm_last_report(ctx, &report));
    return (int64_t)report.held_bytes;
}

static int64_t free_bytes(void) {
    int64_t bytes;
    CHECK_OK(backend_free_bytes(&bytes));
    return bytes;
}

/* Two such products fit the limit, and three do not. */
#define LIMIT (on_gpu_else(1024, 32) * MIB)

static fixture *product_of_a_third(gemm_context *ctx, int seed, location where) {
    const int64_t side = on_gpu_else(2048, 2);
    fixture *f = fixture_create((product_case){.ctx = ctx,
                                               .m = side,
                                               .n = side,
                                               .k = on_gpu_else(2048, 1200),
                                               .where = {where, where, where},
                                               .seed = (uint64_t)seed});
    fixture_upload(f);
    return f;
}

LABELLED_TEST(streams_share_one_cap_and_no_call_waits_for_it, "alone") {
    require_type(GEMM_TYPE_COMPLEX_F64);
    gemm_context *ctx = create_integer_context();
    fixture *fixtures[STREAMS];
    void *streams[STREAMS];
    for (int i = 0; i < STREAMS; ++i) {
        fixtures[i] = product_of_a_third(ctx, i, ON_DEVICE);
        streams[i] = platform_create_stream();
    }
    fixture_check(fixtures[0]);
    fixture_upload(fixtures[0]);
    const int64_t wanted = ctx->last.workspace_bytes;
    CHECK(2 * wanted <= LIMIT && 3 * wanted > LIMIT);
    CHECK_OK(gemm_set_workspace_limit(ctx, (size_t)LIMIT));
    const int64_t before = free_bytes();
    atomic_bool gate = false;
    for (int i = 0; i < STREAMS; ++i) {
        platform_block_stream(streams[i], &gate);
        CHECK_OK(gemm_set_stream(ctx, streams[i]));
        CHECK_OK(fixture_call(fixtures[i]));
        CHECK(ctx->last.workspace_bytes == wanted && !ctx->last.allocation_failed);
        CHECK(held_bytes(ctx) <= LIMIT);
    }
    /* The model's pool never hands out the same memory twice. */
    const int64_t taken = on_gpu_else(before - free_bytes(), 0);
    gate = true;
    CHECK_THAT(taken <= LIMIT + (int64_t)8 * MIB, "%d MiB were taken", (int)(taken / MIB));
    /* The last call took over memory from the fourth, and that from the second, so those are done first. */
    CHECK_OK(gemm_synchronize(ctx));
    CHECK_OK(gemm_set_stream(ctx, NULL));
    fixture_verify(fixtures[1]);
    for (int i = 0; i < STREAMS; ++i) {
        platform_destroy_stream(streams[i]);
        fixture_verify(fixtures[i]);
        fixture_destroy(fixtures[i]);
    }
    gemm_destroy(ctx);
}

/* Left to itself, the runtime grows by the whole of each request that no single block in flight can serve. A
 * program with one stream must never get less than it asks for. */
LABELLED_TEST(blocks_of_any_sizes_stay_within_the_cap_while_they_are_in_flight, "large alone") {
    enum { CAP = 992 * MIB, ROUNDS = 60, CALLS = 12 };
    /* The pool works only once a context has opened the device. */
    gemm_destroy(create_context());
    void *streams[STREAMS];
    for (int i = 0; i < STREAMS; ++i) {
        streams[i] = platform_create_stream();
    }
    pool_trim(0);
    const int64_t before = free_bytes();
    random_source source = {5};
    int shortened[2] = {0};
    int64_t most_held = 0;
    for (int round = 0; round < ROUNDS; ++round) {
        const int used = round % 2 == 0 ? 1 : STREAMS;
        /* Under HIP the host may have to wait, to free plain allocations that are too small. */
        atomic_bool gate = strcmp(gemm_backend(), "hip") == 0;
        for (int i = 0; i < used; ++i) {
            platform_block_stream(streams[i], &gate);
        }
        for (int call = 0; call < CALLS; ++call) {
            const pool_request request = {.stream = streams[random_between(&source, 0, used - 1)],
                                          .limit = CAP};
            pool_block block = {.bytes =
                                    random_between(&source, 1, CAP >> random_between(&source, 0, 7) / 2 * 2)};
            gemm_status status = pool_take(request, &block);
            shortened[round % 2] += status == GEMM_OUT_OF_MEMORY;
            CHECK_OK(status == GEMM_OUT_OF_MEMORY ? pool_take(request, &block) : status);
            CHECK_OK(pool_return(0, request.stream, block));
            most_held = max64(most_held, before - free_bytes());
        }
        gate = true;
        for (int i = 0; i < used; ++i) {
            CHECK_OK(backend_synchronize(streams[i]));
        }
        if (round % 10 == 9) {
            pool_trim(0);
        }
    }
    for (int i = 0; i < STREAMS; ++i) {
        platform_destroy_stream(streams[i]);
    }
    printf("%d MiB at most; %d and %d of %d calls got less\n", (int)(most_held / MIB), shortened[0],
           shortened[1], ROUNDS / 2 * CALLS);
    /* The streams and the events take a little too. */
    CHECK(most_held <= CAP + 8 * MIB && shortened[0] == 0);
}

TEST(a_stream_does_not_wait_for_another_while_both_fit) {
    require_type(GEMM_TYPE_COMPLEX_F64);
    gemm_context *ctx = create_integer_context();
    fixture *held_back = product_of_a_third(ctx, 0, ON_DEVICE);
    fixture *free_to_go = product_of_a_third(ctx, 1, ON_DEVICE);
    void *streams[] = {platform_create_stream(), platform_create_stream()};
    fixture_check(held_back);
    fixture_upload(held_back);
    CHECK_OK(gemm_set_workspace_limit(ctx, (size_t)LIMIT));
    atomic_bool gate = false;
    platform_block_stream(streams[0], &gate);
    CHECK_OK(gemm_set_stream(ctx, streams[0]));
    CHECK_OK(fixture_call(held_back));
    CHECK_OK(gemm_set_stream(ctx, streams[1]));
    for (int i = 0; i < 3; ++i) {
        CHECK_OK(fixture_call(free_to_go));
    }
    CHECK_OK(gemm_synchronize(ctx));
    gate = true;
    CHECK_OK(gemm_set_stream(ctx, NULL));
    platform_destroy_stream(streams[0]);
    platform_destroy_stream(streams[1]);
    fixture_verify(held_back);
    fixture_verify(free_to_go);
    fixture_destroy(held_back);
    fixture_destroy(free_to_go);
    gemm_destroy(ctx);
}

static void *multiply_a_few_times(void *argument) {
    fixture *f = argument;
    for (int i = 0; i < on_gpu_else(10, 2); ++i) {
        CHECK_OK(fixture_call(f));
        CHECK(held_bytes(f->given.ctx) <= LIMIT);
    }
    return NULL;
}

LABELLED_TEST(threads_share_the_cap_with_arrays_on_either_side, "alone threaded") {
    require_type(GEMM_TYPE_COMPLEX_F64);
    pthread_t threads[STREAMS];
    fixture *fixtures[STREAMS];
    void *streams[STREAMS];
    for (int i = 0; i < STREAMS; ++i) {
        gemm_context *ctx = create_integer_context();
        streams[i] = platform_create_stream();
        CHECK_OK(gemm_set_stream(ctx, streams[i]));
        CHECK_OK(gemm_set_workspace_limit(ctx, (size_t)LIMIT));
        fixtures[i] = product_of_a_third(ctx, i, i % 2 == 0 ? ON_DEVICE : ON_HOST);
    }
    for (int i = 0; i < STREAMS; ++i) {
        CHECK(pthread_create(&threads[i], NULL, multiply_a_few_times, fixtures[i]) == 0);
    }
    for (int i = 0; i < STREAMS; ++i) {
        CHECK(pthread_join(threads[i], NULL) == 0);
    }
    for (int i = 0; i < STREAMS; ++i) {
        gemm_context *ctx = fixtures[i]->given.ctx;
        fixture_verify(fixtures[i]);
        fixture_destroy(fixtures[i]);
        gemm_destroy(ctx);
        platform_destroy_stream(streams[i]);
    }
}

LABELLED_TEST(a_guest_takes_a_tenth_of_what_is_free_and_is_told_so_beforehand, "alone") {
    require_type(GEMM_TYPE_COMPLEX_F64);
    gemm_context *ctx = create_integer_context();
    const int64_t side = on_gpu_else(2048, 2);
    fixture *f =
        fixture_create((product_case){.ctx = ctx, .m = side, .n = side, .k = on_gpu_else(2048, 4000)});
    f->call.flags = GEMM_GUEST;
    fixture_check(f);
    const int64_t wanted = ctx->last.workspace_bytes;
    const int64_t bytes_free = on_gpu_else(2000, 400) * MIB;
    CHECK(wanted > bytes_free / 10 && !ctx->last.allocation_failed);
    fixture_upload(f);
    taken_memory taken;
    take_memory_but(bytes_free, &taken);
    gemm_prediction prediction = {.size = sizeof prediction};
    CHECK_OK(gemm_query(ctx, &f->call, &prediction));
    CHECK_OK(fixture_call(f));
    void *nearly_all;
    const int64_t held = held_bytes(ctx);
    const gemm_status status = backend_allocate(&nearly_all, (size_t)(bytes_free / 100 * 88));
    return_memory(&taken);
    CHECK(status == GEMM_SUCCESS && gemm_free(ctx, nearly_all) == GEMM_SUCCESS);
    CHECK(prediction.memory_is_short && (int64_t)prediction.workspace_bytes == ctx->last.workspace_bytes);
    CHECK(ctx->last.plan.method == GEMM_METHOD_INTEGER && held <= bytes_free / 10 && held > bytes_free / 40);
    fixture_verify(f);
    fixture_destroy(f);
    gemm_destroy(ctx);
}
