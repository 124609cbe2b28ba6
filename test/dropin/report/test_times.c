/* What is timed, and how the report adds it up. */
#include "scene.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static void take_eight_and_pass_on_one(void) {
    set_scene();
    for (int i = 0; i < 8; ++i) {
        CHECK(multiply(32, 16) == 0);
    }
    scene.vendor_status = STAND_IN_STATUS;
    CHECK(multiply(2, 3) == STAND_IN_STATUS && scene.vendor_slots[GEMM_C_SLOT] == (intptr_t)output());
    scene.host_seconds = 2;
}

DROP_IN_TEST(the_report_starts_with_the_seconds_spent_and_saved) {
    const char *report = report_of(take_eight_and_pass_on_one);
    CHECK_SAYS(
        report,
        " spent 0.75 s in the calls that crossgemm saw, and saved an estimated 1.5 s.\n"
        "crossgemm: Advice: 0.25 s went to calls that were too small to gain. Batch them, or join them into "
        "larger products.\n"
        "crossgemm: In the 2 s since its first call:\n"
        "crossgemm:     0.500 s in calls that crossgemm took; the vendor would need about 2 s (100% of that "
        "is "
        "from trials)\n"
        "crossgemm:     0.250 s in calls that it left alone\n"
        "crossgemm:     0.250 s in trials of the vendor, which run only for this report\n"
        "crossgemm: The shapes that took most time:\n"
        "crossgemm:     0.500 s in 8 calls of cublasDgemm_v2, real_f64 NT 32 x 32 x 16: about 4.0 times as "
        "fast\n"
        "crossgemm:     0.250 s in 1 call of cublasDgemm_v2, real_f64 NT 2 x 2 x 3: left alone\n"
        "crossgemm: device 0: ");
    CHECK(strstr(report, " spent ") < strchr(report, '\n'));
}

static void leave_the_driver_alone(void) {
    take_eight_and_pass_on_one();
    CHECK(driver.events == 0 && driver.allocations == 0 && scene.vendor_calls == 1);
}

DROP_IN_TEST(nothing_is_timed_without_a_report) {
    CHECK(*run_scenario(leave_the_driver_alone, WITH("CROSSGEMM_MIN_SIZE", "8"), 0) == '\0');
}

static void read_own_file(void) {
    char folder[] = "/tmp/crossgemm-test-XXXXXX";
    char path[64];
    CHECK(mkdtemp(folder) != NULL && chdir(folder) == 0);
    const pid_t child = fork();
    if (child == 0) {
        take_eight_and_pass_on_one();
        exit(chdir("/"));
    }
    static char text[4096];
    snprintf(path, sizeof path, " %%s.%d.json", child);
    FILE *file = waitpid(child, NULL, 0) == child ? fopen(path, "r") : NULL;
    CHECK(file != NULL && fread(text, 1, sizeof text - 1, file) > 0 && fclose(file) == 0);
    CHECK(unlink(path) == 0 && rmdir(folder) == 0);
    fputs(text, stderr);
}

DROP_IN_TEST(the_file_has_the_same_numbers) {
    const char *text =
        run_scenario(read_own_file, WITH("CROSSGEMM_REPORT_FILE", " %s.json", "CROSSGEMM_MIN_SIZE", "8"), 0);
    CHECK_SAYS(
        text,
        "\"seconds\": 0.75, \"taken_seconds\": 0.5, \"passed_on_seconds\": 0.25, \"solver_seconds\": 0,");
    CHECK_SAYS(text, "\"estimated_saved_seconds\": 1.5,");
    CHECK_SAYS(
        text,
        "\"m\": 32, \"n\": 32, \"k\": 16, \"batch\": 1, \"outcome\": \"taken\", \"calls\": 8, \"seconds\": "
        "0.5, \"estimated_vendor_seconds\": 2, \"estimated_from\": \"trial\"}");
    CHECK(occurrences(text, "crossgemm: ") == 0);
}

static void run_far_ahead_of_the_gpu(void) {
    set_scene();
    driver.is_busy = true;
    scene.loading_seconds = 100;
    for (int i = 0; i < 3000; ++i) {
        multiply(2, 2);
    }
    CHECK(driver.events == 2 * 2048);
    driver.is_busy = false;
}

static void exit_before_the_gpu_is_done(void) {
    set_scene();
    driver.is_busy = true;
    multiply(32, 32);
}

DROP_IN_TEST(nothing_waits_for_the_gpu) {
    const char *report = report_of(run_far_ahead_of_the_gpu);
    CHECK_SAYS(report, " spent 850 s ");
    CHECK_SAYS(report, "Not timed, and counted like others of the same shape: 952 calls\n");
    report = report_of(exit_before_the_gpu_is_done);
    CHECK_SAYS(report, " spent 0 s in the calls that crossgemm saw.\n");
    CHECK_SAYS(report, "Not timed, and left out: 1 call\n");
}

static void reset_the_device(void) {
    set_scene();
    multiply(2, 2);
    ++driver.resets;
    multiply(2, 3);
    multiply(2, 4);
    ++driver.resets;
}

DROP_IN_TEST(events_are_not_used_after_their_context_has_gone) {
    const char *report = report_of(reset_the_device);
    CHECK_SAYS(report, " spent 0.25 s ");
    CHECK_SAYS(report, "Not timed, and left out: 2 calls\n");
}

static void use_many_shapes(void) {
    set_scene();
    driver.free_bytes = 0;
    for (int i = 0; i < 2000; ++i) {
        multiply(8 + i / 50, 8 + i % 50);
    }
}

DROP_IN_TEST(shapes_beyond_the_table_still_count) {
    const char *report = report_of(use_many_shapes);
    CHECK_SAYS(report, " spent 125 s in the calls that crossgemm saw, and saved an estimated 875 s.");
    CHECK_SAYS(report, " calls of other shapes: about 8.0 times as fast\n");
}

static void capture(void) {
    set_scene();
    driver.is_capturing = true;
    CHECK(multiply(32, 32) == 0);
    multiply(2, 2);
    driver.is_capturing = false;
    CHECK(driver.events == 0 && scene.vendor_calls == 1);
}

static void run_a_graph_ten_times(void) {
    capture();
    CHECK(driver.nodes == 2);
    for (int i = 0; i < 10; ++i) {
        run_node(0);
        scene.gpu_seconds += 0.125;
        run_node(1);
        scene.gpu_seconds += 1;
    }
}

static void capture_without_a_compiler(void) {
    driver.cannot_compile = true;
    capture();
    CHECK(driver.nodes == 0);
}

DROP_IN_TEST(a_captured_call_counts_each_time_that_it_runs) {
    const char *report = report_of(run_a_graph_ten_times);
    CHECK_SAYS(report, " spent 1.25 s in the calls that crossgemm saw, and saved an estimated 3.75 s.");
    CHECK_SAYS(report, "1.250 s in 10 calls of cublasDgemm_v2");
    CHECK_SAYS(report, "Not timed, and left out however often their graphs ran: 1 captured call\n");
    CHECK_SAYS(report_of(capture_without_a_compiler), "their graphs ran: 2 captured calls\n");
}

static void spend_the_time_elsewhere(void) {
    set_scene();
    multiply(32, 32);
    scene.host_seconds = 1;
}

static void only_multiply(void) {
    spend_the_time_elsewhere();
    scene.host_seconds = 0.5;
}

static void lose_time(void) {
    set_scene();
    driver.free_bytes = 0;
    spy.predicted_gain = OUR_SECONDS / 2;
    multiply(32, 32);
}

DROP_IN_TEST(the_advice_follows_from_the_times) {
    CHECK_SAYS(report_of(spend_the_time_elsewhere), "Advice: Over nine tenths of the time went elsewhere");
    CHECK_SAYS(report_of(lose_time), "32 x 32 x 32: about 0.031 s lost\n");
    CHECK_SAYS(report_of(only_multiply), "Advice: Nothing needs changing");
    CHECK_SAYS(report_of(lose_time),
               "lost an estimated 0.0312 s.\ncrossgemm: Advice: The vendor seems faster");
}

void dgemm_(const char *op_a, const char *op_b, const int *m, const int *n, const int *k, const double *alpha,
            const double *a, const int *lda, const double *b, const int *ldb, const double *beta, double *c,
            const int *ldc);

static void multiply_on_the_host(void) {
    static double arrays[2][8 * 8];
    set_scene();
    spy.clock = driver.clock;
    const int n = 8;
    for (int i = 0; i < 4; ++i) {
        dgemm_("T", "N", &n, &n, &n, &(double){1}, arrays[0], &n, arrays[0], &n, &(double){0}, arrays[1], &n);
    }
    CHECK(driver.events == 0);
}

DROP_IN_TEST(a_cpu_blas_is_timed_by_the_clock) {
    const char *report = report_of(multiply_on_the_host);
    CHECK_SAYS(report, " spent 0.25 s in the calls that crossgemm saw.\n");
    CHECK_SAYS(report, "0.250 s in calls that crossgemm took; the time without it is not known\n");
    CHECK_SAYS(report, "0.250 s in 4 calls of dgemm_, real_f64 TN 8 x 8 x 8: taken\n");
}
