#ifndef CROSSGEMM_DRIVER_H
#define CROSSGEMM_DRIVER_H

#ifdef __cplusplus
extern "C" {
#endif

/* Finds a driver function through the runtime, so that libcuda is not linked. Gives NULL if it is missing. */
void *find_driver_function(const char *name);

#ifdef __cplusplus
}
#endif

#endif
