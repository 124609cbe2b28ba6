/* gemm_convert on device arrays, against a copy of as many bytes. The source is array A, and the result C. */
#include "core/error.h"
#include "core/sizes.h"
#include "trial.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

/* The source repeats this many random numbers. It is a prime, so that a misplaced block shows. */
enum { PERIOD = 65521, CHECKED_WINDOWS = 16 };

/* These have room for any type. */
static uint64_t inputs[PERIOD], outputs[PERIOD];

static char *source_of(const trial *t) {
    return (char *)t->x.memory[A] + t->row->work.offset * scalar_size(t->row->conversion->from);
}

static gemm_status fill_source(trial *t) {
    const gemm_type type = t->row->conversion->from;
    const int64_t size = scalar_size(type);
    const int64_t count = t->row->work.m;
    random_source random = {1};
    for (int64_t i = 0; i < PERIOD; ++i) {
        const double x = 10000 * random_normal(&random);
        if (type <= GEMM_TYPE_BF16) {
            store_scalar(type, inputs, i, x);
        } else {
            store_bits(type, inputs, i, (uint64_t)llround(x));
        }
    }
    TRY(gemm_copy(NULL, source_of(t), inputs, (size_t)(min64(count, PERIOD) * size)));
    for (int64_t done = PERIOD; done < count; done *= 2) {
        TRY(gemm_copy(NULL, source_of(t) + done * size, source_of(t),
                      (size_t)(min64(done, count - done) * size)));
    }
    return GEMM_SUCCESS;
}

static gemm_status convert_once(const void *argument) {
    const trial *t = argument;
    const bench_row *row = t->row;
    return gemm_convert(NULL, row->conversion->to, t->x.memory[C], row->conversion->from, source_of(t),
                        row->work.m, row->rounding);
}

/* Checks windows from the first element to the last against the scalar functions on the host. */
static gemm_status check_windows(trial *t, bool *right) {
    const conversion c = *t->row->conversion;
    const int64_t length = min64(t->row->work.m, PERIOD);
    const int64_t size = scalar_size(c.to);
    *right = true;
    for (int window = 0; window < CHECKED_WINDOWS; ++window) {
        const int64_t first = (t->row->work.m - length) * window / (CHECKED_WINDOWS - 1);
        TRY(gemm_copy(NULL, outputs, (char *)t->x.memory[C] + first * size, (size_t)(length * size)));
        for (int64_t i = 0; i < length; ++i) {
            const uint64_t input = load_bits(c.from, inputs, (first + i) % PERIOD);
            *right =
                *right && load_bits(c.to, outputs, i) == convert_bits(c.to, c.from, input, t->row->rounding);
        }
    }
    return GEMM_SUCCESS;
}

gemm_status measure_conversion(trial *t) {
    const workload *work = &t->row->work;
    const int64_t to_size = scalar_size(t->row->conversion->to);
    const int64_t from_size = scalar_size(t->row->conversion->from);
    snprintf(t->ran_as, sizeof t->ran_as, "%s offset %" PRId64, rounding_names[t->row->rounding],
             work->offset);
    TRY(gemm_malloc(NULL, &t->x.memory[C], (size_t)(work->m * to_size)));
    TRY(gemm_malloc(NULL, &t->x.memory[A], (size_t)((work->offset + work->m) * from_size)));
    TRY(fill_source(t));
    TRY(time_first_call(convert_once, t, wall_seconds(), &t->ours.seconds));
    TRY(check_windows(t, &t->ours.error.within_bound));
    TRY(t->seconds > 0 ? time_work(convert_once, t, t->seconds, &t->ours.seconds) : GEMM_SUCCESS);
    return t->row->peer != PEER_NONE ? compare_with_copy(t, (double)(work->m * (to_size + from_size)))
                                     : GEMM_SUCCESS;
}
