/* C = alpha A B + beta C, for a complex A and a real B. A call with a real A is transposed first.
 *
 * A complex matrix that lies by columns is also a real matrix with twice the rows, so the real product of
 * that matrix and B gives C in the same form. Where A or C is not like that, a copy of it in the workspace
 * is. */
#include "mixed.h"

#include "in_buffer.h"
#include "run/workspace.h"

static normalised_call transposed_call(normalised_call call) {
    const matrix_view a = call.a;
    call.a = transposed(call.b);
    call.b = transposed(a);
    call.c = transposed(call.c);
    return call;
}

/* X lies by columns. Its rows 2i and 2i + 1 are then the two parts of row i. */
static matrix_view as_real(matrix_view x) {
    x.type = real_type(x.type);
    x.rows *= 2;
    x.array.ld *= 2;
    x.array.stride *= 2;
    return x;
}

/* A single row lies by columns too, and so does a single column without gaps. */
static matrix_view by_columns_if_vector(matrix_view x) {
    if (x.array.transposed && (x.rows == 1 || (x.cols == 1 && x.array.ld == 1))) {
        x.array.transposed = false;
        x.array.ld = x.rows;
    }
    return x;
}

/* Gives the real (0) or the imaginary (1) parts that a single row stores. */
static matrix_view part_of_row(matrix_view row, int part) {
    row.array.conjugated = false;
    return row_block(as_real(by_columns_if_vector(row)), part, part + 1);
}

static bool has_real_scalars(const normalised_call *call) {
    return scalar_is_known_real(&call->alpha) && scalar_is_known_real(&call->beta);
}

static bool copies_a(const normalised_call *call) {
    return call->a.array.transposed || call->a.array.conjugated;
}

static bool copies_c(const normalised_call *call) {
    return call->c.array.transposed || call->c.fill != GEMM_FULL || !has_real_scalars(call);
}

/* ---- Sums of matrices that lie in different ways ---- */

/* Y = alpha X + beta Y, where both lie by columns or both by rows. X may be Y. */
static gemm_status add_alike(const executor *ex, gemm_scalar alpha, matrix_view x, gemm_scalar beta,
                             matrix_view y) {
    return apply_kernel(ex, ADD_MATRIX, &(normalised_call){geadd_algorithm, alpha, x, y, beta, .c = y});
}

static gemm_status negate(const executor *ex, matrix_view x) {
    return add_alike(ex, real_scalar(-1), x, real_scalar(0), x);
}

/* Gives the rows of one matrix as a batch of single rows. */
static matrix_view batch_of_rows(matrix_view x) {
    matrix_view rows = by_columns_if_vector(row_block(x, 0, 1));
    rows.array.stride = x.array.transposed ? x.array.ld : 1;
    rows.batch = x.rows;
    return rows;
}

/* Y = alpha X + beta Y, where one lies by rows and the other by columns. The kernel does not transpose, but
 * single rows all lie alike. Each launch takes all the rows of one matrix, or one row of all matrices. */
static gemm_status add_crosswise(const executor *ex, gemm_scalar alpha, matrix_view x, gemm_scalar beta,
                                 matrix_view y) {
    if (y.rows > y.cols || (y.rows == y.cols && !y.array.transposed)) {
        x = transposed(x);
        y = transposed(y);
    }
    if (y.batch < y.rows && !x.array.is_table && !y.array.is_table) {
        for (int64_t i = 0; i < y.batch; ++i) {
            TRY(add_alike(ex, alpha, batch_of_rows(batch_part(x, i, i + 1)), beta,
                          batch_of_rows(batch_part(y, i, i + 1))));
        }
        return GEMM_SUCCESS;
    }
    for (int64_t i = 0; i < y.rows; ++i) {
        TRY(add_alike(ex, alpha, by_columns_if_vector(row_block(x, i, i + 1)), beta,
                      by_columns_if_vector(row_block(y, i, i + 1))));
    }
    return GEMM_SUCCESS;
}

/* Gives the columns of X that row `i` of a matrix with that fill has. */
static matrix_view columns_in_fill(matrix_view x, gemm_fill fill, int64_t i) {
    return column_block(x, fill == GEMM_UPPER ? i : 0, fill == GEMM_LOWER ? i + 1 : x.cols);
}

static matrix_view row_in_fill(matrix_view x, gemm_fill fill, int64_t i) {
    return by_columns_if_vector(columns_in_fill(row_block(x, i, i + 1), fill, i));
}

/* Y = alpha X + beta Y within the fill, however the two lie. A conjugate is not applied. */
static gemm_status add(const executor *ex, gemm_fill fill, gemm_scalar alpha, matrix_view x, gemm_scalar beta,
                       matrix_view y) {
    x.array.conjugated = false;
    if (fill == GEMM_FULL) {
        return (x.array.transposed == y.array.transposed ? add_alike : add_crosswise)(ex, alpha, x, beta, y);
    }
    for (int64_t i = 0; i < y.rows; ++i) {
        TRY(add_alike(ex, alpha, row_in_fill(x, fill, i), beta, row_in_fill(y, fill, i)));
    }
    return GEMM_SUCCESS;
}

static gemm_status copy(const executor *ex, gemm_fill fill, matrix_view from, matrix_view to) {
    return add(ex, fill, real_scalar(1), from, real_scalar(0), to);
}

/* ---- The product through copies ---- */

/* A batch may be one matrix many times. */
static matrix_view distinct_matrices(matrix_view x) {
    return x.array.stride == 0 && !x.array.is_table ? batch_part(x, 0, 1) : x;
}

static int64_t bytes_of_copy(matrix_view x) {
    return round_up64(x.rows * x.cols * distinct_matrices(x).batch * element_size(x.type),
                      WORKSPACE_ALIGNMENT);
}

/* Takes room for a copy of X from the executor's workspace. The copy lies by columns, and has no gaps. */
static matrix_view reserve_copy(executor *ex, matrix_view x) {
    const gemm_matrix array = {free_workspace(ex), x.rows,
                               .stride = distinct_matrices(x).batch > 1 ? x.rows * x.cols : 0};
    ex->reserved_bytes += bytes_of_copy(x);
    ex->workspace_bytes -= bytes_of_copy(x);
    return (matrix_view){array, x.type, x.rows, x.cols, .batch = x.batch};
}

static gemm_status copy_factor(const executor *ex, matrix_view from, matrix_view to) {
    TRY(copy(ex, GEMM_FULL, from, to));
    const matrix_view entries = {
        {to.array.data, .ld = 1}, to.type, 1, to.rows * to.cols * to.batch, .batch = 1};
    return from.array.conjugated ? negate(ex, part_of_row(entries, 1)) : GEMM_SUCCESS;
}

static gemm_status through_copies(executor ex, const normalised_call *call) {
    const matrix_view a = copies_a(call) ? reserve_copy(&ex, call->a) : call->a;
    const matrix_view t = copies_c(call) ? reserve_copy(&ex, call->c) : call->c;
    const gemm_fill fill = call->c.fill;
    TRY(copies_a(call) ? copy_factor(&ex, distinct_matrices(call->a), distinct_matrices(a)) : GEMM_SUCCESS);
    if (!has_real_scalars(call)) {
        /* T = A B, and C = alpha T + beta C */
        TRY(multiply(&ex, real_scalar(1), as_real(a), call->b, real_scalar(0), as_real(t)));
        return add(&ex, fill, call->alpha, t, call->beta, call->c);
    }
    /* The product applies real scalars itself, so that they are rounded alike in every layout. */
    TRY(copies_c(call) && !scalar_is_known_to_be(&call->beta, 0) ? copy(&ex, fill, call->c, t)
                                                                 : GEMM_SUCCESS);
    TRY(multiply(&ex, call->alpha, as_real(a), call->b, call->beta, as_real(t)));
    return copies_c(call) ? copy(&ex, fill, t, call->c) : GEMM_SUCCESS;
}

/* ---- The product without workspace ---- */

static gemm_scalar part_of_scalar(gemm_scalar x, gemm_type type, int part) {
    gemm_scalar real = real_scalar(x.value[part]);
    real.address = x.address != NULL ? (const char *)x.address + part * scalar_size(type) : NULL;
    return real;
}

/* A and C are single rows. Each part of alpha times each part of A is one real product. */
static gemm_status multiply_row(const executor *ex, gemm_scalar alpha, matrix_view a, matrix_view b,
                                gemm_scalar beta, matrix_view c) {
    TRY(add_alike(ex, real_scalar(0), c, beta, c));
    for (int of_alpha = 0; of_alpha < (scalar_is_known_real(&alpha) ? 1 : 2); ++of_alpha) {
        for (int of_a = 0; of_a < 2; ++of_a) {
            const matrix_view sum = part_of_row(c, of_alpha ^ of_a);
            /* Only the device may know alpha, so a term is subtracted as -(term - sum). */
            const bool subtracts = of_a == 1 && (of_alpha == 1) != a.array.conjugated;
            TRY(multiply(ex, part_of_scalar(alpha, a.type, of_alpha), part_of_row(a, of_a), b,
                         real_scalar(subtracts ? -1 : 1), sum));
            TRY(subtracts ? negate(ex, sum) : GEMM_SUCCESS);
        }
    }
    return GEMM_SUCCESS;
}

static gemm_status row_by_row(const executor *ex, const normalised_call *call) {
    for (int64_t i = 0; i < call->c.rows; ++i) {
        TRY(multiply_row(ex, call->alpha, row_block(call->a, i, i + 1),
                         columns_in_fill(call->b, call->c.fill, i), call->beta,
                         row_in_fill(call->c, call->c.fill, i)));
    }
    return GEMM_SUCCESS;
}

/* ---- Cutting a call until its copies fit ---- */

static gemm_status multiply_part(const executor *ex, const normalised_call *whole, matrix_view a,
                                 matrix_view b, matrix_view c) {
    return ex->routine(ex, &(normalised_call){whole->algorithm, whole->alpha, a, b, whole->beta, .c = c});
}

static gemm_status halve_batch(const executor *ex, const normalised_call *call) {
    const int64_t end = call->c.batch;
    const int64_t half = end / 2;
    TRY(multiply_part(ex, call, batch_part(call->a, 0, half), batch_part(call->b, 0, half),
                      batch_part(call->c, 0, half)));
    return multiply_part(ex, call, batch_part(call->a, half, end), batch_part(call->b, half, end),
                         batch_part(call->c, half, end));
}

/* Halves the longer side of C, or both sides of a triangle. Narrower columns do not shrink a copy of A. */
static gemm_status halve_c(const executor *ex, const normalised_call *call) {
    const matrix_view c = call->c;
    const matrix_view a1 = row_block(call->a, 0, c.rows / 2);
    const matrix_view a2 = row_block(call->a, c.rows / 2, c.rows);
    const matrix_view b1 = column_block(call->b, 0, c.cols / 2);
    const matrix_view b2 = column_block(call->b, c.cols / 2, c.cols);
    if (c.fill != GEMM_FULL && c.rows > 1) {
        const matrix_quadrants q = quadrants(c, c.rows / 2);
        TRY(multiply_part(ex, call, a1, b1, q.a11));
        TRY(multiply_part(ex, call, a2, b2, q.a22));
        return c.fill == GEMM_UPPER ? multiply_part(ex, call, a1, b2, q.a12)
                                    : multiply_part(ex, call, a2, b1, q.a21);
    }
    if (c.rows >= c.cols || (c.rows > 1 && copies_a(call) && !ex->stages_arrays)) {
        TRY(multiply_part(ex, call, a1, call->b, row_block(c, 0, c.rows / 2)));
        return multiply_part(ex, call, a2, call->b, row_block(c, c.rows / 2, c.rows));
    }
    TRY(multiply_part(ex, call, call->a, b1, column_block(c, 0, c.cols / 2)));
    return multiply_part(ex, call, call->a, b2, column_block(c, c.cols / 2, c.cols));
}

static gemm_status halve_k(const executor *ex, normalised_call call) {
    const int64_t k = call.a.cols;
    TRY(multiply_part(ex, &call, column_block(call.a, 0, k / 2), row_block(call.b, 0, k / 2), call.c));
    call.beta = real_scalar(1);
    return multiply_part(ex, &call, column_block(call.a, k / 2, k), row_block(call.b, k / 2, k), call.c);
}

static bool copies_fit(const executor *ex, const normalised_call *call) {
    return (copies_a(call) ? bytes_of_copy(call->a) : 0) + (copies_c(call) ? bytes_of_copy(call->c) : 0) <=
           ex->plan->copy_bytes;
}

static gemm_status multiply_in_parts(const executor *ex, const normalised_call *call) {
    const bool is_reproducible = ex->env->settings.math == GEMM_MATH_REPRODUCIBLE;
    const int64_t side = max64(call->c.rows, call->c.cols);
    if (ex->stages_arrays) {
        bool fits;
        const gemm_status status = execute_in_buffer(ex, call, &fits);
        /* A reproducible result needs the whole of k in one product. */
        const bool cuts_k = call->a.cols > side && !is_reproducible;
        if (fits || (call->c.batch == 1 && side == 1 && !cuts_k)) {
            return status;
        }
        return call->c.batch > 1 ? halve_batch(ex, call) : cuts_k ? halve_k(ex, *call) : halve_c(ex, call);
    }
    if (copies_fit(ex, call)) {
        return through_copies(*ex, call);
    }
    normalised_call entry = *call;
    entry.a = batch_part(row_block(call->a, 0, 1), 0, 1);
    entry.c = batch_part(diagonal_block(call->c, 0, 1), 0, 1);
    if (!copies_fit(ex, &entry)) {
        return is_reproducible ? GEMM_OUT_OF_MEMORY : row_by_row(ex, call);
    }
    return call->c.batch > 1 ? halve_batch(ex, call) : halve_c(ex, call);
}

/* Only a dry run takes these two. The real products get the workspace that the copies leave. */
static gemm_status with_all_for_copies(const executor *ex, const normalised_call *call) {
    ex->plan->copy_bytes = ex->workspace_bytes;
    return multiply_in_parts(ex, call);
}

static gemm_status with_half_for_copies(const executor *ex, const normalised_call *call) {
    ex->plan->copy_bytes = ex->workspace_bytes / 2;
    return multiply_in_parts(ex, call);
}

static gemm_status real_b_algorithm(const executor *ex, const normalised_call *call) {
    normalised_call viewed = *call;
    viewed.a = by_columns_if_vector(call->a);
    viewed.c = by_columns_if_vector(call->c);
    /* Each part of a staged call is planned by itself, for its buffer. */
    viewed.algorithm = ex->stages_arrays ? real_b_algorithm : multiply_in_parts;
    if (!ex->is_dry_run || ex->stages_arrays) {
        return multiply_in_parts(ex, &viewed);
    }
    /* Smaller parts must gain something, or rounding would decide between equal times. */
    const bool takes_all = dry_run(*ex, with_all_for_copies, &viewed).seconds <=
                           1.01 * dry_run(*ex, with_half_for_copies, &viewed).seconds;
    return (takes_all ? with_all_for_copies : with_half_for_copies)(ex, &viewed);
}

static gemm_status real_a_algorithm(const executor *ex, const normalised_call *call) {
    const normalised_call swapped = transposed_call(*call);
    return real_b_algorithm(ex, &swapped);
}

normalised_call mixed_call(normalised_call call) {
    const bool has_real_a = type_parts(call.a.type) == 1;
    normalised_call real = has_real_a ? transposed_call(call) : call;
    real.a = by_columns_if_vector(real.a);
    real.c = by_columns_if_vector(real.c);
    if (copies_a(&real) || copies_c(&real)) {
        call.algorithm = has_real_a ? real_a_algorithm : real_b_algorithm;
        return call;
    }
    real.a = as_real(real.a);
    real.c = as_real(real.c);
    return has_real_a ? transposed_call(real) : real;
}
