/* Contexts, settings, memory helpers, threads and processes. */
#include "fixture.h"
#include "public_call.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

LABELLED_TEST(library_identifies_itself, "host") {
    char version[32];
    snprintf(version, sizeof version, "%d.%d.%d", GEMM_VERSION_MAJOR, GEMM_VERSION_MINOR, GEMM_VERSION_PATCH);
    CHECK(strcmp(gemm_version(), version) == 0);
    CHECK(strlen(gemm_backend()) > 0);
    CHECK(strcmp(gemm_status_text(GEMM_OUT_OF_MEMORY), "out of memory") == 0);
    CHECK(strcmp(gemm_status_text((gemm_status)99), "unknown status") == 0);
    gemm_destroy(NULL);
}

LABELLED_TEST(without_a_gpu_calls_say_so, "host") {
    int count = -1;
    if (gemm_device_count(&count) == GEMM_SUCCESS) {
        skip_test("needs a GPU backend on a machine without a GPU");
    }
    CHECK(count == 0);
    gemm_context *ctx;
    CHECK_FAILS(gemm_create(&ctx, -1), GEMM_NO_DEVICE, "");
    CHECK(ctx == NULL);
    CHECK(strstr(gemm_last_error(), "no GPU") != NULL || strstr(gemm_last_error(), "too old") != NULL);
    const double x[2] = {1, 2};
    double c[2] = {3, 4};
    const gemm_product product = {.type = (gemm_type)__builtin_ctz(BUILT_TYPES),
                                  .order = GEMM_COL_MAJOR,
                                  .op_a = GEMM_NO_TRANS,
                                  .op_b = GEMM_NO_TRANS,
                                  .m = 1,
                                  .n = 1,
                                  .k = 1,
                                  .alpha = x,
                                  .a = x,
                                  .lda = 1,
                                  .b = x,
                                  .ldb = 1,
                                  .beta = x,
                                  .c = c,
                                  .ldc = 1,
                                  .batch = 1};
    CHECK_FAILS(public_call(NULL, &product), GEMM_NO_DEVICE, "");
    CHECK(c[0] == 3 && c[1] == 4);
}

TEST(settings_start_as_documented_and_can_be_read_back) {
    gemm_context *ctx = create_context();
    void *stream = &stream;
    gemm_math math;
    size_t limit;
    int device;
    CHECK_OK(gemm_get_stream(ctx, &stream));
    CHECK_OK(gemm_get_math(ctx, &math));
    CHECK_OK(gemm_get_workspace_limit(ctx, &limit));
    CHECK_OK(gemm_get_device(ctx, &device));
    CHECK(stream == NULL && math == GEMM_MATH_DEFAULT && limit == (size_t)8 << 30 && device == 0);
    CHECK_OK(gemm_set_math(ctx, GEMM_MATH_NATIVE));
    CHECK_FAILS(gemm_set_math(ctx, (gemm_math)7), GEMM_INVALID_ARGUMENT, "math = 7");
    CHECK_OK(gemm_set_workspace_limit(ctx, SIZE_MAX));
    CHECK_OK(gemm_get_math(ctx, &math));
    CHECK_OK(gemm_get_workspace_limit(ctx, &limit));
    CHECK(math == GEMM_MATH_NATIVE && limit == SIZE_MAX);
    CHECK_OK(gemm_get_math(NULL, &math));
    CHECK(math == GEMM_MATH_DEFAULT);
    gemm_destroy(ctx);
}

TEST(bad_devices_and_null_results_are_refused) {
    gemm_context *ctx;
    const char *description;
    CHECK_FAILS(gemm_create(&ctx, 1000), GEMM_INVALID_ARGUMENT, "device = 1000");
    CHECK_FAILS(gemm_create(&ctx, -2), GEMM_INVALID_ARGUMENT, "device = -2");
    CHECK_FAILS(gemm_create(NULL, 0), GEMM_INVALID_ARGUMENT, "ctx = NULL");
    CHECK_FAILS(gemm_device_count(NULL), GEMM_INVALID_ARGUMENT, "count = NULL");
    CHECK_FAILS(gemm_get_math(NULL, NULL), GEMM_INVALID_ARGUMENT, "math = NULL");
    CHECK_FAILS(gemm_copy(NULL, NULL, &ctx, 8), GEMM_INVALID_ARGUMENT, "to = NULL");
    CHECK_OK(gemm_device_description(-1, &description));
    CHECK(strlen(description) > 0);
}

TEST(an_impossible_allocation_fails_and_leaves_no_trace) {
    void *memory = &memory;
    CHECK_FAILS(gemm_malloc(NULL, &memory, SIZE_MAX / 2 + 1), GEMM_OUT_OF_MEMORY, "bytes = ");
    CHECK(memory == NULL);
    CHECK_OK(gemm_free(NULL, NULL));
    check_product((product_case){.m = 8, .n = 8, .k = 8});
}

enum { THREADS = 16 };
static pthread_barrier_t starting_line;

static void *first_call(void *argument) {
    fixture *f = argument;
    pthread_barrier_wait(&starting_line);
    CHECK_OK(fixture_call(f));
    /* The default context and the last error belong to this thread. */
    gemm_math math;
    CHECK_OK(gemm_get_math(NULL, &math));
    CHECK(math == GEMM_MATH_DEFAULT && gemm_last_error()[0] == '\0');
    CHECK_OK(gemm_set_math(NULL, GEMM_MATH_NATIVE));
    CHECK_FAILS(gemm_set_math(NULL, (gemm_math)9), GEMM_INVALID_ARGUMENT, "math = 9");
    return NULL;
}

LABELLED_TEST(sixteen_threads_whose_first_calls_coincide, "threaded") {
    pthread_t threads[THREADS];
    fixture *fixtures[THREADS];
    CHECK(pthread_barrier_init(&starting_line, NULL, THREADS) == 0);
    for (int i = 0; i < THREADS; ++i) {
        /* Host arrays, filled without the library, so that the product really is its first use. */
        fixture *f = fixture_create((product_case){
            .m = 20 + i, .n = 30, .k = 25, .where = {ON_HOST, ON_HOST, ON_HOST}, .seed = (uint64_t)i});
        for (int operand = A; operand < OPERANDS; ++operand) {
            memcpy(f->arrays[operand].memory, f->arrays[operand].image, (size_t)f->arrays[operand].bytes);
        }
        fixtures[i] = f;
        CHECK(pthread_create(&threads[i], NULL, first_call, f) == 0);
    }
    for (int i = 0; i < THREADS; ++i) {
        CHECK(pthread_join(threads[i], NULL) == 0);
        fixture_verify(fixtures[i]);
        fixture_destroy(fixtures[i]);
    }
    pthread_barrier_destroy(&starting_line);
}

static void *call_and_wait(void *f) {
    CHECK_OK(fixture_call(f));
    CHECK_OK(gemm_synchronize(((fixture *)f)->given.ctx));
    return NULL;
}

TEST(a_thread_with_a_small_stack_can_multiply) {
    const gemm_math modes[] = {GEMM_MATH_DEFAULT, GEMM_MATH_REPRODUCIBLE};
    pthread_attr_t small;
    CHECK(pthread_attr_init(&small) == 0);
    if (pthread_attr_setstacksize(&small, 64 << 10) != 0) {
        skip_test("needs a system that allows a stack of 64 KiB");
    }
    gemm_context *ctx = create_context();
    for (int i = 0; i < COUNT(modes); ++i) {
        CHECK_OK(gemm_set_math(ctx, modes[i]));
        fixture *f = fixture_create((product_case){.ctx = ctx, .m = 2, .n = 2, .k = 2});
        fixture_upload(f);
        pthread_t thread;
        CHECK(pthread_create(&thread, &small, call_and_wait, f) == 0 && pthread_join(thread, NULL) == 0);
        fixture_verify(f);
        fixture_destroy(f);
    }
    gemm_destroy(ctx);
    pthread_attr_destroy(&small);
}

TEST(a_forked_child_is_told_that_it_has_no_gpu) {
    gemm_context *ctx = create_context();
    fixture *f = fixture_create((product_case){.ctx = ctx, .m = 8, .n = 8, .k = 8});
    fixture_check(f);
    const pid_t child = fork();
    if (child == 0) {
        const gemm_status status = fixture_call(f);
        const bool told = status == GEMM_NO_DEVICE && strstr(gemm_last_error(), "fork") != NULL;
        gemm_destroy(ctx);
        _exit((strcmp(gemm_backend(), "cpu") == 0 ? status == GEMM_SUCCESS : told) ? EXIT_SUCCESS
                                                                                   : EXIT_FAILURE);
    }
    int result;
    CHECK(waitpid(child, &result, 0) == child && WIFEXITED(result) && WEXITSTATUS(result) == EXIT_SUCCESS);
    fixture_check(f);
    fixture_destroy(f);
    gemm_destroy(ctx);
}
