/* The latest plans of a context: programs repeat their shapes, and planning can outlast a small product. */
#ifndef CROSSGEMM_CACHE_H
#define CROSSGEMM_CACHE_H

#include "plan.h"

enum { CACHED_PLANS = 32, KEY_WORDS = 26 };

/* It is empty when it is all zeros. */
typedef struct {
    int64_t keys[CACHED_PLANS][KEY_WORDS];
    gemm_plan plans[CACHED_PLANS];
    int oldest, last_used;
} plan_cache;

/* Gives the same plan as plan_product. It lasts until the next use of the cache. */
const gemm_plan *cached_plan(plan_cache *cache, const gemm_problem *problem, const gemm_device *device,
                             const plan_settings *settings);

#endif
