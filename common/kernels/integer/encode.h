// From the operands to int8 planes: small magnitudes for the certificate's lower bound, and residues.
#ifndef CROSSGEMM_KERNELS_INTEGER_ENCODE_H
#define CROSSGEMM_KERNELS_INTEGER_ENCODE_H

#include "job.h"

namespace gemm_detail {

GEMM_DEVICE void store_bytes(uintptr_t address, const uint32_t (&x)[8]) {
    store_global(address,
                 packet<uint32_t, 2>{{low_bytes(x[0], x[1], x[2], x[3]), low_bytes(x[4], x[5], x[6], x[7])}});
}

// Calls `encode(reader, scaling, step, values)` for this thread's share of both factors.
template <class T, class Encode>
GEMM_DEVICE void for_each_share(const integer_job &job, Encode encode) {
    using reader = vector_reader<T>;
    const auto groups = uint32_t(reader::groups(job.p));
    for (uint32_t item = blockIdx.x; item < groups * uint32_t(job.steps); item += gridDim.x) {
        const reader from(job.p, item % groups);
        const int step = int(item / groups);
        if (from.present) {
            double values[reader::share][reader::parts];
            from.read(values, job.first_k + int64_t{step} * INTEGER_TILE, job.end_k);
            // The planes of a vector with a NaN or an infinity may hold anything: its tiles go native.
            if (job.scalings[from.index].usable != 0) {
                encode(from, job.scalings[from.index], step, values);
            }
        }
    }
}

// Magnitudes, rounded down and clamped. For complex data the planes are |re| + |im| and |re| - |im|.
template <class T>
GEMM_KERNEL(integer_threads, 4)
void encode_bounds(const GEMM_GRID_CONSTANT integer_job job) {
    using reader = vector_reader<T>;
    for_each_share<T>(
        job, [&](const reader &from, const vector_scaling &scaling, int step, const auto &values) {
            const power_of_two in_units(-scaling.unit);
            const auto floored = [&](double x) {
                constexpr double most = reader::parts == 2 ? 63 : 127;
                const double units = in_units(magnitude(x));
                return uint32_t(units < most ? units : most);
            };
            uint32_t sums[reader::share], differences[reader::share];
            GEMM_UNROLL
            for (int i = 0; i < reader::share; ++i) {
                const uint32_t re = floored(values[i][0]),
                               im = reader::parts == 2 ? floored(values[i][reader::parts - 1]) : 0;
                sums[i] = re + im;
                differences[i] = re - im;
            }
            store_bytes(from.target(job, 0, step), sums);
            if (reader::parts == 2) {
                store_bytes(from.target(job, 1, step), differences);
            }
        });
}

// Adding this to a number below 2^51 rounds it to an integer, which the sum's low bits then hold.
constexpr double rounder = 0x1.8p52;

GEMM_DEVICE int64_t rounded_integer(double with_rounder) {
    return int64_t(gemm_detail_f64_bits(with_rounder) - 0x4338000000000000U);
}

// The integer nearest to x, as signed digits in base 256. Adding 128 to every digit makes it an ordinary
// byte.
template <int Words>
GEMM_DEVICE void to_digits(uint32_t (&words)[Words], double x) {
    constexpr uint32_t bias = 0x80808080U;
    if constexpr (Words == 1) {
        words[0] = (uint32_t(rounded_integer(x + rounder)) + bias) ^ bias;
    } else {
        const double high = x * 0x1p-32 + rounder;
        const int64_t low = rounded_integer(x - (high - rounder) * 0x1p32 + rounder) + bias;
        const uint64_t upper = uint64_t(rounded_integer(high) + (low >> 32)) + (uint64_t{bias} << 32 | bias);
        words[0] = uint32_t(low) ^ bias;
        GEMM_UNROLL
        for (int i = 1; i < Words; ++i) {
            words[i] = uint32_t(upper >> 32 * (i - 1)) ^ bias;
        }
    }
}

// For complex data a modulus has two planes: re + j im and re - j im.
template <class T, int Words>
GEMM_DEVICE void encode_residues_in(const integer_job &job, const moduli_tables &tables,
                                    const integer_choice &choice) {
    using reader = vector_reader<T>;
    constexpr int share = reader::share, parts = reader::parts;
    const int count = choice.moduli, level = choice.level;
    for_each_share<T>(job,
                      [&](const reader &from, const vector_scaling &scaling, int step, const auto &values) {
                          const power_of_two scale(scaling.exponents[level]);
                          uint32_t digits[share][parts][Words];
                          GEMM_UNROLL
                          for (int i = 0; i < share * parts; ++i) {
                              to_digits(digits[i / parts][i % parts], scale(values[i / parts][i % parts]));
                          }
                          uintptr_t to = from.target(job, 0, step);
                          const uintptr_t plane_bytes = from.target(job, 1, step) - to;
                          GEMM_NO_UNROLL
                          for (int index = 0; index < count; ++index) {
                              const modulus p = tables.moduli[index];
                              uint32_t residues[parts][share];
                              GEMM_UNROLL
                              for (int i = 0; i < share; ++i) {
                                  int32_t re = 0;
                                  GEMM_UNROLL
                                  for (int w = 0; w < Words; ++w) {
                                      re = dot4(digits[i][0][w], p.weights[0][w], re);
                                  }
                                  int32_t sum = re;
                                  if constexpr (parts == 2) {
                                      GEMM_UNROLL
                                      for (int w = 0; w < Words; ++w) {
                                          sum = dot4(digits[i][1][w], p.weights[1][w], sum);
                                      }
                                      residues[1][i] = reduce_small(2 * re - sum, p);
                                  }
                                  residues[0][i] = reduce_small(sum, p);
                              }
                              GEMM_UNROLL
                              for (int part = 0; part < parts; ++part, to += plane_bytes) {
                                  store_bytes(to, residues[part]);
                              }
                          }
                      });
}

template <class T>
GEMM_DEVICE void encode_residues_with(const integer_job &job, const moduli_tables &tables) {
    constexpr int least_words = sizeof(typename element<T>::scalar) / 4;
    const integer_choice choice = *job.at.choice;
    if (choice.moduli == 0) {
        return;
    }
    if (tables.systems[choice.level].words == least_words) {
        encode_residues_in<T, least_words>(job, tables, choice);
    } else {
        encode_residues_in<T, least_words + 1>(job, tables, choice);
    }
}

} // namespace gemm_detail

#endif
