#include "fiber.h"

#include "chip.h"

#include <string.h>

#ifndef __x86_64__
#error "The model runs on x86-64 only."
#endif

/* Not a power of two, or every lane's frame would compete for the same cache sets. */
enum { STACK_BYTES = 256 * 1024 + 4096 + 320, SAVED_REGISTERS = 6 };

static _Alignas(16) char stacks[MODEL_MAX_THREADS][STACK_BYTES];

__asm__(".pushsection .text\n"
        ".globl fiber_switch\n"
        ".hidden fiber_switch\n"
        ".type fiber_switch, @function\n"
        "fiber_switch:\n"
        "    push %rbp; push %rbx; push %r12; push %r13; push %r14; push %r15\n"
        "    mov %rsp, (%rdi)\n"
        "    mov (%rsi), %rsp\n"
        "    pop %r15; pop %r14; pop %r13; pop %r12; pop %rbx; pop %rbp\n"
        "    ret\n"
        ".popsection");

fiber fiber_create(unsigned slot, void (*entry)(void)) {
    const struct {
        void *registers[SAVED_REGISTERS];
        void (*resume)(void);
        void *caller;
    } frame = {.resume = entry};
    char *top = stacks[slot] + STACK_BYTES - sizeof frame;
    memcpy(top, &frame, sizeof frame);
    return (fiber){top};
}
