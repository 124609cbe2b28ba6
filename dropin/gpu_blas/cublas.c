/* cuBLAS's names and enums, as its headers have them in CUDA 12 and 13. */
#include "cublas_shared.h"
#include "export.h"

enum { STATUS_NOT_INITIALIZED = 1, STATUS_EXECUTION_FAILED = 13 };
enum { SIDE_LEFT = 0, SIDE_RIGHT = 1 };
enum { DIAG_NON_UNIT = 0, DIAG_UNIT = 1 };
static route_verdict read_handle(const vendor_call *call, handle_state *state) {
    int pointer_mode;
    int math;
    int multiprocessors = 0;
    if (!get_from_handle(vendor.stream_getter, call, &state->stream) ||
        !get_from_handle("cublasGetPointerMode_v2", call, &pointer_mode) ||
        !get_from_handle("cublasGetMathMode", call, &math)) {
        return BAD_ARGUMENTS;
    }
    get_from_handle("cublasGetSmCountTarget", call, &multiprocessors);
    state->has_device_scalars = pointer_mode == POINTER_MODE_DEVICE;
    return apply_settings(call, math, multiprocessors, state);
}

const vendor_description vendor = {VENDOR_CUBLAS, STATUS_EXECUTION_FAILED, STATUS_NOT_INITIALIZED,
                                   read_handle, "cublasGetStream_v2"};

static gemm_side side_of(int side) {
    return side == SIDE_LEFT ? GEMM_LEFT : side == SIDE_RIGHT ? GEMM_RIGHT : (gemm_side)0;
}

static gemm_diag diag_of(int diag) {
    return diag == DIAG_NON_UNIT ? GEMM_NON_UNIT : diag == DIAG_UNIT ? GEMM_UNIT : (gemm_diag)0;
}

/* SgemmEx and CgemmEx always compute in f32, and their scalars have the type that the name's letter says. */
static void interpret_f32_ex(vendor_call *call) {
    const int scalar_type = call->product.type == GEMM_TYPE_COMPLEX_F32 ? C_32F : R_32F;
    call->ex.compute = COMPUTE_32F;
    call->ex.algorithm = ALGO_DEFAULT;
    interpret_ex(call);
    call->objection = call->ex.c_type == scalar_type ? call->objection : NOT_SERVED;
}

// clang-format off
#define EX_TAIL(X) EXTRA(X, int, compute), EXTRA(X, int, algorithm)
#define F32_EX(X, Int) GEMM_WITH(X, Int, TYPED)
#define EX(X, Int) GEMM_WITH(X, Int, TYPED), EX_TAIL(X)
#define EX_BATCHED(X, Int) GEMM_WITH(X, Int, TYPED), FIELD(X, Int, batch), EX_TAIL(X)
#define EX_STRIDED(X, Int) GEMM_WITH(X, Int, TYPED_STRIDED), FIELD(X, Int, batch), EX_TAIL(X)

#define TYPE_NAMES(start, T)                                                                                 \
    LEVEL_3_NAMES(start, _v2, T, NULL)                                                                       \
    NAME(start##gemmBatched,        GEMM_BATCHED, .type = (T), .batch = POINTER_BATCH)                       \
    NAME(start##gemmStridedBatched, GEMM_STRIDED, .type = (T), .batch = STRIDED_BATCH)                       \
    NAME(start##trsmBatched,        TRSM_BATCHED, .type = (T), .batch = POINTER_BATCH,                       \
         .routine = GEMM_ROUTINE_TRSM)

TYPE_NAMES(cublasS, GEMM_TYPE_F32)
TYPE_NAMES(cublasD, GEMM_TYPE_F64)
TYPE_NAMES(cublasC, GEMM_TYPE_COMPLEX_F32)
TYPE_NAMES(cublasZ, GEMM_TYPE_COMPLEX_F64)
HERMITIAN_NAMES(cublasC, _v2, GEMM_TYPE_COMPLEX_F32)
HERMITIAN_NAMES(cublasZ, _v2, GEMM_TYPE_COMPLEX_F64)

#define COMPLEX_F32_BY_3M .type = GEMM_TYPE_COMPLEX_F32, .is_3m = true
NAME(cublasZgemm3m,               GEMM,         .type = GEMM_TYPE_COMPLEX_F64, .is_3m = true)
NAME(cublasCgemm3m,               GEMM,         COMPLEX_F32_BY_3M)
NAME(cublasCgemm3mBatched,        GEMM_BATCHED, COMPLEX_F32_BY_3M, .batch = POINTER_BATCH)
NAME(cublasCgemm3mStridedBatched, GEMM_STRIDED, COMPLEX_F32_BY_3M, .batch = STRIDED_BATCH)

NAME(cublasSgemmEx,              F32_EX,     .interpret = interpret_f32_ex, .type = GEMM_TYPE_F32)
NAME(cublasCgemmEx,              F32_EX,     .interpret = interpret_f32_ex, .type = GEMM_TYPE_COMPLEX_F32)
NAME(cublasCgemm3mEx,            F32_EX,     .interpret = interpret_f32_ex, COMPLEX_F32_BY_3M)
NAME(cublasGemmEx,               EX,         .interpret = interpret_ex)
NAME(cublasGemmBatchedEx,        EX_BATCHED, .interpret = interpret_ex, .batch = POINTER_BATCH)
NAME(cublasGemmStridedBatchedEx, EX_STRIDED, .interpret = interpret_ex, .batch = STRIDED_BATCH)
