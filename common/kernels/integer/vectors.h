// How the integer path's kernels read an operand's source matrix, as vectors of doubles.
#ifndef CROSSGEMM_KERNELS_INTEGER_VECTORS_H
#define CROSSGEMM_KERNELS_INTEGER_VECTORS_H

#include "operand.h"

namespace gemm_detail {

template <class T>
class vector_view {
  protected:
    using scalar = typename element<T>::scalar;

    uintptr_t start, k_bytes;

    // Entries of the vector that lie evenly in memory.
    struct run {
        uintptr_t first, k_bytes;
        bool conjugated;
    };

    GEMM_DEVICE int diagonal() const { return operand.first_vector + int(vector); }

    // An entry that is not stored is read from the other side of the diagonal, where k and the vectors have
    // exchanged their pitches. A branch here would make each load wait for the one before.
    GEMM_DEVICE run run_from(int l) const {
        const int to_diagonal = l - diagonal();
        const bool mirrors = to_diagonal * operand.unstored_side > 0;
        const uintptr_t skew = mirrors ? uintptr_t(operand.skew_bytes) : 0;
        return {start + uint32_t(l) * k_bytes + uintptr_t(int64_t{to_diagonal}) * skew, k_bytes + skew,
                operand.source.conjugated != (mirrors & operand.is_hermitian)};
    }

  public:
    static constexpr int parts = element<T>::parts;
    const encoded_operand &operand;
    const uint32_t vector;

    GEMM_DEVICE vector_view(const encoded_operand &x, int64_t index) : operand(x), vector(uint32_t(index)) {
        const factor_pitch pitch = pitch_of<T>(x.source, x.is_contiguous_along_k);
        k_bytes = pitch.along_k;
        start = matrix_address<T>(x.source, blockIdx.y) + vector * pitch.across;
    }

    // Gives zero unless the entry `exists`.
    GEMM_DEVICE void read_entry(double (&value)[parts], int l, bool exists = true) const {
        const run from = run_from(l);
        value[0] = exists ? load_global<scalar>(from.first) : scalar(0);
        if constexpr (parts == 2) {
            const bool is_real = operand.is_hermitian & (l == diagonal());
            value[1] =
                negated_if(from.conjugated,
                           exists && !is_real ? load_global<scalar>(from.first + sizeof(scalar)) : scalar(0));
        }
    }
};

// A block reads a group of 16 vectors by one step of 128 k at a time, 8 entries a thread. Neighbouring lanes
// read whole 32-byte sectors whichever way the operand is stored. That permutes k within a step of the
// planes, but in the same way for both operands, so no sum changes.
template <class T>
class vector_reader : public vector_view<T> {
    using scalar = typename element<T>::scalar;

  public:
    // A thread's entries are `pitch` apart.
    static constexpr int parts = element<T>::parts, vectors = 16, k_lanes = 16, per_thread = 8, pitch = 4;
    using vector_view<T>::operand;
    using vector_view<T>::vector;
    int k_lane;
    bool present;

    static GEMM_DEVICE int vector_in_group() { return int(threadIdx.x / 4 % 8 + threadIdx.x / 128 * 8); }

    GEMM_DEVICE vector_reader(const encoded_operand &x, uint32_t first_of_group)
        : vector_view<T>(x, first_of_group + uint32_t(vector_in_group())),
          k_lane(int(threadIdx.x % 4 + threadIdx.x / 32 % 4 * 4)), present(int(vector) < x.vectors) {}

    GEMM_DEVICE int first_of(int step_k) const { return step_k + k_lane / 4 * 32 + k_lane % 4; }

    // Gives the 32 values of k among which this thread's entries of a step lie. They may reach past k's end.
    GEMM_DEVICE k_range run_of(int step_k) const {
        const int first = step_k + k_lane / 4 * 32;
        return {first, first + 32};
    }

    // Reads this thread's entries of the step that starts at `step_k`, and gives zeros from `end_k` on.
    GEMM_DEVICE void read(double (&values)[per_thread][parts], int step_k, int end_k) const {
        const int first = first_of(step_k), left = present ? end_k - first : 0;
        const auto from = this->run_from(first);
        const bool meets_diagonal =
            operand.unstored_side != 0 && uint32_t(this->diagonal() - first) < pitch * per_thread;
        if (meets_diagonal || (parts == 2 && from.first % sizeof(T) != 0)) {
            GEMM_UNROLL
            for (int i = 0; i < per_thread; ++i) {
                this->read_entry(values[i], first + pitch * i, pitch * i < left);
            }
            return;
        }
        packet<scalar, parts> raw[per_thread] = {};
        uintptr_t at = from.first;
        GEMM_UNROLL
        for (int i = 0; i < per_thread; ++i, at += pitch * from.k_bytes) {
            if (pitch * i < left) {
                raw[i] = load_global<packet<scalar, parts>>(at);
            }
        }
        GEMM_UNROLL
        for (int i = 0; i < per_thread * parts; ++i) {
            values[i / parts][i % parts] =
                negated_if(from.conjugated && i % parts == 1, raw[i / parts].item[i % parts]);
        }
    }

    // Gives the address of this thread's 8 bytes in a step of one of the operand's planes.
    GEMM_DEVICE uintptr_t target(int plane, int step) const {
        const operand_planes &planes = operand.planes;
        return planes.address(int(blockIdx.y) * planes.count + plane,
                              int(vector / INTEGER_TILE) - planes.first_panel) +
               uintptr_t(step) * tile_bytes +
               offset_in_panel(int(vector % INTEGER_TILE), k_lane * per_thread);
    }
};

// Calls `use(a, b)` for the terms of an entry that the outliers of its row and its column left out. They come
// in the order of k, which is the same for the entry's mirror image.
template <class T, class Use>
GEMM_DEVICE void for_each_outlier_term(const operand_set &set, int64_t row, int64_t col, int row_outlier,
                                       int col_outlier, Use use) {
    constexpr int parts = element<T>::parts;
    const vector_view<T> of_a(set[0], row), of_b(set[1], col);
    const int places[2] = {smaller(row_outlier, col_outlier),
                           col_outlier == row_outlier ? no_outlier : larger(row_outlier, col_outlier)};
    double a[2][parts], b[2][parts];
    GEMM_UNROLL
    for (int i = 0; i < 2; ++i) {
        of_a.read_entry(a[i], places[i], places[i] != no_outlier);
        of_b.read_entry(b[i], places[i], places[i] != no_outlier);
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
