/* The smoke test of LU and Cholesky: matrices whose factors are known, and which every step gets exactly. */
#ifndef CROSSGEMM_KNOWN_FACTORS_H
#define CROSSGEMM_KNOWN_FACTORS_H

#include "run/smoke_tests.h"

smoke_test test_known_factors;

#endif
