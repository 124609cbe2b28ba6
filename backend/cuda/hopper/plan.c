/* The planning of Hopper's own kernels. The numbers were measured on an H100. */
#include "plan.h"

#include "plan/cost.h"
#include "shape.h"

#include <math.h>

/* wgmma sustains this many times the peak of mma.sync. The power limit holds it well below its own peak. */
#define SUSTAINED_RATE (1300.0 / 1240)
/* A tile of half the width reaches this share of that, since it fetches more for each product. */
#define NARROW_TILE_SHARE 0.85
/* Encoding tensor maps and starting clusters take as long as this many ordinary launches. */
#define LAUNCHES 1.5

enum {
    /* Starting a tile and writing it take as long as this many more steps along k. */
    FIXED_STEPS = 4,
    /* A step takes the same time in every type, and this is its k in f16. */
    F16_STEP_K = ROW_BYTES / 2,
    /* The kernel counts rows, columns and steps in 32 bits, after doubling those of a complex product. */
    MOST_EXTENT = 1 << 29
};

static int clusters_of(const gemm_device *device) {
    return device->compute_units / CLUSTER_BLOCKS;
}

/* Bulk tensor copies take 16-byte lines, 40-bit strides and no tables. */
static bool suits_tensor_map(const gemm_matrix *x, gemm_type type) {
    return !x->is_table && starts_aligned(x, type) && max64(x->ld, x->stride) < (int64_t)1 << 38;
}

static double predicted_seconds(const gemm_problem *p, const gemm_device *device, int width) {
    const tile_grid grid = warpgroup_grid(p, width);
    const double waves = (double)ceil_div(grid.rows * grid.cols * p->batch, clusters_of(device));
    const double steps = (double)(ceil_div(p->k * element_size(p->type), ROW_BYTES) + FIXED_STEPS);
    const double cluster_rate = SUSTAINED_RATE * device->rates.f16 *
                                (width == WIDE_TILE ? 1 : NARROW_TILE_SHARE) / clusters_of(device);
    return LAUNCHES * MICROSECOND * device->costs->next_kernel_us +
           waves * CLUSTER_ROWS * width * F16_STEP_K * steps / cluster_rate;
}

static gemm_plan plan_warpgroup(const gemm_problem *p, const gemm_device *device,
                                const plan_settings *settings) {
    gemm_plan plan = {
        .method = GEMM_METHOD_WARPGROUP, .tf32 = scalar_size(p->type) == 4, .seconds = INFINITY};
    const bool applies = scalar_size(p->type) == 2 || (plan.tf32 && settings->math == GEMM_MATH_TF32);
    if (!applies || (p->m | p->n | p->k | p->batch) >= MOST_EXTENT) {
        return plan;
    }
    for (int width = NARROW_TILE; width <= WIDE_TILE; width *= 2) {
        const double seconds = width == settings->forced_width ? 0 : predicted_seconds(p, device, width);
        if (seconds < plan.seconds) {
            plan.seconds = seconds;
            plan.width = width;
        }
    }
    /* wgmma would truncate f32 to TF32, and takes it only along k. */
    plan.packs[0] = plan.tf32 || !suits_tensor_map(&p->a, p->type);
    plan.packs[1] = plan.tf32 || !suits_tensor_map(&p->b, p->type);
    return with_packing(plan, p, device, settings);
}

/* Unsigned residues draw less power, which is worth 2% where power sets the clock. */
static int8_kernel warpgroup_int8(const gemm_device *device) {
    return (int8_kernel){CLUSTER_ROWS, clusters_of(device), 2 * SUSTAINED_RATE * device->rates.f16, true};
}

const chip_kernels hopper_kernels = {plan_warpgroup, warpgroup_int8};
