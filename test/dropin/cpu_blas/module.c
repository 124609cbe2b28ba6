/* An interpreter's module, which is linked to a BLAS of its own. */
#include "cpu_blas/blas.h"

GEMM_API void square(const double a[4], double c[4]);

void square(const double a[4], double c[4]) {
    const blas_int two = 2;
    const double one = 1;
    const double zero = 0;
    dgemm_("N", "N", &two, &two, &two, &one, a, &two, a, &two, &zero, c, &two);
}

GEMM_API int64_t factor_a_number(void);

int64_t factor_a_number(void) {
    const blas_int one = 1;
    blas_int pivot;
    blas_int info = -1;
    dgetrf_(&one, &one, &(double){2}, &one, &pivot, &info);
    return info;
}
