/* Moving chunks between the caller's arrays and packed copies on the device. */
#ifndef CROSSGEMM_TRANSFER_H
#define CROSSGEMM_TRANSFER_H

#include "core/view.h"
#include "operands.h"

/* The bytes a second that pass between host arrays and the device, in both directions together. */
#define LINK_RATE 40e9

typedef enum { UPLOAD, DOWNLOAD, DOWNLOAD_ADDING_F32, DOWNLOAD_ADDING_F64 } transfer_kind;

/* A transfer moves `matrices` matrices, each of `lines` lines of `line_bytes`. On the host, lines are `pitch`
 * bytes apart and matrices `stride`. With a fill, the host's other triangle is neither read nor written. */
typedef struct {
    transfer_kind kind;
    gemm_fill fill;
    char *host, *device;
    int64_t line_bytes, lines, matrices;
    int64_t pitch, stride;
    const void *const *table; /* If not NULL, this replaces `host` and `stride`. */
} transfer;

/* These describe the upload of a matrix, or of one of a problem's arrays. The caller sets `device`. */
transfer view_transfer(matrix_view view);
transfer operand_transfer(const gemm_problem *p, int operand);

static inline int64_t transfer_bytes(const transfer *t) {
    return t->line_bytes * t->lines * t->matrices;
}

/* Enqueues an upload or a plain download as the runtime's own copies. */
gemm_status transfer_directly(const transfer *t, void *stream);
/* Does the host's half of a transfer: `piece` holds the packed copy's `bytes` from `offset` on. */
void transfer_piece(const transfer *t, int64_t offset, int64_t bytes, void *piece);

#endif
