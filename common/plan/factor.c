#include "factor.h"

enum {
    /* A block can update this much of a panel while the offers for the next column are on their way. */
    HIDDEN_BLOCK_BYTES = 64 << 10,
    /* A compute unit moves this many bytes a cycle from and to its shared memory, and the L2 cache. */
    SHARED_CYCLE_BYTES = 128,
    L2_CYCLE_BYTES = 32,
    SECTOR_BYTES = 32
};

int most_panel_blocks(const gemm_device *device, int64_t workspace_limit) {
    /* All blocks must be resident, and each thread of a block reads one block's offer. */
    int blocks = (int)min64(device->compute_units, PANEL_THREADS);
    while (blocks > 1 && panel_workspace_bytes(blocks) > workspace_limit) {
        --blocks;
    }
    return blocks;
}

panel_layout lay_out_panel(const factor_problem *panel, const gemm_device *device, int most_blocks) {
    const int64_t row_bytes = panel->cols * element_size(panel->type);
    /* The columns lie an odd number of entries apart, which may take one more row. */
    const int64_t most_rows = (device->shared_bytes - PANEL_HEADER_BYTES) / row_bytes - 1;
    /* One block is best if it can hold the panel, since it has no other to wait for. */
    int64_t block_rows = panel->rows;
    if (block_rows > most_rows) {
        block_rows =
            max64(min64(HIDDEN_BLOCK_BYTES / row_bytes, most_rows), ceil_div(panel->rows, most_blocks));
    }
    const bool fits = block_rows <= most_rows;
    return (panel_layout){.blocks = (int)ceil_div(panel->rows, block_rows),
                          .block_rows = (uint32_t)block_rows,
                          .shared_bytes = PANEL_HEADER_BYTES + (fits ? (block_rows | 1) * row_bytes : 0),
                          .is_in_shared = fits};
}

bool is_panel(const factor_problem *columns, const gemm_device *device, int64_t workspace_limit) {
    if (columns->cols > WIDEST_PANEL) {
        return false;
    }
    return columns->cols <= NARROW_PANEL || device->is_host ||
           lay_out_panel(columns, device, most_panel_blocks(device, workspace_limit)).is_in_shared;
}

static double panel_seconds(const factor_problem *x, panel_layout layout, const gemm_device *device) {
    const cost_model *costs = device->costs;
    const double cols = (double)x->cols;
    double latency_us = cols * costs->factor.column_us;
    if (layout.blocks > 1) {
        /* The mailboxes are cleared first. */
        latency_us += cols * costs->factor.exchange_us + costs->next_kernel_us;
    }
    /* Each column reads and writes all that follow it. */
    const double bytes = layout.block_rows * cols * cols * (double)element_size(x->type);
    const double cycles = bytes / (layout.is_in_shared ? SHARED_CYCLE_BYTES : L2_CYCLE_BYTES);
    return MICROSECOND * latency_us + cycles * costs->cycle_seconds;
}

static double swap_seconds(const factor_problem *x, const gemm_device *device) {
    const double size = (double)element_size(x->type);
    /* The pivots' rows are scattered, so in a column-major matrix each of their entries costs a sector. */
    const double bytes =
        2 * (double)x->pivots.count * (double)x->cols * (size + (x->down == 1 ? SECTOR_BYTES : size));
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
        const panel_layout layout =
            lay_out_panel(problem, device, most_panel_blocks(device, workspace_limit));
        plan.workspace_bytes = panel_workspace_bytes(layout.blocks);
        plan.seconds += panel_seconds(problem, layout, device);
    } else if (step == FACTOR_CHOLESKY_LEAF) {
        plan.seconds += MICROSECOND * device->costs->factor.root_us * (double)problem->cols;
    } else {
        plan.seconds += swap_seconds(problem, device);
    }
    return plan;
}
