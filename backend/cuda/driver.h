#ifndef CROSSGEMM_DRIVER_H
#define CROSSGEMM_DRIVER_H

#ifdef __cplusplus
extern "C" {
#endif

/* The library reaches the driver through the runtime, rather than linking it. This gives NULL for a missing
 * name. */
void *find_driver_function(const char *name);

#ifdef __cplusplus
}
#endif

#endif
