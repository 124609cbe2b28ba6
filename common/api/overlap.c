#include "overlap.h"

static uintptr_t end_of(byte_lines x) {
    return x.start + (uintptr_t)((x.count - 1) * x.pitch + x.length);
}

static bool run_meets(uintptr_t start, int64_t length, byte_lines y) {
    if (start >= end_of(y) || start + (uintptr_t)length <= y.start) {
        return false;
    }
    if (start < y.start) {
        return true;
    }
    const int64_t within = (int64_t)(start - y.start) % y.pitch;
    return within < y.length || length > y.pitch - within;
}

bool lines_overlap(byte_lines x, byte_lines y) {
    if (x.start >= end_of(y) || y.start >= end_of(x)) {
        return false;
    }
    /* With one pitch, the first run of the later array meets the earlier one if any run does. */
    if (x.pitch == y.pitch) {
        return x.start > y.start ? run_meets(x.start, x.length, y) : run_meets(y.start, y.length, x);
    }
    const byte_lines few = x.count < y.count ? x : y;
    const byte_lines many = x.count < y.count ? y : x;
    for (int64_t i = 0; i < few.count; ++i) {
        if (run_meets(few.start + (uintptr_t)(i * few.pitch), few.length, many)) {
            return true;
        }
    }
    return false;
}

bool batch_overlaps_itself(int64_t length, int64_t lines, int64_t ld, int64_t stride, int64_t batch) {
    if (stride < length) {
        return true;
    }
    if (stride >= (lines - 1) * ld + length) {
        return false;
    }
    /* Two matrices meet if a multiple of the stride falls within `length` of a multiple of ld. */
    for (int64_t line = 1; line < lines && line * ld - length < (batch - 1) * stride; ++line) {
        const int64_t nearest = (line * ld - length) / stride + 1;
        if (nearest * stride < line * ld + length) {
            return true;
        }
    }
    return false;
}
