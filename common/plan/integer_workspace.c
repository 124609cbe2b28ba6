#include "integer_workspace.h"

#include "core/k_range.h"
#include "core/types.h"

enum { PLANE_ALIGNMENT = 1024, CACHE_LINE = 128 };
/* A block surveys 16 vectors, and a compute unit needs about six blocks to be busy. */
enum { SURVEYS_IN_UNIT = 6 * 16 };
/* Each segment ends in a slow reduction, so shorter ones pay only to give a unit its first two blocks. */
enum { LEAST_SEGMENT_STEPS = 4 };

/* Appends an array to the memory that ends at `*end`, and gives its offset. */
static int64_t reserve(int64_t *end, int64_t bytes) {
    const int64_t offset = *end;
    *end += round_up64(bytes, CACHE_LINE);
    return offset;
}

/* Gives the rows of one strip, or with a `side` of 1 its columns. */
static int64_t extent_of_strip(const integer_layout *chunk, int side) {
    return side == chunk->cut_side ? chunk->strip : side == 0 ? chunk->m : chunk->n;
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
    const int64_t worthwhile =
        max64(1, max64(tiles(task->p->k) / LEAST_SEGMENT_STEPS, enough_surveys / 3 / vectors));
    chunk->segments = (int)ceil_div(
        min64(min64(most_segments, worthwhile), ceil_div(enough_surveys, vectors)), chunk->members);
    /* Unlike the exact count, this bound never shrinks as the chunk grows. */
    const int64_t surveys = min64(vectors * most_segments, enough_surveys + vectors);
    const int64_t surveys_of_b = surveys * of_b / vectors;
    chunk->operands[0] =
        lay_out_operand(chunk, of_a, min64(of_a, extent_of_strip(chunk, 0)), surveys - surveys_of_b, false);
    chunk->operands[1] =
        lay_out_operand(chunk, of_b, min64(of_b, extent_of_strip(chunk, 1)), surveys_of_b, true);
}

/* Gives the end of the product's small arrays, which start the workspace. */
static int64_t lay_out_tile_arrays(integer_layout *chunk) {
    const int64_t area = tiles(chunk->m) * tiles(chunk->n);
    int64_t end = (int64_t)chunk->members * PLANE_ALIGNMENT; /* This leaves room for the tile lists. */
    chunk->probe = reserve(&end, INTEGER_STATE_BYTES);
    chunk->guessing = reserve(&end, INTEGER_STATE_BYTES);
    chunk->choice = reserve(&end, INTEGER_STATE_BYTES);
    chunk->native_tiles = reserve(&end, area * (int64_t)sizeof(listed_tile));
    chunk->statuses = reserve(&end, area * INTEGER_STATUS_BYTES);
    chunk->ranges = reserve(&end, area * (int64_t)sizeof(k_range));
    chunk->entry_levels = reserve(&end, chunk->certifies ? area * TILE_BYTES : 0);
    chunk->member_bytes = round_up64(end - chunk->probe, PLANE_ALIGNMENT);
    return chunk->probe + chunk->member_bytes * chunk->members;
}

/* The certificate's planes, the sparse vectors' index lists and the residues use the scratch memory one after
 * another. If there are strips, the first two still need all of both operands at once, so they divide the
 * scratch memory in their own ways, and may need more of it. */
static void lay_out_scratch(integer_layout *chunk, const integer_task *task) {
    const int parts = type_parts(task->p->type);
    const int64_t down = tiles(chunk->m);
    const int64_t across = tiles(chunk->n);
    const int64_t tiles_of_strip = tiles(extent_of_strip(chunk, 0)) * tiles(extent_of_strip(chunk, 1));
    int64_t end = chunk->scratch + chunk->operands[0].plane_bytes;
    chunk->products = chunk->certificate_products =
        reserve(&end, tiles_of_strip * chunk->planes * TILE_BYTES * chunk->members);
    chunk->certificate_planes_of_b = chunk->lists_of_b = reserve(&end, chunk->operands[1].plane_bytes);
    chunk->scratch_bytes = end - chunk->scratch;
    int64_t bytes_of_vector = chunk->planes * round_up64(chunk->k, INTEGER_TILE);
    if (tiles_of_strip < down * across) {
        const int64_t panel_bytes = tiles(chunk->k) * TILE_BYTES * 2 * parts;
        end = chunk->scratch + (task->is_prepared[0] ? 0 : down * panel_bytes);
        chunk->certificate_planes_of_b = reserve(&end, task->is_prepared[1] ? 0 : across * panel_bytes);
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

/* The workspace has room for the largest count of moduli, since only the device knows how many it will use.
 */
integer_layout lay_out_chunk(const integer_task *task, problem_extent size, int64_t strip) {
    const int parts = type_parts(task->p->type);
    const int side = cut_side_of(task);
    integer_layout chunk = {.m = size.m,
                            .n = size.n,
                            .k = size.k,
                            .strip = min64(strip, side == 0 ? size.m : size.n),
                            .cut_side = side,
                            .members = (int)size.batch,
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

int64_t lay_out_encoding(integer_layout *encoding, const integer_task *task) {
    const gemm_problem *p = task->p;
    lay_out_operands(encoding, task);
    encoding->operand_starts[0] = lay_out_tile_arrays(encoding);
    encoding->bytes = encoding->operand_starts[0] + encoding->operands[0].bytes;
    const int64_t bound_steps = task->certifies ? tiles(min64(p->k, INTEGER_BOUND_K)) : 0;
    return reserve(&encoding->bytes, tiles(p->m) * bound_steps * TILE_BYTES * 2 * type_parts(p->type));
}
