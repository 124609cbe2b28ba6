#ifndef CROSSGEMM_RATES_H
#define CROSSGEMM_RATES_H

#include "plan/device_info.h"

/* For a chip such as 86 that runs code compiled for `arch`, with `unit_cycles` multiprocessor cycles and
 * `bytes` of memory traffic a second at its peak. */
device_rates nvidia_rates(int chip, int arch, double unit_cycles, double bytes);

#endif
