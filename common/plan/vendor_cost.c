#include "vendor_cost.h"

#include "core/routines.h"

#include <math.h>

static bool has_reduced_precision(gemm_type type, bool allows_tf32) {
    return scalar_size(type) == 2 || (allows_tf32 && scalar_size(type) == 4);
}

vendor_family vendor_family_of(const gemm_product *call, bool allows_tf32) {
    const routine_description *routine = describe_routine(call->routine);
    /* cuBLAS solves for a few columns one by one, with a much shorter chain of steps. */
    const bool has_few_columns = call->side != GEMM_RIGHT && call->n <= 4;
    if (is_factorisation(call->routine)) {
        /* Nearly all the time of such a matrix is in panels that do not fit the registers. */
        const bool is_tall = call->m > 32768 && call->n < 2048;
        return !routine->has_pivots ? VENDOR_POTRF : is_tall ? VENDOR_TALL_GETRF : VENDOR_GETRF;
    }
    if (takes_factors(call->routine)) {
        return has_few_columns ? VENDOR_VECTOR_SOLVE : routine->has_pivots ? VENDOR_GETRS : VENDOR_POTRS;
    }
    if (routine->c_must_be_b && (call->batch > 1 || (call->flags & GEMM_POINTER_TABLES) != 0)) {
        return VENDOR_BATCHED_TRSM;
    }
    if (routine->c_must_be_b) {
        return has_few_columns ? VENDOR_VECTOR_TRSM : VENDOR_TRSM;
    }
    if (has_square_factor(call->routine)) {
        return has_triangular_factor(call->routine) ? VENDOR_TRMM : VENDOR_SYMMETRIC;
    }
    if (is_rank_update(call->routine) || call->fill != GEMM_FULL) {
        return routine->products == 2 ? VENDOR_RANK_2K : VENDOR_RANK_K;
    }
    if (call->m == 1 || call->n == 1) {
        return VENDOR_VECTOR_PRODUCT;
    }
    if (call->k == 1 && !has_reduced_precision(call->type, allows_tf32)) {
        return VENDOR_OUTER_PRODUCT;
    }
    return has_reduced_precision(call->type, allows_tf32) ? VENDOR_REDUCED_PRODUCT : VENDOR_PRODUCT;
}

/* cuBLAS multiplies f32 data with plain fused multiply-adds. */
static double peak_rate(gemm_type type, bool allows_tf32, const device_rates *rates) {
    if (has_reduced_precision(type, allows_tf32)) {
        return scalar_size(type) == 2 ? rates->f16 : rates->tf32;
    }
    return scalar_size(type) == 8 ? rates->f64 : rates->fma;
}

/* Counts what must be read and written at least once. An operand that a batch shares counts once. */
static double bytes_moved(const gemm_product *call, bool reads_c) {
    const gemm_product x = plain_product_of(call);
    const double batch = (double)x.batch;
    const bool has_tables = (x.flags & GEMM_POINTER_TABLES) != 0;
    const double a = (double)x.m * (double)x.k * (has_tables || x.stride_a != 0 ? batch : 1);
    const double b = (double)x.k * (double)x.n * (has_tables || x.stride_b != 0 ? batch : 1);
    const double c = (double)x.m * (double)x.n * batch * (x.fill == GEMM_FULL ? 1 : 0.5);
    return (a + (has_b(call->routine) ? b : 0)) * (double)element_size(x.type) +
           c * (1 + reads_c) * (double)element_size(result_type(x.type));
}

double vendor_seconds(const vendor_costs *costs, const gemm_product *call, bool reads_c, bool allows_tf32,
                      const device_rates *rates) {
    const gemm_product x = with_all_sizes(*call);
    const double m = (double)x.m;
    const double n = (double)x.n;
    const double k = (double)(is_factorisation(x.routine) ? min64(x.m, x.n) : x.k);
    const bool is_product = x.routine == GEMM_ROUTINE_GEMM && x.fill == GEMM_FULL;
    const double padding = hypot(1, costs->tile / m) * hypot(1, costs->tile / n);
    const bool is_aligned =
        (x.lda | (has_b(x.routine) ? x.ldb : 0) | x.ldc) % 16 * element_size(x.type) % 16 == 0;
    const double arithmetic = operations_of(&x) / 2 * padding * (1 + costs->fixed_k / k) *
                              (is_aligned ? 1 : costs->unaligned_factor) /
                              (costs->peak_share * peak_rate(x.type, allows_tf32 && m > 1 && n > 1, rates));
    const double memory = costs->memory_factor * bytes_moved(call, reads_c) / rates->bytes;
    /* Only the products have split-k. */
    double serial_steps = is_product ? sqrt(k) : k;
    /* Without divisions, cuBLAS's chain of steps shortens more than ours, except in complex f64. */
    if (x.routine == GEMM_ROUTINE_TRSM && x.diag == GEMM_UNIT && x.batch == 1 &&
        x.type != GEMM_TYPE_COMPLEX_F64) {
        serial_steps *= 0.65;
    }
    return MICROSECOND * (costs->start_us + costs->serial_us * serial_steps) + hypot(arithmetic, memory);
}
