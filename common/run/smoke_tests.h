/* On a chip that the kernels have never run on, each product kernel must first get a small product exactly
 * right.
 *
 * All kernels of a type are tested together, before that type's first plan. So a plan never depends on which
 * calls came earlier. The tests have a stream of their own, and are no part of any capture. */
#ifndef CROSSGEMM_SMOKE_TESTS_H
#define CROSSGEMM_SMOKE_TESTS_H

#include "known_product.h"

#include <stdatomic.h>

enum { TESTED_TYPES = GEMM_TYPE_BF16 + 1, FAILURE_TEXT_BYTES = 640 };

/* One device's results. It starts zeroed. */
typedef struct smoke_tests {
    failed_kernels failed[TESTED_TYPES];
    atomic_bool is_tested[TESTED_TYPES], has_no_kernel[TESTED_TYPES];
    atomic_bool are_factors_tested[TESTED_TYPES];
    /* Each text repeats the one before it, so that a text never changes once it has been given out. */
    char texts[TESTED_TYPES][FAILURE_TEXT_BYTES], texts_of_factors[TESTED_TYPES][FAILURE_TEXT_BYTES];
    _Atomic(const char *) latest_text;
} smoke_tests;

static inline void require_smoke_tests(gemm_device *device, smoke_tests *results) {
    device->smoke_tests = results;
    device->failed = results->failed;
}

/* Runs the type's tests if they are still due. Gives GEMM_NOT_SUPPORTED if no kernel is left for this mode.
 * After any other failure, such as a want of memory, the next call tries again. */
gemm_status pass_smoke_tests(const gemm_device *device, gemm_type type, gemm_math math);

/* The same for the kernels of LU and Cholesky, after the type's products have passed. Those algorithms are in
 * a higher layer, so the caller gives the test. */
typedef gemm_status smoke_test(const known_product *x, failed_kernels *failed);
gemm_status pass_smoke_test_of_factors(const gemm_device *device, gemm_type type, smoke_test *test);

/* Names the kernels that have failed so far, or is NULL. */
static inline const char *failed_kernel_names(const gemm_device *device) {
    return device->smoke_tests != NULL ? device->smoke_tests->latest_text : NULL;
}

#endif
