// What the integer path writes: entries of C, and the outcome of its call.
#ifndef CROSSGEMM_KERNELS_INTEGER_RESULT_H
#define CROSSGEMM_KERNELS_INTEGER_RESULT_H

#include "job.h"
#include "kernels/epilogue.h"

namespace gemm_detail {

template <class T>
class entry_writer {
    static constexpr int parts = element<T>::parts;
    using scalar = typename element<T>::scalar;
    // The epilogue computes in double, so that an f32 entry is rounded only once.
    using wide_entry = std::conditional_t<parts == 2, gemm_complex<double>, double>;

    epilogue<T, wide_entry> finish;
    uintptr_t start;
    int64_t ld;

  public:
    GEMM_DEVICE explicit entry_writer(const integer_job &job, int64_t matrix = 0)
        : finish(job.p.alpha, job.p.beta), start(matrix_address<T>(job.p.c, matrix) + job.offsets[2]),
          ld(job.p.c.ld) {}

    GEMM_DEVICE void write(int64_t row, int64_t col, const double (&product)[parts]) const {
        const uintptr_t at = start + uintptr_t(col * ld + row) * sizeof(T);
        wide_entry value;
        GEMM_MEMCPY(&value, product, sizeof value);
        if (!finish.alpha_is_one()) {
            value = finish.scaled(value, finish.uses_sums());
        }
        if constexpr (parts == 1) {
            if (finish.reads_c()) {
                value = finish.with_old(value, load_global<T>(at));
            }
            store_global(at, scalar(value));
        } else {
            if (finish.reads_c()) {
                const T old = load_entry<T, false>(at);
                value = finish.with_old(value, {old.re, old.im});
            }
            const T entry = {scalar(value.re), scalar(value.im)};
            is_aligned<T>(at) ? store_entry<T, true>(at, entry) : store_entry<T, false>(at, entry);
        }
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
