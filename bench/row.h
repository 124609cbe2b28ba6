/* One case to measure. Its fields have the same names as options and as CSV columns. */
#ifndef CROSSGEMM_BENCH_ROW_H
#define CROSSGEMM_BENCH_ROW_H

#include "core/conversion.h"
#include "operands.h"

/* The peer is what our time is compared with: the vendor's BLAS, or a copy of as many bytes. */
typedef enum { PEER_BLAS, PEER_COPY, PEER_NONE } peer_kind;

typedef struct {
    workload work;
    gemm_math math;
    double tolerance;
    char math_text[48]; /* The tolerance is printed as it was typed, so that results match their cases. */
    int64_t group;      /* Unless it is 0, this many products have random sizes up to m, n and k. */
    bool tables;        /* The batch is given as tables of pointers, which are on the host. */
    bool on_host;       /* The operands are in pageable memory. */
    bool prepares_a;    /* A is prepared once, before the calls that are timed. */
    int64_t workspace_mib, free_mib; /* Either is -1 if it is not set. */
    peer_kind peer;
    bool only_peer; /* Only the vendor's BLAS is timed, and nothing is checked. */
    double ratio;   /* The peer should take at least this many times as long. */

    /* These force the planner's choices. A method or slices of 0, and a tiling of -1, leave it free. */
    gemm_method method;
    int64_t tiling, slices;

    const conversion *conversion; /* Unless it is NULL, m elements are converted in place of a product. */
    gemm_rounding rounding;
} bench_row;

enum { FIELD_COUNT = 27 };
extern const char *const rounding_names[];
extern const char op_letters[];

bench_row default_row(void);
/* Gives the BLAS name, such as zherk, or a product's typed call. The text lasts until the next call. */
const char *call_name(gemm_type type, gemm_routine routine);
const char *field_name(int field);
/* Gives -1 for a name that is no field's. Letter case does not matter, here or in a value. */
int find_field(const char *name);
gemm_status set_field(bench_row *row, int field, const char *value);
/* Checks that the fields make sense together. */
gemm_status check_row(const bench_row *row);

/* Each line changes a copy of `defaults`. The caller frees *rows. */
gemm_status read_csv(const char *path, bench_row defaults, bench_row **rows, int *count);

#endif
