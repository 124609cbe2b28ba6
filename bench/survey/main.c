#include "core/error.h"
#include "survey.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char usage[] =
    "crossgemm-survey time CALLS > TIMES\n"
    "    Times each call of a crossgemm-bench CSV file in the vendor's BLAS, and then in crossgemm.\n"
    "crossgemm-survey fit CALLS TIMES...\n"
    "    Fits the estimate of the vendor's time, and prints common/plan/cublas_costs.c. Each file of\n"
    "    times may be from another card.\n";

int main(int argc, char **argv) {
    const bool times = argc == 3 && strcmp(argv[1], "time") == 0;
    if (!times && (argc < 4 || strcmp(argv[1], "fit") != 0)) {
        fputs(usage, stderr);
        return EXIT_FAILURE;
    }
    bench_row *rows = NULL;
    int count = 0;
    gemm_status status = read_csv(argv[2], default_row(), &rows, &count);
    if (status == GEMM_SUCCESS) {
        status = times ? time_calls(rows, count) : fit_vendor_costs(rows, count, argv + 3, argc - 3);
    }
    free(rows);
    if (status != GEMM_SUCCESS) {
        fprintf(stderr, "crossgemm-survey: %s\n", gemm_last_error());
    }
    return status == GEMM_SUCCESS ? EXIT_SUCCESS : EXIT_FAILURE;
}
