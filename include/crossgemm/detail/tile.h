// Matrix tiles in shared memory.
#ifndef CROSSGEMM_DETAIL_TILE_H
#define CROSSGEMM_DETAIL_TILE_H

#include <crossgemm/detail/target.h>

#include GEMM_TARGET_FRAGMENTS

enum gemm_layout {
    GEMM_PLAIN,     // packed, as an ordinary array
    GEMM_CONGRUOUS, // swizzled, for an operand that is contiguous along m or n
    GEMM_CROSSWISE  // swizzled, for an operand that is contiguous along k
};

namespace gemm_detail {

// A tile seen as `Lines` runs of `Length` contiguous elements. Offsets are in bytes.
template <class T, int Lines, int Length, gemm_layout Layout>
struct tile_shape {
    using element_type = T;
    static constexpr int lines = Lines, length = Length, size = int(sizeof(T));
    static constexpr bool swizzled = Layout != GEMM_PLAIN;
    static constexpr int line_bytes = Length * size;
    static constexpr int pitch = !swizzled                   ? line_bytes
                                 : line_bytes < swizzle_span ? power_of_two_from(larger(line_bytes, 16))
                                                             : round_up(line_bytes, swizzle_span);
    static constexpr int bytes = round_up(Lines * pitch, swizzled ? swizzle_span : size);

    static GEMM_DEVICE int offset(int line, int byte) {
        const int plain = line * pitch + byte;
        return Layout == GEMM_CONGRUOUS   ? plain ^ congruous_swizzle(pitch, line, size)
               : Layout == GEMM_CROSSWISE ? plain ^ crosswise_swizzle(pitch, line)
                                          : plain;
    }

    // The offset of the sum of two positions that share no bit. A swizzle is linear over XOR, so a lane
    // keeps a few base addresses and everything else becomes an immediate.
    static GEMM_DEVICE int combine(int lane_offset, int fixed_offset) {
        constexpr int low = swizzled ? swizzle_span - 1 : 0;
        return (lane_offset ^ (fixed_offset & low)) + (fixed_offset & ~low);
    }
};

} // namespace gemm_detail

// Declare one as `__shared__`.
template <class T, int Rows, int Cols, gemm_order Order, gemm_layout Layout = GEMM_PLAIN>
struct gemm_tile {
    static_assert(
        gemm_detail::element<T>::supported,
        "A tile holds double, float, gemm_half, gemm_bf16, gemm_complex<double> or gemm_complex<float>.");
    static_assert(Rows > 0 && Cols > 0, "A tile needs at least one row and one column.");

    using element_type = T;
    static constexpr int rows = Rows, cols = Cols;
    static constexpr gemm_order order = Order;
    static constexpr gemm_layout layout = Layout;
    using detail_shape = gemm_detail::tile_shape<T, Order == GEMM_COL_MAJOR ? Cols : Rows,
                                                 Order == GEMM_COL_MAJOR ? Rows : Cols, Layout>;

    alignas(16) T data[detail_shape::bytes / sizeof(T)];

    GEMM_DEVICE T &operator()(int row, int col) { return data[index(row, col)]; }
    GEMM_DEVICE const T &operator()(int row, int col) const { return data[index(row, col)]; }

  private:
    static GEMM_DEVICE int index(int row, int col) {
        constexpr int size = detail_shape::size;
        return (Order == GEMM_COL_MAJOR ? detail_shape::offset(col, row * size)
                                        : detail_shape::offset(row, col * size)) /
               size;
    }
};

#endif
