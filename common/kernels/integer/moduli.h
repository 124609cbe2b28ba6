// The moduli and everything derived from them, computed by the compiler.
#ifndef CROSSGEMM_KERNELS_INTEGER_MODULI_H
#define CROSSGEMM_KERNELS_INTEGER_MODULI_H

#include "core/integer_layout.h"
#include <crossgemm/detail/element.h>

namespace gemm_detail {

constexpr int complex_moduli[INTEGER_MOST_MODULI] = COMPLEX_MODULI;
constexpr int real_moduli[INTEGER_MOST_MODULI] = REAL_MODULI;

// A large integer is a sum of limbs times powers of 2^40. The limbs are whole numbers of at most 2^39 held in
// doubles, so that every sum of 20 of them times a residue is exact.
constexpr int limb_bits = 40, most_limbs = 4, most_words = 3;

struct modulus {
    int32_t p;
    int32_t reciprocal, shift; // 2^(32 + shift) / p
    float inverse;
    uint32_t weights[2][most_words]; // Their signed bytes are 256^i, and j 256^i, modulo p.
};

// For one count of moduli, whose product is P. Modulo each complex one, j^2 = -1.
struct remainder_system {
    double product, inverse;
    int words; // A scaled input, which is below sqrt(P / 2), has this many.
    int limbs; // P has this many.
    double product_limbs[most_limbs];
    // The multiple of P / p that is 1 modulo p; for complex data, 1 / 2 and 1 / (2 j).
    double weights[INTEGER_MOST_MODULI][2][most_limbs];
};

struct moduli_tables {
    modulus moduli[INTEGER_MOST_MODULI];
    remainder_system systems[INTEGER_MOST_MODULI]; // The first is for one modulus.
};

// The x for which x * factor is `target` modulo p.
constexpr int divided(int target, int factor, int p) {
    int x = 0;
    while (x * factor % p != target) {
        ++x;
    }
    return x;
}

constexpr int root_of_minus_one(int p) {
    int j = 0;
    while (j * j % p != p - 1) {
        ++j;
    }
    return j;
}

constexpr modulus make_modulus(int p, int j) {
    modulus made = {p, 0, 0, 1.0F / float(p), {}};
    while (4 << made.shift < p) {
        ++made.shift;
    }
    made.reciprocal = int32_t(((int64_t{1} << (32 + made.shift)) + p / 2) / p);
    for (int part = 0; part < 2; ++part) {
        for (int i = 0, weight = part == 0 ? 1 : j; i < 4 * most_words; ++i, weight = weight * 256 % p) {
            made.weights[part][i / 4] |= uint32_t((2 * weight < p ? weight : weight - p) & 0xFF)
                                         << (i % 4 * 8);
        }
    }
    return made;
}

// The limbs of `factor` times the first `count` moduli, less the one at `skipped`.
constexpr void make_limbs(double (&limbs)[most_limbs], int factor, const int *moduli, int count,
                          int skipped) {
    constexpr int64_t base = int64_t{1} << limb_bits;
    int64_t digits[most_limbs] = {factor};
    for (int i = 0; i < count; ++i) {
        int64_t carry = 0;
        for (int64_t &digit : digits) {
            carry += digit * (i == skipped ? 1 : moduli[i]);
            digit = ((carry + base / 2) & (base - 1)) - base / 2;
            carry = (carry - digit) / base;
        }
    }
    for (int i = 0; i < most_limbs; ++i) {
        limbs[i] = double(digits[i]);
    }
}

constexpr remainder_system make_system(bool complex, int count) {
    const int *moduli = complex ? complex_moduli : real_moduli;
    remainder_system made = {};
    made.product = 1;
    for (int i = 0; i < count; ++i) {
        const int p = moduli[i];
        made.product *= p;
        int others = 1;
        for (int other = 0; other < count; ++other) {
            others = other == i ? others : others * moduli[other] % p;
        }
        make_limbs(made.weights[i][0], divided(1, complex ? 2 * others : others, p), moduli, count, i);
        if (complex) {
            make_limbs(made.weights[i][1], divided(1, 2 * root_of_minus_one(p) * others, p), moduli, count,
                       i);
        }
    }
    made.inverse = 1 / made.product;
    // Signed bytes reach a little under half of a word's range.
    made.words = made.product < 0.98 * 0x1p63 ? 1 : made.product < 0.98 * 0x1p127 ? 2 : 3;
    made.limbs = made.product < 0x1p78 ? 2 : made.product < 0x1p118 ? 3 : 4;
    make_limbs(made.product_limbs, 1, moduli, count, -1);
    return made;
}

constexpr moduli_tables make_tables(bool complex, int most) {
    moduli_tables made = {};
    for (int i = 0; i < INTEGER_MOST_MODULI; ++i) {
        made.moduli[i] = complex ? make_modulus(complex_moduli[i], root_of_minus_one(complex_moduli[i]))
                                 : make_modulus(real_moduli[i], 0);
    }
    for (int i = 0; i < most; ++i) {
        made.systems[i] = make_system(complex, i + 1);
    }
    return made;
}

// x modulo p, centred, for |x| up to 2^16 products of centred residues and one residue more. The quotient is
// exact, because the reciprocal's error moves x / p by less than its least distance from a half, 1 / (2 p).
GEMM_DEVICE int32_t reduce_sum(int32_t x, const modulus &p) {
    const auto high = int32_t((int64_t{x} * p.reciprocal + (int64_t{1} << (31 + p.shift))) >> 32);
    return x - (high >> p.shift) * p.p;
}

// The same for |x| below 2^20, in the low byte only. Adding 1.5 * 2^23 leaves the quotient in the low bits.
GEMM_DEVICE uint32_t reduce_small(int32_t x, const modulus &p) {
    return uint32_t(x) - gemm_detail_f32_bits(float(x) * p.inverse + 0x1.8p23F) * uint32_t(p.p);
}

} // namespace gemm_detail

#endif
