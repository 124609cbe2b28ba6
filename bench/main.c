/* crossgemm-bench: options, and the table of results. */
#include "core/error.h"
#include "core/routines.h"
#include "core/variables.h"
#include "trial.h"

#include <getopt.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static const char usage[] =
    "crossgemm-bench [OPTION VALUE]... M N K\n"
    "crossgemm-bench [OPTION VALUE]... --call CONVERSION M\n"
    "crossgemm-bench [OPTION VALUE]... --csv FILE\n"
    "\n"
    "Options that are also CSV columns, beside m, n and k (the first value is the default):\n"
    "  --call     complex_f64 complex_f32 real_f64 real_f32 f16_f32 bf16_f32\n"
    "             or a routine by its BLAS name, such as zherk or dtrsm, with the first of the ops\n"
    "             or zgetrf or zpotrf, with K = N; or zgetrs or zpotrs, with N right-hand sides and K = M\n"
    "             or a conversion: f32_to_half (also from f64 i16 u16 i32 u32 i64 u64),\n"
    "             f32_to_bf16 f64_to_bf16 half_to_f32 bf16_to_f32\n"
    "  --math     default native integer fast tf32 normwise reproducible\n"
    "             the last two may have a tolerance, as in normwise:1e-8\n"
    "  --data     normal lognormal2 lognormal4 lognormal8 inner-scaled small-rotation near-identity\n"
    "             checkerboard triangular small-imag decaying sparse sparse-right tridiagonal banded\n"
    "             update (beta = 1) gram (B is the same array as A)\n"
    "  --permute  none all (the rows of op(A), the columns of op(B), and k, each in a random order)\n"
    "  --ops      NN, or any two of N T C R (conjugate only)\n"
    "  --fill     full upper lower (a product's peer computes all of C; a routine's default is lower)\n"
    "  --side     left right, for a routine with a square factor, whose order is k\n"
    "  --batch    1\n"
    "  --group    0, or a count of products in one call, each size log-uniform from 8 to the one given\n"
    "  --beta     0\n"
    "  --memory   device host (pageable; the peer is cublasXt at its best block size)\n"
    "  --tables   none host (the batch is given as tables of pointers, in host memory)\n"
    "  --prepare  none a (A is prepared once, before the calls that are timed)\n"
    "  --workspace_mib  8192: the workspace limit\n"
    "  --free_mib       how much of the device's memory to leave free beside the operands\n"
    "  --peer     blas copy none\n"
    "  --only     both peer (time the vendor's BLAS alone, unchecked, as under a drop-in)\n"
    "  --ratio    the least peer time over our time; a row below it is marked short\n"
    "  --method   any, or one to force where it can serve: tiled direct 3m warpgroup integer\n"
    "  --tiling   a row of the backend's tile table to force, from 0\n"
    "  --slices   a number of slices of k to force; 1 never splits\n"
    "  --rounding nearest zero down up, for a conversion\n"
    "  --offset   0: elements by which a product's arrays, or a conversion's source, miss alignment\n"
    "  --pad      0: elements that are added to each leading dimension\n"
    "Others:\n"
    "  --csv      a file of cases, or - for standard input\n"
    "  --output   table csv\n"
    "  --seconds  1: how long each side runs. 0 times creating a context and the first call\n"
    "\n"
    "Errors are in u S. The exit status is 1 if a result is wrong, and 2 if a case could not run.\n";

enum { WRONG_RESULT = 1, NOT_DONE = 2 };

typedef struct {
    bench_row row;
    const char *csv_path;
    bool csv_output;
    double seconds;
} options;

/* getopt_long gives a field's number for a field, and these for the other options. */
enum { CSV = 'c', OUTPUT = 'o', SECONDS = 's', HELP = 'h' };

static gemm_status set_option(options *o, int option, const char *value) {
    switch (option) {
    case CSV:
        o->csv_path = value;
        return GEMM_SUCCESS;
    case OUTPUT:
        o->csv_output = strcasecmp(value, "csv") == 0;
        return o->csv_output || strcasecmp(value, "table") == 0
                   ? GEMM_SUCCESS
                   : INVALID("output = \"%s\", must be table or csv", value);
    case SECONDS:
        o->seconds = parse_real(value);
        return o->seconds >= 0 ? GEMM_SUCCESS
                               : INVALID("seconds = \"%s\", must be a number, 0 or more", value);
    case HELP:
        fputs(usage, stdout);
        exit(EXIT_SUCCESS);
    default:
        return option < FIELD_COUNT ? set_field(&o->row, option, value) : INVALID("--help lists the options");
    }
}

static gemm_status read_options(int argc, char **argv, options *o) {
    struct option known[] = {[FIELD_COUNT] = {"csv", required_argument, NULL, CSV},
                             {"output", required_argument, NULL, OUTPUT},
                             {"seconds", required_argument, NULL, SECONDS},
                             {"help", no_argument, NULL, HELP},
                             {0}};
    for (int field = 0; field < FIELD_COUNT; ++field) {
        known[field] = (struct option){field_name(field), required_argument, NULL, field};
    }
    for (int option; (option = getopt_long(argc, argv, "h", known, NULL)) != -1;) {
        TRY(set_option(o, option, optarg));
    }
    static const char *const sizes[] = {"m", "n", "k"};
    for (int i = 0; optind + i < argc; ++i) {
        const char *word = argv[optind + i];
        TRY(i < 3 ? set_field(&o->row, find_field(sizes[i]), word) : INVALID("\"%s\" follows M N K", word));
    }
    return o->csv_path != NULL ? GEMM_SUCCESS : check_row(&o->row);
}

static const char *const column_names[] = {"call",    "math",       "data",    "ops",    "m",     "n",
                                           "k",       "batch",      "time_us", "tflops", "error", "peer",
                                           "peer_us", "peer_error", "speedup", "ratio",  "ran_as"};
enum { COLUMNS = sizeof column_names / sizeof *column_names, CELL_BYTES = 64 };
/* A negative width aligns a column to the left. */
static const int column_widths[COLUMNS] = {-11, -17, -14, -3, 8, 7, 7, 7, 10, 6, 8, -8, 10, 10, 7, 5, -20};

/* A cell that is NULL has no value. */
static void print_line(const options *o, const char *const cells[COLUMNS], const char *result) {
    for (int i = 0; i < COLUMNS; ++i) {
        if (o->csv_output) {
            const char *cell = cells[i] != NULL ? cells[i] : "";
            /* A method's description may have a comma, but never a quotation mark. */
            printf(strchr(cell, ',') != NULL ? "\"%s\"," : "%s,", cell);
        } else {
            printf("%*s ", column_widths[i], cells[i] != NULL ? cells[i] : "-");
        }
    }
    puts(result);
    fflush(stdout);
}

static const char *format_number(char *cell, int decimals, double number, bool has_exponent) {
    snprintf(cell, CELL_BYTES, has_exponent ? "%.*e" : "%.*f", has_exponent ? 1 : decimals, number);
    return isnan(number) ? NULL : cell;
}

#define NUMBER(decimals, number) format_number((char[CELL_BYTES]){0}, decimals, number, false)
/* Under a normwise bound, a small entry's error can be any number of u S. */
#define ERROR(error) format_number((char[CELL_BYTES]){0}, 2, (error).largest, (error).largest >= 1e5)

static void print_trial(const options *o, const trial *t) {
    const bench_row *row = t->row;
    const workload *work = &row->work;
    const gemm_product call = call_of(work);
    const bool is_product = row->conversion == NULL;
    const double operations = is_product && row->group == 0 ? operations_of(&call) : NAN;
    const double speedup = t->peer.seconds / t->ours.seconds;
    const char ops[] = {op_letters[work->op_a - GEMM_NO_TRANS], op_letters[work->op_b - GEMM_NO_TRANS], '\0'};
    const char *const cells[COLUMNS] = {is_product ? call_name(work->type, work->routine)
                                                   : row->conversion->name,
                                        is_product ? row->math_text : NULL,
                                        is_product ? work->data->name : NULL,
                                        is_product ? ops : NULL,
                                        NUMBER(0, (double)work->m),
                                        is_product ? NUMBER(0, (double)work->n) : NULL,
                                        is_product ? NUMBER(0, (double)work->k) : NULL,
                                        is_product ? NUMBER(0, (double)work->batch) : NULL,
                                        NUMBER(1, 1e6 * t->ours.seconds),
                                        NUMBER(1, 1e-12 * operations / t->ours.seconds),
                                        ERROR(t->ours.error),
                                        t->peer_name,
                                        NUMBER(1, 1e6 * t->peer.seconds),
                                        ERROR(t->peer.error),
                                        NUMBER(3, speedup),
                                        row->ratio > 0 ? NUMBER(2, row->ratio) : NULL,
                                        t->ran_as};
    const char *result = speedup < row->ratio ? "short" : "ok";
    print_line(o, cells, !t->ours.error.within_bound ? "WRONG" : row->only_peer ? "unchecked" : result);
}

static int complain(void) {
    fprintf(stderr, "crossgemm-bench: %s\n", gemm_last_error());
    return NOT_DONE;
}

static gemm_status measure(trial *t) {
    if (t->row->conversion != NULL) {
        return measure_conversion(t);
    }
    if (t->row->group > 0) {
        return measure_group(t);
    }
    return t->row->on_host && !t->row->only_peer ? measure_from_host(t) : measure_product(t);
}

static int run_rows(const options *o, const bench_row *rows, int count) {
    const char *device;
    if (gemm_device_description(-1, &device) != GEMM_SUCCESS) {
        return complain();
    }
    printf("# %s, crossgemm %s\n", device, gemm_version());
    print_line(o, column_names, "result");
    int exit_status = EXIT_SUCCESS;
    for (int i = 0; i < count; ++i) {
        const side_result unmeasured = {NAN, {true, NAN}};
        trial t = {&rows[i], o->seconds, unmeasured, unmeasured, .peer_name = "none"};
        if (measure(&t) == GEMM_SUCCESS) {
            print_trial(o, &t);
            exit_status = t.ours.error.within_bound ? exit_status : WRONG_RESULT;
        } else {
            fprintf(stderr, "case %d, m = %" PRId64 ": ", i + 1, rows[i].work.m);
            complain();
            exit_status = exit_status == WRONG_RESULT ? WRONG_RESULT : NOT_DONE;
        }
        end_trial(&t);
    }
    return exit_status;
}

int main(int argc, char **argv) {
    if (argc < 2) {
        fputs(usage, stdout);
        return NOT_DONE;
    }
    options o = {.row = default_row(), .seconds = 1};
    if (read_options(argc, argv, &o) != GEMM_SUCCESS) {
        return complain();
    }
    if (o.csv_path == NULL) {
        return run_rows(&o, &o.row, 1);
    }
    bench_row *rows = NULL;
    int count = 0;
    const int exit_status =
        read_csv(o.csv_path, o.row, &rows, &count) == GEMM_SUCCESS ? run_rows(&o, rows, count) : complain();
    free(rows);
    return exit_status;
}
