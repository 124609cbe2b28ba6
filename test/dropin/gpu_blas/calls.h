/* Calling a GPU's BLAS by any of its names, on whole numbers, so that every method gives the exact result. */
#ifndef CROSSGEMM_TEST_VENDOR_CALLS_H
#define CROSSGEMM_TEST_VENDOR_CALLS_H

#include "scenario.h"
#include "stand_in.h"

typedef struct {
    bool is_rocblas;
    int (*call)(const char *name, const int64_t slots[SLOTS]);
    void *handle;
    stand_in_handle *stand_in; /* This is the handle too, unless the library is the real one. */
} vendor_blas;

#ifdef TESTS_CUBLAS
#define ANY_MODULE CUBLAS13_MODULE
#else
#define ANY_MODULE ROCBLAS_MODULE
#endif

/* With dlopen's RTLD_GLOBAL or RTLD_LOCAL. */
vendor_blas load_stand_in(const char *module, int scope);

enum { BATCH = 2, ARRAY_SCALARS = 256 };

typedef struct {
    const vendor_blas *blas;
    char name[64];
    const char *layout;
    int64_t slots[SLOTS];
    /* The device has A, B, C, the tables and the scalars in one allocation, which starts as this does. */
    struct call_memory {
        _Alignas(16) double arrays[3][ARRAY_SCALARS];
        double scalars[2][2];
        const void *tables[3][BATCH];
    } host, *device;
    int64_t batch;
    gemm_type type;
    gemm_op ops[2];
    gemm_routine routine;
    bool is_hermitian; /* This is HERKX. */
    gemm_fill uplo;
    gemm_side side;
    gemm_diag diag;
} test_call;

/* It is 5 x 4 x 3, with ops that depend on `variant`. */
void prepare_call(test_call *call, const vendor_blas *blas, const char *name, const char *layout,
                  gemm_type type, int variant);
test_call *prepare_dgemm(test_call *call, const vendor_blas *blas);
void set_slot(test_call *call, char letter, int64_t value);
void use_device_scalars(test_call *call);

/* Each of these makes the call, and releases its memory. */
void check_computed(test_call *call);
void check_passed_on(test_call *call);
int finish_call(test_call *call, struct call_memory *after);

/* Offers a cube, for which the integer path is predicted to have this gain. Nothing is computed. */
bool takes_a_large_call(const vendor_blas *blas, int64_t side, double predicted_gain);
bool takes_a_large_call_of(const vendor_blas *blas, const char *name, int64_t side, double predicted_gain);

/* This is run_scenario, but it skips the test if there is no device. */
const char *run_on_device(void (*scenario)(void), const char *const *variables);

#endif
