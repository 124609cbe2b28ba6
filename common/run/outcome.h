#ifndef CROSSGEMM_INTEGER_REPORT_H
#define CROSSGEMM_INTEGER_REPORT_H

#include "context.h"

/* Gives ctx->last.plan a place to report to. The parts of one call share it. */
gemm_status prepare_integer_report(gemm_context *ctx);

#endif
