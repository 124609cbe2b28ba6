/* The state that all drop-ins of a process share: the settings, libcrossgemm, the contexts and the report.
 *
 * It lives in libcrossgemm_dropin.so, which each drop-in opens privately. A drop-in calls dropin_NAME as
 * dropin()->NAME. So the program sees none of these names, and none of its own can be mistaken for them. */
#ifndef CROSSGEMM_DROPIN_SERVICES_H
#define CROSSGEMM_DROPIN_SERVICES_H

#include "contexts.h"
#include "library.h"
#include "settings.h"
#include "timing.h"

// clang-format off
#define SERVICES(X)                                                                \
    X(settings) X(library) X(library_with_device) X(give_up) X(has_given_up)       \
    X(acquire_context) X(finish_call) X(count) X(expect_calls) X(note_refusal)     \
    X(find_shape) X(find_product) X(current_solver)                                \
    X(start_stopwatch) X(stop_stopwatch) X(start_trial) X(continue_trial)
// clang-format on

#define DECLARE_SERVICE(name) __typeof__(dropin_##name) *(name);
typedef struct {
    SERVICES(DECLARE_SERVICE)
    __attribute__((format(printf, 1, 2))) void (*warn)(const char *format, ...);
} dropin_services;

const dropin_services *dropin(void);

/* In the reproducible mode, a call that is passed on breaks the promise of the same bits. So every call that
 * can be taken is, however much slower that may be. */
static inline bool must_reproduce(void) {
    return dropin()->settings()->math == GEMM_MATH_REPRODUCIBLE;
}

/* Opens a library in the folder of the calling one, so that it comes from the same installation whatever the
 * search path says. Its names stay private. After NULL, dlerror has the cause. */
void *open_beside(const char *name);

#endif
