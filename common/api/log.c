#include "log.h"

#include "core/variables.h"
#include "run/context.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

static bool logging;

static void read_log_setting(void) {
    logging = read_switch("CROSSGEMM_LOG");
}

typedef struct {
    char call[160];
    outcome_receipt receipt;
} logged_call;

static void log_native_tiles(void *opaque) {
    logged_call *logged = opaque;
    integer_outcome outcome;
    if (read_outcome(&logged->receipt, &outcome) == OUTCOME_KNOWN && outcome.native_tiles > 0) {
        fprintf(stderr, "crossgemm: %s: %" PRId64 " of %" PRId64 " tiles native\n", logged->call,
                outcome.native_tiles, outcome.tiles);
    }
    free(logged);
}

void log_call(gemm_context *ctx, const gemm_product *product, bool outcome_is_due) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, read_log_setting);
    if (!logging) {
        return;
    }
    static const char letters[] = "NTCR";
    logged_call logged = {.receipt = ctx->last.receipt};
    snprintf(logged.call, sizeof logged.call,
             "%s %s %c%c%s m=%" PRId64 " n=%" PRId64 " k=%" PRId64 " batch=%" PRId64,
             product_name(product->type), product->order == GEMM_ROW_MAJOR ? "row-major" : "column-major",
             letters[product->op_a - GEMM_NO_TRANS], letters[product->op_b - GEMM_NO_TRANS],
             product->fill == GEMM_FULL    ? ""
             : product->fill == GEMM_UPPER ? " upper"
                                           : " lower",
             product->m, product->n, product->k, product->batch);
    fprintf(stderr, "crossgemm: %s: %s\n", logged.call, gemm_last_method(ctx));
    /* Logging must not make a call wait, so native tiles get a line of their own once the product has run. */
    logged_call *later = outcome_is_due && !ctx->last.staged ? malloc(sizeof *later) : NULL;
    if (later != NULL) {
        *later = logged;
        if (backend_call_back(log_native_tiles, later, ctx->stream) != GEMM_SUCCESS) {
            free(later);
        }
    }
}
