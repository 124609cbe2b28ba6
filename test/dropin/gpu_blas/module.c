/* A framework's module, which is linked to one version of one vendor's BLAS. */
#include "stand_in.h"

#include <stdlib.h>
#include <string.h>

#pragma GCC visibility push(default)

#ifndef IS_ROCBLAS
#include "lt_api.h"

__typeof__(cublasLtMatmul) call_matmul;

int call_matmul(MATMUL_PARAMETERS) {
    /* A tail call would hide this module from the drop-in. */
    const volatile int status = cublasLtMatmul(MATMUL_ARGUMENTS);
    return status;
}
#endif

#define DECLARE_TWINS(name, slots, type) any_gemm name, name##_64;
OWN_NAMES(DECLARE_TWINS)

int call_by_name(const char *name, const int64_t slots[SLOTS]);

#define ENTRY(name, slots, type) {#name, name}, {#name "_64", name##_64},
#define SLOT_OF_ARRAY(index) slots[index]

int call_by_name(const char *name, const int64_t slots[SLOTS]) {
    static const struct {
        const char *name;
        any_gemm *function;
    } entries[] = {OWN_NAMES(ENTRY)};
    for (size_t i = 0; i < sizeof entries / sizeof *entries; ++i) {
        if (strcmp(entries[i].name, name) == 0) {
            return entries[i].function(ALL_SLOTS(SLOT_OF_ARRAY));
        }
    }
    abort();
}
