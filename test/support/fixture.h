/* One product under test: random data inside guard bytes, checked against the reference's own bound. */
#ifndef CROSSGEMM_TEST_FIXTURE_H
#define CROSSGEMM_TEST_FIXTURE_H

#include "arrays.h"
#include "harness.h"
#include "platform.h"
#include "random.h"

enum { PRODUCT_TYPES = GEMM_TYPE_BF16 + 1 };

typedef enum { ON_DEVICE, ON_HOST, PINNED, MANAGED } location;

/* Zero is a sensible default for every field: one column-major complex f64 NN product, packed, on the device.
 * alpha = 0 stands for 1 unless `zero_alpha` is set. */
typedef struct {
    gemm_context *ctx;
    gemm_type type;
    gemm_order order;
    gemm_op op_a, op_b;
    gemm_fill fill;
    int64_t m, n, k, batch;
    double alpha[2], beta[2];
    bool zero_alpha;
    bool stream_ordered; /* If so, alpha and beta are in an array, at `scalars_where`. */
    location scalars_where;
    int64_t padding[OPERANDS]; /* elements added to the leading dimension */
    int64_t gap[OPERANDS];     /* elements between matrices */
    int64_t shift[OPERANDS];   /* real scalars by which the array misses alignment */
    bool shared[OPERANDS];     /* stride 0 */
    location where[OPERANDS];
    bool tables;
    location tables_where;
    bool whole_numbers; /* The data is from -2 to 2, so with whole scalars every method must be exact. */
    uint64_t seed;
} product_case;

typedef struct {
    location where;
    int64_t bytes;
    char *image;  /* on the host: what the array held before the call */
    char *memory; /* what the call is given */
} test_array;

typedef struct {
    product_case given;
    bool is_as_drawn; /* No test has set an entry of A or B, so the result is held to its typical error. */
    gemm_product host, call; /* on the images, and on the real arrays */
    test_array arrays[OPERANDS], tables[OPERANDS], ordered_scalars;
    double scalars[2][3]; /* offset by one, to be aligned no more than they need be */
} fixture;

/* Normal data; C is NaN where beta = 0. Everything between the entries is NaN too. */
fixture *fixture_create(product_case given);
void fixture_destroy(fixture *f);

/* Set entries of op(A), op(B) or C, before conjugation, in the image. The columns of a batch's later matrices
 * follow those of the first. */
void fixture_set(fixture *f, int operand, int64_t row, int64_t col, double re, double im);
void fixture_fill(fixture *f, int operand, double re, double im);
/* Reads what those set. A real entry has a second part of 0. */
double fixture_entry(const fixture *f, int operand, int64_t row, int64_t col, int part);

void fixture_set_scalars(fixture *f, const double alpha[2], const double beta[2]);

void fixture_upload(fixture *f);
gemm_status fixture_call(fixture *f);
/* C's whole array as it is now. The caller frees it. */
char *fixture_download(const fixture *f);
/* One part of one entry of the first C, as it is now. */
double fixture_result(const fixture *f, int64_t row, int64_t col, int part);
/* Every entry is within the bound, and no other byte has changed, in the other triangle either. Big products
 * are sampled. */
void fixture_verify(const fixture *f);
/* Whether C's entries are within the bound, for tests that expect them not to be. */
bool fixture_is_accurate(const fixture *f);
/* Each entry of the first C has the bits of its mirror image. */
void fixture_verify_symmetric(const fixture *f);
void fixture_verify_untouched(const fixture *f);

/* Upload, call, verify. */
void fixture_check(fixture *f);
void check_product(product_case given);

/* Random order, ops, scalars, paddings and alignment, with sizes up to `largest`. */
product_case random_case(random_source *source, gemm_type type, int64_t largest);
gemm_context *create_context(void);
/* Skips the test on the cpu backend. */
void require_gpu_backend(void);
/* A test that meets a type which the build left out counts as skipped. check_product passes over such a type.
 */
bool has_type(gemm_type type);
void require_type(gemm_type type);

#define EVERY_TYPE_UP_TO(last, type)                                                                         \
    for (gemm_type type = GEMM_TYPE_COMPLEX_F64; (type) <= (last); ++(type))                                 \
        if (has_type(type))
#define EVERY_TYPE(type) EVERY_TYPE_UP_TO(GEMM_TYPE_BF16, type)

#endif
