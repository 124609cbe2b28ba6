#include "lanes.h"

#include "banks.h"
#include "chip.h"
#include "fault.h"
#include "fiber.h"
#include "shared.h"

model_index threadIdx, blockIdx, blockDim, gridDim;

typedef enum { READY, MEETING, AT_BARRIER, POLLING, FINISHED } lane_state;

typedef struct {
    fiber self;
    lane_state state;
    model_collective *execute;
    const void *instruction;
    void *operands;
} model_lane;

/* The resident blocks share these out, and `lanes` are those of the block that runs. */
static model_lane all_lanes[MODEL_MAX_THREADS];
static model_lane *lanes;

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

void model_let_other_blocks_run(void) {
    if (!running->is_cooperative) {
        model_fault("a block waits for another outside a cooperative launch");
    }
    yield(running->is_cooperative ? POLLING : FINISHED);
}

void model_meet(model_collective *execute, const void *instruction, void *operands) {
    lanes[threadIdx.x].execute = execute;
    lanes[threadIdx.x].instruction = instruction;
    lanes[threadIdx.x].operands = operands;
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

static void broadcast(const void *instruction, void *const *operands) {
    for (int lane = 1; lane < MODEL_LANES; ++lane) {
        *(uint64_t *)operands[lane] = *(const uint64_t *)operands[0];
    }
}

uint64_t model_first_lane_value(uint64_t value) {
    model_meet(broadcast, NULL, &value);
    return value;
}

/* Executes the instruction that a wavefront's lanes wait at, if there is one. */
static bool hold_meeting(unsigned first, unsigned count) {
    unsigned meeting = 0;
    unsigned agreeing = 0;
    void *operands[MODEL_LANES];
    for (unsigned i = first; i < first + count; ++i) {
        if (lanes[i].state == MEETING) {
            lanes[i].state = READY;
            operands[i - first] = lanes[i].operands;
            ++meeting;
            agreeing +=
                lanes[i].execute == lanes[first].execute && lanes[i].instruction == lanes[first].instruction;
        }
    }
    if (agreeing == MODEL_LANES) {
        lanes[first].execute(lanes[first].instruction, operands);
    } else if (meeting > 0) {
        model_fault("only %u lanes reached an instruction that needs all %d", agreeing, MODEL_LANES);
    }
    return meeting > 0;
}

/* Makes the lanes that are in this state ready, and returns whether there were any. */
static bool wake(lane_state state, unsigned first, unsigned count) {
    bool found = false;
    for (unsigned i = first; i < first + count; ++i) {
        if (lanes[i].state == state) {
            lanes[i].state = READY;
            found = true;
        }
    }
    return found;
}

/* Runs the lanes to a barrier or their end. Returns false if some stopped earlier, to poll other blocks. */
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
        if (running->is_cooperative && wake(POLLING, first, count)) {
            return false;
        }
    } while (hold_meeting(first, count));
    return true;
}

/* The same on every run of a program, so that a failure repeats. */
static unsigned random_below(unsigned limit) {
    static uint64_t state;
    state = state * 6364136223846793005U + 1442695040888963407U;
    return (unsigned)((state >> 32) * limit >> 32);
}

static void shuffled(unsigned *order, unsigned count) {
    for (unsigned i = 0; i < count; ++i) {
        const unsigned other = random_below(i + 1);
        order[i] = order[other];
        order[other] = i;
    }
}

/* Returns the block's dynamic shared memory. */
static void *begin_block(unsigned first_lane) {
    for (unsigned i = first_lane; i < first_lane + blockDim.x; ++i) {
        all_lanes[i].self = fiber_create(i, lane_main);
        all_lanes[i].state = READY;
    }
    return shared_begin_block(running->shared_bytes);
}

/* Runs a block as far as its next barrier. Returns READY if it got there, and else POLLING or FINISHED. */
static lane_state advance_block(unsigned first_lane, void *shared) {
    lanes = all_lanes + first_lane;
    shared_resume_block(shared);
    const unsigned wavefronts = (blockDim.x + MODEL_LANES - 1) / MODEL_LANES;
    unsigned order[MODEL_MAX_THREADS / MODEL_LANES] = {0};
    shuffled(order, wavefronts);
    bool all_arrived = true;
    for (unsigned i = 0; i < wavefronts; ++i) {
        all_arrived = run_wavefront(order[i] * MODEL_LANES, random_below(2) == 0) && all_arrived;
    }
    if (!all_arrived) {
        return POLLING;
    }
    return wake(AT_BARRIER, 0, blockDim.x) ? READY : FINISHED;
}

static void run_block(void) {
    void *shared = begin_block(0);
    while (advance_block(0, shared) != FINISHED) {
    }
    shared_end_block(shared);
}

/* A block keeps its turn for a while, so that it often gets as far ahead of the others as it can. */
static void run_blocks_together(void) {
    enum { MOST_FRUITLESS_POLLS = 10000 };
    void *shared[MODEL_UNITS] = {NULL};
    bool is_finished[MODEL_UNITS] = {false};
    for (unsigned block = 0; block < gridDim.x; ++block) {
        shared[block] = begin_block(block * blockDim.x);
    }
    blockIdx = (model_index){random_below(gridDim.x), 0, 0};
    for (unsigned unfinished = gridDim.x, polls = 0; unfinished > 0;) {
        if (!is_finished[blockIdx.x]) {
            const lane_state state = advance_block(blockIdx.x * blockDim.x, shared[blockIdx.x]);
            is_finished[blockIdx.x] = state == FINISHED;
            unfinished -= state == FINISHED;
            polls = state == POLLING ? polls + 1 : 0;
        }
        if (polls == MOST_FRUITLESS_POLLS) {
            model_fault("the blocks of a cooperative launch wait for one another for ever");
            break;
        }
        blockIdx.x = random_below(8) == 0 ? random_below(gridDim.x) : blockIdx.x;
    }
    for (unsigned block = 0; block < gridDim.x; ++block) {
        shared_end_block(shared[block]);
    }
}

void model_run_grid(const model_grid *grid, const void *closure) {
    running = grid;
    running_closure = closure;
    gridDim = (model_index){grid->blocks, grid->layers, 1};
    blockDim = (model_index){grid->threads, 1, 1};
    if (grid->is_cooperative) {
        run_blocks_together();
        return;
    }
    unsigned order[MODEL_MAX_BLOCKS] = {0};
    shuffled(order, grid->blocks);
    for (unsigned i = 0; i < grid->blocks * grid->layers; ++i) {
        blockIdx.x = order[i / grid->layers];
        blockIdx.y = grid->layers - 1 - i % grid->layers;
        run_block();
    }
}
