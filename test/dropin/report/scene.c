#include "scene.h"

scene_state scene;

static double host_clock(void) {
    return scene.host_seconds;
}

static double gpu_clock(void) {
    return scene.gpu_seconds + OUR_SECONDS * spy.calls;
}

void set_scene(void) {
    CHECK_OK(gemm_malloc(NULL, (void **)&scene.arrays, sizeof(double[3][LD][LD])));
    spy.idle = true;
    spy.predicted_gain = ESTIMATE;
    spy.clock = host_clock;
    driver.clock = gpu_clock;
    driver.free_bytes = 1 << 30;
}

int play_vendor(const int64_t slots[SLOTS]) {
    static int our_calls;
    static int in_a_row;
    in_a_row = our_calls == spy.calls ? in_a_row + 1 : 1;
    our_calls = spy.calls;
    if (scene.runs_before_slowing > 0 && in_a_row > scene.runs_before_slowing) {
        scene.gpu_seconds += VENDOR_SECONDS;
    }
    ++scene.vendor_calls;
    memcpy(scene.vendor_slots, slots, sizeof scene.vendor_slots);
    scene.gpu_seconds += VENDOR_SECONDS + scene.loading_seconds;
    scene.host_seconds += scene.loading_seconds;
    scene.loading_seconds = 0;
    return scene.vendor_status;
}

#define ARGUMENT(index) all[index]

int call_routine(any_gemm *routine, routine_body *body, const int64_t slots[SLOTS]) {
    int64_t all[SLOTS];
    memcpy(all, slots, sizeof all);
    all[0] = (intptr_t)body;
    return routine(ALL_SLOTS(ARGUMENT));
}

static const double one = 1;

double *output(void) {
    return scene.arrays + (ptrdiff_t)2 * LD * LD;
}

int multiply(int64_t side, int64_t k) {
    const intptr_t a = (intptr_t)scene.arrays;
    const intptr_t b = (intptr_t)(scene.arrays + (ptrdiff_t)LD * LD);
    return call_routine(cublasDgemm_v2, play_vendor,
                        (const int64_t[SLOTS]){0, 0, 1, side, side, k, (intptr_t)&one, a, LD, b, LD,
                                               (intptr_t)&one, (intptr_t)output(), LD});
}

int solve(int64_t side, int64_t columns) {
    return call_routine(cublasDtrsm_v2, play_vendor,
                        (const int64_t[SLOTS]){0, 0, 0, 0, 0, side, columns, (intptr_t)&one,
                                               (intptr_t)scene.arrays, LD, (intptr_t)output(), LD});
}

const char *report_of(void (*scenario)(void)) {
    return run_scenario(scenario, WITH(REPORT, "CROSSGEMM_MIN_SIZE", "8"), 0);
}
