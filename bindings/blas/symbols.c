#define _GNU_SOURCE // NOLINT: for RTLD_NEXT, dladdr and dl_iterate_phdr
#include "symbols.h"

#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

typedef struct {
    int to_skip;
    char path[PATH_MAX];
} library_query;

/* Only copies the path, since opening a library from here could deadlock in the loader. */
static int take_path(struct dl_phdr_info *library, size_t size, void *argument) {
    library_query *query = argument;
    if (query->to_skip-- > 0) {
        return 0;
    }
    snprintf(query->path, sizeof query->path, "%s", library->dlpi_name);
    return 1;
}

static bool is_in_another_library(const void *address) {
    static const char here;
    Dl_info ours;
    Dl_info theirs;
    return dladdr(&here, &ours) && dladdr(address, &theirs) && ours.dli_fbase != theirs.dli_fbase;
}

static void *find_in_loaded_libraries(const char *name) {
    library_query query;
    /* The first is the program. */
    for (int index = 1; query.to_skip = index, dl_iterate_phdr(take_path, &query) != 0; ++index) {
        void *library = dlopen(query.path, RTLD_LAZY | RTLD_NOLOAD);
        if (library == NULL) {
            continue;
        }
        void *address = dlsym(library, name);
        if (address != NULL && is_in_another_library(address)) {
            /* Left open, so that the address outlives its owner's dlclose. */
            return address;
        }
        dlclose(library);
    }
    return NULL;
}

any_function *find_elsewhere(const char *name) {
    void *address = dlsym(RTLD_NEXT, name);
    if (address == NULL) {
        address = find_in_loaded_libraries(name);
    }
    any_function *function;
    memcpy(&function, &address, sizeof function);
    return function;
}
