#include "layouts.h"

// clang-format off
const matrix_instruction matrix_instructions[MATRIX_OPCODES] = {
    [MMA_F64_M8N8K4]     = {INPUT_F64,   8,  8,  4,  80,  90},
    [MMA_F64_M16N8K4]    = {INPUT_F64,  16,  8,  4,  90,  90},
    [MMA_F64_M16N8K8]    = {INPUT_F64,  16,  8,  8,  90,  90},
    [MMA_TF32_M16N8K8]   = {INPUT_TF32, 16,  8,  8,  80,  90},
    [MMA_F16_M16N8K8]    = {INPUT_F16,  16,  8,  8,  75,  90},
    [MMA_F16_M16N8K16]   = {INPUT_F16,  16,  8, 16,  80,  90},
    [MMA_BF16_M16N8K16]  = {INPUT_BF16, 16,  8, 16,  80,  90},
    [MMA_I8_M8N8K16]     = {INPUT_I8,    8,  8, 16,  75,  90},
    [MMA_I8_M16N8K32]    = {INPUT_I8,   16,  8, 32,  80,  90},
    [MFMA_F64_16X16X4]   = {INPUT_F64,  16, 16,  4, 910, 950},
    [MFMA_F32_16X16X4]   = {INPUT_F32,  16, 16,  4, 910, 950},
    [MFMA_XF32_16X16X8]  = {INPUT_TF32, 16, 16,  8, 942, 942},
    [MFMA_F16_16X16X16]  = {INPUT_F16,  16, 16, 16, 910, 950},
    [MFMA_BF16_16X16X16] = {INPUT_BF16, 16, 16, 16, 910, 950},
    [MFMA_I8_16X16X16]   = {INPUT_I8,   16, 16, 16, 910, 910},
    [MFMA_I8_16X16X32]   = {INPUT_I8,   16, 16, 32, 942, 950},
    [MFMA_I8_16X16X64]   = {INPUT_I8,   16, 16, 64, 950, 950},
    [RDNA3_WMMA_F16]     = {INPUT_F16,  16, 16, 16, 1100, 1100},
    [RDNA3_WMMA_BF16]    = {INPUT_BF16, 16, 16, 16, 1100, 1100},
    [RDNA3_WMMA_I8]      = {INPUT_I8,   16, 16, 16, 1100, 1100},
    [RDNA4_WMMA_F16]     = {INPUT_F16,  16, 16, 16, 1200, 1200},
    [RDNA4_WMMA_BF16]    = {INPUT_BF16, 16, 16, 16, 1200, 1200},
    [RDNA4_WMMA_I8]      = {INPUT_I8,   16, 16, 16, 1200, 1200},
};
// clang-format on

/* An operand is blocks of 8 rows of A (or columns of B) by 4 registers; a register packs 1, 2 or 4 elements.
 */
static element_place mma_input(const matrix_instruction *x, int extent, int index, int k) {
    const int packed = x->input == INPUT_I8 ? 4 : x->input == INPUT_F16 || x->input == INPUT_BF16 ? 2 : 1;
    const int block = k / (4 * packed) * (extent / 8) + index / 8;
    return (element_place){.lane = index % 8 * 4 + k / packed % 4, .item = block * packed + k % packed};
}

static element_place mma_place(const matrix_instruction *x, char matrix, int row, int col) {
    return matrix == 'A'   ? mma_input(x, x->m, row, col)
           : matrix == 'B' ? mma_input(x, x->n, col, row)
                           : (element_place){.lane = row % 8 * 4 + col / 2, .item = row / 8 * 2 + col % 2};
}

static element_place mfma_place(const matrix_instruction *x, char matrix, int row, int col) {
    const int k_per_lane = x->k * x->m / 64;
    const int rows_together = x->input == INPUT_F64 ? 1 : 4;
    if (matrix == 'D') {
        const int band = row / rows_together;
        return (element_place){.lane = band % 4 * x->n + col,
                               .item = band / 4 * rows_together + row % rows_together};
    }
    const int k = matrix == 'A' ? col : row;
    return (element_place){.lane = k / k_per_lane * x->m + (matrix == 'A' ? row : col),
                           .item = k % k_per_lane};
}

static element_place rdna3_place(const matrix_instruction *x, char matrix, int row, int col) {
    return matrix == 'A'   ? (element_place){.lane = row, .item = col, .twin = row + 16}
           : matrix == 'B' ? (element_place){.lane = col, .item = row, .twin = col + 16}
                           : (element_place){.lane = row % 2 * 16 + col, .item = row / 2};
}

/* The halves of the wavefront take turns along k, two registers at a time. */
static element_place rdna4_place(const matrix_instruction *x, char matrix, int row, int col) {
    if (matrix == 'D') {
        return (element_place){.lane = row / 8 * 16 + col, .item = row % 8};
    }
    const int together = x->input == INPUT_I8 ? 8 : 4;
    const int k = matrix == 'A' ? col : row;
    const int turn = k / together;
    return (element_place){.lane = turn % 2 * 16 + (matrix == 'A' ? row : col),
                           .item = turn / 2 * together + k % together};
}

element_place place_of(matrix_opcode opcode, char matrix, int row, int col) {
    const matrix_instruction *x = &matrix_instructions[opcode];
    return opcode < MFMA_F64_16X16X4 ? mma_place(x, matrix, row, col)
           : opcode < RDNA3_WMMA_F16 ? mfma_place(x, matrix, row, col)
           : opcode < RDNA4_WMMA_F16 ? rdna3_place(x, matrix, row, col)
                                     : rdna4_place(x, matrix, row, col);
}
