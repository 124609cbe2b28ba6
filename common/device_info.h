/* Everything that the planner knows about a device. */
#ifndef CROSSGEMM_DEVICE_INFO_H
#define CROSSGEMM_DEVICE_INFO_H

#include "tiling.h"

enum { MAX_DEVICES = 64 };

typedef struct {
    char description[384];
    bool is_host;         /* computes on the CPU, in host memory */
    int arch;             /* of the compiled code that runs on it, which may be older than the chip */
    int units;            /* multiprocessors or compute units */
    int64_t shared_bytes; /* that a block may have */
    const gemm_tiling *tilings;
    int tiling_count;
} gemm_device;

#endif
