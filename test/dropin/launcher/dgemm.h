#ifndef CROSSGEMM_TEST_RUN_DGEMM_H
#define CROSSGEMM_TEST_RUN_DGEMM_H

#define DGEMM_PARAMETERS                                                                                     \
    const char *transa, const char *transb, const int *m, const int *n, const int *k, const double *alpha,   \
        const double *a, const int *lda, const double *b, const int *ldb, const double *beta, double *c,     \
        const int *ldc

void dgemm_(DGEMM_PARAMETERS);

#endif
