#define _GNU_SOURCE // NOLINT: for asprintf and dladdr
#include "services.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void *open_beside(const char *name) {
    static const char here;
    Dl_info caller;
    char *file = dladdr(&here, &caller) ? realpath(caller.dli_fname, NULL) : NULL;
    char *path;
    void *library = NULL;
    if (file != NULL && asprintf(&path, "%.*s/%s", (int)(strrchr(file, '/') - file), file, name) >= 0) {
        library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
        free(path);
    }
    free(file);
    return library;
}
