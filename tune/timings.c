#include "timings.h"

#include "core/error.h"
#include "operands.h"
#include "run/backend.h"
#include "run/context.h"
#include "timing.h"

#include <math.h>

#define WAY_SECONDS 0.7e-3
/* A way is timed only if it is predicted to take at most this many times as long as the planner's choice. */
#define WIDEST_RATIO_OF_SQUARES 1.5
#define WIDEST_RATIO_OF_NEW_SHAPES 3

static gemm_status multiply(const void *argument) {
    const tuner *t = argument;
    return gemm_multiply(t->ctx, t->product);
}

static gemm_status time_way(tuner *t, const gemm_device *device, const gemm_product *product,
                            const plan_settings *way, double duration, double *seconds) {
    t->product = product;
    t->ctx->device = device;
    t->ctx->settings = *way;
    /* The first call may load a kernel or grow the pool. */
    TRY(multiply(t));
    TRY(backend_synchronize(NULL));
    return time_work(multiply, t, duration, seconds);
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
    const gemm_device *device = &t->fit->tunable->device;
    const gemm_problem problem = problem_of_case(&product, device);
    way_list *list = ways_of_case(kind, &product, device, widest_ratio);
    while (list->count > MOST_TIMED_WAYS) {
        --list->count;
        list->ways[random_between(&t->source, 0, list->count)] = list->ways[list->count];
    }
    double seconds[MOST_TIMED_WAYS];
    for (int i = 0; i < list->count; ++i) {
        TRY(time_way(t, device, &product, &list->ways[i], is_square ? t->square_seconds : WAY_SECONDS,
                     &seconds[i]));
    }
    add_case(t->fit, &problem, is_square, list->ways, seconds, list->count);
    return GEMM_SUCCESS;
}

static gemm_status collect_square(tuner *t, const product_kind *kind) {
    const gemm_product square = tuning_square(kind, &t->limits, &t->fit->tunable->device);
    return collect_case(t, kind, square, WIDEST_RATIO_OF_SQUARES, true);
}

static gemm_status collect_cases(tuner *t, const product_kind *kind, double widest_ratio, double deadline) {
    TRY(t->square_seconds > 0 ? collect_square(t, kind) : GEMM_SUCCESS);
    /* The integer path wins most squares, but the data that it rejects needs the right native kernel too. */
    if (t->square_seconds > 0 && kind->math == GEMM_MATH_DEFAULT && scalar_size(kind->type) > 2) {
        TRY(collect_square(t, &(product_kind){.type = kind->type, .math = GEMM_MATH_NATIVE}));
    }
    do {
        const gemm_product product = tuning_case(kind, &t->limits, &t->fit->tunable->device, &t->source);
        TRY(collect_case(t, kind, product, widest_ratio, false));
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
    const gemm_device *device = &t->fit->tunable->device;
    const gemm_product product = tuning_case(kind, &t->limits, device, &t->source);
    const plan_settings settings = settings_for(kind);
    double before;
    double after;
    TRY(time_way(t, t->untuned, &product, &settings, WAY_SECONDS, &before));
    TRY(time_way(t, device, &product, &settings, WAY_SECONDS, &after));
    double best = after;
    const way_list *list = ways_of_case(kind, &product, device, WIDEST_RATIO_OF_NEW_SHAPES);
    for (int i = 0; i < list->count; ++i) {
        double seconds;
        TRY(time_way(t, device, &product, &list->ways[i], WAY_SECONDS, &seconds));
        best = fmin(best, seconds);
    }
    ++gain->cases;
    gain->log_gain += log(before / after);
    gain->excess_over_best += after / best - 1;
    return GEMM_SUCCESS;
}

gemm_status measure_gain(tuner *t, const product_kind *kind, int cases, double deadline, tuning_gain *gain) {
    operands x;
    gemm_status status = create_arrays(t, kind, &x);
    while (status == GEMM_SUCCESS && gain->cases < cases && (gain->cases == 0 || wall_seconds() < deadline)) {
        status = compare_choices(t, kind, gain);
    }
    release_operands(&x);
    return status;
}
