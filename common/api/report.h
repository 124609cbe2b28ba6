#ifndef CROSSGEMM_REPORT_H
#define CROSSGEMM_REPORT_H

#include "call.h"

/* Prints the call's line if CROSSGEMM_LOG asks for it. */
void report_call(gemm_context *ctx, const product_call *call);

#endif
