/* crossgemm-run: sets the drop-ins' variables and becomes the program, which so gets its signals and gives
 * its status. */
#include "fail.h"
#include "preload.h"
#include "sanitizer.h"
#include "shared/settings.h"
#include "watcher.h"

#include <errno.h>
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static const char usage[] =
    "crossgemm-run [OPTION]... PROGRAM [ARGUMENT]...\n"
    "\n"
    "Runs an unchanged program, and takes over those of its cuBLAS or rocBLAS products that would gain.\n"
    "\n"
    "  --report          at exit, say what was taken, and why the rest was not\n"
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
    /* A build without a GPU backend has nothing else that could print the report. */
    if (cpu_drop_in == NULL && vendor_drop_ins[0] == NULL && !has_cpu_drop_in()) {
        cpu_drop_in = "blas";
    }
    if (cpu_drop_in != NULL) {
        preload(cpu_drop_in);
    }
    for (const char *const *name = vendor_drop_ins; *name != NULL; ++name) {
        preload(*name);
    }
    reassure_sanitizer(argv[optind]);
    set("CROSSGEMM_RUN_PID", text_of("%ld", (long)getpid()));
    if (parse_switch(getenv("CROSSGEMM_REPORT")) == 1) {
        start_watcher();
    }
    execvp(argv[optind], argv + optind);
    fail(errno == ENOENT ? NOT_FOUND : CANNOT_EXECUTE, "cannot run %s: %s", argv[optind], strerror(errno));
}
