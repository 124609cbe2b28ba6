/* BLAS's own names, each turned into a blas_call. */
#include "arguments.h"

/* Each form's fields of a gemm_product, given how to read an option, a size, alpha and beta. */
#define FACTOR_FIELDS(SIZE, ALPHA) .n = SIZE(n), .alpha = ALPHA(alpha), .a = a, .lda = SIZE(lda)
#define OUTPUT_FIELDS(SIZE, BETA) .beta = BETA(beta), .c = c, .ldc = SIZE(ldc)
#define RANK_K_FIELDS(OPTION, SIZE, ALPHA, BETA)                                                             \
    .uplo = OPTION(UPLO, uplo), .op_a = OPTION(TRANSA, transa), .k = SIZE(k), FACTOR_FIELDS(SIZE, ALPHA),    \
    OUTPUT_FIELDS(SIZE, BETA)
#define RANK_2K_FIELDS(OPTION, SIZE, ALPHA, BETA)                                                            \
    RANK_K_FIELDS(OPTION, SIZE, ALPHA, BETA), .b = b, .ldb = SIZE(ldb)
#define TWO_FACTOR_FIELDS(SIZE, ALPHA) FACTOR_FIELDS(SIZE, ALPHA), .m = SIZE(m), .b = b, .ldb = SIZE(ldb)
#define GENERAL_FIELDS(OPTION, SIZE, ALPHA, BETA)                                                            \
    .op_a = OPTION(TRANSA, transa), .op_b = OPTION(TRANSB, transb), .k = SIZE(k),                            \
    TWO_FACTOR_FIELDS(SIZE, ALPHA), OUTPUT_FIELDS(SIZE, BETA)
#define TRIANGLE_FIELDS(OPTION, SIZE, ALPHA, BETA)                                                           \
    .fill = OPTION(FILL, uplo), .op_a = OPTION(TRANSA, transa), .op_b = OPTION(TRANSB, transb),              \
    .k = SIZE(k), FACTOR_FIELDS(SIZE, ALPHA), .b = b, .ldb = SIZE(ldb), OUTPUT_FIELDS(SIZE, BETA)
#define SYMMETRIC_FIELDS(OPTION, SIZE, ALPHA, BETA)                                                          \
    .side = OPTION(SIDE, side), .uplo = OPTION(UPLO, uplo), TWO_FACTOR_FIELDS(SIZE, ALPHA),                  \
    OUTPUT_FIELDS(SIZE, BETA)
#define TRIANGULAR_FIELDS(OPTION, SIZE, ALPHA, BETA)                                                         \
    .side = OPTION(SIDE, side), .uplo = OPTION(UPLO, uplo), .op_a = OPTION(TRANSA, transa),                  \
    .diag = OPTION(DIAG, diag), TWO_FACTOR_FIELDS(SIZE, ALPHA), .c = b, .ldc = SIZE(ldb)

#define PRODUCT(its_type, its_routine, its_order, ...)                                                       \
    with_all_sizes((gemm_product){.size = sizeof(gemm_product),                                              \
                                  .type = GEMM_TYPE_##its_type,                                              \
                                  .routine = GEMM_ROUTINE_##its_routine,                                     \
                                  .order = (gemm_order)(its_order),                                          \
                                  .batch = 1,                                                                \
                                  __VA_ARGS__})

#define GENERAL_LETTERS *transa, *transb
#define TRIANGLE_LETTERS *uplo, *transa, *transb
#define RANK_K_LETTERS *uplo, *transa
#define RANK_2K_LETTERS *uplo, *transa
#define SYMMETRIC_LETTERS *side, *uplo
#define TRIANGULAR_LETTERS *side, *uplo, *transa, *diag

#define FROM_LETTER(argument, letter) option_of(argument, *(letter))
#define FROM_ENUM(argument, value) (unsigned)(value)
#define POINTED_TO(pointer) *(pointer)
#define ITSELF(value) (value)

#define DEFINE_FORTRAN(name, upper, type, routine, form)                                                     \
    void name(FORTRAN_PARAMETERS(form)) {                                                                    \
        route_call(&(blas_call){                                                                             \
            FORTRAN,                                                                                         \
            BLAS_##upper,                                                                                    \
            PRODUCT(type, routine, GEMM_COL_MAJOR, form##_FIELDS(FROM_LETTER, POINTED_TO, ITSELF, ITSELF)),  \
            #name,                                                                                           \
            {form##_LETTERS},                                                                                \
            __builtin_return_address(0),                                                                     \
            NULL});                                                                                          \
    }

#define ADDRESS_OF_f32(scalar) &(scalar)
#define ADDRESS_OF_f64(scalar) &(scalar)
#define ADDRESS_OF_complex(scalar) (scalar)
#define PASSED_f32(address) *(const float *)(address)
#define PASSED_f64(address) *(const double *)(address)
#define PASSED_complex(address) (address)

#define GENERAL_ARGUMENTS(alpha, beta)                                                                       \
    (int)x->op_a, (int)x->op_b, x->m, x->n, x->k, alpha, x->a, x->lda, x->b, x->ldb, beta, x->c, x->ldc
#define TRIANGLE_ARGUMENTS(alpha, beta)                                                                      \
    (int)x->fill, (int)x->op_a, (int)x->op_b, x->n, x->k, alpha, x->a, x->lda, x->b, x->ldb, beta, x->c,     \
        x->ldc
#define RANK_K_ARGUMENTS(alpha, beta)                                                                        \
    (int)x->uplo, (int)x->op_a, x->n, x->k, alpha, x->a, x->lda, beta, x->c, x->ldc
#define RANK_2K_ARGUMENTS(alpha, beta)                                                                       \
    (int)x->uplo, (int)x->op_a, x->n, x->k, alpha, x->a, x->lda, x->b, x->ldb, beta, x->c, x->ldc
#define SYMMETRIC_ARGUMENTS(alpha, beta)                                                                     \
    (int)x->side, (int)x->uplo, x->m, x->n, alpha, x->a, x->lda, x->b, x->ldb, beta, x->c, x->ldc
#define TRIANGULAR_ARGUMENTS(alpha, beta)                                                                    \
    (int)x->side, (int)x->uplo, (int)x->op_a, (int)x->diag, x->m, x->n, alpha, x->a, x->lda, x->c, x->ldc

/* As in next.c, sizes are passed on in 64 bits. */
#define DEFINE_CBLAS(name, upper, type, routine, form, alpha_kind, beta_kind)                                \
    static void call_next_##name(any_function *function, const gemm_product *x) {                            \
        ((void (*)(CBLAS_PARAMETERS(form, int64_t, alpha_kind, beta_kind)))function)(                        \
            (int)x->order, form##_ARGUMENTS(PASSED_##alpha_kind(x->alpha), PASSED_##beta_kind(x->beta)));    \
    }                                                                                                        \
    void name(CBLAS_PARAMETERS(form, blas_int, alpha_kind, beta_kind)) {                                     \
        route_call(&(blas_call){                                                                             \
            CBLAS,                                                                                           \
            BLAS_##upper,                                                                                    \
            PRODUCT(type, routine, order,                                                                    \
                    form##_FIELDS(FROM_ENUM, ITSELF, ADDRESS_OF_##alpha_kind, ADDRESS_OF_##beta_kind)),      \
            #name,                                                                                           \
            {0},                                                                                             \
            __builtin_return_address(0),                                                                     \
            call_next_##name});                                                                              \
    }

#define DEFINE_NAMES(lower, upper, type, routine, form, alpha_kind, beta_kind)                               \
    DEFINE_FORTRAN(lower##_, upper, type, routine, form)                                                     \
    DEFINE_FORTRAN(lower, upper, type, routine, form)                                                        \
    DEFINE_FORTRAN(upper, upper, type, routine, form)                                                        \
    DEFINE_CBLAS(cblas_##lower, upper, type, routine, form, alpha_kind, beta_kind)

BLAS_ROUTINES(DEFINE_NAMES)

/* ScaLAPACK's own answer is 32, whatever the block size, which would never repay the transfer. Ranks must
 * agree on it, so it cannot depend on whether this one has a GPU. */
blas_int pilaenv_(const blas_int *grid, const char *precision, size_t precision_length) {
    return 512;
}
