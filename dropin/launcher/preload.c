/* The drop-ins' entries in LD_PRELOAD. */
#include "launcher.h"

#include <crossgemm.h>
#include <errno.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

/* The loader ends an entry at either of these characters, and has no way to quote them. */
static const char separators[] = ": ";

/* The libraries lie beside the launcher in a build tree and in a wheel. */
static char *find_library_folder(const char *file) {
    char *own_folder = realpath("/proc/self/exe", NULL);
    if (own_folder == NULL) {
        fail(LAUNCHER_FAILED, "cannot find its own folder: %s", strerror(errno));
    }
    *strrchr(own_folder, '/') = '\0';
    if (access(text_of("%s/%s", own_folder, file), R_OK) == 0) {
        return own_folder;
    }
    const char *installed = text_of("%s/%s", own_folder, LIBRARIES_FROM_PROGRAM);
    free(own_folder);
    char *folder = realpath(installed, NULL);
    if (folder == NULL || access(text_of("%s/%s", folder, file), R_OK) != 0) {
        fail(LAUNCHER_FAILED, "cannot read %s in %s: %s", file, installed, strerror(errno));
    }
    return folder;
}

static uint64_t hash_of(const char *text) {
    uint64_t hash = 0;
    for (; *text != '\0'; ++text) {
        hash = (hash + (unsigned char)*text) * 0x9E3779B97F4A7C15U;
    }
    return hash;
}

/* Gives a symbolic link to the folder, at a path without separators. It is never removed, since any process
 * of the job may still start another, and later jobs use the same one. */
static char *link_to(const char *folder) {
    const char *links = text_of("/tmp/crossgemm-%ld", (long)geteuid());
    char *link = text_of("%s/%016llx", links, (unsigned long long)hash_of(folder));
    struct stat facts;
    /* Anyone who could write to the folder of links could run code in the job. */
    const bool is_ours = (mkdir(links, 0755) == 0 || errno == EEXIST) && lstat(links, &facts) == 0 &&
                         S_ISDIR(facts.st_mode) && facts.st_uid == geteuid() &&
                         (facts.st_mode & (S_IWGRP | S_IWOTH)) == 0;
    if (!is_ours || (symlink(folder, link) != 0 && errno != EEXIST)) {
        fail(LAUNCHER_FAILED,
             "the loader cannot preload from %s, whose name has a space or a colon, and a link to it needs "
             "a folder %s that only you can write to",
             folder, links);
    }
    return link;
}

static bool is_named(const char *entry, const char *pattern) {
    const char *slash = strrchr(entry, '/');
    return fnmatch(pattern, slash != NULL ? slash + 1 : entry, 0) == 0;
}

static const char *preloads(void) {
    const char *list = getenv("LD_PRELOAD");
    return list != NULL ? list : "";
}

void preload(const char *name) {
    const char *file = text_of("libcrossgemm_%s.so.%d", name, GEMM_VERSION_MAJOR);
    char *folder = find_library_folder(file);
    const char *ours = text_of("%s/%s", strpbrk(folder, separators) != NULL ? link_to(folder) : folder, file);
    free(folder);
    const char *before = "";
    const char *after = "";
    char *rest = text_of("%s", preloads());
    for (const char *entry; (entry = strtok_r(rest, separators, &rest)) != NULL;) {
        if (is_named(entry, "lib*san.so*") || is_named(entry, "libclang_rt.*")) {
            before = text_of("%s%s:", before, entry);
        } else if (!is_named(entry, text_of("libcrossgemm_%s.so*", name))) {
            after = text_of("%s:%s", after, entry);
        }
    }
    set_variable("LD_PRELOAD", text_of("%s%s%s", before, ours, after));
}

bool has_cpu_drop_in(void) {
    return strstr(preloads(), "libcrossgemm_blas") != NULL;
}
