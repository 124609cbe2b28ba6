/* A library that plays cuSOLVER and rocSOLVER. Its routines only note their arguments in the handle.
 *
 * A string says what is in each slot of a routine's arguments. */
#ifndef CROSSGEMM_TEST_SOLVER_STAND_IN_H
#define CROSSGEMM_TEST_SOLVER_STAND_IN_H

#include "../gpu_blas/stand_in.h"

// clang-format off
/* h handle    n the matrix's order    r right-hand sides    x op    u triangle    a b arrays
 * 1 2 their leading dimensions    p pivots    P wide pivots    i info    t T types    0 anything else
 * X takes a name, its slots, and its type's letter, which is X if an argument gives the type. */
#define CUSOLVER_TYPE(X, letter)                                        \
    X(cusolverDn##letter##getrf, "hnna10pi", letter)                    \
    X(cusolverDn##letter##getrs, "hxnra1pb2i", letter)                  \
    X(cusolverDn##letter##potrf, "huna100i", letter)                    \
    X(cusolverDn##letter##potrs, "hunra1b2i", letter)
#define CUSOLVER_NAMES(Y)                                               \
    CUSOLVER_TYPE(Y, S) CUSOLVER_TYPE(Y, D) CUSOLVER_TYPE(Y, C) CUSOLVER_TYPE(Y, Z) \
    Y(cusolverDnXgetrf, "h0nnta1PT0000i", X)                            \
    Y(cusolverDnXgetrs, "h0xnrta1PTb2i", X)                             \
    Y(cusolverDnXpotrf, "h0unta1T0000i", X)                             \
    Y(cusolverDnXpotrs, "h0unrta1Tb2i", X)
#define ROCSOLVER_TYPE(X, letter)                                       \
    X(rocsolver_##letter##getrf, "hnna1pi", letter)                     \
    X(rocsolver_##letter##getrs, "hxnra1pb2", letter)                   \
    X(rocsolver_##letter##potrf, "huna1i", letter)                      \
    X(rocsolver_##letter##potrs, "hunra1b2", letter)
#define ROCSOLVER_NAMES(X) ROCSOLVER_TYPE(X, s) ROCSOLVER_TYPE(X, d) ROCSOLVER_TYPE(X, c) ROCSOLVER_TYPE(X, z)
// clang-format on

#endif
