#ifndef CROSSGEMM_DEVICES_H
#define CROSSGEMM_DEVICES_H

#include "backend.h"

/* An index of -1 is the current device. The description lasts as long as the process. */
gemm_status find_device(int index, const gemm_device **device);

#endif
