/* The process that prints the reports of processes which ended without printing their own. */
#include "launcher.h"
#include "shared/spool.h"

#include <dirent.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    TICK_MICROSECONDS = 20 * 1000,
    TICKS_BETWEEN_SWEEPS = 25,
    /* A signal to a whole job ends its processes within a few seconds of one another. */
    TICKS_OF_GRACE = 250
};

/* `status` is the program's /proc/PID/stat. Reading it fails once the program has been waited for. */
static bool program_has_ended(int status) {
    char text[1024] = "";
    const char *field = pread(status, text, sizeof text - 1, 0) > 0 ? strrchr(text, ')') : NULL;
    if (field == NULL || field[2] != 'Z') {
        return field == NULL;
    }
    /* A program whose first thread has ended shows as a zombie while the others work on. */
    enum { FIELDS_BEFORE_THREADS = 18 };
    for (int i = 0; i < FIELDS_BEFORE_THREADS && field != NULL; ++i) {
        field = strchr(field + 1, ' ');
    }
    return field == NULL || strtol(field, NULL, 10) <= 1;
}

/* The reader of a pipe or a socket sees its end only when no process has it open, the watcher included. */
static void close_other_files(int kept) {
    DIR *files = opendir("/proc/self/fd");
    if (files != NULL) {
        for (const struct dirent *entry; (entry = readdir(files)) != NULL;) {
            const int file = (int)strtol(entry->d_name, NULL, 10);
            if (file != STDERR_FILENO && file != kept && file != dirfd(files)) {
                close(file);
            }
        }
        closedir(files);
    }
}

static _Noreturn void watch(const char *spool, int status) {
    close_other_files(status);
    for (unsigned tick = 0; !program_has_ended(status); ++tick) {
        if (tick % TICKS_BETWEEN_SWEEPS == 0) {
            print_ended_records(spool);
        }
        usleep(TICK_MICROSECONDS);
    }
    /* Any process that lives longer than this is left to report for itself. */
    for (int tick = 0; print_ended_records(spool) > 0 && tick < TICKS_OF_GRACE; ++tick) {
        usleep(TICK_MICROSECONDS);
    }
    remove_spool(spool);
    _exit(EXIT_SUCCESS);
}

/* The launcher's child forks the watcher and exits at once, so that the program never finds the watcher among
 * its own children. */
static _Noreturn void detach_watcher(const char *spool, int status) {
    sigset_t all;
    sigfillset(&all);
    const bool is_detached = sigprocmask(SIG_SETMASK, &all, NULL) == 0 && setsid() >= 0 && chdir("/") == 0;
    const pid_t watcher = is_detached ? fork() : -1;
    if (watcher == 0) {
        watch(spool, status);
    }
    if (watcher < 0) {
        remove_spool(spool);
    }
    _exit(EXIT_SUCCESS);
}

void start_watcher(void) {
    /* A container's first process would inherit the watcher, and take it along when it ends. */
    const int status = getpid() != 1 ? open("/proc/self/stat", O_RDONLY | O_CLOEXEC) : -1;
    const char *spool = status >= 0 ? create_spool() : NULL;
    if (spool == NULL) {
        return;
    }
    const pid_t child = fork();
    if (child == 0) {
        detach_watcher(spool, status);
    }
    if (child < 0) {
        remove_spool(spool);
        return;
    }
    waitpid(child, NULL, 0);
    set_variable(SPOOL_VARIABLE, spool);
}
