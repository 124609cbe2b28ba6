#include "calls.h"

#include "core/types.h"

#include <ctype.h>
#include <dlfcn.h>
#include <stdlib.h>

stand_in_state *load_next_blas(int scope) {
    void *library = dlopen(STAND_IN_PATH, RTLD_NOW | scope);
    CHECK_THAT(library != NULL, "%s", dlerror());
    return dlsym(library, "stand_in");
}

const char *symbol_name(blas_interface interface, blas_routine routine) {
    static const char *const names[INTERFACES][GEMM_ROUTINES] = {
        {"sgemm_", "dgemm_", "cgemm_", "zgemm_", "cgemm3m_", "zgemm3m_"},
        {"cblas_sgemm", "cblas_dgemm", "cblas_cgemm", "cblas_zgemm", "cblas_cgemm3m", "cblas_zgemm3m"}};
    return names[interface][routine];
}

#define CALL_CBLAS(name, alpha, beta)                                                                        \
    name((int)x->order, (int)x->op_a, (int)x->op_b, m, n, k, alpha, x->a, lda, x->b, ldb, beta, c, ldc)

void call_blas(const blas_call *call, const char *letters) {
    static __typeof__(dgemm_) *const fortran[GEMM_ROUTINES] = {sgemm_, dgemm_,   cgemm_,
                                                               zgemm_, cgemm3m_, zgemm3m_};
    static __typeof__(cblas_zgemm) *const cblas[GEMM_ROUTINES] = {
        [BLAS_CGEMM] = cblas_cgemm, cblas_zgemm, cblas_cgemm3m, cblas_zgemm3m};
    const gemm_product *x = &call->product;
    const blas_int m = (blas_int)x->m;
    const blas_int n = (blas_int)x->n;
    const blas_int k = (blas_int)x->k;
    const blas_int lda = (blas_int)x->lda;
    const blas_int ldb = (blas_int)x->ldb;
    const blas_int ldc = (blas_int)x->ldc;
    void *c = x->c;
    if (call->interface == FORTRAN) {
        fortran[call->routine](&letters[0], &letters[1], &m, &n, &k, x->alpha, x->a, &lda, x->b, &ldb,
                               x->beta, c, &ldc);
    } else if (call->routine == BLAS_SGEMM) {
        CALL_CBLAS(cblas_sgemm, *(const float *)x->alpha, *(const float *)x->beta);
    } else if (call->routine == BLAS_DGEMM) {
        CALL_CBLAS(cblas_dgemm, *(const double *)x->alpha, *(const double *)x->beta);
    } else {
        CALL_CBLAS(cblas[call->routine], x->alpha, x->beta);
    }
}

static gemm_op op_of(char letter) {
    static const char letters[] = "NTCR";
    return (gemm_op)(GEMM_NO_TRANS + (strchr(letters, toupper(letter)) - letters));
}

static void *whole_numbers(gemm_type type, int64_t count, int64_t step) {
    void *array = test_allocate(count * scalar_size(type));
    for (int64_t i = 0; i < count; ++i) {
        store_scalar(type, array, i, (double)(i * i * step % 17 - 8));
    }
    return array;
}

void check_blas_product(blas_interface interface, blas_routine routine, gemm_order order, const char *letters,
                        blas_int m, blas_int n, blas_int k, double beta) {
    static const gemm_type types[GEMM_ROUTINES] = {GEMM_TYPE_F32,         GEMM_TYPE_F64,
                                                   GEMM_TYPE_COMPLEX_F32, GEMM_TYPE_COMPLEX_F64,
                                                   GEMM_TYPE_COMPLEX_F32, GEMM_TYPE_COMPLEX_F64};
    const gemm_type type = types[routine];
    const int64_t parts = type_parts(type);
    const int64_t side = m + n + k;
    const int64_t ldc = side + 2;
    const int64_t count = ldc * side * parts;
    void *a = whole_numbers(type, count, 3);
    void *b = whole_numbers(type, count, 5);
    void *c = whole_numbers(type, count, 7);
    void *old = whole_numbers(type, count, 7);
    void *alpha = whole_numbers(type, 2, 1);
    void *beta_parts = test_allocate(16);
    store_scalar(type, beta_parts, 0, beta);
    const gemm_product x = {.type = type,
                            .order = order,
                            .op_a = op_of(letters[0]),
                            .op_b = op_of(letters[1]),
                            .m = m,
                            .n = n,
                            .k = k,
                            .alpha = alpha,
                            .a = a,
                            .lda = side,
                            .b = b,
                            .ldb = side + 1,
                            .beta = beta_parts,
                            .c = c,
                            .ldc = ldc,
                            .batch = 1};
    long double *expected = test_allocate(count * (int64_t)sizeof *expected);
    CHECK_OK(gemm_reference(type, order, x.op_a, x.op_b, m, n, k, alpha, a, x.lda, b, x.ldb, beta_parts, c,
                            ldc, expected, NULL));
    call_blas(&(blas_call){.interface = interface, .routine = routine, .product = x}, letters);
    const int64_t length = (order == GEMM_COL_MAJOR ? m : n) * parts;
    const int64_t lines = order == GEMM_COL_MAJOR ? n : m;
    for (int64_t i = 0; i < count; ++i) {
        const int64_t line = i / (ldc * parts);
        const int64_t at = i % (ldc * parts);
        CHECK_THAT(load_scalar(type, c, i) == (line < lines && at < length ? expected[line * length + at]
                                                                           : load_scalar(type, old, i)),
                   "%s %s is wrong at %d", symbol_name(interface, routine), letters, (int)i);
    }
    void *const arrays[] = {a, b, c, old, alpha, beta_parts, expected};
    for (int i = 0; i < COUNT(arrays); ++i) {
        free(arrays[i]);
    }
}
