#include "schedule.h"

#include "run/workspace.h"
#include "transfer.h"

#include <math.h>

/* Each step costs this much, in waking the copy threads and waiting for the last of them. */
#define STEP_SECONDS 150e-6
/* Up to this many bytes, the runtime's own copies have the least latency. */
#define MOST_DIRECT_BYTES 0x1p19

static double chunk_bytes(const gemm_problem *p, problem_extent size, int operand) {
    const int64_t rows = operand == OPERAND_B ? size.k : size.m;
    const int64_t cols = operand == OPERAND_A ? size.k : size.n;
    const bool shared = operand != OPERAND_C && (operand == OPERAND_A ? p->a : p->b).stride == 0;
    return (double)rows * (double)cols * (double)(shared ? 1 : size.batch) *
           (double)element_size(operand == OPERAND_C ? result_type(p->type) : p->type);
}

/* A shared B must be uploaded again for each matrix if it has several panels, since only one stays cached. */
static bool changes_across_batch(const gemm_problem *p, problem_extent count, int operand) {
    return operand == OPERAND_A ? p->a.stride != 0 : p->b.stride != 0 || count.n > 1;
}

/* Gives the position of a step along m, n, k and the batch, counted in chunks. */
static problem_extent chunk_position(gemm_fill fill, problem_extent count, int64_t step) {
    const int64_t in_matrix = filled_count(fill, count.m, count.n);
    const int64_t rank = step / count.k % in_matrix;
    problem_extent at = {rank % count.m, rank / count.m, step % count.k, step / count.k / in_matrix};
    if (fill != GEMM_FULL) {
        /* Column j of an upper triangle starts at rank j (j + 1) / 2. A lower one is the same, read
         * backwards. */
        const int64_t upper_rank = fill == GEMM_UPPER ? rank : in_matrix - 1 - rank;
        const int64_t col = ((int64_t)sqrt((double)(8 * upper_rank + 1)) - 1) / 2;
        const int64_t row = upper_rank - col * (col + 1) / 2;
        at.m = fill == GEMM_UPPER ? row : count.m - 1 - row;
        at.n = fill == GEMM_UPPER ? col : count.n - 1 - col;
    }
    return at;
}

static int64_t ordinal_of_upload(const gemm_problem *p, const staging_schedule *s, int operand,
                                 int64_t step) {
    const problem_extent count = s->count;
    const problem_extent at = chunk_position(p->fill, count, step);
    if (operand == OPERAND_C) {
        return step / count.k;
    }
    if (!s->rings[operand].is_cached) {
        return step;
    }
    const int64_t matrix = changes_across_batch(p, count, operand) ? at.batch : 0;
    return (operand == OPERAND_A ? matrix * count.m + at.m : matrix * count.n + at.n) * count.k + at.k;
}

static int64_t slots_needed(const staging_schedule *s, int operand) {
    if (operand == OPERAND_C) {
        /* If each chunk of C takes one step, one is uploading, one computing and one downloading. */
        return s->uploads_c && s->count.k == 1 ? 3 : 2;
    }
    return 1 + (!s->rings[operand].is_cached ? 1
                : operand == OPERAND_A       ? s->count.m * s->count.k
                                             : s->count.k);
}

static void choose_copy_method(const staging_job *job, staging_schedule *s) {
    const gemm_problem *p = job->problem;
    double bytes = 0;
    for (int operand = 0; operand < OPERAND_COUNT; ++operand) {
        bytes += job->staged[operand] ? chunk_bytes(p, s->size, operand) : 0;
    }
    s->is_small = s->steps == 1 && bytes <= MOST_DIRECT_BYTES;
    /* The runtime would copy a triangle one column at a time. */
    const bool moves_triangle = job->staged[OPERAND_C] && p->fill != GEMM_FULL;
    s->uses_copy_threads = job->host_only && !job->buffer_is_pinned && (!s->is_small || moves_triangle);
    s->adds_on_host = s->uses_copy_threads && !job->is_reproducible && job->staged[OPERAND_C] &&
                      scalar_is_known_to_be(&p->beta, 1);
    s->uploads_c = job->staged[OPERAND_C] && !s->adds_on_host && problem_may_read_c(p);
}

/* Completes a schedule of which `size` and `is_cached` are set. Returns false if it exceeds `capacity`. */
static bool lay_out(const staging_job *job, int64_t capacity, staging_schedule *s) {
    const gemm_problem *p = job->problem;
    s->count = (problem_extent){ceil_div(p->m, s->size.m), ceil_div(p->n, s->size.n),
                                p->k > 0 ? ceil_div(p->k, s->size.k) : 1, ceil_div(p->batch, s->size.batch)};
    s->steps = filled_count(p->fill, s->count.m, s->count.n) * s->count.k * s->count.batch;
    choose_copy_method(job, s);
    for (int operand = 0; operand < OPERAND_COUNT; ++operand) {
        if (!job->staged[operand]) {
            continue;
        }
        chunk_ring *ring = &s->rings[operand];
        ring->loads = ordinal_of_upload(p, s, operand, s->steps - 1) + 1;
        ring->slots = min64(ring->loads, slots_needed(s, operand));
        const double bytes = chunk_bytes(p, s->size, operand);
        if ((bytes + WORKSPACE_ALIGNMENT) * (double)ring->slots >
            (double)min64(capacity - s->workspace_offset, (int64_t)1 << 52)) {
            return false;
        }
        ring->offset = s->workspace_offset;
        ring->slot_bytes = round_up64((int64_t)bytes, WORKSPACE_ALIGNMENT);
        s->workspace_offset += ring->slots * ring->slot_bytes;
        s->bytes_moved += bytes * (double)ring->loads * (operand == OPERAND_C && s->uploads_c ? 2 : 1);
    }
    return true;
}

static void pack_at(gemm_matrix *matrix, const char *slot, int64_t rows, int64_t cols) {
    matrix->data = slot;
    matrix->ld = matrix->transposed ? cols : rows;
    matrix->stride = matrix->stride != 0 ? rows * cols : 0;
}

static gemm_problem device_view(const staging_job *job, const staging_schedule *s, gemm_problem chunk,
                                bool starts_c, const char *const slots[OPERAND_COUNT]) {
    if (job->staged[OPERAND_A]) {
        pack_at(&chunk.a, slots[OPERAND_A], chunk.m, chunk.k);
    }
    if (job->staged[OPERAND_B]) {
        pack_at(&chunk.b, slots[OPERAND_B], chunk.k, chunk.n);
    }
    if (job->staged[OPERAND_C]) {
        pack_at(&chunk.c, slots[OPERAND_C], chunk.m, chunk.n);
    }
    chunk.beta = s->adds_on_host && starts_c ? real_scalar(0) : chunk.beta;
    return chunk;
}

staging_step schedule_step(const staging_job *job, const staging_schedule *schedule, const char *buffer,
                           int64_t step) {
    const problem_extent count = schedule->count;
    const problem_extent size = schedule->size;
    const problem_extent at = chunk_position(job->problem->fill, count, step);
    const problem_extent start = {at.m * size.m, at.n * size.n, at.k * size.k, at.batch * size.batch};
    staging_step result = {.host = subproblem(job->problem, start, size), .completes_c = at.k == count.k - 1};
    const char *slots[OPERAND_COUNT] = {NULL};
    for (int operand = 0; operand < OPERAND_COUNT; ++operand) {
        const chunk_ring *ring = &schedule->rings[operand];
        if (ring->slots > 0) {
            result.load[operand] = ordinal_of_upload(job->problem, schedule, operand, step);
            slots[operand] = buffer + ring->offset + result.load[operand] % ring->slots * ring->slot_bytes;
        }
    }
    result.device = device_view(job, schedule, result.host, at.k == 0, slots);
    return result;
}

/* Plans the first step in the memory that the ring buffers leave, and predicts the time of all the steps. */
static void predict(const staging_job *job, const gemm_device *device, plan_settings settings,
                    staging_schedule *s) {
    /* The planner looks only at a slot's alignment, and at whether A and B have the same address. */
    static _Alignas(WORKSPACE_ALIGNMENT) const char slots[OPERAND_COUNT][WORKSPACE_ALIGNMENT];
    gemm_problem first = device_view(job, s, subproblem(job->problem, (problem_extent){0}, s->size), true,
                                     (const char *const[]){slots[0], slots[1], slots[2]});
    /* Most chunks of a triangle are full, and those need the most workspace. */
    first.fill = s->count.m > 1 ? GEMM_FULL : first.fill;
    /* Pinned memory is too slow to be a method's workspace. */
    settings.workspace_limit = job->buffer_is_pinned ? 0 : settings.workspace_limit - s->workspace_offset;
    const gemm_plan plan = plan_product(&first, device, &settings);
    s->workspace_bytes = plan.workspace_bytes;
    s->method = plan.method;

    /* Nothing overlaps the first upload or the last download, and the other copies overlap imperfectly. */
    const double ends = (double)(s->rings[OPERAND_A].slot_bytes + s->rings[OPERAND_B].slot_bytes +
                                 s->rings[OPERAND_C].slot_bytes * (s->uploads_c ? 2 : 1)) /
                        LINK_RATE;
    const double moving = fmax(0, s->bytes_moved / LINK_RATE - ends);
    const double computing = plan.seconds * (double)(s->steps - 1);
    s->seconds = ends + plan.seconds + fmax(moving, computing) +
                 (s->uses_copy_threads ? 0.25 : 1) * fmin(moving, computing) +
                 STEP_SECONDS * (double)s->steps;
    /* In GEMM_MATH_INTEGER, chunks that can take the integer path win even if they are slower. */
    s->seconds *= settings.math == GEMM_MATH_INTEGER && plan.method != GEMM_METHOD_INTEGER ? 100 : 1;
}

/* Halves the batch, and then the longest dimension that a staged array has, with k's length multiplied by
 * `k_weight`. Returns false when nothing is left to halve. */
static bool halve(const staging_job *job, int64_t k_weight, problem_extent *size) {
    const bool *staged = job->staged;
    const int64_t m = staged[OPERAND_A] || staged[OPERAND_C] ? size->m : 0;
    const int64_t n = staged[OPERAND_B] || staged[OPERAND_C] ? size->n : 0;
    const int64_t k = !job->is_reproducible && (staged[OPERAND_A] || staged[OPERAND_B]) ? size->k : 0;
    int64_t *halved = m > n ? &size->m : &size->n;
    if (size->batch > 1) {
        halved = &size->batch;
    } else if (k > max64(1, max64(m, n) / k_weight)) {
        halved = &size->k;
    }
    if (*halved == 1) {
        return false;
    }
    *halved = round_up64(ceil_div(*halved, 2), *halved > 1024 ? 256 : *halved > 16 ? 8 : 1);
    if (job->problem->fill != GEMM_FULL) {
        size->m = size->n = min64(size->m, size->n);
    }
    return true;
}

staging_schedule schedule_staging(const staging_job *job, const gemm_device *device,
                                  const plan_settings *settings) {
    const gemm_problem *p = job->problem;
    staging_schedule best = {.seconds = INFINITY};
    /* Cubic chunks suit the kernels, but when memory is short, chunks with a short k move fewer bytes. */
    for (int64_t k_weight = 1; k_weight <= 8; k_weight *= 8) {
        problem_extent size = {p->m, p->n, p->k, p->batch};
        int64_t steps = 0;
        do {
            for (int cached = 0; cached < 4; ++cached) {
                staging_schedule s = {.size = size,
                                      .rings = {{.is_cached = cached & 2}, {.is_cached = cached & 1}}};
                const bool fits = lay_out(job, settings->workspace_limit, &s);
                steps = s.steps;
                if (fits && (best.steps == 0 || s.bytes_moved / LINK_RATE < best.seconds)) {
                    predict(job, device, *settings, &s);
                    best = best.steps == 0 || s.seconds < best.seconds ? s : best;
                }
                if (best.steps == 1 && isfinite(best.seconds) && best.bytes_moved <= MOST_DIRECT_BYTES) {
                    return best;
                }
            }
        } while (2 * STEP_SECONDS * (double)steps < best.seconds && halve(job, k_weight, &size));
    }
    return best;
}
