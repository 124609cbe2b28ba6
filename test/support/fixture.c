#include "fixture.h"

#include "accuracy.h"
#include "core/built_types.h"
#include "core/sizes.h"
#include "core/triangle.h"
#include "core/types.h"
#include "public_call.h"
#include "run/context.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

/* All bits set is a NaN in every type. */
enum { GUARD_BYTES = 256, GUARD = 0xFF };

static test_array array_create(gemm_context *ctx, location where, int64_t bytes) {
    test_array array = {where, bytes, test_allocate(bytes), NULL};
    memset(array.image, GUARD, (size_t)bytes);
    void *memory = NULL;
    if (where == ON_DEVICE) {
        CHECK_OK(gemm_malloc(ctx, &memory, (size_t)bytes));
    } else if (where == PINNED) {
        CHECK_OK(backend_allocate_pinned(&memory, (size_t)bytes));
    } else {
        memory = where == MANAGED ? platform_allocate_managed(bytes) : test_allocate(bytes);
    }
    array.memory = memory;
    return array;
}

static void array_destroy(gemm_context *ctx, test_array array) {
    if (array.where == ON_HOST) {
        free(array.memory);
    } else {
        CHECK_OK(array.where == PINNED ? backend_free_pinned(array.memory) : gemm_free(ctx, array.memory));
    }
    free(array.image);
}

/* op(A), op(B) or C. */
typedef struct {
    gemm_type type;
    gemm_op op;
    int64_t rows, cols;
    call_array array;
} operand_view;

static operand_view view(const gemm_product *call, int operand) {
    const operand_view views[OPERANDS] = {
        {call->type, call->op_a, call->m, call->k, array_of(call, A)},
        {call->type, call->op_b, call->k, call->n, array_of(call, B)},
        {result_type(call->type), GEMM_NO_TRANS, call->m, call->n, array_of(call, C)}};
    return views[operand];
}

/* Where the i-th entry of the whole batch is, in elements. */
static int64_t offset_of(const fixture *f, const operand_view *x, int64_t i) {
    return entry_offset(f->host.order, x->op, x->array.ld, i % x->rows, i / x->rows % x->cols) +
           i / x->rows / x->cols * x->array.stride;
}

static void store_entry(gemm_type type, const void *data, int64_t offset, double re, double im) {
    for (int part = 0; part < type_parts(type); ++part) {
        store_scalar(type, (void *)data, offset * type_parts(type) + part, part == 0 ? re : im);
    }
}

static void create_table(fixture *f, int operand, int64_t size) {
    const call_array array = array_of(&f->call, operand);
    f->tables[operand] =
        array_create(f->given.ctx, f->given.tables_where, f->given.batch * (int64_t)sizeof(void *));
    for (int64_t i = 0; i < f->given.batch; ++i) {
        ((const void **)f->tables[operand].image)[i] = (const char *)array.data + i * array.stride * size;
    }
    set_array(&f->call, operand, (call_array){f->tables[operand].memory, array.ld, 0});
}

static double draw(const product_case *given, random_source *source) {
    return given->whole_numbers ? (double)random_between(source, -2, 2) : random_normal(source);
}

static void create_operand(fixture *f, int operand, random_source *source) {
    const product_case *given = &f->given;
    operand_view x = view(&f->host, operand);
    const bool by_columns = (given->order == GEMM_COL_MAJOR) != op_transposes(x.op);
    const int64_t ld = (by_columns ? x.rows : x.cols) + given->padding[operand];
    const int64_t extent = ld * (by_columns ? x.cols : x.rows) + given->gap[operand];
    const int64_t matrices = given->shared[operand] ? 1 : given->batch;
    const int64_t start = GUARD_BYTES + given->shift[operand] * scalar_size(x.type);
    f->arrays[operand] = array_create(given->ctx, given->where[operand],
                                      start + matrices * extent * element_size(x.type) + GUARD_BYTES);
    x.array = (call_array){f->arrays[operand].image + start, ld, given->shared[operand] ? 0 : extent};
    set_array(&f->host, operand, x.array);
    set_array(&f->call, operand, (call_array){f->arrays[operand].memory + start, ld, x.array.stride});
    const bool unread =
        operand == C && given->beta[0] == 0 && (given->beta[1] == 0 || type_parts(x.type) == 1);
    /* Long arrays draw from a pool, which is many times quicker. */
    double pool[1024];
    for (int64_t i = 0; !unread && i < x.rows * x.cols * matrices; ++i) {
        double value[2];
        for (int part = 0; part < 2; ++part) {
            value[part] = 2 * i < COUNT(pool) ? (pool[2 * i + part] = draw(given, source))
                                              : pool[random_bits(source) % COUNT(pool)];
        }
        store_entry(x.type, x.array.data, offset_of(f, &x, i), value[0], value[1]);
    }
    if (given->tables) {
        create_table(f, operand, element_size(x.type));
    }
}

void fixture_set_scalars(fixture *f, const double alpha[2], const double beta[2]) {
    store_entry(result_type(f->given.type), &f->scalars[0][1], 0, alpha[0], alpha[1]);
    store_entry(result_type(f->given.type), &f->scalars[1][1], 0, beta[0], beta[1]);
    if (f->given.stream_ordered) {
        memcpy(f->ordered_scalars.image, f->scalars, sizeof f->scalars);
    }
}

static void create_ordered_scalars(fixture *f) {
    f->ordered_scalars = array_create(f->given.ctx, f->given.scalars_where, sizeof f->scalars);
    f->call.alpha = f->ordered_scalars.memory + sizeof f->scalars[0][0];
    f->call.beta = (const char *)f->call.alpha + sizeof f->scalars[0];
    /* Device memory needs no flag. */
    if (f->given.scalars_where != ON_DEVICE || strcmp(gemm_backend(), "cpu") == 0) {
        f->call.flags |= GEMM_STREAM_ORDERED_SCALARS;
    }
}

fixture *fixture_create(product_case given) {
    require_type(given.type);
    given.order = given.order != 0 ? given.order : GEMM_COL_MAJOR;
    given.op_a = given.op_a != 0 ? given.op_a : GEMM_NO_TRANS;
    given.op_b = given.op_b != 0 ? given.op_b : GEMM_NO_TRANS;
    given.batch = max64(given.batch, 1);
    given.alpha[0] = given.alpha[0] == 0 && given.alpha[1] == 0 && !given.zero_alpha ? 1 : given.alpha[0];
    fixture *f = test_allocate(sizeof *f);
    f->given = given;
    f->is_as_drawn = true;
    f->host = (gemm_product){.size = sizeof f->host,
                             .type = given.type,
                             .order = given.order,
                             .op_a = given.op_a,
                             .op_b = given.op_b,
                             .fill = given.fill,
                             .m = given.m,
                             .n = given.n,
                             .k = given.k,
                             .alpha = &f->scalars[0][1],
                             .beta = &f->scalars[1][1],
                             .batch = given.batch};
    f->call = f->host;
    f->call.flags = given.tables ? GEMM_POINTER_TABLES : 0;
    if (given.stream_ordered) {
        create_ordered_scalars(f);
    }
    fixture_set_scalars(f, given.alpha, given.beta);
    random_source source = {given.seed};
    for (int operand = A; operand < OPERANDS; ++operand) {
        create_operand(f, operand, &source);
    }
    return f;
}

void fixture_destroy(fixture *f) {
    for (int operand = A; operand < OPERANDS; ++operand) {
        array_destroy(f->given.ctx, f->arrays[operand]);
        array_destroy(f->given.ctx, f->tables[operand]);
    }
    array_destroy(f->given.ctx, f->ordered_scalars);
    free(f);
}

void fixture_set(fixture *f, int operand, int64_t row, int64_t col, double re, double im) {
    const operand_view x = view(&f->host, operand);
    CHECK(row < x.rows && col < x.cols * f->host.batch);
    f->is_as_drawn = f->is_as_drawn && operand == C;
    store_entry(x.type, x.array.data, offset_of(f, &x, col * x.rows + row), re, im);
}

void fixture_fill(fixture *f, int operand, double re, double im) {
    f->is_as_drawn = f->is_as_drawn && operand == C;
    const operand_view x = view(&f->host, operand);
    for (int64_t i = 0; i < x.rows * x.cols * f->host.batch; ++i) {
        store_entry(x.type, x.array.data, offset_of(f, &x, i), re, im);
    }
}

double fixture_entry(const fixture *f, int operand, int64_t row, int64_t col, int part) {
    const operand_view x = view(&f->host, operand);
    const int64_t offset = offset_of(f, &x, col * x.rows + row);
    return part < type_parts(x.type) ? load_scalar(x.type, x.array.data, offset * type_parts(x.type) + part)
                                     : 0;
}

static void upload(const fixture *f, const test_array *array) {
    CHECK_OK(gemm_copy(f->given.ctx, array->memory, array->image, (size_t)array->bytes));
}

void fixture_upload(fixture *f) {
    for (int operand = A; operand < OPERANDS; ++operand) {
        upload(f, &f->arrays[operand]);
        upload(f, &f->tables[operand]);
    }
    upload(f, &f->ordered_scalars);
}

gemm_status fixture_call(fixture *f) {
    return public_call(f->given.ctx, &f->call);
}

char *fixture_download(const fixture *f) {
    const test_array *c = &f->arrays[C];
    char *now = test_allocate(c->bytes);
    /* A host C must be complete already, so this must not wait for the stream. */
    if (c->where == ON_HOST || c->where == PINNED) {
        memcpy(now, c->memory, (size_t)c->bytes);
    } else {
        CHECK_OK(gemm_copy(f->given.ctx, now, c->memory, (size_t)c->bytes));
    }
    return now;
}

static char *first_entry(const fixture *f, char *download) {
    return download + ((const char *)f->host.c - f->arrays[C].image);
}

double fixture_result(const fixture *f, int64_t row, int64_t col, int part) {
    const operand_view c = view(&f->host, C);
    char *now = fixture_download(f);
    const double value = load_scalar(c.type, first_entry(f, now),
                                     offset_of(f, &c, col * c.rows + row) * type_parts(c.type) + part);
    free(now);
    return value;
}

static bool is_computed(const fixture *f, int64_t i) {
    return fill_covers(f->host.fill, i % f->host.m, i / f->host.m % f->host.n);
}

/* Describes the first wrong entry, if there is one. */
static bool entries_are_right(const fixture *f, const char *computed, char *wrong, size_t size) {
    const operand_view c = view(&f->host, C);
    const int parts = type_parts(c.type);
    gemm_math math;
    CHECK_OK(gemm_get_math(f->given.ctx, &math));
    double tolerance;
    CHECK_OK(gemm_get_tolerance(f->given.ctx, &tolerance));
    const error_bound allowed = bound_of_mode(f->host.type, math, tolerance);
    const int64_t entries = c.rows * c.cols * f->host.batch;
    const double share = 2e6 / ((double)entries * (double)(f->host.k + 40));
    random_source source = {f->given.seed};
    for (int64_t i = 0; i < entries; ++i) {
        const int64_t offset = offset_of(f, &c, i) * parts;
        const double value[2] = {load_scalar(c.type, computed, offset),
                                 load_scalar(c.type, computed, offset + parts - 1)};
        /* An entry that was never written is still NaN, and always gets a look. */
        if (!is_computed(f, i) || (i < entries - 1 && isfinite(value[0]) && isfinite(value[1]) &&
                                   random_uniform(&source) > share)) {
            continue;
        }
        const int64_t row = i % c.rows;
        const int64_t col = i / c.rows % c.cols;
        expected_entry expected = expect_entry(&f->host, allowed, row, col, i / c.rows / c.cols);
        for (int part = 0; part < parts; ++part) {
            expected.bound[part] = f->given.whole_numbers ? 0
                                   : f->is_as_drawn       ? expected.typical[part]
                                                          : expected.bound[part];
            if (!within_bound(&expected, part, value[part])) {
                snprintf(wrong, size,
                         "part %d of (%" PRId64 ", %" PRId64 ") of matrix %" PRId64
                         " is %.17g, not %.17Lg +- %.3Lg",
                         part, row, col, i / c.rows / c.cols, value[part], expected.exact[part],
                         expected.bound[part]);
                return false;
            }
        }
    }
    return true;
}

bool fixture_is_accurate(const fixture *f) {
    char *now = fixture_download(f);
    const bool right = entries_are_right(f, first_entry(f, now), NULL, 0);
    free(now);
    return right;
}

void fixture_verify(const fixture *f) {
    const gemm_product *x = &f->host;
    const operand_view c = view(x, C);
    char wrong[256] = "a byte outside C's fill has changed";
    char *now = fixture_download(f);
    bool right = entries_are_right(f, first_entry(f, now), wrong, sizeof wrong);
    const int64_t size = element_size(c.type);
    for (int64_t i = 0; i < c.rows * c.cols * x->batch; ++i) {
        if (is_computed(f, i)) {
            const int64_t offset = offset_of(f, &c, i) * size;
            memcpy(first_entry(f, now) + offset, (const char *)x->c + offset, (size_t)size);
        }
    }
    right = right && memcmp(now, f->arrays[C].image, (size_t)f->arrays[C].bytes) == 0;
    free(now);
    CHECK_THAT(right,
               "%s order %d ops %d %d fill %d, %" PRId64 " x %" PRId64 " x %" PRId64 " x %" PRId64
               ", seed %" PRIu64 ", %s: %s",
               product_name(x->type), x->order, x->op_a, x->op_b, x->fill, x->m, x->n, x->k, x->batch,
               f->given.seed, gemm_last_method(f->given.ctx), wrong);
}

void fixture_verify_symmetric(const fixture *f) {
    const operand_view c = view(&f->host, C);
    const int64_t size = element_size(c.type);
    char *now = fixture_download(f);
    const char *entries = first_entry(f, now);
    int64_t differing = 0;
    for (int64_t i = 0; i < c.rows * c.cols; ++i) {
        const int64_t mirror = i % c.rows * c.rows + i / c.rows;
        differing += memcmp(entries + offset_of(f, &c, i) * size, entries + offset_of(f, &c, mirror) * size,
                            (size_t)size) != 0;
    }
    free(now);
    CHECK_THAT(differing == 0, "seed %" PRIu64 ": %" PRId64 " entries differ from their mirror images",
               f->given.seed, differing);
}

void fixture_verify_untouched(const fixture *f) {
    char *now = fixture_download(f);
    CHECK(memcmp(now, f->arrays[C].image, (size_t)f->arrays[C].bytes) == 0);
    free(now);
}

void fixture_check(fixture *f) {
    fixture_upload(f);
    CHECK_OK(fixture_call(f));
    fixture_verify(f);
}

void check_product(product_case given) {
    if (!has_type(given.type)) {
        return;
    }
    fixture *f = fixture_create(given);
    fixture_check(f);
    fixture_destroy(f);
}

product_case random_case(random_source *source, gemm_type type, int64_t largest) {
    product_case drawn = {.type = type, .seed = random_bits(source)};
    drawn.order = (gemm_order)random_between(source, GEMM_ROW_MAJOR, GEMM_COL_MAJOR);
    drawn.op_a = (gemm_op)random_between(source, GEMM_NO_TRANS, GEMM_CONJ);
    drawn.op_b = (gemm_op)random_between(source, GEMM_NO_TRANS, GEMM_CONJ);
    /* Half of the cases suit the 16-byte copies. */
    const int64_t unit = random_between(source, 0, 1) ? 16 / element_size(type) : 0;
    int64_t *sizes[] = {&drawn.m, &drawn.n, &drawn.k};
    for (int i = 0; i < OPERANDS; ++i) {
        const int64_t size = random_between(source, 0, 1) ? random_log_uniform(source, largest)
                                                          : random_between(source, 1, largest);
        *sizes[i] = round_up64(size, max64(unit, 1));
        drawn.padding[i] = random_between(source, 0, 3) * max64(unit, 1);
        drawn.gap[i] = random_between(source, 0, 3) * max64(unit, 1);
        drawn.shift[i] = unit > 0 ? 0 : random_between(source, 0, 3);
    }
    for (int part = 0; part < 2; ++part) {
        drawn.alpha[part] = random_between(source, 0, 2) ? random_normal(source) : 0;
        drawn.beta[part] = random_between(source, 0, 1) ? random_normal(source) : 0;
    }
    drawn.alpha[0] = drawn.alpha[0] == 0 && type_parts(type) == 1 ? 1 : drawn.alpha[0];
    return drawn;
}

gemm_context *create_context(void) {
    gemm_context *ctx;
    CHECK_OK(gemm_create(&ctx, -1));
    /* Staging is tested on every chip, also one that has no need of it. */
    if (ctx->device->shares_host_memory) {
        static _Thread_local gemm_device staging;
        staging = *ctx->device;
        staging.shares_host_memory = false;
        ctx->device = &staging;
    }
    return ctx;
}

void require_gpu_backend(void) {
    if (strcmp(gemm_backend(), "cpu") == 0) {
        skip_test("needs a GPU backend");
    }
}

static const char left_out[] = "needs a type that CROSSGEMM_TYPES left out";

bool has_type(gemm_type type) {
    if (!TYPE_IS_BUILT(type)) {
        skip_part_of_test(left_out);
    }
    return TYPE_IS_BUILT(type);
}

void require_type(gemm_type type) {
    if (!TYPE_IS_BUILT(type)) {
        skip_test(left_out);
    }
}
