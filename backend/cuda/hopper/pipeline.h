// The wgmma main loop that the floating-point and the integer kernels share.
//
// Two blocks form a cluster and stay resident, taking tiles of 256 x Width in turn. In each block one thread
// feeds a ring of stages by bulk tensor copies, and two warpgroups multiply 64 rows each. The blocks have
// their own rows of the `tall` operand, and each fetches half of the `wide` one for both. Side by side, they
// take a tile of 128 x 2 Width, and share the tall operand instead.
//
// A Work says what to multiply:
//   input, sum, width, tall_across_k, wide_across_k
//   scratch_bytes                     how much shared memory each warp has for its results
//   tiles(), steps()                  how many tiles, and how many stages of k each has
//   is_side_by_side()                 whether the blocks share the tall operand
//   is_used(tile)                     false for one to pass over
//   place(tile)                       a tile_place
//   tall_box, wide_box(place, first, step)   coordinates of the 64 rows from `first` within the tile
//   finish(place, row, col, sums, scratch)   sums[4 j + 2 i + e] is the tile's (row + 8 i, col + 8 j + e)
#ifndef CROSSGEMM_HOPPER_PIPELINE_H
#define CROSSGEMM_HOPPER_PIPELINE_H

#include "instructions.h"
#include "kernels/batch.h"
#include "launch.h"
#include "shape.h"

namespace gemm_detail {

constexpr int box_rows = 64, box_bytes = box_rows * ROW_BYTES;
constexpr int pipeline_threads = 384;

template <class Work>
struct pipeline_job {
    CUtensorMap tall, wide;
    Work work;
};

template <class Work>
class pipeline {
    static constexpr int wide_boxes = Work::width / box_rows;
    static constexpr int stage_bytes = (2 + wide_boxes) * box_bytes;
    static constexpr int stages = 192 * 1024 / stage_bytes;
    static constexpr int reading_warps = 2 * 8;

    const pipeline_job<Work> &job;
    const uint32_t ring;
    const int rank = int(blockIdx.x % 2);
    int stage = 0;
    uint32_t lap = 0;

    __device__ uint32_t filled(int s) const { return ring + stages * stage_bytes + 16 * s; }
    __device__ uint32_t emptied(int s) const { return filled(s) + 8; }

    GEMM_DEVICE void *scratch() const {
        return __cvta_shared_to_generic(filled(stages) + threadIdx.x / 32 * Work::scratch_bytes);
    }

    GEMM_DEVICE void advance() {
        if (++stage == stages) {
            stage = 0;
            lap ^= 1;
        }
    }

    template <int Boxes, class Box>
    GEMM_DEVICE void fetch(uint32_t to, const CUtensorMap &map, bool is_shared, Box box_from) const {
        constexpr int half = (Boxes + 1) / 2;
        GEMM_UNROLL
        for (int i = 0; i < Boxes; ++i) {
            if (!is_shared) {
                copy_box(to + i * box_bytes, map, box_from((rank * Boxes + i) * box_rows), filled(stage));
            } else if (const int box = rank * half + i; i < half && box < Boxes) {
                copy_box_to_pair(to + box * box_bytes, map, box_from(box * box_rows), filled(stage));
            }
        }
    }

    GEMM_DEVICE void feed() {
        const Work &work = job.work;
        for (int64_t tile = blockIdx.x / 2, tiles = work.tiles(); tile < tiles; tile += gridDim.x / 2) {
            if (!work.is_used(tile)) {
                continue;
            }
            const tile_place place = work.place(tile);
            for (int step = 0; step < work.steps(); ++step, advance()) {
                barrier_wait(emptied(stage), lap ^ 1);
                barrier_expect(filled(stage), stage_bytes);
                const uint32_t to = ring + stage * stage_bytes;
                fetch<2>(to, job.tall, work.is_side_by_side(),
                         [&](int first) { return work.tall_box(place, first, step); });
                fetch<wide_boxes>(to + 2 * box_bytes, job.wide, !work.is_side_by_side(),
                                  [&](int first) { return work.wide_box(place, first, step); });
            }
        }
    }

    GEMM_DEVICE void release(int s) const {
        if (threadIdx.x % 32 < 2) {
            barrier_arrive(emptied(s), int(threadIdx.x % 32));
        }
    }

    GEMM_DEVICE void multiply(int warpgroup) {
        const Work &work = job.work;
        // 32 bytes of k are a quarter of a row, or a quarter of the rows.
        constexpr int tall_slice = Work::tall_across_k ? box_bytes / 4 : ROW_BYTES / 4;
        constexpr int wide_slice = Work::wide_across_k ? box_bytes / 4 : ROW_BYTES / 4;
        typename Work::sum sums[Work::width / 2] = {};
        for (int64_t tile = blockIdx.x / 2, tiles = work.tiles(); tile < tiles; tile += gridDim.x / 2) {
            if (!work.is_used(tile)) {
                continue;
            }
            int previous = 0;
            for (int step = 0; step < work.steps(); ++step, advance()) {
                const uint64_t tall =
                    matrix_descriptor(ring + stage * stage_bytes + warpgroup * box_bytes, box_bytes);
                const uint64_t wide =
                    matrix_descriptor(ring + stage * stage_bytes + 2 * box_bytes, box_bytes);
                barrier_wait(filled(stage), lap);
                wgmma_fence();
                GEMM_UNROLL
                for (int slice = 0; slice < 4; ++slice) {
                    wgmma<typename Work::input, Work::tall_across_k, Work::wide_across_k>(
                        sums, tall + slice * tall_slice / 16, wide + slice * wide_slice / 16,
                        step > 0 || slice > 0);
                }
                wgmma_commit();
                // One group stays in flight, so the stage before this one is the one that is free.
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
            const int row = ((work.is_side_by_side() ? 0 : 2 * rank) + warpgroup) * box_rows +
                            int(threadIdx.x % 128 / 32 * 16 + threadIdx.x % 32 / 4);
            work.finish(place, row,
                        (work.is_side_by_side() ? rank * Work::width : 0) + int(threadIdx.x % 4 * 2), sums,
                        scratch());
        }
    }

  public:
    // The swizzle repeats every 1024 bytes, and the ring must start on such a boundary.
    static constexpr int shared_bytes =
        1024 + stages * (stage_bytes + 16) + reading_warps / 2 * Work::scratch_bytes;

    GEMM_DEVICE explicit pipeline(const pipeline_job<Work> &given)
        : job(given), ring((shared_address(dynamic_shared()) + 1023) & ~1023U) {}

    GEMM_DEVICE void run() {
        if (threadIdx.x == 0) {
            for (int s = 0; s < stages; ++s) {
                barrier_init(filled(s), 1);
                barrier_init(emptied(s), reading_warps);
            }
            publish_barriers();
        }
        cluster_barrier();
        await_earlier_kernels();
        const int warpgroup = warp_uniform(int(threadIdx.x / 128));
        if (warpgroup == 2) {
            lower_registers<40>();
            if (threadIdx.x % 128 == 0) {
                feed();
            }
            __syncwarp();
        } else {
            raise_registers<232>();
            multiply(warpgroup);
        }
        // A block must outlive its partner's last arrival at its barriers.
        cluster_barrier();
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
                  pipeline_threads, pipeline<Work>::shared_bytes, stream, job, device->launches_early);
}

// Describes `count` matrices of `lines` runs of `length` elements, to be copied in boxes of 64 lines by 128
// bytes. Whatever a box has outside them reads as zero.
gemm_status describe_tensor(CUtensorMap *map, const void *data, int element_bytes, int64_t length,
                            int64_t lines, int64_t ld, int64_t count, int64_t stride);

} // namespace gemm_detail

#endif
