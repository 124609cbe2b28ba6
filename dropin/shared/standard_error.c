#define _GNU_SOURCE // NOLINT: for vasprintf
#include "standard_error.h"

#include "settings.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static struct stat file_at_start;

bool identify_standard_error(char identity[FILE_IDENTITY_BYTES]) {
    struct stat file;
    return fstat(STDERR_FILENO, &file) == 0 && snprintf(identity, FILE_IDENTITY_BYTES, "%jx-%jx",
                                                        (uintmax_t)file.st_dev, (uintmax_t)file.st_ino) > 0;
}

__attribute__((constructor)) static void note_standard_error(void) {
    fstat(STDERR_FILENO, &file_at_start);
}

static bool is_safe_to_write(void) {
    struct stat file;
    return fstat(STDERR_FILENO, &file) == 0 &&
           ((file.st_dev == file_at_start.st_dev && file.st_ino == file_at_start.st_ino) ||
            S_ISFIFO(file.st_mode) || isatty(STDERR_FILENO));
}

void write_to_standard_error(const char *text) {
    size_t left = is_safe_to_write() ? strlen(text) : 0;
    for (ssize_t written; left > 0 && (written = write(STDERR_FILENO, text, left)) > 0; text += written) {
        left -= (size_t)written;
    }
}

void print_warning(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text;
    if (vasprintf(&text, format, arguments) >= 0) {
        write_to_standard_error(text);
        free(text);
    }
    va_end(arguments);
}
