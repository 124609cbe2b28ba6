#include "cublas_shared.h"

#include <pthread.h>
#include <stdlib.h>

enum { OP_N = 0, OP_T = 1, OP_C = 2 };
enum { FILL_MODE_LOWER = 0, FILL_MODE_UPPER = 1 };
/* A math mode is DEFAULT_MATH or one of the first three values, combined with any of the last three bits. */
enum {
    TENSOR_OP_MATH = 1,
    PEDANTIC_MATH = 2,
    TF32_TENSOR_OP_MATH = 3,
    BASE_MATH_BITS = 3,
    FP32_EMULATED_MATH = 4,
    FP64_EMULATED_MATH = 8,
    DISALLOW_REDUCED_PRECISION_REDUCTION = 16
};

/* NVIDIA's environment variables, with which the user overrules what the program asks of cuBLAS. Each number
 * is 0, 1, or NOT_SET for any other text. */
typedef struct {
    int tf32, emulates_f32, emulates_f64;
    /* A row's bits must not depend on how many rows there are. Ours do, since the shape chooses the method.
     */
    bool wants_batch_invariance;
} user_switches;

static user_switches switches;

static int read_user_switch(const char *name) {
    const char *value = getenv(name);
    return value == NULL ? NOT_SET : strcmp(value, "0") == 0 ? 0 : strcmp(value, "1") == 0 ? 1 : NOT_SET;
}

static void read_user_switches(void) {
    const char *invariance = getenv("CUBLAS_BATCH_INVARIANCE_FLAGS");
    switches = (user_switches){read_user_switch("NVIDIA_TF32_OVERRIDE"),
                               read_user_switch("CUBLAS_EMULATE_SINGLE_PRECISION"),
                               read_user_switch("CUBLAS_EMULATE_DOUBLE_PRECISION"),
                               invariance != NULL && *invariance != '\0' && strcmp(invariance, "0") != 0};
}

static const user_switches *user(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, read_user_switches);
    return &switches;
}

/* We can predict neither which calls cuBLAS will emulate nor how fast it will then be. So every call
 * that it is allowed to emulate is passed on. */
static route_verdict objection_to_math(int math, gemm_type type) {
    if ((math & ~(BASE_MATH_BITS | FP32_EMULATED_MATH | FP64_EMULATED_MATH |
                  DISALLOW_REDUCED_PRECISION_REDUCTION)) != 0 ||
        user()->wants_batch_invariance) {
        return NOT_SERVED;
    }
    if ((math & BASE_MATH_BITS) == PEDANTIC_MATH) {
        return PEDANTIC;
    }
    const bool emulates_f64 = (math & FP64_EMULATED_MATH) != 0 || user()->emulates_f64 == 1;
    const bool emulates_f32 = (math & FP32_EMULATED_MATH) != 0 || user()->emulates_f32 == 1;
    return (scalar_size(type) == 8 && emulates_f64) || (scalar_size(type) == 4 && emulates_f32) ? EMULATED
                                                                                                : TAKEN;
}

route_verdict apply_settings(const vendor_call *call, int math, int multiprocessors, handle_state *state) {
    const int base = math & BASE_MATH_BITS;
    state->allows_tf32 =
        user()->tf32 != NOT_SET ? user()->tf32 == 1 : base == TENSOR_OP_MATH || base == TF32_TENSOR_OP_MATH;
    route_verdict objection = objection_to_math(math, call->product.type);
    /* The program may keep part of the GPU for other work. Our kernels are planned to fill all of it. */
    if (objection == TAKEN && (multiprocessors > 0 || is_outside_primary_context(state->stream))) {
        objection = SHARE_OF_DEVICE;
    }
    return unless_reproducible(objection);
}

/* A bad option becomes 0. The library refuses that, so the call is passed on for cuBLAS to report. */
gemm_op op_of(int op) {
    return op == OP_N ? GEMM_NO_TRANS : op == OP_T ? GEMM_TRANS : op == OP_C ? GEMM_CONJ_TRANS : (gemm_op)0;
}

gemm_fill uplo_of(int uplo) {
    return uplo == FILL_MODE_LOWER ? GEMM_LOWER : uplo == FILL_MODE_UPPER ? GEMM_UPPER : GEMM_FULL;
}

int type_of(int data_type) {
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
    case R_32F:
        return GEMM_TYPE_F32;
    default:
        return NOT_SET;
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

static route_verdict objection_to_ex(const vendor_call *call) {
    const int a_type = call->ex.a_type;
    const int algorithm = call->ex.algorithm;
    const bool is_16_bit = a_type == R_16F || a_type == R_16BF;
    const bool is_our_type =
        is_16_bit || a_type == R_32F || a_type == C_32F || a_type == R_64F || a_type == C_64F;
    const bool is_known_algorithm = (algorithm >= ALGO_DEFAULT && algorithm <= ALGO_23) ||
                                    (algorithm >= ALGO_DEFAULT_TENSOR_OP && algorithm <= ALGO_15_TENSOR_OP) ||
                                    (algorithm == ALGO_AUTOTUNE && must_reproduce());
    const bool types_match = call->ex.b_type == a_type && call->ex.c_type == (is_16_bit ? R_32F : a_type);
    return is_our_type && types_match && is_known_algorithm ? objection_to_compute(a_type, call->ex.compute)
                                                            : NOT_SERVED;
}

void interpret_ex(vendor_call *call) {
    call->product.type =
        type_of(call->ex.a_type) != NOT_SET ? (gemm_type)type_of(call->ex.a_type) : GEMM_TYPE_F32;
    call->objection = objection_to_ex(call);
    call->permissions.tf32 = call->ex.compute == COMPUTE_32F_FAST_TF32 && user()->tf32 != 0;
}
