/* Turns a call from the caller's terms into matrix views, so that nothing below knows of order, op or side.
 */
#include "call.h"
#include "ops/mixed.h"
#include "run/backend.h"

/* Asking the runtime where a scalar lies shows in a small product's time. alpha and beta are usually
 * neighbours, so one answer, which `known` keeps, serves both. */
static gemm_scalar scalar_of(const gemm_product *product, const void *address, scalar_kind kind, int device,
                             memory_range *known) {
    const scalar_form form = kind == REAL_SCALAR ? SCALAR_REAL : SCALAR_AS_GIVEN;
    if ((product->flags & GEMM_STREAM_ORDERED_SCALARS) == 0) {
        *known = range_holds(known, address) ? *known : backend_locate_range(device, address);
        if (known->kind != MEMORY_DEVICE && known->kind != MEMORY_OTHER_DEVICE) {
            return scalar_at(product->type, address, form);
        }
    }
    return (gemm_scalar){.address = address, .form = form};
}

/* Gives op(X), of `rows` by `cols`. A leading dimension or a stride that is never stepped over may be
 * anything, so it is not passed on. */
static matrix_view view_of(const gemm_product *product, gemm_matrix x, gemm_op op, int64_t rows,
                           int64_t cols) {
    x.transposed = op_transposes(op) != (product->order == GEMM_ROW_MAJOR);
    x.conjugated = op_conjugates(op) && type_parts(product->type) == 2;
    x.is_table = (product->flags & GEMM_POINTER_TABLES) != 0;
    if ((x.transposed ? rows : cols) == 1) {
        x.ld = x.transposed ? cols : rows;
    }
    x.stride = product->batch > 1 && !x.is_table ? x.stride : 0;
    return (matrix_view){x, product->type, rows, cols, .batch = product->batch};
}

/* Marks the square factor's structure. One on the right becomes A, since C = B A is C^T = A^T B^T. */
static void describe_square_factor(const gemm_product *product, const operand_description *square,
                                   normalised_call *call) {
    const bool is_right = product->side == GEMM_RIGHT;
    if (is_right) {
        const matrix_view left_factor = call->a;
        call->a = transposed(call->b);
        call->b = transposed(left_factor);
        call->c = transposed(call->c);
    }
    const bool is_transposed = op_transposes(operand_op(product, square)) != is_right;
    call->a.structure = square->structure;
    call->a.fill = is_transposed ? transposed_fill(product->uplo) : product->uplo;
    if (square->structure == HERMITIAN) {
        call->a.diagonal = DIAGONAL_REAL;
    } else if (product->diag == GEMM_UNIT) {
        call->a.diagonal = DIAGONAL_ONES;
    }
}

#define ALGORITHM_OF(routine, algorithm, ...) [GEMM_ROUTINE_##routine] = algorithm,

normalised_call normalise(const gemm_product *product, int device) {
    static routine_algorithm *const algorithms[] = {FOR_EACH_ROUTINE(ALGORITHM_OF)};
    const routine_description *routine = describe_routine(product->routine);
    const gemm_product x = plain_product_of(product);
    normalised_call call = {
        .algorithm = algorithms[product->routine],
        .a = view_of(&x, (gemm_matrix){x.a, x.lda, .stride = x.stride_a}, x.op_a, x.m, x.k),
        .b = view_of(&x, (gemm_matrix){x.b, x.ldb, .stride = x.stride_b}, x.op_b, x.k, x.n),
        .c = view_of(&x, (gemm_matrix){x.c, x.ldc, .stride = x.stride_c}, GEMM_NO_TRANS, x.m, x.n)};
    call.c.type = result_type(x.type);
    call.c.structure = has_hermitian_c(product) ? HERMITIAN : routine->c.structure;
    call.c.fill = x.fill;
    if (x.m > 0 && x.n > 0 && x.batch > 0) {
        memory_range known = {0};
        const scalar_kind beta = (product->flags & GEMM_HERMITIAN_C) != 0 ? REAL_SCALAR : routine->beta;
        call.beta = beta == NO_SCALAR ? real_scalar(0) : scalar_of(&x, x.beta, beta, device, &known);
        call.alpha = routine->alpha == NO_SCALAR ? real_scalar(1)
                                                 : scalar_of(&x, x.alpha, routine->alpha, device, &known);
    }
    if (x.k == 0 || scalar_is_known_to_be(&call.alpha, 0)) {
        return scaling_of_c(&call);
    }
    if (is_mixed(product)) {
        matrix_view *real = (product->flags & GEMM_REAL_A) != 0 ? &call.a : &call.b;
        real->type = real_type(x.type);
        real->array.conjugated = false;
        return mixed_call(call);
    }
    if (has_square_factor(product->routine)) {
        describe_square_factor(product, &routine->a, &call);
    } else if (!takes_k(product->routine)) {
        call.b = call.c;
    }
    if (is_from_lapack(product->routine)) {
        call.a = is_factorisation(product->routine) ? call.c : call.a;
        call.pivots = (pivot_list){.pivots = product->pivots,
                                   .count = pivot_count(product),
                                   .is_wide = (product->flags & GEMM_WIDE_PIVOTS) != 0,
                                   .is_backward = op_transposes(operand_op(product, &routine->a)),
                                   .info = product->info};
    }
    return call;
}
