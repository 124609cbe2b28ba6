#include "settings.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

enum { DEFAULT_MIN_SIZE = 512 };

static const char spaces[] = " \t\r\n";
static blas_settings settings;

typedef struct {
    const char *start;
    size_t length; /* 0 for a variable that is unset or blank */
} trimmed_text;

static trimmed_text variable(const char *name) {
    const char *value = getenv(name);
    if (value == NULL) {
        return (trimmed_text){"", 0};
    }
    trimmed_text text = {value + strspn(value, spaces), 0};
    text.length = strlen(text.start);
    while (text.length > 0 && strchr(spaces, text.start[text.length - 1]) != NULL) {
        --text.length;
    }
    return text;
}

static void warn(const char *name, const char *expected) {
    fprintf(stderr, "crossgemm: ignoring %s=\"%s\", which must be %s\n", name, getenv(name), expected);
}

static int64_t read_number(const char *name, int64_t otherwise) {
    const trimmed_text text = variable(name);
    if (text.length == 0) {
        return otherwise;
    }
    char *end;
    const intmax_t number = strtoimax(text.start, &end, 10);
    if (end != text.start + text.length || number < 0) {
        warn(name, "a whole number, 0 or more");
        return otherwise;
    }
    /* Anything larger means the same: no bound. */
    return number < INT32_MAX ? number : INT32_MAX;
}

/* The first choice is the default. */
static int read_choice(const char *name, const char *const *choices, const char *expected) {
    const trimmed_text text = variable(name);
    for (int i = 0; choices[i] != NULL; ++i) {
        if (strlen(choices[i]) == text.length && strncasecmp(choices[i], text.start, text.length) == 0) {
            return i;
        }
    }
    if (text.length > 0) {
        warn(name, expected);
    }
    return 0;
}

static int64_t read_local_rank(void) {
    /* Slurm's comes last: under mpirun inside a job, every rank inherits the same one. */
    static const char *const names[] = {"OMPI_COMM_WORLD_LOCAL_RANK", "MPI_LOCALRANKID", "SLURM_LOCALID",
                                        NULL};
    int64_t rank = NOT_SET;
    for (int i = 0; rank == NOT_SET && names[i] != NULL; ++i) {
        rank = read_number(names[i], NOT_SET);
    }
    return rank;
}

static void read_settings(void) {
    static const char *const maths[] = {"default", "native", "integer", "fast", "tf32", NULL};
    static const char *const off_and_on[] = {"0", "1", "no", "yes", "off", "on", "false", "true", NULL};
    settings.min_size = read_number("CROSSGEMM_MIN_SIZE", DEFAULT_MIN_SIZE);
    settings.workspace_mib = read_number("CROSSGEMM_WORKSPACE_MIB", NOT_SET);
    settings.math = (gemm_math)read_choice("CROSSGEMM_MATH", maths, "default, native, integer, fast or tf32");
    settings.report = read_choice("CROSSGEMM_REPORT", off_and_on, "0 or 1") % 2 == 1;
    settings.local_rank = read_local_rank();
}

const blas_settings *environment_settings(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, read_settings);
    return &settings;
}
