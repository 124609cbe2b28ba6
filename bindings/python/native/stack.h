// An array seen as a stack of BLAS matrices: the last two axes are rows and columns.
#ifndef CROSSGEMM_PYTHON_STACK_H
#define CROSSGEMM_PYTHON_STACK_H

#include <crossgemm.h>
#include <memory>
#include <vector>

struct array_axis {
    int64_t extent, stride; // The stride counts elements, and is not negative.
};

struct matrix_stack {
    matrix_stack(const void *first, gemm_type element_type, std::vector<array_axis> all_axes, bool conjugate,
                 std::shared_ptr<const void> keeper = nullptr);

    // Counts batch axes from the last one outwards. An axis that is broadcast has stride 0.
    int64_t batch_extent(size_t axis) const;
    int64_t batch_stride(size_t axis) const;
    // Whether the ranges of addresses meet.
    bool may_overlap(const matrix_stack &other) const;
    bool is_complex() const { return type == GEMM_TYPE_COMPLEX_F64 || type == GEMM_TYPE_COMPLEX_F32; }
    matrix_stack transposed(bool conjugate) const;

    std::vector<array_axis> axes;
    std::shared_ptr<const void> owner; // keeps the memory alive
    bool conjugated;
    char *data;
    gemm_type type;
    int64_t element_bytes, rows, cols;
    bool addressable = false; // whether an order and a leading dimension describe the matrices
    gemm_order order = GEMM_ROW_MAJOR;
    int64_t ld = 0;
};

#endif
