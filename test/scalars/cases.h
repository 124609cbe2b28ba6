/* The inputs that every run of the suite covers, with the oracle's answers. */
#ifndef CROSSGEMM_TEST_CASES_H
#define CROSSGEMM_TEST_CASES_H

#include <crossgemm.h>

#ifdef __cplusplus
extern "C" {
#endif

#include "oracle.h"

typedef struct {
    const conversion *conversion;
    int64_t count;
    void *inputs; /* an array of the source type */
    roundings *expected;
} conversion_cases;

/* Every 16-bit input. For wider types, both sides of every rounding boundary, the ends of the range and a
 * seeded sample. They last as long as the process. */
const conversion_cases *cases_of_conversion(int row);
/* `results` is an array of the destination type. */
void check_converted(const conversion_cases *cases, gemm_rounding rounding, const void *results);

enum { BF16_CASES = 1 << 19 };

typedef struct {
    uint32_t pairs[BF16_CASES];
    uint16_t expected[BF16_OPERATIONS][BF16_CASES];
} operator_cases;

/* Every pair of edge values, every number with itself and its opposite, and a seeded sample. */
const operator_cases *cases_of_operators(void);
void check_operated(bf16_operation operation, const uint16_t *results);

#ifdef __cplusplus
}
#endif

#endif
