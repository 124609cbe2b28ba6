#include "calls.h"

#include "core/routines.h"
#include "core/types.h"

#include <dlfcn.h>
#include <stdio.h>

enum { M = 5, N = 4, K = 3, LD = 8, STRIDE = 48 };

vendor_blas load_stand_in(const char *module, int scope) {
    static stand_in_handle handles[4];
    static int used;
    void *library = dlopen(module, RTLD_NOW | scope);
    CHECK_THAT(library != NULL, "%s", dlerror());
    vendor_blas blas = {.is_rocblas = strcmp(module, ROCBLAS_MODULE) == 0,
                        .handle = &handles[used],
                        .stand_in = &handles[used]};
    ++used;
    blas.call = __extension__(__typeof__(blas.call)) dlsym(library, "call_by_name");
    (__extension__(void (*)(stand_in_handle *)) dlsym(library, "stand_in_adopt"))(blas.stand_in);
    spy.has_pretended_streams = true;
    return blas;
}

void set_slot(test_call *call, char letter, int64_t value) {
    for (int i = 0; call->layout[i] != '\0'; ++i) {
        call->slots[i] = call->layout[i] == letter ? value : call->slots[i];
    }
}

static gemm_type type_of_array(const test_call *call, int array) {
    return array == 2 ? result_type(call->type) : call->type;
}

static void set_enums(test_call *call) {
    /* These are in the order of gemm_type. */
    static const int cublas_types[] = {5, 4, 1, 0, 2, 14};
    static const int rocblas_types[] = {155, 154, 152, 151, 150, 168};
    const bool is_rocblas = call->blas->is_rocblas;
    const int *types = is_rocblas ? rocblas_types : cublas_types;
    set_slot(call, 'x', call->ops[0] - (is_rocblas ? 0 : GEMM_NO_TRANS));
    set_slot(call, 'y', call->ops[1] - (is_rocblas ? 0 : GEMM_NO_TRANS));
    set_slot(call, 'u', is_rocblas ? call->uplo : call->uplo == GEMM_UPPER);
    set_slot(call, 's', call->side - (is_rocblas ? 0 : GEMM_LEFT));
    set_slot(call, 'g', call->diag - (is_rocblas ? 0 : GEMM_NON_UNIT));
    set_slot(call, 't', types[call->type]);
    set_slot(call, 'T', types[result_type(call->type)]);
    set_slot(call, 'F', is_rocblas ? types[result_type(call->type)] : scalar_size(call->type) == 8 ? 70 : 68);
    set_slot(call, '0', is_rocblas ? 0 : -1);
}

static void choose_routine(test_call *call, unsigned variant) {
    for (gemm_routine routine = GEMM_ROUTINE_HERK; routine <= GEMM_ROUTINE_TRSM; ++routine) {
        call->routine = strstr(call->name, routine_name(routine)) != NULL ? routine : call->routine;
    }
    call->uplo = GEMM_UPPER + variant % 2;
    call->side = has_square_factor(call->routine) ? GEMM_LEFT + variant % 5 % 2 : 0;
    call->diag = has_triangular_factor(call->routine) ? GEMM_NON_UNIT + variant % 7 % 2 : 0;
    if (call->routine != GEMM_ROUTINE_GEMM && !has_square_factor(call->routine) &&
        call->ops[0] != GEMM_NO_TRANS) {
        call->ops[0] =
            describe_routine(call->routine)->c.structure == HERMITIAN ? GEMM_CONJ_TRANS : GEMM_TRANS;
    }
    /* SYRKX and HERKX are products, whose second op follows from the first. */
    if (strstr(call->name, "rkx") != NULL) {
        call->is_hermitian = call->routine == GEMM_ROUTINE_HERK;
        call->ops[1] = call->ops[0] != GEMM_NO_TRANS ? GEMM_NO_TRANS
                       : call->is_hermitian          ? GEMM_CONJ_TRANS
                                                     : GEMM_TRANS;
        call->routine = GEMM_ROUTINE_GEMM;
    }
    /* With these pivots, even a solve by the inverse is exact. */
    const int parts = type_parts(call->type);
    for (int64_t index = 0; index < call->batch && call->routine == GEMM_ROUTINE_TRSM; ++index) {
        for (int i = 0; i < M * parts; ++i) {
            store_scalar(call->type, call->host.arrays[0],
                         (index * STRIDE + (int64_t)i % M * (LD + 1)) * parts + i / M, i < M ? 2 : 0);
        }
    }
}

void prepare_call(test_call *call, const vendor_blas *blas, const char *name, const char *layout,
                  gemm_type type, int variant) {
    *call = (test_call){
        .blas = blas,
        .layout = layout,
        .type = type,
        .ops = {(gemm_op)(GEMM_NO_TRANS + variant % 3), (gemm_op)(GEMM_NO_TRANS + variant / 3 % 3)},
        .batch = strchr(layout, 'N') != NULL ? BATCH : 1};
    snprintf(call->name, sizeof call->name, "%s", name);
    void *memory;
    CHECK_OK(gemm_malloc(NULL, &memory, sizeof call->host));
    call->device = memory;
    const bool has_tables = call->batch > 1 && strchr(layout, 'A') == NULL;
    for (int slot = 0; slot < 4; ++slot) {
        /* D is C. */
        const int array = slot < 3 ? slot : 2;
        for (int i = 0; i < ARRAY_SCALARS; ++i) {
            store_scalar(type_of_array(call, array), call->host.arrays[array], i,
                         (i * i + 5 * array) % 13 - 6);
        }
        for (int64_t i = 0; i < BATCH; ++i) {
            call->host.tables[array][i] = (char *)call->device->arrays[array] +
                                          i * (STRIDE + array) * element_size(type_of_array(call, array));
        }
        set_slot(call, "abcd"[slot],
                 has_tables ? (intptr_t)call->device->tables[array] : (intptr_t)call->device->arrays[array]);
        set_slot(call, "1234"[slot], LD + array);
        set_slot(call, "ABCD"[slot], STRIDE + array);
    }
    for (int i = 0; i < 4; ++i) {
        store_scalar(result_type(type), call->host.scalars[i / 2], i % 2, i + 2);
    }
    const int64_t values[] = {(intptr_t)blas->handle,          M,    N, K, (intptr_t)call->host.scalars[0],
                              (intptr_t)call->host.scalars[1], BATCH};
    for (int i = 0; i < COUNT(values); ++i) {
        set_slot(call, "hmnkPQN"[i], values[i]);
    }
    choose_routine(call, (unsigned)variant);
    set_enums(call);
    CHECK_OK(gemm_copy(NULL, memory, &call->host, sizeof call->host));
}

void use_device_scalars(test_call *call) {
    set_slot(call, 'P', (intptr_t)call->device->scalars[0]);
    set_slot(call, 'Q', (intptr_t)call->device->scalars[1]);
}

int finish_call(test_call *call, struct call_memory *after) {
    const int status = call->blas->call(call->name, call->slots);
    CHECK_OK(gemm_copy(NULL, after, call->device, sizeof *after));
    CHECK_OK(gemm_free(NULL, call->device));
    return status;
}

static bool has_same_c(const struct call_memory *x, const struct call_memory *y) {
    return memcmp((const void *)x->arrays[2], (const void *)y->arrays[2], sizeof x->arrays[2]) == 0;
}

/* The library's own routines, which have their own tests, give the exact results. */
static void check_routine(test_call *call) {
    struct call_memory after;
    const int status = finish_call(call, &after);
    struct call_memory *host = &call->host;
    const int b = call->routine == GEMM_ROUTINE_TRSM ? 2 : 1;
    CHECK_OK(gemm_multiply(NULL, &(gemm_product){.size = sizeof(gemm_product),
                                                 .routine = call->routine,
                                                 .type = call->type,
                                                 .order = GEMM_COL_MAJOR,
                                                 .op_a = call->ops[0],
                                                 .uplo = call->uplo,
                                                 .side = call->side,
                                                 .diag = call->diag,
                                                 .m = M,
                                                 .n = N,
                                                 .k = K,
                                                 .alpha = host->scalars[0],
                                                 .a = host->arrays[0],
                                                 .lda = LD,
                                                 .stride_a = STRIDE,
                                                 .b = host->arrays[b],
                                                 .ldb = LD + b,
                                                 .stride_b = STRIDE + b,
                                                 .beta = host->scalars[1],
                                                 .c = host->arrays[2],
                                                 .ldc = LD + 2,
                                                 .stride_c = STRIDE + 2,
                                                 .batch = call->batch}));
    for (int i = 0; i < ARRAY_SCALARS; ++i) {
        CHECK_THAT(status == 0 && load_scalar(call->type, after.arrays[2], i) ==
                                      load_scalar(call->type, host->arrays[2], i),
                   "%s gave status %d, and is wrong at %d", call->name, status, i);
    }
}

void check_computed(test_call *call) {
    if (call->routine != GEMM_ROUTINE_GEMM) {
        check_routine(call);
        return;
    }
    struct call_memory after;
    const int status = finish_call(call, &after);
    struct call_memory *expected = &call->host;
    const int parts = type_parts(call->type);
    const bool has_triangle = strchr(call->layout, 'u') != NULL;
    const int m = has_triangle ? N : M;
    if (call->is_hermitian) {
        store_scalar(call->type, expected->scalars[1], 1, 0);
    }
    for (int64_t index = 0; index < call->batch; ++index) {
        char *arrays[3];
        for (int array = 0; array < 3; ++array) {
            arrays[array] = (char *)expected->arrays[array] +
                            index * (STRIDE + array) * element_size(type_of_array(call, array));
        }
        long double result[2 * M * N];
        CHECK_OK(gemm_reference(call->type, GEMM_COL_MAJOR, call->ops[0], call->ops[1], m, N, K,
                                expected->scalars[0], arrays[0], LD, arrays[1], LD + 1, expected->scalars[1],
                                arrays[2], LD + 2, result, NULL));
        for (int i = 0; i < parts * m * N; ++i) {
            const int row = i / parts % m;
            const int col = i / parts / m;
            const bool is_imaginary_diagonal = call->is_hermitian && row == col && i % parts == 1;
            if (!has_triangle || (call->uplo == GEMM_LOWER ? row >= col : row <= col)) {
                /* Adding 0 makes every zero positive. */
                store_scalar(result_type(call->type), arrays[2], (col * (LD + 2) + row) * parts + i % parts,
                             is_imaginary_diagonal ? 0 : (double)result[i] + 0.0);
            }
        }
    }
    CHECK_THAT(status == 0 && has_same_c(&after, expected), "%s on %s gave status %d", call->name,
               product_name(call->type), status);
}

void check_passed_on(test_call *call) {
    const int calls_before = call->blas->stand_in->calls;
    struct call_memory after;
    CHECK_THAT(finish_call(call, &after) == STAND_IN_STATUS &&
                   call->blas->stand_in->calls == calls_before + 1 && has_same_c(&after, &call->host),
               "%s was not passed on", call->name);
    for (int i = 0; call->layout[i] != '\0'; ++i) {
        const bool is_wide =
            strchr("hPQabcdABCD", call->layout[i]) != NULL ||
            (strstr(call->name, "_64") != NULL && strchr("mnk1234N", call->layout[i]) != NULL);
        const int64_t seen = call->blas->stand_in->slots[i];
        CHECK_THAT((is_wide ? seen : (int32_t)seen) == call->slots[i], "%s changed argument %d", call->name,
                   i + 1);
    }
}

test_call *prepare_dgemm(test_call *call, const vendor_blas *blas) {
    prepare_call(call, blas, blas->is_rocblas ? "rocblas_dgemm" : "cublasDgemm_v2", SINGLE, GEMM_TYPE_F64, 1);
    return call;
}

const char *run_on_device(void (*scenario)(void), const char *const *variables) {
    require_device();
    return run_scenario(scenario, variables, 0);
}

bool takes_a_large_call(const vendor_blas *blas, int64_t side, double predicted_gain) {
    return takes_a_large_call_of(blas, blas->is_rocblas ? "rocblas_dgemm" : "cublasDgemm_v2", side,
                                 predicted_gain);
}

bool takes_a_large_call_of(const vendor_blas *blas, const char *name, int64_t side, double predicted_gain) {
    test_call call;
    prepare_call(&call, blas, name, SINGLE, strchr(name, 'S') != NULL ? GEMM_TYPE_F32 : GEMM_TYPE_F64, 1);
    for (const char *letter = "mnk123"; *letter != '\0'; ++letter) {
        set_slot(&call, *letter, side);
    }
    void *arrays;
    CHECK_OK(gemm_malloc(NULL, &arrays, (size_t)(side * side * 16)));
    set_slot(&call, 'a', (intptr_t)arrays);
    set_slot(&call, 'b', (intptr_t)arrays);
    set_slot(&call, 'c', (intptr_t)arrays + side * side * 8);
    spy.idle = true;
    spy.predicted_gain = predicted_gain;
    const int status = finish_call(&call, &call.host);
    CHECK_OK(gemm_free(NULL, arrays));
    return status == 0;
}
