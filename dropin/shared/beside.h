#ifndef CROSSGEMM_DROPIN_BESIDE_H
#define CROSSGEMM_DROPIN_BESIDE_H

/* Opens a library in the folder of the calling one, so that it comes from the same installation whatever the
 * search path says. Its names stay private. After NULL, dlerror has the cause. */
void *open_beside(const char *name);

#endif
