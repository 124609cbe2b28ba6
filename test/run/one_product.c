/* Multiplies 1.001 by 1 with a preloaded dgemm_, and prints the result in the user's format for numbers. */
#include <dlfcn.h>
#include <locale.h>
#include <stdio.h>

typedef void fortran_dgemm(const char *transa, const char *transb, const int *m, const int *n, const int *k,
                           const double *alpha, const double *a, const int *lda, const double *b,
                           const int *ldb, const double *beta, double *c, const int *ldc,
                           size_t transa_length, size_t transb_length);

int main(void) {
    setlocale(LC_NUMERIC, "");
    fortran_dgemm *dgemm = __extension__(fortran_dgemm *) dlsym(dlopen(NULL, RTLD_NOW), "dgemm_");
    if (dgemm == NULL) {
        return 1;
    }
    const int size = 1;
    const double one = 1;
    double c;
    dgemm("N", "N", &size, &size, &size, &one, &(double){1.001}, &size, &one, &size, &(double){0}, &c, &size,
          1, 1);
    printf("%.3f\n", c);
    return 0;
}
