#ifndef CROSSGEMM_REPORT_H
#define CROSSGEMM_REPORT_H

#include "call.h"

/* Adds a successful call to the context's totals, and prints its line if CROSSGEMM_LOG asks for it. */
void report_call(gemm_context *ctx, const gemm_product *product, const gemm_problem *problem);

#endif
