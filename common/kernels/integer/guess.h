// Encoding in one read. A vector's scale depends on its norm, so the survey would have to read it first. For
// dense data of even magnitudes these three steps take the survey's place:
//
//   guess_scales        estimates each norm from a sample, and notes if the data looks unsuitable;
//   encode_and_measure  encodes with those scales and the fewest moduli, and sums up what it reads;
//   check_guesses       proves from the sums that each vector is balanced, and lists the few that need
//                       another scale for that. Only those are encoded again.
//
// If any vector cannot be proved so, nothing of this is used, and the product is surveyed after all.
#ifndef CROSSGEMM_KERNELS_INTEGER_GUESS_H
#define CROSSGEMM_KERNELS_INTEGER_GUESS_H

#include "encode.h"
#include "job.h"
#include "scale.h"

namespace gemm_detail {

// What encode_and_measure found in a vector. Its sums are whole numbers, so that the order of the atomic
// additions cannot change them. In their unit, a vector whose norm is at the limit has a mean square of 1.
struct vector_measures {
    static constexpr int offset = 0;
    static constexpr float one = 2048;
    uint32_t sums[2][2]; // Each part has its sum of magnitudes, and its sum of squares.
    uint32_t zeros;      // Each part has 16 bits. The last step's entries beyond k count too.
    uint32_t is_wild;    // Some numbers were too large for the sums, or not finite.
    uint32_t listed;     // The measures of vector i also hold entry i of the list of misjudged vectors.
};

// A thread's squares may add up to 32 times their share. Then no sum overflows, and every number fits the
// words that the fewest moduli have.
constexpr float wildest_squares = 32 * 8;
static_assert(INTEGER_MOST_K / 8 * wildest_squares * vector_measures::one <= 0x1p31F &&
              int{INTEGER_LEAST_GUESSED_K} >= wildest_squares && INTEGER_MOST_K < 1 << 16);

// All lanes of a warp must call these two together.
GEMM_DEVICE bool trusts_guesses(const integer_job &job, uint32_t member = blockIdx.y) {
    if (!job.guesses) {
        return false;
    }
    const auto doubts = load_global<packet<uint32_t, 2>>(
        reinterpret_cast<uintptr_t>(job.guessing.of(member)->doubts) + threadIdx.x % 32 * 8);
    return warp_max(doubts.item[0] | doubts.item[1]) == 0;
}

GEMM_DEVICE bool guesses_hold(const integer_job &job) {
    const bool has_failed = job.guesses && job.guessing->has_failed != 0;
    return trusts_guesses(job) && !has_failed;
}

// The sums of one part of some of a vector's entries.
struct part_sums {
    double magnitudes = 0, squares = 0;
    uint32_t zeros = 0;

    // A number that only underflows in scaling is not a zero.
    GEMM_DEVICE void add(double x, double scaled) {
        magnitudes += fabs(scaled);
        squares = fma(scaled, scaled, squares);
        zeros += x == 0;
    }

    GEMM_DEVICE void merge(const part_sums &other) {
        magnitudes += other.magnitudes;
        squares += other.squares;
        zeros += other.zeros;
    }

    // This is 1 + rho^2 in docs/accuracy.md: 1 for equal magnitudes, and pi / 2 for normal data.
    GEMM_DEVICE double spread(double count) const { return count * squares / (magnitudes * magnitudes); }
};

// Vectors of a single magnitude need the survey, which finds the moduli that round none of their numbers.
constexpr double least_spread = 1.02;

struct sample_memory {
    part_sums of_warps[vector_reader<double>::vectors][2][4];
    float spreads[vector_reader<double>::vectors];
};

// A sample is four runs of 32 entries, evenly spaced. The first has the diagonal, where an outlier is likely.
template <class T>
GEMM_DEVICE void sum_sample(const vector_reader<T> &from, int k, sample_memory &shared) {
    using reader = vector_reader<T>;
    const uint32_t runs = uint32_t(k) / 32, run = uint32_t(from.k_lane) / 4;
    double values[reader::per_thread][reader::parts];
    from.read(values, (int((from.vector / 32 + run * runs / 4) % runs) - int(run)) * 32, k);
    GEMM_UNROLL
    for (int part = 0; part < reader::parts; ++part) {
        part_sums sums;
        GEMM_UNROLL
        for (const auto &entry : values) {
            sums.add(entry[part], entry[part]);
        }
        sums.merge(shuffle_value_xor(sums, 1));
        sums.merge(shuffle_value_xor(sums, 2));
        if (from.k_lane % 4 == 0) {
            shared.of_warps[reader::vector_in_group()][part][run] = sums;
        }
    }
}

// Stores a vector's guessed scale, and gives its mean spread, or infinity if its sample alone rules it out.
template <int Parts>
GEMM_DEVICE float guess_scale(const encoded_operand &x, uint32_t vector, const part_sums (&of_warps)[2][4],
                              const encoding_rules &rules) {
    // A sample of normal data has a spread below 2.1 all but once in a million times, and underestimates
    // the squared norm by more than the margin about once in 30.
    constexpr double most_spread = 2.3, margin = Parts == 2 ? 1.18 : 1.27;
    constexpr uint32_t most_zeros = 4;
    double squares = 0, least_squares = INFINITY, spreads = 0, highest_spread = 0;
    bool is_suitable = true;
    GEMM_UNROLL
    for (int part = 0; part < Parts; ++part) {
        part_sums sums;
        for (const part_sums &of_warp : of_warps[part]) {
            sums.merge(of_warp);
        }
        const bool is_empty = sums.zeros == INTEGER_TILE;
        const double spread = is_empty ? 0 : sums.spread(INTEGER_TILE);
        is_suitable = is_suitable && spread < most_spread && (is_empty || sums.zeros <= most_zeros);
        squares += sums.squares;
        least_squares = is_empty ? least_squares : fmin(least_squares, sums.squares);
        spreads += spread;
        highest_spread = fmax(highest_spread, spread);
    }
    // A part that is much smaller than the other needs more moduli.
    is_suitable = is_suitable && 5 * least_squares > squares;
    vector_scaling &scaling = x.scalings[vector];
    scaling.exponents[0] =
        scale_exponent(0, double{INTEGER_TILE} / (squares * margin * rules.k), rules.squared_norm_limit[0]);
    scaling.outlier_k = no_outlier;
    scaling.kind = VECTOR_ENCODED;
    summary_of<vector_measures>(x, 0, vector) = {};
    return is_suitable && highest_spread > least_spread ? float(fmax(spreads / Parts, highest_spread - 0.1))
                                                        : INFINITY;
}

// An operand that is encoded already must be as plain as one whose guesses hold, or the other needs a survey.
GEMM_DEVICE bool suits_guesses_of_other(const integer_job &job, int side) {
    if (job.is_prepared[side]) {
        const operand_findings found = *job.operands[side].findings;
        return (found.balanced_level | found.least_level | found.has_outliers | found.is_irregular) == 0;
    }
    return !job.reuses_guesses || job.choice->keeps_guesses != 0;
}

template <class T>
GEMM_KERNEL(integer_threads, 2)
void guess_scales(const GEMM_GRID_CONSTANT integer_job job) {
    using reader = vector_reader<T>;
    sample_memory &shared = *static_cast<sample_memory *>(dynamic_shared());
    const operand_set &set = job.operands;
    // A vector is balanced with the fewest moduli up to a spread of about 1.8. The mean must leave room for
    // the most unusual of some thousands of vectors.
    const float most_mean_spread = fmaxf(1.68F, 1.8F - 3.3F / sqrtf(float(set.rules.k)));
    await_earlier_kernels();
    bool has_doubts = !suits_guesses_of_other(job, 0) || !suits_guesses_of_other(job, 1);
    set.for_each_group(reader::vectors, 1, [&](int side, uint32_t first, int) {
        sum_sample(reader(set[side], first), set.rules.k, shared);
        barrier();
        if (const uint32_t own = threadIdx.x; own < reader::vectors) {
            shared.spreads[own] =
                first + own < set.served[side]
                    ? guess_scale<reader::parts>(set[side], first + own, shared.of_warps[own], set.rules)
                    : 1;
        }
        barrier();
        float total = 0;
        for (const float spread : shared.spreads) {
            total += spread;
        }
        has_doubts = has_doubts || total > most_mean_spread * reader::vectors;
    });
    guess_record &record = *job.guessing;
    if (const uint32_t slot = blockIdx.x + threadIdx.x * gridDim.x; slot < guess_blocks) {
        record.doubts[slot] = has_doubts;
    }
    if (blockIdx.x == 0 && threadIdx.x == 0) {
        record.has_failed = record.misjudged[0] = record.misjudged[1] = 0;
    }
}

// Adds a thread's sums to its vector's measures, and gives whether its entries may be encoded. Four
// neighbouring lanes hold one vector's entries, and each ends with one of their four sums.
template <class T, int Parts = element<T>::parts>
GEMM_DEVICE bool measure(const vector_reader<T> &from, const part_sums (&sums)[2], double unit) {
    const bool is_tame = (sums[0].squares + sums[1].squares) * (unit * unit) < wildest_squares;
    const bool takes_squares = threadIdx.x % 2 == 1, takes_imaginary = threadIdx.x / 2 % 2 == 1;
    const auto exchange = [](float first, float second, bool takes_second, int mask) {
        return (takes_second ? second : first) + shuffle_value_xor(takes_second ? first : second, mask);
    };
    float of_parts[2] = {};
    GEMM_UNROLL
    for (int part = 0; part < Parts; ++part) {
        of_parts[part] = exchange(is_tame ? float(sums[part].magnitudes * unit) : 0,
                                  is_tame ? float(sums[part].squares * (unit * unit)) : 0, takes_squares, 1);
    }
    const float sum = exchange(of_parts[0], of_parts[1], takes_imaginary, 2);
    if (from.present) {
        vector_measures &measures = summary_of<vector_measures>(from.operand, 0, from.vector);
        if (Parts == 2 || !takes_imaginary) {
            atomic_add(&measures.sums[takes_imaginary][takes_squares], uint32_t(sum * vector_measures::one));
        }
        if (const uint32_t zeros = sums[0].zeros | sums[1].zeros << 16; zeros != 0) {
            atomic_add(&measures.zeros, zeros);
        }
        if (!is_tame) {
            atomic_max(&measures.is_wild, 1);
        }
    }
    return from.present && is_tame;
}

template <class T, int Words>
GEMM_DEVICE void encode_and_measure(const integer_job &job, const moduli_tables &tables) {
    using reader = vector_reader<T>;
    constexpr int per_thread = reader::per_thread, parts = reader::parts;
    const operand_set &set = job.operands;
    set.for_each_group(reader::vectors, set[0].planes.steps, [&](int side, uint32_t first, int step) {
        const reader from(set[side], first);
        double values[per_thread][parts];
        from.read(values, step * INTEGER_TILE, set.rules.k);
        const power_of_two scale(from.present ? from.operand.scalings[from.vector].exponents[0] : 0);
        part_sums sums[2];
        GEMM_UNROLL
        for (int i = 0; i < per_thread * parts; ++i) {
            double &x = values[i / parts][i % parts];
            sums[i % parts].add(x, scale(x));
            x = scale(x);
        }
        if (measure(from, sums, job.measured_unit)) {
            uint32_t digits[per_thread][parts][Words];
            GEMM_UNROLL
            for (int i = 0; i < per_thread * parts; ++i) {
                to_digits(digits[i / parts][i % parts], values[i / parts][i % parts]);
            }
            store_residues(from, step, digits, tables, job.least_moduli, set.rules.unsigned_residues);
        }
    });
}

// Bounds from a vector's measures. Each run of 32 entries moved a sum by less than one count upwards, and by
// less than two downwards.
template <int Parts>
class measured_vector {
    const integer_job &job;
    const double k = job.operands.rules.k, run_count = job.operands[0].planes.steps * 4;
    part_sums parts[Parts]; // These understate the magnitudes, and overstate the squares.
    double most_squares = 0, least_squares = 0;

  public:
    GEMM_DEVICE measured_vector(const integer_job &given, const vector_measures &measures) : job(given) {
        GEMM_UNROLL
        for (int part = 0; part < Parts; ++part) {
            const double magnitudes = measures.sums[part][0], squares = measures.sums[part][1];
            parts[part] = {fmax(0.0, magnitudes - run_count) / vector_measures::one,
                           (squares + 2 * run_count) / vector_measures::one,
                           (measures.zeros >> 16 * part & 0xFFFF) - uint32_t(32 * run_count - k)};
            most_squares += parts[part].squares;
            least_squares += (squares - run_count) / vector_measures::one;
        }
    }

    // Gives how far the guessed exponent is from the one that a survey would find.
    GEMM_DEVICE int best_shift() const { return scale_exponent(0, 1 / most_squares, k); }

    // Whether the vector is proved with its exponent raised by `shift`. Its norm must then lie between the
    // limit and a third of it.
    GEMM_DEVICE bool is_proved(int shift) const {
        const power_of_two raised(shift);
        bool passes = raised(raised(most_squares)) <= k && 9 * raised(raised(least_squares)) >= k;
        bool has_one_magnitude = true;
        GEMM_UNROLL
        for (const part_sums &part : parts) {
            if (part.zeros < k) {
                const double relative_error = k * job.measured_unit / 2 / raised(part.magnitudes);
                const double room =
                    room_for_error(job.operands.rules.certificate, part.spread(k), part.zeros);
                passes = passes && (job.certifies ? is_balanced(relative_error, room) : 8 * part.zeros < k);
                has_one_magnitude = has_one_magnitude && part.spread(k - part.zeros) < least_spread;
            }
        }
        return passes && !has_one_magnitude;
    }
};

template <class T>
GEMM_DEVICE void check_guesses(const integer_job &job) {
    guess_record &record = *job.guessing;
    job.operands.for_each_group(integer_threads, 1, [&](int side, uint32_t first, int) {
        const encoded_operand &x = job.operands[side];
        const uint32_t index = first + threadIdx.x;
        if (index >= job.operands.served[side]) {
            return;
        }
        const vector_measures &measures = summary_of<vector_measures>(x, 0, index);
        const measured_vector<element<T>::parts> vector(job, measures);
        const int shift = vector.is_proved(0) ? 0 : vector.best_shift();
        if (measures.is_wild != 0 || !vector.is_proved(shift)) {
            atomic_max(&record.has_failed, 1);
        } else if (shift != 0) {
            x.scalings[index].exponents[0] += shift;
            summary_of<vector_measures>(x, 0, atomic_add(&record.misjudged[side], 1)).listed = index;
        }
    });
}

// Says which vectors encode_residues takes: all that are served, or only the misjudged ones.
struct unencoded_vectors {
    const integer_job &job;
    bool are_listed;

    GEMM_DEVICE uint32_t count(int side) const {
        return are_listed ? job.guessing->misjudged[side] : UINT32_MAX;
    }

    GEMM_DEVICE uint32_t at(int side, uint32_t place) const {
        const encoded_operand &x = job.operands[side];
        return !are_listed           ? all_vectors{job.operands}.at(side, place)
               : place < count(side) ? summary_of<vector_measures>(x, 0, place).listed
                                     : uint32_t(x.vectors);
    }
};

} // namespace gemm_detail

#endif
