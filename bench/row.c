#include "row.h"

#include "core/error.h"
#include "core/types.h"
#include "routines.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

const char *const math_names[] = {"default", "native",   "integer",      "fast",
                                  "tf32",    "normwise", "reproducible", NULL};
const char *const rounding_names[] = {"nearest", "zero", "down", "up", NULL};
const char op_letters[] = "NTCR";

typedef enum {
    CALL,
    MATH,
    DATA,
    OPS,
    M,
    N,
    K,
    BATCH,
    BETA,
    PEER,
    RATIO,
    METHOD,
    TILING,
    SLICES,
    ROUNDING,
    OFFSET,
    MEMORY,
    FILL,
    TABLES,
    WORKSPACE_MIB,
    FREE_MIB,
    ONLY,
    PERMUTE,
    SIDE,
    PAD,
    GROUP
} field;
static const char *const field_names[] = {
    "call",   "math",          "data",     "ops",    "m",       "n",        "k",      "batch",  "beta",
    "peer",   "ratio",         "method",   "tiling", "slices",  "rounding", "offset", "memory", "fill",
    "tables", "workspace_mib", "free_mib", "only",   "permute", "side",     "pad",    "group",  NULL};

static int find(const char *const *names, const char *name) {
    for (int i = 0; names[i] != NULL; ++i) {
        if (strcasecmp(names[i], name) == 0) {
            return i;
        }
    }
    return -1;
}

bench_row default_row(void) {
    return (bench_row){.data = &families[0],
                       .op_a = GEMM_NO_TRANS,
                       .op_b = GEMM_NO_TRANS,
                       .batch = 1,
                       .tiling = -1,
                       .workspace_mib = -1,
                       .free_mib = -1};
}

bool is_field(const char *name) {
    return find(field_names, name) >= 0;
}

static gemm_status parse_choice(const char *name, const char *value, const char *const *choices, int *index) {
    *index = find(choices, value);
    char list[448] = "";
    for (int i = 0; *index < 0 && choices[i] != NULL; ++i) {
        snprintf(list + strlen(list), sizeof list - strlen(list), " %s", choices[i]);
    }
    return *index < 0 ? INVALID("%s = \"%s\", must be one of:%s", name, value, list) : GEMM_SUCCESS;
}

gemm_status parse_number(const char *name, const char *value, double *number) {
    char *rest;
    *number = strtod(value, &rest);
    if (rest == value || *rest != '\0' || !isfinite(*number)) {
        return INVALID("%s = \"%s\", must be a plain number such as 4096 or 0.95", name, value);
    }
    return GEMM_SUCCESS;
}

static gemm_status parse_count(const char *name, const char *value, int least, int64_t *count) {
    double number;
    TRY(parse_number(name, value, &number));
    const char *point = strchr(value, '.');
    /* 1.000 may well mean a thousand. */
    if (number < least || number > 0x1p53 || number != floor(number) ||
        (point != NULL && strlen(point) == 4)) {
        return INVALID("%s = \"%s\", must be a whole number from %d, without separators", name, value, least);
    }
    *count = (int64_t)number;
    return GEMM_SUCCESS;
}

static gemm_status parse_ops(bench_row *row, const char *value) {
    const char *a = strlen(value) == 2 ? strchr(op_letters, toupper((unsigned char)value[0])) : NULL;
    const char *b = a != NULL ? strchr(op_letters, toupper((unsigned char)value[1])) : NULL;
    if (b == NULL) {
        return INVALID("ops = \"%s\", must be two of the letters N, T, C and R (conjugate only)", value);
    }
    row->op_a = (gemm_op)(GEMM_NO_TRANS + (a - op_letters));
    row->op_b = (gemm_op)(GEMM_NO_TRANS + (b - op_letters));
    return GEMM_SUCCESS;
}

/* A mode's name may be followed by a colon and a tolerance. */
static gemm_status parse_math(bench_row *row, const char *value) {
    const char *colon = strchr(value, ':');
    char name[64];
    snprintf(name, sizeof name, "%.*s", (int)strcspn(value, ":"), value);
    int index;
    TRY(parse_choice("math", name, math_names, &index));
    row->math = (gemm_math)index;
    row->tolerance = 0;
    row->tolerance_text[0] = '\0';
    if (colon == NULL) {
        return GEMM_SUCCESS;
    }
    if (row->math != GEMM_MATH_NORMWISE && row->math != GEMM_MATH_REPRODUCIBLE) {
        return INVALID("math = \"%s\", but only normwise and reproducible take a tolerance", value);
    }
    const char *number = colon + 1 + strspn(colon + 1, " ");
    if (strlen(number) >= sizeof row->tolerance_text ||
        parse_number("tolerance", number, &row->tolerance) != GEMM_SUCCESS || row->tolerance < 0) {
        return INVALID("math = \"%s\", whose tolerance must be a short number such as 1e-8, 0 or more",
                       value);
    }
    snprintf(row->tolerance_text, sizeof row->tolerance_text, "%s", number);
    return GEMM_SUCCESS;
}

enum { TYPED_CALLS = GEMM_TYPE_BF16 + 1, PRODUCT_CALLS = TYPED_CALLS + 4 * GEMM_ROUTINE_TRSM };

static gemm_type type_of_call(int call) {
    return (gemm_type)(call < TYPED_CALLS ? call : (call - TYPED_CALLS) % 4);
}

static gemm_routine routine_of_call(int call) {
    return (gemm_routine)(call < TYPED_CALLS || call >= PRODUCT_CALLS ? 0 : (call - TYPED_CALLS) / 4 + 1);
}

static gemm_status set_choice(bench_row *row, field which, const char *value) {
    static const char *const peers[] = {"copy", "none", "blas", "cublas", "rocblas", NULL};
    static const char *const fills[] = {"full", "upper", "lower", NULL};
    static const char *const tables[] = {"none", "host", NULL};
    static const char *const timed[] = {"both", "peer", NULL};
    static const char *const sides[] = {"left", "right", NULL};
    static const char *const memories[] = {"device", "host", NULL};
    static const char *const permutations[] = {"none", "all", NULL};
    const char *data_names[FAMILY_COUNT + 1] = {NULL};
    const char *calls[PRODUCT_CALLS + CONVERSION_COUNT + 1] = {NULL};
    const char *methods[METHOD_COUNT + 1] = {"any"};
    for (int call = 0; call < PRODUCT_CALLS; ++call) {
        calls[call] = call_name(type_of_call(call), routine_of_call(call));
    }
    for (int i = 0; i < CONVERSION_COUNT; ++i) {
        calls[PRODUCT_CALLS + i] = conversions[i].name;
    }
    for (int i = 0; i < FAMILY_COUNT; ++i) {
        data_names[i] = families[i].name;
    }
    for (gemm_method method = GEMM_METHOD_CPU; method <= GEMM_METHOD_INTEGER; ++method) {
        methods[method] = method_name(method);
    }
    const char *const *choices[] = {[CALL] = calls,
                                    [DATA] = data_names,
                                    [PEER] = peers,
                                    [METHOD] = methods,
                                    [ROUNDING] = rounding_names,
                                    [MEMORY] = memories,
                                    [FILL] = fills,
                                    [TABLES] = tables,
                                    [ONLY] = timed,
                                    [PERMUTE] = permutations,
                                    [SIDE] = sides};
    int index;
    TRY(parse_choice(field_names[which], value, choices[which], &index));
    if (which == CALL) {
        row->conversion = index >= PRODUCT_CALLS ? &conversions[index - PRODUCT_CALLS] : NULL;
        row->type = index >= PRODUCT_CALLS ? row->type : type_of_call(index);
        row->routine = routine_of_call(index);
    }
    row->rounding = which == ROUNDING ? (gemm_rounding)index : row->rounding;
    row->on_host = which == MEMORY ? index == 1 : row->on_host;
    row->fill = which != FILL ? row->fill : index == 0 ? GEMM_FULL : index == 1 ? GEMM_UPPER : GEMM_LOWER;
    row->tables = which == TABLES ? index == 1 : row->tables;
    row->only_peer = which == ONLY ? index == 1 : row->only_peer;
    row->is_right = which == SIDE ? index == 1 : row->is_right;
    row->permuted = which == PERMUTE ? index == 1 : row->permuted;
    row->data = which == DATA ? &families[index] : row->data;
    row->peer = which != PEER ? row->peer : index == 0 ? PEER_COPY : index == 1 ? PEER_NONE : PEER_BLAS;
    row->method = which == METHOD ? (gemm_method)index : row->method;
    return GEMM_SUCCESS;
}

gemm_status set_field(bench_row *row, const char *name, const char *value) {
    int which;
    TRY(parse_choice("option", name, field_names, &which));
    int64_t *const counts[] = {[M] = &row->m,
                               [N] = &row->n,
                               [K] = &row->k,
                               [BATCH] = &row->batch,
                               [TILING] = &row->tiling,
                               [SLICES] = &row->slices,
                               [OFFSET] = &row->offset,
                               [PAD] = &row->pad,
                               [GROUP] = &row->group,
                               [WORKSPACE_MIB] = &row->workspace_mib,
                               [FREE_MIB] = &row->free_mib};
    switch (which) {
    case MATH:
        return parse_math(row, value);
    case OPS:
        return parse_ops(row, value);
    case M:
    case N:
    case K:
    case BATCH:
    case TILING:
    case SLICES:
    case OFFSET:
    case PAD:
    case GROUP:
    case WORKSPACE_MIB:
    case FREE_MIB:
        return parse_count(field_names[which], value, which <= BATCH || which == SLICES, counts[which]);
    case BETA:
    case RATIO:
        return parse_number(field_names[which], value, which == BETA ? &row->beta : &row->target);
    default:
        return set_choice(row, (field)which, value);
    }
}

double beta_of(const bench_row *row) {
    return row->data->beta_is_one ? 1 : row->beta;
}

static gemm_status check_data(const bench_row *row) {
    if (row->data->beta_is_one && row->beta != 0 && row->beta != 1) {
        return INVALID("data = %s has beta = 1; for beta = %g, take normal data", row->data->name, row->beta);
    }
    const bool one_transposes = op_transposes(row->op_a) != op_transposes(row->op_b);
    if (row->data->b_is_a && (row->m != row->n || (!one_transposes && row->k != row->m))) {
        return INVALID("data = %s makes B the same array as A, which needs m = n, and either k = m or ops "
                       "that transpose just one of them, such as CN",
                       row->data->name);
    }
    return GEMM_SUCCESS;
}

gemm_status check_complete(const bench_row *row) {
    if (row->conversion != NULL && (row->n > 1 || row->k > 1 || row->batch > 1)) {
        return INVALID("%s converts m elements, and takes no n, k or batch", row->conversion->name);
    }
    if (row->conversion == NULL && row->rounding != GEMM_ROUND_NEAREST) {
        return INVALID("rounding applies to conversions, not to %s", product_name(row->type));
    }
    if (row->conversion == NULL && row->pad + row->offset > 0 &&
        (row->data->shape != NULL || row->routine != GEMM_ROUTINE_GEMM || row->on_host)) {
        return INVALID("pad and offset apply to products on the device, of data without a structure");
    }
    if (row->fill != GEMM_FULL && row->routine == GEMM_ROUTINE_GEMM &&
        (row->conversion != NULL || row->m != row->n)) {
        return INVALID("fill applies to products with m = n");
    }
    if (row->on_host && (row->conversion != NULL || row->peer == PEER_COPY)) {
        return INVALID("memory = host applies to products whose peer is blas or none");
    }
    if (row->group > 0 &&
        (row->conversion != NULL || row->routine != GEMM_ROUTINE_GEMM || row->batch > 1 || row->on_host ||
         row->tables || row->fill != GEMM_FULL || row->data->shape != NULL || row->data->b_is_a)) {
        return INVALID("group applies to single, full products on the device, of data without a structure");
    }
    if (row->m == 0 || (row->conversion == NULL && (row->n == 0 || row->k == 0))) {
        return INVALID("%s is missing", row->m == 0 ? "m" : row->n == 0 ? "n" : "k");
    }
    TRY(row->routine != GEMM_ROUTINE_GEMM ? check_routine_row(row) : GEMM_SUCCESS);
    TRY(row->conversion == NULL ? check_data(row) : GEMM_SUCCESS);
    const double elements = ((double)row->m * (double)row->n + (double)(row->m + row->n) * (double)row->k +
                             (double)row->pad * (double)(row->m + row->n + row->k)) *
                            (double)row->batch;
    return elements > 0x1p50 ? INVALID("m, n, k and batch are too large for any memory") : GEMM_SUCCESS;
}
