/* The profile's file, which is written whole or not at all. */
#ifndef CROSSGEMM_TUNE_OUTPUT_H
#define CROSSGEMM_TUNE_OUTPUT_H

#include "plan/device_info.h"

/* Finds out, before the work, that the file can be written and that it would replace only a profile. */
gemm_status check_output(const char *path);
gemm_status write_profile(const char *path, const gemm_device *device);

#endif
