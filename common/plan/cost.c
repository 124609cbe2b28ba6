/* A kernel's time is a soft maximum of what each resource needs: the matrix units, the chain of waits in one
 * block, L1, L2 and main memory. The constants are fitted to an H100's times on about 1900 random shapes,
 * above all to rank the fastest kernel first. Other devices use them with their own rates. */
#include "cost.h"

#include <math.h>

#define CYCLE 0.505e-9
#define MICROSECOND 1e-6
#define FIRST_KERNEL (1.64 * MICROSECOND)

enum { LINE = 128, SECTOR = 32 };

/* A launch, in the terms that the parts of the model share. */
typedef struct {
    const gemm_problem *p;
    const gemm_tiling *tiling;
    double size;                       /* of an element */
    double tiles_m, tiles_n, matrices; /* each slice counts as a matrix */
    double k, steps;                   /* of one slice */
    double tile_seconds;               /* of the matrix units, for one tile and one k */
    double reads_c, misses;            /* from 0 to 1 */
} launch_shape;

/* One block's seconds. Blocks that run together share the resources, and overlap their waits. */
typedef struct {
    double products, l1, l2, memory, waits;
    double starvation; /* how much the matrix units idle when they have few warps */
} block_cost;

static double lesser(double a, double b) {
    return a < b ? a : b;
}

static double greater(double a, double b) {
    return a > b ? a : b;
}

static double peak_rate(const gemm_tiling *tiling, const device_rates *rates) {
    const int64_t size = scalar_size(tiling->type);
    return tiling->kind == TILING_TF32 ? rates->tf32
           : size == 8                 ? rates->f64
           : size == 4                 ? rates->f32
                                       : rates->f16;
}

static int real_products(const gemm_tiling *tiling) {
    return tiling->kind == TILING_3M ? 3 : type_parts(tiling->type) * type_parts(tiling->type);
}

static double tile_seconds(const gemm_tiling *tiling, const gemm_device *device) {
    return 100.0 * tiling->m * tiling->n * real_products(tiling) * device->compute_units /
           (tiling->percent * peak_rate(tiling, &device->rates));
}

/* Whether columns of `length`, taken `run` at a time, are cut inside a sector. */
static bool splits_sectors(const launch_shape *x, int64_t length, int run) {
    return length > run && length * (int64_t)x->size % SECTOR != 0;
}

static double copy_weight(const launch_shape *x, int64_t length, int run) {
    return splits_sectors(x, length, run) ? 5.37 : 1;
}

static block_cost tiled_block(const launch_shape *x) {
    const gemm_problem *p = x->p;
    const gemm_tiling *t = x->tiling;
    const double rows = lesser(t->m, (double)p->m);
    const double cols = lesser(t->n, (double)p->n);
    const double vectors =
        rows * (p->a.transposed ? copy_weight(x, p->k, t->k) : copy_weight(x, p->m, t->m)) +
        cols * (p->b.transposed ? copy_weight(x, p->n, t->n) : copy_weight(x, p->k, t->k));
    const double narrow_stores = p->m * element_size(result_type(p->type)) % 16 == 0 ? 1 : 3;
    const double narrow_copies = suits_wide_copies(p) ? 1 : x->size == 2 ? 3 : 1.09;
    return (block_cost){.products = x->tile_seconds * (x->steps * t->k + 30) * narrow_copies,
                        .l2 = x->size * CYCLE / 208 *
                              (vectors * x->k + 8.41 * narrow_stores * rows * cols * (1 + x->reads_c)),
                        .waits = MICROSECOND * (2.43 + 0.23 * x->reads_c +
                                                (0.27 + 0.17 * x->misses) * x->steps / (t->stages - 1)),
                        .starvation = 1.78};
}

/* How many pieces of `unit` bytes one access touches, with `runs` runs of `length` elements `ld` apart. */
static double touched(double length, double runs, int64_t ld, double size, int unit) {
    const bool aligned = (ld | (int64_t)length) * (int64_t)size % unit == 0;
    const double slack = aligned ? 0 : unit - size;
    return lesser(runs * (length * size + slack), ((runs - 1) * (double)ld + length) * size + slack) / unit;
}

/* What the lanes of one access of a direct kernel cover. */
typedef struct {
    double tiles, rows, cols, k, matrices;
} coverage;

static coverage lanes_cover(const launch_shape *x, k_sharing sharing, double block_tiles, int lanes) {
    const gemm_problem *p = x->p;
    if (x->tiling->kind == TILING_WARP) {
        return (coverage){1, lesser(8, (double)p->m), lesser(8, (double)p->n), lesser(4, (double)p->k), 1};
    }
    const double tiles =
        sharing.adjacent ? greater(lanes >> sharing.log2_workers, 1) : lesser(block_tiles, lanes);
    const double rows = lesser(tiles, x->tiles_m);
    const double cols = lesser(tiles / rows, x->tiles_n);
    return (coverage){tiles, rows, cols, lesser(lanes / tiles, (double)p->k),
                      lesser(tiles / (rows * cols), x->matrices)};
}

static double lines_read(const launch_shape *x, const coverage *lanes, bool along_k, double across,
                         int64_t extent) {
    return lanes->matrices * (along_k ? touched(lanes->k, across, x->p->k, x->size, LINE)
                                      : touched(across, lanes->k, extent, x->size, LINE));
}

static double store_cycles(const launch_shape *x, const coverage *lanes) {
    const gemm_problem *p = x->p;
    const bool by_warp = x->tiling->kind == TILING_WARP;
    const double stores =
        (by_warp ? (double)(ceil_div(p->m, 8) * min64(p->n, 2 * ceil_div(p->n, 8))) : (double)(p->m * p->n)) /
        (x->tiles_m * x->tiles_n);
    const double cols = by_warp ? lesser(4, lanes->cols) : lanes->cols;
    const double lines = lesser(touched(lanes->rows, cols, p->m, x->size, LINE),
                                (double)(p->m * p->n) * x->size / LINE + 1 / lanes->matrices);
    const double sectors = touched(lanes->rows, cols, p->m, x->size, SECTOR);
    /* Warps above one another write parts of the same sector. */
    const double shared = by_warp && splits_sectors(x, p->m, 8) ? cols : 0;
    return stores * lanes->matrices * (0.62 * lines + 1.51 * (sectors + shared)) * (1 + 0.43 * x->reads_c);
}

static block_cost direct_block(const launch_shape *x, k_sharing sharing, int block_tiles, int warp_lanes) {
    const gemm_problem *p = x->p;
    const gemm_tiling *t = x->tiling;
    const double tiles = lesser(block_tiles, x->tiles_m * x->tiles_n * x->matrices);

    /* Of one lane. */
    const bool by_warp = t->kind == TILING_WARP;
    const double rows = by_warp ? t->m / 8.0 : t->m;
    const double cols = by_warp ? t->n / 8.0 : t->n;
    const double sums = by_warp ? 2 * rows * cols : rows * cols;
    const double k = greater(1, x->k * t->depth / (t->k << sharing.log2_workers));
    const double step_wait = 0.13 + 0.31 * x->misses + 0.014 * (rows + cols) * t->depth;

    const coverage lanes = lanes_cover(x, sharing, block_tiles, warp_lanes);
    const double lines = rows * lines_read(x, &lanes, p->a.transposed, lanes.rows, p->m) +
                         cols * lines_read(x, &lanes, !p->b.transposed, lanes.cols, p->n);
    const double warp_cycles = 54.1 + k * (3.07 * (rows + cols) * x->size / 16 + 0.47 * lines) +
                               (sharing.log2_workers > 0 ? 9.95 * sums * x->size / 16 : 0);

    /* A block's tiles share their operands in L1. */
    const double down = lesser(block_tiles, x->tiles_m);
    const double across = lesser(block_tiles / down, x->tiles_n);
    const double vectors =
        (lesser(down * t->m, (double)p->m) + lesser(across * t->n, (double)p->n)) / (down * across);
    return (block_cost){
        .products = tiles * x->tile_seconds * (x->steps * t->k + 8.25) * (1 << sharing.log2_workers),
        .l1 = CYCLE * warp_cycles * t->warps_m * t->warps_n * tiles / block_tiles,
        .l2 = CYCLE * tiles * (vectors * x->k * x->size / 53.4 + store_cycles(x, &lanes) / lanes.tiles),
        .waits = MICROSECOND * (x->steps * step_wait + 0.31 * sharing.log2_workers +
                                0.081 * x->reads_c * (1 + x->misses) * sums),
        .starvation = 11.7};
}

/* Main memory is slower for a direct kernel that takes short runs from many long columns. */
static double scatter(const launch_shape *x, k_sharing sharing) {
    const int run = x->tiling->k << (x->tiling->kind == TILING_LANE ? sharing.log2_workers : 0);
    return sharing.adjacent && (double)x->p->k * x->size > 2 * LINE ? 1 + 14 / (run * x->size) : 1;
}

static double wave_seconds(const block_cost *one, const gemm_tiling *tiling, double blocks) {
    const double warps = blocks * tiling->warps_m * tiling->warps_n;
    const double products = one->products * (1 + one->starvation / (warps * warps));
    const double on_chip = blocks * blocks * (products * products + one->l1 * one->l1 + one->l2 * one->l2) +
                           one->waits * one->waits;
    const double memory = blocks * blocks * one->memory * one->memory;
    return sqrt(sqrt(on_chip * on_chip + memory * memory));
}

static double output_bytes(const gemm_problem *p) {
    return (double)(p->m * p->n) * (double)(p->batch * element_size(result_type(p->type)));
}

double least_seconds(const gemm_problem *p, const gemm_device *device, const gemm_tiling *tiling) {
    const double tiles = (double)(ceil_div(p->m, tiling->m) * ceil_div(p->n, tiling->n) * p->batch);
    return FIRST_KERNEL + tiles * (double)p->k * tile_seconds(tiling, device) / device->compute_units;
}

/* Back to back, busy matrix units reach the power limit, and then every byte from L2 costs time as well. */
static double seconds_at_power_limit(const gemm_problem *p, const gemm_device *device,
                                     const gemm_tiling *tiling) {
    if (tiling->kind == TILING_LANE) {
        return 0;
    }
    const double terms = (double)(p->m * p->n) * (double)p->k * (double)p->batch;
    const double fetches = 1 / lesser(tiling->m, (double)p->m) + 1 / lesser(tiling->n, (double)p->n);
    return terms * (real_products(tiling) / peak_rate(tiling, &device->rates) +
                    fetches * (double)element_size(p->type) * CYCLE / 90 / device->compute_units);
}

double kernel_seconds(const gemm_problem *p, const gemm_device *device, const gemm_tiling *tiling,
                      k_sharing sharing, int64_t slices, int64_t slice_k) {
    const int64_t tiles_m = ceil_div(p->m, tiling->m);
    const int64_t tiles_n = ceil_div(p->n, tiling->n);
    const int block_tiles = tiles_in_block(tiling, device, sharing);
    /* Of the busiest compute unit. */
    const int64_t blocks =
        ceil_div(tiles_m * tiles_n * p->batch * slices, (int64_t)block_tiles * device->compute_units);
    const int64_t resident = resident_blocks(tiling, device);
    const double size = (double)element_size(p->type);
    const double footprint =
        (double)(p->m + p->n) * (double)p->k * (double)p->batch * size + output_bytes(p) * (double)slices;
    const launch_shape x = {
        .p = p,
        .tiling = tiling,
        .size = size,
        .tiles_m = (double)tiles_m,
        .tiles_n = (double)tiles_n,
        .matrices = (double)(p->batch * slices),
        .k = (double)slice_k,
        .steps = (double)ceil_div(slice_k, tiling->k << sharing.log2_workers),
        .tile_seconds = tile_seconds(tiling, device),
        .reads_c = slices > 1 ? 0 : problem_reads_c(p),
        .misses = lesser(1, greater(0, footprint / (0.61 * (double)device->cache_bytes) - 0.5))};
    block_cost one =
        TILING_IS_DIRECT(*tiling) ? direct_block(&x, sharing, block_tiles, device->lanes) : tiled_block(&x);
    const double bytes = footprint + x.reads_c * output_bytes(p);
    one.memory = 0.92 * scatter(&x, sharing) * x.misses * bytes / (device->rates.bytes * (double)blocks);
    const int64_t full_waves = (blocks - 1) / resident;
    const int64_t last = blocks - full_waves * resident;
    /* The first unit to finish a wave takes more than its share of the last one. */
    const double crowding = full_waves > 0 ? 0.2 * (double)(resident - last) : 0;
    const double seconds = (double)full_waves * wave_seconds(&one, tiling, (double)resident) +
                           wave_seconds(&one, tiling, (double)last + crowding);
    return FIRST_KERNEL + greater(seconds, seconds_at_power_limit(p, device, tiling));
}

double reduce_seconds(const gemm_problem *p, const gemm_device *device, int64_t slices) {
    return MICROSECOND * (0.54 + 0.31 * log2((double)slices)) +
           0.83 * output_bytes(p) * ((double)slices + 1 + problem_reads_c(p)) / device->rates.bytes;
}
