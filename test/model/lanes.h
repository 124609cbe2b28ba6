/* Runs a kernel with one fiber a lane. A wavefront runs from one barrier to the next before another starts,
 * and they take turns in an order that keeps changing, so a missing barrier gives a wrong answer. One block
 * runs after another, except in a cooperative launch, whose blocks take turns at random. */
#ifndef CROSSGEMM_MODEL_LANES_H
#define CROSSGEMM_MODEL_LANES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct {
    unsigned x, y, z;
} model_index;

extern model_index threadIdx, blockIdx, blockDim, gridDim;

typedef struct {
    void (*run)(const void *closure);
    unsigned blocks, layers, threads;
    size_t shared_bytes;
    /* The kernel may then use neither static shared memory nor asynchronous copies. */
    bool is_cooperative;
} model_grid;

void model_run_grid(const model_grid *grid, const void *closure);

/* An instruction that a whole wavefront executes at once. `operands` has an entry for each lane. */
typedef void model_collective(const void *instruction, void *const *operands);

/* For kernels. */
void model_barrier(void);
void model_let_other_blocks_run(void);
void model_meet(model_collective *execute, const void *instruction, void *operands);
uint32_t model_shuffle_xor(uint32_t value, int mask);
uint64_t model_first_lane_value(uint64_t value);

#ifdef __cplusplus
}
#endif

#endif
