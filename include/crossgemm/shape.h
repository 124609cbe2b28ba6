/* Reversal of tuples, arrays and shapes: what turns a row-major view into a column-major one. */
#ifndef CROSSGEMM_SHAPE_H
#define CROSSGEMM_SHAPE_H

#include <crossgemm/detail/target.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

/* Expands to its 0 to 8 arguments in reverse order. Each keeps its type, and a constant stays a constant. */
#define GEMM_REVERSE(...)                                                                                    \
    GEMM_DETAIL_NINTH(__VA_ARGS__, GEMM_DETAIL_REVERSE_8, GEMM_DETAIL_REVERSE_7, GEMM_DETAIL_REVERSE_6,      \
                      GEMM_DETAIL_REVERSE_5, GEMM_DETAIL_REVERSE_4, GEMM_DETAIL_REVERSE_3,                   \
                      GEMM_DETAIL_REVERSE_2, GEMM_DETAIL_REVERSE_1, )                                        \
    (__VA_ARGS__)

#define GEMM_DETAIL_NINTH(a, b, c, d, e, f, g, h, ninth, ...) ninth
#define GEMM_DETAIL_REVERSE_1(a) a /* an empty list is one empty argument */
#define GEMM_DETAIL_REVERSE_2(a, b) b, a
#define GEMM_DETAIL_REVERSE_3(a, ...) GEMM_DETAIL_REVERSE_2(__VA_ARGS__), a
#define GEMM_DETAIL_REVERSE_4(a, ...) GEMM_DETAIL_REVERSE_3(__VA_ARGS__), a
#define GEMM_DETAIL_REVERSE_5(a, ...) GEMM_DETAIL_REVERSE_4(__VA_ARGS__), a
#define GEMM_DETAIL_REVERSE_6(a, ...) GEMM_DETAIL_REVERSE_5(__VA_ARGS__), a
#define GEMM_DETAIL_REVERSE_7(a, ...) GEMM_DETAIL_REVERSE_6(__VA_ARGS__), a
#define GEMM_DETAIL_REVERSE_8(a, ...) GEMM_DETAIL_REVERSE_7(__VA_ARGS__), a

/* Reverses `count` elements of `size` bytes in place. */
GEMM_INLINE void gemm_reverse(void *array, size_t count, size_t size) {
    unsigned char *bytes = (unsigned char *)array;
    for (size_t i = 0; i < count / 2; ++i) {
        unsigned char *front = bytes + i * size;
        unsigned char *back = bytes + (count - 1 - i) * size;
        unsigned char kept[16];
        for (size_t done = 0; done < size; done += sizeof kept) {
            const size_t piece = size - done < sizeof kept ? size - done : sizeof kept;
            memcpy(kept, front + done, piece);
            memcpy(front + done, back + done, piece);
            memcpy(back + done, kept, piece);
        }
    }
}

/* Reverses the axes of a strided view in place; it then names the same memory, transposed. */
GEMM_INLINE void gemm_reverse_shape(int64_t *extents, int64_t *strides, size_t rank) {
    gemm_reverse(extents, rank, sizeof *extents);
    gemm_reverse(strides, rank, sizeof *strides);
}

#endif
