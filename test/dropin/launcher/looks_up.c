/* A program whose every dlsym must work as it does without crossgemm. It prints how many of its lookups led
 * into a drop-in. Its arguments are two versions of cuBLAS, and a plugin that is linked to the second. */
#define _GNU_SOURCE // NOLINT: for dladdr and RTLD_DEEPBIND
#include "../gpu_blas/stand_in.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define FUNCTION(address, type) (__extension__(__typeof__(type) *)(address))
#define REQUIRE(condition) require(condition, #condition)
typedef void *lookup(void *handle, const char *name);

/* AddressSanitizer and ThreadSanitizer refuse the flag. */
#ifdef REFUSES_DEEP_BINDING
#define DEEP_BINDING 0
#else
#define DEEP_BINDING RTLD_DEEPBIND
#endif

static atomic_int redirected;

static void require(bool holds, const char *condition) {
    if (!holds) {
        printf("FAILED: %s\n", condition);
        exit(EXIT_FAILURE);
    }
}

static bool is_in_a_drop_in(const void *address) {
    Dl_info owner;
    return dladdr(address, &owner) != 0 && strstr(owner.dli_fname, "libcrossgemm_") != NULL;
}

/* A stand-in ends the process if it is given the other's handle. */
static void call_dgemm(void *library, void *dgemm) {
    stand_in_handle handle = {0};
    FUNCTION(dlsym(library, "stand_in_adopt"), void(stand_in_handle *))(&handle);
    /* The product is empty, so nobody follows its pointers. */
    const int64_t slots[SLOTS] = {(intptr_t)&handle, 0, 0, 0, 1, 1, 7, 8, 9, 10, 11, 12, 13, 14};
#define SLOT_OF_ARRAY(index) slots[index]
    REQUIRE(FUNCTION(dgemm, any_gemm)(ALL_SLOTS(SLOT_OF_ARRAY)) == STAND_IN_STATUS && handle.calls == 1);
    for (int i = 0; i < 14; ++i) {
        REQUIRE((int32_t)handle.slots[i] == (int32_t)slots[i]);
    }
    redirected += is_in_a_drop_in(dgemm);
}

static void *fetch_and_call(void *library) {
    call_dgemm(library, dlsym(library, "cublasDgemm_v2"));
    return NULL;
}

/* An allocator or a sanitizer looks names up as early as this. */
static void look_up_before_any_constructor(void) {
    REQUIRE(dlsym(RTLD_NEXT, "puts") != NULL && dlsym(RTLD_DEFAULT, "no_such_name") == NULL &&
            dlerror() != NULL);
}

__attribute__((section(".preinit_array"),
               used)) static void (*const earliest)(void) = look_up_before_any_constructor;

static void check_errors(void *library) {
    REQUIRE(dlsym(library, "no_such_name") == NULL && strstr(dlerror(), "no_such_name") != NULL);
    REQUIRE(dlsym(library, "no_such_name") == NULL && dlsym(library, "cublasZgemm_v2") != NULL &&
            dlerror() == NULL);
    /* The drop-in has this name, and the library does not. */
    REQUIRE(dlsym(library, "cublasLtMatmul") == NULL && strstr(dlerror(), "cublasLtMatmul") != NULL);
    REQUIRE(dlerror() == NULL && !is_in_a_drop_in(dlsym(library, "cublasGetStream_v2")));
}

/* Only a lookup that is known to come from the plugin can see the plugin's private libraries. */
static void check_plugin(const char *path, int flags, void *its_cublas) {
    void *plugin = dlopen(path, RTLD_NOW | RTLD_LOCAL | flags);
    void *adopt = dlsym(its_cublas, "stand_in_adopt");
    REQUIRE(plugin != NULL && dlsym(RTLD_DEFAULT, "stand_in_adopt") == NULL);
    for (int i = 0; i < 2; ++i) {
        lookup *look_up = FUNCTION(dlsym(plugin, i == 0 ? "look_up" : "look_up_by_old_version"), lookup);
        REQUIRE(look_up(RTLD_DEFAULT, "stand_in_adopt") == adopt &&
                look_up(RTLD_NEXT, "stand_in_adopt") == adopt);
        REQUIRE(!is_in_a_drop_in(look_up(RTLD_NEXT, "cublasDgemm_v2")));
        call_dgemm(its_cublas, look_up(its_cublas, "cublasDgemm_v2"));
    }
    REQUIRE(dlclose(plugin) == 0);
}

int main(int argc, char **argv) {
    REQUIRE(argc == 4);
    /* A lookup does not keep the library loaded. */
    void *closed = dlopen(argv[1], RTLD_NOW);
    REQUIRE(dlsym(closed, "cublasDgemm_v2") != NULL && dlclose(closed) == 0);
    REQUIRE(dlopen(argv[1], RTLD_NOW | RTLD_NOLOAD) == NULL);

    /* The second may now lie where the first did. Julia opens its libraries with RTLD_DEEPBIND. */
    void *versions[2];
    versions[1] = dlopen(argv[2], RTLD_NOW | DEEP_BINDING);
    versions[0] = dlopen(argv[1], RTLD_NOW);
    pthread_t threads[4];
    for (int i = 0; i < 4; ++i) {
        REQUIRE(pthread_create(&threads[i], NULL, fetch_and_call, versions[i % 2]) == 0);
    }
    for (int i = 0; i < 4; ++i) {
        REQUIRE(pthread_join(threads[i], NULL) == 0);
    }
    /* However often a function is fetched, it is the same one. */
    void *first = dlsym(versions[0], "cublasSgemm_v2");
    for (int i = 0; i < 2000; ++i) {
        REQUIRE(dlsym(versions[0], "cublasSgemm_v2") == first);
    }
    check_errors(versions[0]);
    check_plugin(argv[3], 0, versions[1]);
    const int so_far = redirected;
    check_plugin(argv[3], DEEP_BINDING, versions[1]);
    printf("%d redirected\n", so_far);
    return 0;
}
