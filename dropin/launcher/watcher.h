#ifndef CROSSGEMM_RUN_WATCHER_H
#define CROSSGEMM_RUN_WATCHER_H

/* Starts a process that prints the reports which the program's processes cannot: they may be killed, call
 * _exit or exec, or have another standard error by then. It is no child of the program, holds none of its
 * files but standard error, and ends soon after it. Without it, each process reports for itself. */
void start_watcher(void);

#endif
