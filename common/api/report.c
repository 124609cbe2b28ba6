/* Saying how a call ran. */
#include "report.h"

#include "core/types.h"
#include "run/context.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

static bool logging;

static void read_log_setting(void) {
    const char *setting = getenv("CROSSGEMM_LOG");
    logging = setting != NULL && strtol(setting, NULL, 10) == 1;
}

const char *gemm_last_method(gemm_context *ctx) {
    if (context_resolve(&ctx) != GEMM_SUCCESS) {
        return method_name(GEMM_METHOD_NONE);
    }
    const gemm_plan *plan = &ctx->last.plan;
    char tile[64] = "";
    char split[64] = "";
    if (plan->split.slices > 1) {
        snprintf(split, sizeof split, " split %" PRId64 "%s", plan->split.slices,
                 plan->split.from.m + plan->split.from.n > 0 ? " in the last wave" : "");
    }
    if (plan->method == GEMM_METHOD_TILED || plan->method == GEMM_METHOD_3M ||
        plan->method == GEMM_METHOD_DIRECT) {
        snprintf(tile, sizeof tile, " %dx%dx%d", plan->tiling->m, plan->tiling->n,
                 plan->tiling->k << plan->sharing.log2_workers);
    } else if (plan->method == GEMM_METHOD_WARPGROUP) {
        snprintf(tile, sizeof tile, " %dx128", plan->width);
    } else if (plan->method == GEMM_METHOD_INTEGER) {
        snprintf(tile, sizeof tile, " %" PRId64 "x%" PRId64 "x%" PRId64, plan->integer.m, plan->integer.n,
                 plan->integer.k);
    }
    snprintf(ctx->last.text, sizeof ctx->last.text, "%s%s%s%s%s%s%s", method_name(plan->method), tile, split,
             plan->tf32 ? " tf32" : "", plan->packs[0] || plan->packs[1] ? " packed" : "",
             ctx->last.staged ? " staged" : "",
             ctx->last.allocation_failed ? " (workspace allocation failed)" : "");
    return ctx->last.text;
}

void report_call(gemm_context *ctx, const product_call *call) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, read_log_setting);
    if (logging) {
        static const char letters[] = "NTCR";
        fprintf(stderr,
                "crossgemm: %s %s %c%c m=%" PRId64 " n=%" PRId64 " k=%" PRId64 " batch=%" PRId64 ": %s\n",
                product_name(call->type), call->order == GEMM_ROW_MAJOR ? "row-major" : "column-major",
                letters[call->op_a - GEMM_NO_TRANS], letters[call->op_b - GEMM_NO_TRANS], call->m, call->n,
                call->k, call->batch, gemm_last_method(ctx));
    }
}
