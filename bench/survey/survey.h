/* crossgemm-survey times thousands of calls quickly, here and in the vendor's BLAS, and fits the estimate of
 * the vendor's time to them. It checks no result: crossgemm-bench does that. */
#ifndef CROSSGEMM_BENCH_SURVEY_H
#define CROSSGEMM_BENCH_SURVEY_H

#include "row.h"

/* A file of times starts with the device's rates, and then has a line for each call. */
#define RATES_LINE "# rates %lg %lg %lg %lg %lg\n"

gemm_status time_calls(const bench_row *rows, int count);
gemm_status fit_vendor_costs(const bench_row *rows, int count, char **paths, int path_count);

/* Gives the row's call, with packed or padded arrays, but no addresses and no scalars. */
gemm_product laid_out_call(const workload *work);

#endif
