/* The integer path's chunks and workspace. */
#include "core/fixed_point.h"
#include "core/k_range.h"
#include "core/sizes.h"
#include "core/types.h"
#include "integer_cost.h"

#include <math.h>

enum { ALIGNMENT = 1024 };
/* A block surveys 16 vectors, and there should be enough blocks to fill the device. */
enum { SURVEYS_IN_UNIT = 6 * 16 };

/* More members of a batch would take more memory, and save little of the time that their kernels take to
 * start. */
#define ENOUGH_CHUNK_SECONDS 3e-3

/* A strip's int8 products take at least this long, so that its launches and its last wave cost little. */
#define LEAST_STRIP_SECONDS 4e-3

/* This keeps every count of tiles, and of steps in them, within 32 bits. */
#define LARGEST_WORKSPACE ((int64_t)1 << 37)

static int64_t reserve(integer_layout *layout, int64_t bytes) {
    const int64_t offset = layout->bytes;
    layout->bytes += round_up64(bytes, ALIGNMENT);
    return offset;
}

/* Gives the fewest moduli that hold vectors with norms of 2^bits. */
static int moduli_for(const gemm_problem *p, int bits) {
    static const int moduli[2][INTEGER_MOST_MODULI] = {REAL_MODULI, COMPLEX_MODULI};
    int count = 0;
    for (double product = 1; largest_norm(product, p->k) < ldexp(1, bits); ++count) {
        product *= moduli[type_parts(p->type) - 1][count];
    }
    return count;
}

static integer_task task_of(const gemm_problem *p, const gemm_device *device, const plan_settings *settings) {
    const bool is_reproducible = settings->math == GEMM_MATH_REPRODUCIBLE;
    const bool is_normwise = is_reproducible || settings->math == GEMM_MATH_NORMWISE;
    /* A mirrored sum that underflowed would have a zero of the other sign, which is not reproducible. */
    return (integer_task){.p = p,
                          .device = device,
                          .moduli = is_normwise ? moduli_for(p, norm_bits(p->type, p->k, settings->tolerance))
                                                : least_moduli(p->type),
                          .certifies = !is_normwise && !settings->skips_certificate,
                          .forced_strip = settings->forced_strip_width,
                          .operand_passes = is_reproducible ? 3 : 2,
                          .shares_planes = problem_is_gram(p),
                          .mirrors = problem_is_gram(p) && p->fill == GEMM_FULL && !is_reproducible};
}

/* Cuts an extent into `count` nearly equal parts. Whole pairs of tiles suit the widest int8 kernel. */
static int64_t part_of(int64_t extent, int64_t count) {
    const int64_t size = ceil_div(extent, count);
    return min64(extent, round_up64(size, size > INTEGER_TILE ? 2 * INTEGER_TILE : INTEGER_TILE));
}

static int64_t strip_of(const integer_task *task, int64_t m, int64_t n, int64_t k) {
    if (k < task->p->k || needs_square_chunks(task)) {
        return n;
    }
    const double multiply_adds = (double)m * (double)n * (double)k * type_parts(task->p->type) * task->moduli;
    const int64_t count =
        task->forced_strip > 0
            ? ceil_div(n, task->forced_strip)
            : (int64_t)(multiply_adds / int8_kernel_of(task->device).rate / LEAST_STRIP_SECONDS);
    /* A strip starts at an even panel, since two panels are encoded over one range of k. */
    return count > 1 ? min64(n, round_up64(ceil_div(n, count), (int64_t)2 * INTEGER_TILE)) : n;
}

static void make_room_for_whole_b(integer_layout *layout, int parts) {
    const int64_t start = layout->factors[0];
    const int64_t panel_bytes = tiles(layout->k) * TILE_BYTES * 2 * parts;
    layout->bounds_of_b = start + tiles(layout->m) * panel_bytes;
    layout->bound_products = layout->bounds_of_b + tiles(layout->n) * panel_bytes;
    const int64_t product_bytes =
        tiles(layout->m) * tiles(layout->n) * certificate_tile_planes(parts) * TILE_BYTES;
    layout->bytes = max64(layout->bytes, layout->bound_products + (layout->certifies ? product_bytes : 0));
    const int64_t vectors = (tiles(layout->m) + tiles(layout->n)) * INTEGER_TILE;
    layout->bytes_of_vector = (layout->bytes - start) / vectors / INTEGER_TILE * INTEGER_TILE;
    layout->lists_of_b = start + tiles(layout->m) * INTEGER_TILE * layout->bytes_of_vector;
}

/* There is room for the most moduli, since only the device knows how many it will use. */
static integer_layout lay_out(const integer_task *task, int64_t m, int64_t n, int64_t k) {
    const int most_moduli = task->moduli + (task->certifies ? INTEGER_LEVELS - 1 : 0);
    integer_layout layout = {.m = m,
                             .n = n,
                             .k = k,
                             .strip = strip_of(task, m, n, k),
                             .members = 1,
                             .least_moduli = task->moduli,
                             .certifies = task->certifies,
                             .shares_planes = task->shares_planes,
                             .mirrors = task->mirrors,
                             .planes = type_parts(task->p->type) * most_moduli};
    const int64_t enough_surveys = (int64_t)task->device->compute_units * SURVEYS_IN_UNIT;
    const int64_t most_segments = min64(INTEGER_SURVEY_SEGMENTS, tiles(task->p->k));
    const bool has_one_factor = task->shares_planes && m == task->p->m;
    const int64_t vectors = has_one_factor ? m : m + n;
    layout.segments = (int)min64(most_segments, ceil_div(enough_surveys, vectors));
    const int64_t surveys = min64(vectors * most_segments, enough_surveys + vectors);
    const int64_t area = tiles(m) * tiles(n);
    const int64_t all_planes = (int64_t)layout.planes * TILE_BYTES;
    layout.lists = reserve(&layout, sizeof(tile_list));
    layout.findings = reserve(&layout, INTEGER_STATE_BYTES);
    layout.choice = reserve(&layout, INTEGER_STATE_BYTES);
    layout.native_tiles = reserve(&layout, area * (int64_t)sizeof(listed_tile));
    layout.panels = reserve(&layout, (tiles(m) + tiles(n)) * INTEGER_PANEL_BYTES);
    layout.verdicts = reserve(&layout, area * INTEGER_VERDICT_BYTES);
    layout.ranges = reserve(&layout, area * (int64_t)sizeof(k_range));
    layout.surveys = reserve(&layout, surveys * INTEGER_SURVEY_BYTES);
    layout.scalings = reserve(&layout, vectors * INTEGER_SCALING_BYTES);
    layout.entry_levels = reserve(&layout, task->certifies ? area * TILE_BYTES : 0);
    layout.member_bytes = layout.bytes - layout.findings;
    layout.factors[0] = reserve(&layout, tiles(m) * tiles(k) * all_planes);
    layout.factors[1] = reserve(&layout, has_one_factor ? 0 : tiles(layout.strip) * tiles(k) * all_planes);
    layout.products = reserve(&layout, tiles(m) * tiles(layout.strip) * all_planes);
    layout.bytes_of_vector = layout.planes * round_up64(k, INTEGER_TILE);
    if (layout.strip < n) {
        make_room_for_whole_b(&layout, type_parts(task->p->type));
    }
    return layout;
}

/* Each part of the workspace grows in proportion. */
static integer_layout with_members(integer_layout layout, int64_t members) {
    const int64_t more_lists = (members - 1) * layout.findings;
    int64_t *const first_members[] = {&layout.findings, &layout.choice,   &layout.native_tiles,
                                      &layout.panels,   &layout.verdicts, &layout.ranges,
                                      &layout.surveys,  &layout.scalings, &layout.entry_levels};
    for (size_t i = 0; i < sizeof first_members / sizeof *first_members; ++i) {
        *first_members[i] += more_lists;
    }
    layout.factors[0] *= members;
    layout.factors[1] *= members;
    layout.products *= members;
    layout.bytes *= members;
    layout.members = (int)members;
    layout.segments = (int)ceil_div(layout.segments, members);
    return layout;
}

static int64_t more_parts(int64_t count) {
    return count + 1 + count / 3;
}

enum { LONGEST_SIDE = LARGEST_WORKSPACE / TILE_BYTES };

/* Gives the widest chunk of this m and k that fits the limit, or else the narrowest there is. */
static integer_layout widest_chunk(const integer_task *task, int64_t m, int64_t k, int64_t limit) {
    const gemm_problem *p = task->p;
    int64_t too_few = ceil_div(p->n, LONGEST_SIDE) - 1;
    int64_t enough = too_few + 1;
    integer_layout chunk = lay_out(task, m, part_of(p->n, enough), k);
    while (chunk.bytes > limit && chunk.n > INTEGER_TILE) {
        too_few = enough;
        enough *= 2;
        chunk = lay_out(task, m, part_of(p->n, enough), k);
    }
    while (chunk.bytes <= limit && enough - too_few > 1) {
        const int64_t count = (too_few + enough) / 2;
        const integer_layout wider = lay_out(task, m, part_of(p->n, count), k);
        *(wider.bytes <= limit ? &enough : &too_few) = count;
        chunk = wider.bytes <= limit ? wider : chunk;
    }
    return chunk;
}

/* Cuts the batch into equal shares of at most this many members. */
static int64_t members_within(const integer_task *task, int64_t most) {
    const gemm_problem *p = task->p;
    if (p->batch == 1) {
        return 1;
    }
    const integer_layout many = {
        .m = p->m, .n = p->n, .k = p->k, .members = (int)min64(p->batch, INTEGER_MOST_MEMBERS)};
    const double share = fmin(1, ENOUGH_CHUNK_SECONDS / chunk_seconds(task, shape_of(task, &many, true)));
    return ceil_div(p->batch, ceil_div(p->batch, min64(most, (int64_t)ceil(share * many.members))));
}

static gemm_plan fastest_chunks(const integer_task *task, int64_t limit) {
    const gemm_problem *p = task->p;
    gemm_plan best = {.method = GEMM_METHOD_INTEGER, .seconds = INFINITY};
    const bool square = needs_square_chunks(task);
    for (int64_t along_k = ceil_div(p->k, INTEGER_MOST_K), k = 0; k == 0 || k > INTEGER_TILE;
         along_k = more_parts(along_k)) {
        k = part_of(p->k, along_k);
        for (int64_t along_m = ceil_div(p->m, LONGEST_SIDE), m = 0; m == 0 || m > INTEGER_TILE;
             along_m = more_parts(along_m)) {
            m = part_of(p->m, along_m);
            integer_layout chunk = square ? lay_out(task, m, m, k) : widest_chunk(task, m, k, limit);
            if (chunk.bytes <= limit && chunk.m == p->m && chunk.strip == p->n) {
                chunk = with_members(chunk, members_within(task, limit / chunk.bytes));
            }
            const double seconds = chunk.bytes <= limit ? predicted_seconds(task, &chunk) : INFINITY;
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

/* Native tiles may split k, into the room of the planes, but only if all of them do. */
static gemm_plan plan_native_tiles(const chunk_shape *chunk, const integer_layout *layout) {
    plan_settings settings = {.math = GEMM_MATH_NATIVE,
                              .workspace_limit = layout->bytes - layout->factors[0],
                              .forced_method = GEMM_METHOD_TILED,
                              .forced_slices = layout->members > 1};
    const gemm_plan plan = plan_from_table(&chunk->p, chunk->device, &settings);
    settings.forced_slices = 1;
    return plan.split.from.m + plan.split.from.n == 0 ? plan
                                                      : plan_from_table(&chunk->p, chunk->device, &settings);
}

/* The mode and the workspace leave the device fewer choices than their prices alone would. */
static void limit_prices(integer_layout *chunk, const gemm_problem *p, const plan_settings *settings,
                         bool demands_integers) {
    integer_prices *prices = &chunk->prices;
    prices->avoids_native = demands_integers;
    if (demands_integers) {
        prices->short_k = 0;
        prices->listed_term_k = 0;
    }
    if (settings->math == GEMM_MATH_REPRODUCIBLE || settings->skips_lists) {
        prices->few_terms = 0;
    }
    /* The lists take the room of the planes. */
    while (list_bytes(prices->few_terms, type_parts(p->type)) > chunk->bytes_of_vector) {
        --prices->few_terms;
    }
}

gemm_plan plan_integer(const gemm_problem *p, const gemm_device *device, const plan_settings *settings,
                       double rival_seconds) {
    gemm_plan plan = {.method = GEMM_METHOD_INTEGER, .seconds = INFINITY};
    const bool demanded = isinf(rival_seconds);
    /* The certificate's tolerance shrinks to nothing with k. */
    if (scalar_size(p->type) == 2 || p->k > INTEGER_LONGEST_K || (!demanded && p->k < 64) ||
        is_barred(device, GEMM_METHOD_INTEGER)) {
        return plan;
    }
    if (p->k == 0) {
        plan.seconds = plan_native(p, device, settings).seconds;
        return plan;
    }
    const integer_task task = task_of(p, device, settings);
    const integer_layout whole = {
        .m = p->m, .n = p->n, .k = p->k, .members = (int)members_within(&task, INT64_MAX)};
    if (!demanded && predicted_seconds(&task, &whole) >= rival_seconds) {
        return plan;
    }
    plan = fastest_chunks(&task, min64(settings->workspace_limit, LARGEST_WORKSPACE));

    integer_layout *chunk = &plan.integer;
    /* A workspace of just the plan's size must give the same plan, though a lower limit has other candidates.
     */
    for (int64_t limit = INT64_MAX; chunk->k > 0 && chunk->bytes < limit;) {
        limit = chunk->bytes;
        plan = fastest_chunks(&task, limit);
    }
    const bool no_chunk_fits = chunk->k == 0;
    if (no_chunk_fits) {
        return plan;
    }
    const chunk_shape largest = shape_of(&task, chunk, chunk->m == p->m);
    const gemm_plan native = plan_native_tiles(&largest, chunk);
    chunk->prices = prices_of(&task, &largest, &native);
    limit_prices(chunk, p, settings, demanded);
    chunk->unsigned_residues = int8_kernel_of(device).is_unsigned;
    chunk->spares_f64 = has_slow_f64(device);
    chunk->least_level = task.certifies ? settings->least_level : 0;
    plan.tiling = native.tiling;
    plan.split = native.split;
    plan.workspace_bytes = chunk->bytes;
    return plan;
}
