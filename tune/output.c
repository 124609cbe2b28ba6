#include "output.h"

#include "core/error.h"
#include "plan/profile.h"

#include <errno.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static gemm_status cannot_write(const char *path) {
    return INVALID("\"%s\" cannot be written: %s", path, strerror(errno));
}

/* The draft lies beside the profile, since a rename cannot cross file systems. */
static FILE *open_draft(const char *path, char draft[PATH_MAX]) {
    errno = ENAMETOOLONG;
    return snprintf(draft, PATH_MAX, "%s.%ld.part", path, (long)getpid()) < PATH_MAX ? fopen(draft, "wx")
                                                                                     : NULL;
}

gemm_status check_output(const char *path) {
    struct stat old;
    if (*path == '\0') {
        return INVALID("the profile's name is empty");
    }
    if (stat(path, &old) == 0 && !(S_ISREG(old.st_mode) && (old.st_size == 0 || starts_as_profile(path)))) {
        return INVALID("\"%s\" exists and is not a profile of a known format, so it will not be replaced",
                       path);
    }
    char draft[PATH_MAX];
    FILE *file = open_draft(path, draft);
    if (file == NULL) {
        return cannot_write(path);
    }
    fclose(file);
    remove(draft);
    return GEMM_SUCCESS;
}

gemm_status write_profile(const char *path, const gemm_device *device) {
    char draft[PATH_MAX];
    FILE *file = open_draft(path, draft);
    if (file == NULL) {
        return cannot_write(path);
    }
    print_profile(file, device);
    const bool is_whole = fflush(file) == 0 && !ferror(file) && fsync(fileno(file)) == 0;
    const gemm_status status =
        fclose(file) == 0 && is_whole && rename(draft, path) == 0 ? GEMM_SUCCESS : cannot_write(path);
    remove(draft);
    return status;
}
