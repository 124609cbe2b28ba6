#define _GNU_SOURCE // NOLINT: for asprintf and mkostemp
#include "spool.h"

#include "standard_error.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

/* Besides records, a spool has up to two empty files as marks. One is named after the device and inode of the
 * launcher's standard error. The other, below, shows that a record was added, even after that has been
 * printed and removed. */
static const char used_mark[] = "used";

/* Gives true if the mark exists. With O_CREAT among the flags, it is made if need be. */
static bool open_mark(const char *spool, const char *name, int flags) {
    char *path;
    if (asprintf(&path, "%s/%s", spool, name) < 0) {
        return false;
    }
    const int file = open(path, O_RDONLY | O_CLOEXEC | flags, 0600);
    free(path);
    return file >= 0 && close(file) == 0;
}

char *create_spool(void) {
    static char spool[] = "/dev/shm/crossgemm-XXXXXX";
    char identity[FILE_IDENTITY_BYTES];
    return identify_standard_error(identity) && mkdtemp(spool) != NULL && open_mark(spool, identity, O_CREAT)
               ? spool
               : NULL;
}

void remove_spool(const char *spool) {
    DIR *folder = opendir(spool);
    if (folder != NULL) {
        for (const struct dirent *entry; (entry = readdir(folder)) != NULL;) {
            unlinkat(dirfd(folder), entry->d_name, 0);
        }
        closedir(folder);
        rmdir(spool);
    }
}

static process_record *map_record(int file) {
    void *record = mmap(NULL, sizeof(process_record), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    return record != MAP_FAILED ? record : NULL;
}

process_record *add_record(const char *spool) {
    char *path;
    if (!open_mark(spool, used_mark, O_CREAT) || asprintf(&path, "%s/record-XXXXXX", spool) < 0) {
        return NULL;
    }
    const int file = mkostemp(path, O_CLOEXEC);
    free(path);
    if (file < 0) {
        return NULL;
    }
    /* The file is locked before it grows, so that nobody takes it for an ended process's record. Its pages
     * are reserved now, since a write to a page for which there is no room would end the program. The mapping
     * keeps the lock after the file is closed, until the process ends. */
    const bool is_ready = flock(file, LOCK_EX) == 0 && posix_fallocate(file, 0, sizeof(process_record)) == 0;
    process_record *record = is_ready ? map_record(file) : NULL;
    close(file);
    return record;
}

bool spool_is_unused(const char *spool) {
    return !open_mark(spool, used_mark, 0);
}

bool spool_prints_elsewhere(const char *spool) {
    char identity[FILE_IDENTITY_BYTES];
    return access(spool, X_OK) == 0 && !(identify_standard_error(identity) && open_mark(spool, identity, 0));
}

/* Gives false if the file is the record of a living process. */
static bool print_if_ended(int folder, const char *name, int file) {
    struct stat facts;
    if (fstat(file, &facts) != 0 || facts.st_size != sizeof(process_record)) {
        return true;
    }
    if (flock(file, LOCK_EX | LOCK_NB) != 0) {
        return false;
    }
    process_record *record = map_record(file);
    if (record != NULL) {
        if (record->process != 0) {
            write_record(record);
            print_record(record);
        }
        munmap(record, sizeof *record);
        unlinkat(folder, name, 0);
    }
    return true;
}

int print_ended_records(const char *spool) {
    DIR *folder = opendir(spool);
    if (folder == NULL) {
        return 0;
    }
    int living = 0;
    for (const struct dirent *entry; (entry = readdir(folder)) != NULL;) {
        const int file = openat(dirfd(folder), entry->d_name, O_RDWR | O_CLOEXEC);
        if (file >= 0) {
            living += !print_if_ended(dirfd(folder), entry->d_name, file);
            close(file);
        }
    }
    closedir(folder);
    return living;
}
