/* A way to compute a product is settings that force one kernel, one split of k and one packing. */
#ifndef CROSSGEMM_TUNE_WAYS_H
#define CROSSGEMM_TUNE_WAYS_H

#include "plan/plan.h"

enum { MOST_WAYS = 160 };

typedef struct {
    plan_settings ways[MOST_WAYS];
    int count;
} way_list;

/* Lists the ways that are predicted to take at most `widest_ratio` times as long as the planner's choice. */
void list_ways(const gemm_problem *problem, const gemm_device *device, const plan_settings *settings,
               double widest_ratio, way_list *list);

gemm_method method_of_way(const plan_settings *way);

#endif
