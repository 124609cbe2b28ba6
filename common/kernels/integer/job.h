// One chunk of an integer product, as its kernels see it, and how they read the operands.
#ifndef CROSSGEMM_KERNELS_INTEGER_JOB_H
#define CROSSGEMM_KERNELS_INTEGER_JOB_H

#include "kernels/batch.h"
#include "planes.h"

namespace gemm_detail {

// Of some or all of a vector. The sums are in units of 2^top, so that they neither overflow nor vanish.
struct alignas(16) vector_survey {
    double magnitudes[2], squares;
    // These are at least each part's largest magnitude, unscaled, and are not finite if any entry is not.
    double largest[2];
    int32_t lowest[2]; // These are the exponents of each part's lowest set bit.
    int32_t top;
    float nonzeros;
};

// A part's largest rounding error, and its 1-norm with those errors added. Both are upper bounds, in the unit
// of the vector's lower bound.
struct alignas(16) rounding_bound {
    float error[2], norm[2];
};

struct vector_scaling {
    rounding_bound bounds[INTEGER_LEVELS];
    int32_t exponents[INTEGER_LEVELS]; // The vector is scaled by these powers of two.
    int32_t unit;                      // The lower bound's unit is this power of two.
    int32_t usable;                    // If so, the vector is finite throughout.
};

static_assert(sizeof(vector_survey) <= INTEGER_SURVEY_BYTES &&
                  sizeof(vector_scaling) <= INTEGER_SCALING_BYTES,
              "The planner sizes these arrays.");

struct integer_job {
    gemm_problem p;
    plane_arrays at;
    vector_survey *surveys;
    // A's rows come first, then B's columns.
    vector_scaling *scalings;
    // Each tile has the lowest level that certifies it, or INTEGER_LEVELS.
    uint32_t *required_levels;
    // The part of k in hand has `steps` steps of INTEGER_TILE.
    int64_t first_k, end_k;
    int steps;
    // A vector is surveyed in this many segments, of `survey_steps` steps each.
    int segments;
    int64_t survey_steps;
    double squared_norm_limit[INTEGER_LEVELS];
    // An entry's error may be this share of its lower bound.
    float tolerance;
    // One more modulus takes as long as this many native tiles.
    float modulus_cost;
    int native_wave, least_moduli, least_level;
    bool skips_certificate;
    outcome_receipt receipt;
};

constexpr int integer_threads = 256;

GEMM_DEVICE double from_bits(uint64_t bits) {
    double x;
    GEMM_MEMCPY(&x, &bits, sizeof x);
    return x;
}

GEMM_DEVICE double magnitude(double x) {
    return from_bits(gemm_detail_f64_bits(x) << 1 >> 1);
}

// floor(log2 |x|) of a normal number; -1023 below those, and 1024 above.
GEMM_DEVICE int exponent_of(double x) {
    return int(gemm_detail_f64_bits(x) >> 52 & 0x7FF) - 1023;
}

// Multiplies by 2^exponent in two halves, each of which a double can hold.
struct power_of_two {
    double first, second;

    GEMM_DEVICE explicit power_of_two(int exponent) {
        const int clamped = larger(-2044, smaller(exponent, 2046));
        first = from_bits(uint64_t(clamped / 2 + 1023) << 52);
        second = from_bits(uint64_t(clamped - clamped / 2 + 1023) << 52);
    }

    GEMM_DEVICE double operator()(double x) const { return x * first * second; }
};

// A block reads 16 vectors by 128 values of k at a time, 8 of them a thread. The same lanes read whole
// sectors whichever way the operand lies; the order of k that results is the same for both factors, so it is
// harmless.
template <class T>
class vector_reader {
    using scalar = typename element<T>::scalar;
    uintptr_t start;
    int64_t k_bytes;
    bool conjugated, aligned;

  public:
    static constexpr int parts = element<T>::parts, vectors = 16, k_lanes = 16, share = 8;
    int side, k_lane;
    int64_t vector; // This counts within its side.
    int64_t index;  // This counts through both sides.
    bool present;

    static GEMM_HOST_DEVICE int64_t groups(int64_t count) { return (count + vectors - 1) / vectors; }
    static GEMM_HOST_DEVICE int64_t groups(const gemm_problem &p) { return groups(p.m) + groups(p.n); }
    static GEMM_DEVICE int vector_in_group() { return int(threadIdx.x / 4 % 8 + threadIdx.x / 128 * 8); }

    GEMM_DEVICE vector_reader(const gemm_problem &p, int64_t group) {
        side = group < groups(p.m) ? 0 : 1;
        const gemm_matrix &x = side == 0 ? p.a : p.b;
        const bool along_k = x.transposed == (side == 0);
        k_lane = int(threadIdx.x % 4 + threadIdx.x / 32 % 4 * 4);
        vector = (side == 0 ? group : group - groups(p.m)) * vectors + vector_in_group();
        index = side == 0 ? vector : p.m + vector;
        present = vector < (side == 0 ? p.m : p.n);
        k_bytes = (along_k ? 1 : x.ld) * int64_t{sizeof(T)};
        start = reinterpret_cast<uintptr_t>(x.data) +
                uintptr_t(vector) * uintptr_t(along_k ? x.ld : 1) * sizeof(T);
        conjugated = x.conjugated;
        aligned = reinterpret_cast<uintptr_t>(x.data) % sizeof(T) == 0;
    }

    // Zeros from `end_k` on.
    GEMM_DEVICE void read(double (&values)[share][parts], int64_t step_k, int64_t end_k) const {
        const int64_t first = step_k + k_lane / 4 * 32 + k_lane % 4;
        const int left = present ? at_most(end_k - first, INTEGER_TILE) : 0;
        const uintptr_t from = start + uintptr_t(first) * uintptr_t(k_bytes);
        packet<scalar, parts> raw[share] = {};
        if (parts == 1 || aligned) {
            GEMM_UNROLL
            for (int i = 0; i < share; ++i) {
                if (4 * i < left) {
                    raw[i] = load_global<packet<scalar, parts>>(from + uintptr_t(4 * i) * uintptr_t(k_bytes));
                }
            }
        } else {
            GEMM_UNROLL
            for (int i = 0; i < share * parts; ++i) {
                if (4 * (i / parts) < left) {
                    raw[i / parts].item[i % parts] =
                        load_global<scalar>(from + uintptr_t(4 * (i / parts)) * uintptr_t(k_bytes) +
                                            uintptr_t(i % parts) * sizeof(scalar));
                }
            }
        }
        GEMM_UNROLL
        for (int i = 0; i < share * parts; ++i) {
            values[i / parts][i % parts] =
                negated_if(conjugated && i % parts == 1, raw[i / parts].item[i % parts]);
        }
    }

    // Where this thread's 8 bytes of a step go.
    GEMM_DEVICE uintptr_t target(const integer_job &job, int plane, int step) const {
        return factor_panel(job.at, side, job.steps, plane, int(vector / INTEGER_TILE)) +
               uintptr_t(step) * tile_bytes +
               uintptr_t(vector % INTEGER_TILE * INTEGER_TILE + k_lane * share);
    }
};

} // namespace gemm_detail

#endif
