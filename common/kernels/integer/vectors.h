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
    bool conjugated;

  public:
    static constexpr int parts = element<T>::parts;

    GEMM_DEVICE vector_view(const encoded_operand &x, int64_t vector) {
        const factor_pitch pitch = pitch_of<T>(x.source, x.is_contiguous_along_k);
        k_bytes = pitch.along_k;
        start = matrix_address<T>(x.source, blockIdx.y) + uintptr_t(vector) * pitch.across;
        conjugated = x.source.conjugated;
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

// A block reads a group of 16 vectors by one step of 128 k at a time, 8 entries a thread. Neighbouring lanes
// read whole 32-byte sectors whichever way the operand is stored. That permutes k within a step of the
// planes, but in the same way for both operands, so no sum changes.
template <class T>
class vector_reader : vector_view<T> {
    using scalar = typename element<T>::scalar;

  public:
    // A thread's entries are `pitch` apart.
    static constexpr int parts = element<T>::parts, vectors = 16, k_lanes = 16, per_thread = 8, pitch = 4;
    const encoded_operand &operand;
    uint32_t vector;
    int k_lane;
    bool present;

    static GEMM_DEVICE int vector_in_group() { return int(threadIdx.x / 4 % 8 + threadIdx.x / 128 * 8); }

    GEMM_DEVICE vector_reader(const encoded_operand &x, uint32_t first_of_group)
        : vector_view<T>(x, first_of_group + uint32_t(vector_in_group())), operand(x),
          vector(first_of_group + uint32_t(vector_in_group())),
          k_lane(int(threadIdx.x % 4 + threadIdx.x / 32 % 4 * 4)), present(int(vector) < x.vectors) {}

    GEMM_DEVICE int64_t first_of(int64_t step_k) const { return step_k + k_lane / 4 * 32 + k_lane % 4; }

    // Gives the 32 values of k among which this thread's entries of a step lie. They may reach past k's end.
    GEMM_DEVICE k_range run_of(int64_t step_k) const {
        const auto first = int32_t(step_k + k_lane / 4 * 32);
        return {first, first + 32};
    }

    // Reads this thread's entries of the step that starts at `step_k`, and gives zeros from `end_k` on.
    GEMM_DEVICE void read(double (&values)[per_thread][parts], int64_t step_k, int64_t end_k) const {
        const int64_t first = first_of(step_k);
        const int left = present ? at_most(end_k - first, INTEGER_TILE) : 0;
        const uintptr_t from = this->start + uintptr_t(first) * this->k_bytes;
        packet<scalar, parts> raw[per_thread] = {};
        if (parts == 1 || this->start % sizeof(T) == 0) {
            GEMM_UNROLL
            for (int i = 0; i < per_thread; ++i) {
                if (pitch * i < left) {
                    raw[i] = load_global<packet<scalar, parts>>(from + uintptr_t(pitch * i) * this->k_bytes);
                }
            }
        } else {
            GEMM_UNROLL
            for (int i = 0; i < per_thread * parts; ++i) {
                if (pitch * (i / parts) < left) {
                    raw[i / parts].item[i % parts] =
                        load_global<scalar>(from + uintptr_t(pitch * (i / parts)) * this->k_bytes +
                                            uintptr_t(i % parts) * sizeof(scalar));
                }
            }
        }
        GEMM_UNROLL
        for (int i = 0; i < per_thread * parts; ++i) {
            values[i / parts][i % parts] =
                negated_if(this->conjugated && i % parts == 1, raw[i / parts].item[i % parts]);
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
