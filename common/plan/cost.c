/* The cost model. A kernel's time is a soft maximum of the time that it needs of each resource: the matrix
 * units, L1, L2, main memory and one block's chain of latencies. cost_model.h explains the fitted numbers. */
#include "cost.h"

#include "core/direct_runs.h"

#include <math.h>

/* Split-k must be predicted to be this much faster, since a near tie is not worth a workspace. */
#define SPLIT_MARGIN 1.02

enum { LINE = 128, SECTOR = 32 };

/* The quantities of a launch that several parts of the model use. */
typedef struct {
    const gemm_problem *p;
    const gemm_tiling *tiling;
    const cost_model *costs;
    double element_bytes, result_bytes;
    /* With split-k each slice counts as a matrix, and `k` and `steps` are those of one slice. */
    double tiles_m, tiles_n, matrices;
    double k, steps;
    /* The matrix units take this long to advance one tile by one element of k. */
    double tile_seconds;
    /* `reads_c` is 1 if C is read, and `misses` is the share of the traffic that misses L2. */
    double reads_c, misses;
} launch_shape;

/* The seconds that one block needs of each resource. Blocks that are resident together share the resources,
 * and hide each other's latencies, which are `waits`. */
typedef struct {
    double products, l1, l2, memory, waits;
    double starvation;
} block_cost;

static double lesser(double a, double b) {
    return a < b ? a : b;
}

static double greater(double a, double b) {
    return a > b ? a : b;
}

static double peak_rate(const gemm_tiling *tiling, const device_rates *rates) {
    const int64_t size = scalar_size(tiling->type);
    /* A warp of the direct kernel may widen f32 data and use the f64 units. */
    if (size == 4 && tiling->kind == TILING_WARP) {
        return lesser(rates->f32, rates->f64);
    }
    if (tiling->kind == TILING_TF32) {
        return rates->tf32;
    }
    if (tiling->kind == TILING_FMA) {
        return rates->fma;
    }
    return size == 8 ? rates->f64 : size == 4 ? rates->f32 : rates->f16;
}

static int real_products(const gemm_tiling *tiling) {
    return tiling->kind == TILING_3M ? 3 : type_parts(tiling->type) * type_parts(tiling->type);
}

static double tile_seconds(const gemm_tiling *tiling, const gemm_device *device) {
    return 100.0 * tiling->m * tiling->n * real_products(tiling) * device->compute_units /
           (tiling->percent * peak_rate(tiling, &device->rates));
}

/* Whether columns of `length`, read `run` at a time, are cut inside a sector, which is then read twice. */
static bool splits_sectors(const launch_shape *x, int64_t length, int run) {
    return length > run && length * (int64_t)x->element_bytes % SECTOR != 0;
}

static double copy_weight(const launch_shape *x, int64_t length, int run) {
    return splits_sectors(x, length, run) ? x->costs->tiled.split_sector_factor : 1;
}

static double busy_share(int64_t extent, int tile, int warps) {
    return (double)round_up64(extent, tile / warps) / (double)round_up64(extent, tile);
}

static block_cost tiled_block(const launch_shape *x) {
    const gemm_problem *p = x->p;
    const gemm_tiling *t = x->tiling;
    const cost_model *costs = x->costs;
    const double rows = lesser(t->m, (double)p->m);
    const double cols = lesser(t->n, (double)p->n);
    const double vectors =
        rows * (p->a.transposed ? copy_weight(x, p->k, t->k) : copy_weight(x, p->m, t->m)) +
        cols * (p->b.transposed ? copy_weight(x, p->n, t->n) : copy_weight(x, p->k, t->k));
    const double narrow_stores =
        p->m * element_size(result_type(p->type)) % 16 == 0 ? 1 : costs->tiled.narrow_store_factor;
    const double narrow_copies = suits_wide_copies(p)    ? 1
                                 : x->element_bytes == 2 ? costs->tiled.narrow_16_bit_copy_factor
                                                         : costs->tiled.narrow_copy_factor;
    const double fixed_k = costs->tiled.fixed_k + (t->resident == 1 ? costs->tiled.lone_fixed_k : 0);
    const double idle = TILING_SKIPS_OUTSIDE_WARPS(*t)
                            ? 1 - busy_share(p->m, t->m, t->warps_m) * busy_share(p->n, t->n, t->warps_n)
                            : 0;
    return (block_cost){
        .products = x->tile_seconds * (x->steps * t->k + fixed_k) * narrow_copies /
                    (1 + costs->tiled.idle_warp_share * idle),
        .l2 = x->element_bytes * costs->cycle_seconds / costs->tiled.l2_bytes *
              (vectors * x->k + costs->tiled.store_factor * narrow_stores * rows * cols * (1 + x->reads_c)),
        .waits = MICROSECOND *
                 (costs->tiled.start_us + costs->tiled.read_c_us * x->reads_c +
                  (costs->tiled.hit_us + costs->tiled.miss_us * x->misses) * x->steps / (t->stages - 1)),
        .starvation = costs->tiled.starvation};
}

/* Counts the lines or sectors, of `unit` bytes, touched by `runs` runs of `length` elements, `ld` apart. */
static double units_touched(double length, double runs, int64_t ld, double size, int unit) {
    const bool aligned = (ld | (int64_t)length) * (int64_t)size % unit == 0;
    const double slack = aligned ? 0 : unit - size;
    return lesser(runs * (length * size + slack), ((runs - 1) * (double)ld + length) * size + slack) / unit;
}

/* How much of the problem one warp-wide load or store of the direct kernel covers. */
typedef struct {
    double tiles, rows, cols, k, matrices;
} lane_coverage;

static lane_coverage lanes_cover(const launch_shape *x, k_sharing sharing, double block_tiles, int lanes) {
    const gemm_problem *p = x->p;
    if (x->tiling->kind == TILING_WARP) {
        return (lane_coverage){1, lesser(8, (double)p->m), lesser(8, (double)p->n), lesser(4, (double)p->k),
                               1};
    }
    const double tiles =
        sharing.adjacent ? greater(lanes >> sharing.log2_workers, 1) : lesser(block_tiles, lanes);
    const double rows = lesser(tiles, x->tiles_m);
    const double cols = lesser(tiles / rows, x->tiles_n);
    return (lane_coverage){tiles, rows, cols, lesser(lanes / tiles, (double)p->k),
                           lesser(tiles / (rows * cols), x->matrices)};
}

/* How many entries a lane moves at once: down the rows of A and C, and along k in A and in B. */
typedef struct {
    double down, along_a, along_b;
} run_lengths;

/* Like the rest of the model, this goes by the shape, and takes the arrays to be aligned. */
static run_lengths lengths_of_runs(const launch_shape *x) {
    const gemm_problem *p = x->p;
    const gemm_problem aligned = {.m = p->m,
                                  .k = p->k,
                                  .fill = p->fill,
                                  .a = {.transposed = p->a.transposed, .is_table = p->a.is_table},
                                  .b = {.transposed = p->b.transposed, .is_table = p->b.is_table}};
    const direct_runs runs = runs_of(&aligned, x->tiling);
    return (run_lengths){runs >= RUNS_DOWN_ROWS ? most_lane_rows(x->tiling) : 1,
                         runs == RUNS_ALONG_K ? K_RUN_LENGTH : 1,
                         runs == RUNS_ALONG_K || runs == RUNS_DOWN_ROWS_AND_ALONG_B ? K_RUN_LENGTH : 1};
}

static double lines_read(const launch_shape *x, const lane_coverage *lanes, bool along_k, double across,
                         int64_t extent, double k_run) {
    const double k = lesser(lanes->k * k_run, (double)x->p->k);
    return lanes->matrices * (along_k ? units_touched(k, across, x->p->k, x->element_bytes, LINE)
                                      : units_touched(across, k, extent, x->element_bytes, LINE));
}

static double store_cycles(const launch_shape *x, const lane_coverage *lanes) {
    const gemm_problem *p = x->p;
    const bool by_warp = x->tiling->kind == TILING_WARP;
    const double stores =
        (by_warp ? (double)(ceil_div(p->m, 8) * min64(p->n, 2 * ceil_div(p->n, 8))) : (double)(p->m * p->n)) /
        (x->tiles_m * x->tiles_n);
    const double cols = by_warp ? lesser(4, lanes->cols) : lanes->cols;
    const double lines = lesser(units_touched(lanes->rows, cols, p->m, x->result_bytes, LINE),
                                (double)(p->m * p->n) * x->result_bytes / LINE + 1 / lanes->matrices);
    const double sectors = units_touched(lanes->rows, cols, p->m, x->result_bytes, SECTOR);
    /* Warps above one another write parts of the same sector. */
    const double shared = by_warp && splits_sectors(x, p->m, 8) ? cols : 0;
    return stores * lanes->matrices *
           (x->costs->direct.store_line_cycles * lines +
            x->costs->direct.store_sector_cycles * (sectors + shared)) *
           (1 + x->costs->direct.read_c_share * x->reads_c);
}

static block_cost direct_block(const launch_shape *x, k_sharing sharing, int block_tiles, int warp_lanes) {
    const gemm_problem *p = x->p;
    const gemm_tiling *t = x->tiling;
    const cost_model *costs = x->costs;
    const double tiles = lesser(block_tiles, x->tiles_m * x->tiles_n * x->matrices);

    /* The next figures are for one lane. */
    const bool by_warp = t->kind == TILING_WARP;
    const double rows = most_lane_rows(t);
    const double cols = by_warp ? t->n / 8.0 : t->n;
    const double sums = by_warp ? 2 * rows * cols : rows * cols;
    const double k = greater(1, x->k * t->depth / (t->k << sharing.log2_workers));
    const run_lengths runs = lengths_of_runs(x);
    const double a_loads = rows / (runs.down * runs.along_a);
    const double b_loads = cols / runs.along_b;
    const double step_wait = costs->direct.hit_us + costs->direct.miss_us * x->misses +
                             costs->direct.load_us * (a_loads + b_loads) * t->depth;

    lane_coverage lanes = lanes_cover(x, sharing, block_tiles, warp_lanes);
    lanes.rows = lesser(lanes.rows * runs.down, (double)p->m);
    const double lines = a_loads * lines_read(x, &lanes, p->a.transposed, lanes.rows, p->m, runs.along_a) +
                         b_loads * lines_read(x, &lanes, !p->b.transposed, lanes.cols, p->n, runs.along_b);
    const double warp_cycles =
        costs->direct.start_cycles +
        k * (costs->direct.load_cycles * (a_loads + b_loads) * greater(x->element_bytes, 4) / 16 +
             costs->direct.load_line_cycles * lines) +
        (sharing.log2_workers > 0 ? costs->direct.shared_sum_cycles * sums * x->result_bytes / 16 : 0);

    /* A block's tiles share their operands in L1. */
    const double down = lesser(block_tiles, x->tiles_m);
    const double across = lesser(block_tiles / down, x->tiles_n);
    const double vectors =
        (lesser(down * t->m, (double)p->m) + lesser(across * t->n, (double)p->n)) / (down * across);
    return (block_cost){
        .products =
            tiles * x->tile_seconds * (x->steps * t->k + costs->direct.fixed_k) * (1 << sharing.log2_workers),
        .l1 = costs->cycle_seconds * warp_cycles * t->warps_m * t->warps_n * tiles / block_tiles,
        .l2 = costs->cycle_seconds * tiles *
              (vectors * x->k * x->element_bytes / costs->direct.l2_bytes +
               store_cycles(x, &lanes) / (lanes.tiles * runs.down)),
        .waits = MICROSECOND * (x->steps * step_wait + costs->direct.shared_sum_us * sharing.log2_workers +
                                costs->direct.read_c_us * x->reads_c * (1 + x->misses) * sums),
        .starvation = costs->direct.starvation};
}

/* Main memory is slower for a direct kernel that takes short runs from many columns. Short columns cost that
 * only as far as they leave L2 between steps. `resident_misses` is that share, for the resident tiles' data.
 */
static double short_run_factor(const launch_shape *x, k_sharing sharing, double resident_misses) {
    const int run = x->tiling->k << (x->tiling->kind == TILING_LANE ? sharing.log2_workers : 0);
    const bool has_long_columns = (double)x->p->k * x->element_bytes > 2 * LINE;
    const double lost_between_steps = x->steps > 1 ? resident_misses : 0;
    const double share = has_long_columns ? 1 : lost_between_steps;
    return 1 + sharing.adjacent * share * x->costs->direct.short_run_bytes / (run * x->element_bytes);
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
    return (double)filled_count(p->fill, p->m, p->n) *
           (double)(p->batch * element_size(result_type(p->type)));
}

double cache_misses(const gemm_device *device, double bytes) {
    return lesser(1, greater(0, bytes / (device->costs->cache_share * (double)device->cache_bytes) - 0.5));
}

double shared_tile_seconds(const gemm_problem *p, const gemm_device *device, const gemm_tiling *tiling) {
    return tile_seconds(tiling, device) * ((double)p->k + device->costs->tiled.fixed_k);
}

double least_seconds(const gemm_problem *p, const gemm_device *device, const gemm_tiling *tiling) {
    return MICROSECOND * device->costs->first_kernel_us +
           (double)count_tiles(p, tiling) * (double)with_mean_k(p, 0).k * tile_seconds(tiling, device) /
               device->compute_units;
}

/* In back-to-back calls, busy matrix units reach the power limit, and each byte from L2 draws power too. A
 * lower clock needs a lower voltage, so the time grows only as the square root of the excess power. */
static double sustained_seconds(const gemm_problem *p, const gemm_device *device, const gemm_tiling *tiling,
                                double rested_seconds) {
    if (tiling->kind == TILING_LANE) {
        return rested_seconds;
    }
    const double terms = (double)filled_count(p->fill, p->m, p->n) * (double)p->k * (double)p->batch;
    const double fetches = 1 / lesser(tiling->m, (double)p->m) + 1 / lesser(tiling->n, (double)p->n);
    const double seconds_of_power =
        terms * (real_products(tiling) / peak_rate(tiling, &device->rates) +
                 fetches * (double)element_size(p->type) * device->costs->cycle_seconds /
                     device->costs->power_limited_l2_bytes / device->compute_units);
    return sqrt(rested_seconds * greater(rested_seconds, seconds_of_power));
}

double kernel_seconds(const gemm_problem *p, const gemm_device *device, const gemm_tiling *tiling,
                      k_sharing sharing, int64_t slices, int64_t slice_k) {
    const cost_model *costs = device->costs;
    const int block_tiles = tiles_in_block(tiling, device, sharing);
    /* The launch lasts as long as the busiest compute unit, which has this many blocks. */
    const int64_t blocks =
        ceil_div(count_tiles(p, tiling) * slices, (int64_t)block_tiles * device->compute_units);
    const int64_t resident = resident_blocks(tiling, device);
    const double size = (double)element_size(p->type);
    const double footprint =
        (double)(p->m + p->n) * (double)p->k * (double)p->batch * size + output_bytes(p) * (double)slices;
    const launch_shape x = {.p = p,
                            .tiling = tiling,
                            .costs = costs,
                            .element_bytes = size,
                            .result_bytes = (double)element_size(result_type(p->type)),
                            .tiles_m = (double)ceil_div(p->m, tiling->m),
                            .tiles_n = (double)ceil_div(p->n, tiling->n),
                            .matrices = (double)(p->batch * slices),
                            .k = (double)slice_k,
                            .steps = (double)ceil_div(slice_k, tiling->k << sharing.log2_workers),
                            .tile_seconds = tile_seconds(tiling, device),
                            .reads_c = slices > 1 ? 0 : problem_may_read_c(p),
                            .misses = cache_misses(device, footprint)};
    block_cost one =
        TILING_IS_DIRECT(*tiling) ? direct_block(&x, sharing, block_tiles, device->lanes) : tiled_block(&x);
    const double bytes = footprint + x.reads_c * output_bytes(p);
    const double resident_misses =
        cache_misses(device, footprint * lesser(1, (double)resident / (double)blocks));
    one.memory = costs->memory_factor * short_run_factor(&x, sharing, resident_misses) * x.misses * bytes /
                 (device->rates.bytes * (double)blocks);
    const int64_t full_waves = (blocks - 1) / resident;
    const int64_t last = blocks - full_waves * resident;

    const double crowding = full_waves > 0 ? costs->last_wave_crowding * (double)(resident - last) : 0;
    const double seconds = (double)full_waves * wave_seconds(&one, tiling, (double)resident) +
                           wave_seconds(&one, tiling, (double)last + crowding);
    return MICROSECOND * costs->first_kernel_us + sustained_seconds(p, device, tiling, seconds);
}

double triangular_seconds(const gemm_problem *p, const gemm_device *device, const gemm_tiling *tiling) {
    const gemm_problem half = with_mean_k(p, p->terms <= TERMS_FROM_ROW ? tiling->m : tiling->n);
    /* The longest tile shares its compute unit with shorter ones for about half of its time. */
    const double sharers = lesser((double)resident_blocks(tiling, device),
                                  (double)ceil_div(count_tiles(p, tiling), device->compute_units));
    return greater(kernel_seconds(&half, device, tiling, (k_sharing){0}, 1, half.k),
                   MICROSECOND * device->costs->tiled.start_us +
                       shared_tile_seconds(p, device, tiling) * (1 + sharers) / 2);
}

problem_extent last_wave_start(const gemm_problem *p, int tile_m, int tile_n, int at_once) {
    /* With more waves of tiles, evening out the last is not worth a workspace. */
    enum { MOST_UNEVEN_WAVES = 8 };
    const int64_t tiles_m = ceil_div(p->m, tile_m);
    const int64_t tiles_n = ceil_div(p->n, tile_n);
    const int64_t tiles = tiles_m * tiles_n;
    const int64_t even = tiles - tiles % at_once;
    if (p->fill != GEMM_FULL || p->batch > 1 || problem_has_tables(p) || even == tiles ||
        tiles / at_once >= MOST_UNEVEN_WAVES) {
        return (problem_extent){0};
    }
    return even % tiles_m <= even % tiles_n ? (problem_extent){.n = even / tiles_m * tile_n}
                                            : (problem_extent){.m = even / tiles_n * tile_m};
}

double reduce_seconds(const gemm_problem *p, const gemm_device *device, int64_t slices) {
    const cost_model *costs = device->costs;
    return MICROSECOND * (costs->reduce.start_us + costs->reduce.doubling_us * log2((double)slices)) +
           costs->reduce.memory_factor * output_bytes(p) * ((double)slices + 1 + problem_may_read_c(p)) /
               device->rates.bytes;
}

double split_call_seconds(const gemm_device *device, double kernels) {
    const double seconds = SPLIT_MARGIN * kernels;
    /* Where the host is the slower, a trace of the device's time remains, to break ties. */
    const double enqueue = MICROSECOND * device->costs->enqueue_split_us;
    return seconds > enqueue ? seconds : enqueue + seconds / 100;
}
