/* A thread's latest plans: programs repeat their shapes, and planning can outlast a small product. */
#include "plan.h"

#include <string.h>

enum { REMEMBERED = 8, KEY_WORDS = 23 };

static _Thread_local struct {
    int64_t keys[REMEMBERED][KEY_WORDS];
    gemm_plan plans[REMEMBERED];
    int oldest;
} memory;

static int64_t form_of(const gemm_matrix *x) {
    return (int64_t)((uintptr_t)x->data % 16) << 2 | x->transposed << 1 | x->is_table;
}

gemm_plan cached_plan(const gemm_problem *p, const gemm_device *device, const plan_settings *s) {
    /* Everything that the planner reads. m is never 0, so an empty slot matches nothing. */
    const int64_t key[KEY_WORDS] = {p->m,
                                    p->n,
                                    p->k,
                                    p->batch,
                                    p->type,
                                    (intptr_t)device,
                                    problem_reads_c(p),
                                    form_of(&p->a),
                                    p->a.ld,
                                    p->a.stride,
                                    form_of(&p->b),
                                    p->b.ld,
                                    p->b.stride,
                                    p->c.is_table,
                                    s->math,
                                    s->workspace_limit,
                                    s->forced_method,
                                    (intptr_t)s->forced_tiling,
                                    s->forced_width,
                                    s->forced_slices,
                                    s->forced_k_workers,
                                    s->least_level,
                                    s->forced_packing << 1 | s->skips_certificate};
    for (int slot = 0; slot < REMEMBERED; ++slot) {
        if (memcmp(memory.keys[slot], key, sizeof key) == 0) {
            return memory.plans[slot];
        }
    }
    const int slot = memory.oldest;
    memory.oldest = (slot + 1) % REMEMBERED;
    memcpy(memory.keys[slot], key, sizeof key);
    memory.plans[slot] = plan_product(p, device, s);
    return memory.plans[slot];
}
