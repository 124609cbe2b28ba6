/* Writing to standard error without harm. If a program closes descriptor 2, the next file or
 * socket that it opens gets that number, and our text must not end up there. */
#ifndef CROSSGEMM_DROPIN_STANDARD_ERROR_H
#define CROSSGEMM_DROPIN_STANDARD_ERROR_H

#include <stdbool.h>

enum { FILE_IDENTITY_BYTES = 48 };

/* Names the file that standard error is now, in a word that is the same in every process. It gives false if
 * standard error is closed. */
bool identify_standard_error(char identity[FILE_IDENTITY_BYTES]);

/* The text is dropped unless standard error is the file that the process started with, a terminal or a pipe.
 * It is one write, so that the texts of several processes do not mix. */
void write_to_standard_error(const char *text);

#endif
