/* Fibers that switch by registers alone: swapcontext's system call would be most of the model's time. */
#ifndef CROSSGEMM_MODEL_FIBER_H
#define CROSSGEMM_MODEL_FIBER_H

typedef struct {
    void *stack_pointer;
} fiber;

/* On the stack numbered `slot`, below MODEL_MAX_THREADS. `entry` must not return. */
fiber fiber_create(unsigned slot, void (*entry)(void));
void fiber_switch(fiber *from, const fiber *to);

#endif
