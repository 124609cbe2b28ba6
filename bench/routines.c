#include "routines.h"

#include "accuracy.h"
#include "core/error.h"
#include "core/routines.h"

#include <stdio.h>

const char *call_name(gemm_type type, gemm_routine routine) {
    static char names[GEMM_TYPE_F32 + 1][GEMM_ROUTINE_TRSM + 1][8];
    if (routine == GEMM_ROUTINE_GEMM) {
        return product_name(type);
    }
    snprintf(names[type][routine], sizeof names[type][routine], "%c%s", "zcds"[type], routine_name(routine));
    return names[type][routine];
}

gemm_status check_routine_row(const bench_row *row) {
    const char *name = call_name(row->type, row->routine);
    if (row->batch > 1 || row->tables || row->on_host || row->permuted || row->data->b_is_a) {
        return INVALID("%s takes no batch, tables, host memory, permutation or gram data", name);
    }
    if (!has_square_factor(row->routine)) {
        return row->m == row->n ? GEMM_SUCCESS : INVALID("%s needs m = n", name);
    }
    if (has_triangular_factor(row->routine) && beta_of(row) != 0) {
        return INVALID("%s has no beta", name);
    }
    return row->k == (row->is_right ? row->n : row->m)
               ? GEMM_SUCCESS
               : INVALID("%s needs k = m on the left, and k = n on the right", name);
}

static gemm_fill uplo_of(const bench_row *row) {
    return row->fill == GEMM_FULL ? GEMM_LOWER : row->fill;
}

bench_row plain_row(const bench_row *row) {
    bench_row plain = *row;
    if (has_square_factor(row->routine)) {
        const gemm_op op = has_triangular_factor(row->routine) ? row->op_a : GEMM_NO_TRANS;
        plain.op_a = row->is_right ? GEMM_NO_TRANS : op;
        plain.op_b = row->is_right ? op : GEMM_NO_TRANS;
        plain.fill = GEMM_FULL;
    } else if (row->routine != GEMM_ROUTINE_GEMM) {
        plain.op_b = row->op_a != GEMM_NO_TRANS                                 ? GEMM_NO_TRANS
                     : describe_routine(row->routine)->c.structure == HERMITIAN ? GEMM_CONJ_TRANS
                                                                                : GEMM_TRANS;
        plain.fill = uplo_of(row);
        plain.k *= describe_routine(row->routine)->products == 2 ? 2 : 1;
    }
    return plain;
}

/* Opposite entries need one number. A sum of four uniform ones is nearly normal, and is cheap to make. */
static double symmetric(const scalar_place *at, double normal) {
    random_source source = {
        (uint64_t)(2 * (max64(at->row, at->col) * at->k + min64(at->row, at->col)) + at->imaginary)};
    const uint64_t bits = random_bits(&source);
    const uint64_t other = random_bits(&source);
    return ((double)(int64_t)bits + (double)(int64_t)other + (double)(int64_t)(bits << 32) +
            (double)(int64_t)(other << 32)) *
           0x1p-63;
}

static double hermitian(const scalar_place *at, double normal) {
    return symmetric(at, normal) * (at->imaginary ? (at->row > at->col) - (at->row < at->col) : 1);
}

static double dominant_lower(const scalar_place *at, double normal) {
    return at->row < at->col ? 0
                             : normal + (at->row == at->col && !at->imaginary ? 2 * (double)at->k + 8 : 0);
}

static double dominant_upper(const scalar_place *at, double normal) {
    return dominant_lower(
        &(scalar_place){.imaginary = at->imaginary, .row = at->col, .col = at->row, .k = at->k}, normal);
}

const data_family *family_of(const bench_row *row, int operand) {
    static const data_family squares[2][2] = {{{.shape = symmetric}, {.shape = hermitian}},
                                              {{.shape = dominant_upper}, {.shape = dominant_lower}}};
    if (!has_square_factor(row->routine) || (operand == B) != row->is_right) {
        return row->data;
    }
    return has_triangular_factor(row->routine)
               ? &squares[1][(uplo_of(row) == GEMM_LOWER) != op_transposes(row->op_a)]
               : &squares[0][row->routine == GEMM_ROUTINE_HEMM];
}

gemm_product routine_call(const bench_row *row, const gemm_product *plain) {
    gemm_product x = *plain;
    x.routine = row->routine;
    x.op_a = row->op_a;
    x.fill = GEMM_FULL;
    x.uplo = uplo_of(row);
    x.k = row->k;
    if (has_square_factor(row->routine)) {
        x.side = row->is_right ? GEMM_RIGHT : GEMM_LEFT;
        x.diag = has_triangular_factor(row->routine) ? GEMM_NON_UNIT : 0;
        set_array(&x, A, array_of(plain, row->is_right ? B : A));
        set_array(&x, B, array_of(plain, row->routine == GEMM_ROUTINE_TRSM ? C : row->is_right ? A : B));
    }
    return x;
}
