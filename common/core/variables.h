/* The one reader of environment variables, for the library and the drop-ins. Letter case and surrounding
 * spaces do not matter. A value that cannot be read gets a warning, and counts as unset. */
#ifndef CROSSGEMM_VARIABLES_H
#define CROSSGEMM_VARIABLES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { NOT_SET = -1 };

#define REAL_NUMBER_TEXT "a number such as 1e-8 or 0.001, finite and not negative"

/* The locale's own rule would not do: in Turkish, I is not the capital of i. */
static inline int ascii_lower(char letter) {
    return letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter;
}

/* The library and the drop-ins each have their own way to print a warning. */
__attribute__((format(printf, 1, 2))) void print_warning(const char *format, ...);

/* The parse_ functions give NOT_SET for text that is blank or unreadable. */
int64_t parse_count(const char *text);
/* Reads a finite number that is not negative, with a decimal point whatever the locale. */
double parse_real(const char *text);
int parse_choice(const char *text, const char *const *choices);
int parse_switch(const char *text);

int64_t read_count(const char *name, int64_t otherwise);
double read_real(const char *name, double otherwise);
/* The choices are in lower case and end with NULL. The first is the default. */
int read_choice(const char *name, const char *const *choices, const char *expected);
bool read_switch(const char *name);
/* Copies as much as fits, and gives false if the variable is blank. */
bool read_text_setting(const char *name, char *text, size_t size);

#endif
