/* The devices of this process, each described once. */
#include "devices.h"

#include "core/error.h"
#include "core/sizes.h"
#include "core/variables.h"
#include "plan/profile.h"
#include "smoke_tests.h"

#include <limits.h>
#include <stdatomic.h>
#include <stdlib.h>

static _Atomic(tunable_device *) described[MAX_DEVICES];

gemm_status current_device(int *index) {
    thread_binding binding;
    TRY(backend_current_binding(&binding));
    *index = binding.device;
    return GEMM_SUCCESS;
}

static bool is_bound_to(thread_binding binding, int index) {
    return binding.device == index && !binding.lacks_context;
}

gemm_status begin_visit_from(thread_binding current, int index, device_visit *visit) {
    *visit = (device_visit){current, !is_bound_to(current, index)};
    if (!visit->has_moved) {
        return GEMM_SUCCESS;
    }
    thread_binding primary;
    TRY(backend_open_device(index, &primary));
    return backend_bind(primary);
}

gemm_status begin_visit(int index, device_visit *visit) {
    thread_binding current;
    TRY(backend_current_binding(&current));
    return begin_visit_from(current, index, visit);
}

gemm_status end_visit(device_visit visit, gemm_status status) {
    return visit.has_moved ? first_failure(status, backend_bind(visit.previous)) : status;
}

bool device_is_in_use(int index) {
    thread_binding binding;
    return backend_current_binding(&binding) == GEMM_SUCCESS &&
           ((is_bound_to(binding, index) && backend_context_id() != 0) || backend_device_is_open(index));
}

static gemm_status describe(int index, tunable_device *tunable) {
    device_visit visit;
    TRY(begin_visit(index, &visit));
    gemm_device device = {.index = index, .costs = &h100_costs};
    TRY(end_visit(visit, backend_describe(index, &device)));
    if (device.is_untried) {
        static smoke_tests results[MAX_DEVICES];
        require_smoke_tests(&device, &results[index]);
    }
    make_tunable(tunable, &device);
    char path[PATH_MAX];
    return read_text_setting("CROSSGEMM_PROFILE", path, sizeof path) ? read_profile(path, tunable)
                                                                     : GEMM_SUCCESS;
}

gemm_status find_device(int index, const gemm_device **device) {
    int current;
    TRY(current_device(&current));
    index = index == -1 ? current : index;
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
