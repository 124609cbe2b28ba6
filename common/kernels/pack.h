// Copies operands into aligned, k-contiguous, zero-padded form, for kernels that are fast only on that.
// f32 data is rounded to TF32 on the way, and complex data becomes the real product that warp.h describes.
#ifndef CROSSGEMM_KERNELS_PACK_H
#define CROSSGEMM_KERNELS_PACK_H

#include "epilogue.h"

namespace gemm_detail {

struct pack_side {
    gemm_matrix from;
    bool along_k;
    bool doubled; // Each row of a complex A becomes two real rows.
    int64_t vectors, matrices;
    uintptr_t to;
};

struct pack_job {
    pack_side sides[2];
    int64_t k, padded_k;
    int64_t tiles_k, tiles[2];
};

constexpr int pack_threads = 256, pack_vectors = 64;
template <class T>
constexpr int pack_k = 256 / int(sizeof(T));

template <class T>
GEMM_DEVICE T packed_form(T x, [[maybe_unused]] const pack_side &side, [[maybe_unused]] int real_row) {
    if constexpr (element<T>::parts == 2) {
        const float re = nearest_tf32(x.re), im = negated_if(side.from.conjugated, nearest_tf32(x.im));
        return !side.doubled ? T{re, im} : real_row == 0 ? T{re, -im} : T{im, re};
    } else if constexpr (std::is_same_v<T, float>) {
        return nearest_tf32(x);
    } else {
        return x;
    }
}

template <class T>
GEMM_DEVICE void pack_tile(const pack_job &job, const pack_side &side, int64_t index) {
    constexpr int depth = pack_k<T>, per_unit = 16 / int(sizeof(T)),
                  share = pack_vectors * depth / pack_threads;
    // A pitch of an odd number of words avoids bank conflicts in both directions.
    constexpr int pitch = depth + larger(1, 4 / int(sizeof(T)));
    T *const tile = static_cast<T *>(dynamic_shared());
    const tile_place place =
        place_tile<16>(index, grid_of_tiles(GEMM_FULL, side.vectors, job.tiles_k, pack_vectors, 1));
    const int64_t first = place.row * pack_vectors, first_k = place.col * depth;
    const int vectors = at_most(side.vectors - first, pack_vectors),
              valid_k = at_most(job.k - first_k, depth);

    // A thread keeps its position along the contiguous direction and steps across it.
    const int length = side.along_k ? depth : pack_vectors, line_step = pack_threads / length;
    const int position = int(threadIdx.x) % length, line = int(threadIdx.x) / length;
    const int lines = position >= (side.along_k ? valid_k : vectors) ? 0 : side.along_k ? vectors : valid_k;
    const int64_t offset = ((side.along_k ? first : first_k) + line) * side.from.ld +
                           (side.along_k ? first_k : first) + position;
    const uintptr_t from = matrix_address<T>(side.from, place.matrix) + uintptr_t(offset) * sizeof(T);
    T held[share];
    GEMM_UNROLL
    for (int i = 0; i < share; ++i) {
        held[i] = line + i * line_step < lines
                      ? load_entry<T, false>(from + uintptr_t(i * line_step * side.from.ld) * sizeof(T))
                      : T{};
    }
    T *const mine = tile + (side.along_k ? line * pitch + position : position * pitch + line);
    GEMM_UNROLL
    for (int i = 0; i < share; ++i) {
        mine[i * line_step * (side.along_k ? pitch : 1)] = held[i];
    }
    barrier();

    const int rows = side.doubled ? 2 : 1;
    for (int unit = int(threadIdx.x); unit < vectors * depth / per_unit; unit += pack_threads) {
        const int vector = unit / (depth / per_unit), k = unit % (depth / per_unit) * per_unit;
        for (int row = 0; row < rows && first_k + k < job.padded_k; ++row) {
            packet<T, per_unit> out;
            GEMM_UNROLL
            for (int i = 0; i < per_unit; ++i) {
                out.item[i] = packed_form(tile[vector * pitch + k + i], side, row);
            }
            const int64_t to_line = (place.matrix * side.vectors + first + vector) * rows + row;
            store_global(side.to + uintptr_t(to_line * job.padded_k + first_k + k) * sizeof(T), out);
        }
    }
    barrier();
}

constexpr int pack_shared_bytes = pack_vectors * (256 + 8);

template <class T>
GEMM_KERNEL(pack_threads, 4)
void pack_operands(const GEMM_GRID_CONSTANT pack_job job) {
    for (int64_t tile = blockIdx.x; tile < job.tiles[0] + job.tiles[1]; tile += gridDim.x) {
        const bool second = tile >= job.tiles[0];
        pack_tile<T>(job, job.sides[second], second ? tile - job.tiles[0] : tile);
    }
}

} // namespace gemm_detail

#endif
