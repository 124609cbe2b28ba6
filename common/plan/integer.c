/* The integer path's blocks, workspace and predicted time. */
#include "core/sizes.h"
#include "core/types.h"
#include "plan.h"

#include <math.h>

enum { CELL_BYTES = INTEGER_CELL * INTEGER_CELL, ALIGNMENT = 1024 };

/* Of the peak, for the passes over operands and planes. */
#define MEMORY_SHARE 0.9

/* On an H100, a product takes this share of the sum of its parts' estimates. */
#define MEASURED_SHARE 0.89

/* Keeps every count of cells, and of steps in them, within 32 bits. */
#define LARGEST_WORKSPACE ((int64_t)1 << 37)

static int64_t cells(int64_t extent) {
    return ceil_div(extent, INTEGER_CELL);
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
        .m = m, .n = n, .k = k, .planes = type_parts(p->type) * (least_moduli(p->type) + INTEGER_COUNTS - 1)};
    /* Enough blocks of 16 vectors to fill the device several times. */
    layout.chunks = (int)min64(min64(INTEGER_SURVEY_CHUNKS, cells(p->k)),
                               ceil_div((int64_t)device->units * 24 * 16, m + n));
    const int64_t all_planes = (int64_t)layout.planes * CELL_BYTES;
    layout.surveys = reserve(&layout, (m + n) * layout.chunks * INTEGER_SURVEY_BYTES);
    layout.scalings = reserve(&layout, (m + n) * INTEGER_SCALING_BYTES);
    layout.needs = reserve(&layout, cells(m) * cells(n) * (int64_t)sizeof(uint32_t));
    layout.choice = reserve(&layout, ALIGNMENT + cells(m) * cells(n) * (int64_t)sizeof(gemm_cell));
    layout.factors[0] = reserve(&layout, cells(m) * cells(k) * all_planes);
    layout.factors[1] = reserve(&layout, cells(n) * cells(k) * all_planes);
    layout.products = reserve(&layout, cells(m) * cells(n) * all_planes);
    return layout;
}

/* Of `planes` int8 products for one block. */
static double product_seconds(const gemm_problem *p, const gemm_device *device, const integer_layout *block,
                              int planes) {
    const bool warpgroup = device->rates.warpgroup_f16 > 0;
    const int64_t tile = warpgroup ? 2 * INTEGER_CELL : INTEGER_CELL;
    const int64_t at_once = warpgroup ? device->units / 2 : device->units;
    const double rate = warpgroup ? 2 * device->rates.warpgroup_f16 : 0.55 * device->rates.i8;
    const double waves =
        (double)ceil_div(ceil_div(block->m, tile) * ceil_div(block->n, tile) * planes, at_once);
    /* The epilogue takes about as long as this much more of k. */
    const int64_t fixed_k = 384;
    const int64_t k = round_up64(p->k, INTEGER_CELL) + fixed_k * ceil_div(p->k, block->k);
    return waves * (double)(tile * tile * at_once) * (double)k / rate;
}

/* Of making the planes of `moduli` moduli for one block, and of reading their products. */
static double residue_seconds(const gemm_problem *p, const gemm_device *device, const integer_layout *block,
                              int moduli) {
    const double inputs = (double)(block->m + block->n) * (double)p->k;
    const double outputs = (double)(block->m * block->n);
    const double bytes = inputs + outputs * (double)(2 * ceil_div(p->k, block->k) - 1);
    return moduli * type_parts(p->type) *
           (bytes / (MEMORY_SHARE * device->rates.bytes) + 4 * outputs / device->rates.f64);
}

static double predicted_seconds(const gemm_problem *p, const gemm_device *device,
                                const integer_layout *block) {
    const int parts = type_parts(p->type);
    const int moduli = least_moduli(p->type);
    const double inputs = (double)(block->m + block->n) * (double)p->k * parts;
    const double outputs = (double)(block->m * block->n) * parts;
    /* The operands are read three times; the lower bound is written and read. */
    const double bytes =
        inputs * (double)(3 * scalar_size(p->type) + 1) + outputs * (double)(scalar_size(p->type) + 8);
    const double seconds =
        LAUNCH_SECONDS * (double)(12 + 6 * ceil_div(p->k, block->k)) +
        bytes / (MEMORY_SHARE * device->rates.bytes) + (16 * inputs + 24 * outputs) / device->rates.f64 +
        residue_seconds(p, device, block, moduli) + product_seconds(p, device, block, parts) +
        product_seconds(p, device, block, parts * moduli);
    return MEASURED_SHARE * seconds * (double)ceil_div(p->m, block->m) * (double)ceil_div(p->n, block->n) *
           (double)p->batch;
}

/* The size of each of `count` nearly equal parts, in whole pairs of cells where there are several. */
static int64_t part_of(int64_t extent, int64_t count) {
    const int64_t size = ceil_div(extent, count);
    return min64(extent, round_up64(size, size > INTEGER_CELL ? 2 * INTEGER_CELL : INTEGER_CELL));
}

static int64_t more_parts(int64_t count) {
    return count + 1 + count / 3;
}

static gemm_plan fastest_blocks(const gemm_problem *p, const gemm_device *device, int64_t limit) {
    gemm_plan best = {.method = METHOD_INTEGER, .seconds = INFINITY};
    const int64_t longest = LARGEST_WORKSPACE / CELL_BYTES;
    for (int64_t along_k = ceil_div(p->k, INTEGER_MOST_K), k = 0; k == 0 || k > INTEGER_CELL;
         along_k = more_parts(along_k)) {
        k = part_of(p->k, along_k);
        for (int64_t along_m = ceil_div(p->m, longest), m = 0; m == 0 || m > INTEGER_CELL;
             along_m = more_parts(along_m)) {
            m = part_of(p->m, along_m);
            /* A block's bytes are close to linear in its n. */
            const int64_t first = lay_out(p, device, m, INTEGER_CELL, k).bytes;
            const int64_t each =
                max64(CELL_BYTES, lay_out(p, device, m, (int64_t)2 * INTEGER_CELL, k).bytes - first);
            const int64_t widest = min64(longest, (max64(limit - first, 0) / each + 1) * INTEGER_CELL);
            int64_t along_n = ceil_div(p->n, widest);
            integer_layout block = lay_out(p, device, m, part_of(p->n, along_n), k);
            while (block.bytes > limit && block.n > INTEGER_CELL) {
                along_n = more_parts(along_n);
                block = lay_out(p, device, m, part_of(p->n, along_n), k);
            }
            const double seconds = block.bytes <= limit ? predicted_seconds(p, device, &block) : INFINITY;
            if (seconds < best.seconds) {
                best.seconds = seconds;
                best.integer = block;
            }
            if (block.bytes <= limit && block.n == p->n) {
                /* Smaller blocks would only add work. */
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
    gemm_plan plan = {.method = METHOD_INTEGER, .seconds = INFINITY};
    const bool demanded = isinf(rival_seconds);
    /* The certificate's tolerance shrinks to nothing with k, and the scales need room for sqrt(k). */
    if (scalar_size(p->type) == 2 || p->c.is_table || p->k > (int64_t)1 << 40 || (!demanded && p->k < 64)) {
        return plan;
    }
    const integer_layout whole = {.m = p->m, .n = p->n, .k = p->k};
    if (!demanded && predicted_seconds(p, device, &whole) >= rival_seconds) {
        return plan;
    }
    plan = fastest_blocks(p, device, min64(settings->workspace_limit, LARGEST_WORKSPACE));
    const bool no_block_fits = plan.integer.k == 0;
    if (no_block_fits) {
        return plan;
    }
    integer_layout *block = &plan.integer;
    gemm_problem one_block = *p;
    one_block.m = block->m;
    one_block.n = block->n;
    one_block.batch = 1;
    const gemm_plan native = plan_rows(
        &one_block, device, &(plan_settings){.math = GEMM_MATH_NATIVE, .forced_method = METHOD_TILED});
    const int planes = type_parts(p->type) * least_moduli(p->type);
    const double modulus_seconds = product_seconds(p, device, block, planes) / least_moduli(p->type) +
                                   residue_seconds(p, device, block, 1);
    const double cell_seconds = native.seconds / (double)(cells(block->m) * cells(block->n));
    /* On demand, any count of moduli is preferred to one native cell. */
    block->modulus_cost = demanded ? 1.0F / 64 : (float)(modulus_seconds / cell_seconds);
    block->native_wave =
        demanded ? 1
                 : (int)max64(1, (int64_t)device->units * native.tiling->m * native.tiling->n / CELL_BYTES);
    block->least_level = settings->least_level;
    block->trusting = settings->bypass_certificate;
    plan.tiling = native.tiling;
    plan.workspace_bytes = block->bytes;
    return plan;
}
