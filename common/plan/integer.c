/* The integer path's chunks, workspace and predicted time. */
#include "core/sizes.h"
#include "core/types.h"
#include "plan.h"

#include <math.h>

enum { TILE_BYTES = INTEGER_TILE * INTEGER_TILE, ALIGNMENT = 1024 };

/* Of the peak, for the passes over operands and planes. */
#define MEMORY_SHARE 0.9

/* On an H100, a product takes this share of the sum of its parts' estimates. */
#define MEASURED_SHARE 0.89

/* Keeps every count of tiles, and of steps in them, within 32 bits. */
#define LARGEST_WORKSPACE ((int64_t)1 << 37)

static int64_t tiles(int64_t extent) {
    return ceil_div(extent, INTEGER_TILE);
}

static int64_t reserve(integer_layout *layout, int64_t bytes) {
    const int64_t offset = layout->bytes;
    layout->bytes += round_up64(bytes, ALIGNMENT);
    return offset;
}

/* There is room for the most moduli, since only the device knows how many it will use. */
static integer_layout lay_out(const gemm_problem *p, const gemm_device *device, int64_t m, int64_t n,
                              int64_t k) {
    integer_layout layout = {
        .m = m, .n = n, .k = k, .planes = type_parts(p->type) * (least_moduli(p->type) + INTEGER_LEVELS - 1)};
    /* Enough blocks of 16 vectors to fill the device several times. */
    layout.segments = (int)min64(min64(INTEGER_SURVEY_SEGMENTS, tiles(p->k)),
                                 ceil_div((int64_t)device->compute_units * 24 * 16, m + n));
    const int64_t all_planes = (int64_t)layout.planes * TILE_BYTES;
    layout.surveys = reserve(&layout, (m + n) * layout.segments * INTEGER_SURVEY_BYTES);
    layout.scalings = reserve(&layout, (m + n) * INTEGER_SCALING_BYTES);
    layout.required_levels = reserve(&layout, tiles(m) * tiles(n) * (int64_t)sizeof(uint32_t));
    layout.choice = reserve(&layout, ALIGNMENT + tiles(m) * tiles(n) * (int64_t)sizeof(tile_index));
    layout.factors[0] = reserve(&layout, tiles(m) * tiles(k) * all_planes);
    layout.factors[1] = reserve(&layout, tiles(n) * tiles(k) * all_planes);
    layout.products = reserve(&layout, tiles(m) * tiles(n) * all_planes);
    return layout;
}

/* Of `planes` int8 products for one chunk. */
static double product_seconds(const gemm_problem *p, const gemm_device *device, const integer_layout *chunk,
                              int planes) {
    const bool warpgroup = device->rates.warpgroup_f16 > 0;
    const int64_t tile = warpgroup ? 2 * INTEGER_TILE : INTEGER_TILE;
    const int64_t at_once = warpgroup ? device->compute_units / 2 : device->compute_units;
    const double rate = warpgroup ? 2 * device->rates.warpgroup_f16 : 0.55 * device->rates.i8;
    const double waves =
        (double)ceil_div(ceil_div(chunk->m, tile) * ceil_div(chunk->n, tile) * planes, at_once);
    /* The epilogue takes about as long as this much more of k. */
    const int64_t fixed_k = 384;
    const int64_t k = round_up64(p->k, INTEGER_TILE) + fixed_k * ceil_div(p->k, chunk->k);
    return waves * (double)(tile * tile * at_once) * (double)k / rate;
}

/* Of making the planes of `moduli` moduli for one chunk, and of reading their products. */
static double residue_seconds(const gemm_problem *p, const gemm_device *device, const integer_layout *chunk,
                              int moduli) {
    const double inputs = (double)(chunk->m + chunk->n) * (double)p->k;
    const double outputs = (double)(chunk->m * chunk->n);
    const double bytes = inputs + outputs * (double)(2 * ceil_div(p->k, chunk->k) - 1);
    return moduli * type_parts(p->type) *
           (bytes / (MEMORY_SHARE * device->rates.bytes) + 4 * outputs / device->rates.f64);
}

static double predicted_seconds(const gemm_problem *p, const gemm_device *device,
                                const integer_layout *chunk) {
    const int parts = type_parts(p->type);
    const int moduli = least_moduli(p->type);
    const double inputs = (double)(chunk->m + chunk->n) * (double)p->k * parts;
    const double outputs = (double)(chunk->m * chunk->n) * parts;
    /* The operands are read three times; the lower bound is written and read. */
    const double bytes =
        inputs * (double)(3 * scalar_size(p->type) + 1) + outputs * (double)(scalar_size(p->type) + 8);
    const double seconds =
        LAUNCH_SECONDS * (double)(12 + 6 * ceil_div(p->k, chunk->k)) +
        bytes / (MEMORY_SHARE * device->rates.bytes) + (16 * inputs + 24 * outputs) / device->rates.f64 +
        residue_seconds(p, device, chunk, moduli) + product_seconds(p, device, chunk, parts) +
        product_seconds(p, device, chunk, parts * moduli);
    return MEASURED_SHARE * seconds * (double)ceil_div(p->m, chunk->m) * (double)ceil_div(p->n, chunk->n) *
           (double)p->batch;
}

/* The size of each of `count` nearly equal parts, in whole pairs of tiles where there are several. */
static int64_t part_of(int64_t extent, int64_t count) {
    const int64_t size = ceil_div(extent, count);
    return min64(extent, round_up64(size, size > INTEGER_TILE ? 2 * INTEGER_TILE : INTEGER_TILE));
}

static int64_t more_parts(int64_t count) {
    return count + 1 + count / 3;
}

static gemm_plan fastest_chunks(const gemm_problem *p, const gemm_device *device, int64_t limit) {
    gemm_plan best = {.method = GEMM_METHOD_INTEGER, .seconds = INFINITY};
    const int64_t longest = LARGEST_WORKSPACE / TILE_BYTES;
    for (int64_t along_k = ceil_div(p->k, INTEGER_MOST_K), k = 0; k == 0 || k > INTEGER_TILE;
         along_k = more_parts(along_k)) {
        k = part_of(p->k, along_k);
        for (int64_t along_m = ceil_div(p->m, longest), m = 0; m == 0 || m > INTEGER_TILE;
             along_m = more_parts(along_m)) {
            m = part_of(p->m, along_m);
            /* A chunk's bytes are close to linear in its n. */
            const int64_t first = lay_out(p, device, m, INTEGER_TILE, k).bytes;
            const int64_t each =
                max64(TILE_BYTES, lay_out(p, device, m, (int64_t)2 * INTEGER_TILE, k).bytes - first);
            const int64_t widest = min64(longest, (max64(limit - first, 0) / each + 1) * INTEGER_TILE);
            int64_t along_n = ceil_div(p->n, widest);
            integer_layout chunk = lay_out(p, device, m, part_of(p->n, along_n), k);
            while (chunk.bytes > limit && chunk.n > INTEGER_TILE) {
                along_n = more_parts(along_n);
                chunk = lay_out(p, device, m, part_of(p->n, along_n), k);
            }
            const double seconds = chunk.bytes <= limit ? predicted_seconds(p, device, &chunk) : INFINITY;
            if (seconds < best.seconds) {
                best.seconds = seconds;
                best.integer = chunk;
            }
            if (chunk.bytes <= limit && chunk.n == p->n) {
                /* Smaller chunks would only add work. */
                if (m == p->m) {
                    return best;
                }
                break;
            }
        }
    }
    return best;
}

gemm_plan plan_integer(const gemm_problem *p, const gemm_device *device, const plan_settings *settings,
                       double rival_seconds) {
    gemm_plan plan = {.method = GEMM_METHOD_INTEGER, .seconds = INFINITY};
    const bool demanded = isinf(rival_seconds);
    /* The certificate's tolerance shrinks to nothing with k, and the scales need room for sqrt(k). */
    if (scalar_size(p->type) == 2 || p->c.is_table || p->k > (int64_t)1 << 40 || (!demanded && p->k < 64)) {
        return plan;
    }
    const integer_layout whole = {.m = p->m, .n = p->n, .k = p->k};
    if (!demanded && predicted_seconds(p, device, &whole) >= rival_seconds) {
        return plan;
    }
    plan = fastest_chunks(p, device, min64(settings->workspace_limit, LARGEST_WORKSPACE));
    const bool no_chunk_fits = plan.integer.k == 0;
    if (no_chunk_fits) {
        return plan;
    }
    integer_layout *chunk = &plan.integer;
    gemm_problem one_chunk = *p;
    one_chunk.m = chunk->m;
    one_chunk.n = chunk->n;
    one_chunk.batch = 1;
    const gemm_plan native = plan_from_table(
        &one_chunk, device, &(plan_settings){.math = GEMM_MATH_NATIVE, .forced_method = GEMM_METHOD_TILED});
    const int planes = type_parts(p->type) * least_moduli(p->type);
    const double modulus_seconds = product_seconds(p, device, chunk, planes) / least_moduli(p->type) +
                                   residue_seconds(p, device, chunk, 1);
    const double tile_seconds = native.seconds / (double)(tiles(chunk->m) * tiles(chunk->n));
    /* On demand, any count of moduli is preferred to one native tile. */
    chunk->modulus_cost = demanded ? 1.0F / 64 : (float)(modulus_seconds / tile_seconds);
    chunk->native_wave = demanded ? 1
                                  : (int)max64(1, (int64_t)device->compute_units * native.tiling->m *
                                                      native.tiling->n / TILE_BYTES);
    chunk->least_level = settings->least_level;
    chunk->skips_certificate = settings->skips_certificate;
    plan.tiling = native.tiling;
    plan.workspace_bytes = chunk->bytes;
    return plan;
}
