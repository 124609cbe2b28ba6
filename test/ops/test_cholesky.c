/* POTRF and POTRS, on matrices whose factors are known exactly. */
#include "factor_fixture.h"

#include <math.h>

static dense stored_factor(dense l, gemm_fill uplo) {
    return uplo == GEMM_LOWER ? l : with_op(l, GEMM_CONJ_TRANS);
}

/* The diagonal's imaginary parts must not be read, so they are NaN. */
static dense matrix_of(dense l) {
    const dense a = product_of(l, with_op(l, GEMM_CONJ_TRANS));
    for (int64_t i = 0; i < a.rows; ++i) {
        *at(a, i, i) = complex_of(creal(*at(a, i, i)), NAN);
    }
    return a;
}

static dense factored(const factor_setup *setup, dense a, gemm_fill uplo, int32_t expected_info) {
    const placed_matrix placed = place_matrix(setup, a, uplo);
    int32_t *info = place_bytes(setup, setup->info_where, &(int32_t){-7}, 4);
    CHECK_OK(gemm_potrf(setup->ctx, setup->type, setup->order, uplo, a.rows, placed.data, placed.ld, info));
    info = fetch_bytes(setup, info, 4);
    CHECK_THAT(*info == expected_info, "info is %d, and not %d", *info, expected_info);
    return fetch_matrix(setup, placed);
}

static void check_cholesky(factor_setup setup, gemm_fill uplo, int64_t n) {
    const dense l = draw_cholesky(&setup, n);
    check_same_entries(factored(&setup, matrix_of(l), uplo, 0), stored_factor(l, uplo));
    factor_setup_end(&setup);
}

static void check_solve(factor_setup setup, gemm_fill uplo, int64_t n, int64_t nrhs) {
    const dense l = draw_cholesky(&setup, n);
    const dense x = whole_numbers(&setup, n, nrhs);
    const placed_matrix a = place_matrix(&setup, stored_factor(l, uplo), uplo);
    const placed_matrix b =
        place_matrix(&setup, product_of(l, product_of(with_op(l, GEMM_CONJ_TRANS), x)), GEMM_FULL);
    CHECK_OK(gemm_potrs(setup.ctx, setup.type, setup.order, uplo, n, nrhs, a.data, a.ld, b.data, b.ld));
    check_same_entries(fetch_matrix(&setup, b), x);
    factor_setup_end(&setup);
}

TEST(cholesky_gives_the_known_factor_and_solution) {
    static const int64_t orders[] = {0, 1, 6, 64, 65, 150};
    gemm_context *ctx = create_context();
    EVERY_TYPE_UP_TO(GEMM_TYPE_F32, type) {
        for (int i = 0; i < 2 * COUNT(orders); ++i) {
            factor_setup setup = draw_factor_setup(ctx, type, (uint64_t)i + (uint64_t)20 * type);
            setup.matrices_where = i % 3 == 0 ? ON_HOST : ON_DEVICE;
            setup.info_where = i % 5 < 2 ? ON_HOST : ON_DEVICE;
            check_cholesky(setup, (gemm_fill)(GEMM_UPPER + i % 2), orders[i / 2]);
            check_solve(setup, (gemm_fill)(GEMM_UPPER + i % 2), orders[i / 2], 1 + i % 4);
        }
    }
    gemm_destroy(ctx);
}

TEST(cholesky_is_exact_on_the_integer_path) {
    gemm_context *ctx = create_context();
    CHECK_OK(gemm_set_math(ctx, GEMM_MATH_INTEGER));
    EVERY_TYPE_UP_TO(GEMM_TYPE_F32, type) {
        check_cholesky(draw_factor_setup(ctx, type, type), GEMM_UPPER + type % 2, on_gpu_else(1100, 100));
    }
    gemm_destroy(ctx);
}

TEST(cholesky_of_a_host_matrix_beyond_the_limit_goes_in_parts) {
    require_gpu_backend();
    require_type(GEMM_TYPE_COMPLEX_F64);
    gemm_context *ctx = create_context();
    CHECK_OK(gemm_set_workspace_limit(ctx, 4 << 20));
    factor_setup setup = draw_factor_setup(ctx, GEMM_TYPE_COMPLEX_F64, 1);
    setup.matrices_where = setup.info_where = ON_HOST;
    /* A smaller matrix would fit the pinned buffer, which a low limit falls back on. */
    check_cholesky(setup, GEMM_UPPER, 730);
    check_solve(setup, GEMM_LOWER, 730, 3);
    gemm_destroy(ctx);
}

TEST(cholesky_reports_the_first_minor_that_is_not_positive_definite) {
    static const struct {
        int64_t col;
        double remainder; /* This is what is left on the diagonal there, in place of the root's square. */
    } cases[] = {{0, -1}, {5, 0}, {63, NAN}, {64, -3}, {81, 0}, {89, -INFINITY}};
    gemm_context *ctx = create_context();
    EVERY_TYPE_UP_TO(GEMM_TYPE_F32, type) {
        for (int i = 0; i < COUNT(cases); ++i) {
            factor_setup setup = draw_factor_setup(ctx, type, (uint64_t)i);
            const gemm_fill uplo = (gemm_fill)(GEMM_UPPER + (i + (int)type) % 2);
            const int64_t col = cases[i].col;
            const dense l = draw_cholesky(&setup, 90);
            const dense a = matrix_of(l);
            *at(a, col, col) += cases[i].remainder - creal(*at(l, col, col) * *at(l, col, col));
            *at(a, 89, 89) = col < 89 ? -1e6 : *at(a, 89, 89);
            const dense found = stored_factor(factored(&setup, a, uplo, (int32_t)col + 1), uplo);
            for (int64_t entry = 0; entry < col * col; ++entry) {
                CHECK(*at(found, entry % col, entry / col) == *at(l, entry % col, entry / col));
            }
            const double left = creal(*at(found, col, col));
            CHECK(isnan(cases[i].remainder) ? isnan(left) : left == cases[i].remainder);
            factor_setup_end(&setup);
        }
    }
    gemm_destroy(ctx);
}

TEST(cholesky_and_its_solve_run_in_a_graph) {
    gemm_context *ctx = create_context();
    void *stream = platform_create_stream();
    CHECK_OK(gemm_set_stream(ctx, stream));
    EVERY_TYPE_UP_TO(GEMM_TYPE_F32, type) {
        factor_setup setup = draw_factor_setup(ctx, type, type);
        const dense l = draw_cholesky(&setup, 70);
        const dense x = whole_numbers(&setup, 70, 3);
        const placed_matrix a = place_matrix(&setup, product_of(l, with_op(l, GEMM_CONJ_TRANS)), GEMM_LOWER);
        const placed_matrix b = place_matrix(&setup, product_of(a.image, x), GEMM_FULL);
        platform_begin_capture(stream);
        CHECK_OK(gemm_potrf(ctx, type, setup.order, GEMM_LOWER, 70, a.data, a.ld, NULL));
        CHECK_OK(gemm_potrs(ctx, type, setup.order, GEMM_LOWER, 70, 3, a.data, a.ld, b.data, b.ld));
        void *graph = platform_end_capture(stream);
        check_same_entries(fetch_matrix(&setup, b), b.image);
        platform_launch_graph(graph, stream);
        check_same_entries(fetch_matrix(&setup, b), x);
        platform_destroy_graph(graph);
        factor_setup_end(&setup);
    }
    gemm_destroy(ctx);
    platform_destroy_stream(stream);
}
