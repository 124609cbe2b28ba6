/* TRSM in batches, and GEADD. Each is checked as the plain product that has the same result. */
#include "fixture.h"

static product_case drawn_batch(gemm_context *ctx, random_source *source, gemm_type type, int64_t largest) {
    product_case drawn = random_case(source, type, largest);
    drawn.ctx = ctx;
    drawn.whole_numbers = true;
    drawn.batch = random_between(source, 1, 4);
    drawn.tables = random_between(source, 0, 2) == 0;
    const bool uses_host = random_between(source, 0, 2) == 0;
    drawn.tables_where = uses_host ? ON_HOST : ON_DEVICE;
    for (int operand = A; operand < OPERANDS; ++operand) {
        drawn.where[operand] = uses_host && random_between(source, 0, 3) > 0 ? ON_HOST : ON_DEVICE;
    }
    drawn.stream_ordered = random_between(source, 0, 3) == 0;
    return drawn;
}

/* Gives every member of a square operand this diagonal, and zeros outside `kept`, which may be only the
 * diagonal. */
static void shape_square(fixture *f, int operand, gemm_fill kept, double diagonal) {
    const int64_t order = f->given.k;
    for (int64_t col = 0; col < order * f->host.batch; ++col) {
        for (int64_t row = 0; row < order; ++row) {
            if (row == col % order || kept != (row > col % order ? GEMM_LOWER : GEMM_UPPER)) {
                fixture_set(f, operand, row, col, row == col % order ? diagonal : 0, 0);
            }
        }
    }
}

/* The product makes right-hand sides from known solutions, and the solve must give those back exactly. */
static void check_solve(product_case given, gemm_side side, gemm_fill triangle, gemm_diag diag) {
    given.k = side == GEMM_LEFT ? given.m : given.n;
    given.alpha[0] = 1;
    given.alpha[1] = given.beta[0] = given.beta[1] = 0;
    const int square = side == GEMM_LEFT ? A : B;
    fixture *f = fixture_create(given);
    shape_square(f, square, triangle, diag == GEMM_UNIT ? 1 : 2);
    fixture_check(f);

    const gemm_product *x = &f->call;
    const gemm_op op = square == A ? x->op_a : x->op_b;
    const gemm_fill uplo = op_transposes(op) == (triangle == GEMM_LOWER) ? GEMM_UPPER : GEMM_LOWER;
    const call_array a = array_of(x, square);
    fixture_set_scalars(f, (double[]){-2, 0}, (double[]){0, 0});
    const test_array *scalars = &f->ordered_scalars;
    CHECK_OK(gemm_copy(given.ctx, scalars->memory, scalars->image, (size_t)scalars->bytes));
    if (given.tables) {
        CHECK_OK(gemm_trsm_batched(given.ctx, x->type, x->order, side, uplo, op, diag, x->m, x->n, x->alpha,
                                   a.data, a.ld, x->c, x->ldc, x->batch));
    } else {
        CHECK_OK(gemm_trsm_strided_batched(given.ctx, x->type, x->order, side, uplo, op, diag, x->m, x->n,
                                           x->alpha, a.data, a.ld, a.stride, x->c, x->ldc, x->stride_c,
                                           x->batch));
    }
    shape_square(f, square, GEMM_FULL, 1);
    fixture_verify(f);
    fixture_destroy(f);
}

TEST(a_batch_of_solves_gives_each_solution_exactly) {
    gemm_context *ctx = create_context();
    random_source source = {21};
    EVERY_TYPE_UP_TO(GEMM_TYPE_F32, type) {
        for (int i = 0; i < 16; ++i) {
            product_case given = drawn_batch(ctx, &source, type, 140);
            const gemm_side side = i & 1 ? GEMM_LEFT : GEMM_RIGHT;
            given.shared[side == GEMM_LEFT ? A : B] = random_between(&source, 0, 3) == 0;
            CHECK_OK(gemm_set_math(ctx, i % 5 == 0 ? GEMM_MATH_INTEGER : GEMM_MATH_DEFAULT));
            /* So little memory makes host arrays go in parts. */
            CHECK_OK(gemm_set_workspace_limit(ctx, i % 3 == 1 ? 400000 : (size_t)1 << 30));
            check_solve(given, side, i & 2 ? GEMM_LOWER : GEMM_UPPER, i & 4 ? GEMM_UNIT : GEMM_NON_UNIT);
        }
    }
    gemm_destroy(ctx);
}

LABELLED_TEST(large_batches_of_solves_are_exact, "large") {
    EVERY_TYPE_UP_TO(GEMM_TYPE_F32, type) {
        check_solve((product_case){.type = type, .m = 3, .n = 2, .batch = 70000, .whole_numbers = true},
                    GEMM_LEFT, GEMM_LOWER, GEMM_NON_UNIT);
        check_solve(
            (product_case){
                .type = type, .m = 700, .n = 530, .batch = 9, .tables = true, .whole_numbers = true},
            GEMM_RIGHT, GEMM_LOWER, GEMM_NON_UNIT);
    }
}

TEST(a_batch_of_solves_is_refused_if_its_outputs_overlap) {
    require_type(GEMM_TYPE_F64);
    const double a[] = {2};
    double b[] = {4, 6, 8};
    CHECK_FAILS(gemm_trsm_strided_batched(NULL, GEMM_TYPE_F64, GEMM_COL_MAJOR, GEMM_LEFT, GEMM_LOWER,
                                          GEMM_NO_TRANS, GEMM_NON_UNIT, 1, 2, a, a, 1, 0, b, 1, 1, 2),
                GEMM_INVALID_ARGUMENT, "stride_b = 1");
    CHECK_FAILS(gemm_trsm_batched(NULL, GEMM_TYPE_F64, GEMM_COL_MAJOR, GEMM_LEFT, GEMM_LOWER, GEMM_NO_TRANS,
                                  GEMM_UNIT, 1, 1, a, (const void *[]){a, a}, 1, (void *[]){b, NULL}, 1, 2),
                GEMM_INVALID_ARGUMENT, "b[1] = NULL");
    CHECK(b[0] == 4 && b[1] == 6 && b[2] == 8);
}

/* Makes every line of A the same as its first: every column, or every row if A is row-major. */
static void repeat_first_line(fixture *f) {
    const int64_t n = f->given.k;
    const bool by_rows = f->host.order == GEMM_ROW_MAJOR;
    for (int64_t col = 0; col < n * f->host.batch; ++col) {
        for (int64_t row = 0; row < f->given.m; ++row) {
            const int64_t from_row = by_rows ? 0 : row;
            const int64_t from_col = by_rows ? col : col - col % n;
            fixture_set(f, A, row, col, fixture_entry(f, A, from_row, from_col, 0),
                        fixture_entry(f, A, from_row, from_col, 1));
        }
    }
}

TEST(geadd_is_the_product_with_the_identity) {
    gemm_context *ctx = create_context();
    random_source source = {22};
    EVERY_TYPE_UP_TO(GEMM_TYPE_F32, type) {
        for (int i = 0; i < 24; ++i) {
            product_case given = drawn_batch(ctx, &source, type, 300);
            given.k = given.n = (given.n + 3) / 4;
            given.op_a = GEMM_NO_TRANS;
            for (int part = 0; part < 2; ++part) {
                given.alpha[part] = (double)random_between(&source, -1, 2);
                given.beta[part] = (double)random_between(&source, 0, 1);
            }
            given.zero_alpha = given.alpha[0] == 0 && (given.alpha[1] == 0 || type_parts(type) == 1);
            CHECK_OK(gemm_set_workspace_limit(ctx, i % 3 == 1 ? 20000 : (size_t)1 << 30));
            fixture *f = fixture_create(given);
            shape_square(f, B, GEMM_FULL, 1);
            gemm_product call = f->call;
            if (i % 2 == 1) {
                repeat_first_line(f);
                call.lda = 0;
            }
            fixture_upload(f);
            call.routine = GEMM_ROUTINE_GEADD;
            call.b = NULL;
            call.k = call.ldb = call.stride_b = 0;
            if (given.tables) {
                call.stride_a = call.stride_c = 0;
            }
            CHECK_OK(gemm_multiply(ctx, &call));
            fixture_verify(f);
            fixture_destroy(f);
        }
    }
    gemm_destroy(ctx);
}
