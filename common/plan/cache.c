#include "cache.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { ROUTINE_WORDS = 3 };

static int64_t form_of(const gemm_matrix *x) {
    return (int64_t)((uintptr_t)x->data % 16) << 2 | x->transposed << 1 | x->is_table;
}

static int64_t serial_of(const prepared_encoding *encoding) {
    return encoding != NULL ? (int64_t)encoding->serial : 0;
}

/* The key holds everything that the planner reads, and leaves its last ROUTINE_WORDS zero. m is never 0, so
 * no key matches an empty slot. */
static plan_key product_key(const gemm_problem *p, const gemm_device *device, const plan_settings *s) {
    return (plan_key){{p->m,
                       p->n,
                       p->k,
                       p->batch,
                       p->type,
                       p->fill,
                       (intptr_t)device,
                       problem_may_read_c(p),
                       form_of(&p->a),
                       p->a.ld,
                       p->a.stride,
                       form_of(&p->b),
                       p->b.ld,
                       p->b.stride,
                       (int)p->terms << 2 | problem_is_gram(p) << 1 | p->c.is_table,
                       s->math,
                       s->tolerance > 0 ? ilogb(s->tolerance) : INT64_MIN,
                       s->workspace_limit,
                       serial_of(s->prepared[0]),
                       serial_of(s->prepared[1]),
                       s->forced_method,
                       (intptr_t)s->forced_tiling,
                       s->forced_height * 1024 + s->forced_width,
                       s->forced_strip_width,
                       s->forced_slices,
                       s->forced_k_workers,
                       s->least_level,
                       s->forced_packing * 32 + s->skips_guesses * 16 + s->forces_expansion * 8 +
                           s->is_step * 4 + s->skips_lists * 2 + s->skips_certificate}};
}

/* Gives whether the key has a slot. If not, it takes the oldest. Either way, its slot becomes `last_used`. */
static bool find_slot(plan_index *index, const plan_key *key) {
    /* A loop asks for the same plan again, or for the one that followed it last time. */
    for (int step = 0; step < CACHED_PLANS; ++step) {
        const int slot = (index->last_used + step) % CACHED_PLANS;
        if (memcmp(&index->keys[slot], key, sizeof *key) == 0) {
            index->last_used = slot;
            return true;
        }
    }
    index->last_used = index->oldest;
    index->oldest = (index->oldest + 1) % CACHED_PLANS;
    index->keys[index->last_used] = *key;
    return false;
}

const gemm_plan *cached_plan(plan_cache *cache, const gemm_problem *problem, const gemm_device *device,
                             const plan_settings *settings) {
    const plan_key key = product_key(problem, device, settings);
    const bool is_known = find_slot(&cache->product_index, &key);
    gemm_plan *plan = &cache->products[cache->product_index.last_used];
    if (!is_known) {
        *plan = plan_product(problem, device, settings);
    }
    return plan;
}

/* If A and B lie in one array, a part of A may be the adjoint of a part of B, which changes that step's plan.
 */
static int64_t distance_if_near(const gemm_problem *p) {
    const int64_t distance = (int64_t)((uintptr_t)p->b.data - (uintptr_t)p->a.data);
    const bool is_near = p->a.ld == p->b.ld && llabs(distance) / element_size(p->type) / (p->a.ld + 1) < p->k;
    return is_near ? distance : INT64_MAX;
}

bool find_routine_plan(plan_cache *cache, uintptr_t algorithm, bool has_hermitian_c,
                       const structured_problem *problem, const gemm_device *device,
                       const plan_settings *settings, routine_plan **plan) {
    const gemm_problem *p = &problem->p;
    const bool overwrites_input = p->c.data == (problem->is_left ? p->b.data : p->a.data);
    /* These decide which copies a mixed product makes. */
    const int copies = (p->a.conjugated || p->b.conjugated) << 1 | problem_has_real_scalars(p);
    const int64_t words[ROUTINE_WORDS] = {(int64_t)algorithm, distance_if_near(p),
                                          copies << 5 | overwrites_input << 4 | has_hermitian_c << 3 |
                                              problem->is_left << 2 | problem->is_lower << 1 |
                                              (p->alpha.address != NULL)};
    plan_key key = product_key(p, device, settings);
    memcpy(key.words + KEY_WORDS - ROUTINE_WORDS, words, sizeof words);
    const bool is_known = find_slot(&cache->routine_index, &key);
    *plan = &cache->routines[cache->routine_index.last_used];
    return is_known;
}
