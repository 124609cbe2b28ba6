// Feeds the int8 kernel on chips with 64 lanes, whose matrix units leave little time for other instructions.
#ifndef CROSSGEMM_KERNELS_INTEGER_WAVEFRONT_COPY_H
#define CROSSGEMM_KERNELS_INTEGER_WAVEFRONT_COPY_H

#include "planes.h"
#include <crossgemm/detail/tile.h>

namespace gemm_detail {

// Copies one wavefront's share of each stage into a pipeline that starts dynamic shared memory. The share is
// 64 vectors, which are contiguous both in a plane and in the stage, so there is one address to keep. Nothing
// is guarded: planes are padded to whole panels, and what the padding holds reaches only sums outside C.
template <class Shape, int StageBytes, bool Asynchronous = has_wavefront_copy>
class wavefront_copy {
    using unit = raw_packet<16>;
    static constexpr int line_units = plane_line / 16, piece_bytes = GEMM_WARP_SIZE * 16, pieces = 4;

    uintptr_t first_vector;
    // The lane's offset from `first_vector` at k = 0 and in the present stage, and the last stage's from k =
    // 0.
    uint32_t lane_source, source = 0;
    int last_stage;
    int target, lane_target;
    // Without asynchronous copies, each piece is loaded a whole stage before it is stored, and waits here.
    unit held[Asynchronous ? 1 : pieces];

    GEMM_DEVICE void seek(int k) { source = lane_source + uint32_t(smaller(k * INTEGER_TILE, last_stage)); }
    GEMM_DEVICE unit load_piece(int i) const {
        return load_global<unit>(first_vector + source + uintptr_t(i * piece_bytes));
    }

  public:
    static constexpr int lines = pieces * piece_bytes / plane_line;

    // A line of the stage gets the vector `vector_of(line)`, which may permute the lines of each piece alike.
    template <class Order>
    GEMM_DEVICE wavefront_copy(uintptr_t from, step_range steps, int warp, int lane, Order vector_of)
        : first_vector(from), last_stage((steps.end * INTEGER_TILE - plane_line) * INTEGER_TILE),
          target(warp * pieces * piece_bytes), lane_target(lane * 16) {
        static_assert(Shape::pitch == plane_line, "A stage must be one line of the planes long.");
        // Lanes store side by side, so the swizzle, which is its own inverse, is applied to their sources.
        const int line = lane / line_units;
        lane_source =
            offset_in_panel(vector_of(line), Shape::offset(line, lane % line_units * 16) % plane_line);
        if constexpr (!Asynchronous) {
            seek(steps.first * INTEGER_TILE);
            GEMM_UNROLL
            for (int i = 0; i < pieces; ++i) {
                held[i] = load_piece(i);
            }
        }
    }

    // Turns to the stage that starts at k, which must be the next. Past the end, the last is copied again.
    GEMM_DEVICE wavefront_copy &operator()(int k) {
        seek(Asynchronous ? k : k + plane_line);
        return *this;
    }

    template <int Piece = 0>
    GEMM_DEVICE void fetch(int stage, int burst = 0, int bursts = 1) {
        const int to = stage * StageBytes + target;
        if (Piece * bursts / pieces == burst) {
            if constexpr (Asynchronous) {
                copy_wavefront_async<Piece * piece_bytes>(uint32_t(to), first_vector, source);
            } else {
                store_shared(static_cast<char *>(dynamic_shared()) + to + lane_target + Piece * piece_bytes,
                             held[Piece]);
                held[Piece] = load_piece(Piece);
            }
        }
        if constexpr (Piece + 1 < pieces) {
            fetch<Piece + 1>(stage, burst, bursts);
        }
    }

    GEMM_DEVICE void land(int) const {}

    // Waits for this wavefront's share of all but the newest `Pending` stages.
    template <int Pending>
    static GEMM_DEVICE void await() {
        if constexpr (Asynchronous) {
            wait_wavefront_copies<Pending * pieces>();
        }
    }
};

} // namespace gemm_detail

#endif
