/* The solver routines, which are only timed. */
#include "scene.h"

static int factorise_a_panel(const int64_t slots[SLOTS]) {
    scene.gpu_seconds += 1;
    return 0;
}

static int factorise(const int64_t slots[SLOTS]) {
    call_routine(cusolverDnDgetrf, factorise_a_panel, (const int64_t[SLOTS]){0, 500, 8});
    multiply(2, 2);
    multiply(32, 32);
    return STAND_IN_STATUS;
}

static void factorise_and_multiply(void) {
    set_scene();
    const int64_t junk = (int64_t)7 << 32;
    CHECK(call_routine(cusolverDnDgetrf, factorise, (const int64_t[SLOTS]){0, junk + 500, junk + 400}) ==
          STAND_IN_STATUS);
    multiply(2, 2);
}

DROP_IN_TEST(calls_inside_a_solver_count_once) {
    const char *report = report_of(factorise_and_multiply);
    CHECK_SAYS(report, " spent 1.56 s in the calls that crossgemm saw, and saved an estimated 0.188 s.");
    CHECK_SAYS(report, "Advice: 1.25 s went to solver routines, above all cusolverDnDgetrf.");
    CHECK_SAYS(report, "0.250 s in calls that it left alone");
    CHECK_SAYS(report, "1.250 s in 1 call of cusolverDnDgetrf, real_f64 500 x 400: left alone");
    CHECK(occurrences(report, "of cusolverDnDgetrf") == 1);
}

static void check_arguments_arrive(any_gemm *routine, int count, int type_slot) {
    int64_t slots[SLOTS];
    for (int i = 0; i < SLOTS; ++i) {
        slots[i] = i == type_slot ? 4 : 100 + i;
    }
    CHECK(call_routine(routine, play_vendor, slots) == 0);
    CHECK(memcmp(scene.vendor_slots + 1, slots + 1, (size_t)(count - 1) * sizeof *slots) == 0);
}

static void call_each_form(void) {
    set_scene();
    check_arguments_arrive(cusolverDnZheevjBatched, 12, 0);
    check_arguments_arrive(cusolverDnXgesvdr, 26, 9);
    check_arguments_arrive(rocsolver_dgetrf, 7, 0);
}

DROP_IN_TEST(solver_routines_get_their_arguments) {
    const char *report = report_of(call_each_form);
    CHECK_SAYS(report, "0.250 s in 1 call of cusolverDnZheevjBatched, complex_f64 103 x 103, batch 111:");
    CHECK_SAYS(report, "0.250 s in 1 call of cusolverDnXgesvdr, complex_f32 104 x 105:");
    /* There is no HIP runtime here. */
    CHECK_SAYS(report, "Not timed, and left out: 1 call\n");
    CHECK(*run_scenario(call_each_form, NULL, 0) == '\0');
}
