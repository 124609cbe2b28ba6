/* The integer path's chunks, workspace and predicted time. */
#include "core/sizes.h"
#include "core/types.h"
#include "plan.h"

#include <math.h>

enum { TILE_BYTES = INTEGER_TILE * INTEGER_TILE, ALIGNMENT = 1024 };

/* This keeps every count of tiles, and of steps in them, within 32 bits. */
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
    /* A block surveys 16 vectors, and there should be enough blocks to fill the device several times. */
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

static int8_kernel int8_kernel_of(const gemm_device *device) {
    return device->own_kernels != NULL
               ? device->own_kernels->int8(device)
               : (int8_kernel){INTEGER_TILE, device->compute_units,
                               device->costs->integer.portable_int8_share * device->rates.i8};
}

/* One chunk of C over the whole of k, which passes through the workspace `k_parts` times. */
typedef struct {
    gemm_problem p;
    int64_t k_parts;
    const gemm_device *device;
} chunk_shape;

static chunk_shape shape_of(const gemm_problem *whole, const gemm_device *device, const integer_layout *chunk,
                            gemm_fill fill) {
    chunk_shape shape = {*whole, ceil_div(whole->k, chunk->k), device};
    shape.p.m = chunk->m;
    shape.p.n = chunk->n;
    shape.p.batch = 1;
    shape.p.fill = fill;
    return shape;
}

/* Predicts the int8 products of `planes` planes. */
static double product_seconds(const chunk_shape *x, int planes) {
    const int8_kernel kernel = int8_kernel_of(x->device);
    const int64_t count =
        filled_count(x->p.fill, ceil_div(x->p.m, kernel.tile), ceil_div(x->p.n, kernel.tile));
    const double waves = (double)ceil_div(count * planes, kernel.at_once);
    const double k =
        (double)round_up64(x->p.k, INTEGER_TILE) + x->device->costs->integer.fixed_k * (double)x->k_parts;
    return waves * kernel.tile * kernel.tile * kernel.at_once * k / kernel.rate;
}

static double memory_seconds(const chunk_shape *x, double bytes) {
    return bytes / (x->device->costs->integer.memory_share * x->device->rates.bytes);
}

/* Predicts making the planes of `moduli` moduli, and reading their products. */
static double residue_seconds(const chunk_shape *x, int moduli) {
    const double inputs = (double)(x->p.m + x->p.n) * (double)x->p.k;
    const double outputs = (double)filled_count(x->p.fill, x->p.m, x->p.n);
    const double bytes = inputs + outputs * (double)(2 * x->k_parts - 1);
    return moduli * type_parts(x->p.type) *
           (memory_seconds(x, bytes) +
            x->device->costs->integer.modulus_operations * outputs / x->device->rates.f64);
}

static double chunk_seconds(chunk_shape x) {
    const gemm_problem *p = &x.p;
    const cost_model *costs = x.device->costs;
    const int parts = type_parts(p->type);
    const int moduli = least_moduli(p->type);
    const double inputs = (double)(p->m + p->n) * (double)p->k * parts;
    const double outputs = (double)filled_count(p->fill, p->m, p->n) * parts;
    /* The operands are read three times, and the lower bound is written and read. */
    const double bytes =
        inputs * (double)(3 * scalar_size(p->type) + 1) + outputs * (double)(scalar_size(p->type) + 8);
    const double operations =
        costs->integer.input_operations * inputs + costs->integer.output_operations * outputs;
    const double launches = costs->integer.launches + costs->integer.k_part_launches * (double)x.k_parts;
    return costs->integer.overlap_factor *
           (MICROSECOND * costs->next_kernel_us * launches + memory_seconds(&x, bytes) +
            operations / x.device->rates.f64 + residue_seconds(&x, moduli) + product_seconds(&x, parts) +
            product_seconds(&x, parts * moduli));
}

static double predicted_seconds(const gemm_problem *p, const gemm_device *device,
                                const integer_layout *chunk) {
    const int64_t down = ceil_div(p->m, chunk->m);
    const int64_t triangles = p->fill == GEMM_FULL ? 0 : down;
    const int64_t rectangles = filled_count(p->fill, down, ceil_div(p->n, chunk->n)) - triangles;
    double seconds = (double)rectangles * chunk_seconds(shape_of(p, device, chunk, GEMM_FULL));
    if (triangles > 0) {
        seconds += (double)triangles * chunk_seconds(shape_of(p, device, chunk, p->fill));
    }
    return seconds * (double)p->batch;
}

/* Cuts an extent into `count` nearly equal parts. Whole pairs of tiles suit the widest int8 kernel. */
static int64_t part_of(int64_t extent, int64_t count) {
    const int64_t size = ceil_div(extent, count);
    return min64(extent, round_up64(size, size > INTEGER_TILE ? 2 * INTEGER_TILE : INTEGER_TILE));
}

static int64_t more_parts(int64_t count) {
    return count + 1 + count / 3;
}

enum { LONGEST_SIDE = LARGEST_WORKSPACE / TILE_BYTES };

/* Gives the widest chunk of this m and k that fits the limit, or else the narrowest there is. */
static integer_layout widest_chunk(const gemm_problem *p, const gemm_device *device, int64_t m, int64_t k,
                                   int64_t limit) {
    int64_t too_few = ceil_div(p->n, LONGEST_SIDE) - 1;
    int64_t enough = too_few + 1;
    integer_layout chunk = lay_out(p, device, m, part_of(p->n, enough), k);
    while (chunk.bytes > limit && chunk.n > INTEGER_TILE) {
        too_few = enough;
        enough *= 2;
        chunk = lay_out(p, device, m, part_of(p->n, enough), k);
    }
    while (chunk.bytes <= limit && enough - too_few > 1) {
        const int64_t count = (too_few + enough) / 2;
        const integer_layout wider = lay_out(p, device, m, part_of(p->n, count), k);
        *(wider.bytes <= limit ? &enough : &too_few) = count;
        chunk = wider.bytes <= limit ? wider : chunk;
    }
    return chunk;
}

static gemm_plan fastest_chunks(const gemm_problem *p, const gemm_device *device, int64_t limit) {
    gemm_plan best = {.method = GEMM_METHOD_INTEGER, .seconds = INFINITY};
    const bool square = p->fill != GEMM_FULL;
    for (int64_t along_k = ceil_div(p->k, INTEGER_MOST_K), k = 0; k == 0 || k > INTEGER_TILE;
         along_k = more_parts(along_k)) {
        k = part_of(p->k, along_k);
        for (int64_t along_m = ceil_div(p->m, LONGEST_SIDE), m = 0; m == 0 || m > INTEGER_TILE;
             along_m = more_parts(along_m)) {
            m = part_of(p->m, along_m);
            const integer_layout chunk =
                square ? lay_out(p, device, m, m, k) : widest_chunk(p, device, m, k, limit);
            const double seconds = chunk.bytes <= limit ? predicted_seconds(p, device, &chunk) : INFINITY;
            if (seconds < best.seconds) {
                best.seconds = seconds;
                best.integer = chunk;
            }
            if (chunk.bytes <= limit && (square || chunk.n == p->n)) {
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
    if (scalar_size(p->type) == 2 || problem_has_tables(p) || p->k > (int64_t)1 << 40 ||
        (!demanded && p->k < 64)) {
        return plan;
    }
    const integer_layout whole = {.m = p->m, .n = p->n, .k = p->k};
    if (!demanded && predicted_seconds(p, device, &whole) >= rival_seconds) {
        return plan;
    }
    plan = fastest_chunks(p, device, min64(settings->workspace_limit, LARGEST_WORKSPACE));

    integer_layout *chunk = &plan.integer;
    /* A workspace of just the plan's size must give the same plan, though a lower limit has other candidates.
     */
    for (int64_t limit = INT64_MAX; chunk->k > 0 && chunk->bytes < limit;) {
        limit = chunk->bytes;
        plan = fastest_chunks(p, device, limit);
    }
    const bool no_chunk_fits = chunk->k == 0;
    if (no_chunk_fits) {
        return plan;
    }
    const chunk_shape largest = shape_of(p, device, chunk, chunk->m == p->m ? p->fill : GEMM_FULL);
    const gemm_plan native = plan_from_table(
        &largest.p, device, &(plan_settings){.math = GEMM_MATH_NATIVE, .forced_method = GEMM_METHOD_TILED});
    const int planes = type_parts(p->type) * least_moduli(p->type);
    const double modulus_seconds =
        product_seconds(&largest, planes) / least_moduli(p->type) + residue_seconds(&largest, 1);
    /* On demand, any count of moduli is preferred to one native tile. */
    chunk->modulus_share = demanded ? 0 : (float)(modulus_seconds / native.seconds);
    chunk->native_wave = demanded ? 1
                                  : (int)max64(1, (int64_t)device->compute_units * native.tiling->m *
                                                      native.tiling->n / TILE_BYTES);
    chunk->least_level = settings->least_level;
    chunk->skips_certificate = settings->skips_certificate;
    plan.tiling = native.tiling;
    plan.workspace_bytes = chunk->bytes;
    return plan;
}
