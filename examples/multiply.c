/* Multiplies two random complex matrices on the device, and prints the speed and the error.
 * Usage: crossgemm-example [n] */
#include <complex.h>
#include <crossgemm.h>
#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static const double complex one = 1;
static const double complex zero = 0;

static void check(gemm_status status) {
    if (status != GEMM_SUCCESS) {
        fprintf(stderr, "%s: %s\n", gemm_status_text(status), gemm_last_error());
        exit(EXIT_FAILURE);
    }
}

static double seconds(void) {
    struct timespec now;
    timespec_get(&now, TIME_UTC);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static double next_random(void) {
    static uint64_t state = 1;
    state = state * 6364136223846793005U + 1442695040888963407U;
    return (double)(state >> 11) * 0x1p-52 - 1;
}

/* The largest error on C's diagonal, in units of u S: the unit roundoff times the sum of the magnitudes of
 * the products. The library promises at most 2n + 4. */
static double diagonal_error(int64_t n, const double complex *a, const double complex *b,
                             const double complex *c) {
    long double worst = 0;
    for (int64_t i = 0; i < n; ++i) {
        long double exact[2];
        long double sums[2];
        check(gemm_reference(GEMM_TYPE_COMPLEX_F64, GEMM_COL_MAJOR, GEMM_NO_TRANS, GEMM_NO_TRANS, 1, 1, n,
                             &one, a + i, n, b + i * n, n, &zero, NULL, n, exact, sums));
        for (int part = 0; part < 2; ++part) {
            const double computed = part == 0 ? creal(c[i * n + i]) : cimag(c[i * n + i]);
            const long double error = fabsl(computed - exact[part]) / sums[part];
            worst = error > worst || isnan(error) ? error : worst;
        }
    }
    return (double)worst / (DBL_EPSILON / 2);
}

int main(int argc, char **argv) {
    char *rest = "";
    const int64_t n = argc > 1                             ? strtoll(argv[1], &rest, 10)
                      : strcmp(gemm_backend(), "cpu") == 0 ? 512
                                                           : 4096;
    if (n < 1 || n > 1000000 || *rest != '\0') {
        fprintf(stderr, "n = %s, must be a whole number from 1 to 1000000\n", argv[1]);
        return EXIT_FAILURE;
    }
    const char *device;
    check(gemm_device_description(-1, &device));

    const size_t bytes = (size_t)(n * n) * sizeof(double complex);
    void *a;
    void *b;
    void *c;
    check(gemm_malloc(NULL, &a, bytes));
    check(gemm_malloc(NULL, &b, bytes));
    check(gemm_malloc(NULL, &c, bytes));
    double complex *host = malloc(3 * bytes);
    if (host == NULL) {
        perror("malloc");
        return EXIT_FAILURE;
    }
    for (int64_t i = 0; i < 2 * n * n; ++i) {
        const double re = next_random();
        host[i] = re + next_random() * I;
    }
    check(gemm_copy(NULL, a, host, bytes));
    check(gemm_copy(NULL, b, host + n * n, bytes));

    /* The first call loads the kernel, and is not counted. */
    double start = 0;
    int calls = -1;
    do {
        check(gemm_complex_f64(NULL, GEMM_COL_MAJOR, GEMM_NO_TRANS, GEMM_NO_TRANS, n, n, n, &one, a, n, b, n,
                               &zero, c, n));
        check(gemm_synchronize(NULL));
        start = ++calls == 0 ? seconds() : start;
    } while (calls == 0 || seconds() - start < 0.3);
    const double time = (seconds() - start) / calls;

    check(gemm_copy(NULL, host + 2 * n * n, c, bytes));
    const double error = diagonal_error(n, host, host + n * n, host + 2 * n * n);
    printf("device   %s\n", device);
    printf("product  complex f64, n = %lld, method: %s\n", (long long)n, gemm_last_method(NULL));
    printf("speed    %.3f ms, %.1f GFLOP/s\n", 1e3 * time, 8e-9 * pow((double)n, 3) / time);
    printf("error    %.2f u S (the bound is %lld)\n", error, 2 * (long long)n + 4);

    free(host);
    check(gemm_free(NULL, a));
    check(gemm_free(NULL, b));
    check(gemm_free(NULL, c));
    return error <= 2 * (double)n + 4 ? EXIT_SUCCESS : EXIT_FAILURE;
}
