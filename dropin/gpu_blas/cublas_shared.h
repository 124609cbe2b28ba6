/* cuBLAS's enums and environment variables, which cuBLASLt and cuSOLVER follow too. */
#ifndef CROSSGEMM_GPU_BLAS_CUBLAS_SHARED_H
#define CROSSGEMM_GPU_BLAS_CUBLAS_SHARED_H

#include "offer.h"

enum { POINTER_MODE_HOST = 0, POINTER_MODE_DEVICE = 1 };
enum { DEFAULT_MATH = 0 };
enum { R_32F = 0, R_64F = 1, R_16F = 2, C_32F = 4, C_64F = 5, R_16BF = 14 };
enum {
    COMPUTE_32F = 68,
    COMPUTE_32F_PEDANTIC = 69,
    COMPUTE_64F = 70,
    COMPUTE_64F_PEDANTIC = 71,
    COMPUTE_32F_FAST_16F = 74,
    COMPUTE_32F_FAST_16BF = 75,
    COMPUTE_32F_FAST_TF32 = 77,
    COMPUTE_32F_EMULATED_16BFX9 = 78,
    COMPUTE_64F_EMULATED_FIXEDPOINT = 79
};
enum {
    ALGO_DEFAULT = -1,
    ALGO_23 = 23,
    ALGO_DEFAULT_TENSOR_OP = 99,
    ALGO_15_TENSOR_OP = 115,
    ALGO_AUTOTUNE = 999
};

gemm_op op_of(int op);
gemm_fill uplo_of(int uplo);
/* Gives a gemm_type, or NOT_SET for a type that is none of ours. */
int type_of(int data_type);

/* Sets the call's type, its objection and its permission for TF32 from the types in `ex`. */
void interpret_ex(vendor_call *call);

/* Completes a state that has its stream. Gives TAKEN unless the math mode, the target for multiprocessors,
 * the environment or the CUDA context is a reason to pass the call on. */
route_verdict apply_settings(const vendor_call *call, int math, int multiprocessors, handle_state *state);

#endif
