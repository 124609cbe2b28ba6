#ifndef CROSSGEMM_PROBE_H
#define CROSSGEMM_PROBE_H

#include "vendor.h"

#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Finds which compiled architecture the current device runs: 80 for compute_80, and so on. */
cudaError_t probe_compiled_code(int *arch, bool *has_wgmma);

#ifdef __cplusplus
}
#endif

#endif
