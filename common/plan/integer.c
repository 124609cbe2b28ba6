/* The integer path's chunks and workspace. */
#include "core/fixed_point.h"
#include "core/k_range.h"
#include "core/sizes.h"
#include "core/types.h"
#include "integer_cost.h"

#include <math.h>

enum { PLANE_ALIGNMENT = 1024, CACHE_LINE = 128 };
/* A block surveys 16 vectors, and a compute unit needs about six blocks to be busy. */
enum { SURVEYS_IN_UNIT = 6 * 16 };

/* A chunk of a batch need take no longer than this. More members would take more memory, and save little of
 * the time that launches take. */
#define ENOUGH_CHUNK_SECONDS 3e-3

/* A strip's int8 products take at least this long, so that its launches and its last wave cost little. */
#define LEAST_STRIP_SECONDS 4e-3

/* This limit keeps every count of tiles, and of steps in them, within 32 bits. */
#define LARGEST_WORKSPACE ((int64_t)1 << 37)

/* Appends an array to the memory that ends at `*end`, and gives its offset. */
static int64_t reserve(int64_t *end, int64_t bytes) {
    const int64_t offset = *end;
    *end += round_up64(bytes, CACHE_LINE);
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
    /* REPRODUCIBLE cannot mirror: a sum that underflowed to zero could get the wrong sign in its image. */
    return (integer_task){.p = p,
                          .device = device,
                          .moduli = is_normwise ? moduli_for(p, norm_bits(p->type, p->k, settings->tolerance))
                                                : least_moduli(p->type),
                          .certifies = !is_normwise && !settings->skips_certificate,
                          .forced_strip_width = settings->forced_strip_width,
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
    if (k < task->p->k || needs_square_chunks(task) || task->is_prepared[1]) {
        return n;
    }
    const double multiply_adds = (double)m * (double)n * (double)k * type_parts(task->p->type) * task->moduli;
    const int64_t count =
        task->forced_strip_width > 0
            ? ceil_div(n, task->forced_strip_width)
            : (int64_t)(multiply_adds / int8_kernel_of(task->device).rate / LEAST_STRIP_SECONDS);
    /* A strip starts at an even panel, since two panels are encoded over one range of k. */
    return count > 1 ? min64(n, round_up64(ceil_div(n, count), (int64_t)2 * INTEGER_TILE)) : n;
}

/* The planes hold `held_vectors` at a time. They come first or last, so as to adjoin the int8 products. */
static operand_layout lay_out_operand(const integer_layout *chunk, int64_t vectors, int64_t held_vectors,
                                      int64_t surveys, bool planes_first) {
    operand_layout x = {.plane_bytes = tiles(held_vectors) * tiles(chunk->k) * chunk->planes * TILE_BYTES *
                                       chunk->members};
    const int64_t first_array = planes_first ? x.plane_bytes : 0;
    int64_t end = first_array;
    x.findings = reserve(&end, vectors > 0 ? INTEGER_FINDINGS_BYTES : 0);
    x.panels = reserve(&end, tiles(vectors) * INTEGER_PANEL_BYTES);
    x.surveys = reserve(&end, surveys * INTEGER_SURVEY_BYTES);
    x.scalings = reserve(&end, vectors * INTEGER_SCALING_BYTES);
    x.member_bytes = round_up64(end - first_array, PLANE_ALIGNMENT);
    x.bytes = x.plane_bytes + x.member_bytes * chunk->members;
    x.planes = planes_first ? 0 : x.bytes - x.plane_bytes;
    return x;
}

/* The fewer vectors the two operands have, the more segments each is surveyed in. */
static void lay_out_operands(integer_layout *chunk, const integer_task *task) {
    const int64_t of_a = task->is_prepared[0] ? 0 : chunk->m;
    const int64_t of_b =
        task->is_prepared[1] || (task->shares_planes && chunk->m == task->p->m) ? 0 : chunk->n;
    const int64_t vectors = max64(1, of_a + of_b);
    const int64_t enough_surveys = (int64_t)task->device->compute_units * SURVEYS_IN_UNIT;
    const int64_t most_segments = min64(INTEGER_SURVEY_SEGMENTS, tiles(task->p->k));
    chunk->segments = (int)ceil_div(min64(most_segments, ceil_div(enough_surveys, vectors)), chunk->members);
    /* Unlike the exact count, this bound never shrinks as the chunk grows. */
    const int64_t surveys = min64(vectors * most_segments, enough_surveys + vectors);
    const int64_t surveys_of_b = surveys * of_b / vectors;
    chunk->operands[0] = lay_out_operand(chunk, of_a, of_a, surveys - surveys_of_b, false);
    chunk->operands[1] = lay_out_operand(chunk, of_b, min64(of_b, chunk->strip), surveys_of_b, true);
}

/* Gives the end of the product's small arrays, which start the workspace. */
static int64_t lay_out_tile_arrays(integer_layout *chunk) {
    const int64_t area = tiles(chunk->m) * tiles(chunk->n);
    int64_t end = (int64_t)chunk->members * PLANE_ALIGNMENT; /* This leaves room for the tile lists. */
    chunk->probe = reserve(&end, INTEGER_STATE_BYTES);
    chunk->choice = reserve(&end, INTEGER_STATE_BYTES);
    chunk->native_tiles = reserve(&end, area * (int64_t)sizeof(listed_tile));
    chunk->statuses = reserve(&end, area * INTEGER_STATUS_BYTES);
    chunk->ranges = reserve(&end, area * (int64_t)sizeof(k_range));
    chunk->entry_levels = reserve(&end, chunk->certifies ? area * TILE_BYTES : 0);
    chunk->member_bytes = round_up64(end - chunk->probe, PLANE_ALIGNMENT);
    return chunk->probe + chunk->member_bytes * chunk->members;
}

/* The certificate's planes, the sparse vectors' index lists and the residues use the scratch memory one after
 * another. If B goes in strips of columns, the first two still need all of B at once, so they divide the
 * scratch memory in their own ways, and may need more of it. */
static void lay_out_scratch(integer_layout *chunk, const integer_task *task) {
    const int parts = type_parts(task->p->type);
    const int64_t down = tiles(chunk->m);
    const int64_t across = tiles(chunk->n);
    int64_t end = chunk->scratch + chunk->operands[0].plane_bytes;
    chunk->products = chunk->certificate_products =
        reserve(&end, down * tiles(chunk->strip) * chunk->planes * TILE_BYTES * chunk->members);
    chunk->certificate_planes_of_b = chunk->lists_of_b = reserve(&end, chunk->operands[1].plane_bytes);
    chunk->scratch_bytes = end - chunk->scratch;
    int64_t bytes_of_vector = chunk->planes * round_up64(chunk->k, INTEGER_TILE);
    if (chunk->strip < chunk->n) {
        const int64_t panel_bytes = tiles(chunk->k) * TILE_BYTES * 2 * parts;
        end = chunk->scratch + (task->is_prepared[0] ? 0 : down * panel_bytes);
        chunk->certificate_planes_of_b = reserve(&end, across * panel_bytes);
        chunk->certificate_products =
            reserve(&end, chunk->certifies ? down * across * certificate_tile_planes(parts) * TILE_BYTES : 0);
        chunk->scratch_bytes = max64(chunk->scratch_bytes, end - chunk->scratch);
        bytes_of_vector = chunk->scratch_bytes / (down + across) / TILE_BYTES * INTEGER_TILE;
        chunk->lists_of_b = chunk->scratch + down * INTEGER_TILE * bytes_of_vector;
    }
    chunk->scratch_bytes_of_vector[0] = chunk->scratch_bytes_of_vector[1] = bytes_of_vector;
}

/* A prepared operand has no planes in the scratch memory for its index lists to overwrite. It gets room for
 * the longest lists, and the other operand gets the rest. */
static void lay_out_lists_of_prepared(integer_layout *chunk, const integer_task *task) {
    const int64_t list =
        round_up64(list_bytes(most_few_terms(task->p->k), type_parts(task->p->type)), CACHE_LINE);
    const int64_t vectors[2] = {round_up64(chunk->m, INTEGER_TILE), round_up64(chunk->n, INTEGER_TILE)};
    chunk->scratch_bytes = max64(chunk->scratch_bytes, (vectors[0] + vectors[1]) * list);
    for (int side = 0; side < 2; ++side) {
        const int64_t rest = (chunk->scratch_bytes - vectors[1 - side] * list) / vectors[side];
        chunk->scratch_bytes_of_vector[side] =
            task->is_prepared[side] ? list : rest / CACHE_LINE * CACHE_LINE;
    }
    chunk->lists_of_b = chunk->scratch + vectors[0] * chunk->scratch_bytes_of_vector[0];
}

/* The workspace grows with `members`, the chunk's count of matrices. It has room for the largest count of
 * moduli, since only the device knows how many it will use. */
static integer_layout lay_out(const integer_task *task, int64_t m, int64_t n, int64_t k, int64_t members) {
    const int parts = type_parts(task->p->type);
    integer_layout chunk = {.m = m,
                            .n = n,
                            .k = k,
                            .strip = strip_of(task, m, n, k),
                            .members = (int)members,
                            .least_moduli = task->moduli,
                            .certifies = task->certifies,
                            .shares_planes = task->shares_planes,
                            .mirrors = task->mirrors,
                            .planes = parts * (task->moduli + (task->certifies ? INTEGER_LEVELS - 1 : 0))};
    lay_out_operands(&chunk, task);
    chunk.operand_starts[0] = lay_out_tile_arrays(&chunk);
    chunk.scratch = chunk.operand_starts[0] + chunk.operands[0].planes;
    lay_out_scratch(&chunk, task);
    if (task->is_prepared[0] || task->is_prepared[1]) {
        lay_out_lists_of_prepared(&chunk, task);
    }
    chunk.operand_starts[1] = chunk.scratch + chunk.scratch_bytes - chunk.operands[1].plane_bytes;
    chunk.bytes = chunk.operand_starts[1] + chunk.operands[1].bytes;
    return chunk;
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
    integer_layout chunk = lay_out(task, m, part_of(p->n, enough), k, 1);
    while (chunk.bytes > limit && chunk.n > INTEGER_TILE) {
        too_few = enough;
        enough *= 2;
        chunk = lay_out(task, m, part_of(p->n, enough), k, 1);
    }
    while (chunk.bytes <= limit && enough - too_few > 1) {
        const int64_t count = (too_few + enough) / 2;
        const integer_layout wider = lay_out(task, m, part_of(p->n, count), k, 1);
        if (wider.bytes <= limit) {
            enough = count;
            chunk = wider;
        } else {
            too_few = count;
        }
    }
    return chunk;
}

/* Gives the members of a chunk, at most `most`, so that the batch's chunks are nearly equal. */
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
            integer_layout chunk = square ? lay_out(task, m, m, k, 1) : widest_chunk(task, m, k, limit);
            if (chunk.bytes <= limit && chunk.m == p->m && chunk.strip == p->n) {
                chunk = lay_out(task, m, p->n, k, members_within(task, limit / chunk.bytes));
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

/* Native tiles may split k, with their sums in the scratch memory, but not for the last wave alone. A batch
 * is never split. */
static gemm_plan plan_native_tiles(const chunk_shape *chunk, const integer_layout *layout) {
    plan_settings settings = {.math = GEMM_MATH_NATIVE,

                              .forced_method = GEMM_METHOD_TILED,
                              .forced_slices = layout->members > 1};
    /* The kernel is launched over whole listed tiles, so its waves are those of a C that is rounded up to
     * them. A side within one tile is left alone, since most of that tile may be empty. */
    gemm_problem covered = chunk->p;
    covered.m = covered.m > INTEGER_TILE ? round_up64(covered.m, INTEGER_TILE) : covered.m;
    covered.n = covered.n > INTEGER_TILE ? round_up64(covered.n, INTEGER_TILE) : covered.n;
    /* The slices' sums still take only the room of the true C. */
    settings.workspace_limit = (int64_t)((double)layout->scratch_bytes * (double)(covered.m * covered.n) /
                                         (double)(chunk->p.m * chunk->p.n));
    const gemm_plan plan = plan_from_table(&covered, chunk->device, &settings);
    settings.forced_slices = 1;
    return plan.split.from.m + plan.split.from.n == 0 ? plan
                                                      : plan_from_table(&covered, chunk->device, &settings);
}

/* Changes the prices so that the device makes no choice that the mode or the workspace rules out. */
static void limit_prices(integer_layout *chunk, const gemm_problem *p, const plan_settings *settings,
                         bool demanded) {
    integer_prices *prices = &chunk->prices;
    prices->avoids_native = demanded;
    if (demanded) {
        prices->short_k = 0;
        prices->sparse_term_k = 0;
    }
    if (settings->math == GEMM_MATH_REPRODUCIBLE || settings->skips_lists) {
        prices->few_terms = 0;
    }
    const int64_t room = min64(chunk->scratch_bytes_of_vector[0], chunk->scratch_bytes_of_vector[1]);
    while (list_bytes(prices->few_terms, type_parts(p->type)) > room) {
        --prices->few_terms;
    }
}

static bool path_serves(const gemm_problem *p, const gemm_device *device, bool demanded) {
    /* With a very short k, the certificate allows almost no error, and would reject most data. */
    return scalar_size(p->type) != 2 && p->k <= INTEGER_LONGEST_K && (demanded || p->k >= 64) &&
           !is_barred(device, GEMM_METHOD_INTEGER) && !failures_of(device, p->type)->integer;
}

/* Adds to a plan that has its chunk all that follows from that. */
static gemm_plan completed(gemm_plan plan, const integer_task *task, const plan_settings *settings,
                           bool demanded) {
    integer_layout *chunk = &plan.integer;
    const chunk_shape largest = shape_of(task, chunk, chunk->m == task->p->m);
    const gemm_plan native = plan_native_tiles(&largest, chunk);
    chunk->prices = prices_of(task, &largest, &native);
    limit_prices(chunk, task->p, settings, demanded);
    chunk->unsigned_residues = int8_kernel_of(task->device).is_unsigned;
    chunk->avoids_f64 = has_slow_f64(task->device);
    chunk->least_level = task->certifies ? settings->least_level : 0;
    plan.tiling = native.tiling;
    plan.split = native.split;
    plan.workspace_bytes = chunk->bytes;
    if (!demanded && task->certifies) {
        plan.rejection_seconds = fmax(0, rejected_seconds(task, &largest, &native) - plan.seconds);
    }
    return plan;
}

/* An encoding and its products cut k into the same parts: the fewest that the int8 kernels allow. */
static integer_layout lay_out_whole(const integer_task *task) {
    const gemm_problem *p = task->p;
    return lay_out(task, p->m, p->n, part_of(p->k, ceil_div(p->k, INTEGER_MOST_K)), 1);
}

static bool fits_one_chunk(const gemm_problem *p) {
    return p->batch == 1 && p->m <= LONGEST_SIDE && p->n <= LONGEST_SIDE &&
           tiles(p->m) * tiles(p->n) <= LARGEST_WORKSPACE / TILE_BYTES;
}

/* An encoding of another mode or tolerance has other scales. A Gram product encodes only once anyway. */
static bool suits(const prepared_encoding *encoding, const integer_task *task,
                  const plan_settings *settings) {
    if (encoding == NULL || task->shares_planes || !fits_one_chunk(task->p)) {
        return false;
    }
    const integer_layout *made = &encoding->plan.integer;
    return made->certifies == task->certifies && made->least_moduli == task->moduli &&
           made->unsigned_residues == int8_kernel_of(task->device).is_unsigned &&
           encoding->plan.reproducible_bits == reproducible_bits_of(task->p, settings);
}

/* The time is infinite if no encoding suits the product, or if it does not fit the workspace as one chunk. */
static gemm_plan plan_with_prepared(integer_task task, const plan_settings *settings, bool demanded) {
    gemm_plan plan = {.method = GEMM_METHOD_INTEGER, .seconds = INFINITY};
    for (int side = 0; side < 2; ++side) {
        task.is_prepared[side] = suits(settings->prepared[side], &task, settings);
    }
    if (!task.is_prepared[0] && !task.is_prepared[1]) {
        return plan;
    }
    plan.integer = lay_out_whole(&task);
    if (plan.integer.bytes > min64(settings->workspace_limit, LARGEST_WORKSPACE)) {
        return plan;
    }
    plan.seconds = predicted_seconds(&task, &plan.integer);
    plan = completed(plan, &task, settings, demanded);
    int32_t *few_terms = &plan.integer.prices.few_terms;
    for (int side = 0; side < 2; ++side) {
        if (task.is_prepared[side]) {
            plan.prepared[side] = settings->prepared[side];
            /* The vectors that were found sparse have no planes, so the index lists must hold them. */
            *few_terms = (int32_t)max64(*few_terms, plan.prepared[side]->plan.integer.prices.few_terms);
        }
    }
    return plan;
}

bool plan_encoding(const gemm_problem *p, const gemm_device *device, const plan_settings *settings,
                   prepared_encoding *encoding) {
    if (device->is_host || !allows_integers(settings) ||
        !path_serves(p, device, demands_integers(settings)) || !fits_one_chunk(p)) {
        return false;
    }
    integer_task task = task_of(p, device, settings);
    task.is_prepared[0] = true;
    const gemm_plan product =
        completed((gemm_plan){.integer = lay_out_whole(&task)}, &task, settings, demands_integers(settings));
    /* short_k stays 0, since a later product may want the planes of any panel. */
    integer_layout own = {.m = p->m,
                          .k = p->k,
                          .members = 1,
                          .least_moduli = task.moduli,
                          .certifies = task.certifies,
                          .unsigned_residues = product.integer.unsigned_residues,
                          .avoids_f64 = product.integer.avoids_f64,
                          .planes = product.integer.planes,
                          .prices = {.few_terms = product.integer.prices.few_terms, .avoids_native = true}};
    task.is_prepared[0] = false;
    lay_out_operands(&own, &task);
    own.k = product.integer.k;
    own.operand_starts[0] = lay_out_tile_arrays(&own);
    own.bytes = own.operand_starts[0] + own.operands[0].bytes;
    const int64_t bound_steps = task.certifies ? tiles(min64(p->k, INTEGER_BOUND_K)) : 0;
    encoding->certificate_planes =
        reserve(&own.bytes, tiles(p->m) * bound_steps * TILE_BYTES * 2 * type_parts(p->type));
    encoding->plan = (gemm_plan){.device = device,
                                 .method = GEMM_METHOD_INTEGER,
                                 .integer = own,
                                 .reproducible_bits = reproducible_bits_of(p, settings),
                                 .workspace_bytes = own.bytes};
    return own.bytes <= LARGEST_WORKSPACE;
}

gemm_plan plan_integer(const gemm_problem *p, const gemm_device *device, const plan_settings *settings,
                       double seconds_to_beat) {
    gemm_plan plan = {.method = GEMM_METHOD_INTEGER, .seconds = INFINITY};
    const bool demanded = isinf(seconds_to_beat);
    if (!path_serves(p, device, demanded)) {
        return plan;
    }
    if (p->k == 0) {
        plan.seconds = plan_native(p, device, settings).seconds;
        return plan;
    }
    const integer_task task = task_of(p, device, settings);
    if (settings->prepared[0] != NULL || settings->prepared[1] != NULL) {
        const gemm_plan prepared = plan_with_prepared(task, settings, demanded);
        if (prepared.seconds < seconds_to_beat) {
            return prepared;
        }
    }
    const integer_layout whole = {
        .m = p->m, .n = p->n, .k = p->k, .members = (int)members_within(&task, INT64_MAX)};
    if (!demanded && predicted_seconds(&task, &whole) >= seconds_to_beat) {
        return plan;
    }
    plan = fastest_chunks(&task, min64(settings->workspace_limit, LARGEST_WORKSPACE));

    const integer_layout *chunk = &plan.integer;
    /* A lower limit has other candidates, so repeat until a limit of the plan's own size gives that plan. */
    for (int64_t limit = INT64_MAX; chunk->k > 0 && chunk->bytes < limit;) {
        limit = chunk->bytes;
        plan = fastest_chunks(&task, limit);
    }
    const bool no_chunk_fits = chunk->k == 0;
    return no_chunk_fits ? plan : completed(plan, &task, settings, demanded);
}
