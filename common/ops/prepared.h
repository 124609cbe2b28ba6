/* Encoding an operand once, and handing that to later calls. */
#ifndef CROSSGEMM_OPS_PREPARED_H
#define CROSSGEMM_OPS_PREPARED_H

#include "call.h"
#include "run/prepared_memory.h"

typedef struct {
    prepared_memory *memory; /* It is NULL if nothing is held, and calls then ignore the operand. */
    prepared_encoding encoding;
    /* Native tiles and repairs read a general matrix, so a square factor is also held with both triangles. */
    matrix_view expanded;
} prepared_operand;

/* Side 0 is the caller's a, and side 1 its b. Where an encoding cannot help or does not fit, none is made. */
gemm_status prepare_operand(const call_environment *env, const normalised_call *call, int side,
                            prepared_operand *operand);
void release_operand(const prepared_operand *operand);

/* Changes the call and its settings to use whichever operands can help. They have been checked against the
 * call, and either may be NULL. Unless the call `will_run`, nothing is enqueued or waited for. */
gemm_status use_prepared(call_environment *env, normalised_call *call,
                         const prepared_operand *const operands[2], bool will_run);

#endif
