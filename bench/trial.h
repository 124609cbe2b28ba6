/* A trial checks and times one row, on our side and on its peer's. */
#ifndef CROSSGEMM_BENCH_TRIAL_H
#define CROSSGEMM_BENCH_TRIAL_H

#include "exhaust.h"
#include "row.h"
#include "sample.h"
#include "timing.h"

typedef struct {
    double seconds; /* The time and the error are NaN until they are measured. */
    sample_error error;
} side_result;

typedef struct {
    const bench_row *row;
    /* Each side runs for about this long. With 0, its time is that of creating its context or handle and
     * making the first call. */
    double seconds;
    side_result ours, peer;
    const char *peer_name;
    char ran_as[640];

    /* The calls that are timed. Only ours may have tables of pointers. */
    gemm_product our_call, peer_call;
    sample expected;

    /* end_trial releases these. */
    gemm_context *ctx;
    gemm_operand *prepared_a;
    operands x;
    void *host_arrays[OPERANDS];
    const char **tables;
    gemm_product *members;
    taken_memory taken;
} trial;

/* There is one of these for each kind of row, each in its own file. */
gemm_status measure_product(trial *t);
gemm_status measure_from_host(trial *t);
gemm_status measure_group(trial *t);
gemm_status measure_conversion(trial *t);
void end_trial(trial *t);

/* They share these steps. */
gemm_status create_trial_context(trial *t);
/* Makes the operands and the expected sample, and then takes what memory the row does not leave free. */
gemm_status prepare_product(trial *t);
/* Gives our call tables in host memory in place of strides, if the row asks for that. */
gemm_status use_host_tables(trial *t);
gemm_status expect_result(const trial *t, const gemm_product *plain, double seconds, sample *expected);
/* Makes the first call, and gives the time from `start` until it is complete. */
gemm_status time_first_call(timed_work *work, const trial *t, double start, double *seconds);
/* Writes how our last call ran into ran_as. */
gemm_status describe_method(trial *t);
/* Says whether the row asks for the vendor's BLAS, and that can make the call. */
bool blas_competes(const bench_row *row);
/* Makes the peer a device copy that reads and writes this many bytes in all. */
gemm_status compare_with_copy(trial *t, double bytes);

#endif
