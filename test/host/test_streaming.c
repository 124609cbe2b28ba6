/* Host operands in many steps: the schedule, the copying threads, and failure part-way. */
#include "accuracy.h"
#include "fixture.h"
#include "host/buffer.h"
#include "host/copy_threads.h"
#include "host/schedule.h"
#include "public_call.h"
#include "run/context.h"

#include <pthread.h>
#include <stdlib.h>

/* Replays one ring: each step must find its own chunk in a slot that was free when the chunk was sent. */
static void check_ring(const staging_job *job, const staging_schedule *s, const char *buffer, int operand) {
    const chunk_ring *ring = &s->rings[operand];
    struct {
        const void *holds;
        int64_t busy_until; /* the last round in which something may touch it */
    } *slots = test_allocate(ring->slots * (int64_t)sizeof *slots);
    int64_t loads = 0;
    for (int64_t i = 0; i < s->steps; ++i) {
        const staging_step step = schedule_step(job, s, buffer, i);
        const gemm_matrix host[] = {step.host.a, step.host.b, step.host.c};
        const gemm_matrix device[] = {step.device.a, step.device.b, step.device.c};
        const int64_t slot = ((const char *)device[operand].data - buffer - ring->offset) / ring->slot_bytes;
        CHECK(slot >= 0 && slot < ring->slots && step.load[operand] <= loads);
        if (step.load[operand] == loads) {
            CHECK(slots[slot].holds == NULL || slots[slot].busy_until < i);
            slots[slot].holds = host[operand].data;
            ++loads;
        }
        CHECK(slots[slot].holds == host[operand].data);
        slots[slot].busy_until = i + (operand == OPERAND_C && s->uploads_c ? 2 : 1);
    }
    CHECK(loads == ring->loads);
    CHECK(ring->offset + ring->slots * ring->slot_bytes <= s->workspace_offset);
    free(slots);
}

TEST(a_schedule_fits_its_limit_and_never_overwrites_a_chunk_in_use) {
    require_gpu_backend();
    gemm_context *ctx = create_context();
    random_source source = {5};
    /* Only addresses are compared, so nothing is behind them. */
    const char *base = (const char *)ctx;
    int keeping[2] = {0};
    for (int i = 0; i < 400; ++i) {
        const int64_t m = random_log_uniform(&source, 6000);
        const gemm_fill fill = i % 7 < 5 ? GEMM_FULL : i % 7 == 5 ? GEMM_UPPER : GEMM_LOWER;
        const int64_t n = fill == GEMM_FULL ? random_log_uniform(&source, 6000) : m;
        const int64_t k = random_log_uniform(&source, 6000);
        const int64_t batch = i % 3 == 0 ? random_between(&source, 2, 5) : 1;
        const gemm_problem problem = {(gemm_type)(i % PRODUCT_TYPES),
                                      fill,
                                      m,
                                      n,
                                      k,
                                      batch,
                                      {.data = base, .ld = m, .stride = batch > 1 && i % 2 ? m * k : 0},
                                      {.data = base, .ld = k, .stride = batch > 1 && i % 5 ? k * n : 0},
                                      {.data = base, .ld = m, .stride = batch > 1 ? m * n : 0},
                                      .alpha = real_scalar(1),
                                      .beta = real_scalar((double)random_between(&source, 0, 2))};
        const int64_t which = i % 2 ? 7 : random_between(&source, 1, 7);
        const staging_job job = {&problem, {which & 1, which & 2, which & 4}, true, false, false};
        plan_settings settings = ctx->settings;
        settings.workspace_limit =
            LEAST_STAGING_BYTES + (m * k + k * n + m * n) * 16 / random_log_uniform(&source, 40);
        const staging_schedule s = schedule_staging(&job, ctx->device, &settings);
        CHECK(s.steps > 0 && s.workspace_offset + s.workspace_bytes <= settings.workspace_limit);
        for (int operand = 0; operand < OPERAND_COUNT; ++operand) {
            if (job.staged[operand]) {
                check_ring(&job, &s, base, operand);
            }
        }
        keeping[0] += s.rings[OPERAND_A].is_cached;
        keeping[1] += s.rings[OPERAND_B].is_cached;
    }
    CHECK(keeping[0] > 0 && keeping[1] > 0);
    gemm_destroy(ctx);
}

TEST(copy_threads_move_strided_chunks_both_ways_at_once) {
    enum { LINE = 1001, LINES = 333, MATRICES = 3, PITCH = LINE + 2, STRIDE = PITCH * LINES + 5 };
    enum { PACKED = LINE * LINES * MATRICES, WHOLE = STRIDE * MATRICES, SIZE = sizeof(double) };
    double *from = test_allocate((int64_t)3 * WHOLE * SIZE);
    double *copied = from + WHOLE;
    double *added = copied + WHOLE;
    for (int i = 0; i < WHOLE; ++i) {
        from[i] = i;
        copied[i] = added[i] = 0.5;
    }
    void *device;
    CHECK_OK(gemm_malloc(NULL, &device, (size_t)2 * PACKED * SIZE));
    int index;
    CHECK_OK(gemm_get_device(NULL, &index));
    copy_threads *copiers;
    CHECK_OK(copy_threads_create(index, 1e9, &copiers));
    const transfer up = {UPLOAD,
                         GEMM_FULL,
                         (char *)from,
                         device,
                         (int64_t)LINE * SIZE,
                         LINES,
                         MATRICES,
                         (int64_t)PITCH * SIZE,
                         (int64_t)STRIDE * SIZE,
                         NULL};
    CHECK_OK(copy_threads_transfer(copiers, &up, 1));
    transfer both[] = {up, up};
    both[0].device += transfer_bytes(&up);
    both[1].kind = DOWNLOAD;
    both[1].host = (char *)copied;
    CHECK_OK(copy_threads_transfer(copiers, both, 2));
    both[0].kind = DOWNLOAD_ADDING_F64;
    both[0].host = (char *)added;
    CHECK_OK(copy_threads_transfer(copiers, both, 1));
    copy_threads_destroy(copiers);
    for (int i = 0; i < WHOLE; ++i) {
        const bool inside = i % STRIDE < PITCH * LINES && i % STRIDE % PITCH < LINE;
        CHECK(copied[i] == (inside ? i : 0.5) && added[i] == (inside ? i + 0.5 : 0.5));
    }
    CHECK_OK(gemm_free(NULL, device));
    free(from);
}

/* beta is 0, 1 or anything, since C travels differently for each. */
static void check_streamed(gemm_context *ctx, random_source *source, int i, int64_t largest) {
    product_case drawn = random_case(source, (gemm_type)(i % PRODUCT_TYPES), largest);
    drawn.ctx = ctx;
    drawn.batch = i % 5 < 2 ? 3 : 1;
    drawn.shared[i % 2] = i % 5 == 0;
    const int64_t beta = random_between(source, 0, 2);
    if (beta < 2) {
        drawn.beta[0] = (double)beta;
        drawn.beta[1] = 0;
    }
    for (int operand = A; operand < OPERANDS; ++operand) {
        drawn.where[operand] = i % 7 == operand ? ON_DEVICE : ON_HOST;
    }
    check_product(drawn);
}

TEST(streamed_products_are_right) {
    gemm_context *ctx = create_context();
    random_source source = {8};
    for (int i = 0; i < 60; ++i) {
        CHECK_OK(gemm_set_workspace_limit(ctx, (size_t)random_between(&source, 12000, 60000)));
        check_streamed(ctx, &source, i, 70);
    }
    gemm_destroy(ctx);
}

TEST(small_host_products_are_right) {
    gemm_context *ctx = create_context();
    random_source source = {10};
    for (int i = 0; i < 42; ++i) {
        check_streamed(ctx, &source, i, 40);
    }
    gemm_destroy(ctx);
}

LABELLED_TEST(large_streamed_products_are_right, "large") {
    gemm_context *ctx = create_context();
    random_source source = {9};
    for (int i = 0; i < 12; ++i) {
        CHECK_OK(gemm_set_workspace_limit(ctx, (size_t)(i % 3 == 0 ? 1024 : 16) << 20));
        check_streamed(ctx, &source, i, 1500);
    }
    gemm_destroy(ctx);
}

static void *stream_some_products(void *seed) {
    gemm_context *ctx = create_context();
    random_source source = {*(const uint64_t *)seed};
    CHECK_OK(gemm_set_workspace_limit(ctx, 16000));
    for (int i = 0; i < 6; ++i) {
        check_streamed(ctx, &source, i, 50);
    }
    gemm_destroy(ctx);
    return NULL;
}

LABELLED_TEST(threads_stream_at_the_same_time, "threaded") {
    uint64_t seeds[] = {1, 2, 3, 4};
    pthread_t threads[COUNT(seeds)];
    for (int i = 0; i < COUNT(seeds); ++i) {
        CHECK(pthread_create(&threads[i], NULL, stream_some_products, &seeds[i]) == 0);
    }
    for (int i = 0; i < COUNT(seeds); ++i) {
        CHECK(pthread_join(threads[i], NULL) == 0);
    }
}

/* Loses the device at each kernel and copy in turn. */
static void check_every_failure(size_t limit, double beta) {
    gemm_context *ctx = create_context();
    CHECK_OK(gemm_set_workspace_limit(ctx, limit));
    fixture *f = fixture_create((product_case){
        .ctx = ctx, .m = 32, .n = 24, .k = 20, .beta = {beta}, .where = {ON_HOST, ON_HOST, ON_HOST}});
    fixture_check(f);
    char *complete = fixture_download(f);
    const test_array *c = &f->arrays[C];
    int partial_results = 0;
    gemm_status status = GEMM_DEVICE_ERROR;
    for (int count = 0; status != GEMM_SUCCESS; ++count) {
        fixture_upload(f);
        platform_lose_device_after(count);
        status = fixture_call(f);
        platform_lose_device_after(-1);
        int64_t pending = 0;
        int64_t updated = 0;
        for (int64_t at = 0; at < c->bytes; at += 16) {
            const bool is_old = memcmp(c->memory + at, c->image + at, 16) == 0;
            const bool is_new = memcmp(c->memory + at, complete + at, 16) == 0;
            CHECK_THAT(is_old || is_new, "an entry is half done after %d kernels and copies", count);
            pending += !is_new;
            updated += !is_old;
        }
        if (pending > 0) {
            CHECK_FAILS(status, GEMM_DEVICE_ERROR, updated > 0 ? "part of C" : "the device was lost");
        }
        partial_results += pending > 0 && updated > 0;
    }
    CHECK((partial_results > 0) == (limit > 0 && limit < 20000));
    free(complete);
    fixture_destroy(f);
    gemm_destroy(ctx);
}

TEST(a_failure_leaves_each_entry_of_c_old_or_final) {
    platform_lose_device_after(-1);
    for (int beta = 0; beta <= 2; ++beta) {
        check_every_failure(12000, beta);
    }
    check_every_failure(0, 2);
    check_every_failure(1 << 20, 2);
}

enum { FILLERS = 8, POOL = 1 << 16 };

typedef struct {
    double *lines;
    const double *pool;
    int64_t length, count;
    uint64_t seed;
} filling;

static void *fill_with_windows(void *argument) {
    const filling *job = argument;
    random_source source = {job->seed};
    for (int64_t line = 0; line < job->count; ++line) {
        memcpy(job->lines + line * job->length, job->pool + random_between(&source, 0, POOL - job->length),
               (size_t)job->length * sizeof(double));
    }
    return NULL;
}

/* Each column is a random window of one pool, since drawing every number would take minutes. */
static double *random_complex_squares(int64_t n, int64_t count) {
    static double pool[POOL];
    random_source source = {3};
    for (int i = 0; i < POOL; ++i) {
        pool[i] = random_normal(&source);
    }
    double *all = test_allocate(count * n * n * 16);
    filling jobs[FILLERS];
    pthread_t threads[FILLERS];
    const int64_t share = count * n / FILLERS;
    for (int i = 0; i < FILLERS; ++i) {
        jobs[i] = (filling){all + i * share * 2 * n, pool, 2 * n, share, random_bits(&source)};
        CHECK(pthread_create(&threads[i], NULL, fill_with_windows, &jobs[i]) == 0);
    }
    for (int i = 0; i < FILLERS; ++i) {
        CHECK(pthread_join(threads[i], NULL) == 0);
    }
    return all;
}

/* Checks one entry in each of 24 x 24 squares of C, so that no tile goes unseen. */
static void check_sampled_square(int64_t n, size_t limit) {
    require_type(GEMM_TYPE_COMPLEX_F64);
    enum { GRID = 24 };
    double *a = random_complex_squares(n, 3);
    double *b = a + 2 * n * n;
    double *c = b + 2 * n * n;
    const double alpha[] = {0.5, -1};
    const double beta[] = {2, 0.25};
    const gemm_product call = {.type = GEMM_TYPE_COMPLEX_F64,
                               .order = GEMM_COL_MAJOR,
                               .op_a = GEMM_CONJ_TRANS,
                               .op_b = GEMM_NO_TRANS,
                               .m = n,
                               .n = n,
                               .k = n,
                               .alpha = alpha,
                               .a = a,
                               .lda = n,
                               .b = b,
                               .ldb = n,
                               .beta = beta,
                               .c = c,
                               .ldc = n,
                               .batch = 1};
    static expected_entry expected[GRID * GRID];
    int64_t offsets[GRID * GRID];
    random_source source = {4};
    for (int i = 0; i < GRID * GRID; ++i) {
        const int64_t row = (i % GRID * n + random_between(&source, 0, n - 1)) / GRID;
        const int64_t col = (i / GRID * n + random_between(&source, 0, n - 1)) / GRID;
        offsets[i] = 2 * (col * n + row);
        expected[i] = expect_entry(&call, (error_bound){0}, row, col, 0);
    }
    gemm_context *ctx = create_context();
    CHECK_OK(gemm_set_workspace_limit(ctx, limit));
    CHECK_OK(public_call(ctx, &call));
    CHECK(strstr(gemm_last_method(ctx), "failed") == NULL);
    for (int i = 0; i < GRID * GRID; ++i) {
        CHECK(within_bound(&expected[i], 0, c[offsets[i]]) &&
              within_bound(&expected[i], 1, c[offsets[i] + 1]));
    }
    gemm_destroy(ctx);
    free(a);
}

TEST(a_host_product_of_24_times_the_limit) {
    check_sampled_square(128, 32 << 10);
}

LABELLED_TEST(a_host_product_of_16384_within_512_mib, "large") {
    check_sampled_square(16384, 512 << 20);
}
