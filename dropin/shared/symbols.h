/* The definitions that a drop-in hides. */
#ifndef CROSSGEMM_DROPIN_SYMBOLS_H
#define CROSSGEMM_DROPIN_SYMBOLS_H

typedef void any_function(void);

/* Gives the function that a call from `site`, a return address, would have reached without the drop-in, or
 * NULL. That may be another preload's wrapper, but never one that the call has already passed through. The
 * answer is remembered by the address of `name`. */
any_function *find_hidden(const char *name, const void *site);

/* Gives a function of the same library as `neighbour`, or NULL. It is remembered likewise. */
any_function *find_beside(const char *name, any_function *neighbour);

#endif
