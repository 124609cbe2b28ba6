/* A problem's three arrays, by number. */
#ifndef CROSSGEMM_OPERANDS_H
#define CROSSGEMM_OPERANDS_H

#include "core/problem.h"

enum { OPERAND_A, OPERAND_B, OPERAND_C, OPERAND_COUNT };

/* When k is 0, only C is used. */
static inline int first_operand(const gemm_problem *p) {
    return p->k > 0 ? OPERAND_A : OPERAND_C;
}

static inline gemm_matrix *operand_of(gemm_problem *p, int operand) {
    return operand == OPERAND_A ? &p->a : operand == OPERAND_B ? &p->b : &p->c;
}

#endif
