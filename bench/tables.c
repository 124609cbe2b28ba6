#include "tables.h"

#include "arrays.h"
#include "core/error.h"
#include "core/types.h"

#include <stdlib.h>

gemm_status use_host_tables(gemm_product *call, void **tables) {
    const char **entries = *tables = malloc((size_t)(OPERANDS * call->batch) * sizeof *entries);
    if (entries == NULL) {
        return FAIL(GEMM_OUT_OF_MEMORY, "no host memory for the tables");
    }
    for (int operand = A; operand < OPERANDS; ++operand, entries += call->batch) {
        const call_array array = array_of(call, operand);
        const int64_t size = element_size(operand == C ? result_type(call->type) : call->type);
        for (int64_t i = 0; i < call->batch; ++i) {
            entries[i] = (const char *)array.data + i * array.stride * size;
        }
        set_array(call, operand, (call_array){entries, array.ld, 0});
    }
    call->flags = GEMM_POINTER_TABLES;
    return GEMM_SUCCESS;
}
