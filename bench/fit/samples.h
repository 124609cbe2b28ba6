/* A timing of one product in one forced way, as a line of text. */
#ifndef CROSSGEMM_BENCH_SAMPLES_H
#define CROSSGEMM_BENCH_SAMPLES_H

#include "plan/plan.h"

#include <stdio.h>

/* A way is a tiling_kind, or one of these. */
enum { WAY_INTEGER = -4, WAY_PEER = -3, WAY_PLANNED = -2, WAY_WARPGROUP = -1 };

/* All are numbers of one type, so that a loop can print and read them. */
typedef struct {
    int64_t type, math, op_a, op_b, m, n, k, batch, beta, pad, offset;
    /* The tile's sizes and stages name a row of the table, wherever that moves. */
    int64_t way, tile_m, tile_n, tile_k, stages, slices, k_workers, packing;
    int64_t nanoseconds;
} timing;

void print_timing(const timing *t);
bool read_timing(FILE *file, timing *t);

/* Its arrays start at the given addresses, plus the offset. */
gemm_product product_of(const timing *t, char *const arrays[3]);
/* Gives false if the device's table has no such row. */
bool settings_of(const timing *t, const gemm_device *device, plan_settings *settings);

#endif
