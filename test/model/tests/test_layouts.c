/* The model's MFMA and WMMA layouts against the output of AMD's Matrix Instruction Calculator, which is not
 * part of the project. docs/amd.md describes the files. */
#include "harness.h"
#include "layouts.h"

#include <stdio.h>
#include <stdlib.h>

static void check_line(const char *name, matrix_opcode opcode, char *line) {
    enum { ROW, COL, LANE, ITEM, CELLS };
    int cells[CELLS];
    char *at = line + 1;
    for (int i = 0; i < CELLS; ++i) {
        CHECK_THAT(*at == ',', "%s: cannot read %s", name, line);
        cells[i] = (int)strtol(at + 1, &at, 10);
    }
    const element_place place = place_of(opcode, line[0], cells[ROW], cells[COL]);
    CHECK_THAT((place.lane == cells[LANE] || (place.twin != 0 && place.twin == cells[LANE])) &&
                   place.item == cells[ITEM],
               "%s: the model has lane %d, item %d for %s", name, place.lane, place.item, line);
}

static void check_file(const char *directory, const char *name, matrix_opcode opcode) {
    char text[4096];
    snprintf(text, sizeof text, "%s/%s.csv", directory, name);
    FILE *file = fopen(text, "r");
    CHECK_THAT(file != NULL, "cannot open %s", text);
    CHECK(fgets(text, sizeof text, file) != NULL && strstr(text, "matrix,row,col,lane,item") == text);
    int elements = 0;
    for (; fgets(text, sizeof text, file) != NULL; ++elements) {
        check_line(name, opcode, text);
    }
    fclose(file);
    const matrix_instruction *x = &matrix_instructions[opcode];
    const int copies = place_of(opcode, 'A', 0, 0).twin != 0 ? 2 : 1;
    CHECK_THAT(elements == copies * (x->m * x->k + x->k * x->n) + x->m * x->n, "%s has %d elements", name,
               elements);
}

LABELLED_TEST(model_layouts_are_amds, "host") {
    static const struct {
        const char *name;
        matrix_opcode opcode;
    } files[] = {{"cdna2_v_mfma_f64_16x16x4f64", MFMA_F64_16X16X4},
                 {"cdna2_v_mfma_f32_16x16x4f32", MFMA_F32_16X16X4},
                 {"cdna2_v_mfma_f32_16x16x16f16", MFMA_F16_16X16X16},
                 {"cdna2_v_mfma_f32_16x16x16bf16_1k", MFMA_BF16_16X16X16},
                 {"cdna2_v_mfma_i32_16x16x16i8", MFMA_I8_16X16X16},
                 {"cdna3_v_mfma_f64_16x16x4_f64", MFMA_F64_16X16X4},
                 {"cdna3_v_mfma_f32_16x16x4_f32", MFMA_F32_16X16X4},
                 {"cdna3_v_mfma_f32_16x16x8_xf32", MFMA_XF32_16X16X8},
                 {"cdna3_v_mfma_f32_16x16x16_f16", MFMA_F16_16X16X16},
                 {"cdna3_v_mfma_f32_16x16x16_bf16", MFMA_BF16_16X16X16},
                 {"cdna3_v_mfma_i32_16x16x32_i8", MFMA_I8_16X16X32},
                 {"rdna3_v_wmma_f32_16x16x16_f16", RDNA3_WMMA_F16},
                 {"rdna3_v_wmma_f32_16x16x16_bf16", RDNA3_WMMA_BF16},
                 {"rdna3_v_wmma_i32_16x16x16_iu8", RDNA3_WMMA_I8},
                 {"rdna4_v_wmma_f32_16x16x16_f16", RDNA4_WMMA_F16},
                 {"rdna4_v_wmma_f32_16x16x16_bf16", RDNA4_WMMA_BF16},
                 {"rdna4_v_wmma_i32_16x16x16_iu8", RDNA4_WMMA_I8}};
    const char *directory = getenv("CROSSGEMM_MFMA_LAYOUTS");
    if (directory == NULL) {
        skip_test("needs CROSSGEMM_MFMA_LAYOUTS, a folder of AMD's layout tables");
    }
    /* The calculator has no tables for gfx950. */
    bool checked[MATRIX_OPCODES] = {[MFMA_I8_16X16X64] = true};
    for (int i = 0; i < COUNT(files); ++i) {
        check_file(directory, files[i].name, files[i].opcode);
        checked[files[i].opcode] = true;
    }
    for (int opcode = MFMA_F64_16X16X4; opcode < MATRIX_OPCODES; ++opcode) {
        CHECK_THAT(checked[opcode], "no table is named for instruction %d", opcode);
    }
}
