/* An ordinary ScaLAPACK program, which knows nothing of crossgemm: it multiplies two distributed complex
 * matrices, and each rank checks its part. docs/cpu-blas.md says how to build it and run it on GPUs.
 * Usage: pzgemm [n [block size]] */
#include <complex.h>
#include <float.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

void Cblacs_pinfo(int *rank, int *ranks);
void Cblacs_get(int context, int what, int *value);
void Cblacs_gridinit(int *context, const char *order, int rows, int cols);
void Cblacs_gridinfo(int context, int *rows, int *cols, int *row, int *col);
void Cblacs_barrier(int context, const char *scope);
void Cigsum2d(int context, const char *scope, const char *topology, int m, int n, int *a, int lda, int row,
              int col);
void Cblacs_exit(int keep_mpi);
int numroc_(const int *n, const int *block, const int *process, const int *first, const int *processes);
void pzgemm_(const char *transa, const char *transb, const int *m, const int *n, const int *k,
             const double complex *alpha, const double complex *a, const int *ia, const int *ja,
             const int *desca, const double complex *b, const int *ib, const int *jb, const int *descb,
             const double complex *beta, double complex *c, const int *ic, const int *jc, const int *descc);

enum { A, B, C };
enum { CHECKED_LINES = 48 };

/* This rank's share of the rows, or of the columns. */
typedef struct {
    int process, processes, block, count;
} share;

static int global_index(share s, int local) {
    return (local / s.block * s.processes + s.process) * s.block + local % s.block;
}

/* A hash of the position, so that any rank can know any entry. */
static double complex entry(int matrix, int row, int col) {
    uint64_t bits = (uint64_t)matrix << 60 | (uint64_t)row << 30 | (uint64_t)col;
    double parts[2];
    for (int i = 0; i < 2; ++i) {
        bits = (bits + 1) * 6364136223846793005U;
        bits = (bits ^ bits >> 32) * 6364136223846793005U;
        parts[i] = (double)(bits >> 11) * 0x1p-52 - 1;
    }
    return parts[0] + parts[1] * I;
}

static double complex *local_part(int matrix, share rows, share cols) {
    double complex *part = malloc(((size_t)rows.count * (size_t)cols.count + 1) * sizeof *part);
    if (part == NULL) {
        fputs("not enough memory for the matrices\n", stderr);
        exit(EXIT_FAILURE);
    }
    for (int j = 0; j < cols.count; ++j) {
        for (int i = 0; i < rows.count; ++i) {
            part[(int64_t)j * rows.count + i] = entry(matrix, global_index(rows, i), global_index(cols, j));
        }
    }
    return part;
}

static int is_wrong(double complex computed, int n, int row, int col) {
    long double complex exact = entry(C, row, col);
    for (int l = 0; l < n; ++l) {
        exact += (long double complex)entry(A, row, l) * entry(B, l, col);
    }
    /* Each part is a sum of 2n + 1 terms below 1. */
    const double bound = (2.0 * n + 4) * (DBL_EPSILON / 2) * (2.0 * n + 1);
    return !(fabsl(creall(exact) - creal(computed)) <= bound &&
             fabsl(cimagl(exact) - cimag(computed)) <= bound);
}

static int count_wrong(const double complex *c, int n, share rows, share cols) {
    int wrong = 0;
    for (int j = cols.count - 1; j >= 0; j -= cols.count / CHECKED_LINES + 1) {
        for (int i = rows.count - 1; i >= 0; i -= rows.count / CHECKED_LINES + 1) {
            wrong +=
                is_wrong(c[(int64_t)j * rows.count + i], n, global_index(rows, i), global_index(cols, j));
        }
    }
    return wrong;
}

static double seconds_when_all_arrive(int grid) {
    Cblacs_barrier(grid, "All");
    struct timespec now;
    timespec_get(&now, TIME_UTC);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static int size_argument(int argc, char **argv, int index, int otherwise) {
    char *end = "";
    const long size = index < argc ? strtol(argv[index], &end, 10) : otherwise;
    if (*end != '\0' || size < 1 || size > 1000000) {
        fprintf(stderr, "\"%s\" must be a size from 1 to 1000000\n", argv[index]);
        exit(EXIT_FAILURE);
    }
    return (int)size;
}

static int squarest_grid(int ranks) {
    int rows = (int)sqrt(ranks);
    while (ranks % rows != 0) {
        --rows;
    }
    int grid;
    Cblacs_get(-1, 0, &grid);
    Cblacs_gridinit(&grid, "Row", rows, ranks / rows);
    return grid;
}

int main(int argc, char **argv) {
    const int n = size_argument(argc, argv, 1, 4096);
    const int block = size_argument(argc, argv, 2, 512);
    int rank;
    int ranks;
    Cblacs_pinfo(&rank, &ranks);
    const int grid = squarest_grid(ranks);
    share rows = {.block = block};
    share cols = {.block = block};
    Cblacs_gridinfo(grid, &rows.processes, &cols.processes, &rows.process, &cols.process);
    rows.count = numroc_(&n, &block, &rows.process, &(int){0}, &rows.processes);
    cols.count = numroc_(&n, &block, &cols.process, &(int){0}, &cols.processes);
    const int layout[9] = {1, grid, n, n, block, block, 0, 0, rows.count > 0 ? rows.count : 1};
    double complex *a = local_part(A, rows, cols);
    double complex *b = local_part(B, rows, cols);
    double complex *c = local_part(C, rows, cols);

    const double complex one = 1;
    const int first = 1;
    const double start = seconds_when_all_arrive(grid);
    pzgemm_("N", "N", &n, &n, &n, &one, a, &first, &first, layout, b, &first, &first, layout, &one, c, &first,
            &first, layout);
    const double seconds = seconds_when_all_arrive(grid) - start;

    int wrong = count_wrong(c, n, rows, cols);
    Cigsum2d(grid, "All", " ", 1, 1, &wrong, 1, -1, -1);
    if (rank == 0) {
        printf("pzgemm, n = %d, block %d, %d x %d ranks: %.3f s, %.1f GFLOP/s, %s\n", n, block,
               rows.processes, cols.processes, seconds, 8e-9 * n * n * n / seconds,
               wrong == 0 ? "right" : "WRONG");
    }
    free(a);
    free(b);
    free(c);
    Cblacs_exit(0);
    return wrong == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
