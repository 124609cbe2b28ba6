#include "gather.h"

#include "buffer.h"
#include "copy_threads.h"
#include "core/error.h"
#include "run/run.h"

enum {
    /* A larger product is better staged by itself, which overlaps its copies and allows it a workspace. */
    MOST_PRODUCT_BYTES = 4 << 20,
    /* Larger groups would take more memory and copy no faster. */
    MOST_GROUP_BYTES = 256 << 20,
    ALIGNMENT_SLACK = OPERAND_COUNT * WORKSPACE_ALIGNMENT
};

typedef struct {
    gemm_problem whole;
    const entry_place *places;
    int64_t group; /* This many products are copied and multiplied together. */
    char *buffer;
    copy_threads *copiers;
} gathering;

/* Describes what is copied of an operand for `count` products from `first`: its matrices if they are on the
 * host, and otherwise its table. */
static transfer transfer_for(const gathering *job, int operand, int64_t first, int64_t count) {
    transfer t = operand_transfer(&job->whole, operand);
    const void *const *table = (const void *const *)t.host + first;
    if (job->places[operand] == ENTRIES_ON_DEVICE) {
        const int64_t bytes = count * (int64_t)sizeof *table;
        return (transfer){
            .host = (char *)table, .line_bytes = bytes, .lines = 1, .matrices = 1, .pitch = bytes};
    }
    t.table = table;
    t.matrices = count;
    return t;
}

static double product_bytes(const gathering *job) {
    double bytes = 0;
    for (int operand = first_operand(&job->whole); operand < OPERAND_COUNT; ++operand) {
        const transfer t = transfer_for(job, operand, 0, 1);
        bytes += (double)t.line_bytes * (double)t.lines;
    }
    return bytes;
}

bool suits_gathering(const gemm_problem *problem, const entry_place places[OPERAND_COUNT]) {
    for (int operand = first_operand(problem); operand < OPERAND_COUNT; ++operand) {
        if (places[operand] == ENTRIES_ELSEWHERE) {
            return false;
        }
    }
    return problem->batch > 1 &&
           product_bytes(&(gathering){.whole = *problem, .places = places}) <= MOST_PRODUCT_BYTES;
}

static int64_t plan_groups(const call_environment *env, void *opaque, int64_t limit, bool is_pinned) {
    gathering *job = opaque;
    const int64_t each = (int64_t)product_bytes(job);
    job->group = min64(job->whole.batch, (min64(limit, MOST_GROUP_BYTES) - ALIGNMENT_SLACK) / max64(each, 1));
    return job->group > 0 ? job->group * each + ALIGNMENT_SLACK : 0;
}

static gemm_status run_group(const call_environment *env, const gathering *job, int64_t first) {
    gemm_problem part = job->whole;
    part.batch = min64(job->group, job->whole.batch - first);
    const bool c_is_on_host = job->places[OPERAND_C] == ENTRIES_ON_HOST;
    transfer transfers[OPERAND_COUNT];
    int count = 0;
    char *next = job->buffer;
    for (int operand = first_operand(&part); operand < OPERAND_COUNT; ++operand) {
        transfer *t = &transfers[count++];
        *t = transfer_for(job, operand, first, part.batch);
        gemm_matrix *x = operand_of(&part, operand);
        x->data = t->device = next;
        next += round_up64(transfer_bytes(t), WORKSPACE_ALIGNMENT);
        if (t->table != NULL) {
            x->is_table = false;
            x->ld = t->line_bytes / element_size(operand == OPERAND_C ? result_type(part.type) : part.type);
            x->stride = x->ld * t->lines;
        }
    }
    TRY(copy_threads_transfer(job->copiers, transfers,
                              c_is_on_host && !problem_may_read_c(&part) ? count - 1 : count));
    const bool changed_c = env->record->changed_c;
    gemm_status status = plan_and_run_within(env, &part, NULL, 0);
    status = first_failure(status, backend_synchronize(env->stream));
    env->record->changed_c = changed_c || !c_is_on_host || status == GEMM_SUCCESS;
    transfers[count - 1].kind = DOWNLOAD;
    return status == GEMM_SUCCESS && c_is_on_host
               ? copy_threads_transfer(job->copiers, &transfers[count - 1], 1)
               : status;
}

static gemm_status run_groups(const call_environment *env, gathering *job) {
    /* The buffer was allocated in stream order, but the copy threads use other streams. */
    TRY(backend_synchronize(env->stream));
    TRY(copy_threads_create(env->device->index, product_bytes(job) * (double)job->whole.batch,
                            &job->copiers));
    for (int64_t first = 0; first < job->whole.batch; first += job->group) {
        TRY(run_group(env, job, first));
    }
    return GEMM_SUCCESS;
}

gemm_status run_gathered(const call_environment *env, const gemm_problem *problem,
                         const entry_place places[OPERAND_COUNT]) {
    gathering job = {.whole = *problem, .places = places};
    staging_buffer buffer;
    TRY(staging_buffer_open(env, plan_groups, &job, &buffer));
    job.buffer = buffer.memory;
    const gemm_status status = run_groups(env, &job);
    copy_threads_destroy(job.copiers);
    return staging_buffer_close(env, buffer, status);
}
