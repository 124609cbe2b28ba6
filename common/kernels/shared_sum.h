// A reduction through shared memory, among workers of one block. A worker is `Lanes` neighbouring threads.
#ifndef CROSSGEMM_KERNELS_SHARED_SUM_H
#define CROSSGEMM_KERNELS_SHARED_SUM_H

#include "table_row.h"

namespace gemm_detail {

inline int shared_sum_bytes(k_sharing sharing, int threads, int bytes_a_thread) {
    return sharing.log2_workers > 0 ? threads * bytes_a_thread : 0;
}

template <int Threads, int Lanes>
struct shared_sum {
    static constexpr int workers_shift = __builtin_ctz(Threads / Lanes);
    static_assert(Threads == Lanes << workers_shift, "The workers must be a power of two.");

    int workers, rank; // This many workers share the sum, and this worker is number `rank` of them.
    int sum_index;     // Which of the block's sums this worker adds to.
    int stride;        // One rank is this many threads from the next.

    GEMM_DEVICE explicit shared_sum(k_sharing sharing) : workers(1 << sharing.log2_workers) {
        const int worker = int(threadIdx.x / Lanes), sums_shift = workers_shift - sharing.log2_workers;
        rank = sharing.adjacent ? worker & (workers - 1) : worker >> sums_shift;
        sum_index = sharing.adjacent ? worker >> sharing.log2_workers : worker & ((1 << sums_shift) - 1);
        stride = sharing.adjacent ? Lanes : Lanes << sums_shift;
    }

    static GEMM_HOST_DEVICE int sums_in_block(k_sharing sharing) {
        return Threads / Lanes >> sharing.log2_workers;
    }

    // Leaves the totals with rank 0, added in a fixed order. The whole block takes part.
    template <class Result, int Count>
    GEMM_DEVICE void add_up(Result (&values)[Count]) const {
        Result *const mine = static_cast<Result *>(dynamic_shared()) + threadIdx.x;
        for (int half = workers / 2; half > 0; half /= 2) {
            if (half <= rank && rank < 2 * half) {
                GEMM_UNROLL
                for (int i = 0; i < Count; ++i) {
                    store_shared(mine + i * Threads, values[i]);
                }
            }
            barrier();
            if (rank < half) {
                GEMM_UNROLL
                for (int i = 0; i < Count; ++i) {
                    values[i] = plus(values[i], load_shared<Result>(mine + i * Threads + half * stride));
                }
            }
        }
        if (workers > 1) {
            barrier();
        }
    }
};

} // namespace gemm_detail

#endif
