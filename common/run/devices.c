/* The devices of this process, each described once. */
#include "devices.h"

#include "core/error.h"
#include "core/sizes.h"
#include "core/variables.h"
#include "plan/profile.h"

#include <limits.h>
#include <stdatomic.h>
#include <stdlib.h>

static _Atomic(tunable_device *) described[MAX_DEVICES];

static gemm_status describe(int index, tunable_device *tunable) {
    int previous;
    TRY(backend_current_device(&previous));
    TRY(backend_set_device(index));
    gemm_device device = {.index = index, .costs = &h100_costs};
    const gemm_status status = backend_describe(index, &device);
    TRY(first_failure(status, backend_set_device(previous)));
    make_tunable(tunable, &device);
    char path[PATH_MAX];
    return read_text_setting("CROSSGEMM_PROFILE", path, sizeof path) ? read_profile(path, tunable)
                                                                     : GEMM_SUCCESS;
}

gemm_status find_device(int index, const gemm_device **device) {
    if (index == -1) {
        TRY(backend_current_device(&index));
    }
    int count;
    TRY(backend_device_count(&count));
    count = (int)min64(count, MAX_DEVICES);
    if (index < 0 || index >= count) {
        return INVALID("device = %d, must be from 0 to %d, or -1 for the current one", index, count - 1);
    }
    tunable_device *known = atomic_load(&described[index]);
    if (known == NULL) {
        tunable_device *fresh = calloc(1, sizeof *fresh);
        const gemm_status status = fresh == NULL
                                       ? FAIL(GEMM_OUT_OF_MEMORY, "no host memory to describe a device")
                                       : describe(index, fresh);
        /* Threads may race here; the loser takes the winner's description. */
        if (status == GEMM_SUCCESS && atomic_compare_exchange_strong(&described[index], &known, fresh)) {
            known = fresh;
        } else {
            free(fresh);
            TRY(status);
        }
    }
    *device = &known->device;
    return GEMM_SUCCESS;
}
