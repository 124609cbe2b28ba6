/* Prepared operands: making and releasing one, and checking that a call has the array that it was made from.
 */
#include "call.h"
#include "core/pointer.h"
#include "ops/prepared.h"
#include "run/context.h"

#include <stdlib.h>

struct gemm_operand {
    char letter;
    int device;
    array_identity array;
    prepared_operand held;
};

static gemm_status check_same(const char *name, int64_t given, int64_t prepared, char letter) {
    return given == prepared ? GEMM_SUCCESS
                             : INVALID("%s = %" PRId64 ", but prepared_%c was made with %" PRId64, name,
                                       given, letter, prepared);
}

static gemm_status check_same_layout(const gemm_product *product, char letter, array_identity given,
                                     array_identity made) {
    const bool is_a = letter == 'a';
    TRY(check_same("type", given.type, made.type, letter));
    if (given.structure != made.structure) {
        return INVALID("routine = %d, but prepared_%c was made for a matrix of another structure",
                       (int)product->routine, letter);
    }
    if (given.by_rows != made.by_rows || given.is_conjugated != made.is_conjugated) {
        return INVALID("op_%c = %d with order = %d, but prepared_%c was made with another op or order",
                       letter, (int)(is_a ? product->op_a : product->op_b), (int)product->order, letter);
    }
    TRY(check_same("side", given.side, made.side, letter));
    TRY(check_same("uplo", given.uplo, made.uplo, letter));
    TRY(check_same("diag", given.diag, made.diag, letter));
    if (given.rows != made.rows || given.cols != made.cols) {
        return INVALID("m = %" PRId64 ", n = %" PRId64 " and k = %" PRId64 " make op(%c) %" PRId64
                       " x %" PRId64 ", but prepared_%c was made for %" PRId64 " x %" PRId64,
                       product->m, product->n, product->k, is_a ? 'A' : 'B', given.rows, given.cols, letter,
                       made.rows, made.cols);
    }
    TRY(check_same(is_a ? "lda" : "ldb", given.ld, made.ld, letter));
    if (given.is_table != made.is_table || given.batch != made.batch) {
        return INVALID("batch = %" PRId64 " with flags = %#" PRIx32
                       ", but prepared_%c was made for another batch",
                       product->batch, product->flags, letter);
    }
    return check_same(is_a ? "stride_a" : "stride_b", given.stride, made.stride, letter);
}

static gemm_status check_made_for(const gemm_product *product, char letter, const gemm_operand *operand,
                                  int device) {
    if (operand == NULL) {
        return GEMM_SUCCESS;
    }
    if (letter == 'b' && !has_b(product->routine)) {
        return INVALID("prepared_b = %p, must be NULL, since %s has no b", (const void *)operand,
                       routine_name(product->routine));
    }
    if (operand->letter != letter) {
        return INVALID("prepared_%c = %p was made for a product's %c", letter, (const void *)operand,
                       operand->letter);
    }
    if (operand->device != device) {
        return INVALID("prepared_%c = %p was made on device %d, but the context has device %d", letter,
                       (const void *)operand, operand->device, device);
    }
    const array_identity given = identify_array(product, letter);
    /* gemm_query may be given no arrays at all. */
    const bool has_arrays = product->a != NULL || product->b != NULL || product->c != NULL;
    if (has_arrays && given.data != operand->array.data) {
        return INVALID("%c = %p, but prepared_%c was made from %p", letter, given.data, letter,
                       operand->array.data);
    }
    return check_same_layout(product, letter, given, operand->array);
}

gemm_status check_prepared(const gemm_product *product, int device) {
    TRY(check_made_for(product, 'a', product->prepared_a, device));
    return check_made_for(product, 'b', product->prepared_b, device);
}

/* A mixed product takes its complex factor as a real matrix, which is not what an operand would encode. */
static bool can_be_encoded(const gemm_product *product, char letter) {
    return !is_mixed(product) || type_parts(factor_type(product, letter)) == 1;
}

gemm_status apply_prepared(call_environment *env, const gemm_product *product, normalised_call *call,
                           gemm_problem *problem, bool will_run) {
    const prepared_operand *const operands[2] = {
        product->prepared_a != NULL && can_be_encoded(product, 'a') ? &product->prepared_a->held : NULL,
        product->prepared_b != NULL && can_be_encoded(product, 'b') ? &product->prepared_b->held : NULL};
    TRY(use_prepared(env, call, operands, will_run));
    *problem = problem_of(call);
    return GEMM_SUCCESS;
}

static gemm_status prepare(gemm_context *ctx, const gemm_product *product, char letter,
                           gemm_operand **operand) {
    if (letter == 'b' && !has_b(product->routine)) {
        return INVALID("side = %d, must be GEMM_LEFT (141), since %s has no b", (int)GEMM_RIGHT,
                       routine_name(product->routine));
    }
    const array_identity array = identify_array(product, letter);
    TRY(array.rows > 0 && array.cols > 0 ? check_input_pointer(product, letter) : GEMM_SUCCESS);
    gemm_operand *fresh = malloc(sizeof *fresh);
    if (fresh == NULL) {
        return FAIL(GEMM_OUT_OF_MEMORY, "no host memory for a prepared operand");
    }
    *fresh = (gemm_operand){.letter = letter, .device = ctx->device->index, .array = array};
    /* The real factor of a mixed product is encoded as it would be for a real product. */
    gemm_product unmixed = *product;
    unmixed.type = array.type;
    unmixed.flags &= ~(uint32_t)(GEMM_REAL_A | GEMM_REAL_B);
    const normalised_call call = normalise(&unmixed, ctx->device->index);
    const call_environment env = context_environment(ctx, NULL);
    const gemm_status status = can_be_encoded(product, letter)
                                   ? prepare_operand(&env, &call, letter == 'b', &fresh->held)
                                   : GEMM_SUCCESS;
    if (status != GEMM_SUCCESS) {
        free(fresh);
        return status;
    }
    *operand = fresh;
    return GEMM_SUCCESS;
}

gemm_status gemm_prepare(gemm_context *ctx, const gemm_product *product, gemm_side side,
                         gemm_operand **operand) {
    TRY(check_pointer("operand", operand, 1));
    *operand = NULL;
    gemm_product ours;
    TRY(read_product(product, &ours));
    if (side != GEMM_LEFT && side != GEMM_RIGHT) {
        return INVALID("side = %d, must be GEMM_LEFT (141) or GEMM_RIGHT (142)", (int)side);
    }
    ours.alpha = scalar_one(ours.type);
    ours.beta = scalar_zero();
    ours.flags &= ~(uint32_t)GEMM_STREAM_ORDERED_SCALARS;
    device_visit visit;
    TRY(check_and_enter(&ctx, &ours, &visit));
    return end_visit(visit, prepare(ctx, &ours, side == GEMM_LEFT ? 'a' : 'b', operand));
}

void gemm_release(gemm_operand *operand) {
    if (operand != NULL) {
        release_operand(&operand->held);
        free(operand);
    }
}
