#include "settings.h"

#include <limits.h>
#include <pthread.h>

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

static void read_settings(void) {
    static const char *const maths[] = MATH_NAMES;
    settings.min_size = read_count("CROSSGEMM_MIN_SIZE", NOT_SET);
    settings.workspace_mib = read_count("CROSSGEMM_WORKSPACE_MIB", NOT_SET);
    settings.math = (gemm_math)read_choice("CROSSGEMM_MATH", maths, MATH_NAMES_TEXT);
    settings.tolerance = read_real("CROSSGEMM_TOLERANCE", 0);
    settings.report = read_switch("CROSSGEMM_REPORT");
    char path[PATH_MAX];
    settings.has_profile = read_text_setting("CROSSGEMM_PROFILE", path, sizeof path);
    settings.local_rank = read_local_rank();
}

const drop_in_settings *dropin_settings(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, read_settings);
    return &settings;
}
