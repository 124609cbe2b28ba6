/* The threads that carry one call's transfers, piece by piece, through a bounce buffer each. One core cannot
 * copy as fast as the link. They end with the call, so that a fork or an exit never meets them. */
#ifndef CROSSGEMM_COPY_THREADS_H
#define CROSSGEMM_COPY_THREADS_H

#include "transfer.h"

enum { MOST_TRANSFERS = 4 };

typedef struct copy_threads copy_threads;

/* Sized for moving `bytes` in all, to and from the current device. The caller is one of the threads. */
gemm_status copy_threads_create(int device, double bytes, copy_threads **created);
/* Returns when the transfers are complete. After a failure, each piece of a download has either reached the
 * host's array whole or left it as it was. */
gemm_status copy_threads_transfer(copy_threads *copiers, const transfer *transfers, int count);
void copy_threads_destroy(copy_threads *copiers);

#endif
