/* How every drop-in stands in for another library's function. It exports the same name, finds the function
 * that the caller would have reached without it, and passes a call on by calling that one. */
#ifndef CROSSGEMM_DROPIN_FORWARD_H
#define CROSSGEMM_DROPIN_FORWARD_H

#include <crossgemm.h>
#include <stdbool.h>

typedef void any_function(void);

/* Gives the function that a call from `site`, a return address, would have reached without the drop-in, or
 * NULL. That may be another preload's wrapper, but never one that the call has already passed through. The
 * answer is cached by the address of `name`, which must therefore be a constant string. */
any_function *find_next(const char *name, const void *site);

/* Gives a function of the same library as `neighbour`, or NULL. It is cached in the same way. */
any_function *find_beside(const char *name, any_function *neighbour);

/* Whether the program or library that contains `site` defines the name itself. It is cached likewise. */
bool caller_defines(const char *name, const void *site);

bool is_in_a_drop_in(const void *address);

/* Sanitizers call dlsym while they start, when instrumented code cannot run yet. */
#define RUNS_BEFORE_SANITIZERS __attribute__((no_sanitize("address", "thread", "undefined")))

/* Gives the C library's own dlsym, which no preload has wrapped. */
typedef void *dlsym_function(void *handle, const char *name);
dlsym_function *loader_dlsym(void);

/* ---- Functions that the program fetches from a library's handle; dlsym.c has the rest. */

typedef struct {
    any_function *next;       /* What the lookup would have given without us, which may be a wrapper. */
    any_function *definition; /* The function in the library that was asked. */
} fetched_function;

/* Gives the function that a caller would reach by another name of the library that it called, or NULL. */
static inline any_function *find_for_caller(const char *name, const void *site,
                                            const fetched_function *fetched) {
    return fetched != NULL ? find_beside(name, fetched->definition) : find_next(name, site);
}

/* A call through a fetched pointer sets this on its way to the exported function, which clears it. */
extern _Thread_local const fetched_function *entered_through;

/* The linker gathers these in one section, which is the list of the names that a drop-in serves. */
typedef struct {
    const char *name;
    any_function *function;
} served_name;

/* Defines an exported function. The last arguments are its body, in which `site` is the caller's address,
 * `next` the function to pass the call on to, or NULL, and `fetched` is NULL unless the caller had the
 * function from dlsym. The list has a private alias, since another preload may define the name before us. */
#define EXPORT(Result, symbol, parameters, ...)                                                              \
    GEMM_API Result symbol parameters;                                                                       \
    Result symbol parameters {                                                                               \
        const void *const site = __builtin_return_address(0);                                                \
        const fetched_function *const fetched = entered_through;                                             \
        entered_through = NULL;                                                                              \
        any_function *const next = fetched != NULL ? fetched->next : find_next(#symbol, site);               \
        __VA_ARGS__                                                                                          \
    }                                                                                                        \
    static __typeof__(symbol) own_##symbol __attribute__((alias(#symbol)));                                  \
    static const served_name served_##symbol                                                                 \
        __attribute__((used, section("served_names"))) = {#symbol, (any_function *)own_##symbol};

#endif
