/* The planning of Hopper's own kernels. */
#include "plan.h"

#include "plan/cost.h"
#include "shape.h"

#include <math.h>

/* wgmma sustains this many times the peak of mma.sync. The power limit holds it well below its own peak. */
#define SUSTAINED_INT8_RATE (1300.0 / 1240)

enum {
    /* A step takes the same time in every type, and this is its k in f16. */
    F16_STEP_K = ROW_BYTES / 2,
    /* The kernel counts rows, columns and steps in 32 bits, after doubling those of a complex product. */
    MOST_EXTENT = 1 << 29,
    LINE_FLOATS = ROW_BYTES / 4
};

static int clusters_of(const gemm_device *device) {
    return device->compute_units / CLUSTER_BLOCKS;
}

/* TMA needs lines aligned to 16 bytes, strides below 2^40 bytes, and no table of pointers. */
static bool suits_tensor_map(const gemm_matrix *x, gemm_type type) {
    return !x->is_table && starts_aligned(x, type, WIDE_COPY_BYTES) &&
           max64(x->ld, x->stride) < (int64_t)1 << 38;
}

typedef struct {
    int height, width;
} cluster_tile;

static int64_t count_cluster_tiles(const gemm_problem *p, cluster_tile tile) {
    const tile_grid grid = warpgroup_grid(p, tile.height, tile.width);
    return grid.rows * grid.cols * p->batch;
}

/* A step reads 128 bytes of each line of an operand. Gives the share that straddle two cache lines. */
static double split_share(int64_t length, gemm_type type) {
    const int64_t bytes = length * element_size(type) | ROW_BYTES;
    return 1 - (double)(bytes & -bytes) / ROW_BYTES;
}

/* Gives the bytes that a cluster fetches in a mean step, weighting those that straddle cache lines more. */
static double step_bytes(const gemm_plan *plan, const gemm_problem *p, cluster_tile tile) {
    const int64_t extents[] = {p->m * type_parts(p->type), p->n};
    const int sides[] = {CLUSTER_ROWS / tile.height * tile.width, tile.height};
    const bool along_k[] = {p->a.transposed, !p->b.transposed};
    double rows = 0;
    for (int side = 0; side < 2; ++side) {
        const double splits =
            plan->packs[side] ? 0 : split_share(along_k[side] ? p->k : extents[side], p->type);
        const int64_t fetched =
            along_k[side] || plan->packs[side] ? extents[side] : round_up64(extents[side], BOX_ROWS);
        rows += (double)fetched / (double)ceil_div(extents[side], sides[side]) *
                (1 + plan->device->costs->warpgroup.split_line_width / BOX_ROWS * splits);
    }
    return rows * ROW_BYTES;
}

static double soft_maximum(double a, double b) {
    return sqrt(hypot(a * a, b * b));
}

static double predicted_seconds(const gemm_plan *plan, const gemm_problem *p, cluster_tile tile,
                                gemm_split split) {
    const int width = tile.width;
    const gemm_device *device = plan->device;
    const cost_model *costs = device->costs;
    const int64_t tiles = count_cluster_tiles(p, tile) * split.slices;
    const double waves = (double)ceil_div(tiles, clusters_of(device));
    const double steps = (double)ceil_div(split.k * element_size(p->type), ROW_BYTES);
    const double cluster_rate = costs->warpgroup.rate_factor * device->rates.f16 / clusters_of(device);
    const double step_products =
        CLUSTER_ROWS * (width + costs->warpgroup.fixed_width) * F16_STEP_K / cluster_rate;
    const double busy_share = (double)tiles / (waves * clusters_of(device));
    const double step_copies = step_bytes(plan, p, tile) / CLUSTER_BLOCKS * costs->cycle_seconds *
                               (1 + costs->warpgroup.crowding * busy_share) / costs->warpgroup.l2_bytes *
                               (tile.height == BLOCK_ROWS ? costs->warpgroup.side_by_side_factor : 1);

    const int64_t floats = p->m * type_parts(p->type);
    const double reads_c = split.slices == 1 && problem_may_read_c(p);
    const double cols = (double)min64(p->n, BLOCK_ROWS);
    const double rows = (double)floats / (double)ceil_div(floats, width);
    const double is_unaligned = floats % 4 != 0;
    const double store_cycles =
        cols * rows *
        (4 / costs->warpgroup.store_bytes + is_unaligned * costs->warpgroup.odd_line_cycles / LINE_FLOATS) *
        (1 + costs->warpgroup.read_c_share * reads_c);
    const double on_chip =
        waves * (steps * soft_maximum(step_products, step_copies) + MICROSECOND * costs->warpgroup.tile_us +
                 costs->cycle_seconds * store_cycles);

    const double c_bytes = 4 * (double)filled_count(p->fill, p->m, p->n) * type_parts(p->type) *
                           (double)(p->batch * split.slices);
    const double footprint =
        (double)((p->m + p->n) * element_size(p->type)) * (double)p->k * (double)p->batch + c_bytes;
    const double memory = costs->warpgroup.memory_factor * cache_misses(device, footprint) *
                          (footprint + reads_c * c_bytes) / device->rates.bytes;
    return MICROSECOND * costs->warpgroup.start_us + soft_maximum(on_chip, memory) +
           (split.slices > 1 ? reduce_seconds(p, device, split.slices) : 0);
}

/* Tries split-k on `p`, the part of the product that starts at `from`. The rest takes `before` seconds. */
static void try_slices(gemm_plan *best, const gemm_problem *p, int64_t limit, cluster_tile tile,
                       int64_t wanted, problem_extent from, double before) {
    const int64_t slice_k = round_up64(ceil_div(p->k, wanted), ROW_BYTES / element_size(p->type));
    const gemm_split split = {ceil_div(p->k, slice_k), slice_k, from};
    const double bytes = split.slices > 1 ? slice_bytes(p, split.slices) : 0;
    const bool is_possible = bytes <= (double)limit && (split.slices > 1 || before == 0);
    const double kernels = is_possible ? before + predicted_seconds(best, p, tile, split) : INFINITY;
    const double seconds = split.slices > 1 ? split_call_seconds(best->device, kernels) : kernels;
    if (seconds < best->seconds) {
        best->seconds = seconds;
        best->height = tile.height;
        best->width = tile.width;
        best->split = split;
        best->workspace_bytes = (int64_t)bytes;
    }
}

static void try_last_wave(gemm_plan *best, const gemm_problem *p, int64_t limit, cluster_tile tile) {
    const problem_extent from =
        last_wave_start(p, CLUSTER_ROWS / tile.height * tile.width, tile.height, clusters_of(best->device));
    if (from.m + from.n > 0) {
        const gemm_problem first = problem_before(p, from);
        const gemm_problem rest = subproblem(p, from, (problem_extent){p->m, p->n, p->k, 1});
        try_slices(best, &rest, limit, tile,
                   max64(1, clusters_of(best->device) / count_cluster_tiles(&rest, tile)), from,
                   LAST_WAVE_MARGIN * predicted_seconds(best, &first, tile, (gemm_split){1, p->k, {0}}));
    }
}

static gemm_plan plan_warpgroup(const gemm_problem *p, const gemm_device *device,
                                const plan_settings *settings) {
    gemm_plan plan = {.device = device,
                      .method = GEMM_METHOD_WARPGROUP,
                      .tf32 = scalar_size(p->type) == 4,
                      .seconds = INFINITY};
    const bool applies = scalar_size(p->type) == 2 || (plan.tf32 && settings->math == GEMM_MATH_TF32);
    if (!applies || (p->m | p->n | p->k | p->batch) >= MOST_EXTENT) {
        return plan;
    }
    /* wgmma takes TF32 operands only if they are contiguous along k, and takes no complex numbers. */
    const bool is_complex = type_parts(p->type) == 2;
    plan.packs[0] = is_complex || (plan.tf32 && !p->a.transposed) || !suits_tensor_map(&p->a, p->type);
    plan.packs[1] = is_complex || (plan.tf32 && p->b.transposed) || !suits_tensor_map(&p->b, p->type);
    const int64_t limit = after_packing(plan.packs, p, settings).workspace_limit;
    for (int index = 0; index < 2 * WIDE_TILE / NARROW_TILE; ++index) {
        const cluster_tile tile = {index % 2 == 0 ? CLUSTER_ROWS : BLOCK_ROWS,
                                   WIDE_TILE - index / 2 * NARROW_TILE};
        /* A triangle is cut into squares of tiles. */
        if ((settings->forced_width != 0 && settings->forced_width != tile.width) ||
            (settings->forced_height != 0 && settings->forced_height != tile.height) ||
            (p->fill != GEMM_FULL && (tile.height == BLOCK_ROWS || CLUSTER_ROWS % tile.width != 0))) {
            continue;
        }
        /* A few slices even out the waves, and more fill a device that has too few tiles. */
        const int64_t one_wave = clusters_of(device) / count_cluster_tiles(p, tile);
        const int64_t counts[] = {1, 2, 3, one_wave / 4, one_wave / 2, one_wave};
        for (size_t i = 0; i < sizeof counts / sizeof *counts; ++i) {
            if (settings->forced_slices > 0 ? i == 0 : i < 3 || counts[i] > 3) {
                try_slices(&plan, p, limit, tile,
                           settings->forced_slices > 0 ? settings->forced_slices : counts[i],
                           (problem_extent){0}, 0);
            }
        }
        /* With the last wave split off, each of the two parts would pack the operands again. */
        if (settings->forced_slices == 0 && !plan.packs[0] && !plan.packs[1]) {
            try_last_wave(&plan, p, limit, tile);
        }
    }
    return with_packing(plan, p, device, settings);
}

/* Unsigned residues draw less power, which is worth 2% where power sets the clock. */
static int8_kernel warpgroup_int8(const gemm_device *device) {
    return (int8_kernel){CLUSTER_ROWS, clusters_of(device), 2 * SUSTAINED_INT8_RATE * device->rates.f16,
                         true};
}

const chip_kernels hopper_kernels = {plan_warpgroup, warpgroup_int8};
