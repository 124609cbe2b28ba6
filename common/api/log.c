#include "log.h"

#include "core/routines.h"
#include "core/variables.h"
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
    gemm_report report = {0};
    report_outcome(&logged->receipt, &report);
    char tiles[TILES_TEXT_BYTES];
    if (describe_tiles(&report, tiles)) {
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

/* Writes the arguments that the routine has, such as "trsm N left lower unit m=4 n=2". */
static void describe(const gemm_product *x, FILE *text) {
    const routine_description *routine = describe_routine(x->routine);
    fprintf(text, "%s %s ", product_name(x->type), x->order == GEMM_ROW_MAJOR ? "row-major" : "column-major");
    if (routine->b.op == OP_B) {
        fprintf(text, "%c%c", op_letter(x->op_a), op_letter(x->op_b));
    } else {
        fprintf(text, "%s %c", routine->name, op_letter(operand_op(x, &routine->a)));
    }
    if (is_mixed(x)) {
        fputs((x->flags & GEMM_REAL_A) != 0 ? " real A" : " real B", text);
    }
    if (has_side(x->routine)) {
        fputs(x->side == GEMM_LEFT ? " left" : " right", text);
    }
    fprintf(text, "%s%s%s", fill_word(x->fill), fill_word(x->uplo), x->diag == GEMM_UNIT ? " unit" : "");
    if (!has_square_c(x->routine)) {
        fprintf(text, " m=%" PRId64, x->m);
    }
    fprintf(text, " n=%" PRId64, x->n);
    if (takes_k(x->routine)) {
        fprintf(text, " k=%" PRId64, x->k);
    }
    if (x->routine == GEMM_ROUTINE_GEMM || x->batch != 1) {
        fprintf(text, " batch=%" PRId64, x->batch);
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
        FILE *text = fmemopen(logged.call, sizeof logged.call, "w");
        if (text != NULL) {
            describe(product, text);
            fclose(text);
        }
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
