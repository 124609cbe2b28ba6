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

enum division { NO_DIVISION, QUICK_DIVISION, CAREFUL_DIVISION };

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

    template <division Division>
    GEMM_DEVICE T divided(T entry, int row) const {
        if constexpr (Division == CAREFUL_DIVISION) {
            return shared.pivots[row].quotient(entry, shared.triangle[shared.place(row, row)]);
        } else if constexpr (Division == QUICK_DIVISION) {
            return shared.pivots[row].quick_quotient(entry);
        } else {
            return entry;
        }
    }

    // Whether all the warp's quick quotients were right. Checking afterwards keeps that off the sweep's
    // critical path.
    GEMM_DEVICE bool warp_trusts(const T (&unknowns)[rows_per_lane]) const {
        uint32_t doubts = 0;
        GEMM_UNROLL
        for (int slot = 0; slot < rows_per_lane; ++slot) {
            const int row = slot * leaf_team + member;
            doubts |= (row < order) & !shared.pivots[row].can_trust(unknowns[slot]);
        }
        return warp_max(doubts) == 0;
    }

    // Adds `entry` times a column of the triangle to the slots after `slot`.
    GEMM_DEVICE void update_later_slots(T (&sums)[rows_per_lane], int slot, const T *column, T entry) const {
        GEMM_UNROLL
        for (int later = slot + 1; later < rows_per_lane; ++later) {
            add_product(sums[later], column[later * leaf_team], entry);
        }
    }

    // Goes through the triangle's columns. A solve has its vector in `sums`, and does not use `entries`.
    // Within a slot each column waits for the one before, so the later slots lag one column behind, to fill
    // that wait.
    template <division Division>
    GEMM_DEVICE void sweep(T (&sums)[rows_per_lane], const T (&entries)[rows_per_lane]) const {
        GEMM_UNROLL
        for (int slot = 0; slot < rows_per_lane; ++slot) {
            const int first = slot * leaf_team, count = smaller(leaf_team, order - first);
            // The owner keeps its entry undivided until the slot is done.
            const auto take_column = [&](int owner, const T *column) {
                // The members up to the owner read some other column's entry, and make no use of it.
                const T factor = column[first];
                const T entry =
                    divided<Division>(from_member(Solves ? sums[slot] : entries[slot], owner), first + owner);
                if (member > owner) {
                    add_product(sums[slot], factor, entry);
                }
                return entry;
            };
            if (count <= 0) {
                break;
            }
            const T *column = shared.triangle + shared.place(member, first);
            T entry = take_column(0, column);
            GEMM_NO_UNROLL
            for (int owner = 1; owner < count; ++owner) {
                const T *const next_column = column + (LEAF_ORDER - first - owner);
                const T next_entry = take_column(owner, next_column);
                update_later_slots(sums, slot, column, entry);
                column = next_column;
                entry = next_entry;
            }
            update_later_slots(sums, slot, column, entry);
            if (!Solves) {
                add_diagonal_term(sums[slot], first + member, entries[slot]);
            } else if (member < count) {
                sums[slot] = divided<Division>(sums[slot], first + member);
            }
        }
    }

  public:
    GEMM_DEVICE explicit leaf(const structured_problem &given) : x(given) {}

    // Copies the triangle to shared memory, padded with rows of zeros to LEAF_ORDER. The part below the
    // diagonal is folded into a rectangle: column c goes with column LEAF_ORDER - 2 - c, or likewise for the
    // rows.
    GEMM_DEVICE void fetch_triangle() const {
        constexpr int last = LEAF_ORDER - 1, lines = LEAF_ORDER / 2,
                      share = lines * LEAF_ORDER / leaf_threads;
        const gemm_matrix &square = *square_of(&x);
        const entry_steps steps = leaf_steps(&x, &square, true);
        const bool runs_down = steps.down == 1 || steps.down == -1;
        const uintptr_t start = address_of(square, steps, 0, 0);
        const auto entry_at = [&](int row, int col, bool exists) {
            const int64_t offset = (runs_down ? row * int(steps.down) : col * int(steps.across)) +
                                   (runs_down ? steps.across : steps.down) * (runs_down ? col : row);
            return load_entry_or_zero<T, false>(start + uintptr_t(offset) * sizeof(T), exists && row < order);
        };
        const auto for_each_entry = [&](auto visit) {
            const int along = int(threadIdx.x % LEAF_ORDER);
            GEMM_UNROLL
            for (int i = 0; i < share; ++i) {
                const int line = int(threadIdx.x / LEAF_ORDER) * share + i;
                const int down = along > line ? along : last - along,
                          across = along > line ? line : last - 1 - line;
                visit(i, runs_down ? down : last - across, runs_down ? across : last - down,
                      along > line || line < lines - 1);
            }
        };
        const int own = int(threadIdx.x);
        const bool reads_diagonal = x.diagonal == DIAGONAL_STORED || x.diagonal == DIAGONAL_REAL;
        T diagonal = entry_at(own, own, reads_diagonal), entries[share];
        for_each_entry(
            [&](int i, int row, int col, bool exists) { entries[i] = entry_at(row, col, exists); });
        if (own < LEAF_ORDER && reads_diagonal) {
            diagonal = x.diagonal == DIAGONAL_REAL ? from_real<T>(real_part(diagonal))
                                                   : conjugated_if(square.conjugated, diagonal);
            shared.triangle[shared.place(own, own)] = diagonal;
            if (Solves) {
                shared.pivots[own] = pivot<T>(diagonal);
            }
        }
        for_each_entry([&](int i, int row, int col, bool exists) {
            const T entry = conjugated_if(square.conjugated, entries[i]);
            if (exists) {
                shared.triangle[shared.place(row, col)] = Solves ? negated(entry) : entry;
            }
        });
        barrier();
    }

    GEMM_DEVICE void fetch_vector(T (&entries)[rows_per_lane], int64_t vector) const {
        const gemm_matrix &input = x.is_left ? x.p.b : x.p.a;
        const entry_steps steps = leaf_steps(&x, &input, false);
        const int rows = vector < vectors_of(&x) ? order : 0;
        uintptr_t at = address_of(input, steps, member, vector);
        GEMM_UNROLL
        for (int slot = 0; slot < rows_per_lane;
             ++slot, at += uintptr_t(steps.down) * leaf_team * sizeof(T)) {
            entries[slot] = load_entry_or_zero<T, false>(at, slot * leaf_team + member < rows);
        }
    }

    // `entries` must have been fetched.
    GEMM_DEVICE void apply(T (&entries)[rows_per_lane], int64_t vector) const {
        const entry_steps of_c = leaf_steps(&x, &x.p.c, false);
        const int rows = vector < vectors_of(&x) ? order : 0;
        const auto exists = [&](int slot) { return slot * leaf_team + member < rows; };
        const epilogue<T> finish(x.p.alpha, x.p.beta);
        T sums[rows_per_lane] = {};
        const auto start_solving = [&] {
            GEMM_MEMCPY(sums, entries, sizeof sums);
            if (!finish.alpha_is_one()) {
                GEMM_UNROLL
                for (T &sum : sums) {
                    sum = finish.scaled(sum, finish.uses_sums());
                }
            }
        };
        if (Solves) {
            start_solving();
        }
        if (!Solves || x.diagonal == DIAGONAL_ONES) {
            sweep<NO_DIVISION>(sums, entries);
        } else {
            sweep<QUICK_DIVISION>(sums, entries);
            if (!warp_trusts(sums)) {
                fetch_vector(entries, vector);
                start_solving();
                sweep<CAREFUL_DIVISION>(sums, entries);
            }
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
    const leaf<T, Solves> triangle(x);
    // With few vectors, every block gets some before any uses the second half of its warps.
    constexpr int half = LEAF_VECTORS / 2;
    const int in_block = warp_uniform(int(threadIdx.x / GEMM_WARP_SIZE)) * teams_in_warp;
    const int team = int(threadIdx.x % teams_in_warp);
    int64_t first = (int64_t{blockIdx.x} + in_block / half * int64_t{gridDim.x}) * half + in_block % half;
    await_earlier_kernels();
    T entries[rows_per_lane];
    triangle.fetch_vector(entries, first + team);
    triangle.fetch_triangle();
    while (first < vectors_of(&x)) {
        triangle.apply(entries, first + team);
        first += int64_t{gridDim.x} * LEAF_VECTORS;
        if (first < vectors_of(&x)) {
            triangle.fetch_vector(entries, first + team);
        }
    }
}

} // namespace gemm_detail

#endif
