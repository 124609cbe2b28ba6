/* A plain cache-blocked product in the data's own precision. */
#include "core/epilogue.h"
#include "core/error.h"
#include "core/subproblem.h"
#include "reproducible.h"
#include "run/backend.h"
#include "scalar.h"

#include <fenv.h>
#include <stdlib.h>

/* The real or the imaginary part of a tile, column-major, with zeros beyond the matrix. */
typedef union {
    double f64[TILE][TILE];
    float f32[TILE][TILE];
} real_tile;

/* The scratch space is on the heap, since it may be larger than a thread's stack. */
typedef struct {
    tile_sums sums;
    union {
        struct {
            real_tile partial[2], a[2], b[2];
        };
        reproducible_scratch reproducible;
    };
} tile_scratch;

static void pack(real_tile parts[2], gemm_type type, gemm_matrix from, int64_t rows, int64_t cols) {
    const int count = type_parts(type);
    for (int part = 0; part < count; ++part) {
        const double sign = part == 1 && from.conjugated ? -1 : 1;
        for (int64_t col = 0; col < cols; ++col) {
            for (int64_t row = 0; row < TILE; ++row) {
                const int64_t index = from.transposed ? row * from.ld + col : col * from.ld + row;
                const double value =
                    row < rows ? sign * load_scalar(type, from.data, index * count + part) : 0;
                store_scalar(result_type(type), &parts[part], col * TILE + row, value);
            }
        }
    }
}

static void add_product(real_tile *restrict sums, int sign, const real_tile *restrict a,
                        const real_tile *restrict b, const gemm_problem *tile) {
    for (int64_t col = 0; col < tile->n; ++col) {
        for (int64_t l = 0; l < tile->k; ++l) {
            if (scalar_size(tile->type) == 8) {
                for (int row = 0; row < TILE; ++row) {
                    sums->f64[col][row] += a->f64[l][row] * (sign * b->f64[col][l]);
                }
            } else {
                for (int row = 0; row < TILE; ++row) {
                    sums->f32[col][row] += a->f32[l][row] * ((float)sign * b->f32[col][l]);
                }
            }
        }
    }
}

static void write_tile(const gemm_problem *tile, tile_sums sums) {
    const gemm_type type = result_type(tile->type);
    const int parts = type_parts(type);
    const gemm_scalar alpha = fetched(tile->alpha, type);
    const gemm_scalar beta = fetched(tile->beta, type);
    const bool reads_c = epilogue_reads_c(beta.value);
    for (int64_t col = 0; col < tile->n; ++col) {
        const row_range rows = filled_rows(tile->fill, tile->m, col);
        for (int64_t row = rows.first; row < rows.end; ++row) {
            const int64_t index = (col * tile->c.ld + row) * parts;
            double sum[2] = {0};
            double old[2] = {0};
            for (int part = 0; part < parts; ++part) {
                sum[part] = sums[col][row][part];
                old[part] = reads_c ? load_scalar(type, tile->c.data, index + part) : 0;
            }
            apply_alpha(alpha.value, beta.value, epilogue_uses_sums(alpha.value), parts, sum);
            if (reads_c) {
                add_beta_c(beta.value, parts, old, sum);
            }
            for (int part = 0; part < parts; ++part) {
                store_scalar(type, (void *)tile->c.data, index + part, sum[part]);
            }
        }
    }
}

static void floating_point_sums(const gemm_problem *tile, tile_scratch *scratch) {
    const int parts = type_parts(tile->type);
    real_tile *partial = memset(scratch->partial, 0, sizeof scratch->partial);
    real_tile *a = scratch->a;
    real_tile *b = scratch->b;
    for (int64_t first = 0; first < tile->k; first += TILE) {
        const gemm_problem step =
            subproblem(tile, (problem_extent){.k = first}, (problem_extent){TILE, TILE, TILE, 1});
        pack(a, step.type, step.a, step.m, step.k);
        pack(b, step.type, step.b, step.k, step.n);
        for (int i = 0; i < parts; ++i) {
            for (int j = 0; j < parts; ++j) {
                add_product(&partial[i ^ j], i & j ? -1 : 1, &a[i], &b[j], &step);
            }
        }
    }
    for (int64_t col = 0; col < tile->n; ++col) {
        for (int64_t i = 0; i < tile->m * parts; ++i) {
            scratch->sums[col][i / parts][i % parts] =
                load_scalar(result_type(tile->type), &partial[i % parts], col * TILE + i / parts);
        }
    }
}

static void multiply_tile(const gemm_problem *whole, const gemm_plan *plan, problem_extent at,
                          tile_scratch *scratch) {
    const gemm_problem tile = subproblem(whole, at, (problem_extent){TILE, TILE, whole->k, 1});
    if (plan->reproducible_bits > 0) {
        reproducible_sums(&tile, plan->reproducible_bits, &scratch->reproducible, scratch->sums);
    } else {
        floating_point_sums(&tile, scratch);
    }
    write_tile(&tile, scratch->sums);
}

static void multiply_batch(const gemm_problem *problem, const gemm_plan *plan, tile_scratch *scratch) {
    for (int64_t index = 0; index < problem->batch; ++index) {
        const gemm_problem member = batch_member(problem, index);
        for (int64_t col = 0; col < problem->n; col += TILE) {
            for (int64_t row = 0; row < problem->m; row += TILE) {
                if (fill_covers(problem->fill, row, col)) {
                    multiply_tile(&member, plan, (problem_extent){row, col, 0, 0}, scratch);
                }
            }
        }
    }
}

gemm_status backend_encode(const gemm_problem *problem, const prepared_encoding *encoding, void *stream) {
    return FAIL(GEMM_NOT_SUPPORTED, "the cpu backend has no integer path to encode an operand for");
}

gemm_status backend_multiply(const gemm_problem *problem, const gemm_plan *plan, void *workspace,
                             void *stream, outcome_receipt *receipt) {
    tile_scratch *scratch = malloc(sizeof *scratch);
    if (scratch == NULL) {
        return FAIL(GEMM_OUT_OF_MEMORY, "no host memory for a tile of the product");
    }
    if (plan->reproducible_bits == 0) {
        multiply_batch(problem, plan, scratch);
    } else {
        /* A GPU always rounds to nearest and keeps subnormals, and the same bits need the same here. */
        fenv_t callers;
        fegetenv(&callers);
        fesetenv(FE_DFL_ENV);
        multiply_batch(problem, plan, scratch);
        fesetenv(&callers);
    }
    free(scratch);
    return GEMM_SUCCESS;
}

gemm_status backend_multiply_group(const gemm_problem *const *problems, int64_t count,
                                   const gemm_device *device, void *workspace, void *stream) {
    return FAIL(GEMM_DEVICE_ERROR, "the planner chose a kernel for the cpu backend");
}
