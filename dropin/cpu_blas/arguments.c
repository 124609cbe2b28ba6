/* The reference BLAS's rules for arguments, and its way of reporting a bad one. */
#include "offer.h"

#include <stdio.h>

typedef void fortran_handler(const char *routine, const blas_int *position, size_t routine_length);
typedef void cblas_handler(blas_int position, const char *routine, const char *format, ...);

/* These weak references make the linker export a program's own handler, which it otherwise would not. */
extern __attribute__((weak, visibility("default"))) fortran_handler xerbla_;
extern __attribute__((weak, visibility("default"))) cblas_handler cblas_xerbla;
/* While this is set, Netlib's cblas_xerbla exchanges the positions of m and n, and of lda and ldb. */
extern __attribute__((weak, visibility("default"))) int RowMajorStrg;

/* The values of an option's enum are consecutive, and in the order of these letters. */
static const struct {
    const char *letters;
    unsigned first;
} options[] = {[ARG_side] = {"LR", GEMM_LEFT},       [ARG_uplo] = {"UL", GEMM_UPPER},
               [ARG_fill] = {"UL", GEMM_UPPER},      [ARG_op_a] = {"NTCR", GEMM_NO_TRANS},
               [ARG_op_b] = {"NTCR", GEMM_NO_TRANS}, [ARG_diag] = {"NU", GEMM_NON_UNIT}};

unsigned option_of(blas_argument option, char letter) {
    for (unsigned i = 0; options[option].letters[i] != '\0'; ++i) {
        if (letter == options[option].letters[i] || letter == options[option].letters[i] - 'A' + 'a') {
            return options[option].first + i;
        }
    }
    return 0;
}

static unsigned index_of(blas_argument option, const gemm_product *x) {
    const unsigned values[] = {[ARG_side] = x->side, [ARG_uplo] = x->uplo, [ARG_fill] = x->fill,
                               [ARG_op_a] = x->op_a, [ARG_op_b] = x->op_b, [ARG_diag] = x->diag};
    return values[option] - options[option].first;
}

char letter_of(blas_argument option, const gemm_product *x) {
    return options[option].letters[index_of(option, x)];
}

static bool is_good_op(gemm_op op, blas_rules rules) {
    return op >= GEMM_NO_TRANS && op <= (rules == LENIENT_RULES ? GEMM_CONJ : GEMM_CONJ_TRANS);
}

static bool is_good_ld(const gemm_product *x, const operand_description *operand, int64_t ld,
                       blas_rules rules) {
    return ld >= stored_extent(x, operand, false) && (ld > 0 || rules == LENIENT_RULES);
}

static bool is_good(blas_argument argument, const gemm_product *x, blas_rules rules) {
    const routine_description *routine = describe_routine(x->routine);
    switch (argument) {
    case ARG_side:
    case ARG_uplo:
    case ARG_fill:
    case ARG_diag:
        return index_of(argument, x) < 2;
    case ARG_op_a:
        return is_rank_update(x->routine) ? rank_update_allows_its_op(x) : is_good_op(x->op_a, rules);
    case ARG_op_b:
        return is_good_op(x->op_b, rules);
    case ARG_m:
        return x->m >= 0;
    case ARG_n:
        return x->n >= 0;
    case ARG_k:
        return x->k >= 0;
    case ARG_lda:
        return is_good_ld(x, &routine->a, x->lda, rules);
    case ARG_ldb:
        return is_good_ld(x, &routine->b, x->ldb, rules);
    case ARG_ldc:
        return is_good_ld(x, &routine->c, x->ldc, rules);
    default:
        return true;
    }
}

int bad_argument(const blas_call *call, blas_rules rules) {
    const gemm_product *x = &call->product;
    if (x->order != GEMM_ROW_MAJOR && x->order != GEMM_COL_MAJOR) {
        return 1;
    }
    const blas_argument *arguments = call->routine->arguments;
    for (int i = 0; arguments[i] != END; ++i) {
        if (!is_good(arguments[i], x, rules)) {
            return i + (call->interface == FORTRAN ? 1 : 2);
        }
    }
    return 0;
}

static bool tell_xerbla(const blas_call *call, blas_int position) {
    fortran_handler *handler = xerbla_ != NULL ? xerbla_ : (fortran_handler *)find_next("xerbla_", NULL);
    char padded[8];
    if (handler != NULL) {
        handler(padded, &position, (size_t)snprintf(padded, sizeof padded, "%-6s", call->routine->capitals));
    }
    return handler != NULL;
}

static bool tell_cblas_xerbla(const blas_call *call, blas_int position) {
    cblas_handler *handler =
        cblas_xerbla != NULL ? cblas_xerbla : (cblas_handler *)find_next("cblas_xerbla", NULL);
    if (&RowMajorStrg != NULL) {
        RowMajorStrg = 0;
    }
    if (handler != NULL) {
        handler(position, name_of(call), "");
    }
    return handler != NULL;
}

static const char *argument_name(blas_argument argument, gemm_routine routine) {
    /* BLAS's names for the arguments, in the order of blas_argument. CBLAS's order stands in END's place. */
    static const char *const names[] = {"order", "side", "uplo", "uplo", "transa", "transb",
                                        "diag",  "m",    "n",    "k",    "alpha",  "a",
                                        "lda",   "b",    "ldb",  "beta", "c",      "ldc"};
    static const char *const in_a_solve[] = {[ARG_op_a] = "trans", [ARG_m] = "n", [ARG_n] = "nrhs"};
    return takes_factors(routine) && argument <= ARG_n && in_a_solve[argument] != NULL ? in_a_solve[argument]
                                                                                       : names[argument];
}

void report_bad_argument(const blas_call *call, int position) {
    const gemm_product *x = &call->product;
    const int index = position - (call->interface == FORTRAN ? 1 : 2);
    if (is_from_lapack(x->routine)) {
        *info_of(x) = -position;
    }
    if (!(call->interface == FORTRAN ? tell_xerbla : tell_cblas_xerbla)(call, position)) {
        dropin()->warn("crossgemm: argument %d (%s) of %s has an illegal value; no matrix was changed\n",
                       position, argument_name(index < 0 ? END : call->routine->arguments[index], x->routine),
                       name_of(call));
    }
}
