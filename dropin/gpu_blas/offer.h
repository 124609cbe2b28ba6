/* The path of one call of a GPU's BLAS. cublas.c and rocblas.c each describe their vendor, and export its
 * names. */
#ifndef CROSSGEMM_VENDOR_OFFER_H
#define CROSSGEMM_VENDOR_OFFER_H

#include "contexts.h"
#include "shared/product.h"
#include "shared/symbols.h"

typedef struct {
    void *handle;
    const void *site;     /* This is the return address. */
    gemm_product product; /* Its batch is the caller's, even if that is 0. */
    route_leave leave;
    route_verdict objection; /* This is TAKEN if the arguments raise none. */
} vendor_call;

/* The handle's settings. */
typedef struct {
    void *stream;
    bool has_device_scalars, allows_tf32;
} handle_state;

typedef struct {
    route_rival rival;
    int failed_status, missing_status;
    /* This gives TAKEN unless the handle's settings raise an objection to the call. */
    route_verdict (*read_handle)(const vendor_call *call, handle_state *state);
    /* Every release of the vendor's library has this getter. */
    const char *stream_getter;
} vendor_description;

extern const vendor_description vendor;

/* Gives false if the call is for `function`, the vendor's own, and otherwise the call's status. */
bool offer_call(vendor_routine *routine, any_function *function, vendor_call *call, int *status);

/* Gives an objection to how a call asks to be computed, which the user's wish for reproducible bits
 * overrules. */
route_verdict unless_reproducible(route_verdict objection);

/* Gives a function of the vendor's library that a caller at `site` uses, or NULL. */
any_function *find_in_vendor(const char *name, const void *site);
/* Calls one of that library's getters on the call's handle, and gives false if that fails. */
bool get_from_handle(const char *getter, const vendor_call *call, void *value);

/* Gives the first of a rank-2k update's two products, which is all that SYRKX and HERKX compute. */
gemm_product update_as_product(gemm_product update);

/* Exports a symbol. The last arguments initialise its vendor_call, from its parameters. */
#define EXPORT(symbol, parameters, arguments, ...)                                                           \
    GEMM_API int symbol parameters;                                                                          \
    int symbol parameters {                                                                                  \
        static vendor_routine routine = {.tally.name = #symbol};                                             \
        const void *site = __builtin_return_address(0);                                                      \
        any_function *function = find_hidden(routine.tally.name, site);                                      \
        vendor_call call = {.handle = handle, .site = site, __VA_ARGS__};                                    \
        int status;                                                                                          \
        return offer_call(&routine, function, &call, &status) ? status                                       \
                                                              : ((__typeof__(symbol) *)function)arguments;   \
    }

#define PRODUCT(product_type, product_flags, product_batch, a_stride, b_stride, c_stride)                    \
    GENERAL_PRODUCT(product_type, product_flags, product_batch, a_stride, b_stride, c_stride, .m = m)
#define GENERAL_PRODUCT(product_type, product_flags, product_batch, a_stride, b_stride, c_stride, ...)       \
    .product = {__VA_ARGS__,                                                                                 \
                .size = sizeof(gemm_product),                                                                \
                .type = (product_type),                                                                      \
                .order = GEMM_COL_MAJOR,                                                                     \
                .op_a = op_of(transa),                                                                       \
                .op_b = op_of(transb),                                                                       \
                .flags = (product_flags),                                                                    \
                .n = n,                                                                                      \
                .k = k,                                                                                      \
                .alpha = alpha,                                                                              \
                .a = a,                                                                                      \
                .lda = lda,                                                                                  \
                .stride_a = (a_stride),                                                                      \
                .b = b,                                                                                      \
                .ldb = ldb,                                                                                  \
                .stride_b = (b_stride),                                                                      \
                .beta = beta,                                                                                \
                .c = c,                                                                                      \
                .ldc = ldc,                                                                                  \
                .stride_c = (c_stride),                                                                      \
                .batch = (product_batch)}
#define SINGLE_PRODUCT(type) PRODUCT(type, 0, 1, 0, 0, 0)
#define TABLE_PRODUCT(type) PRODUCT(type, GEMM_POINTER_TABLES, batch, 0, 0, 0)
#define STRIDED_PRODUCT(type) PRODUCT(type, 0, batch, stride_a, stride_b, stride_c)

#define HEAD(Int) void *handle, int transa, int transb, Int m, Int n, Int k, const void *alpha
#define HEAD_ARGUMENTS handle, transa, transb, m, n, k, alpha

/* Both vendors' typed calls have these parameters. */
#define EXPORT_SINGLE(name, Int, type, is_3m)                                                                \
    EXPORT(name,                                                                                             \
           (HEAD(Int), const void *a, Int lda, const void *b, Int ldb, const void *beta, void *c, Int ldc),  \
           (HEAD_ARGUMENTS, a, lda, b, ldb, beta, c, ldc), SINGLE_PRODUCT(type),                             \
           .leave.three_products = (is_3m))
#define EXPORT_TABLES(name, Int, type, is_3m)                                                                \
    EXPORT(name,                                                                                             \
           (HEAD(Int), const void *a, Int lda, const void *b, Int ldb, const void *beta, void *c, Int ldc,   \
            Int batch),                                                                                      \
           (HEAD_ARGUMENTS, a, lda, b, ldb, beta, c, ldc, batch), TABLE_PRODUCT(type),                       \
           .leave.three_products = (is_3m))
#define EXPORT_STRIDED(name, Int, type, is_3m)                                                               \
    EXPORT(name,                                                                                             \
           (HEAD(Int), const void *a, Int lda, int64_t stride_a, const void *b, Int ldb, int64_t stride_b,   \
            const void *beta, void *c, Int ldc, int64_t stride_c, Int batch),                                \
           (HEAD_ARGUMENTS, a, lda, stride_a, b, ldb, stride_b, beta, c, ldc, stride_c, batch),              \
           STRIDED_PRODUCT(type), .leave.three_products = (is_3m))

#define ROUTINE(...) .product = ROUTINE_CALL(__VA_ARGS__)
#define UPDATE_AS_PRODUCT(...) .product = update_as_product(ROUTINE_CALL(__VA_ARGS__))
#define ROUTINE_CALL(its_type, its_routine, ...)                                                             \
    with_all_sizes((gemm_product){.size = sizeof(gemm_product),                                              \
                                  .type = (its_type),                                                        \
                                  .routine = GEMM_ROUTINE_##its_routine,                                     \
                                  .order = GEMM_COL_MAJOR,                                                   \
                                  .uplo = uplo_of(uplo),                                                     \
                                  .n = n,                                                                    \
                                  .alpha = alpha,                                                            \
                                  .a = a,                                                                    \
                                  .lda = lda,                                                                \
                                  .batch = 1,                                                                \
                                  __VA_ARGS__})
#define UPDATE_HEAD(Int)                                                                                     \
    void *handle, int uplo, int trans, Int n, Int k, const void *alpha, const void *a, Int lda
#define TRIANGULAR_HEAD(Int)                                                                                 \
    void *handle, int side, int uplo, int trans, int diag, Int m, Int n, const void *alpha, const void *a,   \
        Int lda, void *b, Int ldb
#define TRIANGULAR_FIELDS                                                                                    \
    .side = side_of(side), .op_a = op_of(trans), .diag = diag_of(diag), .m = m, .b = b, .ldb = ldb

#define EXPORT_RANK_K(name, Int, type, routine)                                                              \
    EXPORT(name, (UPDATE_HEAD(Int), const void *beta, void *c, Int ldc),                                     \
           (handle, uplo, trans, n, k, alpha, a, lda, beta, c, ldc),                                         \
           ROUTINE(type, routine, .op_a = op_of(trans), .k = k, .beta = beta, .c = c, .ldc = ldc))
#define EXPORT_RANK_2K(name, Int, type, routine)                                                             \
    EXPORT(name, (UPDATE_HEAD(Int), const void *b, Int ldb, const void *beta, void *c, Int ldc),             \
           (handle, uplo, trans, n, k, alpha, a, lda, b, ldb, beta, c, ldc),                                 \
           ROUTINE(type, routine, .op_a = op_of(trans), .k = k, .b = b, .ldb = ldb, .beta = beta, .c = c,    \
                   .ldc = ldc))
/* These compute one triangle of op(A) op(B)^T, or of op(A) op(B)^H. */
#define EXPORT_RANK_KX(name, Int, type, routine)                                                             \
    EXPORT(name, (UPDATE_HEAD(Int), const void *b, Int ldb, const void *beta, void *c, Int ldc),             \
           (handle, uplo, trans, n, k, alpha, a, lda, b, ldb, beta, c, ldc),                                 \
           UPDATE_AS_PRODUCT(type, routine, .op_a = op_of(trans), .k = k, .b = b, .ldb = ldb, .beta = beta,  \
                             .c = c, .ldc = ldc))
#define EXPORT_SYMMETRIC(name, Int, type, routine)                                                           \
    EXPORT(name,                                                                                             \
           (void *handle, int side, int uplo, Int m, Int n, const void *alpha, const void *a, Int lda,       \
            const void *b, Int ldb, const void *beta, void *c, Int ldc),                                     \
           (handle, side, uplo, m, n, alpha, a, lda, b, ldb, beta, c, ldc),                                  \
           ROUTINE(type, routine, .side = side_of(side), .m = m, .b = b, .ldb = ldb, .beta = beta, .c = c,   \
                   .ldc = ldc))
#define EXPORT_TRMM(name, Int, type, its_objection)                                                          \
    EXPORT(name, (TRIANGULAR_HEAD(Int), void *c, Int ldc),                                                   \
           (handle, side, uplo, trans, diag, m, n, alpha, a, lda, b, ldb, c, ldc),                           \
           ROUTINE(type, TRMM, TRIANGULAR_FIELDS, .c = c, .ldc = ldc), .objection = (its_objection))
#define EXPORT_TRSM(name, Int, type)                                                                         \
    EXPORT(name, (TRIANGULAR_HEAD(Int)), (handle, side, uplo, trans, diag, m, n, alpha, a, lda, b, ldb),     \
           ROUTINE(type, TRSM, TRIANGULAR_FIELDS, .c = b, .ldc = ldb))

/* Every name has a twin with 64-bit sizes. */
#define BOTH_WIDTHS(FORM, name, ...) FORM(name, int32_t, __VA_ARGS__) FORM(name##_64, int64_t, __VA_ARGS__)

/* A routine's name goes between `start` and `end`, except that those with an x have no end. */
#define EXPORT_ROUTINES(start, end, type, objection_to_trmm)                                                 \
    BOTH_WIDTHS(EXPORT_RANK_K, start##syrk##end, type, SYRK)                                                 \
    BOTH_WIDTHS(EXPORT_RANK_2K, start##syr2k##end, type, SYR2K)                                              \
    BOTH_WIDTHS(EXPORT_RANK_KX, start##syrkx, type, SYR2K)                                                   \
    BOTH_WIDTHS(EXPORT_SYMMETRIC, start##symm##end, type, SYMM)                                              \
    BOTH_WIDTHS(EXPORT_TRMM, start##trmm##end, type, objection_to_trmm)                                      \
    BOTH_WIDTHS(EXPORT_TRSM, start##trsm##end, type)
#define EXPORT_HERMITIAN(start, end, type)                                                                   \
    BOTH_WIDTHS(EXPORT_RANK_K, start##herk##end, type, HERK)                                                 \
    BOTH_WIDTHS(EXPORT_RANK_2K, start##her2k##end, type, HER2K)                                              \
    BOTH_WIDTHS(EXPORT_RANK_KX, start##herkx, type, HER2K)                                                   \
    BOTH_WIDTHS(EXPORT_SYMMETRIC, start##hemm##end, type, HEMM)

#endif
