// The library's statuses as exceptions. They need no Python, since XLA calls the library without the GIL.
#ifndef CROSSGEMM_PYTHON_ERRORS_H
#define CROSSGEMM_PYTHON_ERRORS_H

#include "library.h"

#include <stdexcept>
#include <string>

struct library_error : std::runtime_error {
    explicit library_error(gemm_status cause)
        : std::runtime_error(std::string(wheel_library.status_text(cause)) + ": " +
                             wheel_library.last_error()),
          status(cause) {}

    gemm_status status;
};

inline void check(gemm_status status) {
    if (status != GEMM_SUCCESS) {
        throw library_error(status);
    }
}

#endif
