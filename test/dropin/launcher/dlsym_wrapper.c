/* A preload that wraps dlsym as profilers do. It says when it sees a lookup of cublasZgemm_v2. */
#define _GNU_SOURCE // NOLINT: for dlvsym
#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

#ifdef __aarch64__
#define VERSION "GLIBC_2.17"
#else
#define VERSION "GLIBC_2.2.5"
#endif

typedef void *lookup(void *handle, const char *name);

/* It is compiled with optimisation, which makes the last call a jump. */
void *dlsym(void *handle, const char *name) {
    static lookup *_Atomic next;
    if (next == NULL) {
        lookup *real = __extension__(lookup *) dlvsym(RTLD_NEXT, "dlsym", VERSION);
        next = __extension__(lookup *) real(RTLD_NEXT, "dlsym");
    }
    if (handle != RTLD_NEXT && handle != RTLD_DEFAULT && strcmp(name, "cublasZgemm_v2") == 0) {
        puts("wrapped");
    }
    return next(handle, name);
}
