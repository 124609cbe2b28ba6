#include "cases.h"

#include "api/call.h"
#include "arrays.h"

#include <math.h>

#define LONGEST_CASE_SECONDS 5e-3
#define LONGEST_SQUARE_SECONDS 20e-3

enum { LONGEST_SIDE = 16384, MOST_PAD = 8 };

const product_kind product_kinds[KINDS] = {{GEMM_TYPE_COMPLEX_F64, GEMM_MATH_DEFAULT, "complex_f64"},
                                           {GEMM_TYPE_COMPLEX_F64, GEMM_MATH_FAST, "complex_f64, fast"},
                                           {GEMM_TYPE_COMPLEX_F32, GEMM_MATH_DEFAULT, "complex_f32"},
                                           {GEMM_TYPE_COMPLEX_F32, GEMM_MATH_FAST, "complex_f32, fast"},
                                           {GEMM_TYPE_COMPLEX_F32, GEMM_MATH_TF32, "complex_f32, tf32"},
                                           {GEMM_TYPE_F64, GEMM_MATH_DEFAULT, "real_f64"},
                                           {GEMM_TYPE_F32, GEMM_MATH_DEFAULT, "real_f32"},
                                           {GEMM_TYPE_F32, GEMM_MATH_TF32, "real_f32, tf32"},
                                           {GEMM_TYPE_F16, GEMM_MATH_DEFAULT, "f16_f32"},
                                           {GEMM_TYPE_BF16, GEMM_MATH_DEFAULT, "bf16_f32"}};

plan_settings settings_for(const product_kind *kind) {
    return (plan_settings){.math = kind->math, .workspace_limit = (int64_t)2 << 30};
}

gemm_problem problem_of_case(const gemm_product *product, const gemm_device *device) {
    const normalised_call call = normalise(product, device->index);
    return problem_of(&call);
}

way_list *ways_of_case(const product_kind *kind, const gemm_product *product, const gemm_device *device,
                       double widest_ratio) {
    static way_list list;
    const gemm_problem problem = problem_of_case(product, device);
    const plan_settings settings = settings_for(kind);
    list_ways(&problem, device, &settings, widest_ratio, &list);
    return &list;
}

static const void *zero_or_one(gemm_type type, bool is_one) {
    static const _Alignas(16) double f64[2][2] = {{0, 0}, {1, 0}};
    static const _Alignas(16) float f32[2][2] = {{0, 0}, {1, 0}};
    return scalar_size(type) == 8 ? (const void *)f64[is_one] : f32[is_one];
}

static gemm_product plain_square(gemm_type type, int64_t n) {
    gemm_product x = {sizeof x, type,   GEMM_COL_MAJOR, GEMM_NO_TRANS, GEMM_NO_TRANS,
                      .m = n,   .n = n, .k = n,         .batch = 1};
    x.alpha = zero_or_one(type, true);
    x.beta = zero_or_one(type, false);
    return x;
}

/* Kernels compute whole tiles, so a side below 16 is as much work as a side of 16. */
static double tile_side(int64_t side) {
    return fmax((double)side, 16);
}

/* Cuts the product's arrays from those of the limits. Gives false if the product is too large for them. */
static bool place(gemm_product *x, const case_limits *limits, int64_t pad, int64_t offset) {
    const int64_t lengths[] = {op_transposes(x->op_a) ? x->k : x->m, op_transposes(x->op_b) ? x->n : x->k,
                               x->m};
    const int64_t counts[] = {x->m * x->k, x->k * x->n, x->m * x->n};
    bool fits =
        tile_side(x->m) * tile_side(x->n) * tile_side(x->k) * (double)x->batch <= limits->most_multiply_adds;
    for (int operand = A; operand < OPERANDS; ++operand) {
        const int64_t size = element_size(array_type(x, operand));
        const int64_t ld = lengths[operand] + pad;
        const int64_t stride = counts[operand] / lengths[operand] * ld;
        set_array(x, operand, (call_array){limits->arrays[operand] + offset * size, ld, stride});
        fits = fits && stride <= (limits->array_bytes / size - offset) / x->batch;
    }
    return fits;
}

static double predicted_seconds(const product_kind *kind, const gemm_product *x, const gemm_device *device) {
    const gemm_problem problem = problem_of_case(x, device);
    const plan_settings settings = settings_for(kind);
    return plan_product(&problem, device, &settings).seconds;
}

typedef struct {
    double least, most;
} size_range;

typedef struct {
    size_range sides, batch;
    double share_of_batches;
} case_family;

static const case_family case_families[] = {
    {{1, LONGEST_SIDE}, {1, 0x1p16}, 0.25},
    /* The methods compete most closely where every side is large. */
    {{200, LONGEST_SIDE}, {1, 0x1p16}, 0.25},
    /* One very long side spreads a thin product's columns over many pages. */
    {{1, 0x1p24}, {1, 0x1p16}, 0.25},
    /* Tiny products take longer than a launch only if there are thousands of them. */
    {{1, 64}, {0x1p12, 0x1p22}, 1}};

static int64_t draw_log_uniform(random_source *source, size_range range, double scale) {
    const double most = fmax(1, scale * range.most);
    const double least = fmin(range.least, most);
    return llround(least * pow(most / least, random_uniform(source)));
}

static void draw_sizes(gemm_product *x, random_source *source, const case_family *family, double scale) {
    const int64_t unit = scale * family->sides.most > MOST_PAD && random_uniform(source) < 0.5 ? MOST_PAD : 1;
    int64_t *const sizes[] = {&x->m, &x->n, &x->k};
    for (int i = 0; i < 3; ++i) {
        *sizes[i] = round_up64(draw_log_uniform(source, family->sides, scale), unit);
    }
    x->batch = random_uniform(source) < family->share_of_batches
                   ? draw_log_uniform(source, family->batch, scale)
                   : 1;
}

gemm_product tuning_case(const product_kind *kind, const case_limits *limits, const gemm_device *device,
                         random_source *source) {
    const case_family *family =
        &case_families[random_between(source, 0, sizeof case_families / sizeof *case_families - 1)];
    /* The sizes shrink slowly, so that the search ends even if the predictions are absurd. */
    for (int tries = 0;; ++tries) {
        const double scale = pow(0.99, tries);
        gemm_product x = plain_square(kind->type, 1);
        draw_sizes(&x, source, family, scale);
        x.op_a = random_uniform(source) < 0.5 ? GEMM_CONJ_TRANS : GEMM_NO_TRANS;
        x.op_b = random_uniform(source) < 0.5 ? GEMM_TRANS : GEMM_NO_TRANS;
        x.beta = zero_or_one(x.type, random_uniform(source) < 0.3);
        const int64_t pad = random_uniform(source) < 0.2 ? random_between(source, 1, MOST_PAD) : 0;
        if (place(&x, limits, pad, random_uniform(source) < 0.1) &&
            (scale * family->sides.most <= 1 ||
             predicted_seconds(kind, &x, device) <= LONGEST_CASE_SECONDS)) {
            return x;
        }
    }
}

gemm_product tuning_square(const product_kind *kind, const case_limits *limits, const gemm_device *device) {
    for (int64_t n = LONGEST_SIDE;; n /= 2) {
        gemm_product x = plain_square(kind->type, n);
        if ((place(&x, limits, 0, 0) && predicted_seconds(kind, &x, device) <= LONGEST_SQUARE_SECONDS) ||
            n == 1) {
            return x;
        }
    }
}
