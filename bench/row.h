/* One case to measure. Its fields have the same names as options and as CSV columns. */
#ifndef CROSSGEMM_BENCH_ROW_H
#define CROSSGEMM_BENCH_ROW_H

#include "core/conversion.h"
#include "families.h"
#include "plan/plan.h"

typedef enum { PEER_BLAS, PEER_COPY, PEER_NONE } peer_kind;

typedef struct {
    gemm_type type;
    gemm_routine routine;
    bool is_right; /* This is the side of a square factor. */
    gemm_math math;
    double tolerance;
    char tolerance_text[32]; /* It is printed as it was typed, so that results match their cases. */
    const data_family *data;
    bool permuted; /* The rows of op(A), the columns of op(B), and k are each in a random order. */
    gemm_op op_a, op_b;
    gemm_fill fill;
    int64_t m, n, k, batch;
    int64_t group; /* Unless it is 0, this many products have random sizes up to m, n and k. */
    double beta;
    bool tables;                     /* The batch is given as tables of pointers, which are on the host. */
    int64_t workspace_mib, free_mib; /* Either is -1 if it is not set. */
    bool only_peer;                  /* Only the vendor's BLAS is timed, and nothing is checked. */
    bool on_host;                    /* the operands are in pageable memory */
    peer_kind peer;
    double target; /* the least ratio wanted; 0 for none */
    gemm_method method;
    int64_t tiling; /* a row of the tile table, or -1 */
    int64_t slices; /* of k, or 0 */

    const conversion *conversion; /* of m elements, in place of a product; or NULL */
    gemm_rounding rounding;
    int64_t offset; /* A product's arrays, or a conversion's source, miss alignment by this many elements. */
    int64_t pad;    /* Each leading dimension has this many more. */
} bench_row;

extern const char *const math_names[];
extern const char *const rounding_names[];
extern const char op_letters[];

bench_row default_row(void);
bool is_field(const char *name);
/* Letter case does not matter. A failure's reason is in gemm_last_error(). */
gemm_status set_field(bench_row *row, const char *name, const char *value);
gemm_status check_complete(const bench_row *row);
double beta_of(const bench_row *row);
gemm_status parse_number(const char *name, const char *value, double *number);

/* Each line changes a copy of `defaults`. The caller frees *rows. */
gemm_status read_csv(const char *path, bench_row defaults, bench_row **rows, int *count);

#endif
