#define _GNU_SOURCE // NOLINT: for vasprintf
#include "launcher.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

void fail(int status, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    fputs("crossgemm-run: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    _exit(status);
}

char *text_of(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text;
    if (vasprintf(&text, format, arguments) < 0) {
        fail(LAUNCHER_FAILED, "out of memory");
    }
    va_end(arguments);
    return text;
}

void set_variable(const char *variable, const char *value) {
    if (setenv(variable, value, 1) != 0) {
        fail(LAUNCHER_FAILED, "cannot set %s: %s", variable, strerror(errno));
    }
}
