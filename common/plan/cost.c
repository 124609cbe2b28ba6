/* The cost model. A kernel's time is a soft maximum of the time that it needs of each resource: the matrix
 * units, L1, L2, main memory and one block's chain of latencies. cost_model.h explains the fitted numbers. */
#include "cost.h"

#include "block_cost.h"

#include <math.h>

/* Split-k must be predicted to be this much faster, since a near tie is not worth a workspace. */
#define SPLIT_MARGIN 1.02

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

static double copy_weight(const launch_shape *x, int64_t length, int run) {
    return splits_sectors(x, length, run) ? x->costs->tiled.split_sector_factor : 1;
}

static double narrow_copy_factor(const launch_shape *x) {
    if (suits_copies(x->p, WIDE_COPY_BYTES)) {
        return 1;
    }
    return x->element_bytes > 2             ? x->costs->tiled.narrow_copy_factor
           : suits_copies(x->p, PAIR_BYTES) ? x->costs->tiled.paired_copy_factor
                                            : x->costs->tiled.narrow_16_bit_copy_factor;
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
    const double fixed_k = costs->tiled.fixed_k + (t->resident == 1 ? costs->tiled.lone_fixed_k : 0);
    const double idle = TILING_SKIPS_OUTSIDE_WARPS(*t)
                            ? 1 - busy_share(p->m, t->m, t->warps_m) * busy_share(p->n, t->n, t->warps_n)
                            : 0;
    return (block_cost){
        .products = x->tile_seconds * (x->steps * t->k + fixed_k) * narrow_copy_factor(x) /
                    (1 + costs->tiled.idle_warp_share * idle),
        .l2 = x->element_bytes * costs->cycle_seconds / costs->tiled.l2_bytes *
              (vectors * x->k + costs->tiled.store_factor * narrow_stores * rows * cols * (1 + x->reads_c)),
        .waits = MICROSECOND *
                 (costs->tiled.start_us + costs->tiled.read_c_us * x->reads_c +
                  (costs->tiled.hit_us + costs->tiled.miss_us * x->misses) * x->steps / (t->stages - 1)),
        .starvation = costs->tiled.starvation};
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
    const bool is_direct = TILING_IS_DIRECT(*tiling);
    block_cost one = is_direct ? direct_block(&x, sharing, block_tiles, device->lanes) : tiled_block(&x);
    const double bytes =
        footprint + greater(x.reads_c, is_direct ? read_by_direct_stores(&x) : 0) * output_bytes(p);
    const double resident_misses =
        cache_misses(device, footprint * lesser(1, (double)resident / (double)blocks));
    const double run_factor = is_direct ? direct_memory_factor(&x, sharing, block_tiles, resident_misses) : 1;
    one.memory =
        costs->memory_factor * run_factor * x.misses * bytes / (device->rates.bytes * (double)blocks);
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
