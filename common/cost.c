/* A kernel's time is a soft maximum of what each resource needs: the matrix units, the chain of waits in one
 * block, L1, L2 and main memory. The constants are a least-squares fit to an H100's times over a thousand
 * random shapes. Other devices use them with their own rates. */
#include "cost.h"

#include <math.h>

#define CYCLE 0.505e-9
#define MICROSECOND 1e-6

enum { LINE = 128, SECTOR = 32 };

/* A launch, as the busiest compute unit sees it. */
typedef struct {
    const gemm_problem *p;
    const gemm_tiling *tiling;
    double size;                       /* of an element */
    double tiles_m, tiles_n, matrices; /* each slice counts as a matrix */
    double k, steps;                   /* of one slice */
    double blocks, resident, waves;
    double tile_seconds;    /* of the matrix units, for one tile and one k */
    double reads_c, misses; /* from 0 to 1 */
} launch_shape;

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

static double tile_seconds(const gemm_tiling *tiling, const gemm_device *device) {
    const int products = tiling->kind == TILING_3M ? 3 : type_parts(tiling->type) * type_parts(tiling->type);
    return 100.0 * tiling->m * tiling->n * products * device->units /
           (tiling->percent * peak_rate(tiling, &device->rates));
}

/* The share of a tiled kernel's warps that lie inside C along one dimension. */
static double inside(int64_t extent, int tile, int warps, double tiles) {
    return (double)ceil_div(extent, tile / warps) / (tiles * warps);
}

static double tiled_squares(const launch_shape *x) {
    const gemm_tiling *t = x->tiling;
    const double together = lesser(x->blocks, x->resident);
    const double warps = together * t->warps_m * t->warps_n;
    const double idle = t->resident == 1 ? 0
                                         : 1 - inside(x->p->m, t->m, t->warps_m, x->tiles_m) *
                                                   inside(x->p->n, t->n, t->warps_n, x->tiles_n);
    const double k = x->steps * t->k * (1 - 0.4 * idle) + 15.5 + 24.1 / together;
    const double products = x->blocks * x->tile_seconds * k * (1 + 6.18 / (warps * warps));
    const double waits =
        x->waves * MICROSECOND * (1.39 + 0.42 * x->reads_c + 0.61 * x->steps / (t->stages - 1));
    const double rows = lesser(t->m, (double)x->p->m);
    const double cols = lesser(t->n, (double)x->p->n);
    const double l2 =
        x->blocks * x->size * CYCLE / 76.7 * ((rows + cols) * x->k + 5.34 * rows * cols * (1 + x->reads_c));
    return products * products + waits * waits + l2 * l2;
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

static coverage lanes_cover(const launch_shape *x, gemm_ways ways, double block_tiles, int lanes) {
    const gemm_problem *p = x->p;
    if (x->tiling->kind == TILING_WARP) {
        return (coverage){1, lesser(8, (double)p->m), lesser(8, (double)p->n), lesser(4, (double)p->k), 1};
    }
    const double tiles = ways.adjacent ? greater(lanes >> ways.shift, 1) : lesser(block_tiles, lanes);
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
    return stores * lanes->matrices * (1.15 * lines + 1.73 * sectors) * (1 + 0.62 * x->reads_c);
}

static double direct_squares(const launch_shape *x, gemm_ways ways, int block_tiles, int warp_lanes) {
    const gemm_problem *p = x->p;
    const gemm_tiling *t = x->tiling;
    const double tiles = lesser(block_tiles, x->tiles_m * x->tiles_n * x->matrices);
    const double busy = tiles / block_tiles;
    const double products = x->blocks * tiles * x->tile_seconds * x->steps * (t->k << ways.shift);

    /* Of one lane. */
    const bool by_warp = t->kind == TILING_WARP;
    const double rows = by_warp ? t->m / 8.0 : t->m;
    const double cols = by_warp ? t->n / 8.0 : t->n;
    const double sums = by_warp ? 2 * rows * cols : rows * cols;
    const double k = greater(1, x->k * t->depth / (t->k << ways.shift));
    const double step_wait = 0.22 + 0.33 * x->misses + 0.0076 * (rows + cols) * t->depth;
    const double waits = x->waves * MICROSECOND *
                         (0.35 + x->steps * step_wait + 0.18 * ways.shift +
                          (0.04 + 0.11 * x->reads_c * (1 + x->misses)) * sums);

    const coverage lanes = lanes_cover(x, ways, block_tiles, warp_lanes);
    const double lines = rows * lines_read(x, &lanes, p->a.transposed, lanes.rows, p->m) +
                         cols * lines_read(x, &lanes, !p->b.transposed, lanes.cols, p->n);
    const double warp_cycles = 22.4 + 5.52 * x->steps +
                               k * (3.53 * (rows + cols) * x->size / 16 + 0.38 * lines) +
                               (ways.shift > 0 ? 12.6 * sums * x->size / 16 : 0);
    const double l1 = x->blocks * CYCLE * (166 + busy * t->warps_m * t->warps_n * warp_cycles);

    /* A block's tiles share their operands in L1. */
    const double down = lesser(block_tiles, x->tiles_m);
    const double across = lesser(block_tiles / down, x->tiles_n);
    const double vectors =
        (lesser(down * t->m, (double)p->m) + lesser(across * t->n, (double)p->n)) / (down * across);
    const double l2 =
        x->blocks * tiles * CYCLE * (vectors * x->k * x->size / 60.8 + store_cycles(x, &lanes) / lanes.tiles);
    return products * products + waits * waits + l1 * l1 + l2 * l2;
}

static double output_bytes(const gemm_problem *p) {
    return (double)(p->m * p->n) * (double)(p->batch * element_size(result_type(p->type)));
}

static double reads_c(const gemm_problem *p) {
    return p->beta[0] != 0 || p->beta[1] != 0;
}

double least_seconds(const gemm_problem *p, const gemm_device *device, const gemm_tiling *tiling) {
    const double tiles = (double)(ceil_div(p->m, tiling->m) * ceil_div(p->n, tiling->n) * p->batch);
    const double spared = TILING_IS_DIRECT(*tiling) ? 0 : 0.4;
    return 2.07 * MICROSECOND +
           (1 - spared) * tiles * (double)p->k * tile_seconds(tiling, device) / device->units;
}

double kernel_seconds(const gemm_problem *p, const gemm_device *device, const gemm_tiling *tiling,
                      gemm_ways ways, int64_t slices, int64_t slice_k) {
    const int64_t tiles_m = ceil_div(p->m, tiling->m);
    const int64_t tiles_n = ceil_div(p->n, tiling->n);
    const int block_tiles = tiles_in_block(tiling, device, ways);
    const int64_t blocks =
        ceil_div(tiles_m * tiles_n * p->batch * slices, (int64_t)block_tiles * device->units);
    const int64_t resident = resident_blocks(tiling, device);
    const double size = (double)element_size(p->type);
    const double bytes = (double)(p->m + p->n) * (double)p->k * (double)p->batch * size +
                         output_bytes(p) * (slices > 1 ? (double)slices : 1 + reads_c(p));
    const launch_shape x = {.p = p,
                            .tiling = tiling,
                            .size = size,
                            .tiles_m = (double)tiles_m,
                            .tiles_n = (double)tiles_n,
                            .matrices = (double)(p->batch * slices),
                            .k = (double)slice_k,
                            .steps = (double)ceil_div(slice_k, tiling->k << ways.shift),
                            .blocks = (double)blocks,
                            .resident = (double)resident,
                            .waves = (double)ceil_div(blocks, resident),
                            .tile_seconds = tile_seconds(tiling, device),
                            .reads_c = slices > 1 ? 0 : reads_c(p),
                            .misses =
                                lesser(1, greater(0, bytes / (0.58 * (double)device->cache_bytes) - 0.5))};
    const double on_chip =
        TILING_IS_DIRECT(*tiling) ? direct_squares(&x, ways, block_tiles, device->lanes) : tiled_squares(&x);
    const double memory = 1.1 * x.misses * bytes / device->rates.bytes;
    return 2.07 * MICROSECOND + sqrt(sqrt(on_chip * on_chip + memory * memory * memory * memory));
}

double reduce_seconds(const gemm_problem *p, const gemm_device *device, int64_t slices) {
    return MICROSECOND * (2.14 + 0.18 * log2((double)slices)) +
           0.8 * output_bytes(p) * ((double)slices + 1 + reads_c(p)) / device->rates.bytes;
}
