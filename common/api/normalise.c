/* From the caller's terms to the one form that everything below handles. */
#include "call.h"
#include "core/types.h"

#include <crossgemm/shape.h>

static double scalar_part(const product_call *call, const void *scalar, int part) {
    return part < type_parts(call->type) ? load_scalar(result_type(call->type), scalar, part) : 0;
}

static bool scalar_is(const product_call *call, const void *scalar, double value) {
    return scalar_part(call, scalar, 0) == value && scalar_part(call, scalar, 1) == 0;
}

static bool has_output(const product_call *call) {
    return call->m > 0 && call->n > 0 && call->batch > 0;
}

bool call_reads_operands(const product_call *call) {
    return has_output(call) && call->k > 0 && !scalar_is(call, call->alpha, 0);
}

bool call_changes_c(const product_call *call) {
    return call_reads_operands(call) || (has_output(call) && !scalar_is(call, call->beta, 1));
}

/* A leading dimension or stride that is never stepped over may be anything, so it is not passed on. */
static gemm_matrix matrix_of(const product_call *call, call_array array, gemm_op op, int64_t rows,
                             int64_t cols) {
    const bool transposed = op_transposes(op);
    const bool one_line = (transposed ? rows : cols) == 1;
    return (gemm_matrix){
        array.data, one_line ? (transposed ? cols : rows) : array.ld, call->batch > 1 ? array.stride : 0,
        transposed, op_conjugates(op) && type_parts(call->type) == 2, call->tables};
}

typedef struct {
    int64_t extent;
    call_array array;
    gemm_op op;
} factor;

static gemm_problem column_major(const product_call *call, factor left, factor right) {
    gemm_problem problem = {
        .type = call->type, .m = left.extent, .n = right.extent, .batch = call->batch, .slices = 1};
    problem.c = matrix_of(call, call->c, GEMM_NO_TRANS, problem.m, problem.n);
    const bool multiplies = call_reads_operands(call);
    if (multiplies) {
        problem.k = call->k;
        problem.a = matrix_of(call, left.array, left.op, problem.m, problem.k);
        problem.b = matrix_of(call, right.array, right.op, problem.k, problem.n);
    }
    for (int part = 0; part < 2; ++part) {
        problem.alpha[part] = multiplies ? scalar_part(call, call->alpha, part) : 0;
        problem.beta[part] = scalar_part(call, call->beta, part);
    }
    return problem;
}

gemm_problem normalise(const product_call *call) {
    const factor a = {call->m, call->a, call->op_a};
    const factor b = {call->n, call->b, call->op_b};
    /* A row-major C is a column-major transpose of C, and transposing a product reverses it. */
    return call->order == GEMM_COL_MAJOR ? column_major(call, a, b) : column_major(call, GEMM_REVERSE(a, b));
}
