/* Batches whose pointer tables are on the host. Small host matrices are gathered into one buffer and copied
 * many at a time. Device matrices stay where they are, and only their table is copied. */
#ifndef CROSSGEMM_GATHER_H
#define CROSSGEMM_GATHER_H

#include "operands.h"
#include "run/environment.h"

typedef enum { ENTRIES_ON_DEVICE, ENTRIES_ON_HOST, ENTRIES_ELSEWHERE } entry_place;

/* Whether gathering is faster than staging the products one at a time. */
bool suits_gathering(const gemm_problem *problem, const entry_place places[OPERAND_COUNT]);
gemm_status run_gathered(const call_environment *env, const gemm_problem *problem,
                         const entry_place places[OPERAND_COUNT]);

#endif
