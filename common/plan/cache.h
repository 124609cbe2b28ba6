/* The latest plans of a context: programs repeat their shapes, and planning can outlast a small product. */
#ifndef CROSSGEMM_CACHE_H
#define CROSSGEMM_CACHE_H

#include "structured.h"

enum { CACHED_PLANS = 32, KEY_WORDS = 31 };

typedef struct {
    int64_t words[KEY_WORDS];
} plan_key;

typedef struct {
    plan_key keys[CACHED_PLANS];
    int oldest, last_used;
} plan_index;

/* A cache of all zeros is empty. */
typedef struct {
    plan_index product_index, routine_index;
    gemm_plan products[CACHED_PLANS];
    routine_plan routines[CACHED_PLANS];
} plan_cache;

/* Gives the same plan as plan_product. The plan lasts until the next use of the cache. */
const gemm_plan *cached_plan(plan_cache *cache, const gemm_problem *problem, const gemm_device *device,
                             const plan_settings *settings);

/* Points `plan` at the cache's entry for this algorithm and problem. Gives false if the entry is new, and the
 * caller must then fill it. */
bool find_routine_plan(plan_cache *cache, uintptr_t algorithm, bool has_hermitian_c,
                       const structured_problem *problem, const gemm_device *device,
                       const plan_settings *settings, routine_plan **plan);

#endif
