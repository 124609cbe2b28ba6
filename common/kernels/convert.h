// Converting an array, `Width` elements an access. Both arrays are aligned to that many elements.
#ifndef CROSSGEMM_KERNELS_CONVERT_H
#define CROSSGEMM_KERNELS_CONVERT_H

#include "core/conversion.h"
#include <crossgemm/detail/element.h>
#include GEMM_TARGET_INSTRUCTIONS

namespace gemm_detail {

template <gemm_type Type>
using bits_of = std::conditional_t<
    Type == GEMM_TYPE_F64 || Type == GEMM_TYPE_I64 || Type == GEMM_TYPE_U64, uint64_t,
    std::conditional_t<Type == GEMM_TYPE_F32 || Type == GEMM_TYPE_I32 || Type == GEMM_TYPE_U32, uint32_t,
                       uint16_t>>;

struct convert_arguments {
    uintptr_t to, from;
    int64_t count;
    gemm_rounding rounding;
};

constexpr int convert_threads = 256;

// The loads that a thread has in flight. Narrow ones must be many to keep the memory busy.
template <int Width>
constexpr int convert_depth = Width == 1 ? 8 : 4;

template <int Width>
constexpr int convert_block_packets = (convert_threads * convert_depth<Width>);

template <gemm_type From, int Width>
GEMM_DEVICE packet<bits_of<From>, Width> load_unconverted(const convert_arguments &job, int64_t index) {
    using input = packet<bits_of<From>, Width>;
    return load_global<input>(job.from + uintptr_t(index) * sizeof(input));
}

template <gemm_type To, gemm_type From, int Width>
GEMM_DEVICE void store_converted(const convert_arguments &job, int64_t index,
                                 packet<bits_of<From>, Width> input) {
    packet<bits_of<To>, Width> output;
    GEMM_UNROLL
    for (int i = 0; i < Width; ++i) {
        output.item[i] = bits_of<To>(convert_bits(To, From, input.item[i], job.rounding));
    }
    store_global(job.to + uintptr_t(index) * sizeof output, output);
}

template <gemm_type To, gemm_type From, int Width>
GEMM_KERNEL(convert_threads, 1)
void convert_array(const convert_arguments job) {
    constexpr int depth = convert_depth<Width>, block_packets = convert_block_packets<Width>;
    const int thread = int(threadIdx.x);
    const int64_t whole_blocks = job.count / (block_packets * Width);
    int64_t block = blockIdx.x;
    for (; block < whole_blocks; block += gridDim.x) {
        const int64_t first = block * block_packets + thread;
        packet<bits_of<From>, Width> inputs[depth];
        GEMM_UNROLL
        for (int i = 0; i < depth; ++i) {
            inputs[i] = load_unconverted<From, Width>(job, first + i * convert_threads);
        }
        GEMM_UNROLL
        for (int i = 0; i < depth; ++i) {
            store_converted<To, From, Width>(job, first + i * convert_threads, inputs[i]);
        }
    }
    // The next block in the grid-stride order converts the remainder, an element at a time.
    if (block == whole_blocks) {
        GEMM_NO_UNROLL
        for (int64_t i = block * block_packets * Width + thread; i < job.count; i += convert_threads) {
            store_converted<To, From, 1>(job, i, load_unconverted<From, 1>(job, i));
        }
    }
}

} // namespace gemm_detail

#endif
