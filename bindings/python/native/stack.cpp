#include "stack.h"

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

// The leading dimension of `lines` runs of `length` elements, or 0 if they have none.
// The stride of an axis of one element means nothing.
static int64_t leading_dimension(int64_t lines, int64_t line_stride, int64_t length, int64_t element_stride) {
    if (length > 1 && element_stride != 1) {
        return 0;
    }
    return lines == 1 ? length : line_stride >= length ? line_stride : 0;
}

matrix_stack::matrix_stack(dlpack_array source, bool conjugate)
    : array(std::move(source)), conjugated(conjugate),
      data(static_cast<char *>(const_cast<void *>(array.data()))), type(type_of(array.dtype())),
      element_bytes(int64_t(array.itemsize())) {
    const size_t rank = array.ndim();
    if (rank < 2 || array.size() == 0) {
        throw nb::value_error("a stack of matrices needs two axes and an element");
    }
    rows = int64_t(array.shape(rank - 2));
    cols = int64_t(array.shape(rank - 1));
    ld = leading_dimension(rows, array.stride(rank - 2), cols, array.stride(rank - 1));
    if (ld == 0) {
        order = GEMM_COL_MAJOR;
        ld = leading_dimension(cols, array.stride(rank - 1), rows, array.stride(rank - 2));
    }
    addressable = ld > 0;
}

int64_t matrix_stack::batch_extent(size_t axis) const {
    return axis + 2 < array.ndim() ? int64_t(array.shape(array.ndim() - 3 - axis)) : 1;
}

int64_t matrix_stack::batch_stride(size_t axis) const {
    return batch_extent(axis) > 1 ? array.stride(array.ndim() - 3 - axis) : 0;
}

// No stride is negative: the Python side copies such arrays.
static uintptr_t end_of(const matrix_stack &x) {
    int64_t elements = 1;
    for (size_t axis = 0; axis < x.array.ndim(); ++axis) {
        elements += (int64_t(x.array.shape(axis)) - 1) * x.array.stride(axis);
    }
    return uintptr_t(x.data) + uintptr_t(elements * x.element_bytes);
}

bool matrix_stack::may_overlap(const matrix_stack &other) const {
    return uintptr_t(data) < end_of(other) && uintptr_t(other.data) < end_of(*this);
}
