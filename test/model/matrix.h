/* Executes a matrix instruction, once every lane has brought its operands. */
#ifndef CROSSGEMM_MODEL_MATRIX_H
#define CROSSGEMM_MODEL_MATRIX_H

#include "layouts.h"

#ifdef __cplusplus
extern "C" {
#endif

void model_multiply(matrix_opcode opcode, void *d, const void *a, const void *b);

#ifdef __cplusplus
}
#endif

#endif
