/* What the environment asks of the drop-in. A value that cannot be read gets one warning, and the default. */
#ifndef CROSSGEMM_BLAS_SETTINGS_H
#define CROSSGEMM_BLAS_SETTINGS_H

#include <crossgemm.h>

enum { NOT_SET = -1 };

typedef struct {
    int64_t min_size;
    int64_t workspace_mib; /* or NOT_SET */
    int64_t local_rank;    /* or NOT_SET */
    gemm_math math;
    bool report;
} blas_settings;

/* Read at the first product, so that the shells and launchers which inherit LD_PRELOAD stay silent. */
const blas_settings *environment_settings(void);

#endif
