// The probe tries the certificate on a few entries, so that a chunk which would be rejected goes native at
// once. It decides only the speed: what it lets through must still pass. It samples only the first member.
#ifndef CROSSGEMM_KERNELS_INTEGER_PROBE_H
#define CROSSGEMM_KERNELS_INTEGER_PROBE_H

#include "certify.h"
#include "scale.h"

namespace gemm_detail {

// A block takes a sample of 2 x 2 entries. A team of its threads surveys one of the four vectors, and then
// bounds one of the entries. CDNA has the registers for only half as many terms at a time.
constexpr int probe_team = integer_threads / 4, probe_share = GEMM_WARP_SIZE == 64 ? 4 : 8;
// A longer k is sampled in evenly spaced runs.
constexpr int probe_most_k = 1024, probe_run = 32;

struct probe_memory {
    vector_survey surveys[4][probe_team / 2];
    scaled_vector vectors[4];
    uint32_t sums[integer_threads / GEMM_WARP_SIZE][4];
    int levels[4];
};

template <class T>
class probe {
    static constexpr int parts = element<T>::parts;
    const integer_job &job;
    probe_memory &shared = *static_cast<probe_memory *>(dynamic_shared());
    const int thread = int(reread_thread_index()), team = thread / probe_team, rank = thread % probe_team;
    const int run_pitch = job.p.k <= probe_most_k ? probe_run : int(job.p.k) / (probe_most_k / probe_run);
    // A thread's terms are this far apart.
    const int pitch = probe_team / probe_run * run_pitch;
    const int terms = at_most(job.p.k, probe_most_k);
    int64_t first_row, first_col;

    GEMM_DEVICE int64_t row(int i) const { return first_row + i < job.p.m ? first_row + i : first_row; }
    GEMM_DEVICE int64_t col(int i) const { return first_col + i < job.p.n ? first_col + i : first_col; }
    GEMM_DEVICE int place_of(int term) const { return term / probe_run * run_pitch + term % probe_run; }

    template <int Count>
    GEMM_DEVICE void read(double (&values)[Count][parts], const vector_view<T> &from, int term,
                          int left_out) const {
        GEMM_UNROLL
        for (int i = 0; i < Count; ++i) {
            const int l = place_of(term) + i * pitch;
            from.read_entry(values[i], l, term + i * probe_team < terms && l != left_out);
        }
    }

    GEMM_DEVICE bool has_few_terms(int vector) const {
        return int64_t{shared.vectors[vector].terms} * job.p.k <= int64_t{job.prices.few_terms} * terms;
    }

    // Estimates the range of k that the sample's tile needs, whose other vectors are likely to widen it.
    GEMM_DEVICE int length_of_tile() const {
        const scaled_vector(&vectors)[4] = shared.vectors;
        const int length = range_length(common_range(joined_range(vectors[0].range, vectors[1].range),
                                                     joined_range(vectors[2].range, vectors[3].range)));
        return at_most(job.p.k, length + INTEGER_TILE);
    }

  public:
    // The golden ratio spreads the samples evenly, and in no pattern that data would share.
    GEMM_DEVICE probe(const integer_job &given, uint32_t sample) : job(given) {
        const int64_t down = (2 * sample + 1) * job.p.m / (2 * probe_samples),
                      across = int64_t{(sample * 40503 + 12345) % 65536} * job.p.n / 65536;
        const bool is_covered = fill_covers(job.p.fill, down, across);
        // Starting at an even row puts both rows in one 32-byte sector.
        first_row = (is_covered ? down : across) / 2 * 2;
        first_col = (is_covered ? across : down) / 2 * 2;
    }

    GEMM_DEVICE void scale_vectors() const {
        const vector_view<T> from(job.operands[team / 2], team < 2 ? row(team) : col(team - 2));
        vector_survey survey = empty_survey();
        GEMM_NO_UNROLL
        for (int term = rank; term < terms; term += probe_share * probe_team) {
            double values[probe_share][parts];
            read(values, from, term, no_outlier);
            GEMM_UNROLL
            for (int i = 0; i < probe_share; ++i) {
                const int l = place_of(term) + i * pitch;
                const bool is_nonzero = (values[i][0] != 0) | (values[i][parts - 1] != 0);
                survey.range = joined_range(survey.range, is_nonzero ? k_range{l, l + 1} : empty_range());
            }
            include<digits_of<T>>(survey, values, place_of(term), pitch);
        }
        GEMM_NO_UNROLL
        for (int half = probe_team / 2; half > 0; half /= 2) {
            if (rank >= half && rank < 2 * half) {
                shared.surveys[team][rank - half] = survey;
            }
            barrier();
            if (rank < half) {
                merge<T>(survey, shared.surveys[team][rank]);
            }
            barrier();
        }
        if (rank == 0) {
            const vector_scaling scaling = scaling_of<T>(survey, job.operands.rules, job.sample_rule);
            shared.vectors[team] = {scaling, survey.range, terms_of(survey)};
        }
        barrier();
    }

    GEMM_DEVICE void certify_entries() const {
        const vector_scaling &of_a = shared.vectors[team % 2].scaling,
                             &of_b = shared.vectors[2 + team / 2].scaling;
        const vector_view<T> from_a(job.operands[0], row(team % 2)), from_b(job.operands[1], col(team / 2));
        const power_of_two a_in_units(-of_a.unit), b_in_units(-of_b.unit);
        constexpr int share = probe_share / 2;
        // The sums are each part's lower bound of S, and then each part's count of terms.
        uint32_t sums[2 * parts] = {};
        GEMM_NO_UNROLL
        for (int term = rank; term < terms && larger(of_a.balanced_level, of_b.balanced_level) > 0;
             term += share * probe_team) {
            double a[share][parts], b[share][parts];
            read(a, from_a, term, of_a.outlier_k);
            read(b, from_b, term, of_b.outlier_k);
            GEMM_UNROLL
            for (int i = 0; i < share * parts * parts; ++i) {
                const int part_of_a = i % parts, part_of_b = i / parts % parts;
                const double x = a[i / parts / parts][part_of_a], y = b[i / parts / parts][part_of_b];
                sums[part_of_a ^ part_of_b] +=
                    whole_units<parts>(x, a_in_units) * whole_units<parts>(y, b_in_units);
                sums[parts + (part_of_a ^ part_of_b)] += x != 0 && y != 0;
            }
        }
        GEMM_UNROLL
        for (int i = 0; i < 2 * parts; ++i) {
            const uint32_t sum = warp_sum(sums[i]);
            if (threadIdx.x % GEMM_WARP_SIZE == 0) {
                shared.sums[threadIdx.x / GEMM_WARP_SIZE][i] = sum;
            }
        }
        barrier();
        if (rank == 0) {
            constexpr int warps = probe_team / GEMM_WARP_SIZE;
            entry_evidence<parts> evidence = {{}, {}, true};
            GEMM_UNROLL
            for (int i = 0; i < warps * parts; ++i) {
                const uint32_t(&of_warp)[4] = shared.sums[team * warps + i / parts];
                evidence.lower[i % parts] += float(of_warp[i % parts]);
                evidence.terms[i % parts] += float(of_warp[parts + i % parts]);
            }
            int &level = shared.levels[team];
            if (of_a.kind == VECTOR_NONFINITE || of_b.kind == VECTOR_NONFINITE) {
                level = INTEGER_LEVELS;
            } else if (has_few_terms(team % 2) || has_few_terms(2 + team / 2) ||
                       length_of_tile() <= job.prices.short_k) {
                level = 0; // The entry needs no integers.
            } else {
                level =
                    lowest_level<T>(job, row(team % 2), col(team / 2), of_a, of_b, evidence, job.sample_rule);
            }
        }
        barrier();
    }

    // Gives the sample as probe_record holds it. If all four entries fail, their region does, which counts as
    // one tile. If only some do, failures are scattered over many tiles, which counts as three.
    GEMM_DEVICE packet<uint32_t, 2> outcome() const {
        const bool is_sparse =
            (has_few_terms(0) && has_few_terms(1)) || (has_few_terms(2) && has_few_terms(3));
        const int quarters =
            is_sparse ? 3 : smaller(3, int(4 - 4 * float(length_of_tile()) / float(job.p.k)));
        packet<uint32_t, 2> weights = {{0, uint32_t(quarters) << INTEGER_LEVELS % 4 * 8}};
        for (const scaled_vector &vector : shared.vectors) {
            const bool is_proved = vector.scaling.balanced_level == 0 || vector.scaling.exact_level == 0;
            const uint32_t need = vector.scaling.outlier_k != no_outlier ? 3 : 1;
            weights.item[1] |= (!is_proved && quarters == 0 ? need : 0) << (INTEGER_LEVELS + 1) % 4 * 8;
        }
        GEMM_UNROLL
        for (int level = 0; level < INTEGER_LEVELS; ++level) {
            int failures = 0;
            for (const int lowest : shared.levels) {
                failures += lowest > level;
            }
            weights.item[level / 4] |= (failures == 0 ? 0U : failures == 4 ? 1U : 3U) << level % 4 * 8;
        }
        return weights;
    }
};

// Data that `looks_suitable` already is not sampled, and counts as passing.
template <class T>
GEMM_DEVICE void take_samples(const integer_job &job, bool looks_suitable) {
    if (looks_suitable) {
        if (blockIdx.x + blockIdx.y == 0 && threadIdx.x < probe_samples) {
            job.probe->samples[threadIdx.x] = {};
        }
        return;
    }
    GEMM_NO_UNROLL
    for (uint32_t sample = blockIdx.x; sample < probe_samples && blockIdx.y == 0; sample += gridDim.x) {
        const probe<T> trial(reread(job), sample);
        trial.scale_vectors();
        trial.certify_entries();
        if (threadIdx.x == 0) {
            job.probe->samples[sample] = trial.outcome();
        }
        barrier();
    }
}

} // namespace gemm_detail

#endif
