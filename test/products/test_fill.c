/* Products that compute one triangle of C, and leave the other's bits alone. */
#include "core/triangle.h"
#include "integer_fixture.h"
#include "methods.h"

#include <math.h>
#include <stdlib.h>

static void check_walk(gemm_fill fill, int64_t n, int tile_m, int tile_n) {
    enum { MOST_TILES = 64 };
    int visits[MOST_TILES][MOST_TILES] = {{0}};
    const tile_grid grid = grid_of_tiles(fill, n, n, tile_m, tile_n);
    for (int64_t i = 0; i < grid.rows * grid.cols; ++i) {
        int64_t row = i % grid.rows;
        int64_t col = i / grid.rows;
        unfold_tile(&grid, &row, &col);
        CHECK(fill_meets(fill, row * tile_m - col * tile_n - (tile_n - 1),
                         row * tile_m - col * tile_n + tile_m - 1));
        CHECK(++visits[row][col] == 1);
    }
    for (int64_t i = 0; i < n * n; ++i) {
        CHECK(!fill_covers(fill, i % n, i / n) || visits[i % n / tile_m][i / n / tile_n] == 1);
    }
}

LABELLED_TEST(a_folded_walk_takes_each_tile_of_a_triangle_once_and_no_other, "host") {
    for (int n = 1; n <= 60; ++n) {
        for (int i = 0; i < 18; ++i) {
            check_walk(i < 9 ? GEMM_UPPER : GEMM_LOWER, n, 1 << i % 3, 1 << i / 3 % 3);
        }
    }
}

static product_case random_triangle(random_source *source, gemm_type type, int64_t largest, int index) {
    product_case drawn = random_case(source, type, largest);
    drawn.n = drawn.m;
    /* Either way, the kernels see each triangle in turn. */
    drawn.fill = (index % 2 == 0) == (drawn.order == GEMM_COL_MAJOR) ? GEMM_LOWER : GEMM_UPPER;
    return drawn;
}

static void check_triangles(const forced_method *method) {
    random_source source = {(uint64_t)method->index};
    for (int i = 0; i < on_gpu_else(4, 1); ++i) {
        product_case drawn = random_triangle(&source, method->type, 1, method->index + i);
        drawn.ctx = method->ctx;
        drawn.m = drawn.n = (1 + i) * method->side + (drawn.shift[C] == 0 ? 8 : 5);
        drawn.k = method->k;
        drawn.batch = i == 1 || method->side < 32 ? 2 : 1;
        check_product(drawn);
    }
}

TEST_EVERY_METHOD(a_fill_in_every_method, check_triangles)

TEST(random_triangles_in_any_memory) {
    gemm_context *ctx = create_context();
    random_source source = {31};
    for (int i = 0; i < 72; ++i) {
        const size_t limits[] = {1 << 30, 20000, 0};
        CHECK_OK(gemm_set_workspace_limit(ctx, limits[i / 24]));
        product_case drawn =
            random_triangle(&source, (gemm_type)(i % PRODUCT_TYPES), on_gpu_else(200, 70), i / PRODUCT_TYPES);
        drawn.ctx = ctx;
        drawn.batch = i % 5 < 2 ? 2 : 1;
        drawn.tables = i % 5 == 0;
        drawn.tables_where = ON_HOST;
        if (i % 7 < 2) {
            drawn.beta[0] = 1;
            drawn.beta[1] = 0;
        }
        for (int operand = A; operand < OPERANDS; ++operand) {
            drawn.where[operand] = random_between(&source, 0, 2) == 0 ? ON_DEVICE : ON_HOST;
        }
        check_product(drawn);
    }
    gemm_destroy(ctx);
}

TEST(a_fill_without_a_product_scales_only_its_triangle) {
    EVERY_TYPE(type) {
        check_product((product_case){.type = type, .fill = GEMM_UPPER, .m = 70, .n = 70, .beta = {2, 1}});
        check_product(
            (product_case){.type = type, .fill = GEMM_LOWER, .m = 9, .n = 9, .k = 3, .zero_alpha = true});
    }
}

TEST(the_integer_path_counts_only_the_tiles_of_a_triangle) {
    gemm_context *ctx = create_integer_context();
    for (gemm_fill fill = GEMM_UPPER; fill <= GEMM_LOWER; ++fill) {
        fixture *f = fixture_create((product_case){
            .ctx = ctx, .type = GEMM_TYPE_F32, .fill = fill, .m = 260, .n = 260, .k = 32, .beta = {1}});
        fixture_set(f, A, 259, 3, NAN, 0);
        fixture_check(f);
        const integer_report report = last_outcome(ctx);
        CHECK(report.tiles == 6 && report.native_tiles == (fill == GEMM_UPPER ? 1 : 3));
        fixture_destroy(f);
    }
    gemm_destroy(ctx);
}

LABELLED_TEST(large_triangles_from_the_device_and_from_the_host, "large") {
    gemm_context *ctx = create_context();
    for (int i = 0; i < 8; ++i) {
        const location where = i & 2 ? ON_HOST : ON_DEVICE;
        CHECK_OK(gemm_set_workspace_limit(ctx, (size_t)(i & 4 ? 100 : 8192) << 20));
        check_product((product_case){.ctx = ctx,
                                     .op_b = GEMM_CONJ_TRANS,
                                     .fill = i & 1 ? GEMM_UPPER : GEMM_LOWER,
                                     .m = 2101,
                                     .n = 2101,
                                     .k = 1100,
                                     .beta = {i % 3},
                                     .where = {where, where, where}});
    }
    gemm_destroy(ctx);
}
