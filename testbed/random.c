#include "random.h"

#include <math.h>

/* SplitMix64 (Steele, Lea and Flood, 2014). */
uint64_t random_bits(random_source *source) {
    source->state += 0x9E3779B97F4A7C15U;
    uint64_t x = source->state;
    x = (x ^ (x >> 30)) * 0xBF58476D1CE4E5B9U;
    x = (x ^ (x >> 27)) * 0x94D049BB133111EBU;
    return x ^ (x >> 31);
}

int64_t random_between(random_source *source, int64_t least, int64_t most) {
    return least + (int64_t)(random_bits(source) % (uint64_t)(most - least + 1));
}

int64_t random_log_uniform(random_source *source, int64_t most) {
    return (int64_t)pow((double)most + 1, random_uniform(source));
}

double random_uniform(random_source *source) {
    return ((double)(random_bits(source) >> 12) + 0.5) * 0x1p-52;
}

double random_normal(random_source *source) {
    const double radius = sqrt(-2 * log(random_uniform(source)));
    return radius * cos(2 * M_PI * random_uniform(source));
}
