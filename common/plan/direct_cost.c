/* The direct kernel's part of the cost model. */
#include "block_cost.h"
#include "core/direct_runs.h"

#define MEGABYTE 1e6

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

/* C is taken to be aligned, so that a plan does not depend on where the result goes. */
static run_lengths lengths_of_runs(const launch_shape *x) {
    gemm_problem p = *x->p;
    p.c = (gemm_matrix){0};
    const direct_runs runs = runs_of(&p, x->tiling);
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

/* Gives the share of loads that miss the TLB, when a compute unit works on this many rows of A and columns of
 * B at once. Those that run along a long k lie far apart, and a warp's load takes only a sector or two from
 * each. */
static double tlb_misses(const launch_shape *x, double rows, double cols) {
    const gemm_problem *p = x->p;
    const double vectors = (p->a.transposed ? lesser(rows, (double)(p->m * p->batch)) : 0) +
                           (p->b.transposed ? 0 : lesser(cols, (double)(p->n * p->batch)));
    const double spread_mb =
        vectors * lesser((double)p->k * x->element_bytes / MEGABYTE, x->costs->direct.tlb_entry_mb);
    return 1 - x->costs->direct.tlb_reach_mb / greater(spread_mb, x->costs->direct.tlb_reach_mb);
}

block_cost direct_block(const launch_shape *x, k_sharing sharing, int block_tiles, int warp_lanes) {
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
    const double tile_rows = lesser(down * t->m, (double)p->m) / (down * across);
    const double tile_cols = lesser(across * t->n, (double)p->n) / (down * across);
    const double resident_tiles = t->resident * block_tiles;
    const double request_bytes = greater(SECTOR, lesser(LINE, lanes.k * x->element_bytes));
    const double byte_cycles = 1 / costs->direct.l2_bytes +
                               costs->direct.tlb_miss_cycles / request_bytes *
                                   tlb_misses(x, resident_tiles * tile_rows, resident_tiles * tile_cols);
    return (block_cost){
        .products =
            tiles * x->tile_seconds * (x->steps * t->k + costs->direct.fixed_k) * (1 << sharing.log2_workers),
        .l1 = costs->cycle_seconds * warp_cycles * t->warps_m * t->warps_n * tiles / block_tiles,
        .l2 = costs->cycle_seconds * tiles *
              ((tile_rows + tile_cols) * x->k * x->element_bytes * byte_cycles +
               store_cycles(x, &lanes) / (lanes.tiles * runs.down)),
        .waits = MICROSECOND * (x->steps * step_wait + costs->direct.shared_sum_us * sharing.log2_workers +
                                costs->direct.read_c_us * x->reads_c * (1 + x->misses) * sums),
        .starvation = costs->direct.starvation};
}

/* Along k, short runs from many columns are slow. Short columns cost that only as far as they leave L2
 * between steps. */
static double short_run_factor(const launch_shape *x, k_sharing sharing, double resident_misses) {
    const int run = x->tiling->k << (x->tiling->kind == TILING_LANE ? sharing.log2_workers : 0);
    const bool has_long_columns = (double)x->p->k * x->element_bytes > 2 * LINE;
    const double lost_between_steps = x->steps > 1 ? resident_misses : 0;
    const double share = has_long_columns ? 1 : lost_between_steps;
    return 1 + share * x->costs->direct.short_run_bytes / (run * x->element_bytes);
}

/* Across k, a block reads a run of the larger operand, which is the shorter the more workers share k. Where
 * two runs meet inside a cache line, both blocks may fetch it from main memory. */
static double split_run_factor(const launch_shape *x, int block_tiles) {
    const gemm_problem *p = x->p;
    const gemm_tiling *t = x->tiling;
    const bool is_tall = p->m >= p->n;
    const double tiles = is_tall ? block_tiles : greater(1, block_tiles / x->tiles_m);
    /* A lane's rows and columns are spread over all of C, unless it loads them as a run. */
    const double lane_side = is_tall ? lengths_of_runs(x).down : 1;
    const int warp_side = is_tall ? t->m : t->n;
    const double run = tiles * (t->kind == TILING_WARP ? warp_side : lane_side);
    const int64_t extent = max64(p->m, p->n);
    const bool is_split = run < (double)extent && extent * (int64_t)x->element_bytes % LINE != 0;
    return 1 + is_split * x->costs->direct.split_run_bytes / (run * x->element_bytes);
}

double direct_memory_factor(const launch_shape *x, k_sharing sharing, int block_tiles,
                            double resident_misses) {
    return sharing.adjacent ? short_run_factor(x, sharing, resident_misses)
                            : split_run_factor(x, block_tiles);
}

/* A write to part of a sector makes L2 fetch the rest. That shows only where the columns are tall. */
double read_by_direct_stores(const launch_shape *x) {
    const bool splits = x->p->m * (int64_t)x->result_bytes % SECTOR != 0;
    return splits * x->costs->direct.split_store_share * lesser(1, (double)x->p->m / DIRECT_BAND_HEIGHT);
}
