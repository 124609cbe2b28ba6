/* A BLAS of one dot product. It sums in order, so a tiny term between two large ones is lost. */
#include "dgemm.h"

void dgemm_(DGEMM_PARAMETERS) {
    *c = 0;
    for (int i = 0; i < *k; ++i) {
        *c += a[i] * b[i];
    }
}
