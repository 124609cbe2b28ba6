#include "timings.h"

#include "core/error.h"
#include "operands.h"
#include "run/backend.h"
#include "run/context.h"
#include "timing.h"
#include "ways.h"

#include <math.h>

#define WAY_SECONDS 0.7e-3
#define SQUARE_RATIO 1.5
/* A way that is predicted to take longer than this many times the choice is not tried as its rival. */
#define RIVAL_RATIO 3

typedef struct {
    gemm_context *ctx;
    const gemm_product *product;
} timed_call;

static gemm_status multiply(const void *argument) {
    const timed_call *call = argument;
    return gemm_multiply(call->ctx, call->product);
}

static gemm_status time_way(tuner *t, const gemm_device *device, const gemm_product *product,
                            const plan_settings *way, double duration, double *seconds) {
    const timed_call call = {t->ctx, product};
    t->ctx->device = device;
    t->ctx->settings = *way;
    /* The first call may load a kernel or grow the pool. */
    TRY(multiply(&call));
    TRY(backend_synchronize(NULL));
    return time_work(multiply, &call, duration, seconds);
}

/* Makes the arrays that the kind's cases are cut from. Release them whether or not this succeeds. */
static gemm_status create_arrays(tuner *t, const product_kind *kind, operands *x) {
    workload work = default_workload(kind->type);
    work.m = work.n = work.k =
        (int64_t)ceil(sqrt((double)t->limits.array_bytes / (double)element_size(kind->type)));
    work.beta = 1;
    TRY(create_operands(&work, x));
    for (int operand = A; operand < OPERANDS; ++operand) {
        t->limits.arrays[operand] = x->memory[operand];
    }
    return reset_c(x);
}

static gemm_status collect_case(tuner *t, const product_kind *kind, gemm_product product, double widest_ratio,
                                bool is_square) {
    static way_list list;
    const gemm_device *device = &t->fit->tunable->device;
    const gemm_problem problem = problem_of_case(&product, device);
    const plan_settings settings = settings_for(kind);
    list_ways(&problem, device, &settings, widest_ratio, &list);
    while (list.count > MOST_TIMED_WAYS) {
        --list.count;
        list.ways[random_between(&t->source, 0, list.count)] = list.ways[list.count];
    }
    double seconds[MOST_TIMED_WAYS];
    for (int i = 0; i < list.count; ++i) {
        TRY(time_way(t, device, &product, &list.ways[i], is_square ? t->square_seconds : WAY_SECONDS,
                     &seconds[i]));
    }
    add_case(t->fit, &problem, is_square, list.ways, seconds, list.count);
    return GEMM_SUCCESS;
}

/* The integer path wins most large cases, but the data that it rejects needs the right native kernel too. */
static gemm_status collect_squares(tuner *t, const product_kind *kind) {
    const gemm_device *device = &t->fit->tunable->device;
    const product_kind native = {.type = kind->type, .math = GEMM_MATH_NATIVE};
    TRY(collect_case(t, kind, tuning_square(kind, &t->limits, device), SQUARE_RATIO, true));
    return kind->math == GEMM_MATH_DEFAULT && scalar_size(kind->type) > 2
               ? collect_case(t, &native, tuning_square(&native, &t->limits, device), SQUARE_RATIO, true)
               : GEMM_SUCCESS;
}

static gemm_status collect_cases(tuner *t, const product_kind *kind, double widest_ratio, double deadline) {
    const gemm_device *device = &t->fit->tunable->device;
    TRY(t->square_seconds > 0 ? collect_squares(t, kind) : GEMM_SUCCESS);
    do {
        TRY(collect_case(t, kind, tuning_case(kind, &t->limits, device, &t->source), widest_ratio, false));
    } while (wall_seconds() < deadline);
    return GEMM_SUCCESS;
}

gemm_status collect_timings(tuner *t, const product_kind *kind, double widest_ratio, double deadline) {
    operands x;
    gemm_status status = create_arrays(t, kind, &x);
    status = status == GEMM_SUCCESS ? collect_cases(t, kind, widest_ratio, deadline) : status;
    release_operands(&x);
    return status;
}

static gemm_status compare_choices(tuner *t, const product_kind *kind, tuning_gain *gain) {
    static way_list list;
    const gemm_device *device = &t->fit->tunable->device;
    const gemm_product product = tuning_case(kind, &t->limits, device, &t->source);
    const gemm_problem problem = problem_of_case(&product, device);
    const plan_settings settings = settings_for(kind);
    double before;
    double after;
    TRY(time_way(t, t->untuned, &product, &settings, WAY_SECONDS, &before));
    TRY(time_way(t, device, &product, &settings, WAY_SECONDS, &after));
    double best = after;
    list_ways(&problem, device, &settings, RIVAL_RATIO, &list);
    for (int i = 0; i < list.count; ++i) {
        double seconds;
        TRY(time_way(t, device, &product, &list.ways[i], WAY_SECONDS, &seconds));
        best = fmin(best, seconds);
    }
    ++gain->cases;
    gain->log_gain += log(before / after);
    gain->excess_over_best += after / best - 1;
    return GEMM_SUCCESS;
}

gemm_status measure_gain(tuner *t, const product_kind *kind, int cases, double deadline, tuning_gain *gain) {
    operands x;
    *gain = (tuning_gain){0};
    gemm_status status = create_arrays(t, kind, &x);
    while (status == GEMM_SUCCESS &&
           (gain->cases == 0 || (gain->cases < cases && wall_seconds() < deadline))) {
        status = compare_choices(t, kind, gain);
    }
    release_operands(&x);
    return status;
}
