#include "scenario.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static void (*current)(void);

/* In a thread of its own, a failed check ends the process instead of returning to the harness. */
static void *play(void *unused) {
    current();
    return NULL;
}

static _Noreturn void be_the_child(const char *const *variables) {
    static const char *const inherited[] = {
        "CROSSGEMM_MIN_SIZE",      "CROSSGEMM_MATH",       "CROSSGEMM_TOLERANCE",
        "CROSSGEMM_WORKSPACE_MIB", "CROSSGEMM_REPORT",     "CROSSGEMM_LOG",
        "CROSSGEMM_RUN_PID",       "NVIDIA_TF32_OVERRIDE", RANK_VARIABLES};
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
    FILE *errors = tmpfile();
    CHECK(errors != NULL);
    current = scenario;
    fflush(stdout);
    const pid_t child = fork();
    if (child == 0) {
        dup2(fileno(errors), STDERR_FILENO);
        be_the_child(variables);
    }
    int status;
    CHECK(child > 0 && waitpid(child, &status, 0) == child);
    rewind(errors);
    said[fread(said, 1, sizeof said - 1, errors)] = '\0';
    fclose(errors);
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
