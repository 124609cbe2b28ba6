#include "factor.h"

#include <math.h>

enum {
    /* A compute unit moves this many bytes a cycle from and to the L2 cache. */
    L2_CYCLE_BYTES = 32,
    SECTOR_BYTES = 32
};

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
        /* The mailboxes are cleared first. */
        latency_us += cols * costs->factor.exchange_us + costs->next_kernel_us;
    }
    /* All entries are read and written once, or in a tall panel for each column before them. */
    const double bytes =
        layout.block_rows * cols * (layout.is_tall ? cols : 2) * (double)element_size(x->type);
    return MICROSECOND * latency_us + bytes / L2_CYCLE_BYTES * costs->cycle_seconds;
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
