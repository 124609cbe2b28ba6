/* One routine of level 3 under test, checked as the plain product that it stands for.
 *
 * The device gets the arrays as the routine takes them, with NaN in all that it must not read. Afterwards the
 * fixture's images are those of the plain product. */
#ifndef CROSSGEMM_TEST_ROUTINE_FIXTURE_H
#define CROSSGEMM_TEST_ROUTINE_FIXTURE_H

#include "fixture.h"

/* The tests say for themselves what each routine is, as BLAS defines it. If they asked core/routines.h, a
 * wrong entry in its table would change the expected result too. */
static const gemm_routine level3_routines[] = {GEMM_ROUTINE_HERK,  GEMM_ROUTINE_SYRK, GEMM_ROUTINE_HER2K,
                                               GEMM_ROUTINE_SYR2K, GEMM_ROUTINE_HEMM, GEMM_ROUTINE_SYMM,
                                               GEMM_ROUTINE_TRMM,  GEMM_ROUTINE_TRSM};

static inline gemm_routine nth_routine(int n) {
    return level3_routines[n % COUNT(level3_routines)];
}

static inline bool is_her2k_or_syr2k(gemm_routine routine) {
    return routine == GEMM_ROUTINE_HER2K || routine == GEMM_ROUTINE_SYR2K;
}

static inline bool is_herk_or_her2k(gemm_routine routine) {
    return routine == GEMM_ROUTINE_HERK || routine == GEMM_ROUTINE_HER2K;
}

static inline bool is_trmm_or_trsm(gemm_routine routine) {
    return routine == GEMM_ROUTINE_TRMM || routine == GEMM_ROUTINE_TRSM;
}

/* These are the routines with a square factor. */
static inline bool takes_a_side(gemm_routine routine) {
    return routine == GEMM_ROUTINE_HEMM || routine == GEMM_ROUTINE_SYMM || is_trmm_or_trsm(routine);
}

/* The product gives the routine's arguments of the same names, and where the arrays are. Its scalars are
 * whole numbers. GEMM_ROUTINE_GEMM stands for a product whose B is its A, with the given op_b. */
typedef struct {
    product_case product;
    gemm_routine routine;
    gemm_fill uplo;
    gemm_side side;
    gemm_diag diag;
    bool out_of_place;
} routine_case;

typedef struct {
    routine_case given;
    fixture *product;
    gemm_product call;
    double plain_scalars[2][2];
    /* These are the product's operands that hold a square factor and the vectors that it acts on. */
    int square, vectors;
} routine_fixture;

/* Until the upload, a test may set entries of the product's A, and of its B if there is a square factor. For
 * TRSM the vectors are the unknowns, from which the upload makes the right-hand sides. */
routine_fixture *routine_create(routine_case given);
void routine_destroy(routine_fixture *r);

void routine_upload(routine_fixture *r);
/* This goes through the routine's own function, where that can express the call. */
gemm_status routine_call(const routine_fixture *r);
/* TRSM must be exact for whole numbers, and otherwise have substitution's backward error. */
void routine_verify(routine_fixture *r);

/* Upload, call, verify. */
void routine_check(routine_fixture *r);
void check_routine(routine_case given);

/* Draws everything but the sizes. The data is whole numbers. */
routine_case random_routine(random_source *source, gemm_type type, gemm_routine routine);

#endif
