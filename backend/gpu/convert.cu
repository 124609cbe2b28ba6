// Picks the conversion kernel for a pair of types and for the arrays' alignment.
#include "kernels/convert.h"
#include "launch.h"

#include <utility>

namespace gemm_detail {

template <gemm_type To, gemm_type From, int Width>
static gemm_status launch_width(const convert_arguments &job, void *stream) {
    return launch(convert_array<To, From, Width>, ceil_div(job.count, convert_block_packets<Width> * Width),
                  convert_threads, 0, stream, job);
}

template <gemm_type To, gemm_type From>
static gemm_status launch_pair(const convert_arguments &job, void *stream) {
    constexpr size_t to_size = sizeof(bits_of<To>), from_size = sizeof(bits_of<From>);
    constexpr int width = 16 / larger(to_size, from_size);
    const bool aligned = job.to % (width * to_size) == 0 && job.from % (width * from_size) == 0;
    return aligned ? launch_width<To, From, width>(job, stream) : launch_width<To, From, 1>(job, stream);
}

template <int... Rows>
static gemm_status launch_conversion(int row, const convert_arguments &job, void *stream,
                                     std::integer_sequence<int, Rows...>) {
    static constexpr gemm_status (*rows[])(const convert_arguments &, void *) = {
        launch_pair<conversions[Rows].to, conversions[Rows].from>...};
    return rows[row](job, stream);
}

} // namespace gemm_detail

gemm_status backend_convert(gemm_type to_type, void *to, gemm_type from_type, const void *from, int64_t count,
                            gemm_rounding rounding, void *stream) {
    return gemm_detail::launch_conversion(
        find_conversion(to_type, from_type),
        {reinterpret_cast<uintptr_t>(to), reinterpret_cast<uintptr_t>(from), count, rounding}, stream,
        std::make_integer_sequence<int, CONVERSION_COUNT>());
}
