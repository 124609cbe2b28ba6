#ifndef CROSSGEMM_CPU_SCALAR_H
#define CROSSGEMM_CPU_SCALAR_H

#include "core/types.h"

/* The stream is this thread, so stream order is now. */
static inline gemm_scalar fetched(gemm_scalar scalar, gemm_type type) {
    return scalar.address != NULL ? scalar_at(type, scalar.address, scalar.form) : scalar;
}

#endif
