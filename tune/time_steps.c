/* The timing half of steps.h. */
#include "core/error.h"
#include "core/routines.h"
#include "operands.h"
#include "plan/factor.h"
#include "run/context.h"
#include "run/outcome.h"
#include "steps.h"
#include "timing.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define STEP_SECONDS 1e-3

/* The steps are cut from square arrays of this order. */
enum { ORDER = 4096 };

typedef struct {
    tuner *t;
    /* A is a well-conditioned triangle with a dominant diagonal. A leaf reads B and writes C, so it
     * can be repeated. */
    operands x;
    int32_t *pivots;
    step_timing timing;
    gemm_plan plan;
} step_bench;

static gemm_status run_step(const void *argument) {
    const step_bench *b = argument;
    const step_timing *s = &b->timing;
    return s->kind == STRUCTURED_STEP
               ? backend_structured((structured_step)s->step, &s->structured, b->t->ctx->device, NULL)
               : backend_factor((factor_step)s->step, &s->factor, &b->plan, b->x.memory[B], NULL);
}

static void draw_leaf(step_bench *b) {
    random_source *source = &b->t->source;
    const int64_t order = random_uniform(source) < 0.5 ? LEAF_ORDER : random_between(source, 1, LEAF_ORDER);
    const int64_t batch = random_uniform(source) < 0.3 ? random_log_uniform(source, ORDER) : 1;
    const int64_t n = random_log_uniform(source, (int64_t)ORDER * ORDER / 4 / order / batch);
    const gemm_problem p = {.type = b->x.call.type,
                            .m = order,
                            .n = n,
                            .k = order,
                            .batch = batch,
                            .a = {b->x.memory[A], .ld = ORDER},
                            .b = {b->x.memory[B], order, .stride = order * n},
                            .c = {b->x.memory[C], order, .stride = order * n},
                            .alpha = real_scalar(1)};
    b->timing = (step_timing){
        STRUCTURED_STEP, random_uniform(source) < 0.3 ? MULTIPLY_LEAF : SOLVE_LEAF,
        .structured = {p, .is_left = true, .is_lower = true,
                       .diagonal = random_uniform(source) < 0.3 ? DIAGONAL_ONES : DIAGONAL_STORED}};
}

static gemm_status draw_factor_step(step_bench *b) {
    random_source *source = &b->t->source;
    const factor_step step = (factor_step)random_between(source, FACTOR_PANEL, SWAP_ROWS);
    factor_problem x = {b->x.call.type, b->x.memory[C],  .cols = random_between(source, 1, WIDEST_PANEL),
                        .down = 1,      .across = ORDER, .pivots = {.pivots = b->pivots}};
    x.rows = step == FACTOR_CHOLESKY_LEAF ? x.cols : max64(x.cols, random_log_uniform(source, ORDER));
    x.pivots.count = x.cols;
    if (step == SWAP_ROWS) {
        static int32_t pivots[ORDER];
        x.pivots.count = random_between(source, 1, x.rows);
        x.cols = random_log_uniform(source, ORDER);
        for (int64_t i = 0; i < x.pivots.count; ++i) {
            pivots[i] = (int32_t)random_between(source, i + 1, x.rows);
        }
        TRY(gemm_copy(NULL, b->pivots, pivots, sizeof pivots));
    }
    b->timing = (step_timing){FACTOR_STEP, (int)step, .factor = x};
    b->plan = plan_factor_step(step, &x, b->t->ctx->device, INT32_MAX);
    /* The lower triangle of A is that of a positive definite matrix. */
    return gemm_copy(NULL, x.entries, b->x.memory[A], (size_t)(element_size(x.type) * ORDER * WIDEST_PANEL));
}

static void keep(step_timings *steps, const step_timing *timing) {
    if (steps->count < MOST_STEP_TIMINGS) {
        steps->timings[steps->count++] = *timing;
    }
}

/* The panels' mailboxes overwrite B, so the leaves come first. */
static gemm_status time_small_kernels(step_bench *b, double seconds, step_timings *steps) {
    for (const double start = wall_seconds(); wall_seconds() < start + seconds;) {
        if (wall_seconds() < start + seconds / 2) {
            draw_leaf(b);
        } else {
            TRY(draw_factor_step(b));
        }
        TRY(run_step(b));
        TRY(backend_synchronize(NULL));
        TRY(time_work(run_step, b, STEP_SECONDS, &b->timing.seconds));
        keep(steps, &b->timing);
    }
    return GEMM_SUCCESS;
}

static gemm_status collect_small_kernels(tuner *t, gemm_type type, double seconds, step_timings *steps) {
    workload work = default_workload(type);
    work.routine = GEMM_ROUTINE_TRMM;
    work.m = work.n = work.k = ORDER;
    step_bench b = {.t = t};
    gemm_status status = create_operands(&work, &b.x);
    status =
        status == GEMM_SUCCESS ? gemm_malloc(NULL, (void **)&b.pivots, ORDER * sizeof *b.pivots) : status;
    status = status == GEMM_SUCCESS ? time_small_kernels(&b, seconds, steps) : status;
    release_operands(&b.x);
    return first_failure(status, gemm_free(NULL, b.pivots));
}

static gemm_status multiply(const void *argument) {
    const tuner *t = argument;
    return gemm_multiply(t->ctx, t->product);
}

static gemm_status time_product(tuner *t, const gemm_product *product, plan_settings way, step_timing timing,
                                step_timings *steps) {
    t->product = product;
    t->ctx->settings = way;
    TRY(multiply(t));
    TRY(backend_synchronize(NULL));
    if (t->ctx->last.plan.method == GEMM_METHOD_INTEGER) {
        read_outcome(&t->ctx->last.receipt, &timing.outcome);
    }
    TRY(time_work(multiply, t, STEP_SECONDS, &timing.seconds));
    timing.structured.p = problem_of_case(product, t->ctx->device);
    if (timing.kind != HARD_PRODUCT || (timing.outcome.moduli > 0 && timing.outcome.native_tiles == 0)) {
        keep(steps, &timing);
    }
    return GEMM_SUCCESS;
}

/* Lognormal data has outliers, and the wider kinds have entries to repair. A tiny product times the host. */
static gemm_status time_products(tuner *t, const operands *x, double seconds, step_timings *steps) {
    const plan_settings usual = settings_for(&product_kinds[0]);
    for (const double deadline = wall_seconds() + seconds; wall_seconds() < deadline;) {
        gemm_product product = x->call;
        product.m = random_between(&t->source, ORDER / 4, ORDER);
        product.n = random_between(&t->source, ORDER / 4, ORDER);
        product.k = random_between(&t->source, ORDER / 8, ORDER);
        TRY(time_product(t, &product, usual, (step_timing){.kind = HARD_PRODUCT}, steps));
    }
    gemm_product tiny = x->call;
    tiny.m = tiny.n = 1;
    for (int64_t slices = 1; slices <= 2; ++slices) {
        plan_settings way = usual;
        way.forced_slices = slices;
        tiny.k = slices * slices * 8;
        TRY(time_product(t, &tiny, way, (step_timing){.kind = slices == 1 ? ONE_LAUNCH : SPLIT_LAUNCH},
                         steps));
    }
    return GEMM_SUCCESS;
}

static gemm_status collect_products(tuner *t, gemm_type type, const data_family *data, double seconds,
                                    step_timings *steps) {
    workload work = default_workload(type);
    work.m = work.n = work.k = ORDER;
    work.data = data;
    operands x;
    gemm_status status = create_operands(&work, &x);
    status = status == GEMM_SUCCESS ? time_products(t, &x, seconds, steps) : status;
    release_operands(&x);
    return status;
}

gemm_status collect_steps(tuner *t, double seconds, step_timings *steps) {
    for (gemm_type type = GEMM_TYPE_COMPLEX_F64; type <= GEMM_TYPE_F32; ++type) {
        TRY(collect_small_kernels(t, type, seconds / 6, steps));
        for (const data_family *data = families; data->name != NULL; ++data) {
            if (strncmp(data->name, "lognormal", strlen("lognormal")) == 0) {
                TRY(collect_products(t, type, data, seconds / 36, steps));
            }
        }
    }
    return GEMM_SUCCESS;
}
