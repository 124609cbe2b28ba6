// Moves successive tiles of one operand from global to shared memory, with zeros beyond the matrix.
#ifndef CROSSGEMM_KERNELS_TILE_COPY_H
#define CROSSGEMM_KERNELS_TILE_COPY_H

#include <crossgemm/detail/tile.h>

namespace gemm_detail {

// Each access is `Bytes` wide, and lies wholly inside or wholly outside the matrix. `fetch` starts a tile's
// copy and `land` finishes it: in between, the tile is in flight or waits in registers.
template <class Shape, bool AlongK, int Threads, int Bytes>
class tile_copy {
    using unit = raw_packet<Bytes>;
    static constexpr int line_units = Shape::line_bytes / Bytes;
    static constexpr int units = Shape::lines * line_units;
    static constexpr int count = round_up(units, Threads) / Threads;
    static constexpr int tile_k = AlongK ? Shape::length : Shape::lines;
    static constexpr bool asynchronous = has_async_copy && Bytes >= 4;
    // Narrow accesses to 16-bit data are stored at once, since their registers would crowd out the sums.
    static constexpr bool through_registers = !has_async_copy && (Shape::size > 2 || Bytes == 16);

    uintptr_t source;
    int64_t pitch;
    int line, byte; // Where this thread's first access lies in the tile.
    int extent;     // The tile's rows of A, or columns of B, that lie within the matrix.
    unit held[through_registers ? count : 1];

    static GEMM_DEVICE int line_of(int i) { return i * Threads / line_units; }
    static GEMM_DEVICE int byte_of(int i) { return i * Threads % line_units * Bytes; }
    GEMM_DEVICE bool idle() const { return units < Threads && line >= Shape::lines; }

    GEMM_DEVICE void *target(void *tile, int i) const {
        return static_cast<char *>(tile) +
               Shape::combine(Shape::offset(line, byte), Shape::offset(line_of(i), byte_of(i)));
    }

  public:
    // Starts at k = 0, and at row (of A) or column (of B) `origin`, from which the matrix has `remaining`.
    GEMM_DEVICE tile_copy(uintptr_t matrix, int64_t ld, int64_t origin, int remaining,
                          unsigned thread = threadIdx.x)
        : pitch(ld * Shape::size), line(int(thread / line_units)), byte(int(thread % line_units * Bytes)),
          extent(remaining) {
        source = matrix + uintptr_t(origin) * uintptr_t(AlongK ? pitch : Shape::size) +
                 uintptr_t(line) * uintptr_t(pitch) + uintptr_t(byte);
    }

    // `k_left` is how much of this tile's k lies inside the matrix. Call this for each burst, in order.
    GEMM_DEVICE void fetch(void *tile, int k_left, int burst = 0, int bursts = 1) {
        const int lines_left = (AlongK ? extent : k_left) - line;
        const int bytes_left = (AlongK ? k_left : extent) * Shape::size - byte;
        if (!idle()) {
            GEMM_UNROLL
            for (int i = 0; i < count; ++i) {
                if (i * bursts / count != burst) {
                    continue;
                }
                const bool valid = line_of(i) < lines_left && byte_of(i) < bytes_left;
                const uintptr_t from =
                    source + uintptr_t(line_of(i)) * uintptr_t(pitch) + uintptr_t(byte_of(i));
                if constexpr (asynchronous) {
                    copy_async<Bytes>(target(tile, i), from, valid);
                } else if constexpr (through_registers) {
                    held[i] = valid ? load_global<unit>(from) : unit{};
                } else {
                    store_shared(target(tile, i), valid ? load_global<unit>(from) : unit{});
                }
            }
        }
        skip(burst == bursts - 1 ? 1 : 0);
    }

    GEMM_DEVICE void skip(int tiles) {
        source += uintptr_t(tiles * tile_k) * uintptr_t(AlongK ? Shape::size : pitch);
    }

    GEMM_DEVICE void land([[maybe_unused]] void *tile) const {
        if constexpr (through_registers) {
            if (!idle()) {
                GEMM_UNROLL
                for (int i = 0; i < count; ++i) {
                    store_shared(target(tile, i), held[i]);
                }
            }
        }
    }
};

// Commits this thread's fetches as one cp.async group.
template <bool Asynchronous = has_async_copy>
GEMM_DEVICE void commit_fetches() {
    if constexpr (Asynchronous) {
        commit_async();
    }
}

// Makes all but the newest `Pending` groups visible to the whole block.
template <int Pending>
GEMM_DEVICE void await_fetches() {
    if constexpr (has_async_copy) {
        wait_async<Pending>();
    }
    barrier();
}

} // namespace gemm_detail

#endif
