#ifndef CROSSGEMM_RUN_SANITIZER_H
#define CROSSGEMM_RUN_SANITIZER_H

/* A program that is linked to AddressSanitizer refuses to start after any preload, in case that hides one of
 * the sanitizer's functions. The drop-ins hide none, so this tells such a program not to check. */
void reassure_sanitizer(const char *program);

#endif
