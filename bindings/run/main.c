/* crossgemm-run: sets the drop-ins' variables and becomes the program, which so gets its signals and gives
 * its status. */
#define _GNU_SOURCE // NOLINT: for asprintf and dladdr
#include "dropin/settings.h"

#include <dlfcn.h>
#include <errno.h>
#include <getopt.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* These are the statuses of env, which leaves the lower ones to the program. */
enum { LAUNCHER_FAILED = 125, CANNOT_EXECUTE = 126, NOT_FOUND = 127 };

static const char usage[] =
    "crossgemm-run [OPTION]... PROGRAM [ARGUMENT]...\n"
    "\n"
    "Runs an unchanged program, and takes over those of its cuBLAS or rocBLAS products that would gain.\n"
    "\n"
    "  --report          at exit, say what was taken, and why the rest was not\n"
    "  --math MODE       " MATH_NAMES_TEXT "\n"
    "  --tolerance X     the error that the last two may add, relative to the norms of row and column (0)\n"
    "  --workspace MIB   the most GPU memory that a product takes (8192)\n"
    "  --min-size N      take every product of at least N x N x N, whatever is predicted\n"
    "  --cpu-blas[=64]   also move a CPU BLAS's large products to the GPU; 64 if its integers have 64 bits\n"
    "  --help, --version\n"
    "\n"
    "With MPI, put it after the launcher: mpirun -n 4 crossgemm-run PROGRAM\n"
    "The exit status is the program's; or 125 for a bad option, and 126 or 127 if the program cannot "
    "start.\n";

__attribute__((format(printf, 2, 3))) static _Noreturn void fail(int status, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    fputs("crossgemm-run: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    exit(status);
}

static void set(const char *name, const char *value) {
    if (value == NULL || setenv(name, value, 1) != 0) {
        fail(LAUNCHER_FAILED, "cannot set %s: %s", name, strerror(errno));
    }
}

/* The user's own entries stay first, as a sanitizer's must. */
static void append(const char *name, const char *entry) {
    const char *list = getenv(name);
    char *longer;
    const bool is_empty = list == NULL || *list == '\0';
    set(name,
        asprintf(&longer, "%s%s%s", is_empty ? "" : list, is_empty ? "" : ":", entry) < 0 ? NULL : longer);
    free(longer);
}

/* The drop-ins lie beside the library that they share, wherever the loader has found that. */
static char *find_library_folder(void) {
    Dl_info shared;
    void *address = dlsym(RTLD_DEFAULT, "dropin_settings");
    char *folder = address != NULL && dladdr(address, &shared) ? realpath(shared.dli_fname, NULL) : NULL;
    if (folder == NULL) {
        fail(LAUNCHER_FAILED, "cannot find crossgemm's libraries");
    }
    *strrchr(folder, '/') = '\0';
    if (strchr(folder, ':') != NULL) {
        fail(LAUNCHER_FAILED, "the loader cannot preload from %s, whose name has a colon", folder);
    }
    return folder;
}

static void preload(const char *folder, const char *name) {
    char *path;
    if (asprintf(&path, "%s/libcrossgemm_%s.so.%d", folder, name, GEMM_VERSION_MAJOR) < 0 ||
        access(path, R_OK) != 0) {
        fail(LAUNCHER_FAILED, "cannot read libcrossgemm_%s.so in %s: %s", name, folder, strerror(errno));
    }
    /* A space would end an entry of LD_PRELOAD, but not one of the search path. */
    const bool has_space = strchr(folder, ' ') != NULL;
    if (has_space) {
        append("LD_LIBRARY_PATH", folder);
    }
    append("LD_PRELOAD", has_space ? strrchr(path, '/') + 1 : path);
    free(path);
}

static void set_count(const char *option, const char *variable) {
    if (parse_count(optarg) == NOT_SET) {
        fail(LAUNCHER_FAILED, "--%s is \"%s\", but must be a whole number, 0 or more, without a unit", option,
             optarg);
    }
    set(variable, optarg);
}

/* Gives the CPU drop-in that was asked for, or NULL. */
static const char *read_options(int argc, char **argv) {
    static const struct option options[] = {{"report", no_argument, NULL, 'r'},
                                            {"math", required_argument, NULL, 'm'},
                                            {"workspace", required_argument, NULL, 'w'},
                                            {"min-size", required_argument, NULL, 's'},
                                            {"cpu-blas", optional_argument, NULL, 'c'},
                                            {"help", no_argument, NULL, 'h'},
                                            {"version", no_argument, NULL, 'v'},
                                            {"tolerance", required_argument, NULL, 't'},
                                            {0}};
    static const char *const maths[] = MATH_NAMES;
    static const char *const widths[] = {"32", "64", NULL};
    const char *cpu_drop_in = NULL;
    opterr = 0;
    for (int option, word = optind; (option = getopt_long(argc, argv, "+:h", options, NULL)) != -1;
         word = optind) {
        switch (option) {
        case 'r':
            set("CROSSGEMM_REPORT", "1");
            break;
        case 'm':
            if (parse_choice(optarg, maths) == NOT_SET) {
                fail(LAUNCHER_FAILED, "--math is \"%s\", but must be " MATH_NAMES_TEXT, optarg);
            }
            set("CROSSGEMM_MATH", optarg);
            break;
        case 't':
            if (parse_real(optarg) == NOT_SET) {
                fail(LAUNCHER_FAILED, "--tolerance is \"%s\", but must be " REAL_NUMBER_TEXT, optarg);
            }
            set("CROSSGEMM_TOLERANCE", optarg);
            break;
        case 'w':
            set_count("workspace", "CROSSGEMM_WORKSPACE_MIB");
            break;
        case 's':
            set_count("min-size", "CROSSGEMM_MIN_SIZE");
            break;
        case 'c':
            if (optarg != NULL && parse_choice(optarg, widths) == NOT_SET) {
                fail(LAUNCHER_FAILED, "--cpu-blas is \"%s\", but must be 32 or 64", optarg);
            }
            cpu_drop_in = parse_choice(optarg, widths) == 1 ? "blas64" : "blas";
            break;
        case 'h':
            fputs(usage, stdout);
            exit(EXIT_SUCCESS);
        case 'v':
            printf("crossgemm-run %d.%d.%d\n", GEMM_VERSION_MAJOR, GEMM_VERSION_MINOR, GEMM_VERSION_PATCH);
            exit(EXIT_SUCCESS);
        default:
            fail(LAUNCHER_FAILED, "%s %s; --help lists the options", argv[word],
                 option == ':' ? "needs a value" : "is not an option");
        }
    }
    return cpu_drop_in;
}

int main(int argc, char **argv) {
    static const char *const vendor_drop_ins[] = {VENDOR_DROP_INS NULL};
    const char *cpu_drop_in = read_options(argc, argv);
    if (optind == argc) {
        fail(LAUNCHER_FAILED, "no program was given; --help says how to give one");
    }
    char *folder = find_library_folder();
    for (const char *const *name = vendor_drop_ins; *name != NULL; ++name) {
        preload(folder, *name);
    }
    /* A build without a GPU backend has nothing else that could print the report. */
    if (cpu_drop_in != NULL || vendor_drop_ins[0] == NULL) {
        preload(folder, cpu_drop_in != NULL ? cpu_drop_in : "blas");
    }
    free(folder);
    char pid[32];
    snprintf(pid, sizeof pid, "%ld", (long)getpid());
    set("CROSSGEMM_RUN_PID", pid);
    execvp(argv[optind], argv + optind);
    fail(errno == ENOENT ? NOT_FOUND : CANNOT_EXECUTE, "cannot run %s: %s", argv[optind], strerror(errno));
}
