/* LU, Cholesky and their solves by every name of cuSOLVER and rocSOLVER, on systems of two equations. */
#include "core/types.h"
#include "scenario.h"
#include "stand_in.h"

#include <complex.h>
#include <dlfcn.h>

enum { ORDER = 2, COLUMNS = 3, LDA = 3, LDB = 4, ENTRIES = LDB * COLUMNS, PADDING = 77, UNWRITTEN = -5 };
enum { CUSOLVER_DEFAULT_MATH = 1, CUSOLVER_EMULATED_MATH = 2, CUSOLVER_EXECUTION_FAILED = 6 };

typedef struct {
    const char *name, *layout, *letter;
} solver_name;

#define AS_ROW(name, layout, letter) {#name, layout, #letter},
static const solver_name names[] = {
#ifdef TESTS_CUSOLVER
    CUSOLVER_NAMES(AS_ROW)
#endif
#ifdef TESTS_ROCSOLVER
        ROCSOLVER_NAMES(AS_ROW)
#endif
};

typedef struct {
    _Alignas(16) double a[2 * ENTRIES], b[2 * ENTRIES];
    int64_t wide_pivots[ORDER];
    int32_t pivots[ORDER], info;
} arrays;

typedef struct {
    const solver_name *name;
    gemm_type type;
    stand_in_handle handle;
    int64_t slots[SLOTS];
    arrays before, after, *device;
} test_call;

static void store_matrix(gemm_type type, double *to, const double complex *by_columns, int cols, int ld) {
    for (int i = 0; i < ENTRIES; ++i) {
        const double complex value =
            i % ld < ORDER && i / ld < cols ? by_columns[i % ld + i / ld * ORDER] : PADDING;
        for (int part = 0; part < type_parts(type); ++part) {
            store_scalar(type, to, (int64_t)i * type_parts(type) + part,
                         part == 0 ? creal(value) : cimag(value));
        }
    }
}

static bool has_slot(const test_call *call, char letter) {
    return strchr(call->name->layout, letter) != NULL;
}

/* LU's solve is with the adjoint, and Cholesky's factor is in the upper triangle. */
static void draw_system(test_call *call) {
    const double complex z = type_parts(call->type) == 2 ? 3.0 + 1.0 * I : 3;
    const double complex lu[] = {2, 4, z / 2 + 2, z, 4, 0.5, z, 2};
    const double complex cholesky[] = {4, PADDING, 2 * z, z * conj(z) + 16, 2, PADDING, z, 4};
    const bool is_lu = !has_slot(call, 'u');
    const bool solves = has_slot(call, 'b');
    const double complex *matrix = is_lu ? lu : cholesky;
    store_matrix(call->type, call->before.a, solves ? matrix + 4 : matrix, ORDER, LDA);
    store_matrix(call->type, call->after.a, matrix + 4, ORDER, LDA);
    const double complex x[ORDER * COLUMNS] = {1, 2, -3, z, 5, 7};
    double complex b[ORDER * COLUMNS];
    for (int i = 0; i < ORDER * COLUMNS; i += ORDER) {
        b[i] = matrix[0] * x[i] + (is_lu ? matrix[1] : matrix[2]) * x[i + 1];
        b[i + 1] = conj(matrix[2]) * x[i] + conj(matrix[3]) * x[i + 1];
    }
    store_matrix(call->type, call->before.b, b, COLUMNS, LDB);
    store_matrix(call->type, call->after.b, solves ? x : b, COLUMNS, LDB);
    for (int i = 0; i < ORDER; ++i) {
        call->after.pivots[i] = has_slot(call, 'p') ? 2 : 0;
        call->after.wide_pivots[i] = has_slot(call, 'P') ? 2 : 0;
        call->before.pivots[i] = solves ? call->after.pivots[i] : 0;
        call->before.wide_pivots[i] = solves ? call->after.wide_pivots[i] : 0;
    }
    call->before.info = UNWRITTEN;
    call->after.info = has_slot(call, 'i') ? 0 : UNWRITTEN;
}

static void set_slot(test_call *call, char letter, int64_t value) {
    for (int i = 0; call->name->layout[i] != '\0'; ++i) {
        call->slots[i] = call->name->layout[i] == letter ? value : call->slots[i];
    }
}

static void prepare_call(test_call *call, const solver_name *name, gemm_type type) {
    static const int cuda_types[] = {
        [GEMM_TYPE_COMPLEX_F64] = 5, [GEMM_TYPE_COMPLEX_F32] = 4, [GEMM_TYPE_F64] = 1, [GEMM_TYPE_F32] = 0};
    const bool is_cusolver = name->name[0] == 'c';
    /* rocBLAS's pointer mode says where scalars are, and must mean nothing here. */
    *call = (test_call){name, type, .handle = {.math = CUSOLVER_DEFAULT_MATH, .pointer_mode = 1}};
    draw_system(call);
    CHECK_OK(gemm_malloc(NULL, (void **)&call->device, sizeof *call->device));
    CHECK_OK(gemm_copy(NULL, call->device, &call->before, sizeof call->before));
    const struct {
        char letter;
        int64_t value;
    } slots[] = {{'h', (intptr_t)&call->handle},
                 {'n', ORDER},
                 {'r', COLUMNS},
                 {'x', is_cusolver ? 2 : GEMM_CONJ_TRANS},
                 {'u', is_cusolver ? 1 : GEMM_UPPER},
                 {'a', (intptr_t)call->device->a},
                 {'b', (intptr_t)call->device->b},
                 {'1', LDA},
                 {'2', LDB},
                 {'p', (intptr_t)call->device->pivots},
                 {'P', (intptr_t)call->device->wide_pivots},
                 {'i', (intptr_t)&call->device->info},
                 {'t', cuda_types[type]},
                 {'T', cuda_types[type]}};
    for (int i = 0; i < COUNT(slots); ++i) {
        set_slot(call, slots[i].letter, slots[i].value);
    }
}

static void *library;

#define SLOT_OF_CALL(index) call->slots[index]
static int make_call(test_call *call) {
    void *program = library != NULL ? library : dlopen(NULL, RTLD_NOW);
    return (__extension__(any_gemm *) dlsym(program, call->name->name))(ALL_SLOTS(SLOT_OF_CALL));
}

static void check_arrays(test_call *call, const arrays *expected) {
    arrays found;
    CHECK_OK(gemm_copy(NULL, &found, call->device, sizeof found));
    for (int i = 0; i < ENTRIES * type_parts(call->type); ++i) {
        CHECK_THAT(load_scalar(call->type, found.a, i) == load_scalar(call->type, expected->a, i) &&
                       load_scalar(call->type, found.b, i) == load_scalar(call->type, expected->b, i),
                   "%s is wrong at %d", call->name->name, i);
    }
    CHECK(memcmp(found.pivots, expected->pivots, sizeof found.pivots) == 0 && found.info == expected->info);
    CHECK(memcmp(found.wide_pivots, expected->wide_pivots, sizeof found.wide_pivots) == 0);
    CHECK_OK(gemm_free(NULL, call->device));
}

static void check_computed(test_call *call) {
    CHECK_THAT(make_call(call) == 0 && call->handle.calls == 0, "%s was not taken", call->name->name);
    check_arrays(call, &call->after);
}

static void check_passed_on(test_call *call) {
    CHECK_THAT(make_call(call) == STAND_IN_STATUS && call->handle.calls == 1, "%s was taken",
               call->name->name);
    for (int i = 0; call->name->layout[i] != '\0'; ++i) {
        /* The rest of a 32-bit argument's slot may hold anything. */
        CHECK((int32_t)call->handle.slots[i] == (int32_t)call->slots[i]);
    }
    check_arrays(call, &call->before);
}

static void for_every_name(void (*check)(test_call *call)) {
    static const char *const letters[] = {[GEMM_TYPE_COMPLEX_F64] = "ZzX",
                                          [GEMM_TYPE_COMPLEX_F32] = "CcX",
                                          [GEMM_TYPE_F64] = "DdX",
                                          [GEMM_TYPE_F32] = "SsX"};
    for (const solver_name *name = names; name < names + COUNT(names); ++name) {
        for (int type = 0; type < COUNT(letters); ++type) {
            if (strchr(letters[type], name->letter[0]) != NULL) {
                test_call call;
                prepare_call(&call, name, (gemm_type)type);
                check(&call);
            }
        }
    }
}

static void compute_all(void) {
    for_every_name(check_computed);
    CHECK(spy.math == GEMM_MATH_DEFAULT && (spy.flags & GEMM_GUEST) != 0);
}

DROP_IN_TEST(every_solver_name_is_computed_and_never_in_tf32) {
    require_device();
    run_scenario(compute_all, WITH(EVERYTHING, "NVIDIA_TF32_OVERRIDE", "1", "CROSSGEMM_MATH", "tf32"), 0);
    const char *report = run_scenario(compute_all, WITH(EVERYTHING, REPORT), 0);
    CHECK(occurrences(report, " taken (") == COUNT(names) && occurrences(report, "passed on") == 0);
}

static void compute_all_through_a_handle(void) {
    library = dlopen(STAND_IN_PATH, RTLD_NOW);
    compute_all();
}

DROP_IN_TEST(solver_names_are_reached_through_dlsym) {
    require_device();
    run_scenario(compute_all_through_a_handle, WITH(EVERYTHING), 0);
}

static void pass_all_on(void) {
    for_every_name(check_passed_on);
}

static void gain_nothing(void) {
    spy.predicted_gain = 1;
    pass_all_on();
}

DROP_IN_TEST(small_systems_and_the_reproducible_mode_are_left_to_the_solver) {
    require_device();
    CHECK(occurrences(run_scenario(gain_nothing, WITH(REPORT), 0), "too small") >= COUNT(names));
    CHECK(*run_scenario(pass_all_on, WITH("CROSSGEMM_MATH", "reproducible"), 0) == '\0');
}

static void follow_the_prediction(void) {
    spy.predicted_gain = 2;
    spy.rejected_seconds = 2;
    for_every_name(check_computed);
}

static void fear_rejected_data(void) {
    spy.predicted_gain = 2;
    spy.rejected_seconds = 4;
    pass_all_on();
}

DROP_IN_TEST(a_solver_call_is_taken_if_it_is_predicted_to_gain) {
    require_device();
    run_scenario(follow_the_prediction, NULL, 0);
    run_scenario(fear_rejected_data, NULL, 0);
}

static void check_refusals(test_call *call) {
    static const struct {
        char letter;
        int64_t value;
    } changes[] = {{'p', 0}, {'P', 0}, {'i', 0}, {'1', 1}, {'n', -1},
                   {'x', 7}, {'u', 7}, {'T', 2}, {'t', 99}};
    for (int i = 0; i < COUNT(changes); ++i) {
        if (has_slot(call, changes[i].letter)) {
            set_slot(call, changes[i].letter, changes[i].value);
            check_passed_on(call);
            prepare_call(call, call->name, call->type);
        }
    }
    call->handle.math = CUSOLVER_EMULATED_MATH;
    (call->name->name[0] == 'c' ? check_passed_on : check_computed)(call);
}

static void check_host_info(test_call *call) {
    int32_t info;
    set_slot(call, 'i', (intptr_t)&info);
    (has_slot(call, 'i') ? check_passed_on : check_computed)(call);
}

static void refuse_what_is_not_served(void) {
    for_every_name(check_refusals);
    for_every_name(check_host_info);
}

DROP_IN_TEST(bad_arguments_emulation_and_lu_without_pivoting_are_left_to_the_solver) {
    require_device();
    run_scenario(refuse_what_is_not_served, WITH(EVERYTHING), 0);
}

static void fail_on_the_device(void) {
    const solver_name *dgetrf = &names[4];
    test_call call;
    spy.failure = GEMM_OUT_OF_MEMORY;
    prepare_call(&call, dgetrf, GEMM_TYPE_F64);
    check_passed_on(&call);
    spy.spoils_c = true;
    prepare_call(&call, dgetrf, GEMM_TYPE_F64);
    /* rocBLAS's status for an internal error has the same value. */
    CHECK(make_call(&call) == CUSOLVER_EXECUTION_FAILED && call.handle.calls == 0);
    CHECK_OK(gemm_free(NULL, call.device));
}

DROP_IN_TEST(a_factorisation_is_passed_on_only_if_its_matrix_is_intact) {
    require_device();
    CHECK_SAYS(run_scenario(fail_on_the_device, WITH(EVERYTHING), 0), "getrf failed: the GPU broke");
}
