#include "core/conversion.h"
#include "run/backend.h"

gemm_status backend_convert(gemm_type to_type, void *to, gemm_type from_type, const void *from, int64_t count,
                            gemm_rounding rounding, void *stream) {
    for (int64_t i = 0; i < count; ++i) {
        store_bits(to_type, to, i, convert_bits(to_type, from_type, load_bits(from_type, from, i), rounding));
    }
    return GEMM_SUCCESS;
}
