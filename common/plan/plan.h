/* The planner: a pure function of the problem, the device's description and the settings. */
#ifndef CROSSGEMM_PLAN_H
#define CROSSGEMM_PLAN_H

#include "core/integer_layout.h"
#include "core/problem.h"
#include "core/subproblem.h"
#include "device_info.h"

typedef enum {
    GEMM_METHOD_NONE,
    GEMM_METHOD_CPU,
    GEMM_METHOD_TILED,
    GEMM_METHOD_DIRECT,
    GEMM_METHOD_3M,
    GEMM_METHOD_WARPGROUP,
    GEMM_METHOD_INTEGER,
    METHOD_COUNT
} gemm_method;

typedef struct {
    gemm_math math;
    int64_t workspace_limit;
    /* For tests and the benchmark, wherever they can serve the problem. */
    gemm_method forced_method;        /* GEMM_METHOD_NONE: any */
    const gemm_tiling *forced_tiling; /* NULL: any */
    int forced_width;                 /* 0: any */
    int64_t forced_slices;            /* 0: any */
    int forced_k_workers;             /* 0: any */
    bool forced_packing;
    int least_level;        /* moduli to use beyond the least */
    bool skips_certificate; /* for the test that shows what it is for */
} plan_settings;

/* Slices of k that run as blocks of their own, and whose sums meet in the workspace. */
typedef struct {
    int64_t slices, k;
    problem_extent from; /* C before this row or column fills whole waves, and is not split */
} gemm_split;

typedef struct {
    gemm_method method;
    bool tf32;
    bool packs[2];             /* A and B are first copied into aligned form */
    const gemm_tiling *tiling; /* for the integer method, of its native tiles */
    gemm_split split;
    k_sharing sharing; /* direct */
    int width;         /* warpgroup: rows of C in a tile */
    integer_layout integer;
    int64_t workspace_bytes;
    double seconds; /* predicted; infinite for a method that cannot serve */
} gemm_plan;

gemm_plan plan_product(const gemm_problem *problem, const gemm_device *device, const plan_settings *settings);

/* The same, from memory where it can. */
gemm_plan cached_plan(const gemm_problem *problem, const gemm_device *device, const plan_settings *settings);

/* The best plan of each method. */
gemm_plan plan_from_table(const gemm_problem *problem, const gemm_device *device,
                          const plan_settings *settings);
gemm_plan plan_native(const gemm_problem *problem, const gemm_device *device, const plan_settings *settings);
gemm_plan plan_warpgroup(const gemm_problem *problem, const gemm_device *device,
                         const plan_settings *settings);
/* Gives up early if it cannot beat `rival_seconds`. */
gemm_plan plan_integer(const gemm_problem *problem, const gemm_device *device, const plan_settings *settings,
                       double rival_seconds);

/* Whether this row of the device's table can compute products of `type` in this mode. */
bool tiling_serves(const gemm_tiling *tiling, gemm_type type, gemm_math math, const gemm_device *device);

gemm_method tiling_method(const gemm_tiling *tiling);
const char *method_name(gemm_method method);

/* What one more kernel adds to a call. */
#define LAUNCH_SECONDS 3e-6

#endif
