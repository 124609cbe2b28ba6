// Division by a number that the host knows, as a multiplication (Granlund and Montgomery).
#ifndef CROSSGEMM_KERNELS_DIVISOR_H
#define CROSSGEMM_KERNELS_DIVISOR_H

#include <crossgemm/detail/element.h>

namespace gemm_detail {

// The dividend and the divisor must be below 2^31.
struct divisor {
    uint32_t value, magic, shift = 0;

    divisor() = default;
    explicit divisor(int64_t by) : value(uint32_t(by)) {
        while (uint32_t{1} << shift < value) {
            ++shift;
        }
        magic = uint32_t((((uint64_t{1} << shift) - value) << 32) / value + 1);
    }

    // Returns x % value, and leaves the quotient in `x`.
    GEMM_DEVICE uint32_t take_remainder(uint32_t &x) const {
        const uint32_t whole = x;
        x = (uint32_t(uint64_t{whole} * magic >> 32) + whole) >> shift;
        return whole - x * value;
    }
};

} // namespace gemm_detail

#endif
