// The moduli and everything derived from them, computed by the compiler.
#ifndef CROSSGEMM_KERNELS_INTEGER_MODULI_H
#define CROSSGEMM_KERNELS_INTEGER_MODULI_H

#include "core/integer_layout.h"
#include <crossgemm/detail/element.h>
#include <math.h>

namespace gemm_detail {

constexpr int complex_moduli[INTEGER_MOST_MODULI] = COMPLEX_MODULI;
constexpr int real_moduli[INTEGER_MOST_MODULI] = REAL_MODULI;

// A large integer is a sum of limbs times powers of 2^40. The limbs are whole numbers of at most 2^39 held in
// doubles, so that every sum of 20 of them times a residue is exact.
constexpr int limb_bits = 40, most_limbs = 4, most_words = 3;
// The rebuild adds this bias to every sum or difference of two residues, to make it positive.
constexpr int residue_bias = 256;
// It reads that integer's bits as a double: a multiple of 2^-1074. With weights scaled by 2^960, the limbs
// then count in units of 2^-114.
constexpr int limb_unit_exponent = -114;
constexpr double weight_factor = 0x1p960, limb_unit = 0x1p-114;

// Adding this to a float below 2^22 rounds it to an integer, which the sum's low bits then hold.
constexpr float float_rounder = 0x1.8p23F;

struct modulus {
    int32_t p;
    int32_t reciprocal, shift; // 2^(32 + shift) / p
    float inverse;
    int32_t short_steps;    // reduce_small serves for sums of unsigned residues over this many steps of k.
    float unsigned_rounder; // With this, reduce_small adds (p - 1) / 2 to its byte.
    uint32_t weights[2][most_words]; // Their signed bytes are 256^i, and j 256^i, modulo p.
};

// The Chinese remainder theorem's constants for moduli whose product is P. Modulo each complex one, j^2 = -1.
struct crt_system {
    double product;
    double inverse; // 1 / (P limb_unit)
    int words;      // A scaled input, which is below sqrt(P / 2), fits this many 32-bit words.
    int limbs;      // P fits this many limbs.
    double product_limbs[most_limbs];
    // By modulus p and part: weight_factor times the multiple of P / p that is 1 modulo p, or for complex
    // data 1 / 2 and 1 / (2 j).
    double weights[INTEGER_MOST_MODULI][2][most_limbs];
    double first_limbs[2][most_limbs]; // Sums start here, which takes the bias out again.
    // The same weights for integer arithmetic: each limb's lower and upper half, without the factor.
    int32_t half_limbs[INTEGER_MOST_MODULI][2][most_limbs][2];
};

struct moduli_tables {
    modulus moduli[INTEGER_MOST_MODULI];
    crt_system systems[INTEGER_MOST_MODULI]; // Entry i is for the first i + 1 moduli.
};

// Gives `target` / `factor` modulo p.
constexpr int modular_quotient(int target, int factor, int p) {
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
    modulus made = {p, 0, 0, 1.0F / float(p), 0, float_rounder, {}};
    while (4 << made.shift < p) {
        ++made.shift;
    }
    made.reciprocal = int32_t(((int64_t{1} << (32 + made.shift)) + p / 2) / p);
    // reduce_small's roundings move x - q p by under |x| 2^-23. Unless p is 256, it must still fit int8.
    const int64_t largest_sum = p == 256 ? int64_t{1} << 29 : ((256 - p) << 22) - 1024;
    made.short_steps =
        int32_t((largest_sum < p << 21 ? largest_sum : p << 21) / ((p - 1) * (p - 1) * INTEGER_TILE));
    for (int extra = 0; p % 2 == 1 && (extra * p + p / 2) % 256 != 0; ++extra) {
        made.unsigned_rounder += 1;
    }
    for (int part = 0; part < 2; ++part) {
        for (int i = 0, weight = part == 0 ? 1 : j; i < 4 * most_words; ++i, weight = weight * 256 % p) {
            made.weights[part][i / 4] |= uint32_t((2 * weight < p ? weight : weight - p) & 0xFF)
                                         << (i % 4 * 8);
        }
    }
    return made;
}

// Gives the limbs of `factor` times the first `count` moduli, other than the one at `skipped`.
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

constexpr GEMM_HOST_DEVICE int limbs_for(double product) {
    return product < 0x1p78 ? 2 : product < 0x1p118 ? 3 : 4;
}

constexpr GEMM_HOST_DEVICE int most_moduli_in(bool complex, int limbs) {
    constexpr int moduli[2][INTEGER_MOST_MODULI] = {REAL_MODULI, COMPLEX_MODULI};
    int count = 0;
    for (double product = moduli[complex][0]; limbs_for(product) <= limbs;
         product *= moduli[complex][count]) {
        ++count;
    }
    return count;
}

constexpr crt_system make_system(bool complex, int count) {
    const int *moduli = complex ? complex_moduli : real_moduli;
    crt_system made = {};
    made.product = 1;
    for (int i = 0; i < count; ++i) {
        const int p = moduli[i];
        made.product *= p;
        int others = 1;
        for (int other = 0; other < count; ++other) {
            others = other == i ? others : others * moduli[other] % p;
        }
        make_limbs(made.weights[i][0], modular_quotient(1, complex ? 2 * others : others, p), moduli, count,
                   i);
        if (complex) {
            make_limbs(made.weights[i][1], modular_quotient(1, 2 * root_of_minus_one(p) * others, p), moduli,
                       count, i);
        }
    }
    for (int i = 0; i < count * 2 * most_limbs; ++i) {
        double &weight = made.weights[i / most_limbs / 2][i / most_limbs % 2][i % most_limbs];
        made.first_limbs[i / most_limbs % 2][i % most_limbs] -= residue_bias * weight * limb_unit;
        constexpr int64_t half_base = int64_t{1} << limb_bits / 2;
        int32_t(&halves)[2] = made.half_limbs[i / most_limbs / 2][i / most_limbs % 2][i % most_limbs];
        halves[0] = int32_t(((int64_t(weight) + half_base / 2) & (half_base - 1)) - half_base / 2);
        halves[1] = int32_t((int64_t(weight) - halves[0]) / half_base);
        weight *= weight_factor;
    }
    made.inverse = 1 / (made.product * limb_unit);
    // Signed bytes reach a little under half of a word's range.
    made.words = made.product < 0.98 * 0x1p63 ? 1 : made.product < 0.98 * 0x1p127 ? 2 : 3;
    made.limbs = limbs_for(made.product);
    make_limbs(made.product_limbs, 1, moduli, count, -1);
    for (double &limb : made.product_limbs) {
        limb *= limb_unit;
    }
    return made;
}

// Whether reduce_sum's result fits a signed byte for every sum that it may be given.
constexpr bool reciprocals_suffice(const moduli_tables &tables) {
    for (const modulus &m : tables.moduli) {
        const int64_t exact = int64_t{1} << (32 + m.shift), error = int64_t{m.reciprocal} * m.p - exact;
        const int64_t largest_sum = int64_t{INTEGER_MOST_K} * (m.p - 1) * (m.p - 1) + 128;
        if (largest_sum > INT32_MAX ||
            2 * (error < 0 ? -error : error) * largest_sum >= (m.p == 256 ? 1 : 256 - m.p) * exact) {
            return false;
        }
    }
    return true;
}

// Whether an int32 holds every sum of half limbs times sums or differences of two residues.
constexpr bool half_limbs_suffice(const moduli_tables &tables) {
    for (const crt_system &system : tables.systems) {
        for (int i = 0; i < 2 * most_limbs * 2; ++i) {
            int64_t largest_sum = 0;
            for (const auto &of_modulus : system.half_limbs) {
                const int64_t half = of_modulus[i / 2 / most_limbs][i / 2 % most_limbs][i % 2];
                largest_sum += residue_bias * (half < 0 ? -half : half);
            }
            if (largest_sum > INT32_MAX) {
                return false;
            }
        }
    }
    return true;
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

// Gives x modulo p as a signed byte, for any sum of INTEGER_MOST_K products of residues and one residue more.
GEMM_DEVICE int32_t reduce_sum(int32_t x, const modulus &p) {
    const auto high = int32_t((int64_t{x} * p.reciprocal + (int64_t{1} << (31 + p.shift))) >> 32);
    return x - (high >> p.shift) * p.p;
}

// A cheaper x modulo p for small sums. Only the result's low byte is right, and it is centred if |x| < 2^20.
GEMM_DEVICE uint32_t reduce_small(int32_t x, const modulus &p, float with_rounder = float_rounder) {
    return uint32_t(x) - gemm_detail_f32_bits(fmaf(float(x), p.inverse, with_rounder)) * uint32_t(p.p);
}

} // namespace gemm_detail

#endif
