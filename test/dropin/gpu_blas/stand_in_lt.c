/* A library that plays cuBLASLt. Its descriptors keep their attributes, and its product computes nothing. */
#pragma GCC visibility push(default)
#include "lt_api.h"
#pragma GCC visibility pop

#include "stand_in.h"

#include <stdlib.h>
#include <string.h>

enum { ATTRIBUTES = 64, INVALID_VALUE = 7 };

/* These are the sizes of cuBLASLt 13's attributes. It has none where the size is 0. */
static const size_t layout_sizes[ATTRIBUTES] = {4, 4, 8, 8, 8, 4, 8, 8, 4};
static const size_t operation_sizes[ATTRIBUTES] = {4,
                                                   4,
                                                   4,
                                                   4,
                                                   4,
                                                   4,
                                                   4,
                                                   4,
                                                   8,
                                                   0,
                                                   8,
                                                   8,
                                                   8,
                                                   8,
                                                   8,
                                                   4,
                                                   4,
                                                   8,
                                                   8,
                                                   8,
                                                   8,
                                                   8,
                                                   4,
                                                   8,
                                                   8,
                                                   1,
                                                   4,
                                                   0,
                                                   0,
                                                   0,
                                                   0,
                                                   4,
                                                   4,
                                                   4,
                                                   4,
                                                   4,
                                                   8,
                                                   4,
                                                   8,
                                                   8,
                                                   8,
                                                   4,
                                                   [FUTURE_ATTRIBUTE] = 4};

typedef struct {
    const size_t *sizes;
    int64_t values[ATTRIBUTES];
} descriptor;

static int create(void **result, descriptor first) {
    *result = memcpy(malloc(sizeof first), &first, sizeof first); // NOLINT: a test may crash without memory
    return 0;
}

/* The process ends if a descriptor is of the other kind, or from another version of the library. */
static int64_t *value_of(descriptor *x, const size_t *sizes, int attribute) {
    if (x->sizes != sizes) {
        abort();
    }
    return attribute < ATTRIBUTES && sizes[attribute] != 0 ? &x->values[attribute] : NULL;
}

static int set(descriptor *x, const size_t *sizes, int attribute, const void *value, size_t bytes) {
    int64_t *kept = value_of(x, sizes, attribute);
    if (kept == NULL || bytes != sizes[attribute]) {
        return INVALID_VALUE;
    }
    memcpy(kept, value, bytes);
    return 0;
}

static int get(descriptor *x, const size_t *sizes, int attribute, void *value, size_t bytes,
               size_t *written) {
    const int64_t *kept = value_of(x, sizes, attribute);
    if (kept == NULL || (bytes != 0 && bytes != sizes[attribute])) {
        return INVALID_VALUE;
    }
    *written = sizes[attribute];
    if (bytes != 0) {
        memcpy(value, kept, bytes);
    }
    return 0;
}

int cublasLtCreate(void **handle) {
    static char only_handle;
    *handle = &only_handle;
    return 0;
}

int cublasLtMatmulDescCreate(void **operation, int compute_type, int scale_type) {
    return create(operation, (descriptor){operation_sizes,
                                          {compute_type, scale_type, [FILL_MODE] = 2, [EPILOGUE] = 1,
                                           [AUX_TYPE] = -1, [BIAS_TYPE] = -1, [BATCH_INVARIANCE] = 0x8000}});
}

int cublasLtMatrixLayoutCreate(void **layout, int type, uint64_t rows, uint64_t cols, int64_t ld) {
    return create(layout, (descriptor){layout_sizes, {type, 0, (int64_t)rows, (int64_t)cols, ld, 1}});
}

#define DEFINE_ACCESSORS(Kind, kind)                                                                         \
    int cublasLt##Kind##Destroy(void *(kind)) {                                                              \
        free(kind);                                                                                          \
        return 0;                                                                                            \
    }                                                                                                        \
    int cublasLt##Kind##SetAttribute(void *(kind), int attribute, const void *value, size_t bytes) {         \
        return set(kind, kind##_sizes, attribute, value, bytes);                                             \
    }                                                                                                        \
    int cublasLt##Kind##GetAttribute(void *(kind), int attribute, void *value, size_t bytes,                 \
                                     size_t *written) {                                                      \
        return get(kind, kind##_sizes, attribute, value, bytes, written);                                    \
    }
DEFINE_ACCESSORS(MatmulDesc, operation)
DEFINE_ACCESSORS(MatrixLayout, layout)

__attribute__((visibility("default"))) const void *stand_in_lt_arguments[16];

int cublasLtMatmul(MATMUL_PARAMETERS) {
    value_of(operation, operation_sizes, 0);
    const void *size = (const void *)workspace_bytes; // NOLINT: it is only compared
    const void *seen[] = {handle, operation, alpha, a,        a_layout,  b,         b_layout, beta,
                          c,      c_layout,  d,     d_layout, algorithm, workspace, size,     stream};
    memcpy(stand_in_lt_arguments, seen, sizeof seen);
    return STAND_IN_STATUS;
}
