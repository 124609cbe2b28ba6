// The int8 matrices of the integer path, and the results of their products. Each is called a plane.
//
// A factor's planes are [member][plane][panel of 128 vectors][step of 128 k][vector][k], so that one kernel
// serves every op and alignment. The products are [member][tile][plane][unit of slots][row][16 bytes]. A
// `Bounds` product holds the certificate's int32 sums; any other holds residues.
#ifndef CROSSGEMM_KERNELS_INTEGER_PLANES_H
#define CROSSGEMM_KERNELS_INTEGER_PLANES_H

#include "core/integer_layout.h"
#include "core/k_range.h"
#include "core/problem.h"
#include "moduli.h"
#include <crossgemm/detail/target.h>

#include GEMM_TARGET_FRAGMENTS

namespace gemm_detail {

constexpr int tile_bytes = INTEGER_TILE * INTEGER_TILE;

// An array that each member of a chunk has. A member's blocks are one layer of the grid, except in the int8
// products.
template <class T>
struct member_array {
    char *first;
    int64_t stride;

    GEMM_DEVICE T *of(uint32_t member) const { return reinterpret_cast<T *>(first + member * stride); }
    GEMM_DEVICE operator T *() const { return of(blockIdx.y); }
    GEMM_DEVICE T *operator->() const { return of(blockIdx.y); }
};

// What the device decided for a member.
struct integer_choice {
    int32_t certificate_planes;
    int32_t moduli; // With 0, no tile is rebuilt.
    int32_t level;  // This is moduli less the least count.
    int32_t repairs, has_peaks;
    // Unless this is set, every tile is multiplied in int8 over the whole of k, and its range is not stored.
    int32_t has_ranges;
    // These count tiles, for the report.
    uint32_t native_tiles, few_term_tiles, shortened_tiles;
    // This is the sum, over the tiles that use a side's lists, of the terms in those lists.
    uint32_t list_work[2];
};

// That sum counts in units of this many terms, so that it cannot overflow.
constexpr int list_work_unit = 64;

struct plane_arrays {
    char *factors[2], *products;
    member_array<integer_choice> choice;
    // Each tile needs its int8 products over only this range.
    member_array<k_range> ranges;
    int tiles_m, tiles_n, members;
    int panels_of_b;   // The factors hold this many, which with strips is fewer than tiles_n.
    int planes;        // The workspace has space for this many.
    int factor_planes; // Each member's factors have space for this many of the present kind.
    // If so, B's vectors are the conjugates of A's, and share their planes. Conjugation exchanges a modulus's
    // two.
    bool is_hermitian;
};

struct plane_job {
    plane_arrays at;
    int64_t m, n;
    gemm_fill fill;
    // The factors hold `steps` steps of k, from `first_step` on.
    int first_step, steps, parts;
    modulus moduli[INTEGER_MOST_MODULI];
};

template <bool Bounds>
GEMM_DEVICE int planes_in_use(const plane_job &job, uint32_t member) {
    const integer_choice &choice = *job.at.choice.of(member);
    return Bounds ? choice.certificate_planes : job.parts * choice.moduli;
}

// The int8 products number the planes of all members in a row, those that are not in use too.
struct plane_place {
    uint32_t member;
    int plane;

    GEMM_DEVICE plane_place(const plane_arrays &at, int64_t number)
        : member(at.members == 1 ? 0 : uint32_t(number) / uint32_t(at.factor_planes)),
          plane(int(number) - int(member) * at.factor_planes) {}
};

template <bool Bounds>
GEMM_DEVICE int numbered_planes(const plane_job &job) {
    return (job.at.members - 1) * job.at.factor_planes +
           planes_in_use<Bounds>(job, uint32_t(job.at.members - 1));
}

// These count from the first step that the factors hold.
struct step_range {
    int first, end;
    bool adds; // If so, the products of an earlier part of k are there already.
};

GEMM_DEVICE step_range all_steps(const plane_job &job) {
    return {0, job.steps, job.first_step > 0};
}

// Gives the steps of a plane that any of `Rows` by `Cols` tiles needs. There may be none. `place()` says
// where those tiles are, and is not called for dense data, since it takes a while.
template <bool Bounds, int Rows, int Cols, class Place>
GEMM_DEVICE step_range steps_of_tiles(const plane_job &job, int64_t number, Place place) {
    const plane_place at(job.at, number);
    if (at.plane >= planes_in_use<Bounds>(job, at.member)) {
        return {};
    }
    if (job.at.choice.of(at.member)->has_ranges == 0) {
        return all_steps(job);
    }
    const auto group = place();
    k_range range = empty_range();
    GEMM_UNROLL
    for (int i = 0; i < Rows * Cols; ++i) {
        const int row = int(group.row) * Rows + i % Rows, col = int(group.col) * Cols + i / Rows;
        if (row < job.at.tiles_m && col < job.at.tiles_n) {
            range = joined_range(range, job.at.ranges.of(at.member)[col * job.at.tiles_m + row]);
        }
    }
    const int first = range.first / INTEGER_TILE - job.first_step,
              end = (range.end + INTEGER_TILE - 1) / INTEGER_TILE - job.first_step;
    return {larger(first, 0), smaller(end, job.steps), first < 0};
}

template <bool Bounds>
GEMM_DEVICE int plane_of_b(const plane_job &job, int plane) {
    return plane ^ int(!Bounds && job.at.is_hermitian);
}

GEMM_DEVICE uintptr_t factor_panel(const plane_arrays &at, int side, int steps, int plane, int panel) {
    const int64_t panels = side == 0 ? at.tiles_m : at.panels_of_b;
    return reinterpret_cast<uintptr_t>(at.factors[side]) +
           uintptr_t((plane * panels + panel) * steps) * tile_bytes;
}

template <bool Bounds>
struct plane_unit {
    static constexpr int entries = Bounds ? 4 : 16;
    static constexpr int plane_bytes = tile_bytes * 16 / entries;
};

template <bool Bounds>
GEMM_DEVICE uintptr_t product_plane(const plane_arrays &at, uint32_t member, int tile_row, int tile_col,
                                    int plane) {
    const int64_t tile = (int64_t{member} * at.tiles_n + tile_col) * at.tiles_m + tile_row;
    return reinterpret_cast<uintptr_t>(at.products) +
           uintptr_t(tile * at.planes * tile_bytes + plane * plane_unit<Bounds>::plane_bytes);
}

GEMM_DEVICE uintptr_t unit_offset(int row, int unit) {
    return uintptr_t(unit * INTEGER_TILE + row) * 16;
}

// Columns are stored in the order in which NVIDIA's accumulators hold them, so that wgmma's threads write
// whole units straight from their registers.
GEMM_DEVICE int slot_of_column(int col) {
    return (col & ~63) | (col & 6) << 3 | (col & 56) >> 2 | (col & 1);
}

GEMM_DEVICE int column_of_slot(int slot) {
    return (slot & ~63) | (slot & 48) >> 3 | (slot & 14) << 2 | (slot & 1);
}

GEMM_DEVICE uint32_t low_bytes(uint32_t a, uint32_t b, uint32_t c, uint32_t d) {
    return permute_bytes(permute_bytes(a, b, 0x40), permute_bytes(c, d, 0x40), 0x5410);
}

GEMM_DEVICE int32_t signed_byte(uint32_t word, int index) {
    return int8_t(word >> 8 * index);
}

// Sums that are `Short` have at most p.short_steps steps.
template <bool Bounds, bool Short = false>
GEMM_DEVICE void store_unit(uintptr_t address, int32_t (&sums)[plane_unit<Bounds>::entries],
                            [[maybe_unused]] const modulus &p, bool adds) {
    using unit = packet<uint32_t, 4>;
    if (adds) {
        const unit earlier = load_global<unit>(address);
        GEMM_UNROLL
        for (int i = 0; i < plane_unit<Bounds>::entries; ++i) {
            sums[i] =
                int32_t(uint32_t(sums[i]) +
                        (Bounds ? earlier.item[i % 4] : uint32_t(signed_byte(earlier.item[i / 4], i % 4))));
        }
    }
    unit out;
    GEMM_UNROLL
    for (int i = 0; i < 4; ++i) {
        if constexpr (Bounds) {
            out.item[i] = uint32_t(sums[i]);
        } else {
            const auto reduced = [&](int j) {
                return Short ? reduce_small(sums[4 * i + j], p) : uint32_t(reduce_sum(sums[4 * i + j], p));
            };
            out.item[i] = low_bytes(reduced(0), reduced(1), reduced(2), reduced(3));
        }
    }
    store_global(address, out);
}

} // namespace gemm_detail

#endif
