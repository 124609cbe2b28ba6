/* LAPACK's routines, wherever they run. Every step with these matrices is exact. LAPACK's own testers try
 * ordinary ones on the device. */
#include "calls.h"
#include "core/types.h"

#include <complex.h>
#include <dlfcn.h>
#include <stdlib.h>

enum { N = 7, COLUMNS = 3, LD = 9, PADDING = 77 };

typedef struct {
    double complex at[N][N];
} matrix;

typedef struct {
    double numbers[2 * LD * N];
} array;

static const struct {
    __typeof__(zgetrf_) *getrf;
    __typeof__(zgetrs_) *getrs;
    __typeof__(zgesv_) *gesv;
    __typeof__(zpotrf_) *potrf;
    __typeof__(zpotrs_) *potrs, *posv;
} names[] = {[GEMM_TYPE_COMPLEX_F64] = {zgetrf_, zgetrs_, zgesv_, zpotrf_, zpotrs_, zposv_},
             [GEMM_TYPE_COMPLEX_F32] = {cgetrf, cgetrs, cgesv, cpotrf, cpotrs, cposv},
             [GEMM_TYPE_F64] = {DGETRF, DGETRS, DGESV, DPOTRF, DPOTRS, DPOSV},
             [GEMM_TYPE_F32] = {sgetrf_, sgetrs_, sgesv_, spotrf_, spotrs_, sposv_}};

static const blas_int order = N;
static const blas_int columns = COLUMNS;
static const blas_int ld = LD;
/* These swaps reverse the rows. */
static const blas_int swaps[N] = {7, 6, 5, 4, 5, 6, 7};

static gemm_type type;

static double complex small_number(int row, int col) {
    const double real = (row + 2 * col) % 3 - 1;
    const double imaginary = (row * col + row) % 3 - 1;
    return type_parts(type) == 2 ? real + imaginary * I : real;
}

#define MATRIX_OF(name, parameters, entry)                                                                   \
    static matrix name parameters {                                                                          \
        matrix made;                                                                                         \
        for (int i = 0; i < N * N; ++i) {                                                                    \
            const int row = i % N;                                                                           \
            const int col = i / N;                                                                           \
            made.at[row][col] = (entry);                                                                     \
        }                                                                                                    \
        return made;                                                                                         \
    }

static double complex dot(const matrix *x, const matrix *y, int row, int col) {
    double complex sum = 0;
    for (int i = 0; i < N; ++i) {
        sum += x->at[row][i] * y->at[i][col];
    }
    return sum;
}

// clang-format off
MATRIX_OF(lower, (void), row > col ? small_number(row, col) / 4 : row == col)
MATRIX_OF(upper, (void), row < col ? small_number(row, col) : row == col ? 2 << row % 2 : 0)
MATRIX_OF(solution, (void), small_number(row + 1, col) * (1 + col))
MATRIX_OF(product, (matrix x, matrix y), dot(&x, &y, row, col))
MATRIX_OF(transpose, (matrix x), x.at[col][row])
MATRIX_OF(adjoint, (matrix x), conj(x.at[col][row]))
MATRIX_OF(reversed, (matrix x), x.at[N - 1 - row][col])
/* The diagonal is that of the lower part if `diagonal` is 1, and that of the upper part if it is 0. */
MATRIX_OF(joined, (matrix below, matrix above, int diagonal), (row + diagonal > col ? below : above).at[row][col])
// clang-format on

static array stored(matrix x, int rows, int cols) {
    array to = {{0}};
    for (int i = 0; i < LD * N; ++i) {
        const double complex value = i % LD < rows && i / LD < cols ? x.at[i % LD][i / LD] : PADDING;
        for (int part = 0; part < type_parts(type); ++part) {
            store_scalar(type, &to, (int64_t)i * type_parts(type) + part,
                         part == 0 ? creal(value) : cimag(value));
        }
    }
    return to;
}

/* This compares values, since a zero may have either sign. */
static bool holds(const array *found, matrix x, int rows, int cols) {
    const array expected = stored(x, rows, cols);
    bool is_equal = true;
    for (int i = 0; i < LD * N * type_parts(type); ++i) {
        is_equal = is_equal && load_scalar(type, found, i) == load_scalar(type, &expected, i);
    }
    return is_equal;
}

static void check_lu(void) {
    const matrix whole = reversed(product(lower(), upper()));
    const matrix factors = joined(lower(), upper(), 0);
    blas_int pivots[N];
    blas_int info = -1;
    array a = stored(whole, N, N);
    array b = stored(product(whole, solution()), N, COLUMNS);
    names[type].gesv(&order, &columns, &a, &ld, pivots, &b, &ld, &info);
    CHECK(info == 0 && memcmp(pivots, swaps, sizeof swaps) == 0);
    CHECK(holds(&a, factors, N, N) && holds(&b, solution(), N, COLUMNS));
    const matrix with_op[] = {whole, transpose(whole), adjoint(whole)};
    for (int op = 0; op < COUNT(with_op); ++op) {
        b = stored(product(with_op[op], solution()), N, COLUMNS);
        info = -1;
        names[type].getrs(&"ntC"[op], &order, &columns, &a, &ld, pivots, &b, &ld, &info);
        CHECK(info == 0 && holds(&b, solution(), N, COLUMNS));
    }
    a = stored(whole, N, COLUMNS);
    names[type].getrf(&order, &columns, &a, &ld, pivots, &info);
    CHECK(info == 0 && holds(&a, factors, N, COLUMNS));
    a = stored(product(lower(), upper()), COLUMNS, N);
    names[type].getrf(&columns, &order, &a, &ld, pivots, &info);
    CHECK(info == 0 && holds(&a, factors, COLUMNS, N) && pivots[0] == 1 && pivots[COLUMNS - 1] == COLUMNS);
}

static void check_cholesky(void) {
    const matrix whole = product(adjoint(upper()), upper());
    const matrix factors[] = {joined(adjoint(upper()), whole, 1), joined(whole, upper(), 0)};
    for (int i = 0; i < COUNT(factors); ++i) {
        blas_int infos[] = {-1, -1, -1};
        array a = stored(whole, N, N);
        array b = stored(product(whole, solution()), N, COLUMNS);
        array other_a = a;
        array other_b = b;
        names[type].posv(&"lU"[i], &order, &columns, &a, &ld, &b, &ld, &infos[0]);
        CHECK(holds(&a, factors[i], N, N) && holds(&b, solution(), N, COLUMNS));
        names[type].potrf(&"Lu"[i], &order, &other_a, &ld, &infos[1]);
        names[type].potrs(&"LU"[i], &order, &columns, &other_a, &ld, &other_b, &ld, &infos[2]);
        CHECK(holds(&other_a, factors[i], N, N) && holds(&other_b, solution(), N, COLUMNS));
        CHECK((infos[0] | infos[1] | infos[2]) == 0);
    }
}

/* A driver solves nothing then. */
static void check_singular_matrices(void) {
    matrix u = upper();
    u.at[4][4] = 0;
    blas_int pivots[N];
    blas_int info;
    array a = stored(u, N, N);
    array b = stored(solution(), N, COLUMNS);
    names[type].gesv(&order, &columns, &a, &ld, pivots, &b, &ld, &info);
    CHECK(info == 5 && holds(&a, u, N, N));
    a = stored(product(adjoint(u), u), N, N);
    names[type].posv("L", &order, &columns, &a, &ld, &b, &ld, &info);
    CHECK(info == 5 && holds(&b, solution(), N, COLUMNS));
}

static void check_every_type(void) {
    for (int i = 0; i < COUNT(names); ++i) {
        type = (gemm_type)i;
        check_lu();
        check_cholesky();
        check_singular_matrices();
    }
}

DROP_IN_TEST(lapack_runs_on_the_device) {
    require_device();
    const char *report = run_scenario(check_every_type, WITH(EVERYTHING, REPORT), 0);
    CHECK(occurrences(report, "getrf_: 4 on the device") == 4 &&
          occurrences(report, "getrs_: 4 on the device") == 4);
    CHECK(occurrences(report, "potrf_: 5 on the device") == 4 &&
          occurrences(report, "potrs_: 4 on the device") == 4);
    CHECK(occurrences(report, "built-in loop") == 0 && occurrences(report, "trsm_") == 0);
}

DROP_IN_TEST(without_a_next_lapack_the_blas_does_the_work) {
    const char *report = run_scenario(check_every_type, WITH(REPORT), 0);
    CHECK(occurrences(report, "getrf_: 4 in the built-in loop") == 4 && occurrences(report, "trsm_: ") == 4);
}

DROP_IN_TEST(the_reproducible_mode_takes_only_the_blas_calls_inside_lapack) {
    require_device();
    const char *report = run_scenario(check_every_type, WITH(REPORT, "CROSSGEMM_MATH", "reproducible"), 0);
    CHECK(occurrences(report, "getrf_: 4 in the built-in loop") == 4);
    CHECK(occurrences(report, "gemm_: 16 on the device") == 4 &&
          occurrences(report, "getrf_ was passed on") == 0);
}

/* The stand-in's routines only set the info, to a number that says which was called. */
static blas_int solve_one_equation(blas_int n, blas_int nrhs) {
    double a = 2;
    double b = 6;
    blas_int pivot;
    blas_int info;
    dgesv_(&n, &nrhs, &a, &n, &pivot, &b, &n, &info);
    return info;
}

static void use_a_next_lapack(void) {
    const stand_in_state *next = load_next_blas(RTLD_GLOBAL);
    spy.idle = true;
    CHECK(solve_one_equation(1400, 1) == STAND_IN_GESV && spy.device_queries == 0);
    CHECK(solve_one_equation(1500, 1) == STAND_IN_GETRS && spy.calls == 1);
    CHECK(solve_one_equation(1500, 200) == 0 && spy.calls == 3);
    CHECK(solve_one_equation(200, 100000) == STAND_IN_GETRF && spy.calls == 3);
    spy.failure = GEMM_OUT_OF_MEMORY;
    CHECK(solve_one_equation(1500, 1) == STAND_IN_GETRF && spy.calls == 4);
    CHECK(solve_one_equation(-1, 1) == STAND_IN_GESV && next->calls == 0);
}

DROP_IN_TEST(a_driver_is_split_only_if_a_part_is_large) {
    require_device();
    const char *report = run_scenario(use_a_next_lapack, WITH(REPORT), 0);
    CHECK_SAYS(report, "dgetrf_: 2 on the device (4.5 GFLOP), 3 in the next BLAS");
    CHECK_SAYS(report, "dgetrs_: 1 on the device (0.9 GFLOP), 2 in the next BLAS");
}

static void use_a_lapack_with_wider_integers(void) {
    void *module = dlopen((const char *[]){MODULES}[1], RTLD_NOW | RTLD_LOCAL);
    CHECK_THAT(module != NULL, "%s", dlerror());
    const int64_t info = (__extension__(int64_t(*)(void)) dlsym(module, "factor_a_number"))();
    CHECK(info == (sizeof(blas_int) == sizeof info ? 0 : STAND_IN_GETRF));
}

DROP_IN_TEST(a_lapack_with_other_integers_keeps_its_calls) {
    require_device();
    run_scenario(use_a_lapack_with_wider_integers, WITH(EVERYTHING), 0);
}

static void lose_the_matrix(void) {
    spy.failure = GEMM_DEVICE_ERROR;
    spy.spoils_c = true;
    solve_one_equation(1, 1);
}

DROP_IN_TEST(a_factorisation_that_fails_half_way_ends_the_program) {
    require_device();
    CHECK_SAYS(run_scenario(lose_the_matrix, WITH(EVERYTHING), 1), "dgetrf_ cannot be completed");
}

static void make_bad_lapack_calls(void) {
    blas_int info;
    CHECK(solve_one_equation(1, -1) == -2 && strcmp(last_complaint(), "DGESV  2") == 0);
    zgetrs_("R", &order, &order, NULL, &ld, NULL, NULL, &ld, &info);
    CHECK(info == -1 && strcmp(last_complaint(), "ZGETRS 1") == 0);
    sgetrf_(&order, &columns, NULL, &columns, NULL, &info);
    CHECK(info == -4 && strcmp(last_complaint(), "SGETRF 4") == 0);
    cposv_("U", &order, &columns, NULL, &ld, NULL, &columns, &info);
    CHECK(info == -7 && strcmp(last_complaint(), "CPOSV  7") == 0);
}

DROP_IN_TEST(a_bad_argument_of_lapack_sets_the_info_and_goes_to_xerbla) {
    run_scenario(make_bad_lapack_calls, NULL, 0);
}
