// Arrays that come through DLPack.
#ifndef CROSSGEMM_PYTHON_DLPACK_H
#define CROSSGEMM_PYTHON_DLPACK_H

#include "stack.h"

#include <nanobind/ndarray.h>

using dlpack_array = nanobind::ndarray<nanobind::ro>;

matrix_stack stack_of(dlpack_array array, bool conjugate);

#endif
