#define _GNU_SOURCE // NOLINT: for asprintf
#include "record.h"

#include "../../common/core/variables.h"
#include "standard_error.h"
#include "summary.h"

#include <errno.h>
#include <fenv.h>
#include <locale.h>
#include <stdlib.h>

static const char *const verdict_texts[VERDICTS] = {
    [TAKEN] = "taken",
    [TOO_SMALL] = "too small or thin",
    [NO_CLEAR_GAIN] = "no clear gain was predicted",
    [NO_TIMINGS] = "this GPU has not been timed, and its published peaks promise no wide gain",
    [PEDANTIC] = "the caller asked for pedantic arithmetic",
    [EMULATED] = "the caller asked for the vendor's own emulation",
    [NOT_SERVED] = "a type or an option that crossgemm does not serve",
    [BAD_ARGUMENTS] = "arguments that crossgemm refuses",
    [SHARE_OF_DEVICE] = "the caller had its own context, or only some of the multiprocessors",
    [SIZE_QUERY] = "only a query for a size",
    [DIRECTED_ROUNDING] = "the rounding mode was not to nearest",
    [HOST_MEMORY] = "an array was not in this device's memory",
    [MEMORY_SHORT] = "too little memory was free",
    [CAPTURED] = "the cap left no room for a graph's workspace",
    [NO_DEVICE] = "no device could be used",
    [FAILED] = "the device or its runtime failed"};

const char *verdict_text(route_verdict verdict) {
    return verdict_texts[verdict];
}

/* The program may have a decimal comma, and may trap floating-point exceptions. */
static void format_record(FILE *to, const process_record *record, void (*format)(FILE *, const summary *)) {
    summary *sums = malloc(sizeof *sums);
    const locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (plain != (locale_t)0) {
        fenv_t environment;
        feholdexcept(&environment);
        const locale_t programs = uselocale(plain);
        if (sums != NULL) {
            summarise(record, sums);
            format(to, sums);
        }
        uselocale(programs);
        fesetenv(&environment);
        freelocale(plain);
    }
    free(sums);
}

void print_record(process_record *record) {
    char *text;
    size_t length;
    FILE *buffer = atomic_exchange(&record->is_printed, true) ? NULL : open_memstream(&text, &length);
    if (buffer != NULL) {
        format_record(buffer, record, format_as_text);
        fclose(buffer);
        write_to_standard_error(text);
        free(text);
    }
}

/* No file is ever replaced. Processes on two nodes may have the same ID, as has a process after exec. */
static FILE *create_file(const process_record *record) {
    const char *path = record->file;
    const char *extension = strrchr(path, '.');
    const size_t stem =
        extension != NULL && strcmp(extension, ".json") == 0 ? (size_t)(extension - path) : strlen(path);
    const char *dot = path[stem - 1] == '/' ? "" : ".";
    for (int copy = 1;; ++copy) {
        char number[16] = "";
        if (copy > 1) {
            snprintf(number, sizeof number, "-%d", copy);
        }
        char *name;
        if (asprintf(&name, "%.*s%s%ld%s.json", (int)stem, path, dot, record->process + 0, number) < 0) {
            return NULL;
        }
        FILE *file = fopen(name, "wxe");
        free(name);
        if (file != NULL || errno != EEXIST) {
            return file;
        }
    }
}

void write_record(process_record *record) {
    if (atomic_exchange(&record->is_written, true)) {
        return;
    }
    FILE *file = create_file(record);
    if (file != NULL) {
        format_record(file, record, format_as_json);
    }
    if (file == NULL || fclose(file) != 0) {
        print_warning("crossgemm: cannot write the report to %s: %s\n", record->file, strerror(errno));
    }
}
