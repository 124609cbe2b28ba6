/* The right answers, found by searching a table of every 16-bit number. It shares no arithmetic with the
 * headers under test. Call it in the FPU's default mode. */
#ifndef CROSSGEMM_TEST_ORACLE_H
#define CROSSGEMM_TEST_ORACLE_H

#include "core/conversion.h"
#include "operations.h"

typedef struct {
    uint32_t bits[ROUNDING_COUNT];
} roundings;

/* The bits of infinity in F16 or BF16. */
int oracle_infinity(gemm_type type);
/* For bits from 0 to those of infinity, which stands for the power of two after the largest number. */
double oracle_magnitude(gemm_type type, int bits);

roundings oracle_convert(const conversion *c, uint64_t bits);
uint16_t oracle_bf16(bf16_operation operation, uint32_t pair);

#endif
