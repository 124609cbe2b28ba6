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

    const integer_job &job;
    epilogue<T, wide_entry> finish;
    uintptr_t start;

    GEMM_DEVICE uintptr_t address_of(int64_t row, int64_t col) const {
        return start + uintptr_t(col * job.p.c.ld + row) * sizeof(T);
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

    // Entry i is `distance(i)` pitches after the first. All loads come first, so that they overlap.
    template <bool Aligned, int Count, class Distance>
    GEMM_DEVICE void update(uintptr_t first, uintptr_t pitch, const double (&products)[Count][parts],
                            const bool (&wanted)[Count], Distance distance) const {
        wide_entry values[Count];
        GEMM_MEMCPY(values, products, sizeof values);
        if (!finish.alpha_is_one()) {
            GEMM_UNROLL
            for (wide_entry &value : values) {
                value = finish.scaled(value, finish.uses_sums());
            }
        }
        if (finish.reads_c()) {
            T old[Count];
            GEMM_UNROLL
            for (int i = 0; i < Count; ++i) {
                old[i] = load_entry_or_zero<T, Aligned>(first + uintptr_t(distance(i)) * pitch, wanted[i]);
            }
            GEMM_UNROLL
            for (int i = 0; i < Count; ++i) {
                values[i] = finish.with_old(values[i], converted<wide_entry>(old[i]));
            }
        }
        GEMM_UNROLL
        for (int i = 0; i < Count; ++i) {
            if (wanted[i]) {
                store_entry<T, Aligned>(first + uintptr_t(distance(i)) * pitch, converted<T>(values[i]));
            }
        }
    }

  public:
    GEMM_DEVICE explicit entry_writer(const integer_job &given, int64_t matrix = blockIdx.y)
        : job(given), finish(job.p.alpha, job.p.beta), start(matrix_address<T>(job.p.c, matrix)) {}

    template <int Count, class Distance>
    GEMM_DEVICE void prefetch(int64_t row, int64_t first_col, const bool (&wanted)[Count],
                              Distance distance) const {
        if (finish.reads_c()) {
            const uintptr_t first = address_of(row, first_col), pitch = uintptr_t(job.p.c.ld) * sizeof(T);
            GEMM_UNROLL
            for (int i = 0; i < Count; ++i) {
                if (wanted[i]) {
                    prefetch_global(first + uintptr_t(distance(i)) * pitch);
                }
            }
        }
    }

    // Entry i is `distance(i)` columns after the first. Writing its mirror image overwrites both arrays.
    template <int Count, class Distance>
    GEMM_DEVICE void write(int64_t row, int64_t first_col, double (&products)[Count][parts],
                           bool (&wanted)[Count], Distance distance) const {
        uintptr_t first = address_of(row, first_col), pitch = uintptr_t(job.p.c.ld) * sizeof(T);
        GEMM_NO_UNROLL
        for (bool is_last = !job.mirrors;; is_last = true) {
            is_aligned<T>(start) ? update<true>(first, pitch, products, wanted, distance)
                                 : update<false>(first, pitch, products, wanted, distance);
            if (is_last) {
                return;
            }
            first = address_of(first_col, row);
            pitch = sizeof(T);
            GEMM_UNROLL
            for (int i = 0; i < Count; ++i) {
                wanted[i] = wanted[i] && first_col + distance(i) != row;
                products[i][parts - 1] =
                    job.is_hermitian ? 0 - products[i][parts - 1] : products[i][parts - 1];
            }
        }
    }

    GEMM_DEVICE void write(int64_t row, int64_t col, const double (&product)[parts]) const {
        double products[1][parts];
        bool wanted[1] = {true};
        GEMM_MEMCPY(products, product, sizeof products);
        write(row, col, products, wanted, [](int) { return 0; });
    }
};

// Adds the chunk to its call's outcome. The stamp is zero meanwhile, since a graph may run the call again
// while the host is reading.
GEMM_DEVICE void publish_outcome(const integer_job &job, int members) {
    integer_outcome &slot = *job.receipt.slot;
    integer_outcome total = job.receipt.chunks > 1 ? slot : integer_outcome{};
    for (int member = 0; member < members; ++member) {
        const integer_choice &choice = *job.choice.of(uint32_t(member));
        total.tiles += tiles_of_c(job);
        total.native_tiles += choice.native_tiles;
        total.few_term_tiles += choice.few_term_tiles;
        total.shortened_tiles += choice.shortened_tiles;
        total.repaired_entries += choice.repairs;
        if (job.guesses) {
            const guess_record &guessing = *job.guessing.of(uint32_t(member));
            total.guessed_tiles += choice.keeps_guesses != 0 ? tiles_of_c(job) : 0;
            total.misguessed_tiles += guessing.has_failed != 0 ? tiles_of_c(job) : 0;
            total.misjudged_vectors += guessing.misjudged[0] + guessing.misjudged[1];
        }
        total.moduli = larger(total.moduli, choice.moduli);
    }
    slot.stamp = total.stamp = 0;
    fence_for_host();
    slot = total;
    fence_for_host();
    slot.stamp = outcome_stamp(&job.receipt);
}

} // namespace gemm_detail

#endif
