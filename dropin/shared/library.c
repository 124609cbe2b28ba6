#include "services.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>

static gemm_library library;
static bool is_loaded;
static _Atomic(const char *) why_unusable, why_refused, failed_kernel_names;
static _Atomic(const char *) device_description;
static atomic_int described_device;

void dropin_give_up(const char *warning, const char *reason) {
    static atomic_bool claimed;
    static char kept[512];
    if (!atomic_exchange(&claimed, true)) {
        snprintf(kept, sizeof kept, "%s", reason);
        why_unusable = kept;
        note_device_use();
        if (warning != NULL) {
            print_warning("crossgemm: %s: %s\n", warning, reason);
        }
    }
}

void dropin_note_refusal(const char *reason) {
    static atomic_bool claimed;
    static char kept[512];
    if (!atomic_exchange(&claimed, true)) {
        snprintf(kept, sizeof kept, "%s", reason);
        why_refused = kept;
        note_device_use();
    }
}

void note_failed_kernels(const char *names) {
    if (names != NULL && atomic_exchange(&failed_kernel_names, names) != names) {
        note_device_use();
    }
}

bool dropin_has_given_up(void) {
    return why_unusable != NULL;
}

static bool find_function(void *handle, const char *name, void *function) {
    void *address = dlsym(handle, name);
    memcpy(function, &address, sizeof address);
    return address != NULL;
}

static void load(void) {
    void *handle = open_beside(LIBRARY_NAME);
    is_loaded = handle != NULL;
#define FIND_FUNCTION(name) is_loaded = is_loaded && find_function(handle, "gemm_" #name, &library.name);
    LIBRARY_FUNCTIONS(FIND_FUNCTION)
    if (!is_loaded) {
        const char *error = dlerror();
        dropin_give_up(NOTHING_WILL_BE_TAKEN, error != NULL ? error : "the installation's folder is gone");
    }
}

const gemm_library *dropin_library(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load);
    return is_loaded ? &library : NULL;
}

/* The GPU's runtime does not survive a fork, and a lock may be held by a thread that the child lacks. */
static void give_up_in_child(void) {
    device_description = NULL;
    why_unusable = "this process was forked from one that had used the GPU";
}

static void look_for_a_device(void) {
    if (dropin_library() == NULL) {
        return;
    }
    if (strcmp(library.backend(), "cpu") != 0) {
        pthread_atfork(NULL, NULL, give_up_in_child);
    } else if (dropin_settings()->min_size != 0 && !must_reproduce()) {
        dropin_give_up(NULL, "this build has no GPU backend");
        return;
    }
    int count;
    if (library.device_count(&count) != GEMM_SUCCESS) {
        dropin_give_up(NULL, library.last_error());
    }
}

const gemm_library *dropin_library_with_device(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (!dropin_has_given_up()) {
        pthread_once(&once, look_for_a_device);
    }
    return dropin_has_given_up() ? NULL : &library;
}

gemm_status create_context(int device, gemm_context **ctx) {
    const int64_t limit_mib = dropin_settings()->workspace_mib;
    const char *description;
    gemm_status status = library.device_description(device, &description);
    status = status == GEMM_SUCCESS ? library.create(ctx, device) : status;
    status = status == GEMM_SUCCESS ? library.set_tolerance(*ctx, dropin_settings()->tolerance) : status;
    if (status != GEMM_SUCCESS) {
        return status;
    }
    if (device_description == NULL) {
        described_device = device;
        device_description = description;
        note_device_use();
    }
    return limit_mib == NOT_SET ? GEMM_SUCCESS : library.set_workspace_limit(*ctx, (size_t)limit_mib << 20);
}

void describe_device_use(char *text, size_t size) {
    const char *reason = why_unusable;
    if (device_description == NULL) {
        reason = reason != NULL ? reason : why_refused;
        snprintf(text, size, "no device: %s", reason != NULL ? reason : "no call needed one");
    } else {
        const char *failed = failed_kernel_names;
        snprintf(text, size, "device %d: %s%s%s%s%s", described_device, device_description,
                 reason != NULL ? "; given up: " : "", reason != NULL ? reason : "",
                 failed != NULL ? "; these kernels failed their smoke tests: " : "",
                 failed != NULL ? failed : "");
    }
}
