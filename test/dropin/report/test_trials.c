/* When the vendor repeats a call for the report, and what comes of it. */
#include "scene.h"

static void check_scratch(int slot, size_t bytes) {
    const size_t offset = (uintptr_t)output() % 256;
    CHECK(scene.vendor_slots[slot] == (int64_t)(SCRATCH_ADDRESS + offset));
    CHECK(driver.allocated_bytes == offset + bytes && driver.live_allocations == 0);
}

static void try_both_routines(void) {
    set_scene();
    scene.host_seconds = 1;
    CHECK(multiply(32, 16) == 0 && scene.vendor_calls == 1 && driver.copied_bytes == 0);
    CHECK(scene.vendor_slots[7] == (intptr_t)scene.arrays);
    check_scratch(GEMM_C_SLOT, (31 * LD + 32) * sizeof(double));
    scene.host_seconds = 100;
    CHECK(solve(16, 8) == 0 && scene.vendor_calls == 2);
    check_scratch(10, (7 * LD + 16) * sizeof(double));
    CHECK(driver.copied_bytes == (7 * LD + 16) * sizeof(double));
}

DROP_IN_TEST(a_trial_writes_only_to_scratch_memory) {
    CHECK_SAYS(report_of(try_both_routines), "real_f64 LLN 16 x 8 x 16: about 4.0 times as fast");
}

static void load_a_kernel_in_the_trial(void) {
    set_scene();
    scene.loading_seconds = 1;
    CHECK(multiply(32, 32) == 0 && scene.vendor_calls == 2 && driver.allocations == 1);
    for (int i = 0; i < 6; ++i) {
        multiply(32, 32);
    }
}

static void fail_in_the_trial(void) {
    set_scene();
    scene.vendor_status = STAND_IN_STATUS;
    CHECK(multiply(32, 32) == 0 && scene.vendor_calls == 1 && driver.live_allocations == 0);
}

DROP_IN_TEST(loading_a_kernel_counts_once_and_a_failed_trial_not_at_all) {
    const char *report = report_of(load_a_kernel_in_the_trial);
    CHECK_SAYS(report, "the vendor would need about 2.75 s (100% of");
    CHECK_SAYS(report, "1.500 s in trials");
    CHECK_SAYS(report_of(fail_in_the_trial), "the vendor would need about 0.5 s (0% of");
}

static void use_up_the_budget(void) {
    set_scene();
    multiply(32, 32);
    solve(16, 8);
    multiply(32, 64);
    multiply(8, 8);
    CHECK(scene.vendor_calls == 2);
}

DROP_IN_TEST(a_trial_corrects_the_estimates_for_similar_shapes) {
    const char *report = report_of(use_up_the_budget);
    CHECK_SAYS(report, "32 x 32 x 64: about 4.0 times as fast");
    CHECK_SAYS(report, "8 x 8 x 8: about 8.0 times as fast");
    CHECK_SAYS(report, "the vendor would need about 1.25 s (40% of that is from trials)");
}

/* The vendor takes twice as long from the third run in a row. */
static void keep_the_gpu_busy(void) {
    set_scene();
    spy.predicted_gain = 0.125;
    scene.runs_before_slowing = 2;
    for (int i = 1; i <= 6; ++i) {
        multiply(32, 32);
        CHECK(scene.vendor_calls == (i < 5 ? 1 : 4));
    }
    multiply(32, 16);
    CHECK(scene.vendor_calls == 5 && driver.allocations == 3);
}

DROP_IN_TEST(a_long_trial_finds_the_vendors_sustained_speed) {
    const char *report = report_of(keep_the_gpu_busy);
    CHECK_SAYS(report, "32 x 32 x 32: about 8.0 times as fast");
    CHECK_SAYS(report, "32 x 32 x 16: about 8.0 times as fast");
}

static void repeat_one_shape(void) {
    set_scene();
    for (int i = 1; i <= 300; ++i) {
        multiply(32, 32);
        CHECK(scene.vendor_calls == 1 + (i >= 16) + (i >= 256));
        scene.host_seconds += 100;
    }
    /* This one is too small a share of the time. */
    multiply(32, 16);
    CHECK(scene.vendor_calls == 3);
}

static void find_no_room(void) {
    set_scene();
    driver.free_bytes = 10 * sizeof(double[LD][LD]) - 1;
    multiply(LD, LD);
    CHECK(driver.allocations == 0 && scene.vendor_calls == 0);
}

DROP_IN_TEST(trials_are_rare_and_leave_memory_free) {
    report_of(repeat_one_shape);
    report_of(find_no_room);
}
