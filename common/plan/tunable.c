#include "tunable.h"

#include "core/types.h"
#include "plan.h"

#include <math.h>
#include <stdio.h>

enum { FIRST_ROW = RATES + COST_CONSTANTS - FIRST_FITTED_CONSTANT };

/* Within these limits every prediction is finite and positive. */
#define LEAST_VALUE 1e-4
#define MOST_VALUE 1e5
/* Rates are stored in units of 10^12, which brings them within the same limits. */
#define TERA 1e12

void make_tunable(tunable_device *tunable, const gemm_device *device) {
    tunable->device = *device;
    tunable->costs = *device->costs;
    tunable->device.costs = &tunable->costs;
    tunable->device.tilings = tunable->tilings;
    for (int row = 0; row < device->tiling_count; ++row) {
        tunable->tilings[row] = device->tilings[row];
    }
}

static double *rate_at(device_rates *x, int index) {
    return (double *const[RATES]){&x->f64, &x->f32, &x->tf32, &x->f16, &x->i8, &x->bytes}[index];
}

static parameter percentage_of(const gemm_tiling *row, const gemm_device *device) {
    static const char *const kinds[] = {"plain", "fma", "tf32", "3m", "warp", "lane"};
    parameter x = {.value = row->percent, .least = 1, .most = 100, .tiling = row};
    if (tiling_runs(row, row->type, device)) {
        snprintf(x.name, sizeof x.name, "%s.%s.%dx%dx%d", product_name(row->type), kinds[row->kind], row->m,
                 row->n, row->k);
    }
    return x;
}

int parameter_count(const gemm_device *device) {
    return FIRST_ROW + device->tiling_count;
}

parameter get_parameter(const gemm_device *device, int index) {
    static const char *const rate_names[RATES] = {"rate.f64", "rate.f32", "rate.tf32",
                                                  "rate.f16", "rate.i8",  "rate.bytes"};
    if (index >= FIRST_ROW) {
        return percentage_of(&device->tilings[index - FIRST_ROW], device);
    }
    device_rates rates = device->rates;
    cost_model costs = *device->costs;
    const int constant = index - RATES + FIRST_FITTED_CONSTANT;
    parameter x = {.value = index < RATES ? *rate_at(&rates, index) / TERA : *cost_constant(&costs, constant),
                   .least = LEAST_VALUE,
                   .most = MOST_VALUE};
    snprintf(x.name, sizeof x.name, "%s", index < RATES ? rate_names[index] : cost_constant_name(constant));
    return x;
}

void set_parameter(tunable_device *tunable, int index, double value) {
    if (index < RATES) {
        *rate_at(&tunable->device.rates, index) = TERA * value;
    } else if (index < FIRST_ROW) {
        *cost_constant(&tunable->costs, index - RATES + FIRST_FITTED_CONSTANT) = value;
    } else {
        tunable->tilings[index - FIRST_ROW].percent = (int)lround(value);
    }
}
