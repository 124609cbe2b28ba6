#include "factor_fixture.h"

#include "core/sizes.h"
#include "core/types.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_ALLOCATIONS = 256, GUARD_BYTES = 64 };

static struct {
    void *memory;
    location where;
} allocations[MOST_ALLOCATIONS];
static int allocation_count;

static void *allocate(gemm_context *ctx, location where, int64_t bytes) {
    CHECK(allocation_count < MOST_ALLOCATIONS);
    void *memory = NULL;
    bytes = max64(bytes, 1);
    if (where == ON_DEVICE) {
        CHECK_OK(gemm_malloc(ctx, &memory, (size_t)bytes));
    } else {
        memory = where == MANAGED ? platform_allocate_managed(bytes) : test_allocate(bytes);
    }
    CHECK(memory != NULL);
    if (where == PINNED) {
        platform_pin(memory, bytes);
    }
    allocations[allocation_count].memory = memory;
    allocations[allocation_count++].where = where;
    return memory;
}

factor_setup draw_factor_setup(gemm_context *ctx, gemm_type type, uint64_t seed) {
    factor_setup setup = {.ctx = ctx, .type = type, .source = {seed}};
    setup.order = (gemm_order)random_between(&setup.source, GEMM_ROW_MAJOR, GEMM_COL_MAJOR);
    setup.padding = random_between(&setup.source, 0, 3);
    setup.is_shifted = random_between(&setup.source, 0, 1) == 1;
    return setup;
}

void factor_setup_end(const factor_setup *setup) {
    while (allocation_count > 0) {
        void *memory = allocations[--allocation_count].memory;
        const location where = allocations[allocation_count].where;
        if (where == PINNED) {
            platform_unpin(memory);
        }
        if (where == ON_DEVICE || where == MANAGED) {
            CHECK_OK(gemm_free(setup->ctx, memory));
        } else {
            free(memory);
        }
    }
}

dense zeros(int64_t rows, int64_t cols) {
    return (dense){rows, cols, allocate(NULL, ON_HOST, rows * cols * (int64_t)sizeof(double complex))};
}

dense copy_of(dense x) {
    return with_op(x, GEMM_NO_TRANS);
}

dense product_of(dense a, dense b) {
    const dense c = zeros(a.rows, b.cols);
    for (int64_t col = 0; col < b.cols; ++col) {
        for (int64_t term = 0; term < a.cols; ++term) {
            const double complex factor = *at(b, term, col);
            for (int64_t row = 0; row < a.rows && factor != 0; ++row) {
                *at(c, row, col) += *at(a, row, term) * factor;
            }
        }
    }
    return c;
}

dense with_op(dense x, gemm_op op) {
    const dense y = op_transposes(op) ? zeros(x.cols, x.rows) : zeros(x.rows, x.cols);
    for (int64_t col = 0; col < y.cols; ++col) {
        for (int64_t row = 0; row < y.rows; ++row) {
            const double complex entry = op_transposes(op) ? *at(x, col, row) : *at(x, row, col);
            *at(y, row, col) = op_conjugates(op) ? conj(entry) : entry;
        }
    }
    return y;
}

static double complex whole_number(factor_setup *setup, int64_t most) {
    const double re = (double)random_between(&setup->source, -most, most);
    const double im = (double)random_between(&setup->source, -most, most);
    return complex_of(re, type_parts(setup->type) == 2 ? im : 0);
}

dense whole_numbers(factor_setup *setup, int64_t rows, int64_t cols) {
    const dense x = zeros(rows, cols);
    for (int64_t i = 0; i < rows * cols; ++i) {
        x.entries[i] = whole_number(setup, 2);
    }
    return x;
}

static double power_of_two(factor_setup *setup) {
    return (double)(1 << random_between(&setup->source, 0, 2));
}

known_lu draw_lu(factor_setup *setup, int64_t m, int64_t n) {
    const known_lu lu = {whole_numbers(setup, m, n), allocate(NULL, ON_HOST, min64(m, n) * 4)};
    const double complex directions[] = {1, -1, I, -I};
    for (int64_t col = 0; col < min64(m, n); ++col) {
        const int64_t direction = random_between(&setup->source, 0, 2 * type_parts(setup->type) - 1);
        *at(lu.packed, col, col) = directions[direction] * power_of_two(setup);
        for (int64_t row = col + 1; row < m; ++row) {
            *at(lu.packed, row, col) = whole_number(setup, 1) / 4;
        }
        /* Near and far rows take different ways through the kernels. */
        const int64_t reach = random_between(&setup->source, 0, 1) == 0 ? 3 : m;
        lu.pivots[col] = (int32_t)random_between(&setup->source, col + 1, min64(m, col + reach));
    }
    return lu;
}

dense matrix_of_lu(known_lu lu) {
    const int64_t steps = min64(lu.packed.rows, lu.packed.cols);
    const dense l = zeros(lu.packed.rows, steps);
    const dense u = zeros(steps, lu.packed.cols);
    for (int64_t col = 0; col < lu.packed.cols; ++col) {
        for (int64_t row = 0; row < lu.packed.rows; ++row) {
            *at(row > col ? l : u, row, col) = *at(lu.packed, row, col);
        }
    }
    for (int64_t i = 0; i < steps; ++i) {
        *at(l, i, i) = 1;
    }
    const dense a = product_of(l, u);
    for (int64_t col = 0; col < a.cols; ++col) {
        for (int64_t row = steps - 1; row >= 0; --row) {
            const double complex entry = *at(a, row, col);
            *at(a, row, col) = *at(a, lu.pivots[row] - 1, col);
            *at(a, lu.pivots[row] - 1, col) = entry;
        }
    }
    return a;
}

dense draw_cholesky(factor_setup *setup, int64_t n) {
    const dense l = zeros(n, n);
    for (int64_t col = 0; col < n; ++col) {
        for (int64_t row = col; row < n; ++row) {
            *at(l, row, col) = row == col ? power_of_two(setup) : whole_number(setup, 2);
        }
    }
    return l;
}

void *place_bytes(const factor_setup *setup, location where, const void *bytes, int64_t count) {
    void *placed = allocate(setup->ctx, where, count);
    CHECK_OK(gemm_copy(setup->ctx, placed, bytes, (size_t)count));
    return placed;
}

void *fetch_bytes(const factor_setup *setup, const void *placed, int64_t count) {
    return place_bytes(setup, ON_HOST, placed, count);
}

static int64_t first_byte(const factor_setup *setup) {
    return GUARD_BYTES + (setup->is_shifted ? scalar_size(setup->type) : 0);
}

/* Gives NULL for an entry outside the fill. */
static char *entry_in(char *bytes, const factor_setup *setup, placed_matrix x, int64_t row, int64_t col) {
    if (x.fill == (row > col ? GEMM_UPPER : GEMM_LOWER) && row != col) {
        return NULL;
    }
    const int64_t index = setup->order == GEMM_COL_MAJOR ? col * x.ld + row : row * x.ld + col;
    return bytes + first_byte(setup) + index * element_size(setup->type);
}

placed_matrix place_matrix(const factor_setup *setup, dense x, gemm_fill fill) {
    const bool by_columns = setup->order == GEMM_COL_MAJOR;
    placed_matrix placed = {.ld = (by_columns ? x.rows : x.cols) + setup->padding, .image = x, .fill = fill};
    placed.bytes = first_byte(setup) +
                   placed.ld * (by_columns ? x.cols : x.rows) * element_size(setup->type) + GUARD_BYTES;
    char *bytes = memset(allocate(NULL, ON_HOST, placed.bytes), 0xFF, (size_t)placed.bytes);
    for (int64_t i = 0; i < x.rows * x.cols; ++i) {
        char *entry = entry_in(bytes, setup, placed, i % x.rows, i / x.rows);
        for (int part = 0; entry != NULL && part < type_parts(setup->type); ++part) {
            store_scalar(setup->type, entry, part, part == 0 ? creal(x.entries[i]) : cimag(x.entries[i]));
        }
    }
    placed.memory = place_bytes(setup, setup->matrices_where, bytes, placed.bytes);
    placed.data = placed.memory + first_byte(setup);
    return placed;
}

dense fetch_matrix(const factor_setup *setup, placed_matrix placed) {
    const dense x = zeros(placed.image.rows, placed.image.cols);
    char *bytes = fetch_bytes(setup, placed.memory, placed.bytes);
    for (int64_t i = 0; i < x.rows * x.cols; ++i) {
        char *entry = entry_in(bytes, setup, placed, i % x.rows, i / x.rows);
        if (entry != NULL) {
            x.entries[i] = complex_of(load_scalar(setup->type, entry, 0),
                                      type_parts(setup->type) == 2 ? load_scalar(setup->type, entry, 1) : 0);
            memset(entry, 0xFF, (size_t)element_size(setup->type));
        }
    }
    for (int64_t i = 0; i < placed.bytes; ++i) {
        CHECK_THAT((unsigned char)bytes[i] == 0xFF, "byte %" PRId64 " is no entry, but has changed", i);
    }
    return x;
}

void check_same_entries(dense found, dense expected) {
    for (int64_t i = 0; i < expected.rows * expected.cols; ++i) {
        const double complex one = *at(found, i % expected.rows, i / expected.rows);
        CHECK_THAT(one == expected.entries[i],
                   "entry (%" PRId64 ", %" PRId64 ") of %" PRId64 " x %" PRId64 " is %g%+gi, and not %g%+gi",
                   i % expected.rows, i / expected.rows, expected.rows, expected.cols, creal(one), cimag(one),
                   creal(expected.entries[i]), cimag(expected.entries[i]));
    }
}
