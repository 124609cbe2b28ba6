#include "factor.h"

#include <math.h>

enum {
    /* A compute unit moves this many bytes a cycle from and to the L2 cache. */
    L2_CYCLE_BYTES = 32,
    SECTOR_BYTES = 32,
    /* Blocked LU's thin updates are slower than the recursion's. That matters once the matrix has more
     * entries for each compute unit than can mostly be updated beside a panel. */
    BLOCKED_ENTRIES_OF_UNIT = 35000
};

/* An update of WIDEST_PANEL terms reaches about this share of the peak. */
#define THIN_UPDATE_SHARE 0.6

int most_panel_blocks(const gemm_device *device, int64_t workspace_limit) {
    /* All blocks must be resident. */
    int blocks = (int)min64(device->compute_units, MOST_PANEL_BLOCKS);
    while (blocks > 1 && panel_workspace_bytes(blocks) > workspace_limit) {
        --blocks;
    }
    return blocks;
}

panel_layout lay_out_panel(const factor_problem *panel, int most_blocks) {
    /* A thread holds NARROW_PANEL entries of a row. */
    int64_t block_rows = PANEL_THREADS;
    for (int64_t held = NARROW_PANEL; held < panel->cols; held *= 2) {
        block_rows /= 2;
    }
    const bool is_tall = panel->rows > block_rows * most_blocks;
    block_rows = is_tall ? max64(PANEL_THREADS, ceil_div(panel->rows, most_blocks)) : block_rows;
    return (panel_layout){(int)ceil_div(panel->rows, block_rows), (uint32_t)block_rows, is_tall};
}

bool is_panel(const factor_problem *columns, const gemm_device *device, int64_t workspace_limit) {
    if (columns->cols > WIDEST_PANEL) {
        return false;
    }
    return columns->cols <= NARROW_PANEL || device->is_host ||
           !lay_out_panel(columns, most_panel_blocks(device, workspace_limit)).is_tall;
}

static double panel_seconds(const factor_problem *x, panel_layout layout, const gemm_device *device) {
    const cost_model *costs = device->costs;
    const double cols = (double)x->cols;
    double latency_us = cols * costs->factor.column_us;
    if (layout.blocks > 1) {
        latency_us += cols * costs->factor.exchange_us + (x->has_clear_mailboxes ? 0 : costs->next_kernel_us);
    }
    /* All entries are read and written once, or in a tall panel for each column before them. */
    const double bytes =
        layout.block_rows * cols * (layout.is_tall ? cols : 2) * (double)element_size(x->type);
    return MICROSECOND * latency_us + bytes / L2_CYCLE_BYTES * costs->cycle_seconds;
}

bool suits_blocked_lu(const factor_problem *x, const gemm_device *device) {
    return x->cols > WIDEST_PANEL && x->cols <= x->rows &&
           x->cols <= (int64_t)BLOCKED_ENTRIES_OF_UNIT * device->compute_units / x->rows;
}

gemm_device part_of_device(const gemm_device *device, int units) {
    gemm_device part = *device;
    const double share = (double)units / device->compute_units;
    const device_rates *all = &device->rates;
    part.compute_units = units;
    part.rates = (device_rates){all->f64 * share, all->f32 * share, all->tf32 * share, all->f16 * share,
                                all->i8 * share,  all->bytes,       all->fma * share};
    return part;
}

idle_time idle_beside_panel(const factor_problem *panel, const gemm_device *device, int64_t workspace_limit) {
    const panel_layout layout = lay_out_panel(panel, most_panel_blocks(device, workspace_limit));
    if (!device->has_dependent_launch || layout.is_tall) {
        return (idle_time){0};
    }
    const int units = device->compute_units - layout.blocks;
    const int parts = type_parts(panel->type);
    const double peak = floating_point_rate(device, panel->type);
    const double rate = THIN_UPDATE_SHARE * peak * units / device->compute_units / (parts * parts);
    return (idle_time){
        units, (int64_t)(rate * panel_seconds(panel, layout, device) / (double)(panel->rows * WIDEST_PANEL))};
}

static double swap_seconds(const factor_problem *x, const gemm_device *device) {
    const double size = (double)element_size(x->type);
    /* The pivots' rows are scattered, so in a column-major matrix each of their entries costs a sector. */
    const double scattered = (double)x->pivots.count * (size + (x->down == 1 ? SECTOR_BYTES : size));
    const double bytes = 2 * (double)x->cols *
                         (permutes_whole_columns(x) ? fmin(scattered, (double)x->rows * size) : scattered);
    return MICROSECOND * device->costs->factor.swap_us * (double)x->pivots.count +
           bytes / device->rates.bytes;
}

static double host_seconds(factor_step step, const factor_problem *x, const gemm_device *device) {
    const double parts = type_parts(x->type);
    const double terms = step == SWAP_ROWS ? (double)x->pivots.count : (double)(x->rows * x->cols) / 2;
    return terms * (double)x->cols * parts * parts / device->rates.f64;
}

gemm_plan plan_factor_step(factor_step step, const factor_problem *problem, const gemm_device *device,
                           int64_t workspace_limit) {
    if (device->is_host) {
        return (gemm_plan){device, GEMM_METHOD_CPU, .seconds = host_seconds(step, problem, device)};
    }
    gemm_plan plan = {device, GEMM_METHOD_TRIANGULAR, .seconds = MICROSECOND * device->costs->next_kernel_us};
    if (step == FACTOR_PANEL) {
        const panel_layout layout = lay_out_panel(problem, most_panel_blocks(device, workspace_limit));
        plan.workspace_bytes = panel_workspace_bytes(layout.blocks);
        plan.seconds += panel_seconds(problem, layout, device);
    } else if (step == FACTOR_CHOLESKY_LEAF) {
        plan.seconds += MICROSECOND * device->costs->factor.root_us * (double)problem->cols;
    } else {
        plan.seconds += swap_seconds(problem, device);
    }
    return plan;
}
