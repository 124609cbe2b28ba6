#include "solver.h"

static int64_t size_at(const solver_routine *routine, const intptr_t *arguments, int position) {
    /* The rest of a 32-bit argument's word may hold anything. */
    return routine->type_argument != 0 ? arguments[position] : (int32_t)arguments[position];
}

static call_shape shape_of(const solver_routine *routine, const intptr_t *arguments) {
    const int type = routine->type_argument != 0 ? solver.type_of((int)arguments[routine->type_argument])
                                                 : (int)routine->type;
    call_shape shape = {.m = size_at(routine, arguments, routine->rows),
                        .n = size_at(routine, arguments, routine->columns),
                        .batch = routine->batch != 0 ? size_at(routine, arguments, routine->batch) : 1,
                        .type = (int16_t)type,
                        .verdict = SOLVER_ROUTINE,
                        .solver = NOT_SET};
    strncpy(shape.routine, routine->name, sizeof shape.routine - 1);
    return shape;
}

void enter_solver(solver_call *call, const solver_routine *routine, const intptr_t *arguments,
                  const void *site, const fetched_function *fetched) {
    call->times = NULL;
    /* A routine that another has called is part of that one's time. */
    if (!dropin()->settings()->report || *dropin()->current_solver() != NULL) {
        return;
    }
    const call_shape shape = shape_of(routine, arguments);
    *dropin()->current_solver() = call->times = dropin()->find_shape(&shape);
    call->watch = (stopwatch){.vendor = solver.kind};
    int (*get_stream)(intptr_t, void **) =
        (int (*)(intptr_t, void **))find_for_caller(solver.stream_getter, site, fetched);
    void *stream;
    if (call->times != NULL && arguments[0] != 0 && get_stream != NULL &&
        get_stream(arguments[0], &stream) == 0) {
        dropin()->start_stopwatch(&call->watch, solver.kind, stream, true);
    }
}

void leave_solver(solver_call *call) {
    if (call->times != NULL) {
        dropin()->stop_stopwatch(&call->watch, call->times);
        *dropin()->current_solver() = NULL;
    }
}

int report_missing_solver(const solver_routine *routine) {
    dropin()->warn("crossgemm: %s was called, but no library that has it is loaded\n", routine->name);
    return solver.missing_status;
}
