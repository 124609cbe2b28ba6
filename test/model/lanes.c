#include "lanes.h"

#include "banks.h"
#include "chip.h"
#include "fault.h"
#include "fiber.h"
#include "shared.h"

model_index threadIdx, blockIdx, blockDim, gridDim;

typedef enum { READY, MEETING, AT_BARRIER, FINISHED } lane_state;

static struct {
    fiber self;
    lane_state state;
    model_collective *execute;
    const void *instruction;
} lanes[MODEL_MAX_THREADS];
static void *lane_operands[MODEL_MAX_THREADS];

static const model_grid *running;
static const void *running_closure;
static fiber scheduler;
/* The lanes still to run in this pass. Each switches straight to the next. */
static unsigned queue[MODEL_LANES], queued;

static const fiber *next_fiber(void) {
    if (queued == 0) {
        return &scheduler;
    }
    threadIdx.x = queue[--queued];
    return &lanes[threadIdx.x].self;
}

static void yield(lane_state state) {
    fiber *self = &lanes[threadIdx.x].self;
    lanes[threadIdx.x].state = state;
    fiber_switch(self, next_fiber());
}

static void lane_main(void) {
    running->run(running_closure);
    yield(FINISHED);
}

void model_barrier(void) {
    yield(AT_BARRIER);
}

void model_meet(model_collective *execute, const void *instruction, void *operands) {
    lanes[threadIdx.x].execute = execute;
    lanes[threadIdx.x].instruction = instruction;
    lane_operands[threadIdx.x] = operands;
    yield(MEETING);
}

typedef struct {
    uint32_t given, taken;
    int mask;
} shuffle_operands;

static void shuffle(const void *instruction, void *const *operands) {
    for (int lane = 0; lane < MODEL_LANES; ++lane) {
        shuffle_operands *own = operands[lane];
        own->taken = ((const shuffle_operands *)operands[(lane ^ own->mask) & (MODEL_LANES - 1)])->given;
    }
}

uint32_t model_shuffle_xor(uint32_t value, int mask) {
    shuffle_operands operands = {.given = value, .mask = mask};
    model_meet(shuffle, NULL, &operands);
    return operands.taken;
}

/* Executes the instruction that a wavefront's lanes wait at, if there is one. */
static bool hold_meeting(unsigned first, unsigned count) {
    unsigned meeting = 0;
    unsigned agreeing = 0;
    for (unsigned i = first; i < first + count; ++i) {
        if (lanes[i].state == MEETING) {
            lanes[i].state = READY;
            ++meeting;
            agreeing +=
                lanes[i].execute == lanes[first].execute && lanes[i].instruction == lanes[first].instruction;
        }
    }
    if (agreeing == MODEL_LANES) {
        lanes[first].execute(lanes[first].instruction, lane_operands + first);
    } else if (meeting > 0) {
        model_fault("only %u lanes reached an instruction that needs all %d", agreeing, MODEL_LANES);
    }
    return meeting > 0;
}

/* Returns whether any lane stopped at a barrier. */
static bool run_wavefront(unsigned first, bool ascending) {
    const unsigned count = blockDim.x - first < MODEL_LANES ? blockDim.x - first : MODEL_LANES;
    do {
        for (unsigned i = 0; i < count; ++i) {
            const unsigned lane = first + (ascending ? count - 1 - i : i);
            if (lanes[lane].state == READY) {
                queue[queued++] = lane;
            }
        }
        if (queued > 0) {
            fiber_switch(&scheduler, next_fiber());
        }
        banks_settle();
    } while (hold_meeting(first, count));

    bool waiting = false;
    for (unsigned i = first; i < first + count; ++i) {
        if (lanes[i].state == AT_BARRIER) {
            lanes[i].state = READY;
            waiting = true;
        }
    }
    return waiting;
}

/* The same on every run of a program, so that a failure repeats. */
static unsigned random_below(unsigned limit) {
    static uint64_t state;
    state = state * 6364136223846793005U + 1442695040888963407U;
    return (unsigned)(state >> 33) % limit;
}

static void shuffled(unsigned *order, unsigned count) {
    for (unsigned i = 0; i < count; ++i) {
        const unsigned other = random_below(i + 1);
        order[i] = order[other];
        order[other] = i;
    }
}

static void run_block(void) {
    shared_begin_block(running->shared_bytes);
    for (unsigned i = 0; i < blockDim.x; ++i) {
        lanes[i].self = fiber_create(i, lane_main);
        lanes[i].state = READY;
    }
    const unsigned wavefronts = (blockDim.x + MODEL_LANES - 1) / MODEL_LANES;
    for (bool unfinished = true; unfinished;) {
        unsigned order[MODEL_MAX_THREADS / MODEL_LANES] = {0};
        shuffled(order, wavefronts);
        unfinished = false;
        for (unsigned i = 0; i < wavefronts; ++i) {
            unfinished = run_wavefront(order[i] * MODEL_LANES, random_below(2) == 0) || unfinished;
        }
    }
    shared_end_block();
}

void model_run_grid(const model_grid *grid, const void *closure) {
    running = grid;
    running_closure = closure;
    gridDim = (model_index){grid->blocks, grid->layers, 1};
    blockDim = (model_index){grid->threads, 1, 1};
    unsigned order[MODEL_MAX_BLOCKS] = {0};
    shuffled(order, grid->blocks);
    for (unsigned i = 0; i < grid->blocks * grid->layers; ++i) {
        blockIdx.x = order[i / grid->layers];
        blockIdx.y = grid->layers - 1 - i % grid->layers;
        run_block();
    }
}
