/* The products that the tuner times. */
#ifndef CROSSGEMM_TUNE_CASES_H
#define CROSSGEMM_TUNE_CASES_H

#include "random.h"
#include "ways.h"

/* A type, and a mode that gives it kernels of its own. */
typedef struct {
    gemm_type type;
    gemm_math math;
    const char *name;
} product_kind;

enum { KINDS = 10 };
extern const product_kind product_kinds[KINDS];

/* Cases are cut from three arrays of the same size, since making their own would take most of the time. */
typedef struct {
    char *arrays[3];
    int64_t array_bytes;
    double most_multiply_adds;
} case_limits;

plan_settings settings_for(const product_kind *kind);
/* Draws a product with random sizes, ops, batch, beta and alignment, which is predicted to be brief. */
gemm_product tuning_case(const product_kind *kind, const case_limits *limits, const gemm_device *device,
                         random_source *source);
/* Gives the largest square, with a power of two as its order, that is predicted to take at most 20 ms. */
gemm_product tuning_square(const product_kind *kind, const case_limits *limits, const gemm_device *device);
gemm_problem problem_of_case(const gemm_product *product, const gemm_device *device);
/* Calls list_ways for a case. The list lasts until the next call. */
way_list *ways_of_case(const product_kind *kind, const gemm_product *product, const gemm_device *device,
                       double widest_ratio);

#endif
