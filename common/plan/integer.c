/* The integer path's plans: for a product, and for an operand that is prepared. */
#include "core/fixed_point.h"
#include "core/sizes.h"
#include "core/types.h"
#include "cost.h"
#include "integer_chunks.h"
#include "integer_workspace.h"

#include <math.h>

/* Gives the fewest moduli that hold vectors with norms of 2^bits. */
static int moduli_for(const gemm_problem *p, int bits) {
    static const int moduli[2][INTEGER_MOST_MODULI] = {REAL_MODULI, COMPLEX_MODULI};
    int count = 0;
    for (double product = 1; largest_norm(product, p->k) < ldexp(1, bits); ++count) {
        product *= moduli[type_parts(p->type) - 1][count];
    }
    return count;
}

/* Guessed scales serve dense data with the fewest moduli, and measuring it takes f64 arithmetic. */
static bool may_guess(const gemm_problem *p, const gemm_device *device, const plan_settings *settings,
                      int moduli) {
    return p->k >= INTEGER_LEAST_GUESSED_K && p->terms == ALL_TERMS && moduli <= least_moduli(p->type) &&
           settings->least_level == 0 && !settings->skips_guesses && !has_slow_f64(device);
}

static integer_task task_of(const gemm_problem *p, const gemm_device *device, const plan_settings *settings) {
    const bool is_reproducible = settings->math == GEMM_MATH_REPRODUCIBLE;
    const bool is_normwise = is_reproducible || settings->math == GEMM_MATH_NORMWISE;
    const int moduli =
        is_normwise ? moduli_for(p, norm_bits(p->type, p->k, settings->tolerance)) : least_moduli(p->type);
    /* REPRODUCIBLE cannot mirror: a sum that underflowed to zero could get the wrong sign in its image. */
    return (integer_task){.p = p,
                          .device = device,
                          .moduli = moduli,
                          .certifies = !is_normwise && !settings->skips_certificate,
                          .may_guess = !is_reproducible && may_guess(p, device, settings, moduli),
                          .forced_strip_width = settings->forced_strip_width,
                          .survey_passes = is_reproducible ? 2 : 1,
                          .shares_planes = problem_is_gram(p),
                          .mirrors = problem_is_gram(p) && p->fill == GEMM_FULL && !is_reproducible};
}

/* Native tiles may split k, with their sums in the scratch memory, but not for the last wave alone. A batch
 * is never split. */
static gemm_plan plan_native_tiles(const chunk_shape *chunk, const integer_layout *layout,
                                   int64_t forced_slices) {
    plan_settings settings = {.math = GEMM_MATH_NATIVE,
                              .forced_method = GEMM_METHOD_TILED,
                              .forced_slices = layout->members > 1 ? 1 : forced_slices};
    /* The kernel is launched over whole listed tiles, so its waves are those of a C that is rounded up to
     * them. A side within one tile is left alone, since most of that tile may be empty. */
    gemm_problem covered = chunk->p;
    covered.terms = ALL_TERMS;
    covered.m = covered.m > INTEGER_TILE ? round_up64(covered.m, INTEGER_TILE) : covered.m;
    covered.n = covered.n > INTEGER_TILE ? round_up64(covered.n, INTEGER_TILE) : covered.n;
    /* The slices' sums still take only the room of the true C. */
    settings.workspace_limit = (int64_t)((double)layout->scratch_bytes * (double)(covered.m * covered.n) /
                                         (double)(chunk->p.m * chunk->p.n));
    const gemm_plan plan = plan_from_table(&covered, chunk->device, &settings);
    settings.forced_slices = 1;
    return plan.split.from.m + plan.split.from.n == 0 ? plan
                                                      : plan_from_table(&covered, chunk->device, &settings);
}

/* Changes the prices so that the device makes no choice that the mode or the workspace rules out. */
static void limit_prices(integer_layout *chunk, const gemm_problem *p, const plan_settings *settings,
                         bool demanded) {
    integer_prices *prices = &chunk->prices;
    prices->avoids_native = demanded;
    if (demanded) {
        prices->short_k = 0;
        prices->sparse_term_k = 0;
    }
    if (settings->math == GEMM_MATH_REPRODUCIBLE || settings->skips_lists) {
        prices->few_terms = 0;
    }
    const int64_t room = min64(chunk->scratch_bytes_of_vector[0], chunk->scratch_bytes_of_vector[1]);
    while (list_bytes(prices->few_terms, type_parts(p->type)) > room) {
        --prices->few_terms;
    }
}

static bool path_serves(const gemm_problem *p, const gemm_device *device, bool demanded) {
    /* With a very short k, the certificate allows almost no error, and would reject most data. */
    return scalar_size(p->type) != 2 && p->k <= INTEGER_LONGEST_K && (demanded || p->k >= 64) &&
           !is_barred(device, GEMM_METHOD_INTEGER) && !failures_of(device, p->type)->integer;
}

/* Adds to a plan that has its chunk all that follows from that. */
static gemm_plan completed(gemm_plan plan, const integer_task *task, const plan_settings *settings,
                           bool demanded) {
    integer_layout *chunk = &plan.integer;
    const chunk_shape largest = shape_of(task, chunk, chunk->m == task->p->m);
    const gemm_plan native = plan_native_tiles(&largest, chunk, settings->forced_slices);
    chunk->prices = prices_of(task, &largest, &native);
    limit_prices(chunk, task->p, settings, demanded);
    chunk->unsigned_residues = int8_kernel_of(task->device).is_unsigned;
    chunk->guesses = guesses_scales(task, &largest);
    chunk->avoids_f64 = has_slow_f64(task->device);
    chunk->least_level = task->certifies ? settings->least_level : 0;
    plan.tiling = native.tiling;
    plan.split = native.split;
    plan.workspace_bytes = chunk->bytes;
    if (!demanded && task->certifies) {
        gemm_plan rejected = native;
        rejected.seconds *= (double)with_mean_k(task->p, INTEGER_TILE).k / (double)task->p->k;
        plan.rejection_seconds = fmax(0, rejected_seconds(task, &largest, &rejected) - plan.seconds);
    }
    return plan;
}

/* An encoding of another mode or tolerance has other scales. A Gram product encodes only once anyway. */
static bool suits(const prepared_encoding *encoding, const integer_task *task,
                  const plan_settings *settings) {
    if (encoding == NULL || task->shares_planes || !fits_one_chunk(task->p)) {
        return false;
    }
    const integer_layout *made = &encoding->plan.integer;
    return made->certifies == task->certifies && made->least_moduli == task->moduli &&
           made->unsigned_residues == int8_kernel_of(task->device).is_unsigned &&
           encoding->plan.reproducible_bits == reproducible_bits_of(task->p, settings);
}

/* The time is infinite if no encoding suits the product, or if it does not fit the workspace as one chunk. */
static gemm_plan plan_with_prepared(integer_task task, const plan_settings *settings, bool demanded) {
    gemm_plan plan = {.method = GEMM_METHOD_INTEGER, .seconds = INFINITY};
    for (int side = 0; side < 2; ++side) {
        task.is_prepared[side] = suits(settings->prepared[side], &task, settings);
    }
    if (!task.is_prepared[0] && !task.is_prepared[1]) {
        return plan;
    }
    plan = fastest_chunks(&task, settings->workspace_limit, INFINITY);
    if (isinf(plan.seconds)) {
        return plan;
    }
    plan = completed(plan, &task, settings, demanded);
    int32_t *few_terms = &plan.integer.prices.few_terms;
    for (int side = 0; side < 2; ++side) {
        if (task.is_prepared[side]) {
            plan.prepared[side] = settings->prepared[side];
            /* The vectors that were found sparse have no planes, so the index lists must hold them. */
            *few_terms = (int32_t)max64(*few_terms, plan.prepared[side]->plan.integer.prices.few_terms);
        }
    }
    return plan;
}

bool plan_encoding(const gemm_problem *p, const gemm_device *device, const plan_settings *settings,
                   prepared_encoding *encoding) {
    if (device->is_host || !allows_integers(settings) ||
        !path_serves(p, device, demands_integers(settings)) || !fits_one_chunk(p)) {
        return false;
    }
    integer_task task = task_of(p, device, settings);
    task.is_prepared[0] = true;
    const gemm_plan product =
        completed((gemm_plan){.integer = whole_chunk(&task)}, &task, settings, demands_integers(settings));
    /* short_k stays 0, since a later product may want the planes of any panel. */
    integer_layout own = {.m = p->m,
                          .k = p->k,
                          .cut_side = 1,
                          .members = 1,
                          .least_moduli = task.moduli,
                          .certifies = task.certifies,
                          .unsigned_residues = product.integer.unsigned_residues,
                          .avoids_f64 = product.integer.avoids_f64,
                          .planes = product.integer.planes,
                          .prices = {.few_terms = product.integer.prices.few_terms, .avoids_native = true}};
    task.is_prepared[0] = false;
    encoding->certificate_planes = lay_out_encoding(&own, &task);
    own.k = product.integer.k;
    encoding->plan = (gemm_plan){.device = device,
                                 .method = GEMM_METHOD_INTEGER,
                                 .integer = own,
                                 .reproducible_bits = reproducible_bits_of(p, settings),
                                 .workspace_bytes = own.bytes};
    return own.bytes <= LARGEST_WORKSPACE;
}

gemm_plan plan_integer(const gemm_problem *p, const gemm_device *device, const plan_settings *settings,
                       double seconds_to_beat) {
    gemm_plan plan = {.method = GEMM_METHOD_INTEGER, .seconds = INFINITY};
    const bool demanded = isinf(seconds_to_beat);
    if (!path_serves(p, device, demanded)) {
        return plan;
    }
    if (p->k == 0) {
        plan.seconds = plan_native(p, device, settings).seconds;
        return plan;
    }
    const integer_task task = task_of(p, device, settings);
    if (settings->prepared[0] != NULL || settings->prepared[1] != NULL) {
        const gemm_plan prepared = plan_with_prepared(task, settings, demanded);
        if (prepared.seconds < seconds_to_beat) {
            return prepared;
        }
    }
    plan = fastest_chunks(&task, settings->workspace_limit, seconds_to_beat);
    return isinf(plan.seconds) ? plan : completed(plan, &task, settings, demanded);
}
