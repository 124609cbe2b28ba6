/* Forcing a context onto each way in which its device can compute a type. */
#ifndef CROSSGEMM_TEST_METHODS_H
#define CROSSGEMM_TEST_METHODS_H

#include "fixture.h"

typedef struct {
    gemm_context *ctx;
    gemm_type type;
    /* The longer side of a tile is this long, and a k of this much suits the method. */
    int64_t side, k;
    /* This counts the methods, so that a test can vary its cases. */
    int index;
} forced_method;

/* Afterwards, the last product of `check` must have taken the method. */
void for_each_method(gemm_type type, void (*check)(const forced_method *method));

/* Defines a test for each type. */
#define TEST_EVERY_METHOD(name, check)                                                                       \
    TEST(name##_complex_f64) {                                                                               \
        for_each_method(GEMM_TYPE_COMPLEX_F64, check);                                                       \
    }                                                                                                        \
    TEST(name##_complex_f32) {                                                                               \
        for_each_method(GEMM_TYPE_COMPLEX_F32, check);                                                       \
    }                                                                                                        \
    TEST(name##_real_f64) {                                                                                  \
        for_each_method(GEMM_TYPE_F64, check);                                                               \
    }                                                                                                        \
    TEST(name##_real_f32) {                                                                                  \
        for_each_method(GEMM_TYPE_F32, check);                                                               \
    }                                                                                                        \
    TEST(name##_f16) {                                                                                       \
        for_each_method(GEMM_TYPE_F16, check);                                                               \
    }                                                                                                        \
    TEST(name##_bf16) {                                                                                      \
        for_each_method(GEMM_TYPE_BF16, check);                                                              \
    }

#endif
