#include "error.h"

#include "variables.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static _Thread_local char last_error[512];

void set_last_error(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(last_error, sizeof last_error, format, arguments);
    va_end(arguments);
}

void prefix_last_error(const char *format, ...) {
    char place[sizeof last_error];
    char cause[sizeof last_error];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(place, sizeof place, format, arguments);
    va_end(arguments);
    memcpy(cause, last_error, sizeof cause);
    set_last_error("%s: %s", place, cause);
}

void print_warning(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
}

const char *gemm_last_error(void) {
    return last_error;
}

const char *gemm_status_text(gemm_status status) {
    switch (status) {
    case GEMM_SUCCESS:
        return "success";
    case GEMM_INVALID_ARGUMENT:
        return "invalid argument";
    case GEMM_NO_DEVICE:
        return "no usable device";
    case GEMM_OUT_OF_MEMORY:
        return "out of memory";
    case GEMM_NOT_SUPPORTED:
        return "not supported";
    case GEMM_DEVICE_ERROR:
        return "device error";
    }
    return "unknown status";
}
