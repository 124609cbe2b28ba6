/* What cublas.c shares with cublas_lt.c, since cuBLASLt uses cuBLAS's enums and environment variables. */
#ifndef CROSSGEMM_GPU_BLAS_CUBLAS_SHARED_H
#define CROSSGEMM_GPU_BLAS_CUBLAS_SHARED_H

#include "offer.h"

enum { POINTER_MODE_HOST = 0, POINTER_MODE_DEVICE = 1 };
enum { DEFAULT_MATH = 0 };
enum { R_32F = 0, R_64F = 1, R_16F = 2, C_32F = 4, C_64F = 5, R_16BF = 14 };

gemm_op op_of(int op);

/* Sets the call's type, its objection and its permission for TF32 from the types in `ex`. */
void interpret_ex(vendor_call *call);

/* Completes a state that has its stream. Gives TAKEN unless the math mode, the target for multiprocessors,
 * the environment or the CUDA context is a reason to pass the call on. */
route_verdict apply_settings(const vendor_call *call, int math, int multiprocessors, handle_state *state);

#endif
