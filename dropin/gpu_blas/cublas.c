/* cuBLAS's names and enums, as its headers have them in CUDA 12 and 13. */

#include "cuda_context.h"
#include "offer.h"

#include <pthread.h>
#include <stdlib.h>

enum { STATUS_NOT_INITIALIZED = 1, STATUS_EXECUTION_FAILED = 13 };
enum { OP_N = 0, OP_T = 1, OP_C = 2 };
enum { FILL_MODE_LOWER = 0, FILL_MODE_UPPER = 1 };
enum { SIDE_LEFT = 0, SIDE_RIGHT = 1 };
enum { DIAG_NON_UNIT = 0, DIAG_UNIT = 1 };
enum { POINTER_MODE_DEVICE = 1 };
/* A math mode is one of the first four, and any of the bits after them. */
enum {
    DEFAULT_MATH = 0,
    TENSOR_OP_MATH = 1,
    PEDANTIC_MATH = 2,
    TF32_TENSOR_OP_MATH = 3,
    BASE_MATH_BITS = 3,
    FP32_EMULATED_MATH = 4,
    FP64_EMULATED_MATH = 8,
    DISALLOW_REDUCED_PRECISION_REDUCTION = 16
};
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

/* With these variables the user overrules what the program asks of NVIDIA's libraries. Each is 0, 1, or, if
 * it is anything else, NOT_SET. */
typedef struct {
    int tf32, emulates_f32, emulates_f64;
} user_switches;

static user_switches switches;

static int read_user_switch(const char *name) {
    const char *value = getenv(name);
    return value == NULL ? NOT_SET : strcmp(value, "0") == 0 ? 0 : strcmp(value, "1") == 0 ? 1 : NOT_SET;
}

static void read_user_switches(void) {
    switches = (user_switches){read_user_switch("NVIDIA_TF32_OVERRIDE"),
                               read_user_switch("CUBLAS_EMULATE_SINGLE_PRECISION"),
                               read_user_switch("CUBLAS_EMULATE_DOUBLE_PRECISION")};
}

static const user_switches *user(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, read_user_switches);
    return &switches;
}

/* We can predict neither which calls cuBLAS will emulate nor how fast it will then be. So it keeps every call
 * that it is allowed to emulate. */
static route_verdict objection_to_math(int math, gemm_type type) {
    if ((math & ~(BASE_MATH_BITS | FP32_EMULATED_MATH | FP64_EMULATED_MATH |
                  DISALLOW_REDUCED_PRECISION_REDUCTION)) != 0) {
        return NOT_SERVED;
    }
    const bool may_emulate =
        is_f64(type) ? (math & FP64_EMULATED_MATH) != 0 || user()->emulates_f64 == 1
                     : is_f32(type) && ((math & FP32_EMULATED_MATH) != 0 || user()->emulates_f32 == 1);
    return (math & BASE_MATH_BITS) == PEDANTIC_MATH ? PEDANTIC : may_emulate ? EMULATED : TAKEN;
}

/* Our kernels are planned for the whole device, and would not leave the rest of it to the program. */
static bool has_only_a_share(const vendor_call *call, void *stream) {
    int multiprocessors = 0;
    return (get_from_handle("cublasGetSmCountTarget", call, &multiprocessors) && multiprocessors > 0) ||
           is_outside_primary_context(stream);
}

static route_verdict read_handle(const vendor_call *call, handle_state *state) {
    int pointer_mode;
    int math;
    if (!get_from_handle(vendor.stream_getter, call, &state->stream) ||
        !get_from_handle("cublasGetPointerMode_v2", call, &pointer_mode) ||
        !get_from_handle("cublasGetMathMode", call, &math)) {
        return BAD_ARGUMENTS;
    }
    const int base = math & BASE_MATH_BITS;
    state->has_device_scalars = pointer_mode == POINTER_MODE_DEVICE;
    state->allows_tf32 =
        user()->tf32 != NOT_SET ? user()->tf32 == 1 : base == TENSOR_OP_MATH || base == TF32_TENSOR_OP_MATH;
    const route_verdict objection = objection_to_math(math, call->product.type);
    return unless_reproducible(objection == TAKEN && has_only_a_share(call, state->stream) ? SHARE_OF_DEVICE
                                                                                           : objection);
}

const vendor_description vendor = {RIVAL_CUBLAS, STATUS_EXECUTION_FAILED, STATUS_NOT_INITIALIZED, read_handle,
                                   "cublasGetStream_v2"};

/* The library refuses an option of 0, and then cuBLAS judges the call. */
static gemm_op op_of(int op) {
    return op == OP_N ? GEMM_NO_TRANS : op == OP_T ? GEMM_TRANS : op == OP_C ? GEMM_CONJ_TRANS : (gemm_op)0;
}

static gemm_fill uplo_of(int uplo) {
    return uplo == FILL_MODE_LOWER ? GEMM_LOWER : uplo == FILL_MODE_UPPER ? GEMM_UPPER : GEMM_FULL;
}

static gemm_side side_of(int side) {
    return side == SIDE_LEFT ? GEMM_LEFT : side == SIDE_RIGHT ? GEMM_RIGHT : (gemm_side)0;
}

static gemm_diag diag_of(int diag) {
    return diag == DIAG_NON_UNIT ? GEMM_NON_UNIT : diag == DIAG_UNIT ? GEMM_UNIT : (gemm_diag)0;
}

static gemm_type type_of(int data_type) {
    switch (data_type) {
    case C_64F:
        return GEMM_TYPE_COMPLEX_F64;
    case C_32F:
        return GEMM_TYPE_COMPLEX_F32;
    case R_64F:
        return GEMM_TYPE_F64;
    case R_16F:
        return GEMM_TYPE_F16;
    case R_16BF:
        return GEMM_TYPE_BF16;
    default:
        return GEMM_TYPE_F32;
    }
}

static route_verdict objection_to_compute(int a_type, int compute) {
    const bool is_f64 = a_type == R_64F || a_type == C_64F;
    const bool is_f32 = a_type == R_32F || a_type == C_32F;
    if (compute == (is_f64 ? COMPUTE_64F : COMPUTE_32F) || (is_f32 && compute == COMPUTE_32F_FAST_TF32)) {
        return TAKEN;
    }
    if (compute == (is_f64 ? COMPUTE_64F_PEDANTIC : COMPUTE_32F_PEDANTIC)) {
        return unless_reproducible(PEDANTIC);
    }
    if (compute == (is_f64 ? COMPUTE_64F_EMULATED_FIXEDPOINT : COMPUTE_32F_EMULATED_16BFX9)) {
        return unless_reproducible(EMULATED);
    }
    const bool asks_for_16_bits =
        !is_f64 && (compute == COMPUTE_32F_FAST_16F || compute == COMPUTE_32F_FAST_16BF);
    return asks_for_16_bits ? unless_reproducible(NOT_SERVED) : NOT_SERVED;
}

static route_verdict objection_to(int a_type, int b_type, int c_type, int compute, int algorithm) {
    const bool is_16_bit = a_type == R_16F || a_type == R_16BF;
    const bool is_our_type =
        is_16_bit || a_type == R_32F || a_type == C_32F || a_type == R_64F || a_type == C_64F;
    const bool is_known_algorithm = (algorithm >= ALGO_DEFAULT && algorithm <= ALGO_23) ||
                                    (algorithm >= ALGO_DEFAULT_TENSOR_OP && algorithm <= ALGO_15_TENSOR_OP) ||
                                    (algorithm == ALGO_AUTOTUNE && must_reproduce());
    return is_our_type && b_type == a_type && c_type == (is_16_bit ? R_32F : a_type) && is_known_algorithm
               ? objection_to_compute(a_type, compute)
               : NOT_SERVED;
}

#define EXPORT_TYPE(letter, type)                                                                            \
    BOTH_WIDTHS(EXPORT_SINGLE, cublas##letter##gemm_v2, type, false)                                         \
    BOTH_WIDTHS(EXPORT_TABLES, cublas##letter##gemmBatched, type, false)                                     \
    BOTH_WIDTHS(EXPORT_STRIDED, cublas##letter##gemmStridedBatched, type, false)                             \
    EXPORT_ROUTINES(cublas##letter, _v2, type, TAKEN)

EXPORT_TYPE(S, GEMM_TYPE_F32)
EXPORT_TYPE(D, GEMM_TYPE_F64)
EXPORT_TYPE(C, GEMM_TYPE_COMPLEX_F32)
EXPORT_TYPE(Z, GEMM_TYPE_COMPLEX_F64)
EXPORT_HERMITIAN(cublasC, _v2, GEMM_TYPE_COMPLEX_F32)
EXPORT_HERMITIAN(cublasZ, _v2, GEMM_TYPE_COMPLEX_F64)

BOTH_WIDTHS(EXPORT_SINGLE, cublasCgemm3m, GEMM_TYPE_COMPLEX_F32, true)
BOTH_WIDTHS(EXPORT_SINGLE, cublasZgemm3m, GEMM_TYPE_COMPLEX_F64, true)
BOTH_WIDTHS(EXPORT_TABLES, cublasCgemm3mBatched, GEMM_TYPE_COMPLEX_F32, true)
BOTH_WIDTHS(EXPORT_STRIDED, cublasCgemm3mStridedBatched, GEMM_TYPE_COMPLEX_F32, true)

#define EX_ARRAYS(Int)                                                                                       \
    const void *a, int a_type, Int lda, const void *b, int b_type, Int ldb, const void *beta, void *c,       \
        int c_type, Int ldc
#define EX_ARRAY_ARGUMENTS a, a_type, lda, b, b_type, ldb, beta, c, c_type, ldc
#define EX_OPTIONS                                                                                           \
    .objection = objection_to(a_type, b_type, c_type, compute, algorithm),                                   \
    .leave.tf32 = compute == COMPUTE_32F_FAST_TF32 && user()->tf32 != 0

/* These compute in f32, and their scalars have the type `result`. */
#define EXPORT_F32_EX(name, Int, result, is_3m)                                                              \
    EXPORT(name, (HEAD(Int), EX_ARRAYS(Int)), (HEAD_ARGUMENTS, EX_ARRAY_ARGUMENTS),                          \
           SINGLE_PRODUCT(type_of(a_type)), .leave.three_products = (is_3m),                                 \
           .objection = c_type == (result) ? objection_to(a_type, b_type, c_type, COMPUTE_32F, ALGO_DEFAULT) \
                                           : NOT_SERVED)

BOTH_WIDTHS(EXPORT_F32_EX, cublasSgemmEx, R_32F, false)
BOTH_WIDTHS(EXPORT_F32_EX, cublasCgemmEx, C_32F, false)
BOTH_WIDTHS(EXPORT_F32_EX, cublasCgemm3mEx, C_32F, true)

#define EXPORT_EX(Int, width)                                                                                \
    EXPORT(cublasGemmEx##width, (HEAD(Int), EX_ARRAYS(Int), int compute, int algorithm),                     \
           (HEAD_ARGUMENTS, EX_ARRAY_ARGUMENTS, compute, algorithm), SINGLE_PRODUCT(type_of(a_type)),        \
           EX_OPTIONS)                                                                                       \
    EXPORT(cublasGemmBatchedEx##width, (HEAD(Int), EX_ARRAYS(Int), Int batch, int compute, int algorithm),   \
           (HEAD_ARGUMENTS, EX_ARRAY_ARGUMENTS, batch, compute, algorithm), TABLE_PRODUCT(type_of(a_type)),  \
           EX_OPTIONS)                                                                                       \
    EXPORT(cublasGemmStridedBatchedEx##width,                                                                \
           (HEAD(Int), const void *a, int a_type, Int lda, int64_t stride_a, const void *b, int b_type,      \
            Int ldb, int64_t stride_b, const void *beta, void *c, int c_type, Int ldc, int64_t stride_c,     \
            Int batch, int compute, int algorithm),                                                          \
           (HEAD_ARGUMENTS, a, a_type, lda, stride_a, b, b_type, ldb, stride_b, beta, c, c_type, ldc,        \
            stride_c, batch, compute, algorithm),                                                            \
           STRIDED_PRODUCT(type_of(a_type)), EX_OPTIONS)

EXPORT_EX(int32_t, )
EXPORT_EX(int64_t, _64)
