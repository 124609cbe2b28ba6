#define _GNU_SOURCE // NOLINT: for RTLD_NEXT and dl_iterate_phdr
#include "forward.h"

#include <dlfcn.h>
#include <link.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

_Thread_local const fetched_function *entered_through;

/* Every glibc has dlsym at the architecture's first version, and the later versions are the same function. */
#if defined(__x86_64__)
#define DLSYM_VERSION "GLIBC_2.2.5"
#elif defined(__aarch64__)
#define DLSYM_VERSION "GLIBC_2.17"
#endif

RUNS_BEFORE_SANITIZERS dlsym_function *loader_dlsym(void) {
#ifdef DLSYM_VERSION
    static _Atomic(void *) found;
    if (found == NULL) {
        /* A wrapper has no version, so dlvsym passes over it. The C library comes before us in the search
         * order if it was another library that linked the drop-in. */
        void *after_us = dlvsym(RTLD_NEXT, "dlsym", DLSYM_VERSION);
        found = after_us != NULL ? after_us : dlvsym(RTLD_DEFAULT, "dlsym", DLSYM_VERSION);
    }
    return __extension__(dlsym_function *) found;
#else
    return dlsym;
#endif
}

/* The program or a shared library. Objects are numbered from 0 in the order of loading, so preloads come
 * early. */
typedef struct {
    int index;
    char *path;        /* The caller frees it. It is NULL if there is no such object. */
    bool has_versions; /* It defines versioned symbols. */
} loaded_object;

typedef struct {
    /* Asks for the object that contains this address or, if that is NULL, for the one with this index. */
    const void *address;
    int index;
    loaded_object found;
} object_query;

static bool holds(const struct dl_phdr_info *object, const void *address) {
    for (const ElfW(Phdr) *part = object->dlpi_phdr; part < object->dlpi_phdr + object->dlpi_phnum; ++part) {
        if (part->p_type == PT_LOAD &&
            (uintptr_t)address - object->dlpi_addr - part->p_vaddr < part->p_memsz) {
            return true;
        }
    }
    return false;
}

static bool defines_versions(const struct dl_phdr_info *object) {
    for (const ElfW(Phdr) *part = object->dlpi_phdr; part < object->dlpi_phdr + object->dlpi_phnum; ++part) {
        // NOLINTNEXTLINE: the loader gives addresses as numbers
        for (const ElfW(Dyn) *entry = (const void *)(object->dlpi_addr + part->p_vaddr);
             part->p_type == PT_DYNAMIC && entry->d_tag != DT_NULL; ++entry) {
            if (entry->d_tag == DT_VERDEF) {
                return true;
            }
        }
    }
    return false;
}

/* This callback only copies the path, since opening a library from here could deadlock in the loader. */
static int match_object(struct dl_phdr_info *object, size_t size, void *argument) {
    object_query *query = argument;
    if (query->address != NULL ? !holds(object, query->address) : query->found.index != query->index) {
        ++query->found.index;
        return 0;
    }
    query->found.path = strdup(object->dlpi_name);
    query->found.has_versions = defines_versions(object);
    return 1;
}

static loaded_object find_object(const void *address, int index) {
    object_query query = {.address = address, .index = index};
    dl_iterate_phdr(match_object, &query);
    return query.found;
}

static loaded_object object_at(const void *address) {
    return find_object(address, -1);
}

static int index_at(const void *address) {
    const loaded_object owner = object_at(address);
    free(owner.path);
    return owner.index;
}

static int own_index(void) {
    static const char here;
    return index_at(&here);
}

/* Another installation's drop-in would count the call again, or even send it back here. */
static bool is_a_drop_in(const loaded_object *object) {
    const char *slash = object->path != NULL ? strrchr(object->path, '/') : NULL;
    return slash != NULL && strncmp(slash, "/libcrossgemm_", strlen("/libcrossgemm_")) == 0;
}

bool is_in_a_drop_in(const void *address) {
    const loaded_object owner = object_at(address);
    const bool is_ours = is_a_drop_in(&owner);
    free(owner.path);
    return is_ours;
}

/* A definition that comes before ours has had the call already, and would send it here again. */
static bool may_forward_to(const void *address) {
    return index_at(address) > own_index() && !is_in_a_drop_in(address);
}

/* Searches an object and the libraries that it needs, and frees the object's path. If the name is found, the
 * object is left open, so that the cached address stays valid even if the program calls dlclose. */
static void *find_from(loaded_object object, const char *name, bool (*is_wanted)(const void *address)) {
    void *library = object.path != NULL ? dlopen(object.path, RTLD_LAZY | RTLD_NOLOAD) : NULL;
    free(object.path);
    void *address = library != NULL ? loader_dlsym()(library, name) : NULL;
    if (address != NULL && (is_wanted == NULL || is_wanted(address))) {
        return address;
    }
    if (library != NULL) {
        dlclose(library);
    }
    return NULL;
}

static void *find_anywhere(const char *name) {
    void *address = NULL;
    loaded_object object;
    for (int index = own_index() + 1; address == NULL && (object = find_object(NULL, index)).path != NULL;
         ++index) {
        address = find_from(object, name, may_forward_to);
    }
    return address;
}

/* Searches as the loader would. The loader prefers a global definition to one in a library that was opened
 * with RTLD_LOCAL, which is how an interpreter opens its modules. But a versioned name, such as cuBLAS's,
 * matches only in the library that the caller was linked to, or in a wrapper that has no versions. */
static void *search(const char *name, const void *site) {
    void *global = loader_dlsym()(RTLD_NEXT, name);
    const loaded_object owner = object_at(global);
    global = is_a_drop_in(&owner) ? NULL : global;
    free(owner.path);
    void *address = owner.has_versions ? NULL : global;
    address = address != NULL ? address : find_from(object_at(site), name, may_forward_to);
    address = address != NULL ? address : global;
    /* The caller may rely on a library that another has brought in. */
    address = address != NULL ? address : find_anywhere(name);
    /* Keep the function's library open. */
    find_from(object_at(address), name, NULL);
    return address;
}

typedef struct known_symbol {
    const char *name;
    const void *key;
    any_function *function;
    struct known_symbol *next;
} known_symbol;

/* The cache is a hash table of lists, which only grow and so need no lock. */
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

any_function *find_next(const char *name, const void *site) {
    const known_symbol *known = recall(name, site);
    return known != NULL ? known->function : remember(name, site, search(name, site));
}

any_function *find_beside(const char *name, any_function *neighbour) {
    const void *address;
    memcpy(&address, &neighbour, sizeof address);
    const known_symbol *known = recall(name, address);
    return known != NULL ? known->function
                         : remember(name, address, find_from(object_at(address), name, NULL));
}

bool caller_defines(const char *name, const void *site) {
    /* Another key than find_next's keeps the two answers apart. */
    const void *key = (const char *)site - 1;
    const known_symbol *known = recall(name, key);
    if (known != NULL) {
        return known->function != NULL;
    }
    void *address = find_from(object_at(site), name, NULL);
    return remember(name, key, index_at(address) == index_at(site) ? address : NULL) != NULL;
}
