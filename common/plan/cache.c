#include "cache.h"

#include <math.h>
#include <string.h>

static int64_t form_of(const gemm_matrix *x) {
    return (int64_t)((uintptr_t)x->data % 16) << 2 | x->transposed << 1 | x->is_table;
}

const gemm_plan *cached_plan(plan_cache *cache, const gemm_problem *p, const gemm_device *device,
                             const plan_settings *s) {
    /* The key holds everything that the planner reads. m is never 0, so an empty slot matches nothing. */
    const int64_t key[KEY_WORDS] = {p->m,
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
                                    problem_is_gram(p) << 1 | p->c.is_table,
                                    s->math,
                                    s->tolerance > 0 ? ilogb(s->tolerance) : INT64_MIN,
                                    s->workspace_limit,
                                    s->forced_method,
                                    (intptr_t)s->forced_tiling,
                                    s->forced_height * 1024 + s->forced_width,
                                    s->forced_strip_width,
                                    s->forced_slices,
                                    s->forced_k_workers,
                                    s->least_level,
                                    s->forced_packing * 4 + s->skips_lists * 2 + s->skips_certificate};
    /* A loop asks for the same plan again, or for the one that followed it last time. */
    for (int step = 0; step < CACHED_PLANS; ++step) {
        const int slot = (cache->last_used + step) % CACHED_PLANS;
        if (memcmp(cache->keys[slot], key, sizeof key) == 0) {
            cache->last_used = slot;
            return &cache->plans[slot];
        }
    }
    const int slot = cache->oldest;
    cache->last_used = slot;
    cache->oldest = (slot + 1) % CACHED_PLANS;
    memcpy(cache->keys[slot], key, sizeof key);
    cache->plans[slot] = plan_product(p, device, s);
    return &cache->plans[slot];
}
