#ifndef CROSSGEMM_CONTEXT_H
#define CROSSGEMM_CONTEXT_H

#include "devices.h"
#include "environment.h"
#include "outcome.h"

struct gemm_context {
    const gemm_device *device;
    void *stream;
    plan_settings settings;
    bool has_own_limit; /* The program has set the workspace limit. */
    lent_memory lent;
    plan_cache plans;

    /* Only the API writes the rest, for its reports. */
    call_record last;
    stream_mark last_integer_call; /* Its epoch is also that of the receipts in `last` and `outcomes`. */

    char last_method[512];
    int64_t total_calls;
    double total_operations;
    outcome_totals outcomes;
};

gemm_status context_create(int device, gemm_context **ctx);
/* Makes no call of the GPU runtime, since a thread may end while the process is exiting. */
void context_destroy(gemm_context *ctx);

/* Replaces NULL by the default context of this thread and the current device. */
gemm_status context_resolve(gemm_context **ctx);

/* Gives NULL in place of a default context that has not been created, so it never starts the runtime. */
gemm_context *context_if_created(gemm_context *ctx);

/* Resolves the context and begins a visit to its device. After a success, the caller ends that. */
gemm_status context_enter(gemm_context **ctx, device_visit *visit);

call_environment context_environment(gemm_context *ctx, call_record *record);

#endif
