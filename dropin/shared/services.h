/* What the drop-ins share, so that a process with several has one set of settings and one report.
 *
 * It lives in libcrossgemm_dropin.so, which each drop-in opens privately and calls through this table. So the
 * program sees none of these names, and none of its own functions can be mistaken for one of them. */
#ifndef CROSSGEMM_DROPIN_SERVICES_H
#define CROSSGEMM_DROPIN_SERVICES_H

#include "idle.h"
#include "library.h"
#include "report.h"
#include "route.h"
#include "settings.h"

// clang-format off
#define SERVICES(X)                                                                                    \
    X(settings)                                                                                        \
    X(library) X(library_with_device) X(give_up) X(give_up_aloud) X(has_given_up) X(create_context)    \
    X(route_by_size) X(math_for) X(routes_by_prediction) X(route_by_prediction) X(verdict_of)          \
    X(is_still_worth_taking) X(release_workspace_when_idle)                                            \
    X(count) X(count_tiles) X(expect_calls)
// clang-format on

#define DECLARE_SERVICE(name) __typeof__(dropin_##name) *(name);
typedef struct {
    SERVICES(DECLARE_SERVICE)
    __attribute__((format(printf, 1, 2))) void (*warn)(const char *format, ...);
} dropin_services;
#undef DECLARE_SERVICE

const dropin_services *dropin(void);

/* In this mode a call that is passed on breaks a promise, so no gain or loss of speed counts. */
static inline bool must_reproduce(void) {
    return dropin()->settings()->math == GEMM_MATH_REPRODUCIBLE;
}

#endif
