/* GETRF and GETRS, mostly on matrices whose factors are known exactly. */
#include "factor_fixture.h"
#include "run/context.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

typedef struct {
    known_lu lu;
    int32_t info;
} lu_result;

typedef struct {
    placed_matrix a;
    int32_t *pivots, *info;
} lu_arrays;

/* The pivots and the info start as rubbish, and one more number after the pivots must stay so. */
static lu_arrays place_lu(const factor_setup *setup, dense a) {
    const int64_t bytes = 4 * (min64(a.rows, a.cols) + 1);
    const void *rubbish = memset(zeros(bytes, 1).entries, 0x7F, (size_t)bytes);
    return (lu_arrays){place_matrix(setup, a, GEMM_FULL),
                       place_bytes(setup, setup->pivots_where, rubbish, bytes),
                       place_bytes(setup, setup->info_where, rubbish, 4)};
}

static gemm_status call_getrf(const factor_setup *setup, lu_arrays x) {
    return gemm_getrf(setup->ctx, setup->type, setup->order, x.a.image.rows, x.a.image.cols, x.a.data, x.a.ld,
                      x.pivots, x.info);
}

static lu_result fetch_lu(const factor_setup *setup, lu_arrays x) {
    const int64_t steps = min64(x.a.image.rows, x.a.image.cols);
    const lu_result result = {{fetch_matrix(setup, x.a), fetch_bytes(setup, x.pivots, 4 * (steps + 1))},
                              *(int32_t *)fetch_bytes(setup, x.info, 4)};
    CHECK(result.lu.pivots[steps] == 0x7F7F7F7F);
    return result;
}

static lu_result factored(const factor_setup *setup, dense a) {
    const lu_arrays x = place_lu(setup, a);
    CHECK_OK(call_getrf(setup, x));
    return fetch_lu(setup, x);
}

static void check_result(lu_result found, known_lu expected, int32_t info) {
    for (int64_t i = 0; i < min64(expected.packed.rows, expected.packed.cols); ++i) {
        CHECK_THAT(found.lu.pivots[i] == expected.pivots[i], "pivot %" PRId64 " is %d, and not %d", i,
                   found.lu.pivots[i], expected.pivots[i]);
    }
    check_same_entries(found.lu.packed, expected.packed);
    CHECK_THAT(found.info == info, "info is %d, and not %d", found.info, info);
}

static void check_lu(factor_setup setup, int64_t m, int64_t n) {
    const known_lu lu = draw_lu(&setup, m, n);
    check_result(factored(&setup, matrix_of_lu(lu)), lu, 0);
    factor_setup_end(&setup);
}

static void check_solve(factor_setup setup, gemm_op op, int64_t n, int64_t nrhs) {
    const known_lu lu = draw_lu(&setup, n, n);
    const dense x = whole_numbers(&setup, n, nrhs);
    const placed_matrix a = place_matrix(&setup, lu.packed, GEMM_FULL);
    const placed_matrix b = place_matrix(&setup, product_of(with_op(matrix_of_lu(lu), op), x), GEMM_FULL);
    CHECK_OK(gemm_getrs(setup.ctx, setup.type, setup.order, op, n, nrhs, a.data, a.ld,
                        place_bytes(&setup, setup.pivots_where, lu.pivots, 4 * n), b.data, b.ld));
    check_same_entries(fetch_matrix(&setup, b), x);
    check_same_entries(fetch_matrix(&setup, a), lu.packed);
    factor_setup_end(&setup);
}

/* A panel this tall, of all WIDEST_PANEL columns, takes the registers of this many blocks. */
static int64_t rows_of_blocks(double blocks) {
    return (int64_t)(blocks * PANEL_THREADS * NARROW_PANEL) / WIDEST_PANEL;
}

TEST(lu_gives_the_known_factors_of_any_shape) {
    static const int64_t shapes[][2] = {{1, 1},     {1, 9},   {9, 1},    {2, 2},    {17, 17},
                                        {64, 64},   {65, 65}, {40, 150}, {150, 70}, {70, 71},
                                        {140, 140}, {0, 5},   {5, 0}};
    gemm_context *ctx = create_context();
    EVERY_TYPE_UP_TO(GEMM_TYPE_F32, type) {
        for (int i = 0; i < COUNT(shapes); ++i) {
            check_lu(draw_factor_setup(ctx, type, (uint64_t)i + (uint64_t)20 * type), shapes[i][0],
                     shapes[i][1]);
        }
    }
    gemm_destroy(ctx);
}

/* The panels have 64, 32 and 16 columns, and the last does not fit the registers at all. */
TEST(lu_shares_a_tall_panel_among_blocks) {
    gemm_context *ctx = create_context();
    const double units = ctx->device->is_host ? 4 : ctx->device->compute_units;
    EVERY_TYPE_UP_TO(GEMM_TYPE_F32, type) {
        check_lu(draw_factor_setup(ctx, type, type), rows_of_blocks(1.5), 64);
        check_lu(draw_factor_setup(ctx, type, type + 4), rows_of_blocks(1.8 * units), 40);
        check_lu(draw_factor_setup(ctx, type, type + 8), rows_of_blocks(4.5 * units), 17);
    }
    gemm_destroy(ctx);
}

LABELLED_TEST(lu_is_exact_at_sizes_that_take_the_integer_path, "large") {
    gemm_context *ctx = create_context();
    CHECK_OK(gemm_set_math(ctx, GEMM_MATH_INTEGER));
    EVERY_TYPE_UP_TO(GEMM_TYPE_F32, type) {
        check_lu(draw_factor_setup(ctx, type, type), 1300, 1100);
        check_solve(draw_factor_setup(ctx, type, type), GEMM_NO_TRANS + type, 700, 600);
    }
    gemm_destroy(ctx);
}

static double predicted_seconds(gemm_context *ctx, gemm_type type, int64_t m, int64_t n) {
    const gemm_product call = {
        sizeof call, type,   GEMM_COL_MAJOR, GEMM_NO_TRANS, GEMM_NO_TRANS,
        .m = m,      .n = n, .lda = m,       .ldc = m,      .routine = GEMM_ROUTINE_GETRF};
    gemm_prediction prediction = {.size = sizeof prediction};
    CHECK_OK(gemm_query(ctx, &call, &prediction));
    return prediction.seconds;
}

/* A model runs one kernel after another, whatever its description says. */
TEST(lu_is_exact_when_updates_run_beside_its_panels) {
    require_gpu_backend();
    gemm_context *ctx = create_context();
    gemm_device devices[2] = {*ctx->device, *ctx->device};
    devices[0].has_dependent_launch = false;
    devices[1].has_dependent_launch = on_gpu_else(ctx->device->has_dependent_launch, true);
    const int64_t n = on_gpu_else(900, 200);
    EVERY_TYPE_UP_TO(GEMM_TYPE_F32, type) {
        ctx->device = &devices[0];
        const double in_turn = predicted_seconds(ctx, type, n + 9, n);
        ctx->device = &devices[1];
        /* Other cards may have no look-ahead, or too few compute units for it. */
        const bool must_gain =
            on_gpu_else(devices[1].has_dependent_launch && devices[1].own_kernels != NULL, true);
        CHECK(!must_gain || predicted_seconds(ctx, type, n + 9, n) < in_turn);
        for (int i = 0; i < on_gpu_else(3, 1); ++i) {
            check_lu(draw_factor_setup(ctx, type, type + 4 * (uint64_t)i), n + 9, n);
        }
    }
    gemm_destroy(ctx);
}

TEST(lu_needs_no_workspace) {
    gemm_context *ctx = create_context();
    CHECK_OK(gemm_set_workspace_limit(ctx, 0));
    EVERY_TYPE_UP_TO(GEMM_TYPE_COMPLEX_F32, type) {
        check_lu(draw_factor_setup(ctx, type, type), rows_of_blocks(4.2), 20);
    }
    gemm_destroy(ctx);
}

TEST(lu_has_the_same_bits_with_only_some_compute_units) {
    gemm_context *ctx = create_context();
    EVERY_TYPE_UP_TO(GEMM_TYPE_COMPLEX_F64, type) {
        factor_setup setup = draw_factor_setup(ctx, type, 3);
        const dense a = whole_numbers(&setup, rows_of_blocks(3.5 * 64 / 24), 24);
        const lu_result with_all = factored(&setup, a);
        for (int units = 1; units <= 2; ++units) {
            platform_grant_compute_units(units);
            const lu_result with_some = factored(&setup, a);
            platform_grant_compute_units(-1);
            check_result(with_some, with_all.lu, 0);
        }
        factor_setup_end(&setup);
    }
    gemm_destroy(ctx);
}

TEST(lu_reports_its_first_zero_pivot_and_goes_on) {
    static const int64_t zero_pivots[][2] = {{0, 70}, {63, 64}, {64, 99}, {99, 99}};
    gemm_context *ctx = create_context();
    EVERY_TYPE_UP_TO(GEMM_TYPE_F32, type) {
        factor_setup setup = draw_factor_setup(ctx, type, type);
        const known_lu lu = draw_lu(&setup, 110, 100);
        for (int i = 0; i < 2; ++i) {
            const int64_t col = zero_pivots[type][i];
            lu.pivots[col] = (int32_t)col + 1;
            memset(at(lu.packed, col, col), 0, (size_t)(110 - col) * sizeof(double complex));
        }
        check_result(factored(&setup, matrix_of_lu(lu)), lu, (int32_t)zero_pivots[type][0] + 1);
        factor_setup_end(&setup);
    }
    gemm_destroy(ctx);
}

TEST(lu_chooses_the_pivot_that_lapack_does) {
    gemm_context *ctx = create_context();
    EVERY_TYPE_UP_TO(GEMM_TYPE_F32, type) {
        const bool is_complex = type_parts(type) == 2;
        const int64_t m = 64 * rows_of_blocks(1.2);
        const int64_t rows[] = {0, m / 3, m / 3 + 257, m - 1};
        const struct {
            double complex entries[4];
            int chosen;
        } cases[] = {{{1, -2, 2, 2}, 1},
                     {{-2, 1, 2, 2}, 0},
                     {{1, NAN, 0.5, 3}, 3},
                     {{NAN, 5, INFINITY, 3}, 0},
                     {{0, NAN, 0, 0}, 0},
                     {{1, 3, -INFINITY, INFINITY}, 2},
                     {{0, 0, 0, FLT_TRUE_MIN}, 3},
                     {{1, 2, 2 + 0x1p-22, 2}, 2},
                     {{1, 3, complex_of(2, 2), 0}, is_complex ? 2 : 1}};
        for (int i = 0; i < COUNT(cases); ++i) {
            const factor_setup setup = draw_factor_setup(ctx, type, (uint64_t)i);
            const dense a = zeros(m, 1);
            for (int j = 0; j < COUNT(rows); ++j) {
                *at(a, rows[j], 0) = cases[i].entries[j];
            }
            const lu_result result = factored(&setup, a);
            CHECK_THAT(result.lu.pivots[0] == rows[cases[i].chosen] + 1, "case %d chose row %d", i,
                       result.lu.pivots[0]);
            CHECK(result.info == (cases[i].entries[cases[i].chosen] == 0));
            factor_setup_end(&setup);
        }
    }
    gemm_destroy(ctx);
}

/* The reciprocal of such a pivot overflows, or is subnormal. */
TEST(lu_is_exact_near_the_ends_of_the_range) {
    gemm_context *ctx = create_context();
    EVERY_TYPE_UP_TO(GEMM_TYPE_F32, type) {
        const int exponents[] = {scalar_size(type) == 8 ? -1060 : -140, scalar_size(type) == 8 ? 1018 : 122};
        for (int i = 0; i < COUNT(exponents); ++i) {
            factor_setup setup = draw_factor_setup(ctx, type, (uint64_t)i);
            const known_lu lu = draw_lu(&setup, 12, 12);
            for (int64_t entry = 0; entry < 144; ++entry) {
                lu.packed.entries[entry] *= entry % 12 <= entry / 12 ? ldexp(1, exponents[i]) : 1;
            }
            check_result(factored(&setup, matrix_of_lu(lu)), lu, 0);
            factor_setup_end(&setup);
        }
    }
    gemm_destroy(ctx);
}

static dense magnitudes(dense x) {
    const dense y = copy_of(x);
    for (int64_t i = 0; i < x.rows * x.cols; ++i) {
        y.entries[i] = fabs(creal(x.entries[i])) + fabs(cimag(x.entries[i]));
    }
    return y;
}

/* Elimination has |A - P L U| <= n u P |L| |U|, and the check's own product may add as much. */
TEST(lu_of_graded_data_has_the_backward_error_of_elimination) {
    gemm_context *ctx = create_context();
    EVERY_TYPE_UP_TO(GEMM_TYPE_F32, type) {
        CHECK_OK(gemm_set_math(ctx, GEMM_MATH_INTEGER));
        factor_setup setup = draw_factor_setup(ctx, type, type);
        const int64_t n = on_gpu_else(700, 130);
        const dense drawn = zeros(n, n);
        for (int64_t i = 0; i < n * n; ++i) {
            const double re = random_normal(&setup.source);
            drawn.entries[i] =
                complex_of(re, random_normal(&setup.source)) * ldexp(1, (int)(i % n % 11 - i / n % 23));
        }
        const dense a = fetch_matrix(&setup, place_matrix(&setup, drawn, GEMM_FULL));
        const lu_result result = factored(&setup, a);
        const dense again = matrix_of_lu(result.lu);
        const dense sums = matrix_of_lu((known_lu){magnitudes(result.lu.packed), result.lu.pivots});
        const double u = scalar_size(type) == 8 ? DBL_EPSILON / 2 : FLT_EPSILON / 2;
        for (int64_t i = 0; i < n * n; ++i) {
            CHECK(cabs(a.entries[i] - again.entries[i]) <= 2 * (double)n * u * creal(sums.entries[i]));
            CHECK(i % n <= i / n ||
                  cabs(result.lu.packed.entries[i]) <= sqrt(type_parts(type)) * (1 + 8 * u));
        }
        factor_setup_end(&setup);
    }
    gemm_destroy(ctx);
}

TEST(a_solve_with_lu_gives_the_known_solution_for_every_op) {
    static const int64_t shapes[][2] = {{1, 1}, {20, 90}, {130, 5}, {300, 1}};
    gemm_context *ctx = create_context();
    EVERY_TYPE_UP_TO(GEMM_TYPE_F32, type) {
        for (int i = 0; i < 4 * COUNT(shapes); ++i) {
            check_solve(draw_factor_setup(ctx, type, (uint64_t)i + (uint64_t)20 * type),
                        (gemm_op)(GEMM_NO_TRANS + i % 4), shapes[i / 4][0], shapes[i / 4][1]);
        }
    }
    gemm_destroy(ctx);
}

TEST(lu_takes_each_array_in_any_memory) {
    require_gpu_backend();
    gemm_context *ctx = create_context();
    EVERY_TYPE_UP_TO(GEMM_TYPE_F32, type) {
        for (int i = (int)type; i < 64; i += 5) {
            factor_setup setup = draw_factor_setup(ctx, type, (uint64_t)i);
            setup.matrices_where = (location)(i % 4);
            setup.pivots_where = (location)(i / 4 % 4);
            setup.info_where = (location)(i / 16);
            check_lu(setup, i % 7 == 0 ? 70 : 9, i % 7 == 0 ? 66 : i % 12);
            check_solve(setup, (gemm_op)(GEMM_NO_TRANS + i % 3), 10, 3);
        }
    }
    gemm_destroy(ctx);
}

TEST(lu_of_a_host_matrix_is_copied_whole_unless_the_program_set_a_limit) {
    require_gpu_backend();
    require_type(GEMM_TYPE_COMPLEX_F64);
    gemm_context *ctx = create_context();
    ctx->settings.workspace_limit = 64 << 10;
    factor_setup setup = draw_factor_setup(ctx, GEMM_TYPE_COMPLEX_F64, 1);
    setup.matrices_where = setup.pivots_where = setup.info_where = ON_HOST;
    check_lu(setup, 80, 80);
    /* Sixteen columns of this matrix are too many for the pinned buffer, which a low limit falls back on. */
    const known_lu lu = draw_lu(&setup, 33000, 16);
    const lu_arrays x = place_lu(&setup, matrix_of_lu(lu));
    gemm_context *limited = create_context();
    CHECK_OK(gemm_set_workspace_limit(limited, 64 << 10));
    factor_setup within_limit = setup;
    within_limit.ctx = limited;
    CHECK_FAILS(call_getrf(&within_limit, x), GEMM_OUT_OF_MEMORY, "cannot hold 16 of its columns");
    check_same_entries(fetch_matrix(&setup, x.a), x.a.image);
    CHECK_OK(call_getrf(&setup, x));
    check_result(fetch_lu(&setup, x), lu, 0);
    factor_setup_end(&setup);
    gemm_destroy(limited);
    gemm_destroy(ctx);
}

TEST(lu_of_a_host_matrix_beyond_the_limit_goes_in_parts) {
    require_gpu_backend();
    require_type(GEMM_TYPE_COMPLEX_F64);
    gemm_context *ctx = create_context();
    CHECK_OK(gemm_set_workspace_limit(ctx, 1 << 20));
    factor_setup setup = draw_factor_setup(ctx, GEMM_TYPE_COMPLEX_F64, 2);
    setup.matrices_where = setup.pivots_where = setup.info_where = ON_HOST;
    check_lu(setup, 29500, 18);
    check_lu(setup, 18, 29500);
    check_solve(setup, GEMM_CONJ_TRANS, 730, 2);
    gemm_destroy(ctx);
}

TEST(lu_runs_in_a_graph) {
    gemm_context *ctx = create_context();
    void *stream = platform_create_stream();
    CHECK_OK(gemm_set_stream(ctx, stream));
    EVERY_TYPE_UP_TO(GEMM_TYPE_COMPLEX_F32, type) {
        factor_setup setup = draw_factor_setup(ctx, type, type);
        const int64_t m = rows_of_blocks(1.1) + 66;
        const lu_arrays x = place_lu(&setup, zeros(m, 66));
        platform_begin_capture(stream);
        CHECK_OK(call_getrf(&setup, x));
        CHECK_FAILS(call_getrf(&setup, (lu_arrays){x.a, x.pivots, &(int32_t){0}}), GEMM_NOT_SUPPORTED,
                    "captured");
        void *graph = platform_end_capture(stream);
        platform_launch_graph(graph, stream);
        CHECK(fetch_lu(&setup, x).info == 1);
        /* The second launch must see nothing of the first one's info and mailboxes. */
        const known_lu lu = draw_lu(&setup, m, 66);
        const placed_matrix fresh = place_matrix(&setup, matrix_of_lu(lu), GEMM_FULL);
        CHECK_OK(gemm_copy(ctx, x.a.memory, fresh.memory, (size_t)fresh.bytes));
        platform_launch_graph(graph, stream);
        check_result(fetch_lu(&setup, x), lu, 0);
        platform_destroy_graph(graph);
        factor_setup_end(&setup);
    }
    gemm_destroy(ctx);
    platform_destroy_stream(stream);
}

TEST(lu_is_not_predicted_to_be_slower_without_its_arrays) {
    gemm_context *ctx = create_context();
    EVERY_TYPE_UP_TO(GEMM_TYPE_F32, type) {
        enum { N = 600 };
        factor_setup setup = draw_factor_setup(ctx, type, type);
        const placed_matrix a = place_matrix(&setup, zeros(N, N), GEMM_FULL);
        gemm_product call = {sizeof call, type,   setup.order, .routine = GEMM_ROUTINE_GETRF,
                             .m = N,      .n = N, .lda = a.ld, .ldc = a.ld};
        gemm_prediction without = {.size = sizeof without};
        gemm_prediction with = without;
        CHECK_OK(gemm_query(ctx, &call, &without));
        call.a = call.c = a.data;
        call.pivots = place_bytes(&setup, ON_DEVICE, (int32_t[N]){0}, 4L * N);
        /* Another context does not remember the first plan. */
        CHECK_OK(gemm_query(NULL, &call, &with));
        /* The matrix may be less well aligned than a query assumes. */
        CHECK_THAT(without.seconds <= with.seconds, "%g s and %g s", without.seconds, with.seconds);
        factor_setup_end(&setup);
    }
    gemm_destroy(ctx);
}

TEST(lu_has_an_estimate_of_the_vendors_time_unless_it_is_very_tall) {
    EVERY_TYPE_UP_TO(GEMM_TYPE_F32, type) {
        for (int64_t m = 1000; m <= 1000000; m *= 1000) {
            const gemm_product call = {sizeof call, type,    GEMM_COL_MAJOR, .routine = GEMM_ROUTINE_GETRF,
                                       .m = m,      .n = 16, .lda = m,       .ldc = m};
            gemm_prediction prediction = {.size = sizeof prediction};
            CHECK_OK(gemm_query(NULL, &call, &prediction));
            CHECK((prediction.vendor_seconds > 0) == (m == 1000));
        }
    }
}

TEST(lu_takes_wide_pivots_and_no_info) {
    gemm_context *ctx = create_context();
    EVERY_TYPE_UP_TO(GEMM_TYPE_F32, type) {
        enum { N = 70 };
        factor_setup setup = draw_factor_setup(ctx, type, type);
        const known_lu lu = draw_lu(&setup, N, N);
        const dense x = whole_numbers(&setup, N, 2);
        const placed_matrix a = place_matrix(&setup, matrix_of_lu(lu), GEMM_FULL);
        const placed_matrix b = place_matrix(&setup, product_of(a.image, x), GEMM_FULL);
        gemm_product call = {
            sizeof call,
            type,
            setup.order,
            .routine = GEMM_ROUTINE_GETRF,
            .flags = GEMM_WIDE_PIVOTS,
            .m = N,
            .n = N,
            .a = a.data,
            .lda = a.ld,
            .c = a.data,
            .ldc = a.ld,
            .pivots = place_bytes(&setup, type % 2 == 0 ? ON_DEVICE : ON_HOST, (int64_t[N]){0}, 8L * N)};
        CHECK_OK(gemm_multiply(ctx, &call));
        const int64_t *pivots = fetch_bytes(&setup, call.pivots, 8L * N);
        for (int i = 0; i < N; ++i) {
            CHECK(pivots[i] == lu.pivots[i]);
        }
        call.routine = GEMM_ROUTINE_GETRS;
        call.op_a = GEMM_NO_TRANS;
        call.n = 2;
        call.b = call.c = b.data;
        call.ldb = call.ldc = b.ld;
        CHECK_OK(gemm_multiply(ctx, &call));
        check_same_entries(fetch_matrix(&setup, b), x);
        factor_setup_end(&setup);
    }
    gemm_destroy(ctx);
}

TEST(a_pivot_that_names_no_row_is_refused_on_the_host_and_gives_nan_on_the_device) {
    gemm_context *ctx = create_context();
    static const int32_t bad[] = {0, 6, INT32_MIN, INT32_MAX};
    EVERY_TYPE_UP_TO(GEMM_TYPE_F32, type) {
        factor_setup setup = draw_factor_setup(ctx, type, type);
        const known_lu lu = draw_lu(&setup, 5, 5);
        lu.pivots[4] = bad[type];
        const placed_matrix a = place_matrix(&setup, lu.packed, GEMM_FULL);
        const placed_matrix b = place_matrix(&setup, whole_numbers(&setup, 5, 2), GEMM_FULL);
        CHECK_FAILS(
            gemm_getrs(ctx, type, setup.order, GEMM_NO_TRANS, 5, 2, a.data, a.ld, lu.pivots, b.data, b.ld),
            GEMM_INVALID_ARGUMENT, "pivots[4] = ");
        check_same_entries(fetch_matrix(&setup, b), b.image);
        if (!ctx->device->is_host) {
            CHECK_OK(gemm_getrs(ctx, type, setup.order, GEMM_NO_TRANS, 5, 2, a.data, a.ld,
                                place_bytes(&setup, ON_DEVICE, lu.pivots, 20), b.data, b.ld));
            CHECK(isnan(creal(*at(fetch_matrix(&setup, b), 4, 1))));
        }
        factor_setup_end(&setup);
    }
    gemm_destroy(ctx);
}
