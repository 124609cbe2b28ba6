/* gemm_convert. */
#include "exhaust.h"
#include "fixture.h"
#include "run/backend.h"
#include "scalars/cases.h"

#include <inttypes.h>
#include <stdlib.h>

enum { UNTOUCHED = 0xA5, MARGIN = 32 };

static char *allocate_at(location where, int64_t bytes) {
    void *memory = NULL;
    CHECK_OK(where == ON_DEVICE ? gemm_malloc(NULL, &memory, (size_t)bytes)
             : where == PINNED  ? backend_allocate_pinned(&memory, (size_t)bytes)
                                : GEMM_SUCCESS);
    return memory != NULL     ? memory
           : where == MANAGED ? platform_allocate_managed(bytes)
                              : test_allocate(bytes);
}

static void free_at(location where, void *memory) {
    if (where == ON_HOST) {
        free(memory);
    } else {
        CHECK_OK(where == PINNED ? backend_free_pinned(memory) : gemm_free(NULL, memory));
    }
}

/* One call on a random pick of the cases. The shifts are the elements by which an array misses alignment. */
typedef struct {
    gemm_context *ctx;
    int row;
    int64_t count, to_shift, from_shift;
    location to_where, from_where;
    gemm_rounding rounding;
    char *to, *from, *expected;
    int64_t to_bytes;
} trial;

static void prepare(trial *t) {
    const conversion c = conversions[t->row];
    /* The source ends with its last element, so that a sanitizer sees any read beyond it. */
    const int64_t from_bytes = (t->from_shift + t->count) * scalar_size(c.from);
    t->to_bytes = (MARGIN + t->to_shift + t->count + MARGIN) * scalar_size(c.to);
    t->to = allocate_at(t->to_where, t->to_bytes);
    t->from = allocate_at(t->from_where, from_bytes);
    t->expected = memset(test_allocate(t->to_bytes), UNTOUCHED, (size_t)t->to_bytes);
    CHECK_OK(gemm_copy(t->ctx, t->to, t->expected, (size_t)t->to_bytes));

    const conversion_cases *cases = cases_of_conversion(t->row);
    random_source source = {(uint64_t)t->count};
    void *inputs = test_allocate(from_bytes);
    for (int64_t i = 0; i < t->count; ++i) {
        const int64_t pick = random_between(&source, 0, cases->count - 1);
        store_bits(c.from, inputs, t->from_shift + i, load_bits(c.from, cases->inputs, pick));
        store_bits(c.to, t->expected, MARGIN + t->to_shift + i, cases->expected[pick].bits[t->rounding]);
    }
    CHECK_OK(gemm_copy(t->ctx, t->from, inputs, (size_t)from_bytes));
    free(inputs);
}

static gemm_status call(const trial *t) {
    const conversion c = conversions[t->row];
    return gemm_convert(t->ctx, c.to, t->to + (MARGIN + t->to_shift) * scalar_size(c.to), c.from,
                        t->from + t->from_shift * scalar_size(c.from), t->count, t->rounding);
}

static bool is_converted(const trial *t) {
    /* A host array is complete when the call returns. */
    if (t->to_where == ON_HOST || t->to_where == PINNED) {
        return memcmp(t->to, t->expected, (size_t)t->to_bytes) == 0;
    }
    void *results = test_allocate(t->to_bytes);
    CHECK_OK(gemm_copy(t->ctx, results, t->to, (size_t)t->to_bytes));
    const bool same = memcmp(results, t->expected, (size_t)t->to_bytes) == 0;
    free(results);
    return same;
}

static void finish(const trial *t) {
    CHECK_THAT(is_converted(t), "%s of %" PRId64 " elements, shifted by %d and %d, in locations %d and %d",
               conversions[t->row].name, t->count, (int)t->to_shift, (int)t->from_shift, (int)t->to_where,
               (int)t->from_where);
    free_at(t->to_where, t->to);
    free_at(t->from_where, t->from);
    free(t->expected);
}

static void check_trial(trial t) {
    prepare(&t);
    CHECK_OK(call(&t));
    finish(&t);
}

TEST(convert_matches_the_oracle) {
    for (int row = 0; row < CONVERSION_COUNT; ++row) {
        const conversion_cases *cases = cases_of_conversion(row);
        const conversion c = conversions[row];
        const int64_t to_bytes = cases->count * scalar_size(c.to);
        const int64_t from_bytes = cases->count * scalar_size(c.from);
        char *to = allocate_at(ON_DEVICE, to_bytes);
        char *from = allocate_at(ON_DEVICE, from_bytes);
        void *results = test_allocate(to_bytes);
        CHECK_OK(gemm_copy(NULL, from, cases->inputs, (size_t)from_bytes));
        for (gemm_rounding r = GEMM_ROUND_NEAREST; r <= GEMM_ROUND_UP; ++r) {
            CHECK_OK(gemm_convert(NULL, c.to, to, c.from, from, cases->count, r));
            CHECK_OK(gemm_copy(NULL, results, to, (size_t)to_bytes));
            check_converted(cases, r, results);
        }
        free(results);
        free_at(ON_DEVICE, to);
        free_at(ON_DEVICE, from);
    }
}

TEST(convert_takes_any_length_and_alignment) {
    static const int64_t counts[] = {1, 7, 257, 2047, 2048, 4097, 8192, 20011};
    static const int64_t shifts[][2] = {{0, 0}, {1, 0}, {0, 1}, {3, 3}, {2, 4}, {4, 2}};
    for (int i = 0; i < CONVERSION_COUNT * COUNT(counts); ++i) {
        for (int j = 0; j < COUNT(shifts); ++j) {
            check_trial((trial){.row = i / COUNT(counts),
                                .count = counts[i % COUNT(counts)],
                                .to_shift = shifts[j][0],
                                .from_shift = shifts[j][1],
                                .rounding = (gemm_rounding)(j % ROUNDING_COUNT)});
        }
    }
}

TEST(convert_takes_host_arrays_under_any_workspace_limit) {
    static const size_t limits[] = {0, 4096, 10000, SIZE_MAX};
    gemm_context *ctx = create_context();
    for (int i = 0; i < COUNT(limits) * CONVERSION_COUNT; ++i) {
        CHECK_OK(gemm_set_workspace_limit(ctx, limits[i / CONVERSION_COUNT]));
        for (int places = 1; places < 9; ++places) {
            check_trial((trial){ctx, i % CONVERSION_COUNT, 3001, places % 2, places / 2 % 2,
                                (location)(places % 3), (location)(places / 3), .rounding = GEMM_ROUND_UP});
        }
    }
    gemm_destroy(ctx);
}

TEST(convert_stays_inside_a_lent_workspace) {
    enum { LENT = 5000 };
    char fence[2 * LENT];
    gemm_context *ctx = create_context();
    char *workspace = allocate_at(ON_DEVICE, sizeof fence);
    CHECK_OK(gemm_copy(ctx, workspace, memset(fence, UNTOUCHED, sizeof fence), sizeof fence));
    CHECK_OK(gemm_set_workspace(ctx, workspace, LENT));
    for (int row = 0; row < CONVERSION_COUNT; ++row) {
        check_trial((trial){ctx, row, 4000, .to_where = ON_HOST, .from_where = ON_HOST});
    }
    CHECK_OK(gemm_copy(ctx, fence, workspace, sizeof fence));
    for (int i = LENT; i < COUNT(fence); ++i) {
        CHECK(fence[i] == (char)UNTOUCHED);
    }
    gemm_destroy(ctx);
    free_at(ON_DEVICE, workspace);
}

TEST(convert_of_device_and_managed_arrays_never_waits) {
    void *stream = platform_create_stream();
    gemm_context *ctx = create_context();
    CHECK_OK(gemm_set_stream(ctx, stream));
    for (int i = 0; i < 2; ++i) {
        trial t = {ctx, .count = 5000, .to_where = i == 0 ? ON_DEVICE : MANAGED, .from_where = MANAGED};
        /* The runtime may wait while it loads a kernel for the first time. */
        check_trial(t);
        prepare(&t);
        atomic_bool gate = false;
        platform_block_stream(stream, &gate);
        CHECK_OK(call(&t));
        atomic_store(&gate, true);
        finish(&t);
    }
    gemm_destroy(ctx);
    platform_destroy_stream(stream);
}

TEST(convert_can_be_captured_unless_an_array_is_on_the_host) {
    void *stream = platform_create_stream();
    gemm_context *ctx = create_context();
    CHECK_OK(gemm_set_stream(ctx, stream));
    trial device = {ctx, .count = 9000};
    trial host = {ctx, .count = 9000, .from_where = ON_HOST};
    prepare(&device);
    prepare(&host);
    platform_begin_capture(stream);
    CHECK_FAILS(call(&host), GEMM_NOT_SUPPORTED, "captured");
    CHECK_OK(call(&device));
    void *graph = platform_end_capture(stream);
    CHECK(!is_converted(&device) && !is_converted(&host));
    platform_launch_graph(graph, stream);
    finish(&device);
    CHECK_OK(call(&host));
    finish(&host);
    platform_destroy_graph(graph);
    gemm_destroy(ctx);
    platform_destroy_stream(stream);
}

LABELLED_TEST(convert_stages_long_host_arrays_even_without_free_device_memory, "large alone") {
    gemm_context *ctx = create_context();
    trial t = {ctx, .count = (1 << 24) + 1001, .to_where = ON_HOST, .from_where = ON_HOST};
    check_trial(t);
    prepare(&t);
    CHECK_OK(gemm_set_workspace_limit(ctx, SIZE_MAX)); /* empties the pool */
    taken_memory taken;
    take_memory_but(0, &taken);
    const gemm_status status = call(&t);
    return_memory(&taken);
    CHECK_OK(status);
    CHECK(strstr(gemm_last_method(ctx), "failed") == NULL);
    finish(&t);
    gemm_destroy(ctx);
}

LABELLED_TEST(convert_reaches_past_2_to_the_32_elements, "large") {
    enum { PERIOD = 65521 };
    const int64_t count = ((int64_t)1 << 32) + 12345;
    static uint16_t values[PERIOD];
    for (int i = 0; i < PERIOD; ++i) {
        values[i] = (uint16_t)i;
    }
    uint16_t *from = (uint16_t *)allocate_at(ON_DEVICE, 2 * count);
    uint16_t *to = (uint16_t *)allocate_at(ON_DEVICE, 2 * count);
    CHECK_OK(gemm_copy(NULL, from, values, sizeof values));
    for (int64_t filled = PERIOD; filled < count; filled *= 2) {
        CHECK_OK(
            gemm_copy(NULL, from + filled, from, 2 * (size_t)(2 * filled < count ? filled : count - filled)));
    }
    for (int64_t shift = 0; shift < 2; ++shift) {
        const gemm_rounding r = shift == 0 ? GEMM_ROUND_UP : GEMM_ROUND_DOWN;
        CHECK_OK(
            gemm_convert(NULL, GEMM_TYPE_F16, to + shift, GEMM_TYPE_U16, from + shift, count - shift, r));
        for (int64_t end = count; end > PERIOD; end -= (int64_t)1 << 30) {
            CHECK_OK(gemm_copy(NULL, values, to + end - PERIOD, sizeof values));
            for (int i = 0; i < PERIOD; ++i) {
                CHECK(values[i] == gemm_u16_to_half((uint16_t)((end + i) % PERIOD), r).bits);
            }
        }
    }
    free_at(ON_DEVICE, from);
    free_at(ON_DEVICE, to);
}

#define CHECK_REFUSED(to_type, to, from_type, from, count, rounding, message)                                \
    CHECK_FAILS(gemm_convert(NULL, (gemm_type)(to_type), to, (gemm_type)(from_type), from, count,            \
                             (gemm_rounding)(rounding)),                                                     \
                GEMM_INVALID_ARGUMENT, message)

LABELLED_TEST(convert_names_a_bad_argument_and_writes_nothing, "host") {
    const gemm_type half = GEMM_TYPE_F16;
    const gemm_type i32 = GEMM_TYPE_I32;
    int32_t from[4] = {1, 2, 3, 4};
    uint16_t to[4] = {0};
    for (int to_type = -1; to_type <= GEMM_TYPE_U64 + 1; ++to_type) {
        for (int from_type = -1; from_type <= GEMM_TYPE_U64 + 1; ++from_type) {
            if (find_conversion((gemm_type)to_type, (gemm_type)from_type) < 0) {
                CHECK_REFUSED(to_type, to, from_type, from, 1, 0, "_type = ");
            }
        }
    }
    CHECK_REFUSED(i32, to, half, from, 1, 0, "to_type = 8, must be");
    CHECK_REFUSED(GEMM_TYPE_BF16, to, i32, from, 1, 0,
                  "from_type = 8 (I32), must be F32 or F64 to convert to BF16");
    CHECK_REFUSED(half, to, i32, from, 4, 4, "rounding = 4");
    CHECK_REFUSED(half, to, i32, from, 0, -1, "rounding = -1");
    CHECK_REFUSED(half, to, i32, from, -1, 0, "count = -1");
    CHECK_REFUSED(half, to, i32, from, INT64_MAX / 3, 0, "overflows");
    CHECK_REFUSED(half, NULL, i32, from, 4, 0, "to = NULL");
    CHECK_REFUSED(half, to, i32, NULL, 4, 0, "from = NULL");
    CHECK_REFUSED(half, (char *)to + 1, i32, from, 1, 0, "aligned to 2");
    CHECK_REFUSED(half, to, i32, (char *)from + 2, 1, 0, "aligned to 4");
    CHECK_REFUSED(half, from, i32, from, 4, 0, "overlaps");
    CHECK_REFUSED(half, (char *)from + 6, i32, from, 2, 0, "overlaps");
    CHECK_REFUSED(half, from, i32, from + 1, 3, 0, "overlaps");
    for (int i = 0; i < 4; ++i) {
        CHECK(to[i] == 0 && from[i] == i + 1);
    }
}

TEST(convert_takes_empty_and_adjacent_arrays) {
    CHECK_OK(gemm_convert(NULL, GEMM_TYPE_F16, NULL, GEMM_TYPE_F32, NULL, 0, GEMM_ROUND_NEAREST));
    uint16_t values[] = {0, 0, 1, 2, 0, 0};
    CHECK_OK(gemm_convert(NULL, GEMM_TYPE_F16, values, GEMM_TYPE_U16, values + 2, 2, GEMM_ROUND_NEAREST));
    CHECK_OK(gemm_convert(NULL, GEMM_TYPE_F16, values + 4, GEMM_TYPE_U16, values + 2, 2, GEMM_ROUND_NEAREST));
    CHECK(memcmp(values, (uint16_t[]){0x3C00, 0x4000, 1, 2, 0x3C00, 0x4000}, sizeof values) == 0);
}
