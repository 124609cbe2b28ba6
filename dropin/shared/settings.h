/* What the environment asks of the drop-ins. An unreadable value gets one warning, and the default. */
#ifndef CROSSGEMM_DROPIN_SETTINGS_H
#define CROSSGEMM_DROPIN_SETTINGS_H

#include "../../common/core/variables.h"

#include <crossgemm.h>

/* These are in the order of gemm_math. */
#define MATH_NAMES                                                                                           \
    { "default", "native", "integer", "fast", "tf32", "normwise", "reproducible", NULL }
#define MATH_NAMES_TEXT "default, native, integer, fast, tf32, normwise or reproducible"

typedef struct {
    /* Each of these three may be NOT_SET. The local rank is MPI's rank among the processes on this node. */
    int64_t min_size, workspace_mib, local_rank;
    gemm_math math;
    double tolerance;
    bool has_profile;
    /* `report` says that calls are counted and timed, for either of the two forms after it. */
    bool report, prints_report;
    char *report_file; /* An absolute path, or NULL. */
} drop_in_settings;

#define REPORT_FILE_VARIABLE "CROSSGEMM_REPORT_FILE"

/* Gives a copy of the path that no longer depends on the working folder, or NULL with errno set. */
char *absolute_path(const char *path);

/* The variables are read at the first call, so the shells that inherit LD_PRELOAD never warn of them. */
const drop_in_settings *dropin_settings(void);

#endif
