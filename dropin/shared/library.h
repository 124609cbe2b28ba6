/* The drop-ins' way to libcrossgemm, which is loaded at the first call that may be taken. The GPU's runtime
 * has thread-local data that would come out of every thread's stack, and most preloaded processes never
 * multiply. */
#ifndef CROSSGEMM_DROPIN_LIBRARY_H
#define CROSSGEMM_DROPIN_LIBRARY_H

#include <crossgemm.h>

// clang-format off
#define LIBRARY_FUNCTIONS(X)                                                                           \
    X(backend) X(device_count) X(device_description) X(get_device) X(last_error) X(last_report)        \
    X(create) X(set_math) X(set_stream) X(set_tolerance) X(set_workspace_limit) X(synchronize)         \
    X(set_workspace) X(multiply) X(query) X(reference)
// clang-format on

#define DECLARE_FUNCTION(name) __typeof__(gemm_##name) *(name);
typedef struct {
    LIBRARY_FUNCTIONS(DECLARE_FUNCTION)
} gemm_library;

/* Both give NULL if the library cannot be loaded, and the second also if the process has no GPU to use. */
const gemm_library *dropin_library(void);
const gemm_library *dropin_library_with_device(void);

/* Makes all drop-ins pass every call on from now. The report shows the first reason that was given. With a
 * `warning` that is not NULL, that first reason is also printed at once, after those words. */
void dropin_give_up(const char *warning, const char *reason);
bool dropin_has_given_up(void);

/* The report gives the first such reason if no device is ever used. Other devices may still be tried. */
void dropin_note_refusal(const char *reason);
/* Has the report name the kernels that failed their smoke tests, if there are any. */
void note_failed_kernels(const char *names);

#define NOTHING_WILL_BE_TAKEN "no product will be taken"

/* Creates a context with the settings' tolerance and workspace limit, and notes its device for the report. */
gemm_status create_context(int device, gemm_context **ctx);
/* Says which device was used, or why none was. It does not call the GPU's runtime. */
void describe_device_use(char *text, size_t size);

#endif
