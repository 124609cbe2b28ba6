/* gemm_reference. It indexes the caller's arrays directly, so it shares no bug with the products. */
#include "call.h"
#include "core/pointer.h"
#include "core/types.h"

#include <math.h>

typedef struct {
    long double re, im;
} wide_complex;

/* op(X) for one array X of the call. */
typedef struct {
    gemm_type type;
    const void *data;
    int64_t row_step, col_step;
    bool conjugated;
} view;

static view view_of(gemm_type type, gemm_order order, gemm_op op, const void *data, int64_t ld) {
    const bool rows_adjacent = (order == GEMM_COL_MAJOR) != op_transposes(op);
    return (view){type, data, rows_adjacent ? 1 : ld, rows_adjacent ? ld : 1, op_conjugates(op)};
}

static inline wide_complex entry(const view *x, int64_t row, int64_t col) {
    const int64_t index = row * x->row_step + col * x->col_step;
    if (type_parts(x->type) == 1) {
        return (wide_complex){load_scalar(x->type, x->data, index), 0};
    }
    const long double im = load_scalar(x->type, x->data, 2 * index + 1);
    return (wide_complex){load_scalar(x->type, x->data, 2 * index), x->conjugated ? -im : im};
}

/* A real factor scales each part by itself, so that an infinite part does not turn the other into NaN. */
static wide_complex scaled(wide_complex factor, wide_complex x) {
    if (factor.im == 0) {
        return (wide_complex){factor.re * x.re, factor.re * x.im};
    }
    return (wide_complex){factor.re * x.re - factor.im * x.im, factor.re * x.im + factor.im * x.re};
}

static wide_complex dot(const view *a, const view *b, int64_t row, int64_t col, int64_t k,
                        wide_complex *magnitudes) {
    wide_complex sum = {0, 0};
    wide_complex size = {0, 0};
    for (int64_t l = 0; l < k; ++l) {
        const wide_complex x = entry(a, row, l);
        const wide_complex y = entry(b, l, col);
        sum.re += x.re * y.re - x.im * y.im;
        sum.im += x.re * y.im + x.im * y.re;
        size.re += fabsl(x.re * y.re) + fabsl(x.im * y.im);
        size.im += fabsl(x.re * y.im) + fabsl(x.im * y.re);
    }
    *magnitudes = size;
    return sum;
}

static void put(long double *array, int parts, int64_t index, wide_complex value) {
    if (array != NULL) {
        array[index * parts] = value.re;
    }
    if (array != NULL && parts == 2) {
        array[index * parts + 1] = value.im;
    }
}

gemm_status gemm_reference(gemm_type type, gemm_order order, gemm_op op_a, gemm_op op_b, int64_t m, int64_t n,
                           int64_t k, const void *alpha, const void *a, int64_t lda, const void *b,
                           int64_t ldb, const void *beta, const void *c, int64_t ldc, long double *result,
                           long double *sums) {
    TRY(check_layout(&(gemm_product){.type = type,
                                     .order = order,
                                     .op_a = op_a,
                                     .op_b = op_b,
                                     .m = m,
                                     .n = n,
                                     .k = k,
                                     .alpha = alpha,
                                     .lda = lda,
                                     .ldb = ldb,
                                     .beta = beta,
                                     .ldc = ldc,
                                     .batch = 1}));
    if (m == 0 || n == 0) {
        return GEMM_SUCCESS;
    }
    const gemm_type c_type = result_type(type);
    const wide_complex alpha_value = entry(&(view){.type = c_type, .data = alpha}, 0, 0);
    const wide_complex beta_value = entry(&(view){.type = c_type, .data = beta}, 0, 0);
    const bool multiplies = k > 0 && (alpha_value.re != 0 || alpha_value.im != 0);
    const bool reads_c = beta_value.re != 0 || beta_value.im != 0;
    TRY(check_pointer("result", result, 1));
    TRY(multiplies ? check_pointer("a", a, scalar_size(type)) : GEMM_SUCCESS);
    TRY(multiplies ? check_pointer("b", b, scalar_size(type)) : GEMM_SUCCESS);
    TRY(reads_c ? check_pointer("c", c, scalar_size(c_type)) : GEMM_SUCCESS);

    const view view_a = view_of(type, order, op_a, a, lda);
    const view view_b = view_of(type, order, op_b, b, ldb);
    const view view_c = view_of(c_type, order, GEMM_NO_TRANS, c, ldc);
    for (int64_t col = 0; col < n; ++col) {
        for (int64_t row = 0; row < m; ++row) {
            wide_complex value = {0, 0};
            wide_complex magnitudes = {0, 0};
            if (multiplies) {
                value = scaled(alpha_value, dot(&view_a, &view_b, row, col, k, &magnitudes));
            }
            if (reads_c) {
                const wide_complex kept = scaled(beta_value, entry(&view_c, row, col));
                value = (wide_complex){value.re + kept.re, value.im + kept.im};
            }
            const int64_t index = order == GEMM_COL_MAJOR ? col * m + row : row * n + col;
            put(result, type_parts(type), index, value);
            put(sums, type_parts(type), index, magnitudes);
        }
    }
    return GEMM_SUCCESS;
}
