// What the integer path writes: entries of C, and the outcome of its call.
#ifndef CROSSGEMM_KERNELS_INTEGER_RESULT_H
#define CROSSGEMM_KERNELS_INTEGER_RESULT_H

#include "job.h"
#include "kernels/epilogue.h"

namespace gemm_detail {

template <class T>
class entry_writer {
    static constexpr int parts = element<T>::parts;
    // The epilogue computes in double, so that an f32 entry is rounded only once.
    using wide_entry = std::conditional_t<parts == 2, gemm_complex<double>, double>;

    epilogue<T, wide_entry> finish;
    uintptr_t start;
    int64_t ld;

    GEMM_DEVICE uintptr_t address_of(int64_t row, int64_t col) const {
        return start + uintptr_t(col * ld + row) * sizeof(T);
    }

    template <class To, class From>
    static GEMM_DEVICE To converted(From x) {
        using real = typename element<To>::scalar;
        if constexpr (parts == 2) {
            return {real(x.re), real(x.im)};
        } else {
            return real(x);
        }
    }

  public:
    GEMM_DEVICE explicit entry_writer(const integer_job &job, int64_t matrix = 0)
        : finish(job.p.alpha, job.p.beta), start(matrix_address<T>(job.p.c, matrix) + job.offsets[2]),
          ld(job.p.c.ld) {}

    GEMM_DEVICE void prefetch(int64_t row, int64_t col, bool wanted) const {
        if (wanted && finish.reads_c()) {
            prefetch_global(address_of(row, col));
        }
    }

    // Entry i is `distance(i)` columns after the first. All reads come first, so that their latencies
    // overlap.
    template <int Count, class Distance>
    GEMM_DEVICE void write(int64_t row, int64_t first_col, const double (&products)[Count][parts],
                           const bool (&wanted)[Count], Distance distance) const {
        const uintptr_t first = address_of(row, first_col), col_bytes = uintptr_t(ld) * sizeof(T);
        wide_entry values[Count];
        GEMM_MEMCPY(values, products, sizeof values);
        if (!finish.alpha_is_one()) {
            GEMM_UNROLL
            for (wide_entry &value : values) {
                value = finish.scaled(value, finish.uses_sums());
            }
        }
        const auto update = [&](auto aligned) {
            if (finish.reads_c()) {
                T old[Count];
                GEMM_UNROLL
                for (int i = 0; i < Count; ++i) {
                    old[i] =
                        load_entry_or_zero<T, aligned>(first + uintptr_t(distance(i)) * col_bytes, wanted[i]);
                }
                GEMM_UNROLL
                for (int i = 0; i < Count; ++i) {
                    values[i] = finish.with_old(values[i], converted<wide_entry>(old[i]));
                }
            }
            GEMM_UNROLL
            for (int i = 0; i < Count; ++i) {
                if (wanted[i]) {
                    store_entry<T, aligned>(first + uintptr_t(distance(i)) * col_bytes,
                                            converted<T>(values[i]));
                }
            }
        };
        is_aligned<T>(start) ? update(std::true_type()) : update(std::false_type());
    }

    GEMM_DEVICE void write(int64_t row, int64_t col, const double (&product)[parts]) const {
        double products[1][parts];
        GEMM_MEMCPY(products, product, sizeof products);
        write(row, col, products, {true}, [](int) { return 0; });
    }
};

// Adds the chunk to its call's outcome. The stamp is void meanwhile, since a graph may run the call again
// while the host is reading.
GEMM_DEVICE void publish_outcome(const integer_job &job, const integer_choice &choice) {
    integer_outcome &slot = *job.receipt.slot;
    const integer_outcome before = job.receipt.chunks > 1 ? slot : integer_outcome{};
    slot.stamp = 0;
    fence_for_host();
    slot.tiles = before.tiles + filled_count(job.p.fill, job.at.tiles_m, job.at.tiles_n);
    slot.native_tiles = before.native_tiles + choice.native.count;
    slot.repaired_entries = before.repaired_entries + choice.repairs;
    slot.moduli = larger(before.moduli, choice.moduli);
    fence_for_host();
    slot.stamp = outcome_stamp(&job.receipt);
}

} // namespace gemm_detail

#endif
