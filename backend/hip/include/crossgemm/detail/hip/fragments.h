// AMD's wavefront: its size, the atoms of its family, and the swizzles that suit them.
#ifndef CROSSGEMM_DETAIL_HIP_FRAGMENTS_H
#define CROSSGEMM_DETAIL_HIP_FRAGMENTS_H

#include <crossgemm/detail/atom.h>

#include GEMM_TARGET_INSTRUCTIONS

// One program can hold code for both families, so its host code sees the larger size. The library's launches
// take the size from the device.
#if GEMM_TARGET_ARCH >= 1100
#define GEMM_WARP_SIZE 32
#include <crossgemm/detail/hip/rdna_atoms.h>
#else
#define GEMM_WARP_SIZE 64
#include <crossgemm/detail/hip/cdna_atoms.h>
#endif

namespace gemm_detail {

// gfx950 can load 16 bytes a lane straight into LDS, but only to consecutive addresses and with no zero fill.
constexpr bool has_async_copy = false, has_wavefront_copy = GEMM_TARGET_ARCH == 950;

// LDS, which is AMD's shared memory, serves this many bytes a cycle.
constexpr int bank_bytes = GEMM_TARGET_ARCH == 950 ? 256 : 128;

// The largest bank_bytes of any chip, so that a tile has one size on every chip and on the host.
constexpr int swizzle_span = 256;

// For tiles contiguous along m or n. A cycle of a 16-byte read takes different pieces of two lines, which
// never conflict. A narrower read takes the same piece of two lines that are 16 / size apart.
GEMM_DEVICE int congruous_swizzle(int pitch, int line, int size) {
    const int apart = 16 / size;
    const bool narrow = size == 2 || (bank_bytes == 256 && size < 16);
    return narrow && (line & apart) != 0 ? (bank_bytes - 64) & (power_of_two_from(apart * pitch) - 1) : 0;
}

// For tiles contiguous along k. On CDNA, a cycle of a 16-byte read takes one piece from half of its lines,
// and the next piece from the others. On RDNA it takes the same piece from eight consecutive lines.
GEMM_DEVICE int crosswise_swizzle(int pitch, int line) {
    const int width = smaller(pitch, bank_bytes);
    const int row = line / (bank_bytes / width);
    // In a line of four pieces, the choice between those two pieces already takes the low bit.
    return row * (pitch == 64 && GEMM_WARP_SIZE == 64 ? 32 : 16) & (width - 1);
}

} // namespace gemm_detail

#endif
