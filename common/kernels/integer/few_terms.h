// The entries of C that have a sparse vector: each is the sum of its nonzero terms, in f64 and in k's order.
//
// A block takes a patch of C: 32 sparse vectors, by as many of the other operand's as make 512 bytes for each
// k. Neighbouring threads share an index list and take neighbouring vectors of the other operand, so that
// their loads coalesce. The sums pass through shared memory, so that C is written along its columns.
#ifndef CROSSGEMM_KERNELS_INTEGER_FEW_TERMS_H
#define CROSSGEMM_KERNELS_INTEGER_FEW_TERMS_H

#include "lists.h"
#include "result.h"

namespace gemm_detail {

template <class T>
struct patch_memory {
    static constexpr int height = 32, lanes = 32, per_thread = 16 / int(sizeof(T)),
                         width = lanes * per_thread;
    // The spare column keeps the entries of one column in different banks.
    packet<double, element<T>::parts> sums[height][width + 1];
    bool is_sparse[height];
};

template <class T>
constexpr int patches_of_tile = INTEGER_TILE *INTEGER_TILE /
                                (patch_memory<T>::height * patch_memory<T>::width);

template <class T>
GEMM_DEVICE void widen(double (&wide)[element<T>::parts], T x, bool conjugates) {
    if constexpr (element<T>::parts == 2) {
        wide[0] = x.re;
        wide[1] = negated_if(conjugates, x.im);
    } else {
        wide[0] = x;
    }
}

// Where one side's vectors are read from.
struct vector_source {
    uintptr_t start;
    factor_pitch pitch;
    bool conjugated;
};

template <class T>
class list_multiplier {
    using memory = patch_memory<T>;
    static constexpr int parts = element<T>::parts, per_thread = memory::per_thread;
    const integer_job &job;
    const int side; // The operand whose vectors are sparse.
    memory &shared = *static_cast<memory *>(dynamic_shared());
    const vector_source sparse = operand(side), others = operand_or_copy(1 - side);
    const uintptr_t lists = list_workspace<T>(job, side).list(0);

    GEMM_DEVICE vector_source operand(int of_side) const {
        const gemm_matrix &source = of_side == 0 ? job.p.a : job.p.b;
        return {matrix_address<T>(source, blockIdx.y),
                pitch_of<T>(source, job.operands[of_side].is_contiguous_along_k), source.conjugated};
    }

    GEMM_DEVICE vector_source operand_or_copy(int of_side) const {
        const list_workspace<T> room(job, of_side);
        // Where the sides share their planes, they share A's copy too.
        return room.has_copy()
                   ? vector_source{room.copy(), room.pitch_of_copy(), of_side == 1 && job.is_hermitian}
                   : operand(of_side);
    }

    // The other operand's many numbers are never conjugated here, since x conj(y) is conj(conj(x) y).
    template <bool Aligned>
    GEMM_DEVICE void sum_list(int in_patch, int64_t vector,
                              const uintptr_t (&other_starts)[per_thread]) const {
        using places = packet<int32_t, LIST_PACKET>;
        uintptr_t list = lists + uintptr_t(vector * list_bytes(job.prices.few_terms, parts));
        const uintptr_t start = sparse.start + uintptr_t(vector) * sparse.pitch.across;
        const int count = vector < job.operands[side].vectors ? load_global<int32_t>(list) : -1;
        places next = load_global<places>(list += sizeof(places));
        double sums[per_thread][parts] = {};
        GEMM_NO_UNROLL
        for (int left = count; left > 0; left -= LIST_PACKET) {
            const places now = next;
            next = load_global<places>(list += sizeof(places));
            T own[LIST_PACKET], other[LIST_PACKET][per_thread];
            GEMM_UNROLL
            for (int i = 0; i < LIST_PACKET; ++i) {
                const auto l = uint32_t(now.item[i]);
                own[i] = load_entry_or_zero<T, Aligned>(start + l * sparse.pitch.along_k, i < left);
                GEMM_UNROLL
                for (int j = 0; j < per_thread; ++j) {
                    other[i][j] =
                        load_entry_or_zero<T, Aligned>(other_starts[j] + l * others.pitch.along_k, i < left);
                }
            }
            GEMM_UNROLL
            for (int i = 0; i < LIST_PACKET * per_thread; ++i) {
                double x[parts], y[parts];
                widen(x, own[i / per_thread], sparse.conjugated != others.conjugated);
                widen(y, other[i / per_thread][i % per_thread], false);
                add_term(sums[i % per_thread], x, y);
            }
        }
        const int lane = int(threadIdx.x % memory::lanes);
        GEMM_UNROLL
        for (int j = 0; j < per_thread; ++j) {
            // Adding 0 makes every zero positive, whichever side's list gave it.
            packet<double, parts> sum;
            sum.item[parts - 1] = negated_if(others.conjugated, sums[j][parts - 1]) + 0;
            sum.item[0] = sums[j][0] + 0;
            shared.sums[in_patch][lane + j * memory::lanes] = sum;
        }
        if (lane == 0) {
            shared.is_sparse[in_patch] = count >= 0;
        }
    }

    GEMM_DEVICE void sum_patch(int64_t first_sparse, int64_t first_other) const {
        uintptr_t other_starts[per_thread];
        GEMM_UNROLL
        for (int j = 0; j < per_thread; ++j) {
            // A thread beyond the last vector repeats the patch's first, and its sums are dropped.
            const int64_t other = first_other + threadIdx.x % memory::lanes + j * memory::lanes;
            other_starts[j] =
                others.start +
                uintptr_t(other < job.operands[1 - side].vectors ? other : first_other) * others.pitch.across;
        }
        GEMM_NO_UNROLL
        for (int i = int(threadIdx.x / memory::lanes); i < memory::height;
             i += integer_threads / memory::lanes) {
            is_aligned<T>(sparse.start | others.start) ? sum_list<true>(i, first_sparse + i, other_starts)
                                                       : sum_list<false>(i, first_sparse + i, other_starts);
        }
    }

    // With `skips_sparse_rows`, an entry whose row is sparse too is left to the pass over A's lists.
    GEMM_DEVICE void write_patch(int64_t first_row, int64_t first_col, bool skips_sparse_rows) const {
        constexpr int at_once = 4;
        const int rows = side == 0 ? memory::height : memory::width, pitch = integer_threads / rows;
        const int down = int(threadIdx.x) % rows;
        const int64_t row = first_row + down;
        if (row >= job.p.m || (skips_sparse_rows && job.operands[0].scalings[row].kind == VECTOR_SPARSE)) {
            return;
        }
        GEMM_NO_UNROLL
        for (int round = 0; round < per_thread; ++round) {
            const int first = int(threadIdx.x) / rows + round * at_once * pitch;
            double products[at_once][parts];
            bool wanted[at_once];
            GEMM_UNROLL
            for (int i = 0; i < at_once; ++i) {
                const int across = first + i * pitch, in_patch = side == 0 ? down : across;
                const packet<double, parts> sum = shared.sums[in_patch][side == 0 ? across : down];
                GEMM_MEMCPY(products[i], sum.item, sizeof sum);
                wanted[i] = shared.is_sparse[in_patch] && first_col + across < job.p.n &&
                            fill_covers(job.p.fill, row, first_col + across);
            }
            entry_writer<T>(job).write(row, first_col + first, products, wanted,
                                       [&](int i) { return i * pitch; });
        }
    }

  public:
    GEMM_DEVICE list_multiplier(const integer_job &given, int of_side) : job(given), side(of_side) {}

    // In this order, the blocks in flight read only a few patches' worth of the other operand, which fits L2.
    GEMM_DEVICE void run() const {
        const auto down = uint32_t((job.operands[side].vectors + memory::height - 1) / memory::height),
                   across = uint32_t((job.operands[1 - side].vectors + memory::width - 1) / memory::width);
        for (uint32_t patch = blockIdx.x; patch < down * across; patch += gridDim.x) {
            const int64_t first_sparse = int64_t{patch % down} * memory::height,
                          first_other = int64_t{patch / down} * memory::width;
            const int64_t row = side == 0 ? first_sparse : first_other,
                          col = side == 0 ? first_other : first_sparse;
            const int tile_row = int(row / INTEGER_TILE), tile_col = int(col / INTEGER_TILE);
            const tile_panels panels(job, tile_row, tile_col);
            if (fill_covers(job.p.fill, tile_row, tile_col) &&
                job.statuses[tile_col * job.tiles_m + tile_row].method < TILE_SHORT &&
                panels.uses_lists(side)) {
                sum_patch(first_sparse, first_other);
                barrier();
                write_patch(row, col, side == 1 && panels.uses_lists(0));
                barrier();
            }
        }
    }
};

template <class T>
GEMM_KERNEL(integer_threads, 3)
void sum_few_terms(const GEMM_GRID_CONSTANT integer_job job) {
    await_earlier_kernels();
    GEMM_NO_UNROLL
    for (int side = 0; side < 2; ++side) {
        if (job.choice->list_work[side] > 0) {
            list_multiplier<T>(job, side).run();
        }
    }
}

} // namespace gemm_detail

#endif
