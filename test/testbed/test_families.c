/* A family that lacked its structure would still be multiplied correctly, and give misleading times. */
#include "accuracy.h"
#include "harness.h"
#include "operands.h"

#include <math.h>
#include <stdlib.h>

enum { SIDE = 200 };

static operands create(const char *data, const char *ops, bool permuted) {
    workload work = default_workload(GEMM_TYPE_COMPLEX_F64);
    work.m = work.n = work.k = SIDE;
    work.op_a = ops[0] == 'N' ? GEMM_NO_TRANS : GEMM_TRANS;
    work.op_b = ops[1] == 'N' ? GEMM_NO_TRANS : GEMM_TRANS;
    work.permuted = permuted;
    while (strcmp(work.data->name, data) != 0) {
        CHECK_THAT((++work.data)->name != NULL, "there is no family %s", data);
    }
    operands x;
    CHECK_OK(create_operands(&work, &x));
    return x;
}

static double part_of(const operands *x, int operand, int row, int col, int part) {
    const gemm_op op = operand == A ? x->call.op_a : x->call.op_b;
    const double *numbers = array_of(&x->call, operand).data;
    return numbers[2 * entry_offset(GEMM_COL_MAJOR, op, SIDE, row, col) + part];
}

typedef struct {
    double mean, deviation;
} distribution;

static distribution expected_at(const char *data, int operand, int row, int col, int part) {
    const double identity = row == col && part == 0;
    if (strcmp(data, "small-rotation") == 0 && operand == B) {
        return (distribution){identity, 1e-6};
    }
    if (strcmp(data, "near-identity") == 0) {
        return (distribution){identity, 1e-13};
    }
    return (distribution){0, strcmp(data, "checkerboard") == 0              ? (row + col + 1) % 2
                             : strcmp(data, "triangular") == 0              ? row <= col
                             : strcmp(data, "small-imag") == 0 && part == 1 ? 1e-3
                             : strcmp(data, "decaying") == 0 ? exp(-fabs((double)row - col) / 50)
                                                             : 1};
}

static void check_factor(const operands *x, const char *data, int operand) {
    double squares = 0;
    int count = 0;
    for (int i = 0; i < 2 * SIDE * SIDE; ++i) {
        const int row = i / 2 % SIDE;
        const int col = i / 2 / SIDE;
        const distribution expected = expected_at(data, operand, row, col, i % 2);
        const double distance = fabs(part_of(x, operand, row, col, i % 2) - expected.mean);
        CHECK_THAT(distance <= 7 * expected.deviation, "%s is off by %g at (%d, %d)", data, distance, row,
                   col);
        if (expected.deviation > 0) {
            squares += pow(distance / expected.deviation, 2);
            ++count;
        }
    }
    CHECK_THAT(fabs(squares / count - 1) < 0.05, "%s has %g times its variance", data, squares / count);
}

TEST(each_family_has_its_distribution_however_it_is_stored) {
    static const char *const names[] = {"small-rotation", "near-identity", "checkerboard", "triangular",
                                        "small-imag",     "decaying",      "update",       "gram"};
    for (int i = 0; i < 2 * COUNT(names); ++i) {
        const char *data = names[i / 2];
        const operands x = create(data, i % 2 == 0 ? "NT" : "TN", false);
        check_factor(&x, data, A);
        check_factor(&x, data, B);
        CHECK((x.call.a == x.call.b) == (strcmp(data, "gram") == 0));
        CHECK(x.beta[0] == (strcmp(data, "update") == 0));
        release_operands(&x);
    }
}

/* Counts the nonzero entries at least `distance` from the diagonal. */
static int count_nonzeros(const operands *x, int operand, int distance) {
    int count = 0;
    for (int i = 0; i < SIDE * SIDE; ++i) {
        count += abs(i % SIDE - i / SIDE) >= distance && part_of(x, operand, i % SIDE, i / SIDE, 0) != 0;
    }
    return count;
}

TEST(the_sparse_families_have_zeros_in_one_factor) {
    for (int operand = A; operand <= B; ++operand) {
        const operands x = create(operand == A ? "sparse" : "sparse-right", "NT", false);
        CHECK(abs(count_nonzeros(&x, operand, 0) - 24 * SIDE) < SIDE);
        CHECK(count_nonzeros(&x, 1 - operand, 0) == SIDE * SIDE);
        release_operands(&x);
    }
    const operands x = create("tridiagonal", "TN", false);
    CHECK(count_nonzeros(&x, A, 0) == 3 * SIDE - 2 && count_nonzeros(&x, A, 2) == 0);
    CHECK(count_nonzeros(&x, B, 0) == SIDE * SIDE);
    release_operands(&x);
}

TEST(a_permutation_moves_the_structure_and_is_the_same_along_k_in_both_factors) {
    const operands x = create("triangular", "TN", true);
    int unmoved = 0;
    for (int l = 0; l < SIDE; ++l) {
        int in_column_of_a = 0;
        int in_row_of_b = 0;
        int in_row_of_a = 0;
        int in_column_of_b = 0;
        for (int i = 0; i < SIDE; ++i) {
            in_column_of_a += part_of(&x, A, i, l, 0) != 0;
            in_row_of_b += part_of(&x, B, l, i, 0) != 0;
            in_row_of_a += part_of(&x, A, l, i, 0) != 0;
            in_column_of_b += part_of(&x, B, i, l, 0) != 0;
        }
        CHECK(in_column_of_a + in_row_of_b == SIDE + 1);
        unmoved += (in_column_of_a == l + 1) + (in_row_of_a == SIDE - l) + (in_column_of_b == l + 1);
    }
    CHECK(unmoved < SIDE / 10);
    release_operands(&x);
}
