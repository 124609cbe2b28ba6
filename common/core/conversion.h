/* The conversions that gemm_convert offers, on the bits of one element, for host and device code. */
#ifndef CROSSGEMM_CONVERSION_H
#define CROSSGEMM_CONVERSION_H

#include "types.h"

enum { ROUNDING_COUNT = GEMM_ROUND_UP + 1 };

typedef struct {
    gemm_type to, from;
    const char *name; /* The name of the function that converts one number, without "gemm_". */
} conversion;

#ifdef __cplusplus
#define CONVERSION_TABLE static constexpr
#else
#define CONVERSION_TABLE static const
#endif

CONVERSION_TABLE conversion conversions[] = {
    {GEMM_TYPE_F16, GEMM_TYPE_I16, "i16_to_half"},  {GEMM_TYPE_F16, GEMM_TYPE_U16, "u16_to_half"},
    {GEMM_TYPE_F16, GEMM_TYPE_I32, "i32_to_half"},  {GEMM_TYPE_F16, GEMM_TYPE_U32, "u32_to_half"},
    {GEMM_TYPE_F16, GEMM_TYPE_I64, "i64_to_half"},  {GEMM_TYPE_F16, GEMM_TYPE_U64, "u64_to_half"},
    {GEMM_TYPE_F16, GEMM_TYPE_F32, "f32_to_half"},  {GEMM_TYPE_F16, GEMM_TYPE_F64, "f64_to_half"},
    {GEMM_TYPE_BF16, GEMM_TYPE_F32, "f32_to_bf16"}, {GEMM_TYPE_BF16, GEMM_TYPE_F64, "f64_to_bf16"},
    {GEMM_TYPE_F32, GEMM_TYPE_F16, "half_to_f32"},  {GEMM_TYPE_F32, GEMM_TYPE_BF16, "bf16_to_f32"}};

enum { CONVERSION_COUNT = sizeof conversions / sizeof *conversions };

/* Gives the conversion's row of the table, or -1. */
static inline int find_conversion(gemm_type to, gemm_type from) {
    for (int row = 0; row < CONVERSION_COUNT; ++row) {
        if (conversions[row].to == to && conversions[row].from == from) {
            return row;
        }
    }
    return -1;
}

/* Converts one element. The pair of types must be in the table. */
GEMM_INLINE uint32_t convert_bits(gemm_type to, gemm_type from, uint64_t bits, gemm_rounding r) {
    const float f32 = gemm_detail_bits_f32((uint32_t)bits);
    double f64;
    memcpy(&f64, &bits, sizeof f64);
    switch (from) {
    case GEMM_TYPE_F64:
        return to == GEMM_TYPE_F16 ? gemm_f64_to_half(f64, r).bits : gemm_f64_to_bf16(f64, r).bits;
    case GEMM_TYPE_F32:
        return to == GEMM_TYPE_F16 ? gemm_f32_to_half(f32, r).bits : gemm_f32_to_bf16(f32, r).bits;
    case GEMM_TYPE_F16:
        return gemm_detail_f32_bits(gemm_half_to_f32(gemm_u16_as_half((uint16_t)bits)));
    case GEMM_TYPE_BF16:
        return gemm_detail_f32_bits(gemm_bf16_to_f32(gemm_u16_as_bf16((uint16_t)bits)));
    case GEMM_TYPE_I16:
        return gemm_i16_to_half((int16_t)bits, r).bits;
    case GEMM_TYPE_U16:
        return gemm_u16_to_half((uint16_t)bits, r).bits;
    case GEMM_TYPE_I32:
        return gemm_i32_to_half((int32_t)bits, r).bits;
    case GEMM_TYPE_U32:
        return gemm_u32_to_half((uint32_t)bits, r).bits;
    case GEMM_TYPE_I64:
        return gemm_i64_to_half((int64_t)bits, r).bits;
    default:
        return gemm_u64_to_half(bits, r).bits;
    }
}

/* Reads element `index` of a host array. Every host that drives these GPUs is little-endian. */
static inline uint64_t load_bits(gemm_type type, const void *array, int64_t index) {
    const int64_t size = scalar_size(type);
    const char *element = (const char *)array + index * size;
    uint64_t bits = 0;
    /* Constant sizes keep the copies inline. */
    size == 2 ? memcpy(&bits, element, 2) : size == 4 ? memcpy(&bits, element, 4) : memcpy(&bits, element, 8);
    return bits;
}

static inline void store_bits(gemm_type type, void *array, int64_t index, uint64_t bits) {
    const int64_t size = scalar_size(type);
    char *element = (char *)array + index * size;
    size == 2 ? memcpy(element, &bits, 2) : size == 4 ? memcpy(element, &bits, 4) : memcpy(element, &bits, 8);
}

#endif
