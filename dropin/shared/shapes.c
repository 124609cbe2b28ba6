/* The record's table of shapes. */
#include "services.h"

#include <math.h>

enum {
    /* Tiny calls come in many shapes, and must leave room for those that take time. */
    MOST_SMALL_SHAPES = MOST_SHAPES / 4,
    /* The last places are for sums over the shapes that found none. */
    MOST_DISTINCT_SHAPES = MOST_SHAPES - (SOLVER_ROUTINE + 1) - MOST_SHAPES / 16,
    SLOTS = 4 * MOST_SHAPES
};

/* A hash table of the shapes' indices plus one, which the record's lock guards. */
static uint16_t slots[SLOTS];

static uint16_t *slot_of(const process_record *record, const call_shape *shape) {
    uint64_t words[sizeof *shape / sizeof(uint64_t)];
    memcpy(words, shape, sizeof words);
    uint64_t hash = 0;
    for (size_t i = 0; i < sizeof words / sizeof *words; ++i) {
        hash = (hash + words[i]) * 0x9E3779B97F4A7C15U;
        hash ^= hash >> 32;
    }
    while (slots[hash % SLOTS] != 0 &&
           memcmp(&record->shapes[slots[hash % SLOTS] - 1].shape, shape, sizeof *shape) != 0) {
        ++hash;
    }
    return &slots[hash % SLOTS];
}

/* Gives NULL if the shape is new, and the table has `most` shapes already. */
static shape_record *find_or_add(process_record *record, const call_shape *shape, int most) {
    uint16_t *slot = slot_of(record, shape);
    if (*slot == 0 && record->shape_count < most) {
        record->shapes[record->shape_count].shape = *shape;
        *slot = (uint16_t)++record->shape_count;
    }
    return *slot != 0 ? &record->shapes[*slot - 1] : NULL;
}

static shape_record *find_in(process_record *record, const call_shape *shape) {
    /* A forked child starts a record of its own. */
    if (record->shape_count == 0) {
        memset(slots, 0, sizeof slots);
    }
    record->latest_time = read_clock();
    const double terms = (double)shape->m * (double)shape->n * (double)shape->k * (double)shape->batch;
    const bool is_small =
        shape->verdict == TOO_SMALL || (shape->verdict == TAKEN && terms <= TINY_MULTIPLY_ADDS);
    shape_record *times = find_or_add(record, shape, is_small ? MOST_SMALL_SHAPES : MOST_DISTINCT_SHAPES);
    if (times != NULL) {
        return times;
    }
    const call_shape others = {"other shapes", .type = NOT_SET, .verdict = shape->verdict,
                               .solver = shape->solver};
    /* If there is no room even for these, their time stays with the solver routine that made the calls. */
    return find_or_add(record, &others, MOST_SHAPES - (shape->solver != NOT_SET ? SOLVER_ROUTINE + 1 : 0));
}

shape_record *dropin_find_shape(const call_shape *shape) {
    process_record *record = open_record();
    shape_record *times = record != NULL ? find_in(record, shape) : NULL;
    close_record();
    return times;
}

static char *add_op(char *letter, gemm_op op) {
    if (op >= GEMM_NO_TRANS && op <= GEMM_CONJ) {
        *letter++ = "NTCR"[op - GEMM_NO_TRANS];
    }
    return letter;
}

static void spell_options(const gemm_product *x, char *letter) {
    if (x->side != 0) {
        *letter++ = x->side == GEMM_LEFT ? 'L' : 'R';
    }
    if ((x->uplo | x->fill) != GEMM_FULL) {
        *letter++ = (x->uplo | x->fill) == GEMM_LOWER ? 'L' : 'U';
    }
    add_op(add_op(letter, x->op_a), x->op_b);
}

shape_record *dropin_find_product(const char *routine, route_verdict verdict, const gemm_product *x,
                                  const shape_record *solver) {
    call_shape shape = {.m = x->m,
                        .n = x->n,
                        .k = x->k,
                        .batch = x->batch,
                        .type = (int16_t)x->type,
                        .verdict = (int16_t)verdict};
    strncpy(shape.routine, routine, sizeof shape.routine - 1);
    spell_options(x, shape.options);
    process_record *record = open_record();
    shape.solver = solver != NULL ? (int32_t)(solver - record->shapes) : NOT_SET;
    shape_record *times = record != NULL ? find_in(record, &shape) : NULL;
    close_record();
    return times;
}

void add_time(shape_record *times, double seconds) {
    open_record();
    ++times->timed_calls;
    times->seconds += seconds;
    times->longest_seconds = fmax(times->longest_seconds, seconds);
    close_record();
}

shape_record **dropin_current_solver(void) {
    static _Thread_local shape_record *solver;
    return &solver;
}
