/* A program that knows nothing of crossgemm. It takes its arguments as steps, one after another. */
#define _GNU_SOURCE // NOLINT: for RTLD_DEFAULT
#include "../gpu_blas/stand_in.h"
#include "dgemm.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define FUNCTION(library, name, type) (__extension__(__typeof__(type) *) dlsym(library, name))

/* The exact result is 1, and the plain BLAS's is 0. */
static void multiply(void) {
    const int one = 1;
    double c = -1;
    dgemm_("N", "N", &one, &one, &(int){3}, &(double){1}, (const double[]){0x1p53, 1, -0x1p53}, &one,
           (const double[]){1, 1, 1}, &(int){3}, &(double){0}, &c, &one);
    printf("%g\n", c);
}

static void call_cublas(const char *path, int scope) {
    void *module = dlopen(path, RTLD_NOW | scope);
    stand_in_handle handle = {0};
    FUNCTION(module, "stand_in_adopt", void(stand_in_handle *))(&handle);
    const double scalar = 1;
    const int64_t slots[SLOTS] = {
        (intptr_t)&handle, 0, 0, 1, 1, 1, (intptr_t)&scalar, [11] = (intptr_t)&scalar};
    const int status =
        FUNCTION(module, "call_by_name", int(const char *, const int64_t *))("cublasDgemm_v2", slots);
    printf("status %d from %d call\n", status, handle.calls + 0);
}

/* The child takes the steps that follow, and the parent ends with it. */
static void go_on_in_a_child(void) {
    if (fork() != 0) {
        while (wait(NULL) > 0) {
        }
        exit(EXIT_SUCCESS);
    }
}

static void open_in_place_of_standard_error(const char *path) {
    close(STDERR_FILENO);
    if (open(path, O_WRONLY | O_CREAT | O_TRUNC, 0600) != STDERR_FILENO ||
        write(STDERR_FILENO, "data", 4) != 4) {
        abort();
    }
}

static void take_step(const char *step, const char *operand) {
    if (strcmp(step, "multiply") == 0) {
        multiply();
    } else if (strcmp(step, "cublas") == 0 || strcmp(step, "private-cublas") == 0) {
        call_cublas(operand, *step == 'c' ? RTLD_GLOBAL : RTLD_LOCAL);
    } else if (strcmp(step, "plugin") == 0) {
        printf("%d\n", FUNCTION(dlopen(operand, RTLD_NOW), "call_own_reference", int(void))());
    } else if (strcmp(step, "look-up") == 0) {
        puts(dlsym(RTLD_DEFAULT, operand) != NULL ? "visible" : "hidden");
    } else if (strcmp(step, "fork") == 0) {
        go_on_in_a_child();
    } else if (strcmp(step, "reopen") == 0) {
        open_in_place_of_standard_error(operand);
    } else if (strcmp(step, "signal") == 0) {
        raise((int)strtol(operand, NULL, 10));
    } else if (strcmp(step, "exec") == 0) {
        execlp(operand, operand, NULL);
    } else {
        _exit(strcmp(step, "_exit") == 0 ? EXIT_SUCCESS : EXIT_FAILURE);
    }
}

int main(int argc, char **argv) {
    setvbuf(stdout, NULL, _IONBF, 0);
    for (int i = 1; i < argc; ++i) {
        const char *step = strsep(&argv[i], "=");
        take_step(step, argv[i] != NULL ? argv[i] : "");
    }
    return 0;
}
