/* Checking and timing gemm_convert on device arrays. */
#include "core/error.h"
#include "core/sizes.h"
#include "measure.h"
#include "random.h"
#include "run/backend.h"
#include "timing.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

/* The source repeats this many random numbers. A prime, so that a misplaced block shows. */
enum { PERIOD = 65521, CHECKED_WINDOWS = 16 };

typedef struct {
    const bench_row *row;
    void *to, *from;
    uint64_t inputs[PERIOD], outputs[PERIOD]; /* room for any type */
} conversion_trial;

static char *source_of(const conversion_trial *t) {
    return (char *)t->from + t->row->offset * scalar_size(t->row->conversion->from);
}

static gemm_status fill_source(conversion_trial *t) {
    const gemm_type type = t->row->conversion->from;
    const int64_t size = scalar_size(type);
    const int64_t count = t->row->m;
    random_source random = {1};
    for (int64_t i = 0; i < PERIOD; ++i) {
        const double x = 10000 * random_normal(&random);
        if (type <= GEMM_TYPE_BF16) {
            store_scalar(type, t->inputs, i, x);
        } else {
            store_bits(type, t->inputs, i, (uint64_t)llround(x));
        }
    }
    TRY(gemm_copy(NULL, source_of(t), t->inputs, (size_t)(min64(count, PERIOD) * size)));
    for (int64_t done = PERIOD; done < count; done *= 2) {
        TRY(gemm_copy(NULL, source_of(t) + done * size, source_of(t),
                      (size_t)(min64(done, count - done) * size)));
    }
    return GEMM_SUCCESS;
}

static gemm_status convert_once(const void *argument) {
    const conversion_trial *t = argument;
    const bench_row *row = t->row;
    return gemm_convert(NULL, row->conversion->to, t->to, row->conversion->from, source_of(t), row->m,
                        row->rounding);
}

/* Windows from the first element to the last, against the scalar functions on the host. */
static gemm_status check_windows(conversion_trial *t, bool *right) {
    const conversion c = *t->row->conversion;
    const int64_t length = min64(t->row->m, PERIOD);
    const int64_t size = scalar_size(c.to);
    *right = true;
    for (int window = 0; window < CHECKED_WINDOWS; ++window) {
        const int64_t first = (t->row->m - length) * window / (CHECKED_WINDOWS - 1);
        TRY(gemm_copy(NULL, t->outputs, (char *)t->to + first * size, (size_t)(length * size)));
        for (int64_t i = 0; i < length; ++i) {
            const uint64_t input = load_bits(c.from, t->inputs, (first + i) % PERIOD);
            *right = *right &&
                     load_bits(c.to, t->outputs, i) == convert_bits(c.to, c.from, input, t->row->rounding);
        }
    }
    return GEMM_SUCCESS;
}

static gemm_status run_conversion(conversion_trial *t, double seconds, measurement *result) {
    const bench_row *row = t->row;
    const int64_t to_size = scalar_size(row->conversion->to);
    const int64_t from_size = scalar_size(row->conversion->from);
    TRY(gemm_malloc(NULL, &t->to, (size_t)(row->m * to_size)));
    TRY(gemm_malloc(NULL, &t->from, (size_t)((row->offset + row->m) * from_size)));
    TRY(fill_source(t));
    const double start = wall_seconds();
    TRY(convert_once(t));
    TRY(backend_synchronize(NULL));
    result->ours.seconds = wall_seconds() - start;
    TRY(check_windows(t, &result->right));
    TRY(seconds > 0 ? time_work(convert_once, t, seconds, &result->ours.seconds) : GEMM_SUCCESS);
    if (row->peer != PEER_NONE) {
        double rate;
        TRY(copy_rate(seconds, &rate));
        result->peer_name = "copy";
        result->peer.seconds = (double)(row->m * (to_size + from_size)) / rate;
    }
    return GEMM_SUCCESS;
}

gemm_status measure_conversion(const bench_row *row, double seconds, measurement *result) {
    static conversion_trial t;
    t.row = row;
    t.to = t.from = NULL;
    *result = (measurement){.ours = {NAN, NAN}, .peer = {NAN, NAN}, .peer_name = "none"};
    snprintf(result->method, sizeof result->method, "%s offset %" PRId64, rounding_names[row->rounding],
             row->offset);
    const gemm_status status = run_conversion(&t, seconds, result);
    gemm_free(NULL, t.to);
    gemm_free(NULL, t.from);
    return status;
}
