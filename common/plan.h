/* The planner: a pure function of the problem, the device's description and the settings. */
#ifndef CROSSGEMM_PLAN_H
#define CROSSGEMM_PLAN_H

#include "device_info.h"
#include "problem.h"

typedef enum { METHOD_NONE, METHOD_CPU, METHOD_TILED, METHOD_COUNT } gemm_method;

typedef struct {
    gemm_math math;
    int64_t workspace_limit;
    /* For tests and the benchmark, wherever they can serve the problem. */
    gemm_method forced_method;        /* METHOD_NONE: any */
    const gemm_tiling *forced_tiling; /* NULL: any */
} plan_settings;

typedef struct {
    gemm_method method;
    const gemm_tiling *tiling;
    int64_t workspace_bytes;
} gemm_plan;

gemm_plan plan_product(const gemm_problem *problem, const gemm_device *device, const plan_settings *settings);

/* Whether this row of the device's table can compute products of `type` in this mode. */
bool tiling_serves(const gemm_tiling *tiling, gemm_type type, gemm_math math, const gemm_device *device);

const char *method_name(gemm_method method);

#endif
