/* Seeded random numbers that are the same on every platform. */
#ifndef CROSSGEMM_TESTBED_RANDOM_H
#define CROSSGEMM_TESTBED_RANDOM_H

#include <stdint.h>

typedef struct {
    uint64_t state;
} random_source;

uint64_t random_bits(random_source *source);
/* From `least` to `most`, both included. */
int64_t random_between(random_source *source, int64_t least, int64_t most);
int64_t random_log_uniform(random_source *source, int64_t most);
/* Strictly between 0 and 1. */
double random_uniform(random_source *source);
double random_normal(random_source *source);

#endif
