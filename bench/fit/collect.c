/* crossgemm-collect CSV SECONDS RATIO: times each of the benchmark's cases in every way that might be the
 * best, and in the vendor's BLAS. It checks no result. */
#include "api/call.h"
#include "core/error.h"
#include "operands.h"
#include "peer.h"
#include "run/context.h"
#include "samples.h"
#include "timing.h"

#include <math.h>
#include <stdlib.h>

/* Each way runs for so long, unless it is predicted to take more than so many times the best. */
static double way_seconds, widest_ratio;

enum { ARRAY_SIDE = 1 << 15, MOST_WAYS = 256 };

typedef struct {
    gemm_context *ctx;
    gemm_product call;
    timing ways[MOST_WAYS];
    int way_count;
    double best_seconds;
} collection;

static gemm_status run_ours(const void *argument) {
    const collection *c = argument;
    return gemm_multiply(c->ctx, &c->call);
}

static gemm_status run_peer(const void *argument) {
    const collection *c = argument;
    return peer_blas_multiply(&c->call, c->ctx->settings.math == GEMM_MATH_TF32);
}

static gemm_status record(collection *c, timing t) {
    settings_of(&t, c->ctx->device, &c->ctx->settings);
    timed_work *work = t.way == WAY_PEER ? run_peer : run_ours;
    double seconds;
    TRY(work(c));
    TRY(backend_synchronize(NULL));
    TRY(time_work(work, c, way_seconds, &seconds));
    t.nanoseconds = llround(1e9 * seconds);
    print_timing(&t);
    return GEMM_SUCCESS;
}

/* Lets the planner settle whatever the way leaves free. */
static void add_way(collection *c, timing t) {
    plan_settings settings;
    const gemm_problem problem = normalise(&c->call, c->ctx->device->index).x.p;
    if (!settings_of(&t, c->ctx->device, &settings)) {
        return;
    }
    const gemm_plan plan = plan_product(&problem, c->ctx->device, &settings);
    const bool is_followed =
        t.way < 0 ? plan.method == settings.forced_method : plan.tiling == settings.forced_tiling;
    t.slices = plan.split.from.m + plan.split.from.n > 0 ? 0 : plan.split.slices;
    t.k_workers = 1 << plan.sharing.log2_workers;
    t.packing = plan.packs[0] ? 1 : -1;
    bool is_new = is_followed && plan.seconds <= widest_ratio * c->best_seconds && c->way_count < MOST_WAYS;
    for (int i = 0; i < c->way_count; ++i) {
        is_new = is_new && memcmp(&c->ways[i], &t, sizeof t) != 0;
    }
    if (is_new) {
        c->ways[c->way_count++] = t;
    }
}

static void add_variants(collection *c, timing t) {
    for (int variant = 0; variant < 4; ++variant) {
        t.slices = variant % 2;
        t.packing = variant < 2 ? -1 : 1;
        t.k_workers = variant == 3;
        add_way(c, t);
    }
}

static gemm_status collect_row(gemm_context *ctx, const bench_row *row, char *const arrays[OPERANDS]) {
    timing t = {.type = row->type,
                .math = row->math == GEMM_MATH_DEFAULT ? GEMM_MATH_NATIVE : row->math,
                .op_a = row->op_a,
                .op_b = row->op_b,
                .m = row->m,
                .n = row->n,
                .k = row->k,
                .batch = row->batch,
                .beta = beta_of(row) != 0,
                .pad = row->pad,
                .offset = row->offset,
                .way = WAY_PLANNED};
    collection c = {.ctx = ctx, .call = product_of(&t, arrays)};
    const int64_t elements =
        max64(c.call.stride_a, max64(c.call.stride_b, c.call.stride_c)) * row->batch + row->offset;
    if (elements > (int64_t)ARRAY_SIDE * ARRAY_SIDE * 4 / element_size(result_type(row->type))) {
        return GEMM_SUCCESS;
    }
    TRY(record(&c, t));
    c.best_seconds = ctx->last.plan.seconds;
    t.way = WAY_PEER;
    TRY(peer_blas_name != NULL ? record(&c, t) : GEMM_SUCCESS);
    t.way = WAY_INTEGER;
    add_way(&c, t);
    for (t.way = WAY_WARPGROUP, t.tile_m = 64; t.tile_m <= 256; t.tile_m += 64) {
        for (t.tile_n = 128; t.tile_n <= 256; t.tile_n *= 2) {
            add_variants(&c, t);
        }
    }
    for (const gemm_tiling *x = ctx->device->tilings; x < ctx->device->tilings + ctx->device->tiling_count;
         ++x) {
        t.way = x->kind;
        t.tile_m = x->m;
        t.tile_n = x->n;
        t.tile_k = x->k;
        t.stages = x->stages;
        add_variants(&c, t);
    }
    for (int i = 0; i < c.way_count; ++i) {
        TRY(record(&c, c.ways[i]));
    }
    return GEMM_SUCCESS;
}

/* All cases of a type share three arrays of 4 GiB, since making their own would take most of the time. */
static gemm_status collect(const char *path) {
    bench_row *rows = NULL;
    int count;
    gemm_context *ctx;
    operands by_type[GEMM_TYPE_BF16 + 1] = {0};
    TRY(gemm_create(&ctx, -1));
    gemm_status status = read_csv(path, default_row(), &rows, &count);
    for (int i = 0; status == GEMM_SUCCESS && i < count; ++i) {
        operands *x = &by_type[rows[i].type];
        if (x->call.c == NULL) {
            bench_row large = default_row();
            large.type = rows[i].type;
            large.m = large.n = large.k = ARRAY_SIDE / 2;
            large.batch = 16 / element_size(result_type(large.type));
            large.beta = 1;
            status = create_operands(&large, x);
            status = status == GEMM_SUCCESS ? reset_c(x) : status;
        }
        status = status == GEMM_SUCCESS
                     ? collect_row(ctx, &rows[i], (char *const[]){x->memory[A], x->memory[B], x->memory[C]})
                     : status;
        fflush(stdout);
    }
    free(rows);
    return status;
}

int main(int argc, char **argv) {
    if (argc == 4 && parse_number("seconds", argv[2], &way_seconds) == GEMM_SUCCESS &&
        parse_number("ratio", argv[3], &widest_ratio) == GEMM_SUCCESS && collect(argv[1]) == GEMM_SUCCESS) {
        return EXIT_SUCCESS;
    }
    fprintf(stderr, "crossgemm-collect: %s\n",
            argc == 4 ? gemm_last_error() : "it takes a CSV file of cases, seconds and a ratio");
    return EXIT_FAILURE;
}
