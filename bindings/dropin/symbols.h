/* The definitions that a drop-in hides. */
#ifndef CROSSGEMM_DROPIN_SYMBOLS_H
#define CROSSGEMM_DROPIN_SYMBOLS_H

typedef void any_function(void);

/* The loader prefers a global definition to one in a library that was opened with RTLD_LOCAL, as an
 * interpreter opens its modules. But a versioned name matches only in the library that the caller was linked
 * to. */
typedef enum { UNVERSIONED, VERSIONED } symbol_kind;

/* Gives the function that a call from `site`, a return address, would have reached without the drop-in, or
 * NULL. The answer is remembered by the address of `name`. */
any_function *find_hidden(const char *name, symbol_kind kind, const void *site);

/* Gives a function of the same library as `neighbour`, or NULL. It is remembered likewise. */
any_function *find_beside(const char *name, any_function *neighbour);

#endif
