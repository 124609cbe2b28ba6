/* crossgemm-run sets the drop-ins' variables and then execs the program, so signals and the exit status are
 * the program's own. */
#include "launcher.h"
#include "shared/settings.h"

#include <errno.h>
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char usage[] =
    "crossgemm-run [OPTION]... PROGRAM [ARGUMENT]...\n"
    "\n"
    "Runs an unchanged program, and takes over those of its cuBLAS or rocBLAS products that would gain.\n"
    "\n"
    "  --report          at exit, say how long the calls took, about how much was saved, and what to try\n"
    "  --report-file F   write that as JSON, to F.PID.json for each process\n"
    "  --math MODE       " MATH_NAMES_TEXT "\n"
    "  --tolerance X     the error that the last two may add, relative to the norms of row and column (0)\n"
    "  --workspace MIB   the most GPU memory that products take together (8192)\n"
    "  --min-size N      take every product of at least N x N x N, whatever is predicted\n"
    "  --cpu-blas[=64]   also move a CPU BLAS's large products to the GPU; 64 if its integers have 64 bits\n"
    "  --help, --version\n"
    "\n"
    "With MPI, put it after the launcher: mpirun -n 4 crossgemm-run PROGRAM\n"
    "The exit status is the program's; or 125 for a bad option, and 126 or 127 if the program cannot "
    "start.\n";

#define COUNT_TEXT "a whole number, 0 or more, without a unit"

/* Gives the current option's value, or fails if that is not valid. */
static const char *checked_value(const char *option, bool is_valid, const char *expected) {
    if (!is_valid) {
        fail(LAUNCHER_FAILED, "--%s is \"%s\", but must be %s", option, optarg, expected);
    }
    return optarg;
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
                                            {"report-file", required_argument, NULL, 'f'},
                                            {0}};
    static const char *const maths[] = MATH_NAMES;
    static const char *const widths[] = {"32", "64", NULL};
    const char *cpu_drop_in = NULL;
    opterr = 0;
    for (int option, word = optind; (option = getopt_long(argc, argv, "+:h", options, NULL)) != -1;
         word = optind) {
        switch (option) {
        case 'r':
            set_variable("CROSSGEMM_REPORT", "1");
            break;
        case 'f':
            set_variable(REPORT_FILE_VARIABLE,
                         checked_value("report-file", optarg != NULL && *optarg != '\0', "a path"));
            break;
        case 'm':
            set_variable("CROSSGEMM_MATH",
                         checked_value("math", parse_choice(optarg, maths) != NOT_SET, MATH_NAMES_TEXT));
            break;
        case 't':
            set_variable("CROSSGEMM_TOLERANCE",
                         checked_value("tolerance", parse_real(optarg) != NOT_SET, REAL_NUMBER_TEXT));
            break;
        case 'w':
            set_variable("CROSSGEMM_WORKSPACE_MIB",
                         checked_value("workspace", parse_count(optarg) != NOT_SET, COUNT_TEXT));
            break;
        case 's':
            set_variable("CROSSGEMM_MIN_SIZE",
                         checked_value("min-size", parse_count(optarg) != NOT_SET, COUNT_TEXT));
            break;
        case 'c':
            checked_value("cpu-blas", optarg == NULL || parse_choice(optarg, widths) != NOT_SET, "32 or 64");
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

/* Gives false if no file is asked for. The program's processes may change their working folders, and a
 * mistake should show now rather than after the job. */
static bool settle_report_file(void) {
    const char *given = getenv(REPORT_FILE_VARIABLE);
    if (given == NULL || *given == '\0') {
        return false;
    }
    char *path = absolute_path(given);
    if (path == NULL || access(text_of("%.*s/", (int)(strrchr(path, '/') - path), path), W_OK | X_OK) != 0) {
        fail(LAUNCHER_FAILED, "cannot write reports to %s: %s", given, strerror(errno));
    }
    set_variable(REPORT_FILE_VARIABLE, path);
    free(path);
    return true;
}

int main(int argc, char **argv) {
    static const char *const vendor_drop_ins[] = {VENDOR_DROP_INS NULL};
    const char *cpu_drop_in = read_options(argc, argv);
    if (optind == argc) {
        fail(LAUNCHER_FAILED, "no program was given; --help says how to give one");
    }
    const bool reports = settle_report_file() || parse_switch(getenv("CROSSGEMM_REPORT")) == 1;
    /* A build without a GPU backend has only the CPU drop-in, and without any there would be no report. */
    if (cpu_drop_in == NULL && vendor_drop_ins[0] == NULL && !has_cpu_drop_in()) {
        cpu_drop_in = "blas";
    }
    if (cpu_drop_in != NULL) {
        preload(cpu_drop_in);
    }
    for (const char *const *name = vendor_drop_ins; *name != NULL; ++name) {
        preload(*name);
    }
    /* AddressSanitizer refuses to start after any preload, in case that hides one of its functions. The
     * drop-ins hide none. Later options win, so the user's still do. */
    const char *asan_options = getenv("ASAN_OPTIONS");
    set_variable("ASAN_OPTIONS",
                 text_of("verify_asan_link_order=0:%s", asan_options != NULL ? asan_options : ""));
    set_variable("CROSSGEMM_RUN_PID", text_of("%ld", (long)getpid()));
    if (reports) {
        start_watcher();
    }
    execvp(argv[optind], argv + optind);
    fail(errno == ENOENT ? NOT_FOUND : CANNOT_EXECUTE, "cannot run %s: %s", argv[optind], strerror(errno));
}
