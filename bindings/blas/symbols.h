/* Functions of the process's other libraries. */
#ifndef CROSSGEMM_BLAS_SYMBOLS_H
#define CROSSGEMM_BLAS_SYMBOLS_H

typedef void any_function(void);

/* The definition that the drop-in hides, or NULL. It is also found in a library that was opened with
 * RTLD_LOCAL, as an interpreter opens its modules. */
any_function *find_elsewhere(const char *name);

#endif
