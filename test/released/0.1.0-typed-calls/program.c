/* A program as it was written for the first release. It calls every function of that release, and must never
 * need a change. */
#include "harness.h"

/* The released header takes these from today's. */
_Static_assert(sizeof(gemm_half) == 2 && sizeof(gemm_bf16) == 2, "The 16-bit types have grown.");
_Static_assert(GEMM_ROUND_NEAREST == 0 && GEMM_ROUND_ZERO == 1 && GEMM_ROUND_DOWN == 2 && GEMM_ROUND_UP == 3,
               "The rounding modes have moved.");

/* Each call adds 2 x 3 x 5 to the first of two entries, and a batch adds 2 x 4 x 5 to the second. */
#define PRODUCT_TEST(name, input, output, parts, from_float)                                                 \
    TEST(name##_as_released) {                                                                               \
        const input a[2][2] = {{from_float(3)}, {from_float(4)}};                                            \
        const input b[2] = {from_float(5)};                                                                  \
        const output alpha[2] = {2};                                                                         \
        const output beta[2] = {1};                                                                          \
        output c[2][2] = {{1}, {1}};                                                                         \
        const void *tables[3][2] = {{a[0], a[1]}, {b, b}, {c[0], c[1]}};                                     \
        CHECK_OK(name(NULL, GEMM_ROW_MAJOR, GEMM_NO_TRANS, GEMM_CONJ, 1, 1, 1, alpha, a[0], 1, b, 1, beta,   \
                      c[0], 1));                                                                             \
        for (int64_t batch = 0; batch <= 2; batch += 2) {                                                    \
            CHECK_OK(name##_strided_batched(NULL, GEMM_COL_MAJOR, GEMM_TRANS, GEMM_CONJ_TRANS, 1, 1, 1,      \
                                            alpha, a[0], 1, 2 / (parts), b, 1, 0, beta, c[0], 1,             \
                                            2 / (parts), batch));                                            \
            CHECK_OK(name##_batched(NULL, GEMM_COL_MAJOR, GEMM_NO_TRANS, GEMM_NO_TRANS, 1, 1, 1, alpha,      \
                                    tables[0], 1, tables[1], 1, beta, tables[2], 1, batch));                 \
        }                                                                                                    \
        CHECK(c[0][0] == 91 && c[1][0] == 81 && c[0][1] == 0 && c[1][1] == 0);                               \
    }

#define TO_HALF(x) gemm_f32_to_half(x, GEMM_ROUND_NEAREST)
#define TO_BF16(x) gemm_f32_to_bf16(x, GEMM_ROUND_NEAREST)

PRODUCT_TEST(gemm_complex_f64, double, double, 2, (double))
PRODUCT_TEST(gemm_complex_f32, float, float, 2, (float))
PRODUCT_TEST(gemm_real_f64, double, double, 1, (double))
PRODUCT_TEST(gemm_real_f32, float, float, 1, (float))
PRODUCT_TEST(gemm_f16_f32, gemm_half, float, 1, TO_HALF)
PRODUCT_TEST(gemm_bf16_f32, gemm_bf16, float, 1, TO_BF16)

TEST(contexts_and_memory_as_released) {
    int count;
    const char *description;
    gemm_context *ctx;
    CHECK_OK(gemm_device_count(&count));
    CHECK_OK(gemm_device_description(count - 1, &description));
    CHECK(*description != '\0' && *gemm_version() == '0' + GEMM_VERSION_MAJOR && *gemm_backend() != '\0');
    CHECK_OK(gemm_create(&ctx, -1));

    int device;
    void *stream;
    gemm_math math;
    size_t bytes;
    CHECK_OK(gemm_set_stream(ctx, NULL));
    CHECK_OK(gemm_set_math(ctx, GEMM_MATH_TF32));
    CHECK_OK(gemm_set_workspace_limit(ctx, 12345));
    CHECK_OK(gemm_get_device(ctx, &device));
    CHECK_OK(gemm_get_stream(ctx, &stream));
    CHECK_OK(gemm_get_math(ctx, &math));
    CHECK_OK(gemm_get_workspace_limit(ctx, &bytes));
    CHECK(device == 0 && stream == NULL && math == GEMM_MATH_TF32 && bytes == 12345);

    void *memory;
    const float given = 1 + 0x1p-12F;
    gemm_half rounded;
    CHECK_OK(gemm_malloc(ctx, &memory, 8192));
    CHECK_OK(gemm_convert(ctx, GEMM_TYPE_F16, memory, GEMM_TYPE_F32, &given, 1, GEMM_ROUND_UP));
    CHECK_OK(gemm_copy(ctx, &rounded, memory, sizeof rounded));
    CHECK(gemm_half_to_f32(rounded) == 1 + 0x1p-10F);
    CHECK_OK(gemm_set_workspace(ctx, memory, 8192));
    CHECK_OK(gemm_synchronize(ctx));
    gemm_destroy(ctx);
    CHECK_OK(gemm_free(NULL, memory));
}

TEST(reports_and_errors_as_released) {
    const double x[] = {2, 3};
    double c[2];
    long double exact[2];
    CHECK_OK(gemm_reference(GEMM_TYPE_COMPLEX_F64, GEMM_COL_MAJOR, GEMM_NO_TRANS, GEMM_CONJ, 1, 1, 1, x, x, 1,
                            x, 1, x, x, 1, exact, NULL));
    CHECK(exact[0] == 21 && exact[1] == 51);
    CHECK_FAILS(
        gemm_complex_f64(NULL, GEMM_COL_MAJOR, GEMM_NO_TRANS, GEMM_NO_TRANS, 1, 1, 1, x, x, 0, x, 1, x, c, 1),
        GEMM_INVALID_ARGUMENT, "lda = 0");
    CHECK(strcmp(gemm_status_text(GEMM_DEVICE_ERROR), "device error") == 0);

    size_t bytes = 1;
    int moduli = 1;
    int64_t tiles[] = {1, 1};
    CHECK_OK(gemm_workspace_size(NULL, GEMM_TYPE_COMPLEX_F64, GEMM_COL_MAJOR, GEMM_NO_TRANS, GEMM_NO_TRANS, 1,
                                 1, 1, 1, &bytes));
    CHECK_OK(gemm_complex_f64(NULL, GEMM_COL_MAJOR, GEMM_NO_TRANS, GEMM_NO_TRANS, 0, 1, 1, x, x, 1, x, 1, x,
                              c, 1));
    CHECK_OK(gemm_last_integer_report(NULL, &moduli, &tiles[0], &tiles[1]));
    CHECK(bytes == 0 && moduli == 0 && tiles[0] == 0 && tiles[1] == 0 &&
          strcmp(gemm_last_method(NULL), "none") == 0);
}
