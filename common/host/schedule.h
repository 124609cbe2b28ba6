/* How a product with staged operands is cut into steps, and where each step's chunks lie in the buffer. Like
 * a plan, a schedule is a pure function of the problem, the device's description and the settings.
 *
 * Steps advance along k, then down C, across C and through the batch; a triangle is cut into squares. While
 * step s computes, the C of step s - 1 may still be downloading and the chunks of step s + 1 uploading, so
 * each operand has a ring buffer with several slots. */
#ifndef CROSSGEMM_SCHEDULE_H
#define CROSSGEMM_SCHEDULE_H

#include "core/subproblem.h"
#include "operands.h"
#include "plan/plan.h"

typedef struct {
    const gemm_problem *problem;
    bool staged[OPERAND_COUNT];
    bool host_only; /* No staged operand is on another device. */
    bool buffer_is_pinned;
    /* If set, one kernel must finish each entry: k is not cut, and the host adds nothing. */
    bool is_reproducible;
} staging_job;

typedef struct {
    bool is_cached; /* Chunks stay for later steps that need them: all of A, or B's current columns. */
    int64_t loads;  /* This many chunks pass through the ring in all. */
    int64_t slots;  /* An operand that is not staged has none. */
    int64_t offset, slot_bytes;
} chunk_ring;

typedef struct {
    problem_extent size, count;
    int64_t steps;
    chunk_ring rings[OPERAND_COUNT];
    /* The product's own workspace follows the ring buffers. */
    int64_t workspace_offset, workspace_bytes;
    /* The schedule has one step, and so few bytes that only latency counts. */
    bool is_small;
    /* The copy threads move the chunks while the device computes. Otherwise the runtime copies them. */
    bool uses_copy_threads;
    bool uploads_c;
    /* With beta = 1, C is not uploaded: the host adds the downloaded product to it. */
    bool adds_on_host;
    gemm_method method;
    double bytes_moved, seconds;
} staging_schedule;

/* Gives the fastest schedule that fits the settings' workspace limit, which is at least LEAST_STAGING_BYTES.
 * Its method is GEMM_METHOD_NONE if none fits. */
staging_schedule schedule_staging(const staging_job *job, const gemm_device *device,
                                  const plan_settings *settings);

typedef struct {
    /* The step's problem on the caller's arrays, and the same on their copies in the buffer. */
    gemm_problem host, device;
    /* The chunk that the step uses of each operand. Chunks are numbered in the order of their first use. */
    int64_t load[OPERAND_COUNT];
    bool completes_c;
} staging_step;

staging_step schedule_step(const staging_job *job, const staging_schedule *schedule, const char *buffer,
                           int64_t step);

#endif
