/* The threads that copy one call's arrays, piece by piece, each through its own bounce buffer. One core
 * cannot copy as fast as the link. The threads end with the call, so none is alive at a fork or an exit. */
#ifndef CROSSGEMM_COPY_THREADS_H
#define CROSSGEMM_COPY_THREADS_H

#include "transfer.h"

enum { MOST_TRANSFERS = 4 };

typedef struct copy_threads copy_threads;

/* Starts enough threads to move `bytes` in all, to and from the current device. The caller is one of them. */
gemm_status copy_threads_create(int device, double bytes, copy_threads **created);
/* Returns when the transfers are complete. After a failure, each piece of a download has either reached the
 * host's array whole or left it as it was. */
gemm_status copy_threads_transfer(copy_threads *copiers, const transfer *transfers, int count);
void copy_threads_destroy(copy_threads *copiers);

#endif
