// An array, taken through DLPack, seen as a stack of BLAS matrices: the last two axes are rows and columns.
#ifndef CROSSGEMM_PYTHON_STACK_H
#define CROSSGEMM_PYTHON_STACK_H

#include <crossgemm.h>
#include <nanobind/ndarray.h>

using dlpack_array = nanobind::ndarray<nanobind::ro>;

struct matrix_stack {
    matrix_stack(dlpack_array source, bool conjugate);

    // Counts batch axes from the last one outwards. An axis that is broadcast has stride 0.
    int64_t batch_extent(size_t axis) const;
    int64_t batch_stride(size_t axis) const;
    // Whether the ranges of addresses meet.
    bool may_overlap(const matrix_stack &other) const;

    dlpack_array array;
    bool conjugated;
    char *data;
    gemm_type type;
    int64_t element_bytes, rows, cols;
    bool addressable = false; // whether an order and a leading dimension describe the matrices
    gemm_order order = GEMM_ROW_MAJOR;
    int64_t ld = 0;
};

#endif
