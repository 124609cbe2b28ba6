/* Running a BLAS call on this process's device. */
#ifndef CROSSGEMM_BLAS_OFFLOAD_H
#define CROSSGEMM_BLAS_OFFLOAD_H

#include "blas.h"

/* False if the product is still to be done. Ends the process if it can be neither finished nor repeated. */
bool offload(const blas_call *call);

/* Which device was used, or why none was. Makes no runtime call. */
void describe_offload(char *text, size_t size);

#endif
