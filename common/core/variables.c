#include "variables.h"

#include <fenv.h>
#include <inttypes.h>
#include <locale.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char spaces[] = " \t\r\n";

static const char *after_spaces(const char *text) {
    return text == NULL ? "" : text + strspn(text, spaces);
}

int64_t parse_count(const char *text) {
    text = after_spaces(text);
    char *end;
    const intmax_t number = strtoimax(text, &end, 10);
    if (end == text || *after_spaces(end) != '\0' || number < 0) {
        return NOT_SET;
    }
    /* A larger count is clamped, since it can only mean "no limit". */
    return number < INT32_MAX ? number : INT32_MAX;
}

static double parse_real_in_this_locale(const char *text) {
    char *end;
    const double number = strtod(text, &end);
    return end == text || *after_spaces(end) != '\0' || !isfinite(number) || number < 0 ? NOT_SET : number;
}

double parse_real(const char *text) {
    const locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (plain == (locale_t)0) {
        return NOT_SET;
    }
    /* The program may have a decimal comma, round its own way, or trap an overflow. */
    const locale_t callers_locale = uselocale(plain);
    fenv_t callers_arithmetic;
    fegetenv(&callers_arithmetic);
    fesetenv(FE_DFL_ENV);
    const double number = parse_real_in_this_locale(after_spaces(text));
    fesetenv(&callers_arithmetic);
    uselocale(callers_locale);
    freelocale(plain);
    return number;
}

int parse_choice(const char *text, const char *const *choices) {
    text = after_spaces(text);
    for (int i = 0; choices[i] != NULL; ++i) {
        size_t length = 0;
        while (choices[i][length] != '\0' && choices[i][length] == ascii_lower(text[length])) {
            ++length;
        }
        if (choices[i][length] == '\0' && *after_spaces(text + length) == '\0') {
            return i;
        }
    }
    return NOT_SET;
}

int parse_switch(const char *text) {
    static const char *const off_and_on[] = {"0", "1", "no", "yes", "off", "on", "false", "true", NULL};
    const int choice = parse_choice(text, off_and_on);
    return choice == NOT_SET ? NOT_SET : choice % 2;
}

static void warn_unless_blank(const char *name, const char *expected) {
    if (*after_spaces(getenv(name)) != '\0') {
        print_warning("crossgemm: ignoring %s=\"%s\", which must be %s\n", name, getenv(name), expected);
    }
}

static int64_t or_else(int64_t value, int64_t otherwise, const char *name, const char *expected) {
    if (value == NOT_SET) {
        warn_unless_blank(name, expected);
    }
    return value == NOT_SET ? otherwise : value;
}

int64_t read_count(const char *name, int64_t otherwise) {
    return or_else(parse_count(getenv(name)), otherwise, name, "a whole number, 0 or more");
}

double read_real(const char *name, double otherwise) {
    const double value = parse_real(getenv(name));
    if (value == NOT_SET) {
        warn_unless_blank(name, REAL_NUMBER_TEXT);
    }
    return value == NOT_SET ? otherwise : value;
}

int read_choice(const char *name, const char *const *choices, const char *expected) {
    return (int)or_else(parse_choice(getenv(name), choices), 0, name, expected);
}

bool read_switch(const char *name) {
    return or_else(parse_switch(getenv(name)), 0, name, "0 or 1") == 1;
}

bool read_text_setting(const char *name, char *text, size_t size) {
    const char *value = after_spaces(getenv(name));
    int length = (int)strnlen(value, size);
    while (length > 0 && strchr(spaces, value[length - 1]) != NULL) {
        --length;
    }
    snprintf(text, size, "%.*s", length, value);
    return length > 0;
}
