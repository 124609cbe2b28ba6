/* Products of pageable host arrays. */
#ifndef CROSSGEMM_BENCH_HOST_H
#define CROSSGEMM_BENCH_HOST_H

#include "measure.h"
#include "operands.h"
#include "sample.h"

/* Checks and times both sides on host copies of the operands. */
gemm_status measure_from_host(gemm_context *ctx, const bench_row *row, const operands *x,
                              const sample *expected, double seconds, measurement *result);

#endif
