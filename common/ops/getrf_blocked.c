/* Right-looking LU with look-ahead, which ends the recursion of getrf.c. Its updates are thin, but it has
 * only three short kernels between two panels.
 *
 * A panel is a long chain of latencies on few compute units. So the last columns of each update, which the
 * next panel does not need, are postponed until they can run beside that panel, on the units that it leaves
 * idle. */
#include "getrf_blocked.h"

#include "factor_steps.h"
#include "plan/factor.h"
#include "run/run.h"
#include "run/workspace.h"

/* C = C - L U, which `units` compute units are to do beside the next panel. C may have no columns. */
typedef struct {
    matrix_view l, u, c;
    int units;
} postponed_update;

/* The update is planned and launched as if the device had only those units, and takes no time of its own. */
static gemm_status run_beside_panel(const executor *ex, const postponed_update *update) {
    if (ex->is_dry_run || update->c.cols == 0) {
        return GEMM_SUCCESS;
    }
    gemm_problem problem = problem_of(&(normalised_call){product_algorithm, real_scalar(-1), update->l,
                                                         update->u, real_scalar(1), .c = update->c});
    problem.is_independent = true;
    const gemm_device idle_part = part_of_device(ex->env->device, update->units);
    const plan_settings settings = {
        .math = ex->env->settings.math, .forced_method = GEMM_METHOD_TILED, .forced_slices = 1};
    gemm_plan plan = plan_from_table(&problem, &idle_part, &settings);
    plan.device = &idle_part;
    TRY(check_has_method(plan.method, settings.math));
    return backend_multiply(&problem, &plan, NULL, ex->env->stream, NULL);
}

/* A22 = A22 - L21 U12, except for the columns that it postpones. */
static gemm_status update_ahead(const executor *ex, int64_t panel_workspace, matrix_view l21, matrix_view u12,
                                matrix_view a22, postponed_update *postponed) {
    const factor_problem next_panel = {
        .type = a22.type, .rows = a22.rows, .cols = min64(a22.cols, WIDEST_PANEL)};
    const idle_time idle = idle_beside_panel(&next_panel, ex->env->device, panel_workspace);
    const int64_t early = min64(a22.cols, round_up64(max64(1, a22.cols - idle.cols), WIDEST_PANEL));
    *postponed = (postponed_update){l21, column_block(u12, early, a22.cols),
                                    column_block(a22, early, a22.cols), idle.units};
    return multiply(ex, real_scalar(-1), l21, column_block(u12, 0, early), real_scalar(1),
                    column_block(a22, 0, early));
}

/* Applies the pivots of the columns from `first` to `end` to all the others. */
static gemm_status swap_beside(const executor *ex, pivot_list pivots, matrix_view rows, int64_t first,
                               int64_t end) {
    factor_problem others = factor_problem_of(rows, pivots);
    others.first_skipped = first;
    others.skipped_cols = end - first;
    others.cols -= others.skipped_cols;
    return apply_factor_kernel(ex, SWAP_ROWS, others);
}

/* Gives an executor whose steps keep off the panels' mailboxes, so that only the first panel must clear them.
 */
static executor beyond_mailboxes(const executor *ex, matrix_view a) {
    const factor_problem tallest = {.type = a.type, .rows = a.rows, .cols = WIDEST_PANEL};
    const int64_t needed =
        plan_factor_step(FACTOR_PANEL, &tallest, ex->env->device, ex->workspace_bytes).workspace_bytes;
    const int64_t bytes = min64(round_up64(needed, WORKSPACE_ALIGNMENT), ex->workspace_bytes);
    executor rest = *ex;
    rest.reserved_bytes += bytes;
    rest.workspace_bytes -= bytes;
    return rest;
}

gemm_status factor_by_blocks(const executor *ex, matrix_view a, pivot_list pivots) {
    const executor rest = beyond_mailboxes(ex, a);
    postponed_update postponed = {0};
    bool follows_panel = false;
    for (int64_t first = 0;; first += WIDEST_PANEL) {
        const int64_t end = min64(first + WIDEST_PANEL, a.cols);
        const matrix_view rows = row_block(a, first, a.rows);
        const matrix_view left = column_block(rows, first, end);
        const matrix_view right = column_block(rows, end, a.cols);
        const pivot_list p1 = pivots_between(pivots, first, end);
        factor_problem panel = factor_problem_of(left, p1);
        panel.has_clear_mailboxes = follows_panel;
        panel.admits_next_kernel = postponed.c.cols > 0;
        follows_panel = is_panel(&panel, ex->env->device, ex->workspace_bytes);
        /* [A11; A21] = P1 [L11; L21] U11 */
        TRY(follows_panel ? apply_factor_kernel(ex, FACTOR_PANEL, panel)
                          : factor(ex, getrf_algorithm, left, p1));
        TRY(run_beside_panel(ex, &postponed));
        /* [L10, A12; L20, A22] = P1^T [L10, A12; L20, A22] */
        TRY(swap_beside(&rest, p1, rows, first, end));
        if (right.cols == 0) {
            return GEMM_SUCCESS;
        }
        const matrix_view a12 = row_block(right, 0, WIDEST_PANEL);
        /* U12 = L11^-1 A12 */
        TRY(solve(&rest, real_scalar(1),
                  triangle(row_block(left, 0, WIDEST_PANEL), GEMM_LOWER, DIAGONAL_ONES), a12));
        /* A22 = A22 - L21 U12 */
        TRY(update_ahead(&rest, ex->workspace_bytes, row_block(left, WIDEST_PANEL, left.rows), a12,
                         row_block(right, WIDEST_PANEL, right.rows), &postponed));
    }
}
