/* Steps that end the launcher if they fail. */
#ifndef CROSSGEMM_RUN_FAIL_H
#define CROSSGEMM_RUN_FAIL_H

/* These are the statuses of env, which leaves the lower ones to the program. */
enum { LAUNCHER_FAILED = 125, CANNOT_EXECUTE = 126, NOT_FOUND = 127 };

__attribute__((format(printf, 2, 3))) _Noreturn void fail(int status, const char *format, ...);

/* The launcher soon becomes the program, so it never frees these texts. */
__attribute__((format(printf, 1, 2))) char *text_of(const char *format, ...);
void set(const char *variable, const char *value);

#endif
