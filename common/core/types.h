/* What host code needs to know about the types of products. */
#ifndef CROSSGEMM_TYPES_H
#define CROSSGEMM_TYPES_H

#include <crossgemm.h>

static inline int type_parts(gemm_type type) {
    return type == GEMM_TYPE_COMPLEX_F64 || type == GEMM_TYPE_COMPLEX_F32 ? 2 : 1;
}

/* A complex element has two scalars of this many bytes. */
static inline int64_t scalar_size(gemm_type type) {
    switch (type) {
    case GEMM_TYPE_COMPLEX_F64:
    case GEMM_TYPE_F64:
    case GEMM_TYPE_I64:
    case GEMM_TYPE_U64:
        return 8;
    case GEMM_TYPE_COMPLEX_F32:
    case GEMM_TYPE_F32:
    case GEMM_TYPE_I32:
    case GEMM_TYPE_U32:
        return 4;
    default:
        return 2;
    }
}

static inline int64_t element_size(gemm_type type) {
    return type_parts(type) * scalar_size(type);
}

/* Gives the type of alpha, beta and C, when A and B have `type`. */
static inline gemm_type result_type(gemm_type type) {
    return type == GEMM_TYPE_F16 || type == GEMM_TYPE_BF16 ? GEMM_TYPE_F32 : type;
}

/* Gives the type of a complex element's parts. Any other type is its own. */
static inline gemm_type real_type(gemm_type type) {
    return type == GEMM_TYPE_COMPLEX_F64   ? GEMM_TYPE_F64
           : type == GEMM_TYPE_COMPLEX_F32 ? GEMM_TYPE_F32
                                           : type;
}

/* Gives the name of the typed call, without its "gemm_". */
static inline const char *product_name(gemm_type type) {
    static const char *const names[] = {"complex_f64", "complex_f32", "real_f64",
                                        "real_f32",    "f16_f32",     "bf16_f32"};
    return (unsigned)type <= GEMM_TYPE_BF16 ? names[type] : "none";
}

/* A double holds every scalar of a product exactly. `index` counts scalars, not elements. */
static inline double load_scalar(gemm_type type, const void *array, int64_t index) {
    switch (type) {
    case GEMM_TYPE_F16:
        return gemm_half_to_f32(((const gemm_half *)array)[index]);
    case GEMM_TYPE_BF16:
        return gemm_bf16_to_f32(((const gemm_bf16 *)array)[index]);
    default:
        return scalar_size(type) == 8 ? ((const double *)array)[index]
                                      : (double)((const float *)array)[index];
    }
}

static inline void store_scalar(gemm_type type, void *array, int64_t index, double value) {
    if (type == GEMM_TYPE_F16) {
        ((gemm_half *)array)[index] = gemm_f64_to_half(value, GEMM_ROUND_NEAREST);
    } else if (type == GEMM_TYPE_BF16) {
        ((gemm_bf16 *)array)[index] = gemm_f64_to_bf16(value, GEMM_ROUND_NEAREST);
    } else if (scalar_size(type) == 8) {
        ((double *)array)[index] = value;
    } else {
        ((float *)array)[index] = (float)value;
    }
}

static inline bool op_transposes(gemm_op op) {
    return op == GEMM_TRANS || op == GEMM_CONJ_TRANS;
}

static inline bool op_conjugates(gemm_op op) {
    return op == GEMM_CONJ || op == GEMM_CONJ_TRANS;
}

#endif
