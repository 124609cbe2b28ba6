/* Pivots and an info in memory that the device may not be able to address. */
#ifndef CROSSGEMM_HOST_PIVOTS_H
#define CROSSGEMM_HOST_PIVOTS_H

#include "run/environment.h"

static inline bool reaches_pivots_and_info(const gemm_device *device, const pivot_list *list) {
    return (list->pivots == NULL || device_reaches(device, list->pivots)) &&
           (list->info == NULL || device_reaches(device, list->info));
}

/* Checks that each pivot names a row of a square matrix, if the pivots are in host memory. */
gemm_status check_host_pivots(const call_environment *env, const pivot_list *list);
/* Sets the info to 0. That is done in stream order if the device can address it. */
gemm_status clear_info(const call_environment *env, int32_t *info);

#endif
