/* An ordinary LAPACK program, which knows nothing of crossgemm: it times the LU factorisation of a random
 * complex matrix, and checks it by solving a system. docs/cpu-blas.md says how to run it on a GPU.
 * Usage: zgetrf [n] */
#include <complex.h>
#include <float.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

void zgetrf_(const int *m, const int *n, double complex *a, const int *lda, int *pivots, int *info);
void zgetrs_(const char *trans, const int *n, const int *columns, const double complex *a, const int *lda,
             const int *pivots, double complex *b, const int *ldb, int *info, size_t trans_length);

/* The limit that LAPACK's own tests put on the scaled residual. */
enum { MOST_RESIDUAL = 30 };

static void *allocate(size_t count, size_t size) {
    void *memory = calloc(count, size);
    if (memory == NULL) {
        fputs("not enough memory for the matrix\n", stderr);
        exit(EXIT_FAILURE);
    }
    return memory;
}

static double seconds(void) {
    struct timespec now;
    timespec_get(&now, TIME_UTC);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static double next_part(uint64_t *state) {
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return (double)(*state >> 11) * 0x1p-52 - 1;
}

static double complex next_entry(uint64_t *state) {
    const double real = next_part(state);
    return real + next_part(state) * I;
}

static double magnitude(double complex z) {
    return fabs(creal(z)) + fabs(cimag(z));
}

/* |b - A x| / (n u |A| |x|) in the 1-norm, where b is all ones. A is drawn again, to save a copy. */
static double scaled_residual(int n, const double complex *x) {
    double complex *product = allocate((size_t)n, sizeof *product);
    uint64_t state = 1;
    double norm_a = 0;
    for (int j = 0; j < n; ++j) {
        double column = 0;
        for (int i = 0; i < n; ++i) {
            const double complex a = next_entry(&state);
            product[i] += a * x[j];
            column += magnitude(a);
        }
        norm_a = fmax(norm_a, column);
    }
    double norm_x = 0;
    double residual = 0;
    for (int i = 0; i < n; ++i) {
        norm_x += magnitude(x[i]);
        residual += magnitude(1 - product[i]);
    }
    free(product);
    return residual / (n * (DBL_EPSILON / 2) * norm_a * norm_x);
}

int main(int argc, char **argv) {
    char *end = "";
    const long asked = argc > 1 ? strtol(argv[1], &end, 10) : 12000;
    if (*end != '\0' || asked < 1 || asked > 1000000) {
        fprintf(stderr, "n = \"%s\", must be from 1 to 1000000\n", argv[1]);
        return EXIT_FAILURE;
    }
    const int n = (int)asked;
    double complex *a = allocate((size_t)n * (size_t)n, sizeof *a);
    double complex *x = allocate((size_t)n, sizeof *x);
    int *pivots = allocate((size_t)n, sizeof *pivots);
    uint64_t state = 1;
    for (int64_t i = 0; i < (int64_t)n * n; ++i) {
        a[i] = next_entry(&state);
    }
    for (int i = 0; i < n; ++i) {
        x[i] = 1;
    }

    int info;
    const double start = seconds();
    zgetrf_(&n, &n, a, &n, pivots, &info);
    const double taken = seconds() - start;

    if (info == 0) {
        zgetrs_("N", &n, &(int){1}, a, &n, pivots, x, &n, &info, 1);
    }
    const double residual = scaled_residual(n, x);
    const int right = info == 0 && residual < MOST_RESIDUAL;
    printf("zgetrf, n = %d: %.3f s, %.1f GFLOP/s, scaled residual %.2g, %s\n", n, taken,
           8e-9 / 3 * n * n * n / taken, residual, right ? "right" : "WRONG");
    free(a);
    free(x);
    free(pivots);
    return right ? EXIT_SUCCESS : EXIT_FAILURE;
}
