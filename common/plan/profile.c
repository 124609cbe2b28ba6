#include "profile.h"

#include "core/error.h"
#include "core/variables.h"
#include "plan.h"

#include <errno.h>
#include <stdlib.h>

enum { FORMAT = 1, MOST_BYTES = 64 << 10, CARD_BYTES = 160 };

static const char spaces[] = " \t";
static const char byte_order_mark[] = "\xEF\xBB\xBF";

/* The memory's size is left out, since drivers report it differently. */
static void name_card(const gemm_device *device, char card[CARD_BYTES]) {
    const char *details = strstr(device->description, " (");
    const size_t length = details != NULL ? (size_t)(details - device->description) : CARD_BYTES;
    snprintf(card, CARD_BYTES, "%.*s, %d units, code for %d", length < 100 ? (int)length : 100,
             device->description, device->compute_units, device->arch);
}

void print_profile(FILE *file, const gemm_device *device) {
    char card[CARD_BYTES];
    name_card(device, card);
    fprintf(file, "# A crossgemm tuning profile\nformat = %d\ncard = %s\nlibrary = %d.%d.%d\n\n", FORMAT,
            card, GEMM_VERSION_MAJOR, GEMM_VERSION_MINOR, GEMM_VERSION_PATCH);
    for (gemm_method method = GEMM_METHOD_TILED; method <= GEMM_METHOD_INTEGER; ++method) {
        if (is_barred(device, method)) {
            fprintf(file, "never = %s\n", method_name(method));
        }
    }
    for (int i = 0; i < parameter_count(device); ++i) {
        const parameter x = get_parameter(device, i);
        if (x.name[0] != '\0') {
            fprintf(file, "%s = %.4g\n", x.name, x.value);
        }
    }
    fputs("end\n", file);
}

/* The parts of a profile come in this order. */
typedef enum { AT_FORMAT, AT_CARD, AT_LIBRARY, AT_NUMBERS, AT_END } profile_part;

typedef struct {
    tunable_device *tunable;
    profile_part part;
    bool is_given[MOST_PARAMETERS];
    /* The names of the first unknown parameters, and how many more did not fit. */
    char skipped[160];
    int more_skipped;
} profile_reader;

static char *trimmed(char *text) {
    text += strspn(text, spaces);
    for (char *end = text + strlen(text); end > text && strchr(spaces, end[-1]) != NULL;) {
        *--end = '\0';
    }
    return text;
}

static bool has_same_letters(const char *x, const char *y) {
    for (;; ++x, ++y) {
        x += strspn(x, spaces);
        y += strspn(y, spaces);
        if (*x == '\0' || ascii_lower(*x) != ascii_lower(*y)) {
            return *x == '\0' && *y == '\0';
        }
    }
}

static gemm_status read_header(profile_reader *reader, const char *name, const char *value) {
    static const char *const names[] = {"format", "card", "library"};
    const profile_part part = reader->part;
    char card[CARD_BYTES];
    name_card(&reader->tunable->device, card);
    if (!has_same_letters(name, names[part]) || *value == '\0') {
        return INVALID("\"%s = ...\" must come here", names[part]);
    }
    if (part == AT_FORMAT && parse_count(value) != FORMAT) {
        return parse_count(value) > FORMAT
                   ? FAIL(GEMM_NOT_SUPPORTED,
                          "format %.20s needs a newer crossgemm; this one reads format %d", value, FORMAT)
                   : INVALID("format = \"%.20s\", must be %d", value, FORMAT);
    }
    ++reader->part;
    return part != AT_CARD || has_same_letters(value, card)
               ? GEMM_SUCCESS
               : INVALID("it is for another card, \"%.120s\"; this is \"%s\"", value, card);
}

static gemm_status bar_method(gemm_device *device, const char *name) {
    if (has_same_letters(name, method_name(GEMM_METHOD_TILED))) {
        return FAIL(GEMM_NOT_SUPPORTED, "the tiled method gave a wrong result, and no other can replace it");
    }
    for (gemm_method method = GEMM_METHOD_DIRECT; method <= GEMM_METHOD_INTEGER; ++method) {
        if (has_same_letters(name, method_name(method))) {
            device->barred_methods |= 1U << method;
            return GEMM_SUCCESS;
        }
    }
    return INVALID("never = \"%.40s\", must be direct, 3m, warpgroup or integer", name);
}

/* A later release may write parameters that this one lacks, so an unknown name with a number is skipped. An
 * unknown name without a number is more likely a misspelt "never", which must not be ignored. */
static gemm_status skip_number(profile_reader *reader, const char *name, const char *text) {
    if (*name == '\0' || parse_real(text + (*text == '-')) == NOT_SET) {
        return INVALID("\"%.60s\" is not one of the planner's numbers", name);
    }
    const size_t length = strlen(reader->skipped);
    if (length + 64 < sizeof reader->skipped) {
        snprintf(reader->skipped + length, sizeof reader->skipped - length, "%s%.60s", length > 0 ? ", " : "",
                 name);
    } else {
        ++reader->more_skipped;
    }
    return GEMM_SUCCESS;
}

static gemm_status read_number(profile_reader *reader, const char *name, const char *text) {
    const gemm_device *device = &reader->tunable->device;
    for (int i = 0; i < parameter_count(device) && *name != '\0'; ++i) {
        const parameter x = get_parameter(device, i);
        if (has_same_letters(name, x.name)) {
            const double value = parse_real(text);
            if (value < x.least || value > x.most) {
                return INVALID("%s = \"%.40s\", must be a number from %g to %g", x.name, text, x.least,
                               x.most);
            }
            if (reader->is_given[i]) {
                return INVALID("%s is given twice", x.name);
            }
            reader->is_given[i] = true;
            set_parameter(reader->tunable, i, value);
            return GEMM_SUCCESS;
        }
    }
    return skip_number(reader, name, text);
}

static gemm_status read_line(profile_reader *reader, char *line) {
    line[strcspn(line, "#")] = '\0';
    if (*trimmed(line) == '\0') {
        return GEMM_SUCCESS;
    }
    char *value = line + strcspn(line, "=");
    if (*value == '=') {
        *value++ = '\0';
    }
    const char *name = trimmed(line);
    value = trimmed(value);
    if (reader->part != AT_NUMBERS) {
        return reader->part == AT_END ? INVALID("nothing may follow \"end\"")
                                      : read_header(reader, name, value);
    }
    if (has_same_letters(name, "end") && *value == '\0') {
        reader->part = AT_END;
        return GEMM_SUCCESS;
    }
    return has_same_letters(name, "never") ? bar_method(&reader->tunable->device, value)
                                           : read_number(reader, name, value);
}

/* `end` points to a NUL. After a failure, `line` is the number of the line at fault. */
static gemm_status read_lines(char *text, const char *end, profile_reader *reader, int *line) {
    text += strncmp(text, byte_order_mark, 3) == 0 ? 3 : 0;
    while (text < end) {
        ++*line;
        char *stop = text + strcspn(text, "\r\n");
        if (*stop == '\0' && stop < end) {
            return INVALID("it holds a NUL byte, so it is not plain text");
        }
        char *next = stop + (stop[0] == '\r' && stop[1] == '\n' ? 2 : 1);
        *stop = '\0';
        TRY(read_line(reader, text));
        text = stop < end ? next : stop;
    }
    return reader->part == AT_END ? GEMM_SUCCESS : INVALID("it is cut short: the last line must be \"end\"");
}

static gemm_status read_text(const char *path, char *text, size_t *length) {
    FILE *file = fopen(path, "rb");
    if (file == NULL) {
        return INVALID("the profile \"%s\" cannot be opened: %s", path, strerror(errno));
    }
    *length = fread(text, 1, MOST_BYTES + 1, file);
    gemm_status status = GEMM_SUCCESS;
    if (ferror(file)) {
        status = INVALID("the profile \"%s\" cannot be read: %s", path, strerror(errno));
    } else if (*length > MOST_BYTES) {
        status = INVALID("the profile \"%s\" is too large: over %d KiB", path, MOST_BYTES >> 10);
    } else if (*length == 0 || (*length == 3 && memcmp(text, byte_order_mark, 3) == 0)) {
        status = INVALID("the profile \"%s\" is empty", path);
    }
    fclose(file);
    return status;
}

static gemm_status read_file(const char *path, profile_reader *reader) {
    char *text = calloc(MOST_BYTES + 1, 1);
    size_t length = 0;
    int line = 0;
    gemm_status status = text != NULL ? read_text(path, text, &length)
                                      : FAIL(GEMM_OUT_OF_MEMORY, "no host memory for a profile");
    status = status == GEMM_SUCCESS ? read_lines(text, text + length, reader, &line) : status;
    free(text);
    if (status != GEMM_SUCCESS && line > 0) {
        prefix_last_error("the profile \"%s\", line %d", path, line);
    }
    return status;
}

gemm_status read_profile(const char *path, tunable_device *tunable) {
    /* The tuner has timed the integer path, so the planner may trust its predictions on any vendor. */
    tunable->device.is_timed = true;
    profile_reader reader = {.tunable = tunable};
    TRY(read_file(path, &reader));
    if (reader.skipped[0] != '\0') {
        char more[32] = "";
        if (reader.more_skipped > 0) {
            snprintf(more, sizeof more, " and %d more", reader.more_skipped);
        }
        char *description = tunable->device.description;
        const size_t length = strlen(description);
        snprintf(description + length, sizeof tunable->device.description - length,
                 " (skipped in the profile, as unknown: %s%s)", reader.skipped, more);
    }
    return GEMM_SUCCESS;
}

bool starts_as_profile(const char *path) {
    tunable_device no_card = {0};
    profile_reader reader = {.tunable = &no_card};
    (void)read_file(path, &reader);
    return reader.part > AT_CARD;
}
