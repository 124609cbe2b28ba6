/* Bad arguments reach the program's own xerbla, with the reference's positions. */
#include "calls.h"

#include <dlfcn.h>
#include <stdio.h>

static char complaint[64];

GEMM_API void xerbla_(const char *routine, const blas_int *position, size_t routine_length);
GEMM_API void cblas_xerbla(blas_int position, const char *routine, const char *format, ...);

void xerbla_(const char *routine, const blas_int *position, size_t routine_length) {
    snprintf(complaint, sizeof complaint, "%.*s %d", (int)routine_length, routine, (int)*position);
}

void cblas_xerbla(blas_int position, const char *routine, const char *format, ...) {
    snprintf(complaint, sizeof complaint, "%s %d", routine, (int)position);
}

const char *last_complaint(void) {
    return complaint;
}

typedef struct {
    int position; /* in CBLAS */
    int order;
    const char *letters;
    int m, n, k, lda, ldb, ldc;
} bad_call;

static gemm_op op_of(char letter) {
    return letter == 'N' ? GEMM_NO_TRANS : letter == 'T' ? GEMM_TRANS : (gemm_op)letter;
}

static void check_refused(blas_interface interface, blas_routine routine, bad_call bad) {
    static const char *const names[GEMM_ROUTINES] = {"SGEMM ", "DGEMM ",  "CGEMM ",
                                                     "ZGEMM ", "CGEMM3M", "ZGEMM3M"};
    static const double scalar[] = {3, 3};
    /* Without arrays, a call that went ahead would crash. */
    const gemm_product x = {.order = (gemm_order)bad.order,
                            .op_a = op_of(bad.letters[0]),
                            .op_b = op_of(bad.letters[1]),
                            .m = bad.m,
                            .n = bad.n,
                            .k = bad.k,
                            .alpha = scalar,
                            .lda = bad.lda,
                            .ldb = bad.ldb,
                            .beta = scalar,
                            .ldc = bad.ldc};
    complaint[0] = '\0';
    call_blas(&(blas_call){.interface = interface, .routine = routine, .product = x}, bad.letters);
    char expected[64];
    snprintf(expected, sizeof expected, "%s %d",
             interface == CBLAS ? symbol_name(CBLAS, routine) : names[routine],
             bad.position - (interface == FORTRAN));
    CHECK_THAT(strcmp(complaint, expected) == 0, "expected \"%s\", got \"%s\"", expected, complaint);
}

static void make_bad_calls(void) {
    enum { COL = GEMM_COL_MAJOR, ROW = GEMM_ROW_MAJOR };
    static const bad_call calls[] = {{1, 100, "NN", 2, 3, 4, 9, 9, 9},  {2, COL, "/N", -1, 3, 4, 9, 9, 9},
                                     {3, COL, "N ", 2, 3, 4, 9, 9, 9},  {4, COL, "NN", -1, -1, 4, 9, 9, 9},
                                     {5, COL, "NN", 2, -1, 4, 9, 9, 9}, {6, COL, "NN", 2, 3, -1, 9, 9, 9},
                                     {9, COL, "NN", 2, 3, 4, 1, 4, 2},  {9, COL, "TN", 2, 3, 4, 3, 4, 2},
                                     {11, COL, "NN", 2, 3, 4, 2, 3, 2}, {11, COL, "NT", 2, 3, 4, 2, 2, 2},
                                     {14, COL, "NT", 2, 3, 4, 2, 3, 1}, {4, ROW, "NN", -1, 3, 4, 9, 9, 9},
                                     {9, ROW, "NN", 2, 3, 4, 3, 3, 3},  {11, ROW, "TT", 2, 3, 4, 2, 3, 3},
                                     {14, ROW, "TN", 2, 3, 4, 2, 3, 2}, {9, COL, "NN", 0, 3, 4, 0, 4, 1},
                                     {2, COL, "RN", 2, 3, 4, 9, 9, 9}};
    for (blas_routine routine = BLAS_SGEMM; routine < GEMM_ROUTINES; ++routine) {
        for (int i = 0; i < COUNT(calls); ++i) {
            check_refused(CBLAS, routine, calls[i]);
            if (calls[i].order == COL) {
                check_refused(FORTRAN, routine, calls[i]);
            }
        }
    }
}

DROP_IN_TEST(a_bad_argument_goes_to_xerbla_with_its_position) {
    run_scenario(make_bad_calls, NULL, 0);
}

static void use_extensions(void) {
    const stand_in_state *next = load_next_blas(RTLD_GLOBAL);
    check_blas_product(FORTRAN, BLAS_ZGEMM, GEMM_COL_MAJOR, "rN", 4, 3, 2, 1);
    check_blas_product(CBLAS, BLAS_ZGEMM, GEMM_ROW_MAJOR, "TR", 4, 3, 2, 1);
    cblas_dgemm(GEMM_COL_MAJOR, GEMM_NO_TRANS, GEMM_NO_TRANS, 0, 0, 0, 1, NULL, 0, NULL, 0, 0, NULL, 0);
    CHECK(next->calls == 3 && complaint[0] == '\0');
}

DROP_IN_TEST(the_next_blas_judges_its_own_extensions) {
    run_scenario(use_extensions, WITH(EVERYTHING), 0);
}

/* MKL's cblas_xerbla takes its arguments in another order, so only the next BLAS knows how to call its own.
 */
static void leave_bad_calls_to_the_next_blas(void) {
    const stand_in_state *next = load_next_blas(RTLD_GLOBAL);
    const blas_int size = 4;
    const double one = 1;
    cblas_dgemm(GEMM_COL_MAJOR, GEMM_NO_TRANS, GEMM_NO_TRANS, size, size, size, 1, NULL, 3, NULL, size, 0,
                NULL, size);
    CHECK(next->cblas_calls == 1 && next->refused_calls == 1);
    dgemm_("n", "?", &size, &size, &size, &one, NULL, &size, NULL, &size, &one, NULL, &size);
    CHECK(next->refused_calls == 2 && strcmp(next->letters, "n?") == 0 && complaint[0] == '\0');
}

DROP_IN_TEST(a_next_blas_reports_bad_arguments_in_its_own_way) {
    run_scenario(leave_bad_calls_to_the_next_blas, WITH(EVERYTHING), 0);
}
