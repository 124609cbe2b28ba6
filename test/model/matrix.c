#include "matrix.h"

#include "fault.h"
#include "lanes.h"

#include <crossgemm.h>
#include <math.h>
#include <string.h>

enum { A, B, D, MATRICES, MAX_ELEMENTS = 1024 };

typedef struct {
    matrix_instruction shape;
    int elements[MATRICES];
    element_place places[MATRICES][MAX_ELEMENTS]; /* row by row */
} decoded_instruction;

static const decoded_instruction *decode(matrix_opcode opcode) {
    static decoded_instruction decoded[MATRIX_OPCODES];
    decoded_instruction *x = &decoded[opcode];
    if (x->elements[A] == 0) {
        x->shape = matrix_instructions[opcode];
        for (int matrix = A; matrix < MATRICES; ++matrix) {
            const int cols = matrix == A ? x->shape.k : x->shape.n;
            x->elements[matrix] = (matrix == B ? x->shape.k : x->shape.m) * cols;
            for (int i = 0; i < x->elements[matrix]; ++i) {
                x->places[matrix][i] = place_of(opcode, "ABD"[matrix], i / cols, i % cols);
            }
        }
    }
    return x;
}

/* gfx90a's 16-bit instructions take subnormal inputs for zero. */
static inline double flushed(double x, double least_normal) {
    return MODEL_ARCH == 910 && fabs(x) < least_normal ? copysign(0, x) : x;
}

static inline double input_value(matrix_input input, const void *operand, int item) {
    switch (input) {
    case INPUT_F64:
        return ((const double *)operand)[item];
    case INPUT_F32:
        return ((const float *)operand)[item];
    case INPUT_TF32:
        /* Truncates, the worse of what hardware may do. */
        return gemm_detail_bits_f32(((const uint32_t *)operand)[item] & 0xFFFFE000U);
    case INPUT_F16:
        return flushed(gemm_half_to_f32(((const gemm_half *)operand)[item]), 0x1p-14);
    case INPUT_BF16:
        return flushed(gemm_bf16_to_f32(((const gemm_bf16 *)operand)[item]), 0x1p-126);
    default:
        return ((const int8_t *)operand)[item];
    }
}

static inline double load_sum(matrix_input input, const void *sums, int item) {
    return input == INPUT_F64  ? ((const double *)sums)[item]
           : input == INPUT_I8 ? (double)((const int32_t *)sums)[item]
                               : ((const float *)sums)[item];
}

static inline void store_sum(matrix_input input, void *sums, int item, double value) {
    if (input == INPUT_F64) {
        ((double *)sums)[item] = value;
    } else if (input == INPUT_I8) {
        ((uint32_t *)sums)[item] = (uint32_t)(int64_t)value;
    } else {
        ((float *)sums)[item] = (float)value;
    }
}

/* f64 and f32 round after every product; the narrower types once an instruction. */
static void multiply_add(const matrix_instruction *x, double *restrict d, const double *a, const double *b) {
    for (int i = 0; i < x->m; ++i, d += x->n) {
        for (int k = 0; k < x->k; ++k) {
            const double left = a[i * x->k + k];
            for (int j = 0; j < x->n; ++j) {
                const double right = b[k * x->n + j];
                d[j] = x->input == INPUT_F32 ? fmaf((float)left, (float)right, (float)d[j])
                                             : fma(left, right, d[j]);
            }
        }
    }
}

/* Twins hold all their items alike, so the first item stands for the operand. */
static bool twins_agree(const decoded_instruction *x, void *const *operands) {
    const size_t bytes = (size_t)x->shape.k * (x->shape.input == INPUT_I8 ? 1 : 2);
    for (int matrix = A; matrix <= B; ++matrix) {
        for (int i = 0; i < x->elements[matrix]; ++i) {
            const element_place place = x->places[matrix][i];
            if (place.twin != 0 && place.item == 0 &&
                memcmp(((void *const *)operands[place.lane])[matrix],
                       ((void *const *)operands[place.twin])[matrix], bytes) != 0) {
                return false;
            }
        }
    }
    return true;
}

static void execute(const void *instruction, void *const *operands) {
    const decoded_instruction *x = instruction;
    const matrix_input input = x->shape.input;
    if (MODEL_ARCH < x->shape.first_arch || MODEL_ARCH > x->shape.last_arch) {
        model_fault("%s has no such matrix instruction", MODEL_NAME);
        return;
    }
    if (x->places[A][0].twin != 0 && !twins_agree(x, operands)) {
        model_fault("the halves of a wavefront gave a matrix instruction different operands");
        return;
    }
    static double values[MATRICES][MAX_ELEMENTS];
    for (int matrix = A; matrix < MATRICES; ++matrix) {
        for (int i = 0; i < x->elements[matrix]; ++i) {
            const element_place place = x->places[matrix][i];
            const void *operand = ((void *const *)operands[place.lane])[matrix];
            values[matrix][i] =
                matrix == D ? load_sum(input, operand, place.item) : input_value(input, operand, place.item);
        }
    }
    multiply_add(&x->shape, values[D], values[A], values[B]);
    static const char *const inputs[] = {"f64", "f32", "tf32", "f16", "bf16", "i8"};
    if (model_has_planted(inputs[input])) {
        values[D][0] += values[A][0] * values[B][0] * (input == INPUT_I8 ? 1 : 0x1p-10);
    }
    for (int i = 0; i < x->elements[D]; ++i) {
        const element_place place = x->places[D][i];
        store_sum(input, ((void *const *)operands[place.lane])[D], place.item, values[D][i]);
    }
}

void model_multiply(matrix_opcode opcode, void *d, const void *a, const void *b) {
    const void *operands[MATRICES] = {a, b, d};
    model_meet(execute, decode(opcode), operands);
}
