// Workers of one block that share a sum. A worker is `Lanes` neighbouring threads.
#ifndef CROSSGEMM_KERNELS_WAYS_H
#define CROSSGEMM_KERNELS_WAYS_H

#include "table_row.h"

namespace gemm_detail {

template <int Threads, int Lanes>
struct block_ways {
    static constexpr int workers_shift = __builtin_ctz(Threads / Lanes);
    static_assert(Threads == Lanes << workers_shift, "The workers must be a power of two.");

    int count, way; // of the workers that share this one's sum
    int sum;        // which of the block's sums that is
    int stride;     // threads from one way to the next

    GEMM_DEVICE explicit block_ways(gemm_ways ways) : count(1 << ways.shift) {
        const int worker = int(threadIdx.x / Lanes), sums_shift = workers_shift - ways.shift;
        way = ways.adjacent ? worker & (count - 1) : worker >> sums_shift;
        sum = ways.adjacent ? worker >> ways.shift : worker & ((1 << sums_shift) - 1);
        stride = ways.adjacent ? Lanes : Lanes << sums_shift;
    }

    static GEMM_HOST_DEVICE int sums_in_block(gemm_ways ways) { return Threads / Lanes >> ways.shift; }

    static int shared_bytes(gemm_ways ways, int bytes_a_thread) {
        return ways.shift > 0 ? Threads * bytes_a_thread : 0;
    }

    // Leaves the totals with way 0, added in a fixed order. The whole block takes part.
    template <class Result, int Count>
    GEMM_DEVICE void add_up(Result (&values)[Count]) const {
        Result *const mine = static_cast<Result *>(dynamic_shared()) + threadIdx.x;
        for (int half = count / 2; half > 0; half /= 2) {
            if (half <= way && way < 2 * half) {
                GEMM_UNROLL
                for (int i = 0; i < Count; ++i) {
                    store_shared(mine + i * Threads, values[i]);
                }
            }
            barrier();
            if (way < half) {
                GEMM_UNROLL
                for (int i = 0; i < Count; ++i) {
                    values[i] = plus(values[i], load_shared<Result>(mine + i * Threads + half * stride));
                }
            }
        }
        if (count > 1) {
            barrier();
        }
    }
};

} // namespace gemm_detail

#endif
