/* A device description with its own copy of the numbers that timings can correct: the rates, the fitted
 * constants and the tile table's percentages. Profiles and the tuner reach them by index and by name. */
#ifndef CROSSGEMM_TUNABLE_H
#define CROSSGEMM_TUNABLE_H

#include "device_info.h"

enum { RATES = offsetof(device_rates, fma) / sizeof(double) };
enum { MOST_PARAMETERS = RATES + COST_CONSTANTS + MOST_TILINGS };

/* `device` points into the other fields, so only make_tunable may copy this struct. */
typedef struct {
    gemm_device device;
    cost_model costs;
    gemm_tiling tilings[MOST_TILINGS];
} tunable_device;

typedef struct {
    /* Stored profiles use these names, so none may change. A row that cannot run has an empty name. */
    char name[48];
    double value, least, most;
    const gemm_tiling *tiling; /* NULL unless the value is a row's percentage. */
} parameter;

void make_tunable(tunable_device *tunable, const gemm_device *device);

int parameter_count(const gemm_device *device);
parameter get_parameter(const gemm_device *device, int index);
/* The value must lie within the parameter's limits. A percentage is rounded. */
void set_parameter(tunable_device *tunable, int index, double value);

#endif
