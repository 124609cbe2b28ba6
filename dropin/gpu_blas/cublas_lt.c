/* cublasLtMatmul: D = alpha op(A) op(B) + beta C + bias. Its descriptors are opaque, so they are read through
 * the getters of the caller's own cuBLASLt. The enums are as its headers have them in CUDA 12 and 13.
 *
 * Most calls are of types that we do not serve, so only the shape is read at first. */
#include "cublas_shared.h"
#include "export.h"

enum { ORDER_COL = 0, ORDER_ROW = 1 };
enum { EPILOGUE_DEFAULT = 1, EPILOGUE_BIAS = 4 };
enum { FILL_MODE_FULL = 2, TYPE_NOT_SET = -1, INVARIANCE_NOT_SET = 0x8000 };

/* The attributes of a matrix layout. Those that follow, such as planar storage, must be 0. */
enum { TYPE, ORDER, ROWS, COLS, LD, BATCH, STRIDE, LAYOUT_ATTRIBUTES_READ };
/* The attributes of an operation. */
enum {
    COMPUTE_TYPE = 0,
    SCALE_TYPE = 1,
    POINTER_MODE = 2,
    TRANS_A = 3,
    TRANS_B = 4,
    FILL_MODE = 6,
    EPILOGUE = 7,
    BIAS_POINTER = 8,
    BIAS_STRIDE = 10,
    SM_COUNT_TARGET = 15,
    AUX_TYPE = 22,
    BIAS_TYPE = 26,
    BATCH_INVARIANCE = 41
};
/* A newer cuBLASLt has more attributes than we know of, so each descriptor is asked for this many. */
enum { LAYOUT_ATTRIBUTES = 16, OPERATION_ATTRIBUTES = 64 };

typedef int attribute_getter(void *descriptor, int attribute, void *value, size_t bytes, size_t *written);

typedef struct {
    attribute_getter *get;
    void *address;
} descriptor;

static descriptor operation_of(const vendor_call *call) {
    return (descriptor){(attribute_getter *)find_as_caller("cublasLtMatmulDescGetAttribute", call),
                        call->lt.operation};
}

static descriptor layout_at(const vendor_call *call, void *address) {
    return (descriptor){(attribute_getter *)find_as_caller("cublasLtMatrixLayoutGetAttribute", call),
                        address};
}

/* No check below accepts this value. */
#define UNREADABLE INT32_MIN

/* A getter takes only a buffer of exactly the attribute's size. */
static int64_t read_sized(descriptor from, int attribute, size_t bytes) {
    union {
        int8_t small;
        int32_t medium;
        int64_t large;
    } value;
    size_t written;
    if (from.get == NULL || from.address == NULL || bytes > sizeof value ||
        from.get(from.address, attribute, &value, bytes, &written) != 0) {
        return UNREADABLE;
    }
    switch (bytes) {
    case sizeof value.small:
        return value.small;
    case sizeof value.medium:
        return value.medium;
    case sizeof value.large:
        return value.large;
    default:
        return UNREADABLE;
    }
}

static int read_int(descriptor from, int attribute) {
    return (int)read_sized(from, attribute, sizeof(int32_t));
}

static int64_t read_long(descriptor from, int attribute) {
    return read_sized(from, attribute, sizeof(int64_t));
}

/* Whether an attribute is 0, or else one that this cuBLASLt does not have. */
static bool is_unset(descriptor from, int attribute) {
    size_t bytes = 0;
    return from.get(from.address, attribute, NULL, 0, &bytes) != 0 || read_sized(from, attribute, bytes) == 0;
}

static void interpret_matmul(vendor_call *call) {
    const descriptor operation = operation_of(call);
    const descriptor a = layout_at(call, call->lt.a_layout);
    const descriptor d = {a.get, call->lt.d_layout};
    gemm_product *x = &call->product;
    x->op_a = op_of(read_int(operation, TRANS_A));
    x->op_b = op_of(read_int(operation, TRANS_B));
    x->m = read_long(d, ROWS);
    x->n = read_long(d, COLS);
    x->k = read_long(a, x->op_a == GEMM_NO_TRANS ? COLS : ROWS);
    x->batch = read_int(d, BATCH);
    /* The types of the other matrices are checked with the rest of their layouts. */
    call->ex.a_type = call->ex.b_type = call->ex.c_type = read_int(a, TYPE);
    call->ex.compute = read_int(operation, COMPUTE_TYPE);
    interpret_ex(call);
}

typedef struct {
    int order;
    int64_t ld, stride;
} matrix_layout;

/* Gives false unless op(X) is a plain matrix of `rows` by `cols`, with the call's type and batch. */
static bool read_layout(const vendor_call *call, void *address, gemm_op op, int64_t rows, int64_t cols,
                        matrix_layout *layout) {
    const descriptor x = layout_at(call, address);
    const int64_t batch = call->product.batch;
    *layout = (matrix_layout){read_int(x, ORDER), read_long(x, LD), batch > 1 ? read_long(x, STRIDE) : 0};
    bool is_plain = (layout->order == ORDER_COL || layout->order == ORDER_ROW) &&
                    read_int(x, TYPE) == call->ex.a_type && read_int(x, BATCH) == batch &&
                    read_long(x, op_transposes(op) ? COLS : ROWS) == rows &&
                    read_long(x, op_transposes(op) ? ROWS : COLS) == cols;
    for (int attribute = LAYOUT_ATTRIBUTES_READ; attribute < LAYOUT_ATTRIBUTES && is_plain; ++attribute) {
        is_plain = is_unset(x, attribute);
    }
    return is_plain;
}

/* A matrix that is stored in the other order than D is its transpose in D's order. */
static gemm_op op_in_order(gemm_op op, bool has_other_order) {
    if (!has_other_order) {
        return op;
    }
    if (op == GEMM_CONJ_TRANS) {
        return GEMM_CONJ;
    }
    return op == GEMM_TRANS ? GEMM_NO_TRANS : GEMM_TRANS;
}

static bool read_layouts(vendor_call *call, matrix_layout *c) {
    gemm_product *x = &call->product;
    matrix_layout a;
    matrix_layout b;
    matrix_layout d;
    if (x->op_a == 0 || x->op_b == 0 || !read_layout(call, call->lt.a_layout, x->op_a, x->m, x->k, &a) ||
        !read_layout(call, call->lt.b_layout, x->op_b, x->k, x->n, &b) ||
        !read_layout(call, call->lt.c_layout, GEMM_NO_TRANS, x->m, x->n, c) ||
        !read_layout(call, call->lt.d_layout, GEMM_NO_TRANS, x->m, x->n, &d) || c->order != d.order) {
        return false;
    }
    x->order = d.order == ORDER_ROW ? GEMM_ROW_MAJOR : GEMM_COL_MAJOR;
    x->op_a = op_in_order(x->op_a, a.order != d.order);
    x->op_b = op_in_order(x->op_b, b.order != d.order);
    x->lda = a.ld;
    x->ldb = b.ld;
    x->ldc = d.ld;
    x->stride_a = a.stride;
    x->stride_b = b.stride;
    x->stride_c = d.stride;
    return true;
}

static bool is_harmless(const vendor_call *call, descriptor operation, int attribute) {
    switch (attribute) {
    /* These are read where they are used. */
    case COMPUTE_TYPE:
    case POINTER_MODE:
    case TRANS_A:
    case TRANS_B:
    case EPILOGUE:
    case BIAS_POINTER:
    case BIAS_STRIDE:
    case SM_COUNT_TARGET:
        return true;
    case SCALE_TYPE:
        return read_int(operation, attribute) == call->ex.a_type;
    case FILL_MODE:
        return read_int(operation, attribute) == FILL_MODE_FULL;
    case AUX_TYPE:
    case BIAS_TYPE: {
        const int type = read_int(operation, attribute);
        return type == TYPE_NOT_SET || type == call->ex.a_type;
    }
    case BATCH_INVARIANCE:
        return is_unset(operation, attribute) || read_int(operation, attribute) == INVARIANCE_NOT_SET;
    default:
        return is_unset(operation, attribute);
    }
}

/* The product has no other input than its own C, so a C that is not D is added afterwards. */
static void place_c(vendor_call *call, matrix_layout c, bool has_device_scalars) {
    gemm_product *x = &call->product;
    if (call->lt.c == x->c && c.ld == x->ldc && c.stride == x->stride_c) {
        return;
    }
    if (has_device_scalars || !beta_equals(x, 0)) {
        call->addends[call->addend_count++] = (addend){x->beta, call->lt.c, c.ld, c.stride};
    }
    x->beta = scalar_zero(x->type);
}

static bool read_epilogue(vendor_call *call, descriptor operation) {
    const gemm_product *x = &call->product;
    const int epilogue = read_int(operation, EPILOGUE);
    /* cuBLASLt defines a bias only for a column-major D. */
    if (epilogue != EPILOGUE_BIAS || x->order != GEMM_COL_MAJOR) {
        return epilogue == EPILOGUE_DEFAULT;
    }
    const int64_t address = read_long(operation, BIAS_POINTER);
    const int64_t stride = x->batch > 1 ? read_long(operation, BIAS_STRIDE) : 0;
    // NOLINTNEXTLINE: the attribute is a pointer
    call->addends[call->addend_count++] = (addend){scalar_one(x->type), (const void *)address, 0, stride};
    return address != UNREADABLE;
}

static route_verdict read_descriptors(vendor_call *call, handle_state *state) {
    const gemm_product *x = &call->product;
    if (call->handle == NULL || x->alpha == NULL || x->beta == NULL) {
        return BAD_ARGUMENTS;
    }
    const descriptor operation = operation_of(call);
    const int pointer_mode = read_int(operation, POINTER_MODE);
    matrix_layout c;
    /* cuBLAS's own calls are parts of its routines, and may use attributes that no getter shows. */
    bool is_served = (pointer_mode == POINTER_MODE_HOST || pointer_mode == POINTER_MODE_DEVICE) &&
                     !caller_defines(vendor.stream_getter, call->site) && read_layouts(call, &c);
    for (int attribute = 0; attribute < OPERATION_ATTRIBUTES && is_served; ++attribute) {
        is_served = is_harmless(call, operation, attribute);
    }
    if (!is_served) {
        return NOT_SERVED;
    }
    *state = (handle_state){call->lt.stream, .has_device_scalars = pointer_mode == POINTER_MODE_DEVICE};
    const void *beta = x->beta;
    place_c(call, c, state->has_device_scalars);
    if (!read_epilogue(call, operation)) {
        return NOT_SERVED;
    }
    /* The caller's scalars now go with constants of ours, which the device cannot read. So the library must
     * tell them apart by their addresses, and then it reads only device memory in stream order. */
    if (state->has_device_scalars && x->beta != beta) {
        if (!is_device_memory(x->alpha) || !is_device_memory(beta)) {
            return HOST_MEMORY;
        }
        state->has_device_scalars = false;
    }
    return apply_settings(call, DEFAULT_MATH, read_int(operation, SM_COUNT_TARGET), state);
}

// clang-format off
#define LT(X, Type, name) X(Type, name, .lt.name = (name))
#define MATMUL(X, Int)                                                                                       \
    LT(X, void *, operation), SCALAR(X, alpha),                                                              \
    FIELD(X, const void *, a), LT(X, void *, a_layout), FIELD(X, const void *, b), LT(X, void *, b_layout),  \
    SCALAR(X, beta), LT(X, const void *, c), LT(X, void *, c_layout),                                        \
    X(void *, d, .product.c = d), LT(X, void *, d_layout), LT(X, void *, algorithm),                         \
    X(void *, workspace, .workspace = workspace),                                                            \
    X(size_t, workspace_bytes, .workspace_bytes = workspace_bytes), LT(X, void *, stream)

EXPORT_WIDTH(cublasLtMatmul, int64_t, MATMUL, .interpret = interpret_matmul, .read_settings = read_descriptors)
