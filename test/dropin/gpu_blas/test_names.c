/* Every name that the drop-ins export, in every type that it serves. */
#include "calls.h"

#include <ctype.h>
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct {
    const char *name, *layout, *letter;
} gemm_name;

#define NAME_ENTRY(name, layout, letter) {#name, layout, #letter}, {#name "_64", layout, #letter},
static const gemm_name cublas_names[] = {CUBLAS_NAMES(NAME_ENTRY){0}};
static const gemm_name rocblas_names[] = {ROCBLAS_NAMES(NAME_ENTRY){0}};

static bool serves(const gemm_name *name, gemm_type type) {
    size_t bytes;
    const bool is_built = gemm_workspace_size(NULL, type, GEMM_COL_MAJOR, GEMM_NO_TRANS, GEMM_NO_TRANS, 1, 1,
                                              1, 1, &bytes) == GEMM_SUCCESS;
    /* cublasSgemmEx takes the 16-bit types too. */
    return is_built && (strcmp(name->letter, "any") == 0 ||
                        (tolower(name->letter[0]) == "zcdsss"[type] &&
                         (type <= GEMM_TYPE_F32 || strchr(name->layout, 't') != NULL)));
}

static void call_every_name(const vendor_blas *blas, void (*check)(test_call *call)) {
    int variant = 0;
    for (const gemm_name *name = blas->is_rocblas ? rocblas_names : cublas_names; name->name != NULL;
         ++name) {
        for (gemm_type type = GEMM_TYPE_COMPLEX_F64; type <= GEMM_TYPE_BF16; ++type) {
            if (serves(name, type)) {
                test_call call;
                prepare_call(&call, blas, name->name, name->layout, type, ++variant);
                if (blas->stand_in != NULL && (blas->stand_in->pointer_mode = variant % 2) == 1) {
                    use_device_scalars(&call);
                }
                check(&call);
            }
        }
    }
}

static const char *module;

static void compute_by_every_name(void) {
    const vendor_blas blas = load_stand_in(module, RTLD_LOCAL);
    call_every_name(&blas, check_computed);
    CHECK(blas.stand_in->calls == 0);
}

static void pass_on_by_every_name(void) {
    const vendor_blas blas = load_stand_in(module, RTLD_LOCAL);
    call_every_name(&blas, check_passed_on);
    CHECK(spy.device_queries == 0);
}

static void *asked_library;

#define SLOT_OF_ARRAY(index) slots[index]

static int call_fetched(const char *name, const int64_t slots[SLOTS]) {
    return (__extension__(any_gemm *) dlsym(asked_library, name))(ALL_SLOTS(SLOT_OF_ARRAY));
}

static bool computes;

static void fetch_every_name(void) {
    vendor_blas blas = load_stand_in(module, RTLD_LOCAL);
    asked_library = dlopen(module, RTLD_NOW);
    blas.call = call_fetched;
    call_every_name(&blas, computes ? check_computed : check_passed_on);
}

static void check_names(const char *path, int count) {
    require_device();
    module = path;
    const char *report = run_scenario(compute_by_every_name, WITH(EVERYTHING, REPORT), 0);
    CHECK_THAT(occurrences(report, " taken (") == count && occurrences(report, "passed on") == 0, "%s",
               report);
    report = run_scenario(pass_on_by_every_name, WITH(REPORT, "CROSSGEMM_MIN_SIZE", "100"), 0);
    CHECK_THAT(occurrences(report, " passed on (") == count && occurrences(report, "too small") == count,
               "%s", report);
    computes = true;
    run_scenario(fetch_every_name, WITH(EVERYTHING), 0);
    computes = false;
    run_scenario(fetch_every_name, WITH("CROSSGEMM_MIN_SIZE", "100"), 0);
}

#ifdef TESTS_CUBLAS
DROP_IN_TEST(every_cublas_name_is_taken_or_passed_on_untouched) {
    check_names(CUBLAS13_MODULE, COUNT(cublas_names) - 1);
}
#endif

#ifdef TESTS_ROCBLAS
DROP_IN_TEST(every_rocblas_name_is_taken_or_passed_on_untouched) {
    check_names(ROCBLAS_MODULE, COUNT(rocblas_names) - 1);
}
#endif

#ifdef REAL_CUBLAS
static void compute_over_real_cublas(void) {
    void *cublas = dlopen(REAL_CUBLAS, RTLD_NOW | RTLD_LOCAL);
    CHECK_THAT(cublas != NULL, "%s", dlerror());
    vendor_blas blas = {.call = call_fetched};
    asked_library = cublas;
    CHECK((__extension__(int (*)(void **)) dlsym(cublas, "cublasCreate_v2"))(&blas.handle) == 0);
    call_every_name(&blas, check_computed);
}

/* This is what shows that the slots and the enums are really cuBLAS's. */
DROP_IN_TEST(cublas_itself_gives_the_same_results_by_every_name) {
    require_device();
    CHECK(occurrences(run_scenario(compute_over_real_cublas, WITH(REPORT, "CROSSGEMM_MIN_SIZE", "10000"), 0),
                      " passed on (") == COUNT(cublas_names) - 1);
    CHECK(occurrences(run_scenario(compute_over_real_cublas, WITH(EVERYTHING, REPORT), 0), " taken (") ==
          COUNT(cublas_names) - 1);
}
#endif
