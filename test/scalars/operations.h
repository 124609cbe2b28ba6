/* The bfloat16 operators by number, for host and device code. */
#ifndef CROSSGEMM_TEST_OPERATIONS_H
#define CROSSGEMM_TEST_OPERATIONS_H

#include <crossgemm/bfloat16.h>

typedef enum { BF16_ADD, BF16_SUB, BF16_MUL, BF16_MIN, BF16_MAX, BF16_COMPARE } bf16_operation;
enum { BF16_OPERATIONS = BF16_COMPARE + 1 };

static inline const char *bf16_operation_name(bf16_operation operation) {
    static const char *const names[] = {"add", "sub", "mul", "min", "max", "eq ne lt le gt ge"};
    return names[operation];
}

GEMM_INLINE uint16_t pack_comparisons(bool eq, bool ne, bool lt, bool le, bool gt, bool ge) {
    return (uint16_t)(eq * 32 + ne * 16 + lt * 8 + le * 4 + gt * 2 + ge);
}

/* `pair` holds a in its high half and b in its low one. */
GEMM_INLINE uint16_t apply_bf16(bf16_operation operation, uint32_t pair) {
    const gemm_bf16 a = gemm_u16_as_bf16((uint16_t)(pair >> 16));
    const gemm_bf16 b = gemm_u16_as_bf16((uint16_t)pair);
    switch (operation) {
    case BF16_ADD:
        return gemm_bf16_add(a, b).bits;
    case BF16_SUB:
        return gemm_bf16_sub(a, b).bits;
    case BF16_MUL:
        return gemm_bf16_mul(a, b).bits;
    case BF16_MIN:
        return gemm_bf16_min(a, b).bits;
    case BF16_MAX:
        return gemm_bf16_max(a, b).bits;
    default:
        return pack_comparisons(gemm_bf16_eq(a, b), gemm_bf16_ne(a, b), gemm_bf16_lt(a, b),
                                gemm_bf16_le(a, b), gemm_bf16_gt(a, b), gemm_bf16_ge(a, b));
    }
}

#endif
