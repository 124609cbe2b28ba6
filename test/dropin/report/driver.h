/* A library that plays the CUDA driver, with one stream, and a clock that the tests move. It ends the process
 * if it is used in a way that would harm a real program. */
#ifndef CROSSGEMM_TEST_STAND_IN_DRIVER_H
#define CROSSGEMM_TEST_STAND_IN_DRIVER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { SCRATCH_ADDRESS = 1 << 20, MOST_NODES = 8 };

typedef struct {
    double (*clock)(void); /* The time at which the stream's work so far ends. */
    bool is_busy;          /* No event is complete. */
    bool is_capturing, cannot_compile;
    int resets; /* Each one makes a new primary context, and destroys the events. */
    size_t free_bytes;
    /* The rest are the driver's notes. */
    int events, allocations, live_allocations, nodes;
    size_t allocated_bytes, copied_bytes;
} driver_state;

extern driver_state driver;

/* Runs one of the kernel nodes that were captured. */
void run_node(int node);

#endif
