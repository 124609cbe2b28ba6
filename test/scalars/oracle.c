#include "oracle.h"

#include <float.h>
#include <math.h>
#include <pthread.h>

_Static_assert(LDBL_MANT_DIG >= 64, "a long double must hold any 64-bit integer");

enum { SIGN = 0x8000, CANONICAL_NAN = 0x7FFF };

static double half_magnitudes[SIGN], bf16_magnitudes[SIGN];

/* Counts upwards, doubling the step at each power of two above the least normal number. */
static void count_up(double *magnitudes, int per_binade, double step) {
    for (int bits = 1; bits < SIGN; ++bits) {
        magnitudes[bits] = magnitudes[bits - 1] + step;
        step *= bits % per_binade == 0 && bits > per_binade ? 2 : 1;
    }
}

static void fill_tables(void) {
    count_up(half_magnitudes, 1024, 0x1p-24);
    count_up(bf16_magnitudes, 128, 0x1p-133);
}

static const double *magnitudes_of(gemm_type type) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, fill_tables);
    return type == GEMM_TYPE_F16 ? half_magnitudes : bf16_magnitudes;
}

int oracle_infinity(gemm_type type) {
    return type == GEMM_TYPE_F16 ? 0x7C00 : 0x7F80;
}

double oracle_magnitude(gemm_type type, int bits) {
    return magnitudes_of(type)[bits];
}

static double decode(gemm_type type, uint16_t bits) {
    const int unsigned_bits = bits % SIGN;
    const double magnitude = unsigned_bits < oracle_infinity(type)    ? oracle_magnitude(type, unsigned_bits)
                             : unsigned_bits == oracle_infinity(type) ? INFINITY
                                                                      : NAN;
    return bits >= SIGN ? -magnitude : magnitude;
}

static long double exact_value(gemm_type type, uint64_t bits) {
    const union {
        uint64_t u64;
        int64_t i64;
        int32_t i32;
        int16_t i16;
        double f64;
        float f32;
    } as = {bits};
    switch (type) {
    case GEMM_TYPE_F64:
        return as.f64;
    case GEMM_TYPE_F32:
        return as.f32;
    case GEMM_TYPE_I16:
        return as.i16;
    case GEMM_TYPE_I32:
        return as.i32;
    case GEMM_TYPE_I64:
        return as.i64;
    default:
        return as.u64;
    }
}

static roundings in_every_mode(uint32_t bits) {
    return (roundings){{bits, bits, bits, bits}};
}

static roundings round_by_search(gemm_type type, long double x) {
    if (isnan(x)) {
        return in_every_mode(CANONICAL_NAN);
    }
    const double *table = magnitudes_of(type);
    const uint32_t sign = signbit(x) ? SIGN : 0;
    const long double magnitude = fabsl(x);
    uint32_t below = 0;
    uint32_t above = (uint32_t)oracle_infinity(type);
    if (isinf(x)) {
        return in_every_mode(sign + above);
    }
    while (above - below > 1) {
        const uint32_t middle = (below + above) / 2;
        *(table[middle] <= magnitude ? &below : &above) = middle;
    }
    if (table[below] == magnitude) {
        return in_every_mode(sign + below);
    }
    const double tie = (table[below] + table[above]) / 2;
    const uint32_t nearest = magnitude < tie || (magnitude == tie && below % 2 == 0) ? below : above;
    return (roundings){{[GEMM_ROUND_NEAREST] = sign + nearest,
                        [GEMM_ROUND_ZERO] = sign + below,
                        [GEMM_ROUND_DOWN] = sign + (sign != 0 ? above : below),
                        [GEMM_ROUND_UP] = sign + (sign != 0 ? below : above)}};
}

static uint32_t widen(gemm_type type, uint16_t bits) {
    const union {
        float value;
        uint32_t bits;
    } wide = {(float)decode(type, bits)};
    if (!isnan(wide.value)) {
        return wide.bits;
    }
    const uint32_t payload = (uint32_t)(bits % SIGN - oracle_infinity(type));
    return (bits >= SIGN ? 0xFF800000U : 0x7F800000U) + (payload << (type == GEMM_TYPE_F16 ? 13 : 16));
}

roundings oracle_convert(const conversion *c, uint64_t bits) {
    return c->to == GEMM_TYPE_F32 ? in_every_mode(widen(c->from, (uint16_t)bits))
                                  : round_by_search(c->to, exact_value(c->from, bits));
}

uint16_t oracle_bf16(bf16_operation operation, uint32_t pair) {
    const uint16_t a_bits = (uint16_t)(pair >> 16);
    const uint16_t b_bits = (uint16_t)pair;
    const double a = decode(GEMM_TYPE_BF16, a_bits);
    const double b = decode(GEMM_TYPE_BF16, b_bits);
    if (operation == BF16_COMPARE) {
        return pack_comparisons(a == b, a != b, (a < b), a <= b, (a > b), a >= b);
    }
    if (operation == BF16_MIN || operation == BF16_MAX) {
        return (a < b) == (operation == BF16_MIN) ? a_bits : b_bits;
    }
    /* A sum that a double has to round is far from any tie of bfloat16, so rounding twice does no harm. */
    const double result = operation == BF16_ADD ? a + b : operation == BF16_SUB ? a - b : a * b;
    return (uint16_t)round_by_search(GEMM_TYPE_BF16, result).bits[GEMM_ROUND_NEAREST];
}
