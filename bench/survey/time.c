/* Timing calls on arrays that they all share, since making each call's own would take most of the time. */
#include "core/routines.h"
#include "peer.h"
#include "run/backend.h"
#include "run/context.h"
#include "survey.h"
#include "timing.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define CALL_SECONDS 1.5e-3
/* With ones on the diagonal and other entries this small, a solve can be repeated on its own result. */
#define SCALE_OF_A 0x1p-17

typedef struct {
    gemm_product call;
    bool allows_tf32;
} timed_call;

typedef struct {
    double vendor, ours;
    gemm_prediction predicted;
} call_times;

gemm_product laid_out_call(const workload *work) {
    gemm_product x = call_of(work);
    const routine_description *routine = describe_routine(x.routine);
    const operand_description *described[OPERANDS] = {&routine->a, &routine->b, &routine->c};
    for (int operand = A; operand < OPERANDS; ++operand) {
        const int64_t ld = stored_extent(&x, described[operand], false) + work->pad;
        set_array(&x, operand, (call_array){NULL, ld, ld * stored_extent(&x, described[operand], true)});
    }

    return x;
}

static int64_t bytes_of(const workload *work, int operand) {
    const gemm_product x = laid_out_call(work);
    return (array_of(&x, operand).stride * x.batch + work->offset) * element_size(array_type(&x, operand));
}

static gemm_status run_ours(const void *timed) {
    return gemm_multiply(NULL, &((const timed_call *)timed)->call);
}

static gemm_status run_vendor(const void *argument) {
    const timed_call *timed = argument;
    return call_peer(&timed->call, timed->allows_tf32);
}

/* The first call may load a kernel or allocate workspace. */
static gemm_status time_side(timed_work *work, const timed_call *timed, const operands *x, double *seconds) {
    TRY(restore_input(x));
    TRY(work(timed));
    TRY(backend_synchronize(NULL));
    return time_call(work, timed, x, CALL_SECONDS, seconds);
}

static gemm_status time_both(const bench_row *row, const gemm_product *call, const operands *x,
                             call_times *times) {
    const timed_call timed = {*call, row->math == GEMM_MATH_TF32};
    TRY(gemm_set_math(NULL, row->math));
    times->predicted.size = sizeof times->predicted;
    TRY(gemm_query(NULL, call, &times->predicted));
    TRY(time_side(run_vendor, &timed, x, &times->vendor));
    return time_side(run_ours, &timed, x, &times->ours);
}

/* LU and Cholesky cannot be repeated on their own results, so each such call has its own arrays. */
static gemm_status time_linear_system(const bench_row *row, call_times *times) {
    operands x;
    gemm_status status = create_operands(&row->work, &x);
    status = status == GEMM_SUCCESS ? time_both(row, &x.call, &x, times) : status;
    release_operands(&x);
    return status;
}

/* The diagonal is one row of a matrix whose leading dimension is larger by 1. */
static gemm_status add_to_diagonal(const gemm_product *solve, const void *one, double value) {
    double number[2] = {0};
    store_scalar(solve->type, number, 0, value);
    return gemm_multiply(NULL, &(gemm_product){sizeof(gemm_product), solve->type, GEMM_COL_MAJOR,
                                               .routine = GEMM_ROUTINE_GEADD, .m = 1, .n = solve->k,
                                               .batch = solve->batch, .alpha = one, .a = number, .beta = one,
                                               .c = (void *)solve->a, .ldc = solve->lda + 1,
                                               .stride_c = solve->stride_a});
}

static gemm_status time_row(const bench_row *row, operands *shared, call_times *times) {
    const workload *work = &row->work;
    if (is_from_lapack(work->routine)) {
        return time_linear_system(row, times);
    }
    gemm_product call = laid_out_call(work);
    gemm_product *x = &call;
    const bool solves = describe_routine(x->routine)->c_must_be_b;
    for (int operand = A; operand < OPERANDS; ++operand) {
        call_array array = array_of(x, operand);
        array.data = (char *)shared->memory[solves && operand == B ? C : operand] +
                     work->offset * element_size(array_type(x, operand));
        set_array(x, operand, array);
    }
    store_scalar(result_type(x->type), shared->beta, 0, beta_of(work));
    x->alpha = shared->alpha;
    x->beta = shared->beta;
    if (solves) {
        TRY(gemm_copy(NULL, shared->memory[C], shared->memory[B], (size_t)bytes_of(work, C)));
        TRY(add_to_diagonal(x, x->alpha, 1));
    }
    TRY(time_both(row, x, shared, times));
    return solves ? add_to_diagonal(x, x->alpha, -1) : GEMM_SUCCESS;
}

static gemm_status create_shared_arrays(gemm_type type, const data_family *data, int64_t bytes,
                                        operands *shared) {
    workload square = default_workload(type);
    square.m = square.n = square.k = (int64_t)sqrt((double)bytes / (double)element_size(type)) + 1;
    square.data = data;
    square.beta = 1;
    TRY(create_operands(&square, shared));
    TRY(reset_c(shared));
    if (scalar_size(type) == 2) {
        return GEMM_SUCCESS;
    }
    /* With a k of 0, a product only scales its C. */
    gemm_product scaling = shared->call;
    scaling.k = 0;
    scaling.c = shared->memory[A];
    store_scalar(type, shared->beta, 0, SCALE_OF_A);
    return gemm_multiply(NULL, &scaling);
}

static gemm_status time_type(gemm_type type, const bench_row *rows, int count, call_times *times) {
    int64_t bytes = 0;
    for (int i = 0; i < count; ++i) {
        for (int operand = A; operand < OPERANDS && rows[i].work.type == type; ++operand) {
            bytes = max64(bytes, bytes_of(&rows[i].work, operand));
        }
    }
    operands shared = {0};
    gemm_status status =
        bytes > 0 ? create_shared_arrays(type, rows->work.data, bytes, &shared) : GEMM_SUCCESS;
    for (int i = 0; i < count && status == GEMM_SUCCESS; ++i) {
        status = rows[i].work.type == type ? time_row(&rows[i], &shared, &times[i]) : GEMM_SUCCESS;
    }
    release_operands(&shared);
    return status;
}

static gemm_status time_and_print(const bench_row *rows, int count, call_times *times) {
    gemm_context *ctx = NULL;
    TRY(context_resolve(&ctx));
    for (gemm_type type = GEMM_TYPE_COMPLEX_F64; type <= GEMM_TYPE_BF16; ++type) {
        TRY(time_type(type, rows, count, times));
    }
    const device_rates *rates = &ctx->device->rates;
    printf(RATES_LINE, rates->f64, rates->fma, rates->tf32, rates->f16, rates->bytes);
    printf("# %s\nvendor_us,our_us,estimated_vendor_us,predicted_us,method\n", ctx->device->description);
    for (const call_times *t = times; t < times + count; ++t) {
        printf("%.2f,%.2f,%.2f,%.2f,%s\n", 1e6 * t->vendor, 1e6 * t->ours, 1e6 * t->predicted.vendor_seconds,
               1e6 * t->predicted.seconds, method_name(t->predicted.method));
    }
    return GEMM_SUCCESS;
}

gemm_status time_calls(const bench_row *rows, int count) {
    for (const bench_row *row = rows; row < rows + count; ++row) {
        const data_family *data = row->work.data;
        if (peer_name(row->work.routine) == NULL) {
            return FAIL(GEMM_NOT_SUPPORTED, "this build has no vendor's BLAS or solver to time %s in",
                        call_name(row->work.type, row->work.routine));
        }
        if (row->conversion != NULL || row->group > 0 || row->on_host || row->tables ||
            data != rows->work.data || data->shape != NULL) {
            return INVALID("call %d must be a product or a routine on device arrays, and all must have the "
                           "same data, without a structure",
                           (int)(row - rows) + 1);
        }
    }
    call_times *times = calloc((size_t)count + 1, sizeof *times);
    const gemm_status status = times != NULL ? time_and_print(rows, count, times)
                                             : FAIL(GEMM_OUT_OF_MEMORY, "no host memory for the times");
    free(times);
    return status;
}
