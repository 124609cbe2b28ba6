// Multiplies many vectors by a small triangle, or solves for them by substitution. blockIdx.y is the member
// of the batch.
//
// A block holds the triangle in shared memory. A team of eight lanes holds one vector in registers, with row
// r in slot r / 8 of member r % 8. For each column of the triangle, the member that has that entry of the
// vector broadcasts it, and every member adds the entry times the column to its own rows.
#ifndef CROSSGEMM_KERNELS_LEAF_H
#define CROSSGEMM_KERNELS_LEAF_H

#include "arithmetic.h"
#include "core/structured.h"
#include "epilogue.h"
#include "pivot.h"
#include "warp_reduce.h"

namespace gemm_detail {

constexpr int leaf_threads = 256, leaf_team = 8, rows_per_lane = LEAF_ORDER / leaf_team;
static_assert(LEAF_VECTORS * leaf_team == leaf_threads);
// The teams of a warp are interleaved, since shared memory is quicker when neighbouring lanes read the same
// entry.
constexpr int teams_in_warp = GEMM_WARP_SIZE / leaf_team;

template <class T>
struct leaf_memory {
    pivot<T> pivots[LEAF_ORDER];
    // The lower triangle, packed by columns. For a solve, the entries below the diagonal are negated.
    T triangle[LEAF_ORDER * (LEAF_ORDER + 1) / 2];

    static GEMM_DEVICE int place(int row, int col) { return col * (2 * LEAF_ORDER - 1 - col) / 2 + row; }
};

template <class T, bool Solves>
class leaf {
    using real = typename element<T>::scalar;
    const structured_problem &x;
    leaf_memory<T> &shared = *static_cast<leaf_memory<T> *>(dynamic_shared());
    const int order = int(x.p.k), member = int(threadIdx.x % GEMM_WARP_SIZE / teams_in_warp);

    static GEMM_DEVICE uintptr_t address_of(const gemm_matrix &matrix, entry_steps steps, int row,
                                            int64_t col) {
        return matrix_address<T>(matrix, blockIdx.y) +
               uintptr_t(steps.first + row * steps.down + col * steps.across) * sizeof(T);
    }

    // Loads entries that are `step` apart, with zeros where `exists(i)` is false.
    template <int Count, class Exists>
    static GEMM_DEVICE void load(T (&entries)[Count], uintptr_t at, int64_t step, Exists exists) {
        GEMM_UNROLL
        for (int i = 0; i < Count; ++i, at += uintptr_t(step) * sizeof(T)) {
            entries[i] = load_entry_or_zero<T, false>(at, exists(i));
        }
    }

    GEMM_DEVICE T from_member(T value, int other) const {
        return shuffle_value_xor(value, (member ^ other) * teams_in_warp);
    }

    GEMM_DEVICE void add_diagonal_term(T &sum, int row, T entry) const {
        if (x.diagonal == DIAGONAL_ONES) {
            sum = plus(sum, entry);
        } else if (x.diagonal != DIAGONAL_ZEROS) {
            add_product(sum, shared.triangle[shared.place(row, row)], entry);
        }
    }

    template <bool Careful>
    GEMM_DEVICE T divided(T entry, int row) const {
        if constexpr (Careful) {
            return shared.pivots[row].quotient(entry, shared.triangle[shared.place(row, row)]);
        } else {
            return shared.pivots[row].quick_quotient(entry);
        }
    }

    // Whether all the warp's quick quotients were right. Checking afterwards keeps that off the sweep's
    // critical path.
    GEMM_DEVICE bool warp_trusts(const T (&unknowns)[rows_per_lane]) const {
        uint32_t doubts = 0;
        GEMM_UNROLL
        for (int slot = 0; slot < rows_per_lane; ++slot) {
            const int row = slot * leaf_team + member;
            doubts |= row < order && !shared.pivots[row].can_trust(unknowns[slot]);
        }
        return warp_max(doubts) == 0;
    }

    // Goes through the triangle's columns. A solve has its vector in `sums`, and does not use `entries`.
    template <bool Careful = false>
    GEMM_DEVICE void sweep(T (&sums)[rows_per_lane], const T (&entries)[rows_per_lane]) const {
        GEMM_UNROLL
        for (int slot = 0; slot < rows_per_lane; ++slot) {
            GEMM_NO_UNROLL
            for (int owner = 0; owner < smaller(leaf_team, order - slot * leaf_team); ++owner) {
                const int col = slot * leaf_team + owner;
                T entry = from_member(Solves ? sums[slot] : entries[slot], owner);
                if (Solves && x.diagonal != DIAGONAL_ONES) {
                    entry = divided<Careful>(entry, col);
                }
                const T *const column = shared.triangle + shared.place(member, col);
                if (member > owner) {
                    add_product(sums[slot], column[slot * leaf_team], entry);
                } else if (Solves && member == owner) {
                    sums[slot] = entry;
                }
                GEMM_UNROLL
                for (int later = slot + 1; later < rows_per_lane; ++later) {
                    add_product(sums[later], column[later * leaf_team], entry);
                }
            }
            if (!Solves) {
                add_diagonal_term(sums[slot], slot * leaf_team + member, entries[slot]);
            }
        }
    }

  public:
    GEMM_DEVICE explicit leaf(const structured_problem &given) : x(given) {}

    // Copies the triangle to shared memory, padded with rows of zeros to LEAF_ORDER.
    GEMM_DEVICE void fetch_triangle() const {
        const gemm_matrix &square = *square_of(&x);
        const entry_steps steps = leaf_steps(&x, &square, true);
        const bool runs_down = steps.down == 1 || steps.down == -1;
        const bool reads_diagonal = x.diagonal == DIAGONAL_STORED || x.diagonal == DIAGONAL_REAL;
        constexpr int share = LEAF_ORDER * LEAF_ORDER / leaf_threads;
        const int fast = int(threadIdx.x % LEAF_ORDER), first_slow = int(threadIdx.x / LEAF_ORDER) * share;
        T entries[share];
        load(entries, address_of(square, steps, runs_down ? fast : first_slow, runs_down ? first_slow : fast),
             runs_down ? steps.across : steps.down, [&](int i) {
                 const int row = runs_down ? fast : first_slow + i, col = runs_down ? first_slow + i : fast;
                 return row < order && col < row + int(reads_diagonal);
             });
        GEMM_UNROLL
        for (int i = 0; i < share; ++i) {
            const int row = runs_down ? fast : first_slow + i, col = runs_down ? first_slow + i : fast;
            T entry = conjugated_if(square.conjugated, entries[i]);
            if constexpr (element<T>::parts == 2) {
                entry.im = row == col && x.diagonal == DIAGONAL_REAL ? 0 : entry.im;
            }
            if (col <= row) {
                shared.triangle[shared.place(row, col)] = Solves && col < row ? negated(entry) : entry;
            }
        }
        barrier();
        if (Solves && reads_diagonal) {
            if (int(threadIdx.x) < order) {
                shared.pivots[threadIdx.x] =
                    pivot<T>(shared.triangle[shared.place(int(threadIdx.x), int(threadIdx.x))]);
            }
            barrier();
        }
    }

    GEMM_DEVICE void apply(int64_t vector) const {
        const gemm_matrix &input = x.is_left ? x.p.b : x.p.a;
        const entry_steps of_input = leaf_steps(&x, &input, false), of_c = leaf_steps(&x, &x.p.c, false);
        const int rows = vector < vectors_of(&x) ? order : 0;
        const auto exists = [&](int slot) { return slot * leaf_team + member < rows; };
        const epilogue<T> finish(x.p.alpha, x.p.beta);
        T entries[rows_per_lane], sums[rows_per_lane] = {};
        const auto fetch_vector = [&] {
            load(entries, address_of(input, of_input, member, vector), of_input.down * leaf_team, exists);
            GEMM_UNROLL
            for (int slot = 0; slot < rows_per_lane && Solves; ++slot) {
                sums[slot] =
                    finish.alpha_is_one() ? entries[slot] : finish.scaled(entries[slot], finish.uses_sums());
            }
        };
        fetch_vector();
        sweep(sums, entries);
        if (Solves && x.diagonal != DIAGONAL_ONES && !warp_trusts(sums)) {
            fetch_vector();
            sweep<true>(sums, entries);
        }
        const uintptr_t first = address_of(x.p.c, of_c, member, vector);
        const auto for_each_entry = [&](auto visit) {
            uintptr_t at = first;
            GEMM_UNROLL
            for (int slot = 0; slot < rows_per_lane;
                 ++slot, at += uintptr_t(of_c.down) * leaf_team * sizeof(T)) {
                visit(slot, at, exists(slot));
            }
        };
        const epilogue<T> unscaled({{1, 0}, nullptr, SCALAR_AS_GIVEN}, {});
        is_aligned<T>(first) && finish.uses_sums()
            ? update_entries<true>(Solves ? unscaled : finish, sums, for_each_entry)
            : update_entries<false>(Solves ? unscaled : finish, sums, for_each_entry);
    }
};

template <class T, bool Solves>
GEMM_KERNEL(leaf_threads, 2)
void apply_leaf(const GEMM_GRID_CONSTANT structured_problem x) {
    await_earlier_kernels();
    const leaf<T, Solves> triangle(x);
    triangle.fetch_triangle();
    for (int64_t first = int64_t{blockIdx.x} * LEAF_VECTORS; first < vectors_of(&x);
         first += int64_t{gridDim.x} * LEAF_VECTORS) {
        triangle.apply(first + threadIdx.x / GEMM_WARP_SIZE * teams_in_warp + threadIdx.x % teams_in_warp);
    }
}

} // namespace gemm_detail

#endif
