/* The drop-ins read their settings once and report at exit, so each scenario is a process of its own. */
#ifndef CROSSGEMM_TEST_SCENARIO_H
#define CROSSGEMM_TEST_SCENARIO_H

#include "harness.h"

#include <stdatomic.h>

/* The tests' own process must never start the runtime, or its children could not. */
#define DROP_IN_TEST(name) LABELLED_TEST(name, "host")

/* Names and values in turn. */
#define WITH(...) ((const char *const[]){__VA_ARGS__, NULL})

/* Returns what the process wrote to stderr. */
const char *run_scenario(void (*scenario)(void), const char *const *variables, int expected_status);
void require_device(void);
int occurrences(const char *text, const char *part);
#define CHECK_SAYS(text, part)                                                                               \
    CHECK_THAT(occurrences(text, part) == 1, "expected one \"%s\" in:\n%s", part, text)

#define EVERYTHING "CROSSGEMM_MIN_SIZE", "0"
#define REPORT "CROSSGEMM_REPORT", "1"
#define RANK_VARIABLES                                                                                       \
    "OMPI_COMM_WORLD_LOCAL_RANK", "MV2_COMM_WORLD_LOCAL_RANK", "MPI_LOCALRANKID", "PALS_LOCAL_RANKID",       \
        "PMI_LOCAL_RANK", "JSM_NAMESPACE_LOCAL_RANK", "FLUX_TASK_LOCAL_ID", "SLURM_LOCALID"

/* The drop-ins' calls into the library pass through here. */
typedef struct {
    bool has_no_gpu, refuses_device;
    /* All pretended devices are device 0 underneath. */
    int pretended_devices, current_device;
    atomic_int chosen_device, times_workspace_was_freed, device_queries;
    /* Unless this is 0, the integer path is predicted to take a second, and the vendor this many. */
    double predicted_gain;
    double rejected_seconds; /* Unless this is 0, the integer path takes this long on data that it rejects. */
    double native_gain; /* Unless this is 0, our native kernels are this many times as fast as the vendor. */
    double gain_when_short; /* Unless this is 0, a guest is short of memory, and gains only this. */
    atomic_int queries;
    /* If so, a stream is only noted, and the default one is used. */
    bool has_pretended_streams;
    _Atomic(void *) stream;
    _Atomic gemm_math math;
    atomic_size_t workspace_limit;
    atomic_uint flags;
    bool idle;             /* If so, products are counted, and not computed. */
    double (*clock)(void); /* Unless this is NULL, it gives the seconds of CLOCK_MONOTONIC. */
    /* The rest apply to real f64 products. */
    atomic_int calls;
    gemm_status failure;
    bool spoils_c; /* If so, the failure comes after a write to C. */
} library_spy;
extern library_spy spy;

#endif
