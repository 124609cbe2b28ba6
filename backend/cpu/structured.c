/* The steps of level 3 that are not products, as plain loops in double. */
#include "core/subproblem.h"
#include "number.h"
#include "run/backend.h"
#include "scalar.h"

static int64_t index_of(entry_steps steps, int64_t row, int64_t col) {
    return steps.first + row * steps.down + col * steps.across;
}

static number diagonal_entry(const structured_problem *x, int64_t index) {
    return x->diagonal == DIAGONAL_ONES   ? (number){{1, 0}}
           : x->diagonal == DIAGONAL_REAL ? (number){{load(x->p.type, square_of(x), index).part[0], 0}}
                                          : load(x->p.type, square_of(x), index);
}

/* Sets an entry of C to alpha times the sum, plus beta times itself. */
static void finish_entry(const gemm_problem *p, const gemm_scalar *alpha, const gemm_scalar *beta, number sum,
                         int64_t index) {
    apply_alpha(alpha->value, beta->value, epilogue_uses_sums(alpha->value), type_parts(p->type), sum.part);
    if (epilogue_reads_c(beta->value)) {
        add_beta_c(beta->value, type_parts(p->type), load(p->type, &p->c, index).part, sum.part);
    }
    store(p->type, &p->c, index, sum);
}

static void apply_leaf(const structured_problem *x, bool solves, int64_t vector) {
    const gemm_problem *p = &x->p;
    const int parts = type_parts(p->type);
    const gemm_matrix *input = x->is_left ? &p->b : &p->a;
    const entry_steps of_square = leaf_steps(x, square_of(x), true);
    const entry_steps of_input = leaf_steps(x, input, false);
    const entry_steps of_c = leaf_steps(x, &p->c, false);
    const gemm_scalar alpha = fetched(p->alpha, p->type);
    const gemm_scalar beta = fetched(p->beta, p->type);
    number known[LEAF_ORDER];
    for (int64_t i = 0; i < p->k; ++i) {
        known[i] = load(p->type, input, index_of(of_input, i, vector));
        number sum = solves ? known[i] : (number){{0, 0}};
        if (solves) {
            apply_alpha(alpha.value, beta.value, epilogue_uses_sums(alpha.value), parts, sum.part);
        }
        for (int64_t j = 0; j < i; ++j) {
            sum = plus_product(sum, solves ? -1 : 1, load(p->type, square_of(x), index_of(of_square, i, j)),
                               known[j], parts);
        }
        if (solves) {
            store(p->type, &p->c, index_of(of_c, i, vector),
                  quotient(sum, diagonal_entry(x, index_of(of_square, i, i))));
            known[i] = load(p->type, &p->c, index_of(of_c, i, vector));
            continue;
        }
        if (x->diagonal != DIAGONAL_ZEROS) {
            sum = plus_product(sum, 1, diagonal_entry(x, index_of(of_square, i, i)), known[i], parts);
        }
        finish_entry(p, &alpha, &beta, sum, index_of(of_c, i, vector));
    }
}

static void expand_square(const structured_problem *x) {
    const gemm_problem *p = &x->p;
    const gemm_matrix *square = square_of(x);
    for (int64_t col = 0; col < p->k; ++col) {
        for (int64_t row = 0; row < p->k; ++row) {
            const bool is_stored = (row > col) == x->is_lower;
            const int64_t index = is_stored ? col * square->ld + row : row * square->ld + col;
            number entry = row == col ? diagonal_entry(x, index) : load(p->type, square, index);
            entry.part[1] *= x->diagonal == DIAGONAL_REAL && !is_stored ? -1 : 1;
            store(p->type, &p->c, col * p->c.ld + row, entry);
        }
    }
}

static void add_matrix(const structured_problem *x) {
    const gemm_problem *p = &x->p;
    const gemm_scalar alpha = fetched(p->alpha, p->type);
    const gemm_scalar beta = fetched(p->beta, p->type);
    for (int64_t col = 0; col < p->n; ++col) {
        for (int64_t row = 0; row < p->m; ++row) {
            finish_entry(p, &alpha, &beta, load(p->type, square_of(x), col * square_of(x)->ld + row),
                         col * p->c.ld + row);
        }
    }
}

/* TRMM never expands its triangle on the host, so those steps do not come here. */
static void run_step(structured_step step, const structured_problem *problem) {
    const gemm_problem *p = &problem->p;
    if (step == EXPAND_SQUARE) {
        expand_square(problem);
    } else if (step == ADD_MATRIX) {
        add_matrix(problem);
    } else if (step == MAKE_DIAGONAL_REAL) {
        for (int64_t i = 0; i < p->n; ++i) {
            store_scalar(p->type, (void *)p->c.data, 2 * i * (p->c.ld + 1) + 1, 0);
        }
    } else if (step == CLEAR_IF_ALPHA_IS_ZERO) {
        const gemm_scalar alpha = fetched(p->alpha, p->type);
        for (int64_t i = 0; i < p->m * p->n && !epilogue_uses_sums(alpha.value); ++i) {
            store(p->type, &p->c, i / p->m * p->c.ld + i % p->m, (number){{0, 0}});
        }
    } else {
        for (int64_t vector = 0; vector < vectors_of(problem); ++vector) {
            apply_leaf(problem, step == SOLVE_LEAF, vector);
        }
    }
}

gemm_status backend_structured(structured_step step, const structured_problem *problem,
                               const gemm_device *device, void *stream) {
    structured_problem one = *problem;
    for (int64_t index = 0; index < problem->p.batch; ++index) {
        one.p = batch_member(&problem->p, index);
        run_step(step, &one);
    }
    return GEMM_SUCCESS;
}
