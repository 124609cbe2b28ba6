#include "harness.h"

#include "platform.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { MAX_TESTS = 1024, EXIT_SKIPPED = 77 };
typedef enum { PASSED, FAILED, SKIPPED } outcome;

typedef struct {
    const char *name, *labels;
    void (*run)(void);
} test;

static test tests[MAX_TESTS];
static int test_count;
static _Thread_local jmp_buf *escape;
static _Atomic(const char *) why_part_was_skipped;

void register_test(const char *name, const char *labels, void (*run)(void)) {
    CHECK(test_count < MAX_TESTS);
    tests[test_count++] = (test){name, labels, run};
}

static _Noreturn void end_test(outcome result) {
    fflush(stdout);
    if (escape == NULL) {
        _Exit(EXIT_FAILURE);
    }
    longjmp(*escape, (int)result);
}

void fail_test(const char *file, int line, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    printf("%s:%d: ", file, line);
    vprintf(format, arguments);
    printf("\n");
    va_end(arguments);
    end_test(FAILED);
}

void skip_test(const char *reason) {
    printf("%s\n", reason);
    end_test(SKIPPED);
}

void skip_part_of_test(const char *reason) {
    why_part_was_skipped = reason;
}

void check_status(const char *file, int line, gemm_status status, gemm_status expected, const char *message) {
    if (status == GEMM_NOT_SUPPORTED && expected != status &&
        strstr(gemm_last_error(), "CROSSGEMM_TYPES") != NULL) {
        skip_test(gemm_last_error());
    }
    if (status != expected || strstr(gemm_last_error(), message) == NULL) {
        fail_test(file, line, "expected %s \"%s\", got %s \"%s\"", gemm_status_text(expected), message,
                  gemm_status_text(status), gemm_last_error());
    }
}

void *test_allocate(int64_t bytes) {
    void *memory = calloc((size_t)bytes + 1, 1);
    CHECK(memory != NULL);
    return memory;
}

static void skip_unless_possible(const test *t) {
    int devices;
    if (strstr(t->labels, "host") == NULL && gemm_device_count(&devices) == GEMM_NO_DEVICE) {
        skip_test(gemm_last_error());
    }
    if (strstr(t->labels, "large") != NULL && !platform_is_gpu()) {
        skip_test("needs a real GPU");
    }
    if (strstr(t->labels, "exhaustive") != NULL && getenv("CROSSGEMM_TEST_EXHAUSTIVE") == NULL) {
        skip_test("runs only with CROSSGEMM_TEST_EXHAUSTIVE=1");
    }
}

static outcome run_test(const test *t) {
    static jmp_buf here;
    escape = &here;
    switch (setjmp(here)) {
    case 0:
        skip_unless_possible(t);
        why_part_was_skipped = NULL;
        t->run();
        if (why_part_was_skipped != NULL) {
            skip_test(why_part_was_skipped);
        }
        return PASSED;
    case SKIPPED:
        return SKIPPED;
    default:
        return FAILED;
    }
}

static bool matches(const test *t, const char *pattern) {
    const size_t length = strcspn(pattern, "*");
    return strncmp(t->name, pattern, length + (pattern[length] == '\0')) == 0 ||
           strstr(t->labels, pattern) != NULL;
}

static bool selected(const test *t, int argc, char **argv) {
    bool any_named = false;
    bool named = false;
    for (int i = 1; i < argc; ++i) {
        if (argv[i][0] == '-' && matches(t, argv[i] + 1)) {
            return false;
        }
        any_named = any_named || argv[i][0] != '-';
        named = named || matches(t, argv[i]);
    }
    return named || !any_named;
}

static double seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static void print_gpu(void) {
    const char *description;
    if (!platform_is_gpu()) {
        printf("No GPU was tested: this build has the %s backend.\n", gemm_backend());
    } else if (gemm_device_description(-1, &description) != GEMM_SUCCESS) {
        printf("No GPU was tested: %s.\n", gemm_last_error());
    } else {
        printf("The GPU is %s.\n", description);
    }
}

int main(int argc, char **argv) {
    if (argc == 2 && strcmp(argv[1], "--help") == 0) {
        puts("crossgemm-test [NAME | PREFIX* | LABEL | -NAME | -PREFIX* | -LABEL]...\n"
             "crossgemm-test --list | --gpu");
        return EXIT_SUCCESS;
    }
    if (argc == 2 && strcmp(argv[1], "--gpu") == 0) {
        print_gpu();
        return EXIT_SUCCESS;
    }
    const bool listing = argc == 2 && strcmp(argv[1], "--list") == 0;
    int totals[3] = {0};
    for (const test *t = tests; t < tests + test_count; ++t) {
        if (listing) {
            printf("%s %s\n", t->name, t->labels);
        } else if (selected(t, argc, argv)) {
            const double start = seconds();
            const outcome result = run_test(t);
            printf("%s %s (%.2f s)\n",
                   result == PASSED   ? "ok"
                   : result == FAILED ? "FAILED"
                                      : "skipped",
                   t->name, seconds() - start);
            fflush(stdout);
            ++totals[result];
        }
    }
    if (listing) {
        return EXIT_SUCCESS;
    }
    printf("%d passed, %d failed, %d skipped\n", totals[PASSED], totals[FAILED], totals[SKIPPED]);
    if (totals[FAILED] > 0 || totals[PASSED] + totals[SKIPPED] == 0) {
        return EXIT_FAILURE;
    }
    /* A test that was skipped part-way has not freed its memory, which the leak checker would call a failure.
     */
    if (totals[PASSED] == 0) {
        fflush(stdout);
        _Exit(EXIT_SKIPPED);
    }
    return EXIT_SUCCESS;
}
