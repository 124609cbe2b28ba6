#include "check.h"

#include "core/error.h"
#include "operands.h"
#include "run/context.h"
#include "sample.h"

#include <math.h>
#include <stdio.h>

/* A measurement this long gets the full grid of sampled entries, for all but the largest shapes. */
#define SAMPLE_SECONDS 0.05

static gemm_status check_ways(gemm_context *ctx, gemm_device *device, const product_kind *kind,
                              const operands *x, double widest_ratio) {
    static sample expected;
    const gemm_product *call = &x->call;
    TRY(reset_c(x));
    TRY(expect_sample(call, bound_of_mode(kind->type, kind->math, 0), SAMPLE_SECONDS, &expected));
    const way_list *list = ways_of_case(kind, call, device, widest_ratio);
    for (const plan_settings *way = list->ways; way < list->ways + list->count; ++way) {
        if (is_barred(device, method_of_way(way))) {
            continue;
        }
        sample_error error;
        ctx->settings = *way;
        TRY(reset_c(x));
        TRY(gemm_multiply(ctx, call));
        TRY(compare_sample(call, &expected, &error));
        if (!error.within_bound) {
            device->barred_methods |= 1U << method_of_way(way);
            printf("  WRONG: the %s method, for %s at %d x %d x %d. It will never be used.\n",
                   method_name(method_of_way(way)), product_name(call->type), (int)call->m, (int)call->n,
                   (int)call->k);
        }
    }
    return GEMM_SUCCESS;
}

static gemm_status check_shape(gemm_context *ctx, gemm_device *device, const product_kind *kind,
                               workload work, double widest_ratio) {
    operands x;
    gemm_status status = create_operands(&work, &x);
    status = status == GEMM_SUCCESS ? check_ways(ctx, device, kind, &x, widest_ratio) : status;
    release_operands(&x);
    return status;
}

gemm_status check_methods(gemm_context *ctx, gemm_device *device, const product_kind *kind,
                          double most_multiply_adds) {
    /* The large shape gives each block several tiles. Only ways that might be chosen for it are worth its
     * time. */
    const int64_t large = (int64_t)fmin(2560, cbrt(most_multiply_adds));
    const int64_t small = min64(large, 300);
    workload work = default_workload(kind->type);
    work.m = work.n = work.k = round_up64(large, 8);
    TRY(check_shape(ctx, device, kind, work, 4));
    /* A kernel has a version for each pair of ops, and for aligned and unaligned operands. */
    for (int variant = 0; variant < 8; ++variant) {
        const bool is_aligned = variant & 1;
        work.op_a = variant & 2 ? GEMM_CONJ_TRANS : GEMM_NO_TRANS;
        work.op_b = variant & 4 ? GEMM_TRANS : GEMM_NO_TRANS;
        work.m = is_aligned ? round_up64(small, 8) : small | 1;
        work.n = is_aligned ? round_up64(small / 2, 8) : small / 2 | 1;
        work.k = is_aligned ? round_up64(2 * small, 8) : 2 * small + 1;
        work.beta = variant % 3 == 0;
        TRY(check_shape(ctx, device, kind, work, INFINITY));
    }
    return GEMM_SUCCESS;
}
