/* The search for the fastest row of the tile table, and for the best way to split its k. */
#include "cost.h"

#include <math.h>

/* The direct kernel counts in 32 bits. */
enum { MOST_COUNTED = 1 << 30 };

bool tiling_runs(const gemm_tiling *tiling, gemm_type type, const gemm_device *device) {
    return tiling->type == (type == GEMM_TYPE_BF16 ? GEMM_TYPE_F16 : type) &&
           tiling->first_arch <= device->arch && device->arch <= tiling->last_arch &&
           pipeline_bytes(tiling) <= device->shared_bytes;
}

bool tiling_serves(const gemm_tiling *tiling, gemm_type type, gemm_math math, const gemm_device *device) {
    return tiling_runs(tiling, type, device) && (tiling->kind != TILING_TF32 || math == GEMM_MATH_TF32) &&
           (tiling->kind != TILING_3M || math == GEMM_MATH_FAST) &&
           (tiling->kind <= TILING_TF32 || !is_barred(device, tiling_method(tiling)));
}

gemm_method tiling_method(const gemm_tiling *tiling) {
    return TILING_IS_DIRECT(*tiling)   ? GEMM_METHOD_DIRECT
           : tiling->kind == TILING_3M ? GEMM_METHOD_3M
                                       : GEMM_METHOD_TILED;
}

typedef struct {
    const gemm_problem *p;
    const gemm_device *device;
    const plan_settings *settings;
    gemm_plan best;
} search;

/* The direct kernel is launched over all of C, whatever the fill. */
static int64_t launched_tiles(const gemm_problem *p, const gemm_tiling *tiling) {
    return ceil_div(p->m, tiling->m) * ceil_div(p->n, tiling->n) * p->batch;
}

static bool is_eligible(const search *s, const gemm_tiling *tiling) {
    const gemm_problem *p = s->p;
    const gemm_method forced = s->settings->forced_method;
    const failed_kernels *failed = failures_of(s->device, p->type);
    if ((p->k > 0 ? failed->multiplying : failed->scaling)[tiling - s->device->tilings]) {
        return false;
    }
    return (s->settings->forced_tiling == NULL || s->settings->forced_tiling == tiling) &&
           tiling_serves(tiling, p->type, s->settings->math, s->device) &&
           (forced == GEMM_METHOD_NONE || forced == tiling_method(tiling)) &&
           (!TILING_IS_DIRECT(*tiling) ||
            (p->k > 0 && (p->m | p->n | p->k | launched_tiles(p, tiling)) < MOST_COUNTED));
}

typedef struct {
    const gemm_tiling *tiling;
    k_sharing sharing;
} kernel_choice;

static void keep_if_faster(search *s, kernel_choice kernel, gemm_split split, int64_t bytes, double seconds) {
    if (seconds < s->best.seconds) {
        s->best.method = tiling_method(kernel.tiling);
        s->best.tf32 = kernel.tiling->kind == TILING_TF32;
        s->best.tiling = kernel.tiling;
        s->best.sharing = kernel.sharing;
        s->best.split = split;
        s->best.workspace_bytes = bytes;
        s->best.seconds = seconds;
    }
}

/* Tries split-k on `p`, the part of the product that starts at `from`. The rest takes `before` seconds. */
static void try_slices(search *s, kernel_choice kernel, const gemm_problem *p, int64_t wanted,
                       problem_extent from, double before) {
    const int64_t slice_k =
        round_up64(ceil_div(p->k, wanted), kernel.tiling->k << kernel.sharing.log2_workers);
    const int64_t slices = ceil_div(p->k, slice_k);
    const double bytes = slice_bytes(p, slices);
    if (slices > 1 && bytes <= (double)s->settings->workspace_limit) {
        const double seconds = before +
                               kernel_seconds(p, s->device, kernel.tiling, kernel.sharing, slices, slice_k) +
                               reduce_seconds(p, s->device, slices);
        keep_if_faster(s, kernel, (gemm_split){slices, slice_k, from}, (int64_t)bytes,
                       split_call_seconds(s->device, seconds));
    }
}

static void try_last_wave(search *s, kernel_choice kernel) {
    const gemm_problem *p = s->p;
    const gemm_tiling *tiling = kernel.tiling;
    const problem_extent from = last_wave_start(p, tiling->m, tiling->n, s->device->compute_units);
    if (from.m + from.n == 0) {
        return;
    }
    const problem_extent all = {p->m, p->n, p->k, 1};
    const gemm_problem first = problem_before(p, from);
    const gemm_problem rest = subproblem(p, from, all);
    const double before =
        LAST_WAVE_MARGIN * kernel_seconds(&first, s->device, tiling, kernel.sharing, 1, p->k);
    const int64_t at_once = s->device->compute_units * resident_blocks(tiling, s->device);
    try_slices(s, kernel, &rest, max64(1, at_once / count_tiles(&rest, tiling)), from, before);
}

static void try_kernel(search *s, kernel_choice kernel) {
    const gemm_problem *p = s->p;
    const gemm_device *device = s->device;
    const int64_t forced = s->settings->forced_slices;
    if (p->terms != ALL_TERMS && !TILING_IS_DIRECT(*kernel.tiling)) {
        keep_if_faster(s, kernel, (gemm_split){1, p->k, {0}}, 0,
                       triangular_seconds(p, device, kernel.tiling));
        return;
    }
    if (forced > 1 && p->k > 0) {
        try_slices(s, kernel, p, forced, (problem_extent){0}, 0);
        return;
    }
    keep_if_faster(s, kernel, (gemm_split){1, p->k, {0}}, 0,
                   kernel_seconds(p, device, kernel.tiling, kernel.sharing, 1, p->k));
    if (forced == 1 || s->best.seconds <= MICROSECOND * device->costs->enqueue_split_us ||
        p->k <= kernel.tiling->k << kernel.sharing.log2_workers) {
        return;
    }
    /* Only numbers of slices that make whole waves can win: those that give each compute unit one block, or
     * fill it once, twice or three times. */
    const int64_t tiles = count_tiles(p, kernel.tiling);
    const int64_t one_block_each =
        (int64_t)device->compute_units * tiles_in_block(kernel.tiling, device, kernel.sharing);
    const int64_t resident = resident_blocks(kernel.tiling, device);
    const bool direct = TILING_IS_DIRECT(*kernel.tiling);
    const int64_t goals[] = {resident > 1 ? one_block_each : 0, one_block_each * resident,
                             direct ? 0 : 2 * one_block_each * resident,
                             resident > 1 ? 0 : 3 * one_block_each};
    for (size_t i = 0; i < sizeof goals / sizeof *goals; ++i) {
        const int64_t slices = goals[i] / tiles;
        if (slices > 1) {
            try_slices(s, kernel, p, slices, (problem_extent){0}, 0);
        }
    }
    if (!direct) {
        try_last_wave(s, kernel);
    }
}

/* The more lanes share k, the fewer are left to read neighbouring rows, and loads stop coalescing. */
static bool reads_whole_sectors(const search *s, kernel_choice kernel) {
    const int64_t tiles = max64(ceil_div(s->p->m, kernel.tiling->m), ceil_div(s->p->n, kernel.tiling->n));
    return kernel.tiling->kind == TILING_WARP || kernel.sharing.adjacent ||
           tiles_in_block(kernel.tiling, s->device, kernel.sharing) >=
               min64(tiles, 64 / element_size(s->p->type));
}

static void try_direct(search *s, const gemm_tiling *tiling) {
    const gemm_problem *p = s->p;
    const int forced = s->settings->forced_k_workers;
    const bool adjacent = p->m >= p->n ? p->a.transposed : !p->b.transposed;
    for (kernel_choice kernel = {tiling, {0, adjacent}};
         tiles_in_block(tiling, s->device, kernel.sharing) > 0; ++kernel.sharing.log2_workers) {
        const int workers = 1 << kernel.sharing.log2_workers;
        if (forced > 0 ? workers == forced
                       : workers == 1 ||
                             ((int64_t)tiling->k * workers < 2 * p->k && reads_whole_sectors(s, kernel))) {
            try_kernel(s, kernel);
        }
    }
}

static gemm_plan search_table(const gemm_problem *p, const gemm_device *device,
                              const plan_settings *settings) {
    search s = {p, device, settings, {.seconds = INFINITY}};
    /* The smallest tiles come first, so the search ends early for a product that launch overhead limits. */
    for (int row = device->tiling_count - 1;
         row >= 0 && s.best.seconds > MICROSECOND * device->costs->enqueue_us; --row) {
        const gemm_tiling *tiling = &device->tilings[row];
        if (!is_eligible(&s, tiling) || least_seconds(p, device, tiling) >= s.best.seconds) {
            continue;
        }
        if (TILING_IS_DIRECT(*tiling)) {
            try_direct(&s, tiling);
        } else {
            try_kernel(&s, (kernel_choice){tiling, {0}});
        }
    }
    return s.best;
}

gemm_plan plan_from_table(const gemm_problem *p, const gemm_device *device, const plan_settings *settings) {
    const gemm_plan forced = search_table(p, device, settings);
    const plan_settings unforced = {.math = settings->math, .workspace_limit = settings->workspace_limit};
    return isinf(forced.seconds) ? search_table(p, device, &unforced) : forced;
}
