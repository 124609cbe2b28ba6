/* Products of arrays that the device cannot address: blocks of them pass through a buffer. */
#include "block.h"
#include "error.h"
#include "run.h"
#include "workspace.h"

typedef struct {
    const gemm_problem *problem;
    bool a, b, c; /* which are staged */
} staging_job;

/* Where each staged block, and then the product's own workspace, starts in the buffer. */
typedef struct {
    int64_t b, c, workspace;
} staging_layout;

static double staged_bytes(bool staged, gemm_type type, int64_t rows, int64_t cols, int64_t batch) {
    return staged ? (double)rows * (double)cols * (double)batch * (double)element_size(type) : 0;
}

static bool fits(const staging_job *job, gemm_block size, int64_t capacity, staging_layout *layout) {
    const gemm_problem *p = job->problem;
    const double a = staged_bytes(job->a, p->type, size.m, size.k, p->a.stride != 0 ? size.batch : 1);
    const double b = staged_bytes(job->b, p->type, size.k, size.n, p->b.stride != 0 ? size.batch : 1);
    const double c = staged_bytes(job->c, result_type(p->type), size.m, size.n, size.batch);
    if (a + b + c + 3 * WORKSPACE_ALIGNMENT > (double)min64(capacity, (int64_t)1 << 52)) {
        return false;
    }
    layout->b = round_up64((int64_t)a, WORKSPACE_ALIGNMENT);
    layout->c = layout->b + round_up64((int64_t)b, WORKSPACE_ALIGNMENT);
    layout->workspace = layout->c + round_up64((int64_t)c, WORKSPACE_ALIGNMENT);
    return true;
}

/* Halves the batch, and then the longest dimension that a staged array has. */
static gemm_block choose_block(const staging_job *job, int64_t capacity, staging_layout *layout) {
    const gemm_problem *p = job->problem;
    gemm_block size = {p->m, p->n, p->k, p->batch};
    while (!fits(job, size, capacity, layout)) {
        const int64_t m = job->a || job->c ? size.m : 0;
        const int64_t n = job->b || job->c ? size.n : 0;
        const int64_t k = job->a || job->b ? size.k : 0;
        int64_t *halved = size.batch > 1    ? &size.batch
                          : k > max64(m, n) ? &size.k
                          : m > n           ? &size.m
                                            : &size.n;
        *halved = round_up64(ceil_div(*halved, 2), *halved > 16 ? 8 : 1);
    }
    return size;
}

static gemm_matrix packed_at(char *buffer, gemm_matrix like, int64_t rows, int64_t cols) {
    return (gemm_matrix){buffer,
                         like.transposed ? cols : rows,
                         like.stride != 0 ? rows * cols : 0,
                         like.transposed,
                         like.conjugated,
                         false};
}

/* The block as the device sees it. */
static gemm_problem staged_block(const staging_job *job, gemm_problem block, char *buffer,
                                 staging_layout layout) {
    block.a = job->a ? packed_at(buffer, block.a, block.m, block.k) : block.a;
    block.b = job->b ? packed_at(buffer + layout.b, block.b, block.k, block.n) : block.b;
    block.c = job->c ? packed_at(buffer + layout.c, block.c, block.m, block.n) : block.c;
    return block;
}

static gemm_status copy_matrices(void *stream, gemm_type type, gemm_matrix to, gemm_matrix from, int64_t rows,
                                 int64_t cols, int64_t batch) {
    const int64_t size = element_size(type);
    const int64_t length = from.transposed ? cols : rows;
    int64_t lines = from.transposed ? rows : cols;
    int64_t count = from.stride != 0 ? batch : 1;
    if (count > 1 && lines <= from.stride / from.ld && to.stride == to.ld * lines &&
        from.stride == from.ld * lines) {
        lines *= count;
        count = 1;
    }
    for (int64_t i = 0; i < count; ++i) {
        TRY(backend_copy((char *)to.data + i * to.stride * size, to.ld * size,
                         (const char *)from.data + i * from.stride * size, from.ld * size, length * size,
                         lines, stream));
    }
    return GEMM_SUCCESS;
}

typedef struct {
    gemm_block size;
    staging_layout layout;
    int64_t workspace_bytes;
    char *buffer;
} staging_plan;

/* One block of C, which stays in the buffer while all of k passes. */
static gemm_status run_block(gemm_context *ctx, const staging_job *job, const staging_plan *plan,
                             gemm_block at) {
    const gemm_problem *whole = job->problem;
    const gemm_type type = whole->type;
    gemm_problem host;
    gemm_problem block;
    do {
        host = problem_block(whole, at, plan->size);
        block = staged_block(job, host, plan->buffer, plan->layout);
        if (job->c && at.k == 0 && (whole->beta[0] != 0 || whole->beta[1] != 0)) {
            TRY(copy_matrices(ctx->stream, result_type(type), block.c, host.c, block.m, block.n,
                              block.batch));
        }
        if (job->a) {
            TRY(copy_matrices(ctx->stream, type, block.a, host.a, block.m, block.k, block.batch));
        }
        if (job->b) {
            TRY(copy_matrices(ctx->stream, type, block.b, host.b, block.k, block.n, block.batch));
        }
        TRY(run_in_workspace(ctx, &block, plan->buffer + plan->layout.workspace, plan->workspace_bytes));
        /* The buffer may be host memory, which a copy would overwrite without regard to the stream. */
        TRY(backend_synchronize(ctx->stream));
        at.k += plan->size.k;
    } while (at.k < whole->k);
    if (job->c) {
        TRY(copy_matrices(ctx->stream, result_type(type), host.c, block.c, block.m, block.n, block.batch));
    }
    return GEMM_SUCCESS;
}

static gemm_status stage_product(gemm_context *ctx, const void *opaque, void *buffer, int64_t *capacity) {
    const staging_job *job = opaque;
    const gemm_problem *whole = job->problem;
    staging_plan plan = {.buffer = buffer};
    plan.size = choose_block(job, *capacity, &plan.layout);

    /* Pinned memory is too slow to be a method's workspace. */
    plan_settings settings = workspace_settings(ctx);
    const bool pinned = ctx->last.allocation_failed || settings.workspace_limit < LEAST_STAGING_BYTES;
    settings.workspace_limit = pinned ? 0 : *capacity - plan.layout.workspace;
    const gemm_problem first = problem_block(whole, (gemm_block){0}, plan.size);
    plan.workspace_bytes = plan_product(&first, ctx->device, &settings).workspace_bytes;
    if (buffer == NULL) {
        *capacity = plan.layout.workspace + plan.workspace_bytes;
        return GEMM_SUCCESS;
    }

    for (int64_t index = 0; index < whole->batch; index += plan.size.batch) {
        for (int64_t col = 0; col < whole->n; col += plan.size.n) {
            for (int64_t row = 0; row < whole->m; row += plan.size.m) {
                TRY(run_block(ctx, job, &plan, (gemm_block){row, col, 0, index}));
            }
        }
    }
    return GEMM_SUCCESS;
}

gemm_status run_staged(gemm_context *ctx, const gemm_problem *problem) {
    const staging_job job = {problem, problem->k > 0 && !context_reaches(ctx, problem->a.data),
                             problem->k > 0 && !context_reaches(ctx, problem->b.data),
                             !context_reaches(ctx, problem->c.data)};
    ctx->last.staged = true;
    return workspace_stage(ctx, stage_product, &job);
}
