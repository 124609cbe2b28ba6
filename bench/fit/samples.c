#include "samples.h"

#include "arrays.h"

#include <stdlib.h>

enum { FIELDS = sizeof(timing) / sizeof(int64_t) };

void print_timing(const timing *t) {
    int64_t fields[FIELDS];
    memcpy(fields, t, sizeof fields);
    for (int i = 0; i < FIELDS; ++i) {
        printf("%lld%c", (long long)fields[i], i + 1 < FIELDS ? ' ' : '\n');
    }
}

bool read_timing(FILE *file, timing *t) {
    char line[512];
    int64_t fields[FIELDS];
    char *rest = fgets(line, sizeof line, file);
    for (int i = 0; rest != NULL && i < FIELDS; ++i) {
        fields[i] = strtoll(rest, &rest, 10);
    }
    return rest != NULL && ((timing *)memcpy(t, fields, sizeof fields))->nanoseconds > 0;
}

gemm_product product_of(const timing *t, char *const arrays[3]) {
    static const _Alignas(16) double f64[2][2] = {{0, 0}, {1, 0}};
    static const _Alignas(16) float f32[2][2] = {{0, 0}, {1, 0}};
    const gemm_type type = (gemm_type)t->type;
    gemm_product x = {.size = sizeof x,
                      .type = type,
                      .order = GEMM_COL_MAJOR,
                      .op_a = (gemm_op)t->op_a,
                      .op_b = (gemm_op)t->op_b,
                      .m = t->m,
                      .n = t->n,
                      .k = t->k,
                      .alpha = scalar_size(type) == 8 ? (const void *)f64[1] : f32[1],
                      .beta = scalar_size(type) == 8 ? (const void *)f64[t->beta] : f32[t->beta],
                      .batch = t->batch};
    const int64_t lengths[] = {op_transposes(x.op_a) ? x.k : x.m, op_transposes(x.op_b) ? x.n : x.k, x.m};
    const int64_t counts[] = {x.m * x.k, x.k * x.n, x.m * x.n};
    for (int operand = A; operand < OPERANDS; ++operand) {
        const int64_t ld = lengths[operand] + t->pad;
        set_array(
            &x, operand,
            (call_array){arrays[operand] + t->offset * element_size(operand == C ? result_type(type) : type),
                         ld, counts[operand] / lengths[operand] * ld});
    }
    return x;
}

bool settings_of(const timing *t, const gemm_device *device, plan_settings *settings) {
    *settings = (plan_settings){.math = (gemm_math)t->math,
                                .workspace_limit = (int64_t)8 << 30,
                                .forced_slices = t->slices,
                                .forced_k_workers = (int)t->k_workers,
                                .forced_packing = (int)t->packing};
    if (t->way == WAY_INTEGER) {
        settings->forced_method = GEMM_METHOD_INTEGER;
        settings->math = GEMM_MATH_DEFAULT;
    }
    if (t->way == WAY_WARPGROUP) {
        settings->forced_method = GEMM_METHOD_WARPGROUP;
        settings->forced_width = (int)t->tile_m;
        settings->forced_height = (int)t->tile_n;
    }
    for (const gemm_tiling *row = device->tilings; row < device->tilings + device->tiling_count; ++row) {
        if (row->kind == t->way && row->m == t->tile_m && row->n == t->tile_n && row->k == t->tile_k &&
            row->stages == t->stages && tiling_serves(row, (gemm_type)t->type, settings->math, device)) {
            settings->forced_tiling = row;
        }
    }
    return t->way < 0 || settings->forced_tiling != NULL;
}
