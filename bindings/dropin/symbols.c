#define _GNU_SOURCE // NOLINT: for RTLD_NEXT, dladdr and dl_iterate_phdr
#include "symbols.h"

#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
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

/* A library that has the name stays open, so that what is remembered of it outlives its owner's dlclose. */
static void *find_from_library(const char *path, const char *name) {
    void *library = dlopen(path, RTLD_LAZY | RTLD_NOLOAD);
    void *address = library != NULL ? dlsym(library, name) : NULL;
    if (address != NULL && is_in_another_library(address)) {
        return address;
    }
    if (library != NULL) {
        dlclose(library);
    }
    return NULL;
}

/* Searches the library that holds an address, and those that it needs. */
static void *find_from_address(const void *address, const char *name) {
    Dl_info owner;
    return dladdr(address, &owner) ? find_from_library(owner.dli_fname, name) : NULL;
}

static void *find_anywhere(const char *name) {
    library_query query;
    void *address = NULL;
    /* The first is the program. */
    for (int index = 1; address == NULL && (query.to_skip = index, dl_iterate_phdr(take_path, &query) != 0);
         ++index) {
        address = find_from_library(query.path, name);
    }
    return address;
}

static void *search(const char *name, symbol_kind kind, const void *site) {
    void *address = kind == UNVERSIONED ? dlsym(RTLD_NEXT, name) : NULL;
    address = address != NULL ? address : find_from_address(site, name);
    address = address != NULL ? address : dlsym(RTLD_NEXT, name);
    /* The caller may rely on a library that another has brought in. */
    address = address != NULL ? address : find_anywhere(name);
    if (address != NULL) {
        /* This keeps its library open. */
        find_from_address(address, name);
    }
    return address;
}

typedef struct known_symbol {
    const char *name;
    const void *key;
    any_function *function;
    struct known_symbol *next;
} known_symbol;

/* The lists only grow, so they need no lock. */
static _Atomic(known_symbol *) *list_for(const void *key) {
    static _Atomic(known_symbol *) lists[509];
    return &lists[(uintptr_t)key % (sizeof lists / sizeof *lists)];
}

static const known_symbol *recall(const char *name, const void *key) {
    const known_symbol *known = *list_for(key);
    while (known != NULL && (known->key != key || known->name != name)) {
        known = known->next;
    }
    return known;
}

static any_function *remember(const char *name, const void *key, void *address) {
    /* The program must not find our failed lookups in its dlerror. */
    dlerror();
    known_symbol found = {.name = name, .key = key};
    memcpy(&found.function, &address, sizeof address);
    known_symbol *kept = malloc(sizeof *kept);
    if (kept != NULL) {
        *kept = found;
        while (!atomic_compare_exchange_weak(list_for(key), &kept->next, kept)) {
        }
    }
    return found.function; // NOLINT: the list holds `kept`
}

any_function *find_hidden(const char *name, symbol_kind kind, const void *site) {
    const known_symbol *known = recall(name, site);
    return known != NULL ? known->function : remember(name, site, search(name, kind, site));
}

any_function *find_beside(const char *name, any_function *neighbour) {
    const void *address;
    memcpy(&address, &neighbour, sizeof address);
    const known_symbol *known = recall(name, address);
    return known != NULL ? known->function : remember(name, address, find_from_address(address, name));
}
