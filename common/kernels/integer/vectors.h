// How the integer path's kernels read the operands. Side 0 has the rows of op(A), and side 1 op(B)'s columns.
#ifndef CROSSGEMM_KERNELS_INTEGER_VECTORS_H
#define CROSSGEMM_KERNELS_INTEGER_VECTORS_H

#include "job.h"

namespace gemm_detail {

GEMM_DEVICE const gemm_matrix &operand_of_side(const integer_job &job, int side) {
    return side == 0 ? job.p.a : job.p.b;
}

GEMM_DEVICE int64_t vectors_of_side(const integer_job &job, int side) {
    return side == 0 ? job.p.m : job.p.n;
}

GEMM_DEVICE bool is_contiguous_along_k(const integer_job &job, int side) {
    return operand_of_side(job, side).transposed == (side == 0);
}

template <class T>
class vector_view {
  protected:
    using scalar = typename element<T>::scalar;
    uintptr_t start, k_bytes;
    bool conjugated;

  public:
    static constexpr int parts = element<T>::parts;

    GEMM_DEVICE vector_view(const integer_job &job, int side, int64_t vector) {
        const gemm_matrix &x = operand_of_side(job, side);
        const factor_pitch pitch = pitch_of<T>(x, is_contiguous_along_k(job, side));
        k_bytes = pitch.along_k;
        start = matrix_address<T>(x, blockIdx.y) + uintptr_t(vector) * pitch.across;
        conjugated = x.conjugated;
    }

    // Gives zero unless the entry `exists`.
    GEMM_DEVICE void read_entry(double (&value)[parts], int64_t l, bool exists = true) const {
        GEMM_UNROLL
        for (int part = 0; part < parts; ++part) {
            const uintptr_t from = start + uintptr_t(l) * k_bytes + uintptr_t(part) * sizeof(scalar);
            value[part] = negated_if(conjugated && part == 1, exists ? load_global<scalar>(from) : scalar(0));
        }
    }
};

// A block reads 16 vectors by 128 values of k at a time, 8 of them a thread. The same lanes read whole
// sectors whichever way the operand lies; the order of k that results is the same for both factors, so it is
// harmless.
template <class T>
class vector_reader : vector_view<T> {
    using scalar = typename element<T>::scalar;

  public:
    // A thread's entries are `pitch` apart.
    static constexpr int parts = element<T>::parts, vectors = 16, k_lanes = 16, share = 8, pitch = 4;
    int side, k_lane;
    int64_t vector; // This counts within its side.
    int64_t index;  // This counts through both sides.
    bool present;

    static GEMM_HOST_DEVICE int64_t groups(int64_t count) { return (count + vectors - 1) / vectors; }
    static GEMM_HOST_DEVICE int64_t groups(const integer_job &job) {
        return groups(job.p.m) + groups(vector_count(job) - job.p.m);
    }
    static GEMM_DEVICE int vector_in_group() { return int(threadIdx.x / 4 % 8 + threadIdx.x / 128 * 8); }

    GEMM_DEVICE vector_reader(const integer_job &job, int64_t group)
        : vector_reader(job, group < groups(job.p.m) ? 0 : 1,
                        (group < groups(job.p.m) ? group : group - groups(job.p.m)) * vectors +
                            vector_in_group()) {}

    GEMM_DEVICE int64_t first_of(int64_t step_k) const { return step_k + k_lane / 4 * 32 + k_lane % 4; }

    // Gives the run of 32 that holds this thread's share of a step. It may reach past the end of k.
    GEMM_DEVICE k_range run_of(int64_t step_k) const {
        const auto first = int32_t(step_k + k_lane / 4 * 32);
        return {first, first + 32};
    }

    // Zeros from `end_k` on.
    GEMM_DEVICE void read(double (&values)[share][parts], int64_t step_k, int64_t end_k) const {
        const int64_t first = first_of(step_k);
        const int left = present ? at_most(end_k - first, INTEGER_TILE) : 0;
        const uintptr_t from = this->start + uintptr_t(first) * this->k_bytes;
        packet<scalar, parts> raw[share] = {};
        if (parts == 1 || this->start % sizeof(T) == 0) {
            GEMM_UNROLL
            for (int i = 0; i < share; ++i) {
                if (pitch * i < left) {
                    raw[i] = load_global<packet<scalar, parts>>(from + uintptr_t(pitch * i) * this->k_bytes);
                }
            }
        } else {
            GEMM_UNROLL
            for (int i = 0; i < share * parts; ++i) {
                if (pitch * (i / parts) < left) {
                    raw[i / parts].item[i % parts] =
                        load_global<scalar>(from + uintptr_t(pitch * (i / parts)) * this->k_bytes +
                                            uintptr_t(i % parts) * sizeof(scalar));
                }
            }
        }
        GEMM_UNROLL
        for (int i = 0; i < share * parts; ++i) {
            values[i / parts][i % parts] =
                negated_if(this->conjugated && i % parts == 1, raw[i / parts].item[i % parts]);
        }
    }

    // Where this thread's 8 bytes of a step go.
    GEMM_DEVICE uintptr_t target(const integer_job &job, int plane, int step) const {
        return factor_panel(job.at, side, job.steps, int(blockIdx.y) * job.at.factor_planes + plane,
                            int(vector / INTEGER_TILE)) +
               uintptr_t(step) * tile_bytes +
               uintptr_t(vector % INTEGER_TILE * INTEGER_TILE + k_lane * share);
    }

  private:
    GEMM_DEVICE vector_reader(const integer_job &job, int of_side, int64_t which)
        : vector_view<T>(job, of_side, which), side(of_side),
          k_lane(int(threadIdx.x % 4 + threadIdx.x / 32 % 4 * 4)), vector(which),
          index(of_side == 0 ? which : job.p.m + which), present(which < vectors_of_side(job, of_side)) {}
};

// Summaries of different kinds lie side by side in a survey's place, so that one pass can read another's.
template <class Summary>
GEMM_DEVICE Summary &summary_of(const integer_job &job, int64_t segment, int64_t index) {
    char *const place = reinterpret_cast<char *>(job.surveys + segment * vector_count(job) + index);
    return *reinterpret_cast<Summary *>(place + Summary::offset);
}

// Reduces each segment of each vector to a `Summary`, in a fixed order. `begin(reader)` gives the summary of
// nothing, `add(summary, reader, values, step_k)` adds a thread's share, and `merge(into, other)` joins two.
template <class T, class Summary, class Begin, class Add, class Merge>
GEMM_DEVICE void summarise_segments(const integer_job &job, Begin begin, Add add, Merge merge) {
    using reader = vector_reader<T>;
    static_assert(Summary::offset + sizeof(Summary) <= sizeof(vector_survey), "It takes a survey's place.");
    Summary *const shared = static_cast<Summary *>(dynamic_shared());
    const int64_t groups = reader::groups(job);
    for (int64_t item = blockIdx.x; item < groups * job.segments; item += gridDim.x) {
        const reader from(job, item % groups);
        const int64_t segment = item / groups, segment_k = job.survey_steps * INTEGER_TILE;
        Summary summary = begin(from);
        for (int64_t k = segment * segment_k; k < (segment + 1) * segment_k && k < job.p.k;
             k += INTEGER_TILE) {
            double values[reader::share][reader::parts];
            from.read(values, k, job.p.k);
            add(summary, from, values, k);
        }
        Summary *const mine = shared + from.k_lane * reader::vectors + reader::vector_in_group();
        GEMM_NO_UNROLL
        for (int half = reader::k_lanes / 2; half > 0; half /= 2) {
            if (from.k_lane >= half && from.k_lane < 2 * half) {
                *mine = summary;
            }
            barrier();
            if (from.k_lane < half) {
                merge(summary, mine[half * reader::vectors]);
            }
        }
        if (from.k_lane == 0 && from.present) {
            summary_of<Summary>(job, segment, from.index) = summary;
        }
        barrier();
    }
}

constexpr int survey_shared_bytes = integer_threads * int(sizeof(vector_survey));

// Calls `use(a, b)` for the terms of an entry that the peaks of its row and its column left out. They come in
// the order of k, which is the same for the entry's mirror image.
template <class T, class Use>
GEMM_DEVICE void for_each_peak_term(const integer_job &job, int64_t row, int64_t col, int row_peak,
                                    int col_peak, Use use) {
    constexpr int parts = element<T>::parts;
    const vector_view<T> of_a(job, 0, row), of_b(job, 1, col);
    const int places[2] = {smaller(row_peak, col_peak),
                           col_peak == row_peak ? no_peak : larger(row_peak, col_peak)};
    double a[2][parts], b[2][parts];
    GEMM_UNROLL
    for (int i = 0; i < 2; ++i) {
        of_a.read_entry(a[i], places[i], places[i] != no_peak);
        of_b.read_entry(b[i], places[i], places[i] != no_peak);
    }
    use(a[0], b[0]);
    use(a[1], b[1]);
}

template <int Parts>
GEMM_DEVICE void add_term(double (&sum)[Parts], const double (&a)[Parts], const double (&b)[Parts]) {
    sum[0] = fma(a[0], b[0], sum[0]);
    if constexpr (Parts == 2) {
        sum[0] = fma(-a[1], b[1], sum[0]);
        sum[1] = fma(a[1], b[0], fma(a[0], b[1], sum[1]));
    }
}

} // namespace gemm_detail

#endif
