/* A Chebyshev filter, as in subspace iteration: it multiplies a narrow block by one Hermitian matrix again
 * and again, so it prepares that matrix. The matrix has known eigenvectors, by which the result is checked.
 * Usage: crossgemm-chebyshev [n] */
#include <complex.h>
#include <crossgemm.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { DEGREE = 20 };

static void check(gemm_status status) {
    if (status != GEMM_SUCCESS) {
        fprintf(stderr, "%s: %s\n", gemm_status_text(status), gemm_last_error());
        exit(EXIT_FAILURE);
    }
}

/* The eigenvectors are the plane waves: this is entry i of wave j. */
static double complex wave(int64_t n, int64_t i, int64_t j) {
    return cexp(2 * acos(-1) * I * (double)(i * j % n) / (double)n);
}

/* The filter damps the eigenvalues within [-1, 1], and amplifies the few below. They lie in no order. */
static double eigenvalue(int64_t j) {
    return -1.05 + 2.05 * fmod(0.6180339887498949 * (double)j * (double)j, 1);
}

/* H is circulant, so its first column gives the others. */
static void make_matrix(int64_t n, double complex *h) {
    for (int64_t i = 0; i < n; ++i) {
        h[i] = 0;
        for (int64_t j = 0; j < n; ++j) {
            h[i] += eigenvalue(j) * wave(n, i, j) / (double)n;
        }
    }
    for (int64_t i = n; i < n * n; ++i) {
        h[i] = h[(i % n - i / n + n) % n];
    }
}

/* Gives T(H) X for the Chebyshev polynomial T. It overwrites X and Y, and the result is one of them. */
static void *filter(int64_t n, int64_t width, const void *h, void *x, void *y) {
    gemm_product step = {.size = sizeof step,
                         .type = GEMM_TYPE_COMPLEX_F64,
                         .order = GEMM_COL_MAJOR,
                         .op_a = GEMM_NO_TRANS,
                         .op_b = GEMM_NO_TRANS,
                         .m = n,
                         .n = width,
                         .k = n,
                         .a = h,
                         .lda = n,
                         .ldb = n,
                         .ldc = n};
    gemm_operand *prepared;
    check(gemm_prepare(NULL, &step, GEMM_LEFT, &prepared));
    step.prepared_a = prepared;
    void *blocks[2] = {x, y};
    for (int degree = 1; degree <= DEGREE; ++degree) {
        /* T(1) X = H X, and then T(d) X = 2 H T(d - 1) X - T(d - 2) X. */
        const double complex alpha = degree == 1 ? 1 : 2;
        const double complex beta = degree == 1 ? 0 : -1;
        step.alpha = &alpha;
        step.beta = &beta;
        step.b = blocks[(degree - 1) % 2];
        step.c = blocks[degree % 2];
        check(gemm_multiply(NULL, &step));
    }
    gemm_release(prepared);
    return blocks[DEGREE % 2];
}

int main(int argc, char **argv) {
    char *rest = "";
    const int64_t usual = strcmp(gemm_backend(), "cpu") == 0 ? 512 : 4096;
    const int64_t n = argc > 1 ? strtoll(argv[1], &rest, 10) : usual;
    if (n < 16 || n > 100000 || *rest != '\0') {
        fprintf(stderr, "n = %s, must be a whole number from 16 to 100000\n", argv[1]);
        return EXIT_FAILURE;
    }
    const int64_t width = n / 16;
    const size_t matrix_bytes = (size_t)(n * n) * sizeof(double complex);
    const size_t block_bytes = (size_t)(n * width) * sizeof(double complex);
    void *h;
    void *x;
    void *y;
    check(gemm_malloc(NULL, &h, matrix_bytes));
    check(gemm_malloc(NULL, &x, block_bytes));
    check(gemm_malloc(NULL, &y, block_bytes));
    double complex *host = malloc(matrix_bytes);
    if (host == NULL) {
        perror("malloc");
        return EXIT_FAILURE;
    }
    make_matrix(n, host);
    check(gemm_copy(NULL, h, host, matrix_bytes));
    for (int64_t i = 0; i < n * width; ++i) {
        host[i] = wave(n, i % n, i / n);
    }
    check(gemm_copy(NULL, x, host, block_bytes));

    check(gemm_copy(NULL, host, filter(n, width, h, x, y), block_bytes));

    /* Each wave must come back times T of its eigenvalue. */
    double worst = 0;
    for (int64_t i = 0; i < n * width; ++i) {
        const double gain = creal(ccos(DEGREE * cacos(eigenvalue(i / n))));
        const double error = cabs(host[i] - gain * wave(n, i % n, i / n));
        worst = error > worst || isnan(error) ? error : worst;
    }
    printf("filter   degree %d, n = %lld, %lld vectors, method: %s\n", DEGREE, (long long)n, (long long)width,
           gemm_last_method(NULL));
    printf("error    %.1e\n", worst);

    free(host);
    check(gemm_free(NULL, h));
    check(gemm_free(NULL, x));
    check(gemm_free(NULL, y));
    return worst < 1e-9 ? EXIT_SUCCESS : EXIT_FAILURE;
}
