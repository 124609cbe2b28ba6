/* The drop-in reads its settings once and reports at exit, so each scenario is a process of its own. */
#ifndef CROSSGEMM_TEST_SCENARIO_H
#define CROSSGEMM_TEST_SCENARIO_H

#include "blas.h"
#include "harness.h"
#include "stand_in.h"

/* The tests' own process must never start the runtime, or its children could not. */
#define DROP_IN_TEST(name) LABELLED_TEST(name, "host")

/* Names and values in turn. */
#define WITH(...) ((const char *const[]){__VA_ARGS__, NULL})

/* Returns what the process wrote to stderr. */
const char *run_scenario(void (*scenario)(void), const char *const *variables, int expected_status);
void require_device(void);
int occurrences(const char *text, const char *part);
#define CHECK_SAYS(text, part)                                                                               \
    CHECK_THAT(occurrences(text, part) == 1, "expected one \"%s\" in:\n%s", part, text)

/* With dlopen's RTLD_GLOBAL or RTLD_LOCAL. */
stand_in_state *load_next_blas(int scope);

/* Small whole numbers, so that every method gives the exact result. The letters are transa and transb. */
void check_blas_product(blas_interface interface, blas_routine routine, gemm_order order, const char *letters,
                        blas_int m, blas_int n, blas_int k, double beta);
/* Goes through the exported name. */
void call_blas(const blas_call *call, const char *letters);

/* The drop-in's calls into the library pass through here. */
typedef struct {
    bool has_no_gpu;
    int pretended_devices; /* all of which are device 0 underneath */
    int chosen_device;
    gemm_math math;
    size_t workspace_limit;
    /* These apply to real f64 products. */
    atomic_int calls;
    bool idle;
    gemm_status failure;
    bool spoils_c; /* before it fails */
} library_spy;
extern library_spy spy;

#endif
