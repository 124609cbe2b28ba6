#include "dlpack.h"

#include <utility>

namespace nb = nanobind;

static gemm_type type_of(nb::dlpack::dtype dtype) {
    using code = nb::dlpack::dtype_code;
    static const struct {
        code kind;
        uint8_t bits;
        gemm_type type;
    } types[] = {{code::Complex, 128, GEMM_TYPE_COMPLEX_F64},
                 {code::Complex, 64, GEMM_TYPE_COMPLEX_F32},
                 {code::Float, 64, GEMM_TYPE_F64},
                 {code::Float, 32, GEMM_TYPE_F32},
                 {code::Float, 16, GEMM_TYPE_F16},
                 {code::Bfloat, 16, GEMM_TYPE_BF16}};
    for (const auto &known : types) {
        if (dtype == nb::dlpack::dtype{uint8_t(known.kind), known.bits, 1}) {
            return known.type;
        }
    }
    throw nb::type_error("the array's element type names no product");
}

matrix_stack stack_of(dlpack_array array, bool conjugate) {
    std::vector<array_axis> axes(array.ndim());
    for (size_t i = 0; i < axes.size(); ++i) {
        axes[i] = {int64_t(array.shape(i)), array.stride(i)};
    }
    const auto owner = std::make_shared<dlpack_array>(std::move(array));
    return {owner->data(), type_of(owner->dtype()), std::move(axes), conjugate, owner};
}
