#ifndef CROSSGEMM_ERROR_H
#define CROSSGEMM_ERROR_H

#include <crossgemm.h>

#ifdef __cplusplus
extern "C" {
#endif

__attribute__((format(printf, 1, 2))) void set_last_error(const char *format, ...);
/* Puts a description of where the error happened, and a colon, in front of the last error. */
__attribute__((format(printf, 1, 2))) void prefix_last_error(const char *format, ...);

#ifdef __cplusplus
}
#endif

/* Sets the message of gemm_last_error(), and evaluates to `status`. */
#define FAIL(status, ...) (set_last_error(__VA_ARGS__), (gemm_status)(status))
#define INVALID(...) FAIL(GEMM_INVALID_ARGUMENT, __VA_ARGS__)

#define TRY(call)                                                                                            \
    do {                                                                                                     \
        const gemm_status tried = (call);                                                                    \
        if (tried != GEMM_SUCCESS) {                                                                         \
            return tried;                                                                                    \
        }                                                                                                    \
    } while (0)

static inline gemm_status first_failure(gemm_status earlier, gemm_status later) {
    return earlier != GEMM_SUCCESS ? earlier : later;
}

#endif
