/* rocBLAS's names and enums, as its headers have them in ROCm 6. hipBLAS calls these names too. */
#include "offer.h"

enum { STATUS_INVALID_HANDLE = 1, STATUS_INTERNAL_ERROR = 6 };
enum { POINTER_MODE_DEVICE = 1 };
enum { XF32_XDL_MATH_OP = 1 };
enum { F16_R = 150, F32_R = 151, F64_R = 152, F32_C = 154, F64_C = 155, BF16_R = 168 };
enum { ALGO_STANDARD = 0, ALGO_SOLUTION_INDEX = 1 };
enum { FLAGS_USE_CU_EFFICIENCY = 2 };

static route_verdict read_handle(const vendor_call *call, handle_state *state) {
    int pointer_mode;
    int math = 0;
    any_function *is_size_query = find_in_vendor("rocblas_is_device_memory_size_query", call->site);
    if (!get_from_handle(vendor.stream_getter, call, &state->stream) ||
        !get_from_handle("rocblas_get_pointer_mode", call, &pointer_mode)) {
        return BAD_ARGUMENTS;
    }
    /* ROCm 5 has no math modes. */
    get_from_handle("rocblas_get_math_mode", call, &math);
    state->has_device_scalars = pointer_mode == POINTER_MODE_DEVICE;
    state->allows_tf32 = math == XF32_XDL_MATH_OP;
    return is_size_query != NULL && ((bool (*)(void *))is_size_query)(call->handle) ? SIZE_QUERY : TAKEN;
}

const vendor_description vendor = {RIVAL_ROCBLAS, STATUS_INTERNAL_ERROR, STATUS_INVALID_HANDLE, read_handle,
                                   "rocblas_get_stream"};

/* The values are CBLAS's. The library refuses an op of 0, and then rocBLAS judges the call. */
static gemm_op op_of(int op) {
    return op >= GEMM_NO_TRANS && op <= GEMM_CONJ_TRANS ? (gemm_op)op : (gemm_op)0;
}

static gemm_fill uplo_of(int uplo) {
    return (gemm_fill)uplo;
}

static gemm_side side_of(int side) {
    return (gemm_side)side;
}

static gemm_diag diag_of(int diag) {
    return (gemm_diag)diag;
}

/* ROCm 5 has another name for the out-of-place trmm, and under this one takes no C. */
static route_verdict objection_to_trmm(const void *site) {
    return find_in_vendor("rocblas_dtrmm_outofplace", site) != NULL ? NOT_SERVED : TAKEN;
}

static gemm_type type_of(int data_type) {
    return data_type == F64_C    ? GEMM_TYPE_COMPLEX_F64
           : data_type == F32_C  ? GEMM_TYPE_COMPLEX_F32
           : data_type == F64_R  ? GEMM_TYPE_F64
           : data_type == F16_R  ? GEMM_TYPE_F16
           : data_type == BF16_R ? GEMM_TYPE_BF16
                                 : GEMM_TYPE_F32;
}

/* The type that a product of `a_type` is computed and stored in, or 0 if it is none of ours. */
static int result_of(int a_type) {
    return a_type == F16_R || a_type == BF16_R                                        ? F32_R
           : a_type == F32_R || a_type == F64_R || a_type == F32_C || a_type == F64_C ? a_type
                                                                                      : 0;
}

static route_verdict objection_to_algorithm(int algorithm) {
    return algorithm == ALGO_STANDARD         ? TAKEN
           : algorithm == ALGO_SOLUTION_INDEX ? unless_reproducible(NOT_SERVED)
                                              : NOT_SERVED;
}

/* GEMMT is one triangle of a product. rocBLAS judges a call that names no triangle. */
#define TRIANGLE_HEAD(Int) void *handle, int uplo, int transa, int transb, Int n, Int k, const void *alpha
#define TRIANGLE_HEAD_ARGUMENTS handle, uplo, transa, transb, n, k, alpha
#define TRIANGLE(...)                                                                                        \
    GENERAL_PRODUCT(__VA_ARGS__, .m = n, .fill = uplo_of(uplo)),                                             \
        .objection = uplo == GEMM_FULL ? BAD_ARGUMENTS : TAKEN
#define EXPORT_TRIANGLES(Int, start, width, type)                                                            \
    EXPORT(start##gemmt##width,                                                                              \
           (TRIANGLE_HEAD(Int), const void *a, Int lda, const void *b, Int ldb, const void *beta, void *c,   \
            Int ldc),                                                                                        \
           (TRIANGLE_HEAD_ARGUMENTS, a, lda, b, ldb, beta, c, ldc), TRIANGLE(type, 0, 1, 0, 0, 0))           \
    EXPORT(start##gemmt_batched##width,                                                                      \
           (TRIANGLE_HEAD(Int), const void *a, Int lda, const void *b, Int ldb, const void *beta, void *c,   \
            Int ldc, Int batch),                                                                             \
           (TRIANGLE_HEAD_ARGUMENTS, a, lda, b, ldb, beta, c, ldc, batch),                                   \
           TRIANGLE(type, GEMM_POINTER_TABLES, batch, 0, 0, 0))                                              \
    EXPORT(start##gemmt_strided_batched##width,                                                              \
           (TRIANGLE_HEAD(Int), const void *a, Int lda, int64_t stride_a, const void *b, Int ldb,            \
            int64_t stride_b, const void *beta, void *c, Int ldc, int64_t stride_c, Int batch),              \
           (TRIANGLE_HEAD_ARGUMENTS, a, lda, stride_a, b, ldb, stride_b, beta, c, ldc, stride_c, batch),     \
           TRIANGLE(type, 0, batch, stride_a, stride_b, stride_c))

#define EXPORT_TYPE(letter, type)                                                                            \
    EXPORT_TRIANGLES(int32_t, rocblas_##letter, , type)                                                      \
    EXPORT_TRIANGLES(int64_t, rocblas_##letter, _64, type)                                                   \
    BOTH_WIDTHS(EXPORT_SINGLE, rocblas_##letter##gemm, type, false)                                          \
    BOTH_WIDTHS(EXPORT_TABLES, rocblas_##letter##gemm_batched, type, false)                                  \
    BOTH_WIDTHS(EXPORT_STRIDED, rocblas_##letter##gemm_strided_batched, type, false)                         \
    EXPORT_ROUTINES(rocblas_##letter, , type, objection_to_trmm(site))

EXPORT_TYPE(s, GEMM_TYPE_F32)
EXPORT_TYPE(d, GEMM_TYPE_F64)
EXPORT_TYPE(c, GEMM_TYPE_COMPLEX_F32)
EXPORT_TYPE(z, GEMM_TYPE_COMPLEX_F64)
EXPORT_HERMITIAN(rocblas_c, , GEMM_TYPE_COMPLEX_F32)
EXPORT_HERMITIAN(rocblas_z, , GEMM_TYPE_COMPLEX_F64)

/* The result goes to D, so only a call whose D is its C is a product of ours. */
#define EX_OBJECTION(has_same_stride)                                                                        \
    .objection = result_of(a_type) != 0 && b_type == a_type && c_type == result_of(a_type) &&                \
                         d_type == c_type && compute == c_type && d == c && ldd == ldc &&                    \
                         (has_same_stride) && (flags & ~(uint32_t)FLAGS_USE_CU_EFFICIENCY) == 0              \
                     ? objection_to_algorithm(algorithm)                                                     \
                     : NOT_SERVED
#define EX_ARRAYS(Int)                                                                                       \
    const void *a, int a_type, Int lda, const void *b, int b_type, Int ldb, const void *beta, void *c,       \
        int c_type, Int ldc, void *d, int d_type, Int ldd
#define EX_ARRAY_ARGUMENTS a, a_type, lda, b, b_type, ldb, beta, c, c_type, ldc, d, d_type, ldd
#define EX_TAIL int compute, int algorithm, int32_t solution, uint32_t flags
#define EX_TAIL_ARGUMENTS compute, algorithm, solution, flags

#define EXPORT_EX(Int, width)                                                                                \
    EXPORT(rocblas_gemm_ex##width, (HEAD(Int), EX_ARRAYS(Int), EX_TAIL),                                     \
           (HEAD_ARGUMENTS, EX_ARRAY_ARGUMENTS, EX_TAIL_ARGUMENTS), SINGLE_PRODUCT(type_of(a_type)),         \
           EX_OBJECTION(true))                                                                               \
    EXPORT(rocblas_gemm_batched_ex##width, (HEAD(Int), EX_ARRAYS(Int), Int batch, EX_TAIL),                  \
           (HEAD_ARGUMENTS, EX_ARRAY_ARGUMENTS, batch, EX_TAIL_ARGUMENTS), TABLE_PRODUCT(type_of(a_type)),   \
           EX_OBJECTION(true))                                                                               \
    EXPORT(rocblas_gemm_strided_batched_ex##width,                                                           \
           (HEAD(Int), const void *a, int a_type, Int lda, int64_t stride_a, const void *b, int b_type,      \
            Int ldb, int64_t stride_b, const void *beta, void *c, int c_type, Int ldc, int64_t stride_c,     \
            void *d, int d_type, Int ldd, int64_t stride_d, Int batch, EX_TAIL),                             \
           (HEAD_ARGUMENTS, a, a_type, lda, stride_a, b, b_type, ldb, stride_b, beta, c, c_type, ldc,        \
            stride_c, d, d_type, ldd, stride_d, batch, EX_TAIL_ARGUMENTS),                                   \
           STRIDED_PRODUCT(type_of(a_type)), EX_OBJECTION(stride_d == stride_c))

EXPORT_EX(int32_t, )
EXPORT_EX(int64_t, _64)
