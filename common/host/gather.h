/* Batches whose tables are on the host: many small host matrices travel together, and device matrices stay
 * where they are while their tables travel. */
#ifndef CROSSGEMM_GATHER_H
#define CROSSGEMM_GATHER_H

#include "operands.h"
#include "run/environment.h"

typedef enum { ENTRIES_ON_DEVICE, ENTRIES_ON_HOST, ENTRIES_ELSEWHERE } entry_place;

/* Otherwise the products are better staged one at a time. */
bool suits_gathering(const gemm_problem *problem, const entry_place places[OPERAND_COUNT]);
gemm_status run_gathered(const call_environment *env, const gemm_problem *problem,
                         const entry_place places[OPERAND_COUNT]);

#endif
