/* The tuning profile: a text file of what crossgemm-tune found on one card. docs/tuning.md has the format. */
#ifndef CROSSGEMM_PROFILE_H
#define CROSSGEMM_PROFILE_H

#include "tunable.h"

#include <stdio.h>

/* Unknown parameters are skipped, and named in the device's description. After a failure `tunable` is half
 * changed, and must be thrown away. */
gemm_status read_profile(const char *path, tunable_device *tunable);
/* Whether the file starts with a format that this version reads and with any card, whatever follows. */
bool starts_as_profile(const char *path);
void print_profile(FILE *file, const gemm_device *device);

#endif
