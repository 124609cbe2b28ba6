/* A machine on which every time is known. The host's clock and the GPU's move only as the tests say. */
#ifndef CROSSGEMM_TEST_REPORT_SCENE_H
#define CROSSGEMM_TEST_REPORT_SCENE_H

#include "driver.h"
#include "scenario.h"
#include "solver.h"

/* The times are powers of two apart, so that their sums are exact. */
#define OUR_SECONDS 0.0625
#define VENDOR_SECONDS 0.25
/* The library's estimate of the vendor's time, which is twice too much. */
#define ESTIMATE 0.5

typedef struct {
    double host_seconds,
        gpu_seconds;         /* The GPU's clock also counts OUR_SECONDS for each call that is taken. */
    double loading_seconds;  /* The vendor's next call takes this much longer on both clocks. */
    int runs_before_slowing; /* Unless this is 0, the vendor's later calls in a row take twice as long. */
    int vendor_calls, vendor_status;
    int64_t vendor_slots[SLOTS]; /* The arguments of its last call. */
    double *arrays;
} scene_state;

extern scene_state scene;

/* Each scenario starts with this. Products are counted, and not computed. */
void set_scene(void);
int call_routine(any_gemm *routine, routine_body *body, const int64_t slots[SLOTS]);
int play_vendor(const int64_t slots[SLOTS]);

enum { LD = 64, GEMM_C_SLOT = 12 };
/* These give the call's status. No size may exceed LD. */
int multiply(int64_t side, int64_t k);
int solve(int64_t side, int64_t columns);
double *output(void);

/* Gives the report of a scenario in which calls with sides of 8 or more are taken. */
const char *report_of(void (*scenario)(void));

#endif
