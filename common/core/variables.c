#include "variables.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static const char spaces[] = " \t\r\n";

static const char *after_spaces(const char *text) {
    return text == NULL ? "" : text + strspn(text, spaces);
}

int64_t parse_count(const char *text) {
    text = after_spaces(text);
    char *end;
    const intmax_t number = strtoimax(text, &end, 10);
    /* Anything larger means the same: no bound. */
    return end == text || *after_spaces(end) != '\0' || number < 0 ? NOT_SET
           : number < INT32_MAX                                    ? number
                                                                   : INT32_MAX;
}

int parse_choice(const char *text, const char *const *choices) {
    text = after_spaces(text);
    for (int i = 0; choices[i] != NULL; ++i) {
        const size_t length = strlen(choices[i]);
        if (strncasecmp(choices[i], text, length) == 0 && *after_spaces(text + length) == '\0') {
            return i;
        }
    }
    return NOT_SET;
}

static int64_t or_else(int64_t value, int64_t otherwise, const char *name, const char *expected) {
    if (value == NOT_SET && *after_spaces(getenv(name)) != '\0') {
        fprintf(stderr, "crossgemm: ignoring %s=\"%s\", which must be %s\n", name, getenv(name), expected);
    }
    return value == NOT_SET ? otherwise : value;
}

int64_t read_count(const char *name, int64_t otherwise) {
    return or_else(parse_count(getenv(name)), otherwise, name, "a whole number, 0 or more");
}

int read_choice(const char *name, const char *const *choices, const char *expected) {
    return (int)or_else(parse_choice(getenv(name), choices), 0, name, expected);
}

bool read_switch(const char *name) {
    static const char *const off_and_on[] = {"0", "1", "no", "yes", "off", "on", "false", "true", NULL};
    return read_choice(name, off_and_on, "0 or 1") % 2 == 1;
}
