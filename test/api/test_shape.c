/* <crossgemm/shape.h> */
#include "harness.h"

#include <crossgemm/shape.h>

#define TEXT_OF(...) #__VA_ARGS__
#define TEXT(...) TEXT_OF(__VA_ARGS__)
#define PICK_FIRST(a, ...) a
#define PICK_SECOND(a, b, ...) b
#define FIRST(...) PICK_FIRST(__VA_ARGS__, 0)
#define SECOND(...) PICK_SECOND(__VA_ARGS__, 0)

LABELLED_TEST(tuples_of_0_to_8_reverse, "host") {
    CHECK(strcmp(TEXT(GEMM_REVERSE()), "") == 0);
    const int reversed[][8] = {{GEMM_REVERSE(1)},
                               {GEMM_REVERSE(1, 2)},
                               {GEMM_REVERSE(1, 2, 3)},
                               {GEMM_REVERSE(1, 2, 3, 4)},
                               {GEMM_REVERSE(1, 2, 3, 4, 5)},
                               {GEMM_REVERSE(1, 2, 3, 4, 5, 6)},
                               {GEMM_REVERSE(1, 2, 3, 4, 5, 6, 7)},
                               {GEMM_REVERSE(1, 2, 3, 4, 5, 6, 7, 8)}};
    for (int length = 1; length <= 8; ++length) {
        for (int i = 0; i < 8; ++i) {
            CHECK(reversed[length - 1][i] == (i < length ? length - i : 0));
        }
    }
    const int twice[] = {GEMM_REVERSE(GEMM_REVERSE(1, 2, 3))};
    CHECK(COUNT(twice) == 3 && twice[0] == 1 && twice[2] == 3);
}

LABELLED_TEST(a_mixed_tuple_keeps_types_and_constants, "host") {
    int evaluations = 0;
    const float scale = 0.5F;
#define MIXED "name", ++evaluations, &scale, (short)7
    _Static_assert(FIRST(GEMM_REVERSE(MIXED)) == 7, "a constant stays a constant");
    _Static_assert(_Generic(FIRST(GEMM_REVERSE(MIXED)), short : 1, default : 0), "a short is not promoted");
    _Static_assert(_Generic(SECOND(GEMM_REVERSE(MIXED)), const float * : 1, default : 0), "const is kept");
    const struct {
        short constant;
        const float *pointer;
        int counted;
        const char *text;
    } tuple = {GEMM_REVERSE(MIXED)};
    CHECK(tuple.constant == 7 && tuple.pointer == &scale && strcmp(tuple.text, "name") == 0);
    CHECK(tuple.counted == 1 && evaluations == 1);
}

LABELLED_TEST(arrays_of_any_element_reverse_in_place, "host") {
    gemm_reverse(NULL, 0, sizeof(int));
    for (size_t length = 0; length <= 2; ++length) {
        int ints[] = {-1, 1000, 2000, -1};
        gemm_reverse(ints + 1, length, sizeof *ints);
        CHECK(ints[0] == -1 && ints[3] == -1);
        CHECK(ints[1] == (length == 2 ? 2000 : 1000) && ints[2] == (length == 2 ? 1000 : 2000));
    }
    float floats[] = {0.5F, 1.5F, 2.5F, 3.5F, 4.5F};
    gemm_reverse(floats, COUNT(floats), sizeof *floats);
    for (int i = 0; i < COUNT(floats); ++i) {
        CHECK(floats[i] == 4.5F - (float)i);
    }
    char triples[] = "onetwosixten";
    gemm_reverse(triples, 4, 3);
    CHECK(strcmp(triples, "tensixtwoone") == 0);
    char wide[] = "abcdefghijklmnopqrsABCDEFGHIJKLMNOPQRS";
    gemm_reverse(wide, 2, 19);
    CHECK(strcmp(wide, "ABCDEFGHIJKLMNOPQRSabcdefghijklmnopqrs") == 0);
}

LABELLED_TEST(a_reversed_shape_is_the_transposed_view, "host") {
    int64_t extents[] = {2, 3, (int64_t)1 << 33};
    int64_t strides[] = {(int64_t)3 << 33, (int64_t)1 << 33, -1};
    gemm_reverse_shape(extents, strides, 3);
    CHECK(extents[0] == (int64_t)1 << 33 && extents[1] == 3 && extents[2] == 2);
    CHECK(strides[0] == -1 && strides[1] == (int64_t)1 << 33 && strides[2] == (int64_t)3 << 33);
}
