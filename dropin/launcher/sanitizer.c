#define _GNU_SOURCE // NOLINT: for memmem
#include "sanitizer.h"

#include "fail.h"

#include <fcntl.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static int open_program(const char *program) {
    const char *path = getenv("PATH");
    char *rest = strchr(program, '/') == NULL && path != NULL ? text_of("%s", path) : NULL;
    for (const char *folder; (folder = strsep(&rest, ":")) != NULL;) {
        const char *file = text_of("%s/%s", *folder != '\0' ? folder : ".", program);
        if (access(file, X_OK) == 0) {
            program = file;
            break;
        }
    }
    return open(program, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
}

/* The names that a program takes from its libraries are near its start. */
static bool names_sanitizer(const char *program) {
    static char start[4 << 20];
    const int file = open_program(program);
    const ssize_t length = file >= 0 ? pread(file, start, sizeof start, 0) : -1;
    return length > 0 && memmem(start, (size_t)length, "__asan_init", strlen("__asan_init")) != NULL;
}

void reassure_sanitizer(const char *program) {
    /* Later options win, so the user's still do. */
    const char *options = getenv("ASAN_OPTIONS");
    if (names_sanitizer(program)) {
        set("ASAN_OPTIONS", text_of("verify_asan_link_order=0:%s", options != NULL ? options : ""));
    }
}
