/* The benchmark's check of LU, Cholesky and their solves must tell a wrong result from a right one. */
#include "core/routines.h"
#include "harness.h"
#include "linear_system.h"

#include <math.h>

enum { SIDE = 40 };

static const gemm_routine routines[] = {GEMM_ROUTINE_GETRF, GEMM_ROUTINE_POTRF, GEMM_ROUTINE_GETRS,
                                        GEMM_ROUTINE_POTRS};

static void compute(gemm_routine routine, operands *x) {
    workload work = default_workload(GEMM_TYPE_COMPLEX_F64);
    work.routine = routine;
    work.m = work.n = work.k = SIDE;
    CHECK_OK(create_linear_system(&work, x));
    CHECK_OK(restore_input(x));
    CHECK_OK(gemm_multiply(NULL, &x->call));
}

static bool passes(const operands *x) {
    sample_error error;
    CHECK_OK(check_linear_system(x, &error));
    return error.within_bound;
}

TEST(the_check_of_a_linear_system_finds_one_wrong_entry) {
    for (int i = 0; i < COUNT(routines); ++i) {
        operands x;
        compute(routines[i], &x);
        CHECK(passes(&x));
        double *last = (double *)x.call.c + (ptrdiff_t)2 * (SIDE * SIDE - 1);
        *last += 1e-9;
        CHECK_THAT(!passes(&x), "a small error in %s passed", describe_routine(routines[i])->name);
        *last = NAN;
        CHECK(!passes(&x));
        *last = INFINITY;
        CHECK(!passes(&x));
        release_operands(&x);
    }
}

TEST(the_check_of_lu_finds_a_wrong_pivot) {
    operands x;
    compute(GEMM_ROUTINE_GETRF, &x);
    int32_t *first = x.call.pivots;
    *first = *first % SIDE + 1;
    CHECK(!passes(&x));
    *first = SIDE + 1;
    CHECK(!passes(&x));
    release_operands(&x);
}
