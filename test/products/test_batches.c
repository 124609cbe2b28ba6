/* Strided batches and tables of pointers. */
#include "fixture.h"

#include <stdlib.h>

static void check_random_batches(bool tables) {
    random_source source = {11 + tables};
    for (int i = 0; i < 4 * PRODUCT_TYPES; ++i) {
        product_case drawn = random_case(&source, (gemm_type)(i % PRODUCT_TYPES), 45);
        drawn.batch = random_between(&source, 2, 5);
        drawn.shared[A] = i % 5 == 1;
        drawn.shared[B] = i % 5 == 2;
        drawn.tables = tables;
        check_product(drawn);
    }
}

TEST(random_strided_batches) {
    check_random_batches(false);
}

TEST(random_batches_from_device_tables) {
    check_random_batches(true);
}

TEST(batches_from_host_tables_and_host_matrices) {
    random_source source = {13};
    for (int i = 0; i < 16; ++i) {
        product_case drawn = random_case(&source, (gemm_type)(i % PRODUCT_TYPES), 20);
        drawn.batch = 3;
        drawn.tables = i & 8;
        drawn.tables_where = ON_HOST;
        drawn.shared[B] = i % 3 == 0;
        for (int operand = A; operand < OPERANDS; ++operand) {
            drawn.where[operand] = i >> operand & 1 ? ON_HOST : ON_DEVICE;
            drawn.gap[operand] *= i % 2;
        }
        check_product(drawn);
    }
}

static void put_table(fixture *f, int operand, location where, void **device_table) {
    call_array array = array_of(&f->call, operand);
    *device_table = NULL;
    if (where == ON_DEVICE) {
        CHECK_OK(gemm_malloc(f->given.ctx, device_table, (size_t)f->tables[operand].bytes));
        CHECK_OK(gemm_copy(f->given.ctx, *device_table, array.data, (size_t)f->tables[operand].bytes));
        array.data = *device_table;
        set_array(&f->call, operand, array);
    }
}

TEST(with_one_table_on_the_host_every_entry_may_be_anywhere) {
    gemm_context *ctx = create_context();
    random_source source = {17};
    for (int i = 0; i < 24; ++i) {
        product_case drawn = random_case(&source, GEMM_TYPE_COMPLEX_F64, i % 2 ? 1 : 9);
        CHECK_OK(gemm_set_workspace_limit(ctx, i % 3 == 0 ? 0 : i % 3 == 1 ? 5000 : 1 << 30));
        drawn.ctx = ctx;
        drawn.batch = i % 8 == 1 ? 1 : 30;
        drawn.tables = true;
        drawn.tables_where = ON_HOST;
        drawn.where[C] = i % 4 < 2 ? ON_HOST : ON_DEVICE;
        fixture *f = fixture_create(drawn);
        /* The images are host copies of A and B. */
        for (int64_t entry = 0; entry < 2 * drawn.batch; ++entry) {
            const test_array *array = &f->arrays[entry % 2];
            char **pointer = (char **)f->tables[entry % 2].image + entry / 2;
            *pointer = entry / (1 + i) % 3 == 1 ? array->image + (*pointer - array->memory) : *pointer;
        }
        fixture_upload(f);
        void *device_tables[2];
        put_table(f, B, i & 4 ? ON_DEVICE : ON_HOST, &device_tables[0]);
        put_table(f, C, i & 1 ? ON_DEVICE : ON_HOST, &device_tables[1]);
        CHECK_OK(fixture_call(f));
        fixture_verify(f);
        CHECK_OK(gemm_free(ctx, device_tables[0]));
        CHECK_OK(gemm_free(ctx, device_tables[1]));
        fixture_destroy(f);
    }
    gemm_destroy(ctx);
}

TEST(small_host_matrices_of_a_table_travel_together) {
    require_gpu_backend();
    fixture *f = fixture_create((product_case){.m = 4,
                                               .n = 4,
                                               .k = 4,
                                               .batch = on_gpu_else(20000, 200),
                                               .beta = {1},
                                               .where = {ON_HOST, ON_HOST, ON_HOST},
                                               .tables = true,
                                               .tables_where = ON_HOST});
    fixture_check(f);
    gemm_report report = {.size = sizeof report};
    CHECK_OK(gemm_last_report(NULL, &report));
    CHECK(report.workspace_bytes >= (size_t)f->given.batch * 3 * 256);
    fixture_destroy(f);
}

TEST(a_bad_entry_of_a_host_table_is_named) {
    fixture *f = fixture_create((product_case){.order = GEMM_ROW_MAJOR,
                                               .m = 3,
                                               .n = 3,
                                               .k = 3,
                                               .batch = 4,
                                               .tables = true,
                                               .tables_where = ON_HOST});
    ((void **)f->tables[B].image)[2] = NULL;
    fixture_upload(f);
    CHECK_FAILS(fixture_call(f), GEMM_INVALID_ARGUMENT, "b[2] = NULL");
    fixture_verify_untouched(f);
    fixture_destroy(f);
}

/* Such tables are read by a thread each, and one range of memory stands for all entries that it holds. */
TEST(the_last_entry_of_a_long_host_table_counts) {
    enum { BATCH = 1 << 17 };
    const double one = 1;
    const double stray = 3;
    double *values;
    require_type(GEMM_TYPE_F64);
    CHECK_OK(gemm_malloc(NULL, (void **)&values, (BATCH + 1) * sizeof *values));
    double *image = calloc(BATCH + 1, sizeof *image);
    const void **tables = malloc((size_t)OPERANDS * BATCH * sizeof *tables);
    const void **a = tables;
    const void **b = a + BATCH;
    const void **c = b + BATCH;
    for (int i = 0; i < BATCH; ++i) {
        a[i] = b[i] = values + BATCH;
        c[i] = values + (BATCH - 1 - i);
    }
    image[BATCH] = 2;
    CHECK_OK(gemm_copy(NULL, values, image, (BATCH + 1) * sizeof *values));
    const void *const last_entries[] = {NULL, (const char *)values + 4, &stray};
    for (int i = 0; i < 3; ++i) {
        a[BATCH - 1] = last_entries[i];
        const gemm_status status = gemm_real_f64_batched(NULL, GEMM_COL_MAJOR, GEMM_NO_TRANS, GEMM_NO_TRANS,
                                                         1, 1, 1, &one, a, 1, b, 1, &one, c, 1, BATCH);
        if (last_entries[i] != &stray) {
            CHECK_FAILS(status, GEMM_INVALID_ARGUMENT, "a[131071]");
        } else {
            CHECK_OK(status);
        }
    }
    CHECK_OK(gemm_copy(NULL, image, values, BATCH * sizeof *values));
    for (int i = 0; i < BATCH; ++i) {
        CHECK_THAT(image[i] == (i == 0 ? 6 : 4), "c[%d] = %g", BATCH - 1 - i, image[i]);
    }
    free(tables);
    free(image);
    CHECK_OK(gemm_free(NULL, values));
}

TEST(outputs_of_a_batch_may_interleave) {
    for (location where = ON_DEVICE; where <= ON_HOST; ++where) {
        fixture *f = fixture_create((product_case){
            .m = 5, .n = 4, .k = 6, .batch = 3, .padding = {[C] = 10}, .where = {[C] = where}});
        f->call.stride_c = f->host.stride_c = 5;
        fixture_check(f);
        fixture_destroy(f);
    }
}

TEST(outputs_of_a_batch_may_not_overlap) {
    fixture *f = fixture_create((product_case){.m = 5, .n = 4, .k = 6, .batch = 3, .padding = {[C] = 10}});
    fixture_upload(f);
    f->call.stride_c = 0;
    CHECK_FAILS(fixture_call(f), GEMM_INVALID_ARGUMENT, "stride_c = 0");
    f->call.stride_c = 6;
    CHECK_FAILS(fixture_call(f), GEMM_INVALID_ARGUMENT, "stride_c = 6");
    fixture_verify_untouched(f);
    fixture_destroy(f);
}

TEST(a_batch_longer_than_a_grid_is_all_computed) {
    for (int tables = 0; tables < 2; ++tables) {
        check_product((product_case){
            .m = 2, .n = 3, .k = 2, .batch = on_gpu_else(70000, 150), .beta = {1}, .tables = tables});
    }
}
