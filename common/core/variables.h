/* The one reader of environment variables, for the library and the drop-ins. Letter case and surrounding
 * spaces do not matter. A value that cannot be read gets a warning, and counts as unset. */
#ifndef CROSSGEMM_VARIABLES_H
#define CROSSGEMM_VARIABLES_H

#include <stdbool.h>
#include <stdint.h>

enum { NOT_SET = -1 };

/* These give NOT_SET for text that is blank or unreadable. */
int64_t parse_count(const char *text);
int parse_choice(const char *text, const char *const *choices);

int64_t read_count(const char *name, int64_t otherwise);
/* The choices end with NULL, and the first is the default. */
int read_choice(const char *name, const char *const *choices, const char *expected);
bool read_switch(const char *name);

#endif
