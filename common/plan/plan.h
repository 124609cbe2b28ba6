/* The planner: a pure function of the problem, the device's description and the settings. */
#ifndef CROSSGEMM_PLAN_H
#define CROSSGEMM_PLAN_H

#include "core/integer_layout.h"
#include "core/subproblem.h"
#include "device_info.h"

enum { METHOD_COUNT = GEMM_METHOD_TRIANGULAR + 1 };

typedef struct prepared_encoding prepared_encoding;

#define DEFAULT_WORKSPACE_LIMIT ((int64_t)8 << 30)

struct plan_settings {
    gemm_math math;
    /* The product is one step of a routine such as TRSM, so it takes the fastest plan within the limit.
     * Whether to give up a little speed for a smaller workspace is decided once, for the whole routine. */
    bool is_step;
    double tolerance;
    int64_t workspace_limit;
    /* The encodings, if any, of the problem's A and B. Only a single product may have them. */
    const prepared_encoding *prepared[2];
    /* The rest are for tests and the benchmark. Each is obeyed if possible; 0 lets the planner choose. */
    const gemm_tiling *forced_tiling;
    int64_t forced_slices;
    gemm_method forced_method;
    int forced_height, forced_width;
    int forced_strip_width;
    int forced_k_workers;
    int forced_packing; /* 1 forces packing, and -1 forbids it. */
    int least_level;
    bool skips_certificate, skips_lists, skips_guesses;
    bool forces_expansion; /* HEMM, SYMM and TRMM run as one product. */
};

/* Split-k: each slice of k runs in blocks of its own, and leaves its partial sums in the workspace. */
typedef struct {
    int64_t slices, k;
    /* C before this row or column fills whole waves, and is not split. */
    problem_extent from;
} gemm_split;

struct gemm_plan {
    const gemm_device *device;
    gemm_method method;
    bool tf32;
    /* A and B may first be copied into aligned form, at the start of the workspace. */
    bool packs[2];
    int64_t packed_bytes;
    /* The integer method uses this tiling and this split for the tiles that it computes natively. */
    const gemm_tiling *tiling;
    gemm_split split;
    k_sharing sharing;
    /* For the warpgroup method: a tile has `height` columns of C, and each block has `width` real rows. */
    int height, width;
    integer_layout integer;
    /* The settings' encodings that the integer method uses. They are valid only during the call. */
    const prepared_encoding *prepared[2];
    /* The result of norm_bits in GEMM_MATH_REPRODUCIBLE, and otherwise 0. */
    int reproducible_bits;
    int64_t workspace_bytes;
    /* The predicted time, which is infinite if the method cannot run the problem. */
    double seconds;
    /* The integer method takes this much longer than `seconds` if it finds all the data unsuitable. */
    double rejection_seconds;
};

/* An operand that is encoded once, for many products. It has every plane that a product can ask for, over all
 * of k, and serves as either factor. The planes of one part of k follow those of the part before. */
struct prepared_encoding {
    /* This plan encodes the operand as the A of a product without columns, whose workspace is `memory`. */
    gemm_plan plan;
    int64_t certificate_planes; /* Their offset in the memory. */
    char *memory;
    uint64_t serial; /* No other encoding ever has this number, so it can stand in a cache's key. */
};

/* Lays out the encoding of the problem's A. Gives false if no product under these settings could use one. */
bool plan_encoding(const gemm_problem *problem, const gemm_device *device, const plan_settings *settings,
                   prepared_encoding *encoding);

gemm_plan plan_product(const gemm_problem *problem, const gemm_device *device, const plan_settings *settings);

/* Gives the most workspace that a problem of this type, ops and size can need, however its arrays lie. */
int64_t most_workspace(const gemm_problem *problem, const gemm_device *device, const plan_settings *settings);

/* Each of these gives the best plan of its kind. plan_native is plan_from_table, plus packing if it pays. */
gemm_plan plan_from_table(const gemm_problem *problem, const gemm_device *device,
                          const plan_settings *settings);
gemm_plan plan_native(const gemm_problem *problem, const gemm_device *device, const plan_settings *settings);
/* Gives what a plan of any method has as its reproducible_bits. */
int reproducible_bits_of(const gemm_problem *problem, const plan_settings *settings);
/* Whether the settings ask for the integer path whatever it costs, and whether they let it be chosen. */
bool demands_integers(const plan_settings *settings);
bool allows_integers(const plan_settings *settings);
/* plan_integer gives up early if it cannot beat `seconds_to_beat`. */
gemm_plan plan_integer(const gemm_problem *problem, const gemm_device *device, const plan_settings *settings,
                       double seconds_to_beat);

/* Adds the workspace and the time that the plan's `packs` need. */
gemm_plan with_packing(gemm_plan plan, const gemm_problem *problem, const gemm_device *device,
                       const plan_settings *settings);
/* Gives the settings with the packed operands' bytes taken off the workspace limit. */
plan_settings after_packing(const bool packs[2], const gemm_problem *problem, const plan_settings *settings);

/* Whether this row of the device's table has a kernel for `type` that the device can launch. */
bool tiling_runs(const gemm_tiling *tiling, gemm_type type, const gemm_device *device);
/* Whether that kernel may also be used, in this mode. */
bool tiling_serves(const gemm_tiling *tiling, gemm_type type, gemm_math math, const gemm_device *device);

gemm_method tiling_method(const gemm_tiling *tiling);
const char *method_name(gemm_method method);

#endif
