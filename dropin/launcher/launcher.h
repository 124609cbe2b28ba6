/* The parts of crossgemm-run. */
#ifndef CROSSGEMM_LAUNCHER_H
#define CROSSGEMM_LAUNCHER_H

#include <stdbool.h>

/* ---- fail.c: steps that end the launcher if they fail */

/* These are the exit statuses of env(1), which leaves the lower ones to the program. */
enum { LAUNCHER_FAILED = 125, CANNOT_EXECUTE = 126, NOT_FOUND = 127 };

__attribute__((format(printf, 2, 3))) _Noreturn void fail(int status, const char *format, ...);
/* The launcher soon becomes the program, so it never frees these texts. */
__attribute__((format(printf, 1, 2))) char *text_of(const char *format, ...);
void set_variable(const char *variable, const char *value);

/* ---- preload.c */

/* Puts this installation's drop-in before every entry of LD_PRELOAD but a sanitizer's, since a preloaded BLAS
 * would otherwise get the calls. It replaces the same drop-in of any installation. */
void preload(const char *name);
bool has_cpu_drop_in(void);

/* ---- watcher.c */

/* Starts a process that prints the reports which the program's processes cannot: they may be killed, call
 * _exit or exec, or have another standard error by then. It is no child of the program, holds none of its
 * files but standard error, and ends soon after it. Without it, each process reports for itself. */
void start_watcher(void);

#endif
