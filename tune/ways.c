#include "ways.h"

#include <math.h>

typedef struct {
    const gemm_problem *problem;
    const gemm_device *device;
    double most_seconds;
    way_list *list;
} way_search;

gemm_method method_of_way(const plan_settings *way) {
    return way->forced_tiling != NULL ? tiling_method(way->forced_tiling) : way->forced_method;
}

static bool is_same_way(const plan_settings *x, const plan_settings *y) {
    return x->forced_method == y->forced_method && x->forced_tiling == y->forced_tiling &&
           x->forced_height == y->forced_height && x->forced_width == y->forced_width &&
           x->forced_slices == y->forced_slices && x->forced_k_workers == y->forced_k_workers &&
           x->forced_packing == y->forced_packing;
}

/* Pins whatever the way leaves free to the present plan, so that it stays the same while the fit runs. */
static void add_way(const way_search *s, plan_settings way) {
    const gemm_plan plan = plan_product(s->problem, s->device, &way);
    const bool is_followed =
        way.forced_tiling == NULL ? plan.method == way.forced_method : plan.tiling == way.forced_tiling;
    way.forced_slices = plan.split.from.m + plan.split.from.n > 0 ? 0 : plan.split.slices;
    way.forced_k_workers = 1 << plan.sharing.log2_workers;
    way.forced_packing = plan.packs[0] ? 1 : -1;
    way_list *list = s->list;
    bool is_new =
        is_followed && isfinite(plan.seconds) && plan.seconds <= s->most_seconds && list->count < MOST_WAYS;
    for (int i = 0; i < list->count; ++i) {
        is_new = is_new && !is_same_way(&list->ways[i], &way);
    }
    if (is_new) {
        list->ways[list->count++] = way;
    }
}

static void add_variants(const way_search *s, plan_settings way) {
    for (int variant = 0; variant < 4; ++variant) {
        way.forced_slices = variant % 2;
        way.forced_packing = variant < 2 ? -1 : 1;
        way.forced_k_workers = variant == 3;
        add_way(s, way);
    }
}

void list_ways(const gemm_problem *problem, const gemm_device *device, const plan_settings *settings,
               double widest_ratio, way_list *list) {
    const way_search s = {problem, device, widest_ratio * plan_product(problem, device, settings).seconds,
                          list};
    list->count = 0;
    plan_settings way = *settings;
    if (way.math != GEMM_MATH_NATIVE) {
        way.forced_method = GEMM_METHOD_INTEGER;
        add_way(&s, way);
    }
    way.forced_method = GEMM_METHOD_WARPGROUP;
    for (way.forced_width = 64; device->own_kernels != NULL && way.forced_width <= 256;
         way.forced_width += 64) {
        for (way.forced_height = 128; way.forced_height <= 256; way.forced_height *= 2) {
            add_variants(&s, way);
        }
    }
    way = *settings;
    for (int row = 0; row < device->tiling_count; ++row) {
        way.forced_tiling = &device->tilings[row];
        if (tiling_serves(way.forced_tiling, problem->type, way.math, device)) {
            add_variants(&s, way);
        }
    }
}
