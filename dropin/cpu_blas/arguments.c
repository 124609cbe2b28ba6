#include "arguments.h"

#include "shared/services.h"
#include "shared/symbols.h"

#include <stdio.h>

typedef void fortran_handler(const char *routine, const blas_int *position, size_t routine_length);
typedef void cblas_handler(blas_int position, const char *routine, const char *format, ...);

/* A program exports its own handler only if a library that it links refers to it. */
extern __attribute__((weak, visibility("default"))) fortran_handler xerbla_;
extern __attribute__((weak, visibility("default"))) cblas_handler cblas_xerbla;
/* While this is set, Netlib's cblas_xerbla exchanges the positions of m and n, and of lda and ldb. */
extern __attribute__((weak, visibility("default"))) int RowMajorStrg;

const blas_argument *arguments_of(const blas_call *call) {
    static const blas_argument gemmt[14] = {FILL, TRANSA,  TRANSB, SIZE_N, SIZE_K,  ALPHA, ARRAY_A,
                                            LDA,  ARRAY_B, LDB,    BETA,   ARRAY_C, LDC};
    static const blas_argument forms[][14] = {
        {TRANSA, TRANSB, SIZE_M, SIZE_N, SIZE_K, ALPHA, ARRAY_A, LDA, ARRAY_B, LDB, BETA, ARRAY_C, LDC},
        {UPLO, TRANSA, SIZE_N, SIZE_K, ALPHA, ARRAY_A, LDA, BETA, ARRAY_C, LDC},
        {UPLO, TRANSA, SIZE_N, SIZE_K, ALPHA, ARRAY_A, LDA, ARRAY_B, LDB, BETA, ARRAY_C, LDC},
        {SIDE, UPLO, SIZE_M, SIZE_N, ALPHA, ARRAY_A, LDA, ARRAY_B, LDB, BETA, ARRAY_C, LDC},
        {SIDE, UPLO, TRANSA, DIAG, SIZE_M, SIZE_N, ALPHA, ARRAY_A, LDA, ARRAY_B, LDB}};
    /* After the product, the routines come in pairs. */
    return is_gemmt(call->routine) ? gemmt : forms[(call->product.routine + 1) / 2];
}

/* An option's values follow one another, as its letters do. */
static const struct {
    const char *letters;
    unsigned first;
} options[] = {
    [SIDE] = {"LR", GEMM_LEFT},         [UPLO] = {"UL", GEMM_UPPER},        [FILL] = {"UL", GEMM_UPPER},
    [TRANSA] = {"NTCR", GEMM_NO_TRANS}, [TRANSB] = {"NTCR", GEMM_NO_TRANS}, [DIAG] = {"NU", GEMM_NON_UNIT}};

unsigned option_of(blas_argument option, char letter) {
    for (unsigned i = 0; options[option].letters[i] != '\0'; ++i) {
        if (letter == options[option].letters[i] || letter == options[option].letters[i] - 'A' + 'a') {
            return options[option].first + i;
        }
    }
    return 0;
}

static unsigned index_of(blas_argument option, const gemm_product *x) {
    const unsigned values[] = {[SIDE] = x->side,   [UPLO] = x->uplo,   [FILL] = x->fill,
                               [TRANSA] = x->op_a, [TRANSB] = x->op_b, [DIAG] = x->diag};
    return values[option] - options[option].first;
}

char letter_of(blas_argument option, const gemm_product *x) {
    return options[option].letters[index_of(option, x)];
}

static bool is_good_op(const gemm_product *x, blas_rules rules, gemm_op op) {
    if (!is_update(x) || op == GEMM_NO_TRANS) {
        return op >= GEMM_NO_TRANS && op <= (rules == LENIENT_RULES ? GEMM_CONJ : GEMM_CONJ_TRANS);
    }
    return is_complex(x->type) ? op == (has_real_beta(x) ? GEMM_CONJ_TRANS : GEMM_TRANS) : is_transposed(op);
}

static int64_t least_ld(const gemm_product *x, blas_rules rules, gemm_op op, int64_t rows, int64_t cols) {
    const int64_t length = is_transposed(op) == (x->order == GEMM_ROW_MAJOR) ? rows : cols;
    return length == 0 && rules == REFERENCE_RULES ? 1 : length;
}

static bool is_good(blas_argument argument, const gemm_product *x, blas_rules rules) {
    switch (argument) {
    case SIDE:
    case UPLO:
    case FILL:
    case DIAG:
        return index_of(argument, x) < 2;
    case TRANSA:
    case TRANSB:
        return is_good_op(x, rules, argument == TRANSA ? x->op_a : x->op_b);
    case SIZE_M:
    case SIZE_N:
    case SIZE_K:
        return (argument == SIZE_M ? x->m : argument == SIZE_N ? x->n : x->k) >= 0;
    case LDA:
        return x->lda >= least_ld(x, rules, x->op_a, has_square_factor(x) ? x->k : x->m, x->k);
    case LDB:
        return x->ldb >= (has_square_factor(x) ? least_ld(x, rules, GEMM_NO_TRANS, x->m, x->n)
                          : is_update(x)       ? least_ld(x, rules, x->op_a, x->n, x->k)
                                               : least_ld(x, rules, x->op_b, x->k, x->n));
    case LDC:
        return x->ldc >= least_ld(x, rules, GEMM_NO_TRANS, x->m, x->n);
    default:
        return true;
    }
}

int bad_argument(const blas_call *call, blas_rules rules) {
    const gemm_product *x = &call->product;
    if (x->order != GEMM_ROW_MAJOR && x->order != GEMM_COL_MAJOR) {
        return 1;
    }
    const blas_argument *arguments = arguments_of(call);
    for (int i = 0; arguments[i] != END; ++i) {
        if (!is_good(arguments[i], x, rules)) {
            return i + (call->interface == FORTRAN ? 1 : 2);
        }
    }
    return 0;
}

#define CAPITALS(lower, upper, ...) #upper,

static bool tell_xerbla(blas_routine routine, blas_int position) {
    static const char *const names[ROUTINES] = {BLAS_ROUTINES(CAPITALS)};
    fortran_handler *handler = xerbla_ != NULL ? xerbla_ : (fortran_handler *)find_hidden("xerbla_", NULL);
    char padded[8];
    if (handler != NULL) {
        handler(padded, &position, (size_t)snprintf(padded, sizeof padded, "%-6s", names[routine]));
    }
    return handler != NULL;
}

static bool tell_cblas_xerbla(blas_routine routine, blas_int position) {
    cblas_handler *handler =
        cblas_xerbla != NULL ? cblas_xerbla : (cblas_handler *)find_hidden("cblas_xerbla", NULL);
    if (&RowMajorStrg != NULL) {
        RowMajorStrg = 0;
    }
    if (handler != NULL) {
        handler(position, symbol_name(CBLAS, routine), "");
    }
    return handler != NULL;
}

void report_bad_argument(const blas_call *call, int position) {
    static const char *const names[] = {"order", "side", "uplo", "uplo", "transa", "transb",
                                        "diag",  "m",    "n",    "k",    "alpha",  "a",
                                        "lda",   "b",    "ldb",  "beta", "c",      "ldc"};
    const int index = position - (call->interface == FORTRAN ? 1 : 2);
    if (!(call->interface == FORTRAN ? tell_xerbla : tell_cblas_xerbla)(call->routine, position)) {
        dropin()->warn("crossgemm: argument %d (%s) of %s has an illegal value; C was left as it was\n",
                       position, names[index < 0 ? 0 : arguments_of(call)[index]],
                       symbol_name(call->interface, call->routine));
    }
}
