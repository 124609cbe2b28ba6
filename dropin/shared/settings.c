#include "settings.h"

#include <errno.h>
#include <limits.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

static drop_in_settings settings;

static int64_t read_local_rank(void) {
    /* The schedulers' variables come last: under mpirun inside a job, all ranks inherit the same value. */
    static const char *const names[] = {"OMPI_COMM_WORLD_LOCAL_RANK",
                                        "MV2_COMM_WORLD_LOCAL_RANK",
                                        "MPI_LOCALRANKID",
                                        "PALS_LOCAL_RANKID",
                                        "PMI_LOCAL_RANK",
                                        "JSM_NAMESPACE_LOCAL_RANK",
                                        "FLUX_TASK_LOCAL_ID",
                                        "SLURM_LOCALID",
                                        NULL};
    int64_t rank = NOT_SET;
    for (int i = 0; rank == NOT_SET && names[i] != NULL; ++i) {
        rank = read_count(names[i], NOT_SET);
    }
    return rank;
}

/* Unlike the other values, a path keeps its spaces. */
static char *read_report_file(void) {
    const char *path = getenv(REPORT_FILE_VARIABLE);
    if (path == NULL || *path == '\0') {
        return NULL;
    }
    char *absolute = absolute_path(path);
    if (absolute == NULL) {
        print_warning("crossgemm: ignoring " REPORT_FILE_VARIABLE ": %s\n", strerror(errno));
    }
    return absolute;
}

static void read_settings(void) {
    static const char *const maths[] = MATH_NAMES;
    settings.min_size = read_count("CROSSGEMM_MIN_SIZE", NOT_SET);
    settings.workspace_mib = read_count("CROSSGEMM_WORKSPACE_MIB", NOT_SET);
    settings.math = (gemm_math)read_choice("CROSSGEMM_MATH", maths, MATH_NAMES_TEXT);
    settings.tolerance = read_real("CROSSGEMM_TOLERANCE", 0);
    settings.prints_report = read_switch("CROSSGEMM_REPORT");
    settings.report_file = read_report_file();
    settings.report = settings.prints_report || settings.report_file != NULL;
    char path[PATH_MAX];
    settings.has_profile = read_text_setting("CROSSGEMM_PROFILE", path, sizeof path);
    settings.local_rank = read_local_rank();
}

const drop_in_settings *dropin_settings(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, read_settings);
    return &settings;
}
