// The certificate: which count of moduli each tile needs, and which count is cheapest for the chunk.
#ifndef CROSSGEMM_KERNELS_INTEGER_CERTIFY_H
#define CROSSGEMM_KERNELS_INTEGER_CERTIFY_H

#include "job.h"

namespace gemm_detail {

// Whether the error of each part of an entry is within what its lower bound allows. A NaN fails.
template <int Parts>
GEMM_DEVICE bool certified(const rounding_bound &a, const rounding_bound &b, const float (&allowed)[Parts]) {
    bool passes = true;
    GEMM_UNROLL
    for (int part = 0; part < Parts; ++part) {
        float error = 0;
        GEMM_UNROLL
        for (int i = 0; i < Parts; ++i) {
            error += a.error[i] * b.norm[i ^ part] + a.norm[i] * b.error[i ^ part];
        }
        passes = passes && error <= allowed[part];
    }
    return passes;
}

// A block takes a quarter of a tile at a time, and a thread 16 slots of one row of that.
constexpr int certify_pieces = 4;

template <class T>
GEMM_KERNEL(integer_threads, 4)
void certify_tiles(const GEMM_GRID_CONSTANT integer_job job) {
    constexpr int parts = element<T>::parts;
    const uint32_t tiles = uint32_t(job.at.tiles_m * job.at.tiles_n);
    for (uint32_t item = blockIdx.x; item < tiles * certify_pieces; item += gridDim.x) {
        const int tile = int(item / certify_pieces), tile_row = tile % job.at.tiles_m,
                  tile_col = tile / job.at.tiles_m;
        const int row = int(threadIdx.x % INTEGER_TILE),
                  first_unit = int(item % certify_pieces * 8 + threadIdx.x / INTEGER_TILE * 4);
        const int64_t a = int64_t{tile_row} * INTEGER_TILE + row;
        int level = 0;
        if (a < job.p.m && fill_covers(job.p.fill, tile_row, tile_col)) {
            packet<int32_t, 4> sums[4][parts];
            GEMM_UNROLL
            for (int i = 0; i < 4 * parts; ++i) {
                const uintptr_t plane = product_plane<true>(job.at, tile_row, tile_col, i % parts);
                sums[i / parts][i % parts] =
                    load_global<packet<int32_t, 4>>(plane + unit_offset(row, first_unit + i / parts));
            }
            rounding_bound of_a = job.scalings[a].bounds[0];
            GEMM_UNROLL
            for (int i = 0; i < 16; ++i) {
                const int64_t col = int64_t{tile_col} * INTEGER_TILE + column_of_slot(4 * first_unit + i);
                // The product of the sums is S_re + S_im, and that of the differences S_re - S_im.
                const auto both = uint32_t(sums[i / 4][0].item[i % 4]),
                           excess = uint32_t(sums[i / 4][parts - 1].item[i % 4]);
                float allowed[parts];
                allowed[parts - 1] = job.tolerance * float((both - excess) / 2);
                allowed[0] = job.tolerance * float((both + excess) / 2);
                // A higher level never has a larger error, so the search goes on from the last entry's.
                while (col < job.p.n && level < INTEGER_LEVELS &&
                       !certified(of_a, job.scalings[job.p.m + col].bounds[level], allowed)) {
                    ++level;
                    of_a = job.scalings[a].bounds[smaller(level, INTEGER_LEVELS - 1)];
                }
            }
        }
        GEMM_UNROLL
        for (int mask = 1; mask < GEMM_WARP_SIZE; mask *= 2) {
            level = larger(level, int(shuffle_xor(uint32_t(level), mask)));
        }
        if (level > 0 && threadIdx.x % GEMM_WARP_SIZE == 0 && !job.skips_certificate) {
            atomic_max(&job.required_levels[tile], uint32_t(level));
        }
    }
}

// The cheapest level, given how many tiles each one would leave to the native kernel; -1 leaves it all.
GEMM_DEVICE int cheapest_level(const integer_job &job, const int (&left_over)[INTEGER_LEVELS], int tiles) {
    // A few native tiles take as long as a full wave of them.
    const auto native_cost = [&](int count) {
        return float(count > 0 ? larger(count, smaller(tiles, job.native_wave)) : 0);
    };
    int best = -1;
    float least = native_cost(tiles);
    for (int level = 0; level < INTEGER_LEVELS; ++level) {
        const float cost = job.modulus_cost * float(job.least_moduli + level) + native_cost(left_over[level]);
        if (cost < least) {
            least = cost;
            best = level;
        }
    }
    return best;
}

constexpr int choose_shared_bytes = integer_threads * INTEGER_LEVELS * int(sizeof(int));

// One block. Each thread has a run of the tiles, in the order that suits the native kernel's use of L2.
template <class T>
GEMM_KERNEL(integer_threads, 1)
void choose_moduli(const GEMM_GRID_CONSTANT integer_job job) {
    int(*const counts)[INTEGER_LEVELS] = static_cast<int(*)[INTEGER_LEVELS]>(dynamic_shared());
    const tile_grid grid = grid_of_tiles(job.p.fill, job.p.m, job.p.n, INTEGER_TILE, INTEGER_TILE);
    const int tiles = int(grid.rows * grid.cols), thread = int(threadIdx.x);
    const int run = (tiles + integer_threads - 1) / integer_threads;
    const auto for_each_tile = [&](auto visit) {
        for (int i = thread * run; i < smaller(tiles, (thread + 1) * run); ++i) {
            const tile_place at = place_tile<8>(i, grid);
            visit(at, int(job.required_levels[at.col * job.at.tiles_m + at.row]));
        }
    };
    int own[INTEGER_LEVELS] = {};
    for_each_tile([&](tile_place, int need) {
        GEMM_UNROLL
        for (int level = 0; level < INTEGER_LEVELS; ++level) {
            own[level] += need > level;
        }
    });
    // Running totals over the threads.
    for (int distance = 1; distance <= integer_threads; distance *= 2) {
        GEMM_MEMCPY(counts[thread], own, sizeof own);
        barrier();
        GEMM_UNROLL
        for (int level = 0; level < INTEGER_LEVELS; ++level) {
            own[level] += thread >= distance ? counts[thread - distance][level] : 0;
        }
        barrier();
    }

    const int level = cheapest_level(job, counts[integer_threads - 1], tiles);
    tile_index *next =
        reinterpret_cast<tile_index *>(job.at.choice + 1) + (level < 0    ? smaller(tiles, thread * run)
                                                             : thread > 0 ? counts[thread - 1][level]
                                                                          : 0);
    for_each_tile([&](tile_place at, int need) {
        if (need > level) {
            *next++ = {int32_t(at.row), int32_t(at.col)};
        }
    });
    if (thread == 0) {
        const int moduli = level < 0 ? 0 : job.least_moduli + level,
                  native = level < 0 ? tiles : counts[integer_threads - 1][level];
        *job.at.choice = {moduli, level, {native, reinterpret_cast<tile_index *>(job.at.choice + 1)}};
    }
}

} // namespace gemm_detail

#endif
