#include "stack.h"

#include <algorithm>
#include <stdexcept>
#include <utility>

static int64_t bytes_of(gemm_type type) {
    // In the order of gemm_type.
    static const int64_t bytes[] = {16, 8, 8, 4, 2, 2};
    return bytes[type];
}

// The leading dimension of runs along one axis that follow each other along another, or 0 if they have none.
// The stride of an axis of one element means nothing.
static int64_t leading_dimension(array_axis lines, array_axis run) {
    if (run.extent > 1 && run.stride != 1) {
        return 0;
    }
    return lines.extent == 1 ? run.extent : lines.stride >= run.extent ? lines.stride : 0;
}

matrix_stack::matrix_stack(const void *first, gemm_type element_type, std::vector<array_axis> all_axes,
                           bool conjugate, std::shared_ptr<const void> keeper)
    : axes(std::move(all_axes)), owner(std::move(keeper)), conjugated(conjugate),
      data(static_cast<char *>(const_cast<void *>(first))), type(element_type),
      element_bytes(bytes_of(type)) {
    if (axes.size() < 2 ||
        std::any_of(axes.begin(), axes.end(), [](array_axis x) { return x.extent == 0; })) {
        throw std::invalid_argument("a stack of matrices needs two axes and an element");
    }
    const array_axis down = axes.end()[-2], across = axes.back();
    rows = down.extent;
    cols = across.extent;
    ld = leading_dimension(down, across);
    if (ld == 0) {
        order = GEMM_COL_MAJOR;
        ld = leading_dimension(across, down);
    }
    addressable = ld > 0;
}

int64_t matrix_stack::batch_extent(size_t axis) const {
    return axis + 2 < axes.size() ? axes[axes.size() - 3 - axis].extent : 1;
}

int64_t matrix_stack::batch_stride(size_t axis) const {
    return batch_extent(axis) > 1 ? axes[axes.size() - 3 - axis].stride : 0;
}

matrix_stack matrix_stack::transposed(bool conjugate) const {
    std::vector<array_axis> swapped = axes;
    std::swap(swapped.end()[-2], swapped.back());
    return {data, type, std::move(swapped), conjugated != conjugate, owner};
}

static uintptr_t end_of(const matrix_stack &x) {
    int64_t elements = 1;
    for (const array_axis &axis : x.axes) {
        elements += (axis.extent - 1) * axis.stride;
    }
    return uintptr_t(x.data) + uintptr_t(elements * x.element_bytes);
}

bool matrix_stack::may_overlap(const matrix_stack &other) const {
    return uintptr_t(data) < end_of(other) && uintptr_t(other.data) < end_of(*this);
}
