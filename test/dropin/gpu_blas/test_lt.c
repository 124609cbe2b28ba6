/* cublasLtMatmul in every form, on whole numbers, so that the results are exact. */
#include "calls.h"
#include "core/types.h"
#include "lt_api.h"

#include <complex.h>
#include <dlfcn.h>
#include <math.h>

#ifdef TESTS_CUBLAS

/* The library under test, its handle, and the way to its product. */
static void *library, *lt_handle;
static __typeof__(cublasLtMatmul) *matmul;

#define FETCH(name) (__extension__(__typeof__(name) *) dlsym(library, #name))

/* The product is fetched from the library's handle, as JAX does. */
static void open_library(const char *path) {
    library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    CHECK_THAT(library != NULL, "%s", dlerror());
    CHECK(FETCH(cublasLtCreate)(&lt_handle) == 0);
    matmul = FETCH(cublasLtMatmul);
}

enum { M = 12, N = 8, K = 4, LD = 16, STRIDE = 352, ELEMENTS = BATCH * (STRIDE + 16) };
enum { A, B, C, D, BIAS, ARRAYS };
enum { PLAIN, TRANSPOSED, ADJOINT };
typedef enum { C_IS_D, C_APART, C_OF_ONE_LINE, C_UNREAD, KINDS_OF_C } kind_of_c;

typedef struct {
    gemm_type type;
    int ops[2];
    bool is_row_major[3]; /* The last is for C and D. */
    kind_of_c c;
    bool has_batch, has_bias, has_device_scalars;
} lt_form;

typedef struct {
    struct lt_memory {
        _Alignas(256) double arrays[ARRAYS][2 * ELEMENTS];
        double scalars[2][2];
    } host, *device, *scalars; /* The last is the one whose scalars the call is given. */
    lt_form form;
    void *operation, *layouts[4], *workspace;
    size_t workspace_bytes;
} lt_call;

static void set_operation(lt_call *call, int attribute, int64_t value, size_t bytes) {
    CHECK(FETCH(cublasLtMatmulDescSetAttribute)(call->operation, attribute, &value, bytes) == 0);
}

static void set_layout(lt_call *call, int array, int attribute, int64_t value, size_t bytes) {
    CHECK(FETCH(cublasLtMatrixLayoutSetAttribute)(call->layouts[array], attribute, &value, bytes) == 0);
}

static int stored_in(const lt_form *form, int array) {
    return array == C && form->c == C_IS_D ? D : array;
}

/* Each array has a leading dimension and a stride of its own. */
static int64_t ld_of(const lt_form *form, int array) {
    return array == BIAS || (array == C && form->c == C_OF_ONE_LINE) ? 0 : LD + 4 * stored_in(form, array);
}

static int64_t stride_of(const lt_form *form, int array) {
    return STRIDE + 4 * stored_in(form, array);
}

static int64_t index_of(const lt_form *form, int array, int member, int row, int col) {
    const bool is_transposed = array <= B && form->ops[array] != PLAIN;
    const bool by_rows = array != BIAS && form->is_row_major[array < C ? array : C] != is_transposed;
    const int64_t ld = ld_of(form, array);
    return member * stride_of(form, array) + (by_rows ? row * ld + col : row + col * ld);
}

static double complex number_at(gemm_type type, const void *array, int64_t index) {
    return type_parts(type) == 1
               ? load_scalar(type, array, index)
               : load_scalar(type, array, 2 * index) + I * load_scalar(type, array, 2 * index + 1);
}

/* Gives an entry of op(X). */
static double complex entry_of(const lt_call *call, int array, int member, int row, int col) {
    const lt_form *form = &call->form;
    const double complex value = number_at(form->type, call->host.arrays[stored_in(form, array)],
                                           index_of(form, array, member, row, col));
    return array <= B && form->ops[array] == ADJOINT ? conj(value) : value;
}

static void fill_memory(lt_call *call) {
    const lt_form *form = &call->form;
    for (int array = 0; array < ARRAYS; ++array) {
        const bool is_unread = (array == C && form->c == C_UNREAD) || (array == D && form->c != C_IS_D);
        for (int i = 0; i < 2 * ELEMENTS; ++i) {
            store_scalar(form->type, call->host.arrays[array], i,
                         is_unread ? NAN : (double)((i * i + 5 * array) % 13 - 6));
        }
    }
    for (int i = 0; i < 4; ++i) {
        store_scalar(form->type, call->host.scalars[i / 2], i % 2, i >= 2 && form->c == C_UNREAD ? 0 : i + 2);
    }
    CHECK_OK(gemm_malloc(NULL, (void **)&call->device, sizeof call->host));
    CHECK_OK(gemm_copy(NULL, call->device, &call->host, sizeof call->host));
}

static lt_call *prepare(lt_form form) {
    /* These are in the order of gemm_type. */
    static const int data_types[] = {5, 4, 1, 0};
    static const uint64_t extents[4][2] = {{M, K}, {K, N}, {M, N}, {M, N}};
    static lt_call only_call;
    lt_call *call = memset(&only_call, 0, sizeof only_call);
    call->form = form;
    fill_memory(call);
    call->scalars = form.has_device_scalars ? call->device : &call->host;
    const int data_type = data_types[form.type];
    CHECK(FETCH(cublasLtMatmulDescCreate)(&call->operation, scalar_size(form.type) == 8 ? 70 : 68,
                                          data_type) == 0);
    set_operation(call, TRANS_A, form.ops[A], 4);
    set_operation(call, TRANS_B, form.ops[B], 4);
    set_operation(call, POINTER_MODE, form.has_device_scalars, 4);
    if (form.has_bias) {
        set_operation(call, EPILOGUE, 4, 4);
        set_operation(call, BIAS_POINTER, (intptr_t)call->device->arrays[BIAS], 8);
        set_operation(call, BIAS_STRIDE, stride_of(&form, BIAS), 8);
    }
    for (int array = A; array <= D; ++array) {
        const bool is_transposed = array <= B && form.ops[array] != PLAIN;
        CHECK(FETCH(cublasLtMatrixLayoutCreate)(&call->layouts[array], data_type,
                                                extents[array][is_transposed], extents[array][!is_transposed],
                                                ld_of(&form, array)) == 0);
        set_layout(call, array, LAYOUT_ORDER, form.is_row_major[array < C ? array : C], 4);
        set_layout(call, array, LAYOUT_BATCH, form.has_batch ? BATCH : 1, 4);
        set_layout(call, array, LAYOUT_STRIDE, stride_of(&form, array), 8);
    }
    return call;
}

static void release(lt_call *call) {
    CHECK_OK(gemm_free(NULL, call->device));
    FETCH(cublasLtMatmulDescDestroy)(call->operation);
    for (int array = A; array <= D; ++array) {
        FETCH(cublasLtMatrixLayoutDestroy)(call->layouts[array]);
    }
}

static struct lt_memory after;

/* Makes the call, fills `after`, and releases all that the call had. */
static int finish(lt_call *call) {
    struct lt_memory *on = call->device;
    struct lt_memory *scalars = call->scalars;
#define CALL_ARGUMENTS(bytes)                                                                                \
    lt_handle, call->operation, scalars->scalars[0], on->arrays[A], call->layouts[A], on->arrays[B],         \
        call->layouts[B], scalars->scalars[1], on->arrays[stored_in(&call->form, C)], call->layouts[C],      \
        on->arrays[D], call->layouts[D], NULL, call->workspace, bytes, NULL
    const int status = matmul(CALL_ARGUMENTS(call->workspace_bytes));
    if (status == STAND_IN_STATUS) {
        const void *given[] = {CALL_ARGUMENTS((void *)call->workspace_bytes)}; // NOLINT: it is only compared
        CHECK(memcmp(given, dlsym(library, "stand_in_lt_arguments"), sizeof given) == 0);
    }
    CHECK_OK(gemm_copy(NULL, &after, on, sizeof after));
    release(call);
    return status;
}

static bool is_as_before(const lt_call *call) {
    return memcmp((const void *)after.arrays, (const void *)call->host.arrays, sizeof after.arrays) == 0;
}

/* Whether D is right, and nothing else has changed. */
static bool is_exact(const lt_call *call) {
    const lt_form *form = &call->form;
    const double complex alpha = number_at(form->type, call->host.scalars[0], 0);
    const double complex beta = number_at(form->type, call->host.scalars[1], 0);
    for (int i = 0; i < M * N * (form->has_batch ? BATCH : 1); ++i) {
        const int member = i / (M * N);
        const int row = i % M;
        const int col = i / M % N;
        double complex sum = form->has_bias ? entry_of(call, BIAS, member, row, col) : 0;
        sum += beta != 0 ? beta * entry_of(call, C, member, row, col) : 0;
        for (int l = 0; l < K; ++l) {
            sum += alpha * entry_of(call, A, member, row, l) * entry_of(call, B, member, l, col);
        }
        const int64_t index = index_of(form, D, member, row, col);
        if (number_at(form->type, after.arrays[D], index) != sum) {
            return false;
        }
        const size_t size = (size_t)element_size(form->type);
        memcpy((char *)after.arrays[D] + (size_t)index * size,
               (const char *)call->host.arrays[D] + (size_t)index * size, size);
    }
    return is_as_before(call);
}

static bool is_taken(lt_call *call) {
    const int status = finish(call);
    CHECK(status == 0 ? is_exact(call) : status == STAND_IN_STATUS && is_as_before(call));
    return status == 0;
}

enum { FORMS = 4 * 3 * 3 * 8 * KINDS_OF_C * 8 };

static int next_digit(int *number, int base) {
    const int digit = *number % base;
    *number /= base;
    return digit;
}

static lt_form form_number(int number) {
    lt_form form = {.type = (gemm_type)next_digit(&number, 4)};
    form.c = (kind_of_c)next_digit(&number, KINDS_OF_C);
    bool *const switches[] = {&form.has_bias,        &form.has_device_scalars, &form.has_batch,
                              &form.is_row_major[A], &form.is_row_major[B],    &form.is_row_major[C]};
    for (int i = 0; i < COUNT(switches); ++i) {
        *switches[i] = next_digit(&number, 2);
    }
    form.ops[A] = next_digit(&number, 3);
    form.ops[B] = number;
    return form;
}

static bool is_served(lt_form form) {
    return !(form.has_bias && form.is_row_major[C]);
}

static void compute_a_sample_of_forms(void) {
    open_library(CUBLAS13_MODULE);
    for (int number = 0; number < FORMS; number += 23) {
        CHECK_THAT(is_taken(prepare(form_number(number))) == is_served(form_number(number)), "form %d",
                   number);
    }
}

DROP_IN_TEST(cublaslt_is_exact_in_every_order_and_with_a_separate_c_or_a_bias) {
    run_on_device(compute_a_sample_of_forms, WITH(EVERYTHING));
    run_on_device(compute_a_sample_of_forms, WITH("CROSSGEMM_MATH", "reproducible"));
}

static const lt_form layer = {GEMM_TYPE_F64, .c = C_APART, .has_batch = true, .has_bias = true};

static void check_not_taken(lt_call *call) {
    CHECK(!is_taken(call));
}

/* Each call has one attribute that is bad, or that we do not serve. */
static void offer_other_attributes(void) {
    enum { OPERATION = -1 };
    static const struct {
        int descriptor, attribute;
        int64_t value;
        size_t bytes;
    } changes[] = {{OPERATION, COMPUTE_TYPE, 71, 4},
                   {OPERATION, COMPUTE_TYPE, 68, 4},
                   {OPERATION, SCALE_TYPE, 0, 4},
                   {OPERATION, POINTER_MODE, 4, 4},
                   {OPERATION, TRANS_A, 3, 4},
                   {OPERATION, TRANS_B, 1, 4},
                   {OPERATION, TRANS_C, 1, 4},
                   {OPERATION, FILL_MODE, 0, 4},
                   {OPERATION, EPILOGUE, 6, 4},
                   {OPERATION, BIAS_POINTER, 0, 8},
                   {OPERATION, BIAS_TYPE, 2, 4},
                   {OPERATION, SM_COUNT_TARGET, 8, 4},
                   {OPERATION, 17, (int64_t)1 << 40, 8},
                   {OPERATION, 25, 1, 1},
                   {OPERATION, BATCH_INVARIANCE, 8, 4},
                   {OPERATION, FUTURE_ATTRIBUTE, 1, 4},
                   {A, LAYOUT_TYPE, 2, 4},
                   {B, LAYOUT_TYPE, 0, 4},
                   {D, LAYOUT_TYPE, 0, 4},
                   {A, LAYOUT_ORDER, 2, 4},
                   {C, LAYOUT_ORDER, 1, 4},
                   {B, LAYOUT_ROWS, K + 1, 8},
                   {C, LAYOUT_COLS, 1, 8},
                   {C, LAYOUT_LD, 1, 8},
                   {D, LAYOUT_LD, 0, 8},
                   {A, LAYOUT_BATCH, 1, 4},
                   {C, LAYOUT_STRIDE, -1, 8},
                   {B, 7, 64, 8},
                   {D, 8, 1, 4}};
    for (int i = 0; i < COUNT(changes); ++i) {
        lt_call *call = prepare(layer);
        if (changes[i].descriptor == OPERATION) {
            set_operation(call, changes[i].attribute, changes[i].value, changes[i].bytes);
        } else {
            set_layout(call, changes[i].descriptor, changes[i].attribute, changes[i].value, changes[i].bytes);
        }
        CHECK_THAT(!is_taken(call), "change %d was taken", i);
    }
}

static void offer_what_is_not_served(void) {
    open_library(CUBLAS13_MODULE);
    CHECK(is_taken(prepare(layer)));
    offer_other_attributes();
    /* A bias that is the host's, or part of D, must be found before the product has changed D. */
    lt_call *call = prepare(layer);
    set_operation(call, BIAS_POINTER, (intptr_t)call->host.arrays[BIAS], 8);
    check_not_taken(call);
    call = prepare(layer);
    set_operation(call, BIAS_POINTER, (intptr_t)call->device->arrays[D], 8);
    check_not_taken(call);
}

DROP_IN_TEST(cublaslt_gets_every_other_call_untouched) {
    run_on_device(offer_what_is_not_served, WITH(EVERYTHING));
}

static void ask_for_tf32(void) {
    open_library(CUBLAS13_MODULE);
    CHECK(is_taken(prepare((lt_form){.type = GEMM_TYPE_F32})) && spy.math == GEMM_MATH_DEFAULT);
    lt_call *call = prepare((lt_form){.type = GEMM_TYPE_F32});
    set_operation(call, COMPUTE_TYPE, 77, 4);
    CHECK(is_taken(call) && spy.math == GEMM_MATH_TF32);
}

DROP_IN_TEST(cublaslt_allows_tf32_by_its_compute_type) {
    run_on_device(ask_for_tf32, WITH(EVERYTHING));
}

static bool writes_to_workspace(size_t offset, size_t bytes) {
    static char zeros[1 << 22];
    static char seen[sizeof zeros];
    char *memory;
    CHECK_OK(gemm_malloc(NULL, (void **)&memory, sizeof zeros));
    CHECK_OK(gemm_copy(NULL, memory, zeros, sizeof zeros));
    lt_call *call = prepare(layer);
    call->workspace = memory + offset;
    call->workspace_bytes = bytes;
    CHECK(is_taken(call));
    CHECK_OK(gemm_copy(NULL, seen, memory, sizeof seen));
    const bool was_written = memcmp(seen, zeros, sizeof seen) != 0;
    /* The next call must not find the memory still lent. */
    CHECK_OK(gemm_copy(NULL, memory, zeros, sizeof zeros));
    CHECK(is_taken(prepare(layer)));
    CHECK_OK(gemm_copy(NULL, seen, memory, sizeof seen));
    CHECK(memcmp(seen, zeros, sizeof seen) == 0);
    CHECK_OK(gemm_free(NULL, memory));
    return was_written;
}

static void bring_workspace(void) {
    open_library(CUBLAS13_MODULE);
    CHECK(writes_to_workspace(0, 1 << 22));
    CHECK(!writes_to_workspace(0, 256) && !writes_to_workspace(16, 1 << 21));
}

DROP_IN_TEST(the_callers_workspace_is_used_only_if_it_is_enough_and_aligned) {
    run_on_device(bring_workspace, WITH(EVERYTHING, "CROSSGEMM_MATH", "integer"));
}

/* The spy predicts a second for the product and for each addition. Nothing is computed. */
static bool takes_a_large_layer(lt_form form, double vendor_seconds) {
    enum { SIDE = 300, BYTES = SIDE * SIDE * 8 };
    lt_call *call = prepare(form);
    for (int i = 0; i < 12; ++i) {
        set_layout(call, i / 3, LAYOUT_ROWS + i % 3, SIDE, 8);
    }
    char *arrays;
    CHECK_OK(gemm_malloc(NULL, (void **)&arrays, (size_t)2 * BYTES));
    spy.idle = true;
    spy.predicted_gain = vendor_seconds;
    const int status = matmul(lt_handle, call->operation, call->host.scalars[0], arrays, call->layouts[A],
                              arrays, call->layouts[B], call->host.scalars[1], arrays, call->layouts[C],
                              arrays + BYTES, call->layouts[D], NULL, NULL, 0, NULL);
    CHECK_OK(gemm_free(NULL, arrays));
    release(call);
    return status == 0;
}

static void offer_layers(void) {
    open_library(CUBLAS13_MODULE);
    CHECK(takes_a_large_layer((lt_form){.type = GEMM_TYPE_F64, .c = C_UNREAD}, 2) && spy.calls == 1);
    CHECK(!takes_a_large_layer((lt_form){.type = GEMM_TYPE_F64, .c = C_APART}, 2) && spy.calls == 1);
    CHECK(takes_a_large_layer((lt_form){.type = GEMM_TYPE_F64, .c = C_APART, .has_bias = true}, 4) &&
          spy.calls == 4);
}

DROP_IN_TEST(the_additions_count_in_the_predicted_time) {
    run_on_device(offer_layers, NULL);
}

/* A stand-in ends the process if it is given the other's descriptor. */
static void use_two_versions_of_lt(void) {
    for (int i = 0; i < 8; ++i) {
        open_library(i % 2 == 0 ? CUBLAS12_MODULE : CUBLAS13_MODULE);
        if (i / 2 % 2 == 1) {
            matmul = __extension__(__typeof__(matmul)) dlsym(library, "call_matmul");
        }
        CHECK(is_taken(prepare(layer)));
        CHECK(!is_taken(prepare((lt_form){.has_bias = true, .is_row_major = {[C] = true}})));
    }
}

DROP_IN_TEST(two_versions_of_cublaslt_may_be_linked_or_fetched) {
    run_on_device(use_two_versions_of_lt, WITH(EVERYTHING));
}

static void pass_a_layer_on(void) {
    check_not_taken(prepare(layer));
}

static int call_from_cublas(MATMUL_PARAMETERS) {
    return (__extension__(int (*)(MATMUL_PARAMETERS, __typeof__(matmul)))
                dlsym(library, "stand_in_call_lt"))(MATMUL_ARGUMENTS, FETCH(cublasLtMatmul));
}

static void open_and_pass_a_layer_on(void) {
    open_library(CUBLAS13_MODULE);
    pass_a_layer_on();
}

DROP_IN_TEST(cublaslt_keeps_the_calls_that_its_variables_apply_to) {
    run_on_device(open_and_pass_a_layer_on, WITH(EVERYTHING, "CUBLAS_BATCH_INVARIANCE_FLAGS", "8"));
    run_on_device(open_and_pass_a_layer_on, WITH(EVERYTHING, "CUBLAS_EMULATE_DOUBLE_PRECISION", "1"));
}

static void let_cublas_call_lt(void) {
    const vendor_blas blas = load_stand_in(CUBLAS13_MODULE, RTLD_LOCAL);
    open_library(CUBLAS13_MODULE);
    blas.stand_in->during_call = pass_a_layer_on;
    test_call call;
    set_slot(prepare_dgemm(&call, &blas), 'm', 0);
    check_passed_on(&call);
    CHECK(is_taken(prepare(layer)));
    matmul = call_from_cublas;
    pass_a_layer_on();
}

DROP_IN_TEST(what_cublas_asks_of_cublaslt_is_not_taken) {
    run_on_device(let_cublas_call_lt, WITH(EVERYTHING));
}

#ifdef REAL_CUBLAS
/* cuBLASLt lacks some of the forms. Whichever library has a call, its result must be exact. */
static void compute_every_form_over_real_cublaslt(void) {
    open_library(REAL_CUBLAS);
    int computed = 0;
    for (int number = 0; number < FORMS; ++number) {
        lt_call *call = prepare(form_number(number));
        const int status = finish(call);
        CHECK_THAT(status == 0 ? is_exact(call) : is_as_before(call), "form %d has status %d", number,
                   status);
        computed += status == 0;
    }
    CHECK(computed >= FORMS / 8);
    /* We do not serve ReLU, so the negative entries are gone only if cuBLASLt had the call. */
    lt_call *call = prepare((lt_form){.type = GEMM_TYPE_F32});
    set_operation(call, EPILOGUE, 2, 4);
    CHECK(finish(call) == 0 && !is_exact(call));
}

/* This is what shows that the attributes and their meanings are really cuBLASLt's. */
DROP_IN_TEST(cublaslt_itself_gives_the_same_results_in_every_form) {
    CHECK(occurrences(run_on_device(compute_every_form_over_real_cublaslt,
                                    WITH(REPORT, "CROSSGEMM_MIN_SIZE", "10000")),
                      " taken (") == 0);
    CHECK_SAYS(run_on_device(compute_every_form_over_real_cublaslt, WITH(EVERYTHING, REPORT)),
               "cublasLtMatmul: 6912 taken");
}

static void use_managed_scalars(void) {
    open_library(REAL_CUBLAS);
    int (*allocate_managed)(void **memory, size_t bytes, unsigned flags) =
        __extension__(__typeof__(allocate_managed))
            dlsym(dlopen("libcuda.so.1", RTLD_NOW), "cuMemAllocManaged");
    for (kind_of_c c = C_IS_D; c <= C_APART; ++c) {
        lt_call *call = prepare((lt_form){.type = GEMM_TYPE_F64, .c = c, .has_device_scalars = true});
        CHECK(allocate_managed((void **)&call->scalars, sizeof call->host, 1) == 0);
        *call->scalars = call->host;
        CHECK(finish(call) == 0 && is_exact(call));
    }
}

DROP_IN_TEST(managed_scalars_are_taken_only_in_place) {
    const char *report = run_on_device(use_managed_scalars, WITH(EVERYTHING, REPORT));
    CHECK_SAYS(report, "cublasLtMatmul: 1 taken");
    CHECK_SAYS(report, "an array was not in this device's memory");
}
#endif
#endif
