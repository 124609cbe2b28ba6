#include "log.h"

#include "core/variables.h"
#include "ops/routine.h"
#include "report.h"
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

static void log_tiles(void *opaque) {
    logged_call *logged = opaque;
    char tiles[TILES_TEXT_BYTES];
    if (describe_tiles(&logged->receipt, tiles)) {
        fprintf(stderr, "crossgemm: %s: %s\n", logged->call, tiles);
    }
    free(logged);
}

static char op_letter(gemm_op op) {
    return "NTCR"[op - GEMM_NO_TRANS];
}

static const char *fill_word(gemm_fill fill) {
    return fill == GEMM_FULL ? "" : fill == GEMM_UPPER ? " upper" : " lower";
}

static void describe(const gemm_product *x, char *text, size_t size) {
    const size_t start = (size_t)snprintf(text, size, "%s %s ", product_name(x->type),
                                          x->order == GEMM_ROW_MAJOR ? "row-major" : "column-major");
    text += start;
    size -= start;
    if (x->routine == GEMM_ROUTINE_GEMM) {
        snprintf(text, size, "%c%c%s m=%" PRId64 " n=%" PRId64 " k=%" PRId64 " batch=%" PRId64,
                 op_letter(x->op_a), op_letter(x->op_b), fill_word(x->fill), x->m, x->n, x->k, x->batch);
    } else if (has_square_factor(x->routine)) {
        snprintf(text, size, "%s %c %s%s%s m=%" PRId64 " n=%" PRId64, routine_name(x->routine),
                 has_triangular_factor(x->routine) ? op_letter(x->op_a) : 'N',
                 x->side == GEMM_LEFT ? "left" : "right", fill_word(x->uplo),
                 has_triangular_factor(x->routine) && x->diag == GEMM_UNIT ? " unit" : "", x->m, x->n);
    } else {
        snprintf(text, size, "%s %c%s n=%" PRId64 " k=%" PRId64, routine_name(x->routine), op_letter(x->op_a),
                 fill_word(x->uplo), x->n, x->k);
    }
}

static bool is_logging(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, read_log_setting);
    return logging;
}

static void print_call(gemm_context *ctx, logged_call logged, bool outcome_is_due) {
    fprintf(stderr, "crossgemm: %s: %s\n", logged.call, gemm_last_method(ctx));
    /* Logging must not make a call wait, so the tiles get a line of their own once the product has run. */
    logged_call *later = outcome_is_due && !ctx->last.staged ? malloc(sizeof *later) : NULL;
    if (later != NULL) {
        *later = logged;
        if (backend_call_back(log_tiles, later, ctx->stream) != GEMM_SUCCESS) {
            free(later);
        }
    }
}

void log_call(gemm_context *ctx, const gemm_product *product, bool outcome_is_due) {
    if (is_logging()) {
        logged_call logged = {.receipt = ctx->last.receipt};
        describe(product, logged.call, sizeof logged.call);
        print_call(ctx, logged, outcome_is_due);
    }
}

void log_group(gemm_context *ctx, int64_t count, bool outcome_is_due) {
    if (is_logging()) {
        logged_call logged = {.receipt = ctx->last.receipt};
        snprintf(logged.call, sizeof logged.call, "a group of %" PRId64, count);
        print_call(ctx, logged, outcome_is_due);
    }
}
