#ifndef CROSSGEMM_CONTEXT_H
#define CROSSGEMM_CONTEXT_H

#include "backend.h"

struct gemm_context {
    int index; /* of the device */
    const gemm_device *device;
    void *stream;
    plan_settings settings;

    struct {
        void *memory;
        int64_t bytes;
        void *last_use; /* an event, so that a change of stream cannot let two calls share the memory */
    } lent;

    struct {
        gemm_plan plan;
        report_target report;
        bool staged, allocation_failed;
        char text[128];
    } last;
};

/* The description of device `index`, which lasts as long as the process. */
gemm_status find_device(int index, const gemm_device **device);

/* Replaces NULL by the default context. */
gemm_status context_resolve(gemm_context **ctx);

/* Resolves the context and makes its device current; on success, context_leave undoes that. */
gemm_status context_enter(gemm_context **ctx, int *previous_device);
/* Passes `status` on. */
gemm_status context_leave(const gemm_context *ctx, int previous_device, gemm_status status);

/* Whether the context's kernels can address this memory. */
bool context_reaches(const gemm_context *ctx, const void *pointer);

/* GEMM_NOT_SUPPORTED under capture, where `what` (which has to wait for the stream) is impossible. */
gemm_status context_refuse_capture(const gemm_context *ctx, const char *what);

#endif
