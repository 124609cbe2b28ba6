/* The launcher's entries in LD_PRELOAD. */
#ifndef CROSSGEMM_RUN_PRELOAD_H
#define CROSSGEMM_RUN_PRELOAD_H

#include <stdbool.h>

/* Puts this installation's drop-in before every entry but a sanitizer's, since a preloaded BLAS would
 * otherwise get the calls. It replaces the same drop-in of any installation. */
void preload(const char *name);
bool has_cpu_drop_in(void);

#endif
