// The int8 matrices of the integer path, and the results of their products. Each is called a plane.
//
// An operand's planes are [member][plane][panel of 128 vectors][step of 128 k][vector][k], so that one kernel
// serves every op and alignment; offset_in_panel has the exception. The products are
// [member][tile][plane][packet of columns][row][16 bytes]. With `Bounds`, a product holds the certificate's
// int32 sums; without, it holds int8 residues.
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

// With 64 lanes, the int8 kernel takes half a step at a time. A step is then stored as two halves, each
// [vector][64 k], so that the kernel uses the whole of each cache line that it reads.
constexpr int plane_line = GEMM_WARP_SIZE == 64 ? INTEGER_TILE / 2 : INTEGER_TILE;

GEMM_DEVICE uint32_t offset_in_panel(int vector, int k) {
    return (uint32_t(k) / plane_line * INTEGER_TILE + uint32_t(vector)) * plane_line +
           uint32_t(k) % plane_line;
}

// An array that each member of a batch has. Except in the int8 products, blockIdx.y is the member.
template <class T>
struct member_array {
    char *first;
    int64_t stride;

    GEMM_DEVICE T *of(uint32_t member) const { return reinterpret_cast<T *>(first + member * stride); }
    GEMM_DEVICE operator T *() const { return of(blockIdx.y); }
    GEMM_DEVICE T *operator->() const { return of(blockIdx.y); }
};

// What the device decided for one member's product.
struct integer_choice {
    int32_t keeps_guesses; // The guessed scales were proved, so nothing is surveyed.
    int32_t certificate_planes;
    int32_t moduli, level; // With no moduli, no tile is rebuilt.
    int32_t repairs, has_outliers;
    // Unless this is set, every tile is multiplied in int8 over the whole of k, and its range is not stored.
    int32_t has_ranges;
    uint32_t native_tiles, few_term_tiles, shortened_tiles; // The report shows these.
    // For each operand, the terms in its index lists, summed over the tiles that use those lists.
    uint32_t list_work[2];
};

// list_work counts in units of this many terms, so that it cannot overflow.
constexpr int list_work_unit = 64;

// An operand's planes, and the part of it that they hold at present: `panels` panels by `steps` steps of k.
struct operand_planes {
    char *data;
    int count; // Each member has room for this many planes.
    int first_panel, panels, first_step, steps;

    // `plane` counts through all members, and `panel` from first_panel.
    GEMM_DEVICE uintptr_t address(int plane, int panel) const {
        return reinterpret_cast<uintptr_t>(data) +
               uintptr_t((int64_t{plane} * panels + panel) * steps) * tile_bytes;
    }

    // Gives the same planes from a later panel on. `panels` stays, since it is the pitch of a plane.
    operand_planes from_panel(int panel) const {
        return {data + int64_t{panel - first_panel} * steps * tile_bytes,
                count,
                panel,
                panels,
                first_step,
                steps};
    }
};

// A packet is 16 bytes of one row of a product.
template <bool Bounds>
constexpr int packet_entries = Bounds ? 4 : 16;

GEMM_DEVICE uintptr_t packet_offset(int row, int index) {
    return uintptr_t(index * INTEGER_TILE + row) * 16;
}

// The int8 products of a rectangle of tiles.
struct product_planes {
    char *data;
    int count; // Each tile has room for this many planes of residues.
    int tiles_m, tiles_n;

    template <bool Bounds>
    GEMM_DEVICE uintptr_t address(uint32_t member, int tile_row, int tile_col, int plane) const {
        const int64_t tile = (int64_t{member} * tiles_n + tile_col) * tiles_m + tile_row;
        return reinterpret_cast<uintptr_t>(data) +
               uintptr_t(tile * count * tile_bytes + plane * (tile_bytes * 16 / packet_entries<Bounds>));
    }
};

// The argument of an int8 kernel. Both operands must have the same count of planes, and the same steps.
struct plane_job {
    operand_planes a, b;
    product_planes products;
    member_array<integer_choice> choice;
    member_array<k_range> ranges; // Each tile needs its int8 products over only this range.
    int range_pitch;              // The ranges of two columns of tiles are this far apart.
    int64_t m, n;
    gemm_fill fill;
    int members, parts;
    bool is_hermitian; // B shares A's planes, but its vectors are the conjugates of A's.
    modulus moduli[INTEGER_MOST_MODULI];
};

template <bool Bounds>
GEMM_DEVICE int planes_in_use(const plane_job &job, uint32_t member) {
    const integer_choice &choice = *job.choice.of(member);
    return Bounds ? choice.certificate_planes : job.parts * choice.moduli;
}

// The int8 kernels treat all members' planes, used or not, as one batch. This splits an index of that batch.
struct plane_place {
    uint32_t member;
    int plane;

    GEMM_DEVICE plane_place(const plane_job &job, int64_t number)
        : member(job.members == 1 ? 0 : uint32_t(number) / uint32_t(job.a.count)),
          plane(int(number) - int(member) * job.a.count) {}
};

template <bool Bounds>
GEMM_DEVICE int numbered_planes(const plane_job &job) {
    return (job.members - 1) * job.a.count + planes_in_use<Bounds>(job, uint32_t(job.members - 1));
}

// Steps of k, counted from the first that the operands' planes hold.
struct step_range {
    int first, end;
    bool adds; // The products of an earlier part of k are there already, and these are added to them.
};

GEMM_DEVICE step_range all_steps(const plane_job &job) {
    return {0, job.a.steps, job.a.first_step > 0};
}

// Gives the steps of a plane that any of `Rows` by `Cols` tiles needs. There may be none. `place()` says
// where those tiles are. It divides, so it is not called for dense data.
template <bool Bounds, int Rows, int Cols, class Place>
GEMM_DEVICE step_range steps_of_tiles(const plane_job &job, int64_t number, Place place) {
    const plane_place at(job, number);
    if (at.plane >= planes_in_use<Bounds>(job, at.member)) {
        return {};
    }
    if (job.choice.of(at.member)->has_ranges == 0) {
        return all_steps(job);
    }
    const auto group = place();
    k_range range = empty_range();
    GEMM_UNROLL
    for (int i = 0; i < Rows * Cols; ++i) {
        const int row = int(group.row) * Rows + i % Rows, col = int(group.col) * Cols + i / Rows;
        if (row < job.products.tiles_m && col < job.products.tiles_n) {
            range = joined_range(range, job.ranges.of(at.member)[col * job.range_pitch + row]);
        }
    }
    const int first = range.first / INTEGER_TILE - job.a.first_step,
              end = (range.end + INTEGER_TILE - 1) / INTEGER_TILE - job.a.first_step;
    return {larger(first, 0), smaller(end, job.a.steps), first < 0};
}

// Conjugating a vector exchanges the two planes of each modulus.
template <bool Bounds>
GEMM_DEVICE int plane_of_b(const plane_job &job, int plane) {
    return plane ^ int(!Bounds && job.is_hermitian);
}

// A tile's columns are stored in the order in which NVIDIA's accumulators hold them, so that a thread writes
// whole packets straight from its registers. A column's position in that order is its slot.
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

// Reduces a packet's sums modulo p, unless they are `Bounds`. `Short` sums span at most p.short_steps steps.
template <bool Bounds, bool Short = false>
GEMM_DEVICE void store_packet(uintptr_t address, int32_t (&sums)[packet_entries<Bounds>],
                              [[maybe_unused]] const modulus &p, bool adds) {
    if (adds) {
        const auto earlier = load_global<packet<uint32_t, 4>>(address);
        GEMM_UNROLL
        for (int i = 0; i < packet_entries<Bounds>; ++i) {
            sums[i] =
                int32_t(uint32_t(sums[i]) +
                        (Bounds ? earlier.item[i % 4] : uint32_t(signed_byte(earlier.item[i / 4], i % 4))));
        }
    }
    packet<uint32_t, 4> out;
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
