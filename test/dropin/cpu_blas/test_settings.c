/* The environment, as people type it and as launchers set it. */
#include "calls.h"

#include <dlfcn.h>
#include <stdio.h>

static void say_what_the_library_saw(void) {
    load_next_blas(RTLD_GLOBAL);
    spy.pretended_devices = 4;
    for (int i = 0; i < 2; ++i) {
        check_blas_product(FORTRAN, BLAS_DGEMM, GEMM_COL_MAJOR, "NN", 8, 8, 8, 1);
    }
    fprintf(stderr, "calls=%d math=%d mib=%d device=%d\n", spy.calls, (int)spy.math,
            (int)(spy.workspace_limit >> 20), spy.chosen_device);
}

static const char *run_with(const char *const *variables) {
    require_device();
    return run_scenario(say_what_the_library_saw, variables, 0);
}

DROP_IN_TEST(case_and_spaces_in_settings_do_not_matter) {
    const char *said = run_with(WITH("CROSSGEMM_MIN_SIZE", " 8\r\n", "CROSSGEMM_MATH", "\tNative ",
                                     "CROSSGEMM_WORKSPACE_MIB", "+64 ", "CROSSGEMM_REPORT", " Yes"));
    CHECK_SAYS(said, "calls=2 math=1 mib=64 device=0");
    CHECK_SAYS(said, "dgemm_: 2 on the device (2.05e-06 GFLOP)\n");
    CHECK(occurrences(said, "ignoring") == 0);
    said = run_with(WITH("CROSSGEMM_MIN_SIZE", "0", "CROSSGEMM_MATH", " ", "CROSSGEMM_REPORT", "OFF"));
    CHECK_THAT(strcmp(said, "calls=2 math=0 mib=8192 device=0\n") == 0, "%s", said);
}

DROP_IN_TEST(a_misspelt_value_gets_one_warning_and_the_default) {
    const char *said = run_with(WITH("CROSSGEMM_MIN_SIZE", "0", "CROSSGEMM_MATH", "nativ",
                                     "CROSSGEMM_WORKSPACE_MIB", "2 GiB", "CROSSGEMM_REPORT", "2"));
    CHECK_SAYS(said, "ignoring CROSSGEMM_MATH=\"nativ\", which must be default, native, integer, fast, tf32, "
                     "normwise or reproducible");
    CHECK_SAYS(said, "ignoring CROSSGEMM_WORKSPACE_MIB=\"2 GiB\", which must be a whole number");
    CHECK_SAYS(said, "ignoring CROSSGEMM_REPORT=\"2\"");
    CHECK_SAYS(said, "calls=2 math=0 mib=8192");
    static const char *const sizes[] = {"O", "-1", "1e3", "0 0"};
    for (int i = 0; i < COUNT(sizes); ++i) {
        said = run_with(WITH("CROSSGEMM_MIN_SIZE", sizes[i]));
        CHECK_SAYS(said, "ignoring CROSSGEMM_MIN_SIZE");
        CHECK_SAYS(said, "calls=0");
    }
}

DROP_IN_TEST(each_rank_takes_a_device_by_its_local_rank) {
    static const char *const launchers[] = {RANK_VARIABLES};
    for (int i = 0; i < COUNT(launchers); ++i) {
        const char *said = run_with(WITH("CROSSGEMM_MIN_SIZE", "0", "SLURM_LOCALID", "1", launchers[i], "6"));
        CHECK_SAYS(said, "device=2\n");
    }
}
