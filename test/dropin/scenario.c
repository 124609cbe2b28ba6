#include "scenario.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static void (*current)(void);

/* The drop-ins write only to the standard error that a process started with. So that is this file while they
 * are loaded, and again in each scenario. */
static FILE *errors;
static int callers_errors;

static void start_with_own_standard_error(void) {
    errors = tmpfile();
    callers_errors = dup(STDERR_FILENO);
    if (errors == NULL || dup2(fileno(errors), STDERR_FILENO) < 0) {
        abort();
    }
}

__attribute__((section(".preinit_array"),
               used)) static void (*const before_libraries)(void) = start_with_own_standard_error;

__attribute__((constructor)) static void restore_standard_error(void) {
    dup2(callers_errors, STDERR_FILENO);
}

/* In a thread of its own, a failed check ends the process instead of returning to the harness. */
static void *play(void *unused) {
    current();
    return NULL;
}

static _Noreturn void be_the_child(const char *const *variables) {
    static const char *const inherited[] = {"CROSSGEMM_MIN_SIZE",
                                            "CROSSGEMM_MATH",
                                            "CROSSGEMM_TOLERANCE",
                                            "CROSSGEMM_WORKSPACE_MIB",
                                            "CROSSGEMM_REPORT",
                                            "CROSSGEMM_REPORT_FILE",
                                            "CROSSGEMM_LOG",
                                            "CROSSGEMM_RUN_PID",
                                            "CROSSGEMM_RUN_SPOOL",
                                            "NVIDIA_TF32_OVERRIDE",
                                            "CUBLAS_BATCH_INVARIANCE_FLAGS",
                                            "CUBLAS_EMULATE_SINGLE_PRECISION",
                                            "CUBLAS_EMULATE_DOUBLE_PRECISION",
                                            RANK_VARIABLES};
    for (int i = 0; i < COUNT(inherited); ++i) {
        unsetenv(inherited[i]);
    }
    for (; variables != NULL && *variables != NULL; variables += 2) {
        setenv(variables[0], variables[1], 1);
    }
    pthread_t thread;
    exit(pthread_create(&thread, NULL, play, NULL) != 0 || pthread_join(thread, NULL) != 0);
}

const char *run_scenario(void (*scenario)(void), const char *const *variables, int expected_status) {
    static char said[1 << 16];
    CHECK(ftruncate(fileno(errors), 0) == 0 && lseek(fileno(errors), 0, SEEK_SET) == 0);
    current = scenario;
    fflush(stdout);
    const pid_t child = fork();
    if (child == 0) {
        dup2(fileno(errors), STDERR_FILENO);
        be_the_child(variables);
    }
    int status;
    CHECK(child > 0 && waitpid(child, &status, 0) == child);
    const ssize_t length = pread(fileno(errors), said, sizeof said - 1, 0);
    said[length > 0 ? length : 0] = '\0';
    CHECK_THAT(WIFEXITED(status) && WEXITSTATUS(status) == expected_status, "wait status %#x after:\n%s",
               (unsigned)status, said);
    return said;
}

static void look_for_a_device(void) {
    int count;
    fputs(gemm_device_count(&count) == GEMM_SUCCESS ? "" : gemm_last_error(), stderr);
}

void require_device(void) {
    static bool found;
    const char *reason = found ? "" : run_scenario(look_for_a_device, NULL, 0);
    found = *reason == '\0';
    if (!found) {
        skip_test(reason);
    }
}

int occurrences(const char *text, const char *part) {
    int count = 0;
    for (; (text = strstr(text, part)) != NULL; ++text) {
        ++count;
    }
    return count;
}
