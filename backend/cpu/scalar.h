#ifndef CROSSGEMM_CPU_SCALAR_H
#define CROSSGEMM_CPU_SCALAR_H

#include "core/types.h"

/* Reads a stream-ordered scalar. Every call is synchronous here, so its value is ready. */
static inline gemm_scalar fetched(gemm_scalar scalar, gemm_type type) {
    return scalar.address != NULL ? scalar_at(type, scalar.address, scalar.form) : scalar;
}

#endif
