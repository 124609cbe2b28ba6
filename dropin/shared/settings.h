/* What the environment asks of the drop-ins. A value that cannot be read gets one warning, and the default.
 */
#ifndef CROSSGEMM_DROPIN_SETTINGS_H
#define CROSSGEMM_DROPIN_SETTINGS_H

#include "../../common/core/variables.h"

#include <crossgemm.h>

#define MATH_NAMES                                                                                           \
    { "default", "native", "integer", "fast", "tf32", "normwise", "reproducible", NULL }
#define MATH_NAMES_TEXT "default, native, integer, fast, tf32, normwise or reproducible"

typedef struct {
    /* Each of these three may be NOT_SET. */
    int64_t min_size, workspace_mib, local_rank;
    gemm_math math;
    double tolerance;
    bool report, has_profile;
} drop_in_settings;

/* They are read at the first product, so that the shells and launchers which inherit LD_PRELOAD stay silent.
 */
const drop_in_settings *dropin_settings(void);

#endif
