#include "routine_fixture.h"

#include "accuracy.h"
#include "complex_of.h"
#include "core/routines.h"
#include "core/triangle.h"
#include "core/types.h"

#include <math.h>
#include <stdlib.h>

/* Entries are those of op(X) before conjugation, as for fixture_set. */
static double complex entry(const fixture *f, int operand, int64_t row, int64_t col) {
    return complex_of(fixture_entry(f, operand, row, col, 0), fixture_entry(f, operand, row, col, 1));
}

static void set(fixture *f, int operand, int64_t row, int64_t col, double complex x) {
    const bool is_as_drawn = f->is_as_drawn;
    fixture_set(f, operand, row, col, creal(x), cimag(x));
    f->is_as_drawn = is_as_drawn;
}

static product_case plain_case(const routine_case *given) {
    product_case plain = given->product;
    if (takes_a_side(given->routine)) {
        const gemm_op op = is_trmm_or_trsm(given->routine) ? plain.op_a : GEMM_NO_TRANS;
        plain.k = given->side == GEMM_LEFT ? plain.m : plain.n;
        plain.op_a = given->side == GEMM_LEFT ? op : GEMM_NO_TRANS;
        plain.op_b = given->side == GEMM_LEFT ? GEMM_NO_TRANS : op;
    } else {
        plain.m = plain.n;
        plain.k *= is_her2k_or_syr2k(given->routine) ? 2 : 1;
    }
    if (given->routine != GEMM_ROUTINE_GEMM && !takes_a_side(given->routine)) {
        plain.fill = given->uplo;
        plain.op_b = plain.op_a != GEMM_NO_TRANS        ? GEMM_NO_TRANS
                     : is_herk_or_her2k(given->routine) ? GEMM_CONJ_TRANS
                                                        : GEMM_TRANS;
    }
    plain.alpha[1] = given->routine == GEMM_ROUTINE_HERK ? 0 : plain.alpha[1];
    plain.beta[0] = is_trmm_or_trsm(given->routine) ? 0 : plain.beta[0];
    plain.beta[1] = is_trmm_or_trsm(given->routine) || is_herk_or_her2k(given->routine) ? 0 : plain.beta[1];
    return plain;
}

static gemm_product call_of(const routine_fixture *r) {
    const routine_case *given = &r->given;
    const gemm_product *plain = &r->product->call;
    gemm_product x = *plain;
    x.routine = given->routine;
    x.uplo = given->routine != GEMM_ROUTINE_GEMM ? given->uplo : 0;
    x.side = takes_a_side(given->routine) ? given->side : 0;
    x.diag = is_trmm_or_trsm(given->routine) ? given->diag : 0;
    x.op_a = given->product.op_a;
    x.fill = given->routine == GEMM_ROUTINE_GEMM ? x.fill : GEMM_FULL;
    if (takes_a_side(given->routine)) {
        set_array(&x, A, array_of(plain, r->square));
        set_array(&x, B,
                  array_of(plain, is_trmm_or_trsm(given->routine) && !given->out_of_place ? C : r->vectors));
    } else {
        set_array(&x, B, array_of(plain, A));
    }
    if (is_her2k_or_syr2k(given->routine)) {
        /* The plain product's A is the routine's A and B, side by side. */
        x.k /= 2;
        x.b = (const char *)x.a + entry_offset(x.order, x.op_a, x.lda, 0, x.k) * element_size(x.type);
    }
    if (given->routine != GEMM_ROUTINE_GEMM) {
        x.stride_a = x.stride_b = x.stride_c = 0;
    }
    return x;
}

static void set_plain_scalar(routine_fixture *r, int which, double re, double im) {
    store_scalar(r->call.type, r->plain_scalars[which], 0, re);
    store_scalar(r->call.type, r->plain_scalars[which], 1, im);
}

routine_fixture *routine_create(routine_case given) {
    routine_fixture *r = test_allocate(sizeof *r);
    given.product.op_a = given.product.op_a != 0 ? given.product.op_a : GEMM_NO_TRANS;
    given.uplo = given.uplo != 0 ? given.uplo : GEMM_LOWER;
    given.side = given.side != 0 ? given.side : GEMM_LEFT;
    given.diag = given.diag != 0 ? given.diag : GEMM_NON_UNIT;
    r->given = given;
    r->square = given.side == GEMM_LEFT ? A : B;
    r->vectors = given.side == GEMM_LEFT ? B : A;
    fixture *f = r->product = fixture_create(plain_case(&given));
    /* The terms of a diagonal entry all have one sign, so only the bound itself holds. */
    f->is_as_drawn = takes_a_side(given.routine);
    r->call = call_of(r);
    const double *alpha = f->given.alpha;
    const double *beta = f->given.beta;
    set_plain_scalar(r, 0, is_her2k_or_syr2k(given.routine) ? !f->given.zero_alpha : alpha[0],
                     is_her2k_or_syr2k(given.routine) ? 0 : alpha[1]);
    set_plain_scalar(r, 1, beta[0], beta[1]);
    f->host.alpha = r->plain_scalars[0];
    f->host.beta = r->plain_scalars[1];
    fixture_set_scalars(f, (const double[]){alpha[0], given.routine == GEMM_ROUTINE_HERK ? NAN : alpha[1]},
                        (const double[]){is_trmm_or_trsm(given.routine) ? NAN : beta[0],
                                         is_herk_or_her2k(given.routine) ? NAN : beta[1]});
    return r;
}

void routine_destroy(routine_fixture *r) {
    fixture_destroy(r->product);
    free(r);
}

static void upload_update(const routine_fixture *r) {
    fixture *f = r->product;
    const gemm_product *x = &r->call;
    const bool is_hermitian = is_herk_or_her2k(x->routine);
    double complex alpha = complex_of(f->given.alpha[0], type_parts(x->type) == 2 ? f->given.alpha[1] : 0);
    /* Where op_b conjugates, it does so to alpha too. */
    alpha = is_hermitian && x->op_a == GEMM_NO_TRANS ? conj(alpha) : alpha;
    for (int64_t j = 0; j < x->n; ++j) {
        for (int64_t l = 0; l < x->k; ++l) {
            if (is_her2k_or_syr2k(x->routine)) {
                set(f, B, l, j, alpha * entry(f, A, j, x->k + l));
                set(f, B, x->k + l, j, (is_hermitian ? conj(alpha) : alpha) * entry(f, A, j, l));
            } else {
                set(f, B, l, j, entry(f, A, j, l));
            }
        }
        for (int64_t i = 0; i < x->n; ++i) {
            if (!fill_covers(f->host.fill, i, j) || (i == j && is_hermitian)) {
                set(f, C, i, j, complex_of(i == j ? creal(entry(f, C, i, j)) : NAN, NAN));
            }
        }
    }
    fixture_upload(f);
    for (int64_t i = 0; i < x->n && is_hermitian; ++i) {
        set(f, C, i, i, creal(entry(f, C, i, i)));
    }
}

/* Rewrites what the routine does not read of its square factor, either as NaN or as what it stands for. */
static void complete_square(const routine_fixture *r, bool poisons) {
    fixture *f = r->product;
    const gemm_product *x = &r->call;
    const bool transposes = is_trmm_or_trsm(x->routine) && op_transposes(x->op_a);
    const double complex poison = complex_of(NAN, NAN);
    for (int64_t j = 0; j < f->host.k; ++j) {
        for (int64_t i = 0; i < f->host.k; ++i) {
            if (!fill_covers(transposes ? transposed_fill(x->uplo) : x->uplo, i, j)) {
                const double complex mirror = is_trmm_or_trsm(x->routine) ? 0 : entry(f, r->square, j, i);
                set(f, r->square, i, j,
                    poisons                           ? poison
                    : x->routine == GEMM_ROUTINE_HEMM ? conj(mirror)
                                                      : mirror);
            }
        }
        const double complex diagonal = entry(f, r->square, j, j);
        if (x->routine == GEMM_ROUTINE_HEMM) {
            set(f, r->square, j, j, complex_of(creal(diagonal), poisons ? NAN : 0));
        } else if (is_trmm_or_trsm(x->routine) && x->diag == GEMM_UNIT) {
            set(f, r->square, j, j, poisons ? poison : 1);
        } else if (diagonal == 0) {
            set(f, r->square, j, j, 3);
        }
    }
}

static void copy_entries(fixture *f, int to, int from) {
    for (int64_t j = 0; j < f->host.n; ++j) {
        for (int64_t i = 0; i < f->host.m; ++i) {
            set(f, to, i, j, entry(f, from, i, j));
        }
    }
}

static void download_into_image(fixture *f) {
    char *now = fixture_download(f);
    memcpy(f->arrays[C].image, now, (size_t)f->arrays[C].bytes);
    free(now);
}

/* The plain product, which has tests of its own, is much quicker than the reference. */
static void make_right_hand_sides(const routine_fixture *r) {
    fixture *f = r->product;
    static const double one_f64[2] = {1, 0};
    static const float one_f32[2] = {1, 0};
    gemm_product plain = f->call;
    plain.alpha = scalar_size(plain.type) == 8 ? (const void *)one_f64 : one_f32;
    plain.beta = r->plain_scalars[1];
    plain.flags = 0;
    complete_square(r, false);
    fixture_upload(f);
    CHECK_OK(gemm_multiply(NULL, &plain));
    CHECK_OK(gemm_synchronize(NULL));
    download_into_image(f);
}

void routine_upload(routine_fixture *r) {
    if (!takes_a_side(r->call.routine)) {
        upload_update(r);
        return;
    }
    if (r->call.routine == GEMM_ROUTINE_TRSM) {
        make_right_hand_sides(r);
    } else if (r->call.routine == GEMM_ROUTINE_TRMM && !r->given.out_of_place) {
        copy_entries(r->product, C, r->vectors);
    }
    complete_square(r, true);
    fixture_upload(r->product);
    complete_square(r, false);
}

gemm_status routine_call(const routine_fixture *r) {
    const gemm_product *x = &r->call;
    gemm_context *ctx = r->given.product.ctx;
    if (x->routine == GEMM_ROUTINE_GEMM || x->flags != 0 || r->given.out_of_place) {
        return gemm_multiply(ctx, x);
    }
    if (x->routine == GEMM_ROUTINE_HERK || x->routine == GEMM_ROUTINE_SYRK) {
        return (x->routine == GEMM_ROUTINE_HERK ? gemm_herk : gemm_syrk)(ctx, x->type, x->order, x->uplo,
                                                                         x->op_a, x->n, x->k, x->alpha, x->a,
                                                                         x->lda, x->beta, x->c, x->ldc);
    }
    if (is_her2k_or_syr2k(x->routine)) {
        return (x->routine == GEMM_ROUTINE_HER2K ? gemm_her2k : gemm_syr2k)(
            ctx, x->type, x->order, x->uplo, x->op_a, x->n, x->k, x->alpha, x->a, x->lda, x->b, x->ldb,
            x->beta, x->c, x->ldc);
    }
    if (is_trmm_or_trsm(x->routine)) {
        return (x->routine == GEMM_ROUTINE_TRMM ? gemm_trmm : gemm_trsm)(
            ctx, x->type, x->order, x->side, x->uplo, x->op_a, x->diag, x->m, x->n, x->alpha, x->a, x->lda,
            (void *)x->b, x->ldb);
    }
    return (x->routine == GEMM_ROUTINE_HEMM ? gemm_hemm : gemm_symm)(ctx, x->type, x->order, x->side, x->uplo,
                                                                     x->m, x->n, x->alpha, x->a, x->lda, x->b,
                                                                     x->ldb, x->beta, x->c, x->ldc);
}

/* Each entry of T X - B must be within a few roundings of |T| |X|, of which there may be sqrt(k). */
static void verify_residual(const routine_fixture *r) {
    fixture *f = r->product;
    const gemm_product *x = &f->host;
    const size_t bytes = (size_t)f->arrays[C].bytes;
    char *right_hand_sides = memcpy(test_allocate(f->arrays[C].bytes), f->arrays[C].image, bytes);
    download_into_image(f);
    copy_entries(f, r->vectors, C);
    memcpy(f->arrays[C].image, right_hand_sides, bytes);
    free(right_hand_sides);
    CHECK(f->given.alpha[0] == 1 && f->given.alpha[1] == 0);
    const int64_t step = x->m * x->n * x->k / 4000000 * 2 + 1;
    for (int64_t i = 0; i < x->m * x->n; i += step) {
        const expected_entry product = expect_entry(x, (error_bound){0}, i % x->m, i / x->m, 0);
        const double complex given = entry(f, C, i % x->m, i / x->m);
        const int last = type_parts(x->type) - 1;
        const long double residual =
            hypotl(product.exact[0] - creal(given), last * (product.exact[last] - cimag(given)));
        const long double rounding = product.rounding[0] + last * product.rounding[last];
        CHECK_THAT(residual <= (4 + sqrt((double)x->k)) * rounding,
                   "%s: the residual of (%d, %d) is %.3Lg roundings", product_name(x->type), (int)(i % x->m),
                   (int)(i / x->m), residual / rounding);
    }
}

void routine_verify(routine_fixture *r) {
    fixture *f = r->product;
    const gemm_product *x = &r->call;
    if (x->routine == GEMM_ROUTINE_TRSM && !f->given.whole_numbers) {
        verify_residual(r);
        return;
    }
    if (x->routine == GEMM_ROUTINE_TRSM) {
        fixture_fill(f, r->square, 0, 0);
        for (int64_t i = 0; i < f->host.k; ++i) {
            set(f, r->square, i, i, 1);
        }
    }
    CHECK_THAT(fixture_is_accurate(f), "%s %s order %d side %d uplo %d op %d diag %d, %d x %d x %d, %s",
               product_name(x->type), routine_name(x->routine), x->order, x->side, x->uplo, x->op_a, x->diag,
               (int)x->m, (int)x->n, (int)x->k, gemm_last_method(f->given.ctx));
    fixture_verify(f);
    if (is_herk_or_her2k(x->routine) && type_parts(x->type) == 2) {
        download_into_image(f);
        for (int64_t i = 0; i < x->n; ++i) {
            CHECK(cimag(entry(f, C, i, i)) == 0);
        }
    }
}

void routine_check(routine_fixture *r) {
    routine_upload(r);
    CHECK_OK(routine_call(r));
    routine_verify(r);
}

void check_routine(routine_case given) {
    if (has_type(given.product.type)) {
        routine_fixture *r = routine_create(given);
        routine_check(r);
        routine_destroy(r);
    }
}

routine_case random_routine(random_source *source, gemm_type type, gemm_routine routine) {
    routine_case drawn = {.product = random_case(source, type, 1), .routine = routine};
    drawn.uplo = (gemm_fill)random_between(source, GEMM_UPPER, GEMM_LOWER);
    drawn.side = (gemm_side)random_between(source, GEMM_LEFT, GEMM_RIGHT);
    drawn.diag = (gemm_diag)random_between(source, GEMM_NON_UNIT, GEMM_UNIT);
    drawn.out_of_place = routine == GEMM_ROUTINE_TRMM && random_between(source, 0, 2) == 0;
    product_case *p = &drawn.product;
    if (routine == GEMM_ROUTINE_GEMM && op_transposes(p->op_a) == op_transposes(p->op_b)) {
        p->op_b = op_transposes(p->op_a) ? GEMM_NO_TRANS : GEMM_CONJ_TRANS;
    } else if (routine != GEMM_ROUTINE_GEMM && !takes_a_side(routine)) {
        p->op_a = !op_transposes(p->op_a)     ? GEMM_NO_TRANS
                  : is_herk_or_her2k(routine) ? GEMM_CONJ_TRANS
                                              : GEMM_TRANS;
    }
    p->whole_numbers = true;
    p->alpha[0] = (const double[]){1, -1, 2}[random_between(source, 0, 2)];
    p->alpha[1] = (double)random_between(source, -1, 1);
    p->beta[0] = (double)random_between(source, -1, 1);
    p->beta[1] = 2 * (double)random_between(source, 0, 1);
    return drawn;
}
