/* The matrix instructions, and where each keeps an element. These map an element to its lane, as the vendors'
 * manuals do; the kernels' fragments.h map a lane to its elements, and share no code with them. */
#ifndef CROSSGEMM_MODEL_LAYOUTS_H
#define CROSSGEMM_MODEL_LAYOUTS_H

#ifdef __cplusplus
extern "C" {
#endif

typedef enum {
    MMA_F64_M8N8K4,
    MMA_F64_M16N8K4,
    MMA_F64_M16N8K8,
    MMA_TF32_M16N8K8,
    MMA_F16_M16N8K8,
    MMA_F16_M16N8K16,
    MMA_BF16_M16N8K16,
    MMA_I8_M8N8K16,
    MMA_I8_M16N8K32,
    MFMA_F64_16X16X4,
    MFMA_F32_16X16X4,
    MFMA_XF32_16X16X8,
    MFMA_F16_16X16X16,
    MFMA_BF16_16X16X16,
    MFMA_I8_16X16X16,
    MFMA_I8_16X16X32,
    MFMA_I8_16X16X64,
    RDNA3_WMMA_F16,
    RDNA3_WMMA_BF16,
    RDNA3_WMMA_I8,
    RDNA4_WMMA_F16,
    RDNA4_WMMA_BF16,
    RDNA4_WMMA_I8,
    MATRIX_OPCODES
} matrix_opcode;

typedef enum { INPUT_F64, INPUT_F32, INPUT_TF32, INPUT_F16, INPUT_BF16, INPUT_I8 } matrix_input;

/* D (m x n) += A (m x k) B (k x n) */
typedef struct {
    matrix_input input;
    int m, n, k;
    int first_arch, last_arch; /* the chips that have it */
} matrix_instruction;

extern const matrix_instruction matrix_instructions[MATRIX_OPCODES];

/* `item` counts elements within the lane's operand. */
typedef struct {
    int lane, item;
    int twin; /* If this is not 0, it is a second lane, which must hold the same element. */
} element_place;

/* `matrix` is 'A', 'B' or 'D'. */
element_place place_of(matrix_opcode opcode, char matrix, int row, int col);

#ifdef __cplusplus
}
#endif

#endif
