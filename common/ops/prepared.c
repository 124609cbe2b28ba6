#include "prepared.h"

#include "core/error.h"
#include "host/dispatch.h"
#include "run/workspace.h"

static bool can_use_encoding(const normalised_call *call, int side) {
    const bool is_square_factor = call->algorithm == hemm_algorithm && side == 0;
    return (is_plain_product(call) || is_square_factor) && call->a.cols > 0 && call->c.batch == 1 &&
           !call->c.array.is_table;
}

/* Gives a product of the call's sizes whose A has the operand's vectors as its rows. */
static gemm_problem encoding_problem(const normalised_call *call, int side) {
    const matrix_view x = side == 0 ? call->a : transposed(call->b);
    return (gemm_problem){.type = x.type,
                          .m = x.rows,
                          .n = side == 0 ? call->c.cols : call->c.rows,
                          .k = x.cols,
                          .batch = 1,
                          .a = x.array,
                          .b = {.ld = x.cols},
                          .c = {.ld = x.rows},
                          .slices = 1,
                          .alpha = real_scalar(1)};
}

static gemm_status fill(const call_environment *env, const normalised_call *call, gemm_problem problem,
                        int64_t expanded_bytes, prepared_operand *operand) {
    static _Atomic uint64_t latest_serial;
    operand->encoding.memory = operand->memory->data + expanded_bytes;
    operand->encoding.serial = ++latest_serial;
    if (expanded_bytes > 0) {
        const normalised_call expansion = expansion_of(call, packed_like(call->a, operand->memory->data));
        const structured_problem step = structured_problem_of(&expansion);
        TRY(backend_structured(EXPAND_SQUARE, &step, env->device, env->stream));
        operand->expanded = expansion.c;
        problem.a = expansion.c.array;
    }
    TRY(backend_encode(&problem, &operand->encoding, env->stream));
    return mark_set(&operand->memory->filled, env->device->index, env->stream);
}

gemm_status prepare_operand(const call_environment *env, const normalised_call *call, int side,
                            prepared_operand *operand) {
    *operand = (prepared_operand){0};
    const gemm_problem problem = encoding_problem(call, side);
    bool capturing;
    TRY(backend_is_capturing(env->stream, &capturing));
    /* A captured encoding would exist only once its graph had run. */
    if (capturing || !can_use_encoding(call, side) || !device_reaches(env->device, problem.a.data) ||
        !plan_encoding(&problem, env->device, &env->settings, &operand->encoding)) {
        return GEMM_SUCCESS;
    }
    const int64_t expanded_bytes =
        is_plain_product(call)
            ? 0
            : round_up64(problem.m * problem.k * element_size(problem.type), WORKSPACE_ALIGNMENT);
    gemm_status status = prepared_memory_create(
        env->device->index, expanded_bytes + operand->encoding.plan.workspace_bytes, &operand->memory);
    status = status == GEMM_SUCCESS ? fill(env, call, problem, expanded_bytes, operand) : status;
    if (status != GEMM_SUCCESS) {
        release_operand(operand);
        operand->memory = NULL;
    }
    return status == GEMM_OUT_OF_MEMORY ? GEMM_SUCCESS : status;
}

void release_operand(const prepared_operand *operand) {
    if (operand->memory != NULL) {
        prepared_memory_release(operand->memory);
    }
}

/* A real matrix times its transpose is symmetric to the bit only if both factors are scaled alike, and the
 * host cannot tell which products those are. In GEMM_MATH_REPRODUCIBLE the scales are alike anyway. */
static bool may_owe_symmetry(const call_environment *env, const gemm_problem *p) {
    const bool may_have_no_beta = p->beta.address != NULL || !problem_may_read_c(p);
    return type_parts(p->type) == 1 && p->m == p->n && p->fill == GEMM_FULL && may_have_no_beta &&
           env->settings.math != GEMM_MATH_REPRODUCIBLE;
}

gemm_status use_prepared(call_environment *env, normalised_call *call,
                         const prepared_operand *const operands[2], bool will_run) {
    const gemm_problem problem = problem_of(call);
    const normalised_call given = *call;
    for (int side = 0; side < 2; ++side) {
        const prepared_operand *operand = operands[side];
        bool is_usable = operand != NULL && operand->memory != NULL && can_use_encoding(&given, side) &&
                         runs_in_place(env->device, &problem);
        TRY(is_usable ? prepared_memory_is_usable(env, operand->memory, &is_usable) : GEMM_SUCCESS);
        if (!is_usable) {
            continue;
        }
        TRY(will_run ? prepared_memory_use(env, operand->memory) : GEMM_SUCCESS);
        if (!is_plain_product(&given)) {
            call->algorithm = product_algorithm;
            call->a = operand->expanded;
        }
        if (!may_owe_symmetry(env, &problem)) {
            /* problem_of exchanges the factors of a C that lies by rows. */
            env->settings.prepared[side ^ given.c.array.transposed] = &operand->encoding;
        }
    }
    return GEMM_SUCCESS;
}
