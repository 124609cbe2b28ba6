#ifndef CROSSGEMM_LOG_H
#define CROSSGEMM_LOG_H

#include <crossgemm.h>

/* Prints the line of the context's last call, if CROSSGEMM_LOG asks for it. */
void log_call(gemm_context *ctx, const gemm_product *product, bool outcome_is_due);
void log_group(gemm_context *ctx, int64_t count, bool outcome_is_due);

#endif
