#ifndef CROSSGEMM_VENDOR_CUDA_CONTEXT_H
#define CROSSGEMM_VENDOR_CUDA_CONTEXT_H

#include <stdbool.h>

/* Whether work on the stream would run in a context of the program's own, or in a green context, which has
 * only some of the multiprocessors. It changes nothing, and opens no context. */
bool is_outside_primary_context(void *stream);

#endif
