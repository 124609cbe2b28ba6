// A block's copies between one tile and a matrix in global memory, for any size, alignment and block shape.
#ifndef CROSSGEMM_DETAIL_BLOCK_COPY_H
#define CROSSGEMM_DETAIL_BLOCK_COPY_H

#include <crossgemm/detail/warp.h>

namespace gemm_detail {

// Warps are cut from this order, whatever the block's shape.
GEMM_DEVICE int thread_rank() {
    return int(threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z));
}

GEMM_DEVICE int block_threads() {
    return int(blockDim.x * blockDim.y * blockDim.z);
}

template <class Tile>
class block_copy {
    using shape = typename Tile::detail_shape;
    using T = typename Tile::element_type;
    static constexpr int narrow = int(sizeof(typename element<T>::scalar));
    static constexpr int wide = smaller(16, lowest_bit(shape::pitch));

    // The tile cut into accesses of `Bytes`. The last of a line may reach into a swizzled tile's padding.
    template <int Bytes>
    struct unit {
        static constexpr int in_line = round_up(shape::line_bytes, Bytes) / Bytes;
        static constexpr int count = shape::lines * in_line;
        int line, byte;

        GEMM_DEVICE explicit unit(int index) : line(index / in_line), byte(index % in_line * Bytes) {}
    };

    uintptr_t matrix, pitch;
    int lines, line_bytes; // that the matrix and the tile have in common

    static GEMM_DEVICE int clamped(int64_t size, int most) {
        return size < 0 ? 0 : size < most ? int(size) : most;
    }

    GEMM_DEVICE bool aligned() const { return (matrix | pitch) % wide == 0; }
    GEMM_DEVICE uintptr_t address(int line, int byte) const {
        return matrix + uintptr_t(line) * pitch + uintptr_t(byte);
    }
    GEMM_DEVICE int bytes_left(int line, int byte) const { return line < lines ? line_bytes - byte : 0; }

    template <int Bytes>
    GEMM_DEVICE raw_packet<Bytes> read(unit<Bytes> at) const {
        const int left = bytes_left(at.line, at.byte);
        raw_packet<Bytes> value = {};
        if (left >= Bytes) {
            value = load_global<raw_packet<Bytes>>(address(at.line, at.byte));
        } else if (left > 0) {
            raw_packet<narrow> scalars[Bytes / narrow] = {};
            GEMM_UNROLL
            for (int i = 0; i < Bytes / narrow - 1; ++i) {
                if (i * narrow < left) {
                    scalars[i] = load_global<raw_packet<narrow>>(address(at.line, at.byte + i * narrow));
                }
            }
            GEMM_MEMCPY(&value, scalars, Bytes);
        }
        return value;
    }

    template <int Bytes>
    GEMM_DEVICE void load_by(char *tile) const {
        // Several reads come before the first write, so that their latencies overlap.
        constexpr int count = unit<Bytes>::count, batch = smaller(4, round_up(count, 64) / 64);
        const int threads = block_threads();
        GEMM_NO_UNROLL
        for (int first = thread_rank(); first < count; first += batch * threads) {
            raw_packet<Bytes> held[batch];
            GEMM_UNROLL
            for (int i = 0; i < batch; ++i) {
                held[i] = read(unit<Bytes>(first + i * threads));
            }
            GEMM_UNROLL
            for (int i = 0; i < batch; ++i) {
                const unit<Bytes> at(first + i * threads);
                if (at.line < shape::lines) {
                    store_shared(tile + shape::offset(at.line, at.byte), held[i]);
                }
            }
        }
    }

    template <int Bytes>
    GEMM_DEVICE void store_by(const char *tile) const {
        GEMM_NO_UNROLL
        for (int index = thread_rank(); index < lines * unit<Bytes>::in_line; index += block_threads()) {
            const unit<Bytes> at(index);
            const char *const from = tile + shape::offset(at.line, at.byte);
            const int left = bytes_left(at.line, at.byte);
            if (left >= Bytes) {
                store_global(address(at.line, at.byte), load_shared<raw_packet<Bytes>>(from));
            } else {
                GEMM_NO_UNROLL
                for (int byte = 0; byte < left; byte += narrow) {
                    store_global(address(at.line, at.byte + byte),
                                 load_shared<raw_packet<narrow>>(from + byte));
                }
            }
        }
    }

  public:
    template <class Entry>
    GEMM_DEVICE block_copy(const Entry *first, int64_t ld, int64_t rows, int64_t cols)
        : matrix(reinterpret_cast<uintptr_t>(first)), pitch(uintptr_t(ld) * sizeof(T)),
          lines(clamped(Tile::order == GEMM_COL_MAJOR ? cols : rows, shape::lines)),
          line_bytes(clamped(Tile::order == GEMM_COL_MAJOR ? rows : cols, shape::length) * shape::size) {
        static_assert(std::is_same_v<Entry, T> || std::is_void_v<Entry>,
                      "A copy converts nothing: point to the tile's own element type, or to void.");
    }

    GEMM_DEVICE void load(Tile &tile) const {
        char *const to = reinterpret_cast<char *>(tile.data);
        if (wide > narrow && aligned()) {
            load_by<wide>(to);
        } else {
            load_by<narrow>(to);
        }
    }

    GEMM_DEVICE void store(const Tile &tile) const {
        const char *const from = reinterpret_cast<const char *>(tile.data);
        if (wide > narrow && aligned()) {
            store_by<wide>(from);
        } else {
            store_by<narrow>(from);
        }
    }
};

} // namespace gemm_detail

#endif
