/* GEMM_MATH_REPRODUCIBLE, word for word from its specification. It sums in 128 bits and has no moduli, so it
 * is an oracle for the GPUs. */
#include "reproducible.h"

#include "core/fixed_point.h"
#include "core/subproblem.h"

/* A row of op(A) or a column of op(B). */
typedef struct {
    const gemm_problem *p;
    const gemm_matrix *matrix;
    int64_t start, step;
    bool is_finite;
    int scale_exponent;
} vector;

static double number_of(const vector *v, int64_t l, int part) {
    const int64_t index = (v->start + l * v->step) * type_parts(v->p->type) + part;
    const double x = load_scalar(v->p->type, v->matrix->data, index);
    return part == 1 && v->matrix->conjugated ? -x : x;
}

static vector scaled_vector(const gemm_problem *p, const gemm_matrix *matrix, bool along_k, int64_t index,
                            int norm_bits) {
    vector v = {p, matrix, along_k ? index * matrix->ld : index, along_k ? 1 : matrix->ld, true, 0};
    const int parts = type_parts(p->type);
    double largest = 0;
    for (int64_t i = 0; i < p->k * parts; ++i) {
        const double x = fabs(number_of(&v, i / parts, (int)(i % parts)));
        v.is_finite = v.is_finite && isfinite(x);
        largest = x > largest ? x : largest;
    }
    if (!v.is_finite || largest == 0) {
        return v;
    }
    const int unit_exponent = ilogb(largest) - NORM_BOUND_BITS;
    uint64_t squares = 0;
    for (int64_t i = 0; i < p->k * parts; ++i) {
        const double x = fabs(number_of(&v, i / parts, (int)(i % parts)));
        const uint64_t units = x == 0 ? 0 : (uint64_t)ldexp(x, -unit_exponent) + 1;
        squares += units * units;
    }
    v.scale_exponent = norm_bits - unit_exponent - ceil_log4(squares);
    return v;
}

static void round_terms(const vector *v, int64_t first, int count, rounded_terms terms) {
    for (int part = 0; part < type_parts(v->p->type); ++part) {
        for (int l = 0; l < count; ++l) {
            terms[part][l] =
                v->is_finite ? llrint(ldexp(number_of(v, first + l, part), v->scale_exponent)) : 0;
        }
    }
}

static void add_terms(wide_integer sum[2], rounded_terms a, rounded_terms b, int parts, int count) {
    for (int i = 0; i < parts * parts; ++i) {
        const int of_a = i % 2;
        const int of_b = i / 2;
        wide_integer product = 0;
        for (int l = 0; l < count; ++l) {
            product += (wide_integer)a[of_a][l] * b[of_b][l];
        }
        sum[of_a ^ of_b] += of_a & of_b ? -product : product;
    }
}

/* Any order of adding infinities and NaNs gives the same result. */
static double non_finite_sum(const vector *a, const vector *b, int part) {
    double sum = 0;
    for (int64_t l = 0; l < a->p->k; ++l) {
        for (int of_a = 0; of_a < type_parts(a->p->type); ++of_a) {
            const double x = number_of(a, l, of_a);
            const double y = number_of(b, l, of_a ^ part);
            sum += isfinite(x) && isfinite(y) ? 0 : of_a > part ? -(x * y) : x * y;
        }
    }
    return sum;
}

void reproducible_sums(const gemm_problem *tile, int norm_bits, reproducible_scratch *scratch,
                       tile_sums sums) {
    const int parts = type_parts(tile->type);
    const int64_t m = tile->m;
    const int64_t n = tile->n;
    vector rows[TILE];
    vector cols[TILE];
    for (int64_t row = 0; row < m; ++row) {
        rows[row] = scaled_vector(tile, &tile->a, tile->a.transposed, row, norm_bits);
    }
    for (int64_t col = 0; col < n; ++col) {
        cols[col] = scaled_vector(tile, &tile->b, !tile->b.transposed, col, norm_bits);
    }
    memset(scratch->exact, 0, sizeof scratch->exact);
    for (int64_t first = 0; first < tile->k; first += TILE) {
        const int count = (int)min64(TILE, tile->k - first);
        rounded_terms *a = scratch->rows;
        rounded_terms b;
        for (int64_t row = 0; row < m; ++row) {
            round_terms(&rows[row], first, count, a[row]);
        }
        for (int64_t col = 0; col < n; ++col) {
            round_terms(&cols[col], first, count, b);
            for (int64_t row = 0; row < m; ++row) {
                add_terms(scratch->exact[col][row], a[row], b, parts, count);
            }
        }
    }
    for (int64_t col = 0; col < n; ++col) {
        for (int64_t row = 0; row < m; ++row) {
            const vector *a = &rows[row];
            const vector *b = &cols[col];
            for (int part = 0; part < parts; ++part) {
                sums[col][row][part] = a->is_finite && b->is_finite
                                           ? ldexp((double)scratch->exact[col][row][part],
                                                   -a->scale_exponent - b->scale_exponent)
                                           : non_finite_sum(a, b, part);
            }
        }
    }
}
