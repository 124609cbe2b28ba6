#include "integer_chunks.h"

#include "core/strips.h"
#include "core/types.h"
#include "integer_workspace.h"

#include <math.h>

/* A chunk of a batch need take no longer than this. More members would take more memory, and save little of
 * the time that launches take. */
#define ENOUGH_CHUNK_SECONDS 3e-3

/* With memory to spare, a strip's int8 products take at least this long, so that its launches and its last
 * wave cost little. */
#define AMPLE_STRIP_SECONDS 4e-3

enum { LONGEST_SIDE = LARGEST_WORKSPACE / TILE_BYTES };

/* Cuts an extent into `count` nearly equal parts. Whole pairs of tiles suit the widest int8 kernel. */
static int64_t part_of(int64_t extent, int64_t count) {
    const int64_t size = ceil_div(extent, count);
    return min64(extent, round_up64(size, size > INTEGER_TILE ? 2 * INTEGER_TILE : INTEGER_TILE));
}

static int64_t more_parts(int64_t count) {
    return count + 1 + count / 8;
}

/* A chunk's size in the terms of its strips: the vectors of the operand that it keeps, those of the operand
 * that it goes through, and the length of k that the planes hold. */
typedef struct {
    int64_t kept, cut, k;
} chunk_size;

static chunk_size size_of_product(const integer_task *task) {
    const gemm_problem *p = task->p;
    return cut_side_of(task) == 0 ? (chunk_size){p->n, p->m, p->k} : (chunk_size){p->m, p->n, p->k};
}

static problem_extent extent_of(const integer_task *task, chunk_size size, int64_t members) {
    return cut_side_of(task) == 0 ? (problem_extent){size.cut, size.kept, size.k, members}
                                  : (problem_extent){size.kept, size.cut, size.k, members};
}

static integer_layout lay_out(const integer_task *task, chunk_size size, int64_t strip, int64_t members) {
    return lay_out_chunk(task, extent_of(task, size, members), strip);
}

static int64_t width_of_strips(chunk_size size, int64_t count) {
    return min64(size.cut, round_up64(ceil_div(size.cut, count), STRIP_UNIT));
}

/* Gives the count of strips with memory to spare. If the planes hold only a part of k, each strip would have
 * to encode the other operand again, so there is just one. */
static int64_t fewest_strips(const integer_task *task, chunk_size size) {
    const gemm_problem *p = task->p;
    if (size.k < p->k) {
        return 1;
    }
    if (task->forced_strip_width > 0) {
        return ceil_div(size.cut, task->forced_strip_width);
    }
    const double entries = (double)filled_count(task->mirrors ? GEMM_LOWER : p->fill, size.kept, size.cut);
    const double seconds =
        entries * (double)p->k * type_parts(p->type) * task->moduli / int8_kernel_of(task->device).rate;
    return max64(1, (int64_t)(seconds / AMPLE_STRIP_SECONDS));
}

static int64_t most_strips(const integer_task *task, chunk_size size) {
    return size.k < task->p->k ? 1 : ceil_div(size.cut, STRIP_UNIT);
}

static int64_t least_bytes(const integer_task *task, chunk_size size) {
    return lay_out(task, size, width_of_strips(size, most_strips(task, size)), 1).bytes;
}

/* These give the workspace if the vectors that are not kept go in `count` chunks, or in `count` strips. */
typedef int64_t bytes_for_count(const integer_task *task, chunk_size size, int64_t count);

static int64_t bytes_in_chunks(const integer_task *task, chunk_size size, int64_t count) {
    size.cut = part_of(size.cut, count);
    return least_bytes(task, size);
}

static int64_t bytes_in_chunks_of_one_strip(const integer_task *task, chunk_size size, int64_t count) {
    size.cut = part_of(size.cut, count);
    return lay_out(task, size, size.cut, 1).bytes;
}

static int64_t bytes_in_strips(const integer_task *task, chunk_size size, int64_t count) {
    return lay_out(task, size, width_of_strips(size, count), 1).bytes;
}

/* Gives the lowest count from `least` to `most` that fits the limit, or else `most`. */
static int64_t lowest_count(bytes_for_count *bytes, const integer_task *task, chunk_size size, int64_t least,
                            int64_t most, int64_t limit) {
    if (least >= most || bytes(task, size, least) <= limit) {
        return least;
    }
    if (bytes(task, size, most) > limit) {
        return most;
    }
    while (most - least > 1) {
        const int64_t count = (least + most) / 2;
        *(bytes(task, size, count) <= limit ? &most : &least) = count;
    }
    return most;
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

/* Predicts chunks of this size with no strips, and with all the members that they could use. */
static double seconds_at_best(const integer_task *task, chunk_size size) {
    const problem_extent x = extent_of(task, size, members_within(task, INT64_MAX));
    return predicted_seconds(task, &(integer_layout){.m = x.m, .n = x.n, .k = x.k, .members = (int)x.batch});
}

/* Makes this chunk the best if it is faster, with the widest strips that fit. Gives whether the limit left
 * its strips as wide as they would be without one. */
static bool try_chunk(gemm_plan *best, const integer_task *task, chunk_size size, int64_t limit) {
    const int64_t fewest = fewest_strips(task, size);
    const int64_t strips = lowest_count(bytes_in_strips, task, size, fewest, most_strips(task, size), limit);
    integer_layout chunk = lay_out(task, size, width_of_strips(size, strips), 1);
    if (chunk.bytes > limit) {
        return false;
    }
    const chunk_size whole = size_of_product(task);
    if (task->p->batch > 1 && size.kept == whole.kept && chunk.strip == whole.cut) {
        chunk = lay_out(task, size, chunk.strip, members_within(task, max64(1, limit / chunk.bytes)));
    }
    const double seconds = predicted_seconds(task, &chunk);
    if (seconds < best->seconds) {
        best->seconds = seconds;
        best->integer = chunk;
    }
    return strips == fewest;
}

/* An encoding and its products cut k into the same parts: the fewest that the int8 kernels allow. */
static chunk_size size_of_whole_chunk(const integer_task *task) {
    chunk_size size = size_of_product(task);
    size.k = part_of(size.k, ceil_div(size.k, INTEGER_MOST_K));
    return size;
}

/* Strips need a survey of both operands before them, while chunks can each be encoded in one read. If the
 * data needs a survey after all, each chunk encodes the smaller operand again, and that is priced in. */
static void try_chunks_for_strips(gemm_plan *best, const integer_task *task, int64_t limit) {
    chunk_size size = size_of_product(task);
    if (task->may_guess && task->forced_strip_width == 0 && !needs_square_chunks(task) &&
        size.k <= INTEGER_MOST_K && size.kept <= LONGEST_SIDE) {
        const int64_t fewest = max64(fewest_strips(task, size), ceil_div(size.cut, LONGEST_SIDE));
        size.cut = part_of(
            size.cut, lowest_count(bytes_in_chunks_of_one_strip, task, size, fewest, tiles(size.cut), limit));
        try_chunk(best, task, size, limit);
    }
}

/* With fewer kept vectors, the other operand is encoded more often. With a shorter k, the products' residues
 * are read and written more often. */
static gemm_plan search_chunks(const integer_task *task, int64_t limit, double seconds_to_beat) {
    gemm_plan best = {.method = GEMM_METHOD_INTEGER, .seconds = seconds_to_beat};
    if (task->is_prepared[0] || task->is_prepared[1]) {
        try_chunk(&best, task, size_of_whole_chunk(task), limit);
        return best;
    }
    try_chunks_for_strips(&best, task, limit);
    const chunk_size whole = size_of_product(task);
    const bool square = needs_square_chunks(task);
    for (int64_t along_k = ceil_div(whole.k, INTEGER_MOST_K), k = 0; k == 0 || k > INTEGER_TILE;
         along_k = more_parts(along_k)) {
        k = part_of(whole.k, along_k);
        for (int64_t along_kept = ceil_div(whole.kept, LONGEST_SIDE), kept = 0;
             kept == 0 || kept > INTEGER_TILE; along_kept = more_parts(along_kept)) {
            kept = part_of(whole.kept, along_kept);
            chunk_size size = {kept, square ? kept : whole.cut, k};
            const bool is_too_small = isfinite(best.seconds) && seconds_at_best(task, size) >= best.seconds;
            if (!is_too_small && !square) {
                size.cut = part_of(whole.cut,
                                   lowest_count(bytes_in_chunks, task, size,
                                                ceil_div(whole.cut, LONGEST_SIDE), tiles(whole.cut), limit));
            }
            if (is_too_small || (try_chunk(&best, task, size, limit) && (square || size.cut == whole.cut))) {
                /* Smaller chunks would only add work. */
                if (kept == whole.kept) {
                    return best;
                }
                break;
            }
        }
    }
    return best;
}

gemm_plan fastest_chunks(const integer_task *task, int64_t limit, double seconds_to_beat) {
    gemm_plan plan = search_chunks(task, min64(limit, LARGEST_WORKSPACE), seconds_to_beat);
    /* A lower limit has other candidates, so repeat until a limit of the plan's own size gives that plan. */
    for (limit = INT64_MAX; plan.seconds < seconds_to_beat && plan.integer.bytes < limit;) {
        limit = plan.integer.bytes;
        plan = search_chunks(task, limit, seconds_to_beat);
    }
    plan.seconds = plan.seconds < seconds_to_beat ? plan.seconds : INFINITY;
    return plan;
}

bool fits_one_chunk(const gemm_problem *p) {
    return p->batch == 1 && p->m <= LONGEST_SIDE && p->n <= LONGEST_SIDE &&
           tiles(p->m) * tiles(p->n) <= LARGEST_WORKSPACE / TILE_BYTES;
}

integer_layout whole_chunk(const integer_task *task) {
    const chunk_size size = size_of_whole_chunk(task);
    return lay_out(task, size, width_of_strips(size, fewest_strips(task, size)), 1);
}
