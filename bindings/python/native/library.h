/* The module's way to the wheel's library. A call by name could be bound to another libcrossgemm.so that the
 * process has loaded, so the library hands out its functions in a table. */
#ifndef CROSSGEMM_PYTHON_LIBRARY_H
#define CROSSGEMM_PYTHON_LIBRARY_H

#include <crossgemm.h>

// clang-format off
#define WHEEL_FUNCTIONS(X) \
    X(backend) X(create) X(free) X(get_device) X(last_error) X(last_integer_report) X(last_method) \
    X(last_report) X(malloc) X(multiply) X(prepare) X(query) X(release) X(set_math) X(set_stream) \
    X(set_tolerance) X(set_workspace) X(status_text) X(version)
// clang-format on

#ifdef __cplusplus
extern "C" {
#endif

#define DECLARE_FUNCTION(name) __typeof__(gemm_##name) *name; // NOLINT: C++ warns of parentheses here.
typedef struct {
    WHEEL_FUNCTIONS(DECLARE_FUNCTION)
} wheel_functions;
#undef DECLARE_FUNCTION

GEMM_API extern const wheel_functions wheel_library;

#ifdef __cplusplus
}
#endif

#endif
