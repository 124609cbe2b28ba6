// The wgmma main loop that the floating-point and the integer kernels share.
//
// The kernel is persistent and warp-specialised. A thread block cluster of two takes tiles of 256 x Width.
// In each block one producer thread fills a multistage pipeline by TMA, and two consumer warpgroups multiply
// 64 rows each. Each block loads its own rows of the `tall` operand, and multicasts half of the `wide` one.
// Placed side by side, the blocks take a tile of 128 x 2 Width, and multicast the tall operand instead.
//
// A Work says what to multiply:
//   input, sum, width                 the types of the operands and the accumulators, and Width
//   tall_across_k, wide_across_k      whether the operand is contiguous along m or n, and not along k
//   tall_has_short_box, wide_has_short_box   whether it has a descriptor for a last box of fewer rows
//   scratch_bytes                     how much shared memory each warp has for its results
//   tiles()                           how many tiles there are
//   is_uniform()                      whether all tiles take the same steps; asked only once
//   steps(tile, is_uniform)           the stages of k that it takes, from `first` to `end`, or none
//   is_side_by_side()                 whether the blocks share the tall operand
//   admits_next_kernel()              whether the next kernel may start up while this one runs
//   place(tile)                       a tile_place
//   tall_origin, wide_origin(place)   where the tile starts in each operand
//   box(across_k, origin, first, step)   coordinates of the 64 rows from `first` within the tile
//   finish(place, steps, row, col, sums, scratch)   takes the sums of a warp's 16 rows from (row, col)
// In a lane, sums[4 j + 2 i + e] is the warp's (lane / 4 + 8 i, lane % 4 * 2 + 8 j + e).
#ifndef CROSSGEMM_HOPPER_PIPELINE_H
#define CROSSGEMM_HOPPER_PIPELINE_H

#include "instructions.h"
#include "kernels/batch.h"
#include "launch.h"
#include "shape.h"

namespace gemm_detail {

constexpr int box_bytes = BOX_ROWS * ROW_BYTES;
constexpr int pipeline_threads = 384;

struct tile_origin {
    int row, k, matrix;
    int rows_left; // The operand's rows from the tile's first row on.
};

// TMA takes three times as long to fill a row of a box with zeros as to copy one. So a box that is wholly
// outside the operand is skipped, and one that its end cuts short may have a descriptor with fewer rows. The
// stale data in their place affects only sums that are never stored.
template <bool HasShortBox>
struct operand_maps {
    static constexpr bool has_short_box = HasShortBox;
    // The second descriptor is for the short box.
    CUtensorMap of[HasShortBox ? 2 : 1];
};

template <class Work>
struct pipeline_job {
    operand_maps<Work::tall_has_short_box> tall;
    operand_maps<Work::wide_has_short_box> wide;
    Work work;
};

template <class Work>
class pipeline {
    static constexpr int wide_boxes = Work::width / BOX_ROWS;
    static constexpr int stage_bytes = (2 + wide_boxes) * box_bytes;
    static constexpr int consumer_warps = 8, scratch_bytes = consumer_warps * Work::scratch_bytes;
    static constexpr int stages = (224 * 1024 - scratch_bytes) / stage_bytes;

    const pipeline_job<Work> &job;
    const uint32_t buffers;
    const int rank = int(blockIdx.x % 2);
    int stage = 0;
    uint32_t phase = 0;

    __device__ uint32_t full_barrier(int s) const { return buffers + stages * stage_bytes + 16 * s; }
    __device__ uint32_t empty_barrier(int s) const { return full_barrier(s) + 8; }

    GEMM_DEVICE void *scratch() const {
        return __cvta_shared_to_generic(full_barrier(stages) + threadIdx.x / 32 * Work::scratch_bytes);
    }

    GEMM_DEVICE void advance() {
        if (++stage == stages) {
            stage = 0;
            phase ^= 1;
        }
    }

    template <int Boxes, bool IsMulticast, class Maps>
    GEMM_DEVICE int arriving_rows(const Maps &, const tile_origin &origin) const {
        const int rows = smaller(Boxes * BOX_ROWS,
                                 larger(origin.rows_left - (IsMulticast ? 0 : rank * Boxes * BOX_ROWS), 0));
        return Maps::has_short_box ? rows : round_up(rows, BOX_ROWS);
    }

    template <int Boxes, bool IsMulticast, bool AcrossK, class Maps>
    GEMM_DEVICE void fetch(uint32_t to, const Maps &maps, const tile_origin &origin, int step) const {
        GEMM_UNROLL
        for (int i = 0; i < Boxes; i += IsMulticast ? CLUSTER_BLOCKS : 1) {
            const int box = IsMulticast ? i + rank : i;
            const int3 at =
                job.work.box(AcrossK, origin, (IsMulticast ? box : rank * Boxes + box) * BOX_ROWS, step);
            const int rows = arriving_rows<Boxes, IsMulticast>(maps, origin) - box * BOX_ROWS;
            if (rows > 0) {
                (IsMulticast ? tma_load_multicast : tma_load)(to + box * box_bytes,
                                                              maps.of[Maps::has_short_box && rows < BOX_ROWS],
                                                              at, full_barrier(stage));
            }
        }
    }

    template <bool SideBySide>
    GEMM_DEVICE void produce_tile(tile_place place, int first_step, int end_step) {
        const tile_origin tall = job.work.tall_origin(place), wide = job.work.wide_origin(place);
        const int rows = arriving_rows<2, SideBySide>(job.tall, tall) +
                         arriving_rows<wide_boxes, !SideBySide>(job.wide, wide);
        GEMM_NO_UNROLL
        for (int step = first_step; step < end_step; ++step, advance()) {
            barrier_wait(empty_barrier(stage), phase ^ 1);
            barrier_expect(full_barrier(stage), rows * ROW_BYTES);
            const uint32_t to = buffers + stage * stage_bytes;
            fetch<2, SideBySide, Work::tall_across_k>(to, job.tall, tall, step);
            fetch<wide_boxes, !SideBySide, Work::wide_across_k>(to + 2 * box_bytes, job.wide, wide, step);
        }
    }

    GEMM_DEVICE void produce() {
        const Work &work = job.work;
        const bool is_uniform = work.is_uniform();
        for (int64_t tile = blockIdx.x / 2, tiles = work.tiles(); tile < tiles; tile += gridDim.x / 2) {
            const auto steps = work.steps(tile, is_uniform);
            if (steps.first < steps.end) {
                const tile_place place = work.place(tile);
                work.is_side_by_side() ? produce_tile<true>(place, steps.first, steps.end)
                                       : produce_tile<false>(place, steps.first, steps.end);
            }
        }
        // A block must not exit before the other block's last arrival at its mbarriers.
        for (int i = 0; i < stages; ++i, advance()) {
            barrier_wait(empty_barrier(stage), phase ^ 1);
        }
    }

    GEMM_DEVICE void release(int s) const {
        if (threadIdx.x % 32 < 2) {
            barrier_arrive(empty_barrier(s), int(threadIdx.x % 32));
        }
    }

    GEMM_DEVICE void consume(int warp) {
        const Work &work = job.work;
        // One wgmma takes 32 bytes of k: a quarter of each row, or a quarter of the rows if across k.
        constexpr int tall_slice = Work::tall_across_k ? box_bytes / 4 : ROW_BYTES / 4;
        constexpr int wide_slice = Work::wide_across_k ? box_bytes / 4 : ROW_BYTES / 4;
        typename Work::sum sums[Work::width / 2] = {};
        const bool is_uniform = work.is_uniform();
        for (int64_t tile = blockIdx.x / 2, tiles = work.tiles(); tile < tiles; tile += gridDim.x / 2) {
            const auto steps = work.steps(tile, is_uniform);
            const int count = steps.end - steps.first;
            if (count <= 0) {
                continue;
            }
            int previous = 0;
            for (int step = 0; step < count; ++step, advance()) {
                const auto start = uint32_t(
                    warp_uniform(int(descriptor_start(buffers, box_bytes)) + stage * (stage_bytes / 16)));
                const uint32_t tall = start + warp / 4 * (box_bytes / 16), wide = start + 2 * box_bytes / 16;
                barrier_wait(full_barrier(stage), phase);
                wgmma_fence();
                GEMM_UNROLL
                for (int slice = 0; slice < 4; ++slice) {
                    wgmma<typename Work::input, Work::tall_across_k, Work::wide_across_k>(
                        sums, matrix_descriptor(tall + slice * tall_slice / 16),
                        matrix_descriptor(wide + slice * wide_slice / 16), step > 0 || slice > 0);
                }
                wgmma_commit();
                // One wgmma group stays in flight, so only the previous stage can be released.
                wgmma_wait<1>();
                if (step > 0) {
                    release(previous);
                }
                previous = stage;
            }
            const tile_place place = work.place(tile);
            wgmma_wait<0>();
            release(previous);
            GEMM_UNROLL
            for (auto &sum : sums) {
                pin(sum);
            }
            const int row = (work.is_side_by_side() ? 0 : rank * BLOCK_ROWS) + warp * 16;
            work.finish(place, steps, row, work.is_side_by_side() ? rank * Work::width : 0, sums, scratch());
        }
    }

  public:
    // The swizzle repeats every 1024 bytes, and the stages must start on such a boundary.
    static constexpr int shared_bytes = 1024 + stages * (stage_bytes + 16) + scratch_bytes;

    // Without warp_uniform, the compiler would work out the stages' address again in every step.
    GEMM_DEVICE explicit pipeline(const pipeline_job<Work> &given)
        : job(given), buffers(uint32_t(warp_uniform(int(shared_address(dynamic_shared()) + 1023) & ~1023))) {}

    GEMM_DEVICE void run() {
        if (threadIdx.x == 0) {
            prefetch_map(job.tall.of[0]);
            prefetch_map(job.wide.of[0]);
            for (int s = 0; s < stages; ++s) {
                barrier_init(full_barrier(s), 1);
                barrier_init(empty_barrier(s), CLUSTER_BLOCKS * consumer_warps);
            }
            publish_barriers();
        }
        cluster_barrier();
        await_earlier_kernels();
        if (job.work.admits_next_kernel()) {
            admit_next_kernel();
        }
        const int warp = warp_uniform(int(threadIdx.x / 32));
        if (warp >= consumer_warps) {
            lower_registers<40>();
            if (warp == consumer_warps && is_elected()) {
                produce();
            }
        } else {
            raise_registers<232>();
            consume(warp);
        }
    }
};

template <class Work>
GEMM_KERNEL(pipeline_threads, 1)
#ifdef __CUDA_ARCH_FEAT_SM90_ALL
__cluster_dims__(2)
#endif
    void warpgroup_gemm(const GEMM_GRID_CONSTANT pipeline_job<Work> job) {
    if constexpr (compiling_for_hopper) {
        pipeline<Work>(job).run();
    }
}

template <class Work>
gemm_status launch_pipeline(const pipeline_job<Work> &job, int64_t most_tiles, const gemm_device *device,
                            void *stream) {
    return launch(warpgroup_gemm<Work>,
                  CLUSTER_BLOCKS * min64(most_tiles, device->compute_units / CLUSTER_BLOCKS),
                  pipeline_threads, pipeline<Work>::shared_bytes, stream, job, device->has_dependent_launch);
}

// Makes the TMA descriptor of `count` matrices of `lines` runs of `length` elements, to be copied in boxes of
// `box_lines` lines by 128 bytes. Whatever a box has outside them reads as zero.
gemm_status describe_tensor(CUtensorMap *map, const void *data, int element_bytes, int64_t length,
                            int64_t lines, int64_t ld, int64_t count, int64_t stride, int box_lines);

} // namespace gemm_detail

#endif
