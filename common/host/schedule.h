/* How a product with staged operands is cut into steps, and where each step's chunks lie in the buffer.
 * Like a plan, it is a pure function of the problem, the device's description and the settings.
 *
 * Steps advance along k, then down C, across C and through the batch. While step s computes, the C of step
 * s - 1 may still be leaving and the chunks of step s + 1 arriving, so each operand has a ring of slots. */
#ifndef CROSSGEMM_SCHEDULE_H
#define CROSSGEMM_SCHEDULE_H

#include "core/subproblem.h"
#include "plan/plan.h"

enum { STAGED_A, STAGED_B, STAGED_C, STAGED_OPERANDS };

typedef struct {
    const gemm_problem *problem;
    bool staged[STAGED_OPERANDS];
    bool host_only;        /* no staged operand is on another device */
    bool buffer_is_pinned; /* rather than on the device */
} staging_job;

typedef struct {
    bool kept;     /* chunks stay for the steps that need them again: all of A, or B's current columns */
    int64_t loads; /* chunks that pass through, in all */
    int64_t slots; /* 0 for an operand that is not staged */
    int64_t offset, slot_bytes;
} chunk_ring;

typedef struct {
    problem_extent size, count;
    int64_t steps;
    chunk_ring rings[STAGED_OPERANDS];
    int64_t workspace_offset, workspace_bytes; /* the product's own, after the rings */
    bool streamed;                             /* through bounce buffers, beside the computation */
    bool uploads_c;
    bool adds_on_host; /* beta = 1, so C need not travel to the device */
    double bytes_moved, seconds;
} staging_schedule;

/* The fastest that fits the settings' workspace limit, which is at least LEAST_STAGING_BYTES. */
staging_schedule schedule_staging(const staging_job *job, const gemm_device *device,
                                  const plan_settings *settings);

typedef struct {
    gemm_problem host, device;     /* the chunk where the caller has it, and as the kernels see it */
    int64_t load[STAGED_OPERANDS]; /* which of the ring's loads; each is first used after the one before */
    bool completes_c;
} staging_step;

staging_step schedule_step(const staging_job *job, const staging_schedule *schedule, const char *buffer,
                           int64_t step);

#endif
