#include "integer_cost.h"

#include "core/plane_tiling.h"
#include "core/strips.h"
#include "core/types.h"
#include "cost.h"

#include <math.h>

/* Beside a triangle the other operand is encoded in any case, so only the first tiles are too short for
 * integers. */
enum { TRIANGLE_SHORT_K = 2 * INTEGER_TILE };

int8_kernel int8_kernel_of(const gemm_device *device) {
    if (device->own_kernels != NULL) {
        return device->own_kernels->int8(device);
    }
    /* An oblong tile counts as the squares of its shorter side. */
    const int tile = tiling_of_planes(device->lanes, device->has_async_copy).panels_n * INTEGER_TILE;
    return (int8_kernel){tile, device->compute_units,
                         device->costs->integer.portable_int8_share * device->rates.i8, false};
}

chunk_shape shape_of(const integer_task *task, const integer_layout *chunk, bool is_on_diagonal) {
    chunk_shape shape = {.p = *task->p,
                         .vectors = is_on_diagonal && task->shares_planes ? chunk->m : chunk->m + chunk->n,
                         .k_parts = ceil_div(task->p->k, chunk->k),
                         .strip = chunk->strip > 0 ? chunk->strip : max64(chunk->m, chunk->n),
                         .cut_side = cut_side_of(task),
                         .device = task->device};
    shape.prepared_vectors = (task->is_prepared[0] ? chunk->m : 0) + (task->is_prepared[1] ? chunk->n : 0);
    shape.vectors = (shape.vectors - shape.prepared_vectors) * chunk->members;
    shape.p.m = chunk->m;
    shape.p.n = chunk->n;
    shape.p.batch = chunk->members;
    shape.p.fill = is_on_diagonal ? task->p->fill : GEMM_FULL;
    shape.computed = is_on_diagonal && task->mirrors ? GEMM_LOWER : shape.p.fill;
    return shape;
}

bool needs_square_chunks(const integer_task *task) {
    return task->p->fill != GEMM_FULL || task->shares_planes;
}

int cut_side_of(const integer_task *task) {
    if (needs_square_chunks(task)) {
        return 1;
    }
    /* The planes that are kept are those that exist already, or else the smaller operand's. */
    return task->is_prepared[0] != task->is_prepared[1] ? task->is_prepared[0] : task->p->n >= task->p->m;
}

static double memory_seconds(const chunk_shape *x, double bytes) {
    return bytes / (x->device->costs->integer.memory_share * x->device->rates.bytes);
}

static int64_t strips_of(const chunk_shape *x) {
    return ceil_div(x->cut_side == 0 ? x->p.m : x->p.n, x->strip);
}

/* Counts the waves of the int8 kernel in one strip. Each launch ends with a wave that is partly empty. */
static int64_t waves_of_strip(const chunk_shape *x, int8_kernel kernel, int planes, int64_t index) {
    const strip_of_c strip = strip_at(x->computed, x->p.m, x->p.n, x->cut_side, index * x->strip, x->strip);
    int64_t waves = 0;
    for (const piece_of_c *piece = strip.pieces; piece < strip.pieces + strip.count; ++piece) {
        const int64_t count = filled_count(piece->fill, ceil_div(piece->extent[0], kernel.tile),
                                           ceil_div(piece->extent[1], kernel.tile));
        waves += ceil_div(count * planes * x->p.batch, kernel.at_once);
    }
    return waves;
}

/* Predicts the int8 products of `planes` planes. They take at least as long as reading the planes that were
 * not just written: those of a prepared operand, and the kept ones in each strip after the first. */
static double product_seconds(const chunk_shape *x, int planes) {
    const int8_kernel kernel = int8_kernel_of(x->device);
    const int64_t last = strips_of(x) - 1;
    double waves = (double)waves_of_strip(x, kernel, planes, last);
    if (last > 0) {
        /* The other strips are equal, or in a triangle they change by equal steps. */
        waves +=
            (double)(waves_of_strip(x, kernel, planes, 0) + waves_of_strip(x, kernel, planes, last - 1)) *
            (double)last / 2;
    }
    const double k = (double)round_up64(with_mean_k(&x->p, kernel.tile).k, INTEGER_TILE) +
                     x->device->costs->integer.fixed_k * (double)x->k_parts;
    const double kept = (double)(x->cut_side == 0 ? x->p.n : x->p.m) * (x->computed == GEMM_FULL ? 1 : 0.5);
    const double reading =
        (double)x->p.k * planes *
        ((double)x->prepared_vectors / x->device->rates.bytes + memory_seconds(x, kept * (double)last));
    return fmax(waves * kernel.tile * kernel.tile * kernel.at_once * k / kernel.rate, reading);
}

bool has_slow_f64(const gemm_device *device) {
    return device->rates.f64 < 2 * device->rates.bytes;
}

/* Gives the rebuild's multiply-adds a second. In integers each takes two, at half the rate of f32. */
static double limb_rate(const gemm_device *device) {
    return has_slow_f64(device) ? fmax(device->rates.f32, device->rates.fma) / 4 : device->rates.f64;
}

/* Predicts making the planes of `moduli` moduli, and reading their products. */
static double residue_seconds(const chunk_shape *x, int moduli) {
    const double inputs = (double)x->vectors * (double)x->p.k;
    const double outputs = (double)(filled_count(x->computed, x->p.m, x->p.n) * x->p.batch);
    const double bytes = inputs + outputs * (double)(2 * x->k_parts - 1);
    return moduli * type_parts(x->p.type) *
           (memory_seconds(x, bytes) +
            x->device->costs->integer.modulus_operations * outputs / limb_rate(x->device));
}

bool guesses_scales(const integer_task *task, const chunk_shape *x) {
    return task->may_guess && x->vectors > 0 && x->k_parts == 1 && strips_of(x) == 1;
}

/* Counts how often the operands are read before they are encoded. A guess reads one step of k. */
static double earlier_passes(const integer_task *task, const chunk_shape *x) {
    return guesses_scales(task, x) ? INTEGER_TILE / (double)x->p.k : task->survey_passes;
}

double chunk_seconds(const integer_task *task, chunk_shape x) {
    const gemm_problem *p = &x.p;
    const cost_model *costs = x.device->costs;
    const int parts = type_parts(p->type);
    const double inputs = (double)x.vectors * (double)p->k * parts;
    const double outputs = (double)(filled_count(p->fill, p->m, p->n) * p->batch) * parts;
    const double bytes = (inputs * (earlier_passes(task, &x) + 1) + outputs * (1 + problem_may_read_c(p))) *
                         (double)scalar_size(p->type);
    const double operations =
        costs->integer.input_operations * inputs + costs->integer.output_operations * outputs;
    const int64_t pieces = x.computed == GEMM_FULL ? strips_of(&x) : 2 * strips_of(&x) - 1;
    const double launches = costs->integer.launches +
                            costs->integer.k_part_launches * (double)(x.k_parts * pieces) +
                            (guesses_scales(task, &x) ? costs->integer.guess_launches : 0);
    const double certificate = MICROSECOND * costs->next_kernel_us * costs->integer.certificate_launches;
    return costs->integer.overlap_factor *
           (MICROSECOND * costs->next_kernel_us * launches + memory_seconds(&x, bytes) +
            operations / x.device->rates.f64 + residue_seconds(&x, task->moduli) +
            product_seconds(&x, parts * task->moduli) + (task->certifies ? certificate : 0));
}

/* Predicts one more modulus. */
static double modulus_seconds_of(const integer_task *task, const chunk_shape *x) {
    return product_seconds(x, type_parts(x->p.type) * task->moduli) / task->moduli + residue_seconds(x, 1);
}

/* The certificate reads the operands again, and has the planes of two moduli. */
static double certificate_seconds_of(const integer_task *task, const chunk_shape *x) {
    return memory_seconds(x, (double)(x->vectors * element_size(x->p.type)) * (double)x->p.k) +
           2 * modulus_seconds_of(task, x);
}

/* Predicts one wave of the tiles at a triangle's tip, which go to the native kernel. */
static double short_tile_seconds(const integer_task *task) {
    const gemm_device *device = task->device;
    const int parts = type_parts(task->p->type);
    const double rate = floating_point_rate(device, task->p->type);
    return (double)TILE_BYTES * TRIANGLE_SHORT_K * parts * parts * device->compute_units / rate;
}

double predicted_seconds(const integer_task *task, const integer_layout *chunk) {
    const gemm_problem *p = task->p;
    const int64_t down = ceil_div(p->m, chunk->m);
    const int64_t on_diagonal = needs_square_chunks(task) ? down : 0;
    const int64_t others = filled_count(p->fill, down, ceil_div(p->n, chunk->n)) - on_diagonal;
    double seconds = (double)others * chunk_seconds(task, shape_of(task, chunk, false));
    if (on_diagonal > 0) {
        seconds += (double)on_diagonal * chunk_seconds(task, shape_of(task, chunk, true));
    }
    /* A triangle's zeros always bring in the certificate, and mostly one more modulus. So do short vectors,
     * since even in normal data some of them are not balanced. */
    enum { LEAST_BALANCED_K = 160 };
    if ((p->terms != ALL_TERMS || p->k < LEAST_BALANCED_K) && task->certifies) {
        const chunk_shape shape = shape_of(task, chunk, false);
        seconds += (double)others * (certificate_seconds_of(task, &shape) + modulus_seconds_of(task, &shape));
    }
    seconds += p->terms != ALL_TERMS ? short_tile_seconds(task) : 0;
    return seconds * (double)ceil_div(p->batch, chunk->members);
}

double rejected_seconds(const integer_task *task, const chunk_shape *chunk, const gemm_plan *native) {
    const gemm_problem *p = task->p;
    const cost_model *costs = task->device->costs;
    const double launches = costs->integer.launches + costs->integer.certificate_launches;
    const double bytes = (double)(chunk->vectors * element_size(p->type)) * (double)p->k;
    const double chunks = (double)filled_count(p->fill, p->m, p->n) * (double)p->batch /
                          (double)(filled_count(chunk->p.fill, chunk->p.m, chunk->p.n) * chunk->p.batch);
    return chunks *
           (MICROSECOND * costs->next_kernel_us * launches + memory_seconds(chunk, bytes) + native->seconds);
}

/* Predicts one term of every entry from index lists: a read from L2, and f64 at half its top rate. */
static double sparse_term_seconds(const chunk_shape *chunk) {
    enum { L2_BYTES_A_CYCLE = 24 };
    const gemm_device *device = chunk->device;
    const int parts = type_parts(chunk->p.type);
    const double reading = (double)element_size(chunk->p.type) * device->costs->cycle_seconds /
                           (L2_BYTES_A_CYCLE * device->compute_units);
    return fmax(reading, 2 * parts * parts / device->rates.f64) *
           (double)(filled_count(chunk->p.fill, chunk->p.m, chunk->p.n) * chunk->p.batch);
}

/* `share` is what the integers would take of the native time, and `product_share` their int8 products. */
static void price_zeros(integer_prices *prices, const chunk_shape *chunk, double native_seconds, double share,
                        double product_share) {
    const double k = (double)chunk->p.k;
    const double term_share = sparse_term_seconds(chunk) / native_seconds;
    /* Native and int8 times both shrink with a tile's range of k, but the passes' time does not. */
    const double break_even =
        product_share < share ? (share - product_share) / fmax(1 - product_share, 0.01) : 0;
    prices->short_k = (int32_t)(k * fmin(break_even, 0.875));
    prices->few_terms = (int32_t)fmin(fmin(share, 1) / term_share, most_few_terms(chunk->p.k));
    prices->sparse_term_k = (float)(k * term_share);
}

integer_prices prices_of(const integer_task *task, const chunk_shape *given, const gemm_plan *native) {
    const gemm_device *device = task->device;
    /* The device finds a triangle's zeros for itself, and applies these prices to what is left. */
    chunk_shape dense = *given;
    dense.p.terms = ALL_TERMS;
    const chunk_shape *chunk = &dense;
    const int parts = type_parts(task->p->type);
    const double products = product_seconds(chunk, parts * task->moduli);
    const double modulus_seconds = modulus_seconds_of(task, chunk);
    const double encode_seconds =
        memory_seconds(chunk, (double)(chunk->vectors * parts) * (double)chunk->p.k);
    const int64_t wave_entries = (int64_t)device->compute_units * native->tiling->m * native->tiling->n;
    const int64_t wave = max64(1, wave_entries / TILE_BYTES / native->split.slices / chunk->p.batch);
    const double certificate_seconds = certificate_seconds_of(task, chunk);
    const double outputs =
        (double)(filled_count(chunk->p.fill, chunk->p.m, chunk->p.n) * chunk->p.batch * parts);
    const double outlier_seconds =
        device->costs->integer.outlier_operations * outputs / fmax(device->rates.f32, device->rates.fma);
    /* The last wave of native tiles is half empty on average. */
    const double wave_share =
        fmin(1, (double)wave / (double)filled_count(chunk->p.fill, tiles(chunk->p.m), tiles(chunk->p.n)));
    const double least_share = chunk_seconds(task, *chunk) / native->seconds;
    /* The path was chosen, so the probe must never give up on data that passes at once. */
    integer_prices prices = {.least_share = (float)fmin(least_share, 0.95),
                             .modulus_share = (float)(modulus_seconds / native->seconds),
                             .product_part = (float)(products / task->moduli / modulus_seconds),
                             .rebuild_part =
                                 (float)((residue_seconds(chunk, 1) - encode_seconds) / modulus_seconds),
                             .certificate_share = (float)(certificate_seconds / native->seconds),
                             .outlier_share = (float)(outlier_seconds / native->seconds),
                             .failure_share = (float)(wave_share / 2),
                             .repair_tiles = (float)(1 / device->costs->integer.repairs_in_tile),
                             .native_wave = (int)wave};
    /* Vectors with many zeros are not balanced, so they need the certificate too. */
    price_zeros(&prices, chunk, native->seconds,
                least_share + (task->certifies ? certificate_seconds / native->seconds : 0),
                products / native->seconds);
    if (given->p.terms != ALL_TERMS) {
        prices.short_k = (int32_t)min64(prices.short_k, TRIANGLE_SHORT_K);
    }
    return prices;
}
