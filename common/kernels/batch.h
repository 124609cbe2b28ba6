// Finding a block's work: its matrices, and its tile of C.
#ifndef CROSSGEMM_KERNELS_BATCH_H
#define CROSSGEMM_KERNELS_BATCH_H

#include "core/problem.h"
#include "core/triangle.h"
#include <crossgemm/detail/element.h>

namespace gemm_detail {

template <class T>
GEMM_DEVICE uintptr_t matrix_address(const gemm_matrix &matrix, int64_t index) {
    if (matrix.is_table) {
        return reinterpret_cast<uintptr_t>(static_cast<const void *const *>(matrix.data)[index]) +
               uintptr_t(matrix.stride) * sizeof(T);
    }
    return reinterpret_cast<uintptr_t>(matrix.data) + uintptr_t(index * matrix.stride) * sizeof(T);
}

// Bytes from one row of A, or column of B, to the next, and from one k to the next.
struct factor_pitch {
    uintptr_t across, along_k;
};

template <class T>
GEMM_DEVICE factor_pitch pitch_of(const gemm_matrix &matrix, bool contiguous_along_k) {
    const uintptr_t line = uintptr_t(matrix.ld) * sizeof(T);
    return contiguous_along_k ? factor_pitch{line, sizeof(T)} : factor_pitch{sizeof(T), line};
}

// Where one split-k slice starts in A and B, and its length.
template <class T>
struct slice {
    uintptr_t a, b;
    int64_t k;

    GEMM_DEVICE slice(const gemm_problem &p, int64_t matrix, int64_t index)
        : a(matrix_address<T>(p.a, matrix)), b(matrix_address<T>(p.b, matrix)), k(p.k) {
        if (p.slices > 1) {
            skip(p, index * p.slice_k);
            k = k < p.slice_k ? k : p.slice_k;
        }
    }

    GEMM_DEVICE void skip(const gemm_problem &p, int64_t terms) {
        a += uintptr_t(terms) * pitch_of<T>(p.a, p.a.transposed).along_k;
        b += uintptr_t(terms) * pitch_of<T>(p.b, !p.b.transposed).along_k;
        k -= terms;
    }

    // Cuts slice `index` down to `range`, which is a range of the whole k. The length may become negative.
    GEMM_DEVICE void narrow(const gemm_problem &p, int64_t index, k_range range) {
        const int start = int(index * p.slice_k);
        k = smaller(int(k), range.end - start);
        skip(p, larger(0, range.first - start));
    }
};

// Whether every column starts and ends on a multiple of `Bytes`.
template <class T, int Bytes>
GEMM_DEVICE bool columns_aligned(uintptr_t address, int64_t ld, int64_t rows) {
    return (address | uintptr_t(ld | rows) * sizeof(T)) % Bytes == 0;
}

struct tile_place {
    int64_t matrix, row, col; // `row` and `col` count tiles.
};

// The block swizzle: tiles run down bands of `Band` rows, so that concurrent blocks share operands in L2.
template <int Band, class Index>
GEMM_DEVICE tile_place place_in_bands(Index tile, Index rows, Index cols) {
    const Index matrix = tile < rows * cols ? 0 : tile / (rows * cols), within = tile - matrix * rows * cols;
    const Index first_row = within / cols / Band * Band, in_band = within - first_row * cols;
    const Index height = rows - first_row < Band ? rows - first_row : Band;
    const Index col = height == Band ? in_band / Band : in_band / height;
    return {int64_t(matrix), int64_t(first_row + in_band - col * height), int64_t(col)};
}

// 64-bit divisions would slow a small product, so 32 bits are used where they suffice.
template <int Band>
GEMM_DEVICE tile_place place_tile(int64_t tile, const tile_grid &grid) {
    tile_place place = (tile | grid.rows * grid.cols) >> 32 == 0
                           ? place_in_bands<Band>(uint32_t(tile), uint32_t(grid.rows), uint32_t(grid.cols))
                           : place_in_bands<Band>(tile, grid.rows, grid.cols);
    if (grid.fill != GEMM_FULL) {
        unfold_tile(&grid, &place.row, &place.col);
    }
    return place;
}

GEMM_DEVICE int at_most(int64_t count, int limit) {
    return count < limit ? int(count) : limit;
}

} // namespace gemm_detail

#endif
