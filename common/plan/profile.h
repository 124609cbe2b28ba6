/* The tuning profile: a text file of what crossgemm-tune found on one card. docs/tuning.md has the format. */
#ifndef CROSSGEMM_PROFILE_H
#define CROSSGEMM_PROFILE_H

#include "tunable.h"

#include <stdio.h>

/* Numbers that it does not know are skipped, and named in the device's description. After a failure the
 * device is half changed, and must be thrown away. */
gemm_status read_profile(const char *path, tunable_device *tunable);
/* This holds if the file gives a format that we read and then any card, whatever follows. */
bool starts_as_profile(const char *path);
void print_profile(FILE *file, const gemm_device *device);

#endif
