#include "steps.h"

#include "core/error.h"
#include "plan/structured.h"
#include "run/run.h"
#include "run/workspace.h"

#include <math.h>

/* Planning and running take the same walk, so they cannot disagree. */
typedef struct {
    const call_environment *env;
    routine_plan *plan; /* While this is not NULL, the steps are only added to it. */
    char *workspace;
    /* Products have the workspace from this offset on, and this much of it. */
    int64_t offset, limit;
} step_walk;

static void add_step(const step_walk *walk, const gemm_plan *step) {
    routine_plan *plan = walk->plan;
    plan->seconds += step->seconds;
    plan->workspace_bytes = max64(plan->workspace_bytes, walk->offset + step->workspace_bytes);
    if (step->seconds > plan->longest.seconds) {
        plan->longest = *step;
    }
}

static gemm_status take_product(const step_walk *walk, const gemm_problem *p) {
    if (walk->plan == NULL) {
        return plan_and_run_within(
            walk->env, p, walk->offset > 0 ? walk->workspace + walk->offset : walk->workspace, walk->limit);
    }
    add_step(walk, plan_within(walk->env, p, walk->limit));
    return GEMM_SUCCESS;
}

static gemm_status take_step(const step_walk *walk, structured_step step, const structured_problem *x) {
    const call_environment *env = walk->env;
    if (walk->plan == NULL) {
        const gemm_status status = backend_structured(step, x, env->device, env->stream);
        env->record->changed_c =
            env->record->changed_c || (step != EXPAND_SQUARE && status != GEMM_OUT_OF_MEMORY);
        return status;
    }
    const gemm_plan plan = plan_structured(step, x, env->device);
    if (step == MULTIPLY_LEAF || step == SOLVE_LEAF) {
        add_step(walk, &plan);
    } else {
        walk->plan->seconds += plan.seconds;
    }
    return GEMM_SUCCESS;
}

// NOLINTNEXTLINE(misc-no-recursion): each piece is smaller than its routine.
static gemm_status walk_pieces(const step_walk *walk, const routine_problem *routine) {
    const structured_problem *x = &routine->x;
    if (routine->routine == GEMM_ROUTINE_GEMM) {
        return take_product(walk, &x->p);
    }
    if (has_triangular_factor(routine->routine) && x->p.k > 0 && x->p.k <= LEAF_ORDER) {
        return take_step(walk, routine->routine == GEMM_ROUTINE_TRSM ? SOLVE_LEAF : MULTIPLY_LEAF, x);
    }
    const routine_pieces split = split_routine(routine);
    for (int i = 0; i < split.count; ++i) {
        TRY(walk_pieces(walk, &split.pieces[i]));
    }
    return GEMM_SUCCESS;
}

static int64_t square_bytes(const gemm_problem *p) {
    return round_up64(p->k * p->k * element_size(p->type), WORKSPACE_ALIGNMENT);
}

static gemm_status walk_expanded(step_walk walk, const structured_problem *x) {
    const gemm_matrix square = {.data = walk.workspace, .ld = x->p.k};
    structured_problem expansion = *x;
    expansion.p.c = square;
    TRY(take_step(&walk, EXPAND_SQUARE, &expansion));
    gemm_problem product = x->p;
    *(x->is_left ? &product.a : &product.b) = square;
    walk.offset = square_bytes(&x->p);
    walk.limit -= walk.offset;
    return take_product(&walk, &product);
}

static gemm_status walk_routine(const step_walk *walk, const routine_problem *routine, bool expands) {
    const structured_problem *x = &routine->x;
    TRY(expands ? walk_expanded(*walk, x) : walk_pieces(walk, routine));
    if (has_real_diagonal(routine->routine) && type_parts(x->p.type) == 2) {
        return take_step(walk, MAKE_DIAGONAL_REAL, x);
    }
    /* The solve has gone ahead in any case, and a NaN in the triangle would have left more. */
    if (routine->routine == GEMM_ROUTINE_TRSM && x->p.alpha.address != NULL) {
        return take_step(walk, CLEAR_IF_ALPHA_IS_ZERO, x);
    }
    return GEMM_SUCCESS;
}

static routine_plan plan_walk(const call_environment *env, const routine_problem *routine, int64_t limit,
                              bool expands) {
    routine_plan plan = {.expands = expands};
    walk_routine(&(step_walk){.env = env, .plan = &plan, .limit = limit}, routine, expands);
    return plan;
}

routine_plan plan_routine(const call_environment *env, const routine_problem *routine, int64_t limit) {
    const gemm_problem *p = &routine->x.p;
    if (!has_square_factor(routine->routine) || has_triangular_factor(routine->routine) || p->k == 0) {
        return plan_walk(env, routine, limit, false);
    }
    /* Only one product over the whole of k is reproducible. */
    const routine_plan none = {.seconds = INFINITY};
    const routine_plan by_triangles =
        env->settings.math == GEMM_MATH_REPRODUCIBLE ? none : plan_walk(env, routine, limit, false);
    const routine_plan expanded = square_bytes(p) > limit ? none : plan_walk(env, routine, limit, true);
    return expanded.seconds < by_triangles.seconds ? expanded : by_triangles;
}

gemm_status run_routine(const call_environment *env, const routine_problem *routine, const routine_plan *plan,
                        void *workspace) {
    TRY(check_has_method(plan->longest.method));
    const gemm_status status =
        walk_routine(&(step_walk){.env = env, .workspace = workspace, .limit = plan->workspace_bytes},
                     routine, plan->expands);
    env->record->plan = plan->longest;
    return status;
}
