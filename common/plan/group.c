#include "group.h"

#include "cost.h"

#include <stdlib.h>

enum {
    /* With fewer products than this, grouping saves no launches. */
    LEAST_GROUPED = 3,
    MOST_MEMBER_TILES = INT32_MAX / MOST_GROUPED,
    /* A product that takes less time than this many launches is grouped without being planned alone. */
    SMALL_MEMBER_LAUNCHES = 4
};

static bool suits_kernel(const gemm_problem *p, const gemm_tiling *tiling) {
    return p->batch == 1 && !problem_has_tables(p) &&
           (p->m | p->n | p->k | p->a.ld | p->b.ld | p->c.ld) <= INT32_MAX &&
           count_tiles(p, tiling) <= MOST_MEMBER_TILES;
}

static double share_of_device(const gemm_problem *p, const gemm_device *device, const gemm_tiling *tiling) {
    return (double)count_tiles(p, tiling) * shared_tile_seconds(p, device, tiling) / device->compute_units;
}

/* The longest tiles start first, so that the shortest fill the gaps at the end. */
static int longer_k_first(const void *one, const void *other) {
    const gemm_problem *x = *(const gemm_problem *const *)one;
    const gemm_problem *y = *(const gemm_problem *const *)other;
    return x->k != y->k ? (x->k < y->k) - (x->k > y->k) : (x > y) - (x < y);
}

int64_t plan_group(const gemm_problem **problems, int64_t count, const gemm_device *device,
                   const plan_settings *settings, gemm_plan *plan) {
    if (device->is_host || settings->math == GEMM_MATH_INTEGER || settings->math == GEMM_MATH_REPRODUCIBLE ||
        failures_of(device, problems[0]->type)->group) {
        return 0;
    }
    const gemm_tiling *tiling = &device->tilings[row_for_groups(device->tilings, device->tiling_count,
                                                                problems[0]->type, device->arch)];
    const double small_seconds = SMALL_MEMBER_LAUNCHES * MICROSECOND * device->costs->next_kernel_us;
    double small_total = 0;
    for (int64_t i = 0; i < count; ++i) {
        const double share = share_of_device(problems[i], device, tiling);
        small_total += share <= small_seconds ? share : 0;
    }
    int64_t grouped = 0;
    for (int64_t i = 0; i < count && grouped < settings->workspace_limit / GROUP_MEMBER_BYTES; ++i) {
        const gemm_problem *p = problems[i];
        /* A tile that takes longer than all the small products together delays the end of the kernel. */
        const double delay =
            shared_tile_seconds(p, device, tiling) * (double)resident_blocks(tiling, device) - small_total;
        const double cost = fmax(share_of_device(p, device, tiling), delay);
        if (suits_kernel(p, tiling) &&
            (cost <= small_seconds || cost <= plan_product(p, device, settings).seconds)) {
            problems[i] = problems[grouped];
            problems[grouped++] = p;
        }
    }
    grouped = grouped < LEAST_GROUPED ? 0 : grouped;
    qsort(problems, (size_t)grouped, sizeof(const gemm_problem *), longer_k_first);
    *plan = (gemm_plan){.device = device,
                        .method = GEMM_METHOD_TILED,
                        .tiling = tiling,
                        .workspace_bytes = grouped * GROUP_MEMBER_BYTES};
    return grouped;
}
