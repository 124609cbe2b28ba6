#ifndef CROSSGEMM_DEVICES_H
#define CROSSGEMM_DEVICES_H

#include "backend.h"

/* An index of -1 is the current device. The description lasts as long as the process. */
gemm_status find_device(int index, const gemm_device **device);

gemm_status current_device(int *index);

/* A visit is a device guard: begin_visit makes a device current, and end_visit leaves the thread exactly as
 * it was. A thread that already has a context on the device stays in it, primary or not. */
typedef struct {
    thread_binding previous;
    bool has_moved;
} device_visit;

gemm_status begin_visit(int index, device_visit *visit);
gemm_status begin_visit_from(thread_binding current, int index, device_visit *visit);
/* Returns `status` if that is a failure. */
gemm_status end_visit(device_visit visit, gemm_status status);

/* Whether the device has an active context. Cleaning up is no reason to start one. */
bool device_is_in_use(int index);

#endif
