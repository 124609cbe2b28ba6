#define _GNU_SOURCE // NOLINT: for vasprintf
#include "standard_error.h"

#include "settings.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static char identity_at_start[FILE_IDENTITY_BYTES];

bool identify_standard_error(char identity[FILE_IDENTITY_BYTES]) {
    struct stat file;
    return fstat(STDERR_FILENO, &file) == 0 && snprintf(identity, FILE_IDENTITY_BYTES, "%jx-%jx",
                                                        (uintmax_t)file.st_dev, (uintmax_t)file.st_ino) > 0;
}

__attribute__((constructor)) static void note_standard_error(void) {
    identify_standard_error(identity_at_start);
}

static bool may_be_the_programs_own_file(void) {
    char identity[FILE_IDENTITY_BYTES];
    struct stat file;
    if (!identify_standard_error(identity) || fstat(STDERR_FILENO, &file) != 0) {
        return true;
    }
    return strcmp(identity, identity_at_start) != 0 && !S_ISFIFO(file.st_mode) && !isatty(STDERR_FILENO);
}

void write_to_standard_error(const char *text) {
    size_t left = may_be_the_programs_own_file() ? 0 : strlen(text);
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
