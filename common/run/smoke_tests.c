#include "smoke_tests.h"

#include "core/error.h"
#include "devices.h"
#include "outcome.h"
#include "run.h"

#include <pthread.h>
#include <stdio.h>

/* Notes a failure unless the product that was just launched is exact. A kernel that cannot be launched fails
 * too, but a device that is out of memory, or no longer works, says nothing about the kernel. */
static gemm_status judge(const known_product *x, const gemm_problem *p, gemm_status launched,
                         bool *has_failed) {
    TRY(launched == GEMM_OUT_OF_MEMORY ? launched : GEMM_SUCCESS);
    bool is_exact;
    TRY(known_product_check(x, p, &is_exact));
    *has_failed = *has_failed || launched != GEMM_SUCCESS || !is_exact;
    return known_product_reset(x);
}

static gemm_status test_plan(const known_product *x, const gemm_problem *p, plan_settings settings,
                             bool *has_failed) {
    settings.workspace_limit = KNOWN_WORKSPACE;
    const gemm_plan plan = plan_product(p, x->device, &settings);
    const bool is_followed = settings.forced_tiling != NULL ? plan.tiling == settings.forced_tiling
                                                            : plan.method == GEMM_METHOD_INTEGER;
    /* The kernel has failed already, or a profile bars it. */
    if (!is_followed) {
        return GEMM_SUCCESS;
    }
    call_record record = {0};
    TRY(judge(x, p, run_product(p, &plan, x->workspace, x->stream, &record), has_failed));
    /* Wrong int8 products can spoil the certificate too, and the native kernel then hides them. */
    integer_outcome outcome;
    if (record.receipt.slot != NULL && read_outcome(&record.receipt, &outcome) == OUTCOME_KNOWN) {
        *has_failed = *has_failed || outcome.native_tiles > 0;
    }
    return GEMM_SUCCESS;
}

/* Gives a whole tile, or several small ones, and an edge. */
static gemm_problem part_for(const known_product *x, const gemm_tiling *tiling) {
    gemm_problem p = x->problem;
    p.m = min64(max64(tiling->m, 16) + 3, p.m);
    p.n = max64(tiling->n, 8);
    return p;
}

static gemm_status test_row(const known_product *x, int row, failed_kernels *failed) {
    const gemm_tiling *tiling = &x->device->tilings[row];
    plan_settings settings = {.math = tiling->kind == TILING_TF32 ? GEMM_MATH_TF32 : GEMM_MATH_FAST,
                              .forced_tiling = tiling};
    gemm_problem p = part_for(x, tiling);
    /* A row has a kernel for each pair of ops. Some of them also split k, within a block or across blocks. */
    for (int ops = 0; ops < 4; ++ops) {
        p.a.transposed = ops & 1;
        p.b.transposed = ops & 2;
        settings.forced_k_workers = 1 + ops % 2;
        settings.forced_slices = 1 + ops / 3;
        TRY(test_plan(x, &p, settings, &failed->multiplying[row]));
    }
    p = part_for(x, tiling);
    p.k = 0;
    p.a = p.b = (gemm_matrix){0};
    p.alpha = real_scalar(0);
    settings.forced_slices = 1;
    return failed->multiplying[row] ? test_plan(x, &p, settings, &failed->scaling[row]) : GEMM_SUCCESS;
}

static gemm_status test_group(const known_product *x, failed_kernels *failed) {
    const gemm_device *device = x->device;
    const int row = row_for_groups(device->tilings, device->tiling_count, x->problem.type, device->arch);
    const gemm_problem p = part_for(x, &device->tilings[row]);
    const gemm_problem *const members[] = {&p};
    return judge(x, &p, backend_multiply_group(members, 1, device, x->workspace, x->stream), &failed->group);
}

static gemm_status test_kernels(const known_product *x, failed_kernels *failed) {
    const gemm_device *device = x->device;
    const gemm_type type = x->problem.type;
    for (int row = 0; row < device->tiling_count; ++row) {
        TRY(tiling_runs(&device->tilings[row], type, device) ? test_row(x, row, failed) : GEMM_SUCCESS);
    }
    TRY(test_group(x, failed));
    if (scalar_size(type) == 2) {
        return GEMM_SUCCESS;
    }
    /* The integer path leaves the tiles that it rejects to the tiled kernel. */
    const plan_settings tiled = {.forced_method = GEMM_METHOD_TILED};
    failed->integer = plan_from_table(&x->problem, device, &tiled).method != GEMM_METHOD_TILED;
    TRY(test_plan(x, &x->problem, (plan_settings){.math = GEMM_MATH_INTEGER}, &failed->integer));
    return test_plan(x, &x->problem, (plan_settings){.math = GEMM_MATH_REPRODUCIBLE}, &failed->integer);
}

static void append(char text[FAILURE_TEXT_BYTES], gemm_type type, const char *kernel) {
    const size_t length = strlen(text);
    snprintf(text + length, FAILURE_TEXT_BYTES - length, "%s%s %s", length > 0 ? ", " : "",
             product_name(type), kernel);
}

static char *start_text(const smoke_tests *tests, char text[FAILURE_TEXT_BYTES]) {
    snprintf(text, FAILURE_TEXT_BYTES, "%s", tests->latest_text != NULL ? tests->latest_text : "");
    return text;
}

static void name_failures(const gemm_device *device, gemm_type type) {
    smoke_tests *tests = device->smoke_tests;
    const failed_kernels *failed = &tests->failed[type];
    char *text = start_text(tests, tests->texts[type]);
    for (int row = 0; row < device->tiling_count; ++row) {
        const gemm_tiling *tiling = &device->tilings[row];
        if (failed->multiplying[row]) {
            char name[64];
            snprintf(name, sizeof name, "%s %dx%dx%d%s", method_name(tiling_method(tiling)), tiling->m,
                     tiling->n, tiling->k, tiling->kind == TILING_TF32 ? " tf32" : "");
            append(text, type, name);
        }
    }
    if (failed->group) {
        append(text, type, "group");
    }
    if (failed->integer) {
        append(text, type, method_name(GEMM_METHOD_INTEGER));
    }
    tests->latest_text = *text != '\0' ? text : NULL;
}

static gemm_status run_test(const gemm_device *device, gemm_type type, smoke_test *test, known_product *x) {
    device_visit visit;
    TRY(begin_visit(device->index, &visit));
    const int capture_mode = backend_relax_capture();
    gemm_status status = known_product_open(device, type, x);
    status =
        known_product_close(x, status == GEMM_SUCCESS ? test(x, &device->smoke_tests->failed[type]) : status);
    backend_restore_capture(capture_mode);
    return end_visit(visit, status);
}

static gemm_status test_type(const gemm_device *device, gemm_type type) {
    smoke_tests *tests = device->smoke_tests;
    tests->failed[type] = (failed_kernels){0};
    known_product x;
    TRY(run_test(device, type, test_kernels, &x));
    name_failures(device, type);
    tests->has_no_kernel[type] =
        plan_from_table(&x.problem, device, &(plan_settings){0}).method == GEMM_METHOD_NONE;
    tests->is_tested[type] = true;
    return GEMM_SUCCESS;
}

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

gemm_status pass_smoke_tests(const gemm_device *device, gemm_type type, gemm_math math) {
    const smoke_tests *tests = device->smoke_tests;
    if (tests == NULL) {
        return GEMM_SUCCESS;
    }
    if (!tests->is_tested[type]) {
        pthread_mutex_lock(&lock);
        const gemm_status status = tests->is_tested[type] ? GEMM_SUCCESS : test_type(device, type);
        pthread_mutex_unlock(&lock);
        TRY(status);
    }
    if (math == GEMM_MATH_REPRODUCIBLE ? tests->failed[type].integer : tests->has_no_kernel[type]) {
        return FAIL(GEMM_NOT_SUPPORTED,
                    "no kernel is left for %s in this mode, since these failed their smoke tests: %s",
                    product_name(type), tests->latest_text);
    }
    return GEMM_SUCCESS;
}

static gemm_status test_factors(const gemm_device *device, gemm_type type, smoke_test *test) {
    smoke_tests *tests = device->smoke_tests;
    tests->failed[type].factors = false;
    known_product x;
    TRY(run_test(device, type, test, &x));
    if (tests->failed[type].factors) {
        append(start_text(tests, tests->texts_of_factors[type]), type, "factorisations");
        tests->latest_text = tests->texts_of_factors[type];
    }
    tests->are_factors_tested[type] = true;
    return GEMM_SUCCESS;
}

gemm_status pass_smoke_test_of_factors(const gemm_device *device, gemm_type type, smoke_test *test) {
    const smoke_tests *tests = device->smoke_tests;
    if (tests != NULL && !tests->are_factors_tested[type]) {
        pthread_mutex_lock(&lock);
        const gemm_status status =
            tests->are_factors_tested[type] ? GEMM_SUCCESS : test_factors(device, type, test);
        pthread_mutex_unlock(&lock);
        TRY(status);
    }
    return failures_of(device, type)->factors
               ? FAIL(GEMM_NOT_SUPPORTED, "LU or Cholesky failed its smoke test in %s", product_name(type))
               : GEMM_SUCCESS;
}
