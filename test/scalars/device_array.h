// An array on the device, for tests written in C++.
#ifndef CROSSGEMM_TEST_DEVICE_ARRAY_H
#define CROSSGEMM_TEST_DEVICE_ARRAY_H

#include "harness.h"

#include <vector>

template <class T>
T *upload(const T *values, size_t count) {
    void *memory;
    CHECK_OK(gemm_malloc(nullptr, &memory, count * sizeof(T)));
    CHECK_OK(gemm_copy(nullptr, memory, values, count * sizeof(T)));
    return static_cast<T *>(memory);
}

template <class T>
T *device_zeros(size_t count) {
    return upload(std::vector<T>(count).data(), count);
}

template <class T>
std::vector<T> download_and_free(T *memory, size_t count) {
    std::vector<T> values(count);
    CHECK_OK(gemm_copy(nullptr, values.data(), memory, count * sizeof(T)));
    CHECK_OK(gemm_free(nullptr, memory));
    return values;
}

#endif
