#include "row.h"

#include "core/error.h"
#include "core/routines.h"
#include "plan/plan.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

static const char *const math_names[] = {"default", "native",   "integer",      "fast",
                                         "tf32",    "normwise", "reproducible", NULL};
const char *const rounding_names[] = {"nearest", "zero", "down", "up", NULL};
const char op_letters[] = "NTCR";

bench_row default_row(void) {
    return (bench_row){default_workload(GEMM_TYPE_COMPLEX_F64), .math_text = "default", .tiling = -1,
                       .workspace_mib = -1, .free_mib = -1};
}

const char *call_name(gemm_type type, gemm_routine routine) {
    static char name[16];
    if (routine == GEMM_ROUTINE_GEMM) {
        return product_name(type);
    }
    snprintf(name, sizeof name, "%c%s", "zcds"[type], routine_name(routine));
    return name;
}

typedef struct reading reading;

typedef struct {
    const char *name;
    gemm_status (*read)(reading *r);
    size_t offset; /* This is where a count, a number or a word's meaning goes in the row. */
    int least;
    const char *const *words; /* These end with NULL. */
    const int *meanings;      /* Without these, a word means its index. */
} field_description;

/* A value that is being read into a member of a row. */
struct reading {
    const field_description *field;
    const char *value;
    bench_row *row;
    void *member;
    char tried[448]; /* A refusal lists the words that the value was compared with. */
};

static bool value_is(reading *r, const char *word) {
    snprintf(r->tried + strlen(r->tried), sizeof r->tried - strlen(r->tried), " %s", word);
    return strcasecmp(r->value, word) == 0;
}

static gemm_status refuse_word(const reading *r) {
    return INVALID("%s = \"%s\", must be one of:%s", r->field->name, r->value, r->tried);
}

static gemm_status read_enum(reading *r) {
    for (int i = 0; r->field->words[i] != NULL; ++i) {
        if (value_is(r, r->field->words[i])) {
            *(int *)r->member = r->field->meanings != NULL ? r->field->meanings[i] : i;
            return GEMM_SUCCESS;
        }
    }
    return refuse_word(r);
}

static gemm_status read_bool(reading *r) {
    *(bool *)r->member = !value_is(r, r->field->words[0]);
    return !*(bool *)r->member || value_is(r, r->field->words[1]) ? GEMM_SUCCESS : refuse_word(r);
}

static gemm_status parse_number(const char *name, const char *value, double *number) {
    char *rest;
    *number = strtod(value, &rest);
    if (rest == value || *rest != '\0' || !isfinite(*number)) {
        return INVALID("%s = \"%s\", must be a plain number such as 4096 or 0.95", name, value);
    }
    return GEMM_SUCCESS;
}

static gemm_status read_number(reading *r) {
    return parse_number(r->field->name, r->value, r->member);
}

static gemm_status read_count(reading *r) {
    double number;
    TRY(parse_number(r->field->name, r->value, &number));
    const char *point = strchr(r->value, '.');
    /* 1.000 may well mean a thousand. */
    if (number < r->field->least || number > 0x1p53 || number != floor(number) ||
        (point != NULL && strlen(point) == 4)) {
        return INVALID("%s = \"%s\", must be a whole number from %d, without separators", r->field->name,
                       r->value, r->field->least);
    }
    *(int64_t *)r->member = (int64_t)number;
    return GEMM_SUCCESS;
}

static gemm_status read_ops(reading *r) {
    const char *a = strlen(r->value) == 2 ? strchr(op_letters, toupper((unsigned char)r->value[0])) : NULL;
    const char *b = a != NULL ? strchr(op_letters, toupper((unsigned char)r->value[1])) : NULL;
    if (b == NULL) {
        return INVALID("ops = \"%s\", must be two of the letters N, T, C and R (conjugate only)", r->value);
    }
    r->row->work.op_a = (gemm_op)(GEMM_NO_TRANS + (a - op_letters));
    r->row->work.op_b = (gemm_op)(GEMM_NO_TRANS + (b - op_letters));
    return GEMM_SUCCESS;
}

/* A mode's name may be followed by a colon and a tolerance. */
static gemm_status read_math(reading *r) {
    bench_row *row = r->row;
    char mode[64];
    snprintf(mode, sizeof mode, "%.*s", (int)strcspn(r->value, ":"), r->value);
    TRY(read_enum(&(reading){r->field, mode, row, r->member, ""}));
    const char *colon = strchr(r->value, ':');
    const char *number = colon != NULL ? colon + 1 + strspn(colon + 1, " ") : "";
    const int length = snprintf(row->math_text, sizeof row->math_text, "%s%s%s", math_names[row->math],
                                colon != NULL ? ":" : "", number);
    row->tolerance = 0;
    if (colon != NULL && row->math != GEMM_MATH_NORMWISE && row->math != GEMM_MATH_REPRODUCIBLE) {
        return INVALID("math = \"%s\", but only normwise and reproducible take a tolerance", r->value);
    }
    if (colon != NULL &&
        (length >= (int)sizeof row->math_text ||
         parse_number("tolerance", number, &row->tolerance) != GEMM_SUCCESS || row->tolerance < 0)) {
        return INVALID("math = \"%s\", whose tolerance must be a short number such as 1e-8, 0 or more",
                       r->value);
    }
    return GEMM_SUCCESS;
}

/* A refusal lists each routine once, with a question mark for its type's letter. */
static bool names_routine(reading *r, gemm_routine routine) {
    snprintf(r->tried + strlen(r->tried), sizeof r->tried - strlen(r->tried), " ?%s", routine_name(routine));
    workload *work = &r->row->work;
    for (work->type = 0; work->type <= GEMM_TYPE_F32; ++work->type) {
        if (strcasecmp(r->value, call_name(work->type, routine)) == 0) {
            return true;
        }
    }
    return false;
}

static gemm_status read_call(reading *r) {
    workload *work = &r->row->work;
    r->row->conversion = NULL;
    work->routine = GEMM_ROUTINE_GEMM;
    for (work->type = 0; work->type <= GEMM_TYPE_BF16; ++work->type) {
        if (value_is(r, product_name(work->type))) {
            return GEMM_SUCCESS;
        }
    }
    for (work->routine = 0; is_routine(work->routine); ++work->routine) {
        if (work->routine != GEMM_ROUTINE_GEMM && names_routine(r, work->routine)) {
            return GEMM_SUCCESS;
        }
    }
    work->routine = GEMM_ROUTINE_GEMM;
    for (int i = 0; i < CONVERSION_COUNT; ++i) {
        if (value_is(r, conversions[i].name)) {
            r->row->conversion = &conversions[i];
            return GEMM_SUCCESS;
        }
    }
    return refuse_word(r);
}

static gemm_status read_data(reading *r) {
    for (const data_family *family = families; family->name != NULL; ++family) {
        if (value_is(r, family->name)) {
            r->row->work.data = family;
            return GEMM_SUCCESS;
        }
    }
    return refuse_word(r);
}

static gemm_status read_method(reading *r) {
    for (gemm_method method = GEMM_METHOD_NONE; method <= GEMM_METHOD_INTEGER; ++method) {
        if (value_is(r, method == GEMM_METHOD_NONE ? "any" : method_name(method))) {
            r->row->method = method;
            return GEMM_SUCCESS;
        }
    }
    return refuse_word(r);
}

#define INTO(member) .offset = offsetof(bench_row, member)
#define WORDS(...) .words = ((const char *const[]){__VA_ARGS__, NULL})
#define MEANING(...) .meanings = ((const int[]){__VA_ARGS__})

static const field_description fields[] = {
    {"call", .read = read_call},
    {"math", read_math, INTO(math), .words = math_names},
    {"data", .read = read_data},
    {"ops", .read = read_ops},
    {"method", .read = read_method},
    {"m", read_count, INTO(work.m), .least = 1},
    {"n", read_count, INTO(work.n), .least = 1},
    {"k", read_count, INTO(work.k), .least = 1},
    {"batch", read_count, INTO(work.batch), .least = 1},
    {"slices", read_count, INTO(slices), .least = 1},
    {"tiling", read_count, INTO(tiling)},
    {"group", read_count, INTO(group)},
    {"offset", read_count, INTO(work.offset)},
    {"pad", read_count, INTO(work.pad)},
    {"workspace_mib", read_count, INTO(workspace_mib)},
    {"free_mib", read_count, INTO(free_mib)},
    {"beta", read_number, INTO(work.beta)},
    {"ratio", read_number, INTO(ratio)},
    {"permute", read_bool, INTO(work.permuted), WORDS("none", "all")},
    {"side", read_bool, INTO(work.is_right), WORDS("left", "right")},
    {"memory", read_bool, INTO(on_host), WORDS("device", "host")},
    {"tables", read_bool, INTO(tables), WORDS("none", "host")},
    {"prepare", read_bool, INTO(prepares_a), WORDS("none", "a")},
    {"only", read_bool, INTO(only_peer), WORDS("both", "peer")},
    {"rounding", read_enum, INTO(rounding), .words = rounding_names},
    {"fill", read_enum, INTO(work.fill), WORDS("full", "upper", "lower"),
     MEANING(GEMM_FULL, GEMM_UPPER, GEMM_LOWER)},
    {"peer", read_enum, INTO(peer), WORDS("copy", "none", "blas", "cublas", "rocblas", "cusolver"),
     MEANING(PEER_COPY, PEER_NONE, PEER_BLAS, PEER_BLAS, PEER_BLAS, PEER_BLAS)},
};
_Static_assert(sizeof fields / sizeof *fields == FIELD_COUNT, "FIELD_COUNT must count the fields.");

const char *field_name(int field) {
    return fields[field].name;
}

int find_field(const char *name) {
    int field = FIELD_COUNT - 1;
    while (field >= 0 && strcasecmp(fields[field].name, name) != 0) {
        --field;
    }
    return field;
}

gemm_status set_field(bench_row *row, int field, const char *value) {
    return fields[field].read(&(reading){&fields[field], value, row, (char *)row + fields[field].offset, ""});
}

#define REFUSE_IF(condition, ...) TRY((condition) ? INVALID(__VA_ARGS__) : GEMM_SUCCESS)

static gemm_status check_linear_system_row(const bench_row *row, const char *name) {
    const workload *w = &row->work;
    const bool solves = takes_factors(w->routine);
    REFUSE_IF(w->k != (solves ? w->m : w->n), "%s needs k = %c", name, solves ? 'm' : 'n');
    REFUSE_IF(w->is_right || row->prepares_a, "%s takes no side and no prepared operand", name);
    REFUSE_IF(w->op_a != GEMM_NO_TRANS && w->routine != GEMM_ROUTINE_GETRS, "%s takes no op", name);
    REFUSE_IF(w->fill != GEMM_FULL && !has_uplo(w->routine), "%s takes no fill", name);
    REFUSE_IF(row->math > GEMM_MATH_INTEGER, "%s is checked only in the modes default, native and integer",
              name);
    return GEMM_SUCCESS;
}

static gemm_status check_product_row(const bench_row *row) {
    const workload *w = &row->work;
    const char *name = call_name(w->type, w->routine);
    const bool is_plain = w->routine == GEMM_ROUTINE_GEMM;
    const bool has_structure = w->data->shape != NULL;
    const gemm_product sized = with_all_sizes(call_of(w));
    REFUSE_IF(describe_routine(w->routine)->products == 0,
              "%s multiplies nothing, so it cannot be timed here", name);
    REFUSE_IF(w->n == 0 || w->k == 0, "%s is missing", w->n == 0 ? "n" : "k");
    TRY(is_from_lapack(w->routine) ? check_linear_system_row(row, name) : GEMM_SUCCESS);
    REFUSE_IF(row->rounding != GEMM_ROUND_NEAREST, "rounding applies to conversions, not to %s", name);
    REFUSE_IF(w->pad + w->offset > 0 && (has_structure || !is_plain || row->on_host),
              "pad and offset apply to products on the device, of data without a structure");
    REFUSE_IF(sized.fill != GEMM_FULL && w->m != w->n, "fill applies to products with m = n");
    REFUSE_IF(row->on_host && row->peer == PEER_COPY,
              "memory = host applies to products whose peer is blas or none");
    REFUSE_IF(row->group > 0 && (!is_plain || w->batch > 1 || row->on_host || row->tables ||
                                 w->fill != GEMM_FULL || has_structure || w->data->b_is_a),
              "group applies to single, full products on the device, of data without a structure");
    REFUSE_IF(!describe_routine(w->routine)->has_batch && (w->batch > 1 || row->tables),
              "%s takes no batch or tables", name);
    REFUSE_IF(!is_plain && (row->on_host || w->permuted || w->data->b_is_a),
              "%s takes no host memory, permutation or gram data", name);
    REFUSE_IF(describe_routine(w->routine)->beta == NO_SCALAR && beta_of(w) != 0, "%s has no beta", name);
    REFUSE_IF(w->m != sized.m, "%s needs m = n", name);
    REFUSE_IF(w->k != sized.k, "%s needs k = m on the left, and k = n on the right", name);
    REFUSE_IF(w->beta != 0 && w->beta != beta_of(w),
              "data = %s has beta = 1; for beta = %g, take normal data", w->data->name, w->beta);
    REFUSE_IF(
        w->data->b_is_a &&
            (w->m != w->n || (op_transposes(w->op_a) == op_transposes(w->op_b) && w->k != w->m)),
        "data = %s makes B the same array as A, which needs m = n, and either k = m or ops that transpose "
        "just one of them, such as CN",
        w->data->name);
    const double elements = (double)w->m * (double)w->n + (double)(w->m + w->n) * (double)w->k +
                            (double)w->pad * (double)(w->m + w->n + w->k);
    REFUSE_IF(elements * (double)w->batch > 0x1p50, "m, n, k and batch are too large for any memory");
    return GEMM_SUCCESS;
}

gemm_status check_row(const bench_row *row) {
    const workload *w = &row->work;
    REFUSE_IF(w->m == 0, "m is missing");
    REFUSE_IF(row->prepares_a && (row->conversion != NULL || row->on_host || row->group > 0),
              "prepare applies to a product or a routine on the device, outside a group");
    if (row->conversion == NULL) {
        return check_product_row(row);
    }
    REFUSE_IF(w->n > 1 || w->k > 1 || w->batch > 1, "%s converts m elements, and takes no n, k or batch",
              row->conversion->name);
    REFUSE_IF(w->fill != GEMM_FULL || row->on_host || row->group > 0,
              "fill, group and memory = host apply only to products");
    return GEMM_SUCCESS;
}
