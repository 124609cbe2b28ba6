/* From the caller's terms to the one form that everything below handles. */
#include "call.h"
#include "core/triangle.h"
#include "core/types.h"
#include "run/backend.h"

#include <crossgemm/shape.h>

/* Asking where a scalar lies shows in a small product's time. alpha and beta are usually neighbours, so one
 * answer, which `known` keeps, serves both. */
static gemm_scalar scalar_of(const gemm_product *product, const void *address, scalar_form form, int device,
                             memory_range *known) {
    if ((product->flags & GEMM_STREAM_ORDERED_SCALARS) == 0) {
        *known = range_holds(known, address) ? *known : backend_locate_range(device, address);
        if (known->kind != MEMORY_DEVICE && known->kind != MEMORY_OTHER_DEVICE) {
            return scalar_at(product->type, address, form);
        }
    }
    return (gemm_scalar){.address = address, .form = form};
}

/* An array, with the extent that it shares with C. */
typedef struct {
    const void *data;
    int64_t ld, stride;
    gemm_op op;
    int64_t extent;
} factor;

/* A leading dimension or stride that is never stepped over may be anything, so it is not passed on. */
static gemm_matrix matrix_of(const gemm_product *product, factor x, int64_t rows, int64_t cols) {
    const bool transposed = op_transposes(x.op);
    const bool one_line = (transposed ? rows : cols) == 1;
    const bool is_table = (product->flags & GEMM_POINTER_TABLES) != 0;
    return (gemm_matrix){.data = x.data,
                         .ld = one_line ? (transposed ? cols : rows) : x.ld,
                         .stride = product->batch > 1 && !is_table ? x.stride : 0,
                         .transposed = transposed,
                         .conjugated = op_conjugates(x.op) && type_parts(product->type) == 2,
                         .is_table = is_table};
}

static gemm_problem column_major(const gemm_product *product, int device, gemm_fill fill, factor left,
                                 factor right) {
    gemm_problem problem = {.type = product->type,
                            .fill = fill,
                            .m = left.extent,
                            .n = right.extent,
                            .batch = product->batch,
                            .slices = 1};
    if (problem.m == 0 || problem.n == 0 || problem.batch == 0) {
        return problem;
    }
    const factor c = {
        .data = product->c, .ld = product->ldc, .stride = product->stride_c, .op = GEMM_NO_TRANS};
    problem.c = matrix_of(product, c, problem.m, problem.n);
    const gemm_routine routine = product->routine;
    memory_range known = {0};
    if (!has_triangular_factor(routine)) {
        const bool is_real = has_real_diagonal(routine) || (product->flags & GEMM_HERMITIAN_C) != 0;
        problem.beta =
            scalar_of(product, product->beta, is_real ? SCALAR_REAL : SCALAR_AS_GIVEN, device, &known);
    }
    const gemm_scalar alpha =
        scalar_of(product, product->alpha, routine == GEMM_ROUTINE_HERK ? SCALAR_REAL : SCALAR_AS_GIVEN,
                  device, &known);
    if (product->k > 0 && !scalar_is_known_to_be(&alpha, 0)) {
        problem.alpha = alpha;
        problem.k = product->k;
        problem.a = matrix_of(product, left, problem.m, problem.k);
        problem.b = matrix_of(product, right, problem.k, problem.n);
    }
    return problem;
}

static gemm_problem problem_of(const gemm_product *call, int device) {
    gemm_product plain = plain_product_of(call);
    plain.routine = call->routine;
    const gemm_product *product = &plain;
    const factor a = {product->a, product->lda, product->stride_a, product->op_a, product->m};
    const factor b = {product->b, product->ldb, product->stride_b, product->op_b, product->n};
    /* A row-major C is a column-major transpose of C, and transposing a product reverses it. */
    return product->order == GEMM_COL_MAJOR
               ? column_major(product, device, product->fill, a, b)
               : column_major(product, device, transposed_fill(product->fill), GEMM_REVERSE(a, b));
}

routine_problem normalise(const gemm_product *product, int device) {
    const gemm_routine routine = product->routine;
    if (routine == GEMM_ROUTINE_GEMM) {
        /* Below the API, HERK is one product of any two factors that leaves a real diagonal. */
        return (routine_problem){.routine =
                                     (product->flags & GEMM_HERMITIAN_C) != 0 ? GEMM_ROUTINE_HERK : routine,
                                 .x = {.p = problem_of(product, device)},
                                 .is_swapped = product->order == GEMM_ROW_MAJOR};
    }
    if (!has_square_factor(routine)) {
        return (routine_problem){
            .routine = routine, .x = {.p = problem_of(product, device)}, .has_one_factor = !has_b(routine)};
    }
    const bool by_rows = product->order == GEMM_ROW_MAJOR;
    const bool transposes = has_triangular_factor(routine) && op_transposes(product->op_a);
    return (routine_problem){.routine = routine,
                             .x = {.p = problem_of(product, device),
                                   .is_left = (product->side == GEMM_LEFT) != by_rows,
                                   .is_lower = (product->uplo == GEMM_LOWER) == (transposes == by_rows),
                                   .diagonal = routine == GEMM_ROUTINE_HEMM ? DIAGONAL_REAL
                                               : has_triangular_factor(routine) && product->diag == GEMM_UNIT
                                                   ? DIAGONAL_ONES
                                                   : DIAGONAL_STORED}};
}
