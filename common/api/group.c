/* The path of a group: every member is checked and normalised before any of them runs. */
#include "ops/group.h"

#include "call.h"
#include "core/pointer.h"
#include "host/entries.h"
#include "log.h"
#include "ops/dispatch.h"
#include "report.h"
#include "run/context.h"
#include "run/run.h"

#include <stdlib.h>

static bool are_on_host(const gemm_device *device, const gemm_problem *p) {
    return is_host_memory(backend_locate(device->index, p->c.data)) &&
           (p->k == 0 || (is_host_memory(backend_locate(device->index, p->a.data)) &&
                          is_host_memory(backend_locate(device->index, p->b.data))));
}

static gemm_status read_member(const call_environment *env, const gemm_product *given, size_t size,
                               group_member *member) {
    gemm_product product;
    TRY(read_product(given, &product));
    if (given->size != size) {
        return INVALID("size = %zu, must be the first member's, %zu", given->size, size);
    }
    if ((product.flags & (GEMM_KEEP_METHOD | GEMM_NO_ALLOCATION_NODES)) != 0) {
        return INVALID("flags = %#" PRIx32 ", but a member cannot fail by itself, as GEMM_KEEP_METHOD and "
                       "GEMM_NO_ALLOCATION_NODES would ask",
                       product.flags);
    }
    if ((product.flags & GEMM_GUEST) != 0) {
        return INVALID(
            "flags has GEMM_GUEST, but members share their workspace, and have no limit of their own");
    }
    TRY(check_layout(&product));
    if (is_from_lapack(product.routine)) {
        return INVALID("routine = %d, but %s cannot be a member of a group", (int)product.routine,
                       routine_name(product.routine));
    }
    TRY(check_type_is_built(product.type));
    TRY(check_mode_serves(env->device, env->settings.math, &product));
    member->call = normalise(&product, env->device->index);
    member->problem = problem_of(&member->call);
    const gemm_problem *p = &member->problem;
    member->operations = p->k > 0 ? operations_of(&product) : 0;
    TRY(check_arrays(&product, p));
    TRY(check_mode_serves_scalars(env->settings.math, &product, p));
    TRY(check_prepared(&product, env->device->index));
    if (!problem_changes_c(p)) {
        return GEMM_SUCCESS;
    }
    TRY(problem_has_tables(p) && are_on_host(env->device, p)
            ? check_host_tables(p, member->call.c.array.transposed)
            : GEMM_SUCCESS);
    return env->settings.math == GEMM_MATH_REPRODUCIBLE
               ? check_has_method(predict_routine(env, &member->call).method, env->settings.math)
               : GEMM_SUCCESS;
}

static gemm_status multiply_members(gemm_context *ctx, const gemm_product *products, int64_t count,
                                    group_member *members, const gemm_problem **scratch) {
    const call_environment env = context_environment(ctx, &ctx->last);
    for (int64_t i = 0; i < count; ++i) {
        const gemm_status status =
            read_member(&env, (const void *)((const char *)products + (size_t)i * products->size),
                        products->size, &members[i]);
        if (status != GEMM_SUCCESS) {
            prefix_last_error("products[%" PRId64 "]", i);
            return status;
        }
    }
    ctx->last = (call_record){0};
    const gemm_status status = dispatch_group(&env, members, count, scratch);
    ctx->last.receipt.slot = status == GEMM_SUCCESS ? ctx->last.receipt.slot : NULL;
    TRY(status);
    ctx->total_calls += count;
    for (int64_t i = 0; i < count; ++i) {
        ctx->total_operations += members[i].operations;
    }
    log_group(ctx, count, follow_outcome(ctx));
    return GEMM_SUCCESS;
}

static gemm_status multiply_group(gemm_context *ctx, const gemm_product *products, int64_t count) {
    ctx->last.changed_c = false;
    group_member *members = calloc((size_t)count, sizeof *members + sizeof(const gemm_problem *));
    if (members == NULL) {
        return FAIL(GEMM_OUT_OF_MEMORY, "count = %" PRId64 ": the host has no memory for so many members",
                    count);
    }
    const gemm_status status = multiply_members(ctx, products, count, members, (void *)(members + count));
    free(members);
    return status;
}

gemm_status gemm_multiply_grouped(gemm_context *ctx, const gemm_product *products, int64_t count) {
    if (count <= 0) {
        return count == 0 ? GEMM_SUCCESS
                          : refuse_call(ctx, INVALID("count = %" PRId64 ", must not be negative", count));
    }
    device_visit visit;
    gemm_status status = check_pointer("products", products, _Alignof(gemm_product));
    status = status == GEMM_SUCCESS ? context_enter(&ctx, &visit) : status;
    return status == GEMM_SUCCESS ? end_visit(visit, multiply_group(ctx, products, count))
                                  : refuse_call(ctx, status);
}
