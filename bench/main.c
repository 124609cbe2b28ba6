/* crossgemm-bench: options, and the table of results. */
#include "core/error.h"
#include "core/routines.h"
#include "core/types.h"
#include "measure.h"
#include "routines.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

static const char usage[] =
    "crossgemm-bench [OPTION VALUE]... M N K\n"
    "crossgemm-bench [OPTION VALUE]... --call CONVERSION M\n"
    "crossgemm-bench [OPTION VALUE]... --csv FILE\n"
    "\n"
    "Options that are also CSV columns, beside m, n and k (the first value is the default):\n"
    "  --call     complex_f64 complex_f32 real_f64 real_f32 f16_f32 bf16_f32\n"
    "             or a routine by its BLAS name, such as zherk or dtrsm, with the first of the ops\n"
    "             or a conversion: f32_to_half (also from f64 i16 u16 i32 u32 i64 u64),\n"
    "             f32_to_bf16 f64_to_bf16 half_to_f32 bf16_to_f32\n"
    "  --math     default native integer fast tf32 normwise reproducible\n"
    "             the last two may have a tolerance, as in normwise:1e-8\n"
    "  --data     normal lognormal2 inner-scaled small-rotation near-identity checkerboard\n"
    "             triangular small-imag decaying sparse sparse-right tridiagonal banded\n"
    "             update (beta = 1) gram (B is the same array as A)\n"
    "  --permute  none all (the rows of op(A), the columns of op(B), and k, each in a random order)\n"
    "  --ops      NN, or any two of N T C R (conjugate only)\n"
    "  --fill     full upper lower (a product's peer always computes all of C; a routine's default is "
    "lower)\n"
    "  --side     left right, for a routine with a square factor, whose order is k\n"
    "  --batch    1\n"
    "  --group    0, or a count of products in one call, each size log-uniform from 8 to the one given\n"
    "  --beta     0\n"
    "  --memory   device host (pageable; the peer is cublasXt at its best block size)\n"
    "  --tables   none host (the batch is given as tables of pointers, in host memory)\n"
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

typedef struct {
    bench_row row;
    const char *csv_path;
    bool csv_output;
    double seconds;
} options;

static gemm_status set_option(options *o, const char *name, const char *value) {
    if (value == NULL) {
        return INVALID("--%s needs a value", name);
    }
    if (strcasecmp(name, "csv") == 0) {
        o->csv_path = value;
        return GEMM_SUCCESS;
    }
    if (strcasecmp(name, "output") == 0) {
        o->csv_output = strcasecmp(value, "csv") == 0;
        return o->csv_output || strcasecmp(value, "table") == 0
                   ? GEMM_SUCCESS
                   : INVALID("output = \"%s\", must be table or csv", value);
    }
    if (strcasecmp(name, "seconds") == 0) {
        TRY(parse_number("seconds", value, &o->seconds));
        return o->seconds >= 0 ? GEMM_SUCCESS : INVALID("seconds = %s, must not be negative", value);
    }
    return is_field(name) ? set_field(&o->row, name, value)
                          : INVALID("--%s is not an option; --help lists them", name);
}

static gemm_status parse_options(char **arguments, options *o) {
    static const char *const sizes[] = {"m", "n", "k"};
    int sizes_given = 0;
    while (*arguments != NULL) {
        char *word = *arguments++;
        char *equals = strchr(word, '=');
        if (strncmp(word, "--", 2) != 0) {
            TRY(sizes_given < 3 ? set_field(&o->row, sizes[sizes_given++], word)
                                : INVALID("\"%s\" follows M N K", word));
        } else if (equals != NULL) {
            *equals = '\0';
            TRY(set_option(o, word + 2, equals + 1));
        } else {
            TRY(set_option(o, word + 2, *arguments++));
        }
    }
    return o->csv_path != NULL ? GEMM_SUCCESS : check_complete(&o->row);
}

static void print_cell(const options *o, int width, const char *text) {
    printf(o->csv_output ? "%*s," : "%*s ", o->csv_output ? 0 : width, text);
}

static const char *blank(const options *o) {
    return o->csv_output ? "" : "-";
}

static void print_number(const options *o, int width, int decimals, double number) {
    char text[64];
    snprintf(text, sizeof text, "%.*f", decimals, number);
    print_cell(o, width, !isnan(number) ? text : blank(o));
}

/* Under a normwise bound, a small entry's error can be any number of u S. */
static void print_error(const options *o, int width, double error) {
    char text[64];
    snprintf(text, sizeof text, error < 1e5 ? "%.2f" : "%.1e", error);
    print_cell(o, width, !isnan(error) ? text : blank(o));
}

static void print_header(const options *o) {
    static const struct {
        const char *name;
        int width;
    } columns[] = {{"call", -11}, {"math", -17},  {"data", -14},   {"ops", -3},        {"m", 8},
                   {"n", 7},      {"k", 7},       {"batch", 7},    {"time_us", 10},    {"tflops", 6},
                   {"error", 8},  {"peer", -6},   {"peer_us", 10}, {"peer_error", 10}, {"speedup", 7},
                   {"ratio", 5},  {"ran_as", -20}};
    for (size_t i = 0; i < sizeof columns / sizeof *columns; ++i) {
        print_cell(o, columns[i].width, columns[i].name);
    }
    puts("result");
}

static void print_row(const options *o, const bench_row *row, const measurement *result) {
    const char ops[] = {op_letters[row->op_a - GEMM_NO_TRANS], op_letters[row->op_b - GEMM_NO_TRANS], '\0'};
    const bench_row plain = plain_row(row);
    const double flops = (type_parts(row->type) == 2 ? 8 : 2) *
                         (double)filled_count(plain.fill, row->m, row->n) * (double)plain.k *
                         (double)row->batch * (has_triangular_factor(row->routine) ? 0.5 : 1);
    const double speedup = result->peer.seconds / result->ours.seconds;
    const bool product = row->conversion == NULL;
    char math[64];
    snprintf(math, sizeof math, "%s%s%s", math_names[row->math], row->tolerance_text[0] != '\0' ? ":" : "",
             row->tolerance_text);
    print_cell(o, -11, product ? call_name(row->type, row->routine) : row->conversion->name);
    print_cell(o, -17, product ? math : blank(o));
    print_cell(o, -14, product ? row->data->name : blank(o));
    print_cell(o, -3, product ? ops : blank(o));
    print_number(o, 8, 0, (double)row->m);
    print_number(o, 7, 0, product ? (double)row->n : NAN);
    print_number(o, 7, 0, product ? (double)row->k : NAN);
    print_number(o, 7, 0, product ? (double)row->batch : NAN);
    print_number(o, 10, 1, 1e6 * result->ours.seconds);
    print_number(o, 6, 1, product && row->group == 0 ? 1e-12 * flops / result->ours.seconds : NAN);
    print_error(o, 8, result->ours.error);
    print_cell(o, -6, result->peer_name);
    print_number(o, 10, 1, 1e6 * result->peer.seconds);
    print_error(o, 10, result->peer.error);
    print_number(o, 7, 3, speedup);
    print_number(o, 5, 2, row->target > 0 ? row->target : NAN);
    print_cell(o, -20, result->method);
    puts(row->only_peer ? "unchecked" : !result->right ? "WRONG" : speedup < row->target ? "short" : "ok");
    fflush(stdout);
}

static int complain(void) {
    fprintf(stderr, "crossgemm-bench: %s\n", gemm_last_error());
    return 2;
}

static int run_rows(const options *o, const bench_row *rows, int count) {
    const char *device;
    if (gemm_device_description(-1, &device) != GEMM_SUCCESS) {
        return complain();
    }
    printf("# %s, crossgemm %s\n", device, gemm_version());
    print_header(o);
    int exit_status = EXIT_SUCCESS;
    for (int i = 0; i < count; ++i) {
        measurement result;
        if ((rows[i].conversion != NULL ? measure_conversion
             : rows[i].group > 0        ? measure_group
                                        : measure_product)(&rows[i], o->seconds, &result) == GEMM_SUCCESS) {
            print_row(o, &rows[i], &result);
            exit_status = result.right ? exit_status : 1;
        } else {
            fprintf(stderr, "case %d, m = %" PRId64 ": ", i + 1, rows[i].m);
            const int failed = complain();
            exit_status = exit_status == EXIT_SUCCESS ? failed : exit_status;
        }
    }
    return exit_status;
}

int main(int argc, char **argv) {
    if (argc < 2 || strcmp(argv[1], "--help") == 0 || strcmp(argv[1], "-h") == 0) {
        fputs(usage, stdout);
        return argc < 2 ? 2 : EXIT_SUCCESS;
    }
    options o = {.row = default_row(), .seconds = 1};
    if (parse_options(argv + 1, &o) != GEMM_SUCCESS) {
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
