// The kernels that only gemm_prepare uses. Its operand is side 0 of a job that has no other.
#ifndef CROSSGEMM_KERNELS_INTEGER_PREPARE_H
#define CROSSGEMM_KERNELS_INTEGER_PREPARE_H

#include "encode.h"
#include "job.h"

namespace gemm_detail {

// An operand that no level proves by itself gets this one. A product cannot refine its scales later, so too
// low a level would send tiles to the native kernel, while too high a one only costs moduli.
constexpr int unproved_level = 3;

// What would have come true only above the fixed level never does.
GEMM_DEVICE int reached_by(int level, int fixed_level) {
    return level <= fixed_level ? level : INTEGER_LEVELS;
}

// Planes have one scale, so this fixes the operand's level, gives every level that one's scales and errors,
// and forbids the lower ones, whose moduli could not hold the sums. The grid has one block.
template <class T>
GEMM_KERNEL(integer_threads, 1)
void fix_level(const GEMM_GRID_CONSTANT integer_job job) {
    await_earlier_kernels();
    const encoded_operand &x = job.operands[0];
    const operand_findings found = *x.findings;
    const int proved = proved_level(found);
    const int level = larger(int(found.least_level), proved < INTEGER_LEVELS ? proved : unproved_level);
    barrier();
    for (int vector = int(threadIdx.x); vector < x.vectors; vector += integer_threads) {
        vector_scaling &scaling = x.scalings[vector];
        const rounding_bound bound = scaling.bounds[level];
        const int32_t exponent = scaling.exponents[level];
        GEMM_UNROLL
        for (int other = 0; other < INTEGER_LEVELS; ++other) {
            scaling.bounds[other] = bound;
            scaling.exponents[other] = exponent;
        }
        scaling.balanced_level = int8_t(reached_by(scaling.balanced_level, level));
        scaling.exact_level = int8_t(reached_by(scaling.exact_level, level));
    }
    if (threadIdx.x == 0) {
        x.findings->least_level = uint32_t(level);
        x.findings->balanced_level = uint32_t(reached_by(int(found.balanced_level), level));
        x.findings->exact_level = uint32_t(reached_by(int(found.exact_level), level));
        // The encoding that follows writes every modulus, and every step of k.
        job.choice->moduli = job.least_moduli + (job.certifies ? INTEGER_LEVELS - 1 : 0);
        job.choice->level = level;
    }
}

template <class T>
GEMM_KERNEL(integer_threads, 4)
void encode_all_bounds(const GEMM_GRID_CONSTANT operand_set set) {
    await_earlier_kernels();
    encode_magnitudes<T>(set, false, true);
}

} // namespace gemm_detail

#endif
