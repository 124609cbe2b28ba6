/* Strided batches and tables of pointers. */
#include "fixture.h"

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
