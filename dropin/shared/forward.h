/* How every drop-in stands in for another library's function. It exports the same name, finds the function
 * that the caller would have reached without it, and passes a call on by calling that one. */
#ifndef CROSSGEMM_DROPIN_FORWARD_H
#define CROSSGEMM_DROPIN_FORWARD_H

#include <crossgemm.h>

typedef void any_function(void);

/* Gives the function that a call from `site`, a return address, would have reached without the drop-in, or
 * NULL. That may be another preload's wrapper, but never one that the call has already passed through. The
 * answer is cached by the address of `name`, which must therefore be a constant string. */
any_function *find_next(const char *name, const void *site);

/* Gives a function of the same library as `neighbour`, or NULL. It is cached in the same way. */
any_function *find_beside(const char *name, any_function *neighbour);

/* Defines an exported function. The last arguments are its body, in which `site` is the caller's address, and
 * `next` the function to pass the call on to, or NULL. */
#define EXPORT(Result, symbol, parameters, ...)                                                              \
    GEMM_API Result symbol parameters;                                                                       \
    Result symbol parameters {                                                                               \
        const void *const site = __builtin_return_address(0);                                                \
        any_function *const next = find_next(#symbol, site);                                                 \
        __VA_ARGS__                                                                                          \
    }

#endif
