#ifndef CROSSGEMM_BENCH_MEASURE_H
#define CROSSGEMM_BENCH_MEASURE_H

#include "row.h"

typedef struct {
    double seconds, error; /* NaN where not measured */
} side;

typedef struct {
    side ours, peer;
    const char *peer_name;
    char method[640];
    bool right;
} measurement;

/* Checks and times the row, for about `seconds` a side. With 0, each side's time is that of creating its
 * context or handle and making the first call. */
gemm_status measure_product(const bench_row *row, double seconds, measurement *result);
gemm_status measure_group(const bench_row *row, double seconds, measurement *result);
/* The same for a row that names a conversion. Its peer is a copy of as many bytes. */
gemm_status measure_conversion(const bench_row *row, double seconds, measurement *result);

#endif
