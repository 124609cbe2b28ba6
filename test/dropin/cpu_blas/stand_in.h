/* A library that plays the next BLAS. It has Fortran's four products and other complex f64 routines, and a
 * cblas_dgemm that calls dgemm_ by name, as Netlib's does. It also has LAPACK's real f64 LU, which computes
 * nothing. */
#ifndef CROSSGEMM_TEST_STAND_IN_H
#define CROSSGEMM_TEST_STAND_IN_H

#include <stdatomic.h>
#include <stdbool.h>

/* Unless the matrix is empty, these are the infos of its LAPACK routines. */
enum { STAND_IN_GETRF = 100, STAND_IN_GETRS, STAND_IN_GESV };

/* Exported as `stand_in`. */
typedef struct {
    atomic_int calls, cblas_calls, refused_calls;
    char letters[3]; /* These are the last refused call's. */
    bool idle;       /* counts, and computes nothing */
} stand_in_state;

#endif
