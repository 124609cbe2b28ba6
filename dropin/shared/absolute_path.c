#define _GNU_SOURCE // NOLINT: for asprintf and get_current_dir_name
#include "settings.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

char *absolute_path(const char *path) {
    char *folder = *path == '/' ? strdup("") : get_current_dir_name();
    char *whole;
    const int length =
        folder != NULL ? asprintf(&whole, "%s%s%s", folder, *path == '/' ? "" : "/", path) : -1;
    free(folder);
    if (length >= PATH_MAX) {
        free(whole);
        errno = ENAMETOOLONG;
    }
    return length >= 0 && length < PATH_MAX ? whole : NULL;
}
