/* The drop-ins' way to libcrossgemm. It is loaded at the first product that may go to it: its runtime has
 * thread-local data that would come out of every thread's stack, and most preloaded processes never multiply.
 */
#ifndef CROSSGEMM_DROPIN_LIBRARY_H
#define CROSSGEMM_DROPIN_LIBRARY_H

#include <crossgemm.h>

#define LIBRARY_FUNCTIONS(X)                                                                                 \
    X(backend)                                                                                               \
    X(create)                                                                                                \
    X(destroy)                                                                                               \
    X(device_count)                                                                                          \
    X(device_description)                                                                                    \
    X(get_device)                                                                                            \
    X(last_error)                                                                                            \
    X(last_report)                                                                                           \
    X(multiply)                                                                                              \
    X(query) X(reference) X(set_math) X(set_stream) X(set_tolerance) X(set_workspace_limit) X(synchronize)

#define DECLARE_FUNCTION(name) __typeof__(gemm_##name) *(name);
typedef struct {
    LIBRARY_FUNCTIONS(DECLARE_FUNCTION)
} gemm_library;
#undef DECLARE_FUNCTION

/* These give NULL if the library cannot be loaded, and the second also if the process has no device to use.
 */
const gemm_library *dropin_library(void);
const gemm_library *dropin_library_with_device(void);

/* Stops all use of devices. Only the first reason is kept, and only that call gives true. */
bool dropin_give_up(const char *reason);
/* This also warns, once, for a fault that the user can mend. */
void dropin_give_up_aloud(const char *reason);
bool dropin_has_given_up(void);

/* Creates a context with the settings' tolerance and workspace limit, and notes its device for the report. */
gemm_status dropin_create_context(int device, gemm_context **ctx);
/* Says which device was used, or why none was. It makes no runtime call. */
void describe_device_use(char *text, size_t size);

#endif
