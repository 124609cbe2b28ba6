/* The report as a file. docs/drop-in.md lists its fields. */
#include "../../common/core/variables.h"
#include "summary.h"

/* Gives the length of the UTF-8 character that the text starts with, or 0 if it is not valid. */
static int character_length(const unsigned char *text) {
    static const uint32_t least_code[] = {0, 0, 0x80, 0x800, 0x10000};
    if (*text < 0x80) {
        return 1;
    }
    const int length = 2 + (*text >= 0xE0) + (*text >= 0xF0);
    uint32_t code = *text & (0x7FU >> length);
    for (int i = 1; i < length; ++i) {
        if ((text[i] & 0xC0) != 0x80) {
            return 0;
        }
        code = code << 6 | (text[i] & 0x3FU);
    }
    const bool is_character =
        code >= least_code[length] && code <= 0x10FFFF && (code < 0xD800 || code > 0xDFFF);
    return *text >= 0xC0 && *text < 0xF8 && is_character ? length : 0;
}

/* A program's name may have any bytes in it. */
static void write_text(FILE *to, const char *key, const char *text) {
    fprintf(to, "\"%s\": \"", key);
    for (const unsigned char *next = (const unsigned char *)text; *next != '\0';) {
        const int length = character_length(next);
        if (length == 0 || *next < ' ' || *next == '"' || *next == '\\') {
            fprintf(to, "\\u%04x", length == 0 ? 0xFFFDU : *next);
            ++next;
        } else {
            fwrite(next, 1, (size_t)length, to);
            next += length;
        }
    }
    fputc('"', to);
}

static void write_shape(FILE *to, const shape_summary *sum, const process_record *record) {
    static const char *const bases[] = {[VENDOR_ESTIMATED] = "model",
                                        [VENDOR_FROM_SIMILAR_SHAPE] = "similar shape",
                                        [VENDOR_MEASURED] = "trial"};
    const call_shape *x = sum->shape;
    fprintf(to, "{\"routine\": \"%s\"", x->routine);
    if (x->type != NOT_SET) {
        fprintf(
            to,
            ", \"type\": \"%s\", \"options\": \"%s\", \"m\": %lld, \"n\": %lld, \"k\": %lld, \"batch\": %lld",
            product_name((gemm_type)x->type), x->options, (long long)x->m, (long long)x->n, (long long)x->k,
            (long long)x->batch);
    }
    fprintf(to, ", \"outcome\": \"%s\", \"calls\": %lld, \"seconds\": %.9g",
            x->verdict == SOLVER_ROUTINE ? "solver" : verdict_text((route_verdict)x->verdict),
            (long long)sum->calls, sum->seconds);
    if (x->solver != NOT_SET) {
        fprintf(to, ", \"inside\": \"%s\"", record->shapes[x->solver].shape.routine);
    }
    if (sum->basis != VENDOR_UNKNOWN) {
        fprintf(to, ", \"estimated_vendor_seconds\": %.9g, \"estimated_from\": \"%s\"", sum->vendor_seconds,
                bases[sum->basis]);
    }
    fputc('}', to);
}

static void write_routine(FILE *to, const routine_record *routine) {
    fprintf(to,
            "{\"routine\": \"%s\", \"tiles\": %lld, \"native_tiles\": %lld, \"unreproducible_calls\": %llu, ",
            routine->name, routine->tiles + 0, routine->native_tiles + 0, routine->unreproducible_calls + 0);
    fputs("\"outcomes\": [", to);
    const char *separator = "";
    for (route_verdict verdict = TAKEN; verdict < VERDICTS; ++verdict) {
        const call_tally *sum = &routine->by_verdict[verdict];
        if (sum->calls > 0) {
            fprintf(to, "%s{\"outcome\": \"%s\", \"calls\": %llu, \"operations\": %.17g}", separator,
                    verdict_text(verdict), sum->calls + 0, sum->operations + 0);
            separator = ", ";
        }
    }
    fputs("]}", to);
}

static void write_totals(FILE *to, const summary *sums) {
    fprintf(to,
            " \"seconds\": %.9g, \"taken_seconds\": %.9g, \"passed_on_seconds\": %.9g, \"solver_seconds\": "
            "%.9g,\n"
            " \"elapsed_seconds\": %.9g, \"trial_seconds\": %.9g,\n"
            " \"extrapolated_calls\": %lld, \"omitted_calls\": %lld, \"omitted_captured_calls\": %lld,\n",
            sums->seconds, sums->taken_seconds, sums->passed_on_seconds, sums->solver_seconds,
            sums->elapsed_seconds, sums->trial_seconds, (long long)sums->extrapolated_calls,
            (long long)sums->omitted_calls, (long long)sums->omitted_captured_calls);
    if (sums->has_saving || sums->taken_seconds == 0) {
        fprintf(to, " \"estimated_saved_seconds\": %.9g,\n", sums->saved_seconds);
    } else {
        fputs(" \"estimated_saved_seconds\": null,\n", to);
    }
}

void format_as_json(FILE *to, const summary *sums) {
    const process_record *record = sums->record;
    fprintf(to, "{\"format\": 1, \"process\": %ld, ", record->process + 0);
    write_text(to, "program", record->program);
    fputs(", ", to);
    write_text(to, "device", record->device);
    fputs(",\n", to);
    write_totals(to, sums);
    fputs(" \"advice\": \"", to);
    if (sums->shape_count > 0) {
        advise(to, sums);
    }
    fputs("\",\n \"shapes\": [", to);
    for (int i = 0; i < sums->shape_count; ++i) {
        fputs(i == 0 ? "\n  " : ",\n  ", to);
        write_shape(to, &sums->shapes[i], record);
    }
    fputs("],\n \"routines\": [", to);
    for (int i = 0; i < record->routine_count; ++i) {
        fputs(i == 0 ? "\n  " : ",\n  ", to);
        write_routine(to, &record->routines[i]);
    }
    fputs("]}\n", to);
}
