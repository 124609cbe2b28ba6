/* Reaching programs that fetch a function from its library's handle, which bypasses every preload.
 *
 * The drop-in wraps dlsym. If a lookup in a handle finds a name that we serve, the program gets an *entry* in
 * its place: a few instructions that lead to our function, and tell it what the lookup found. Each function
 * that is fetched has its own entry, so a call goes on to the very library that was asked.
 *
 * glibc resolves RTLD_NEXT and RTLD_DEFAULT from the return address. So every other lookup reaches the next
 * dlsym by a jump, which only assembly can promise. */
#define _GNU_SOURCE // NOLINT: for RTLD_NEXT
#include "forward.h"

#include <dlfcn.h>
#include <stdatomic.h>

#if defined(__x86_64__) || defined(__aarch64__)

/* This is enough for every name in several versions of a library. Later lookups get the real function. */
#define ENTRIES 1024
#define ENTRY_BYTES 16

typedef struct {
    _Atomic(const served_name *) served; /* This is set last, so it is NULL until the entry is ready. */
    fetched_function fetched;
} entry_state;

static entry_state entries[ENTRIES];
static atomic_int entries_claimed;

/* The assembly at the end defines the first of these, and the linker the other two. */
#pragma GCC visibility push(hidden)
extern const char entry_code[ENTRIES][ENTRY_BYTES];
extern const served_name __start_served_names[], __stop_served_names[]; // NOLINT: the linker's names

/* The assembly calls one of these, and then jumps to the result with the caller's arguments. */
dlsym_function *destination_of_lookup(void *handle, const char *name);
any_function *destination_of_entry(void *first_argument, void *second_argument, int entry);
#pragma GCC visibility pop

/* Gives the dlsym that the program would have reached without us, which may be another preload's. */
RUNS_BEFORE_SANITIZERS static dlsym_function *next_dlsym(void) {
    static _Atomic(void *) found;
    if (found == NULL) {
        found = loader_dlsym()(RTLD_NEXT, "dlsym");
    }
    return found != NULL ? __extension__(dlsym_function *) found : loader_dlsym();
}

/* It does without strcmp, since a wrapper of that may be the very one that is calling dlsym. */
RUNS_BEFORE_SANITIZERS static const served_name *find_served(const char *name) {
    for (const served_name *served = __start_served_names; served != __stop_served_names; ++served) {
        for (size_t i = 0; served->name[i] == name[i]; ++i) {
            if (name[i] == '\0') {
                return served;
            }
        }
    }
    return NULL;
}

/* Gives NULL if all are in use. An entry holds only addresses, and does not keep the library loaded. */
static const void *entry_for(const served_name *served, fetched_function fetched) {
    for (int i = 0; i < ENTRIES && i < entries_claimed; ++i) {
        if (entries[i].served == served && entries[i].fetched.next == fetched.next &&
            entries[i].fetched.definition == fetched.definition) {
            return entry_code[i];
        }
    }
    const int fresh = entries_claimed < ENTRIES ? entries_claimed++ : ENTRIES;
    if (fresh >= ENTRIES) {
        return NULL;
    }
    entries[fresh].fetched = fetched;
    entries[fresh].served = served;
    return entry_code[fresh];
}

/* The program's own lookup is the last call of the loader here, so that dlerror speaks of it alone. */
static void *look_up_served_name(void *handle, const char *name) {
    void *definition = loader_dlsym()(handle, name);
    void *next = next_dlsym()(handle, name);
    if (definition == NULL || next == NULL || is_in_a_drop_in(definition) || is_in_a_drop_in(next)) {
        return next;
    }
    const void *entry =
        entry_for(find_served(name), (fetched_function){__extension__(any_function *) next,
                                                        __extension__(any_function *) definition});
    return entry != NULL ? (void *)entry : next;
}

RUNS_BEFORE_SANITIZERS __attribute__((used)) dlsym_function *destination_of_lookup(void *handle,
                                                                                   const char *name) {
    const bool is_ours = handle != RTLD_DEFAULT && handle != RTLD_NEXT && find_served(name) != NULL;
    return is_ours ? look_up_served_name : next_dlsym();
}

__attribute__((used)) any_function *destination_of_entry(void *first_argument, void *second_argument,
                                                         int entry) {
    entered_through = &entries[entry].fetched;
    const served_name *served = entries[entry].served;
    return served->function;
}

#define TEXT_OF(number) #number
#define TEXT(number) TEXT_OF(number)

/* Each architecture has three pieces. The first two put a function of those above in a scratch register, and
 * an entry also its number. The third calls that function with the argument registers saved, and jumps. */
// clang-format off
#ifdef __x86_64__
#define START_LOOKUP                                                                                         \
    "endbr64\n"                                                                                              \
    "lea destination_of_lookup(%rip), %r10\n"
#define START_ENTRY                                                                                          \
    "endbr64\n"                                                                                              \
    "mov $.Lentry, %r11d\n"                                                                                  \
    "jmp .Lenter\n"
#define ENTER                                                                                                \
    "lea destination_of_entry(%rip), %r10\n"                                                                 \
    "jmp .Lchoose\n"
#define CHOOSE_AND_JUMP                                                                                      \
    ".irp name, rdi, rsi, rdx, rcx, r8, r9\n push %\\name\n .cfi_adjust_cfa_offset 8\n .endr\n"              \
    "sub $136, %rsp\n .cfi_adjust_cfa_offset 136\n"                                                          \
    ".irp i, 0, 1, 2, 3, 4, 5, 6, 7\n movups %xmm\\i, 16*\\i(%rsp)\n .endr\n"                                \
    "mov %r11d, %edx\n"                                                                                      \
    "call *%r10\n"                                                                                           \
    ".irp i, 0, 1, 2, 3, 4, 5, 6, 7\n movups 16*\\i(%rsp), %xmm\\i\n .endr\n"                                \
    "add $136, %rsp\n .cfi_adjust_cfa_offset -136\n"                                                         \
    ".irp name, r9, r8, rcx, rdx, rsi, rdi\n pop %\\name\n .cfi_adjust_cfa_offset -8\n .endr\n"              \
    "jmp *%rax\n"
#else
/* "hint 34" is BTI C, which older assemblers do not know by name. */
#define START_LOOKUP                                                                                         \
    "hint 34\n"                                                                                              \
    "adr x16, destination_of_lookup\n"
#define START_ENTRY                                                                                          \
    "hint 34\n"                                                                                              \
    "mov w17, .Lentry\n"                                                                                     \
    "b .Lenter\n"
#define ENTER                                                                                                \
    "adr x16, destination_of_entry\n"                                                                        \
    "b .Lchoose\n"
#define MOVE_REGISTERS(pair)                                                                                 \
    pair " x0, x1, [sp, 0]\n"   pair " x2, x3, [sp, 16]\n"  pair " x4, x5, [sp, 32]\n"                       \
    pair " x6, x7, [sp, 48]\n"  pair " x8, x30, [sp, 64]\n" pair " q0, q1, [sp, 80]\n"                       \
    pair " q2, q3, [sp, 112]\n" pair " q4, q5, [sp, 144]\n" pair " q6, q7, [sp, 176]\n"
#define CHOOSE_AND_JUMP                                                                                      \
    "sub sp, sp, 208\n .cfi_adjust_cfa_offset 208\n"                                                         \
    MOVE_REGISTERS("stp") ".cfi_rel_offset x30, 72\n"                                                        \
    "mov w2, w17\n"                                                                                          \
    "blr x16\n"                                                                                              \
    "mov x16, x0\n"                                                                                          \
    MOVE_REGISTERS("ldp") ".cfi_restore x30\n"                                                               \
    "add sp, sp, 208\n .cfi_adjust_cfa_offset -208\n"                                                        \
    "br x16\n"
#endif

__asm__(".pushsection .text\n"
        ".balign " TEXT(ENTRY_BYTES) "\n"
        ".globl dlsym\n"
        ".type dlsym, %function\n"
        "dlsym:\n"
        ".cfi_startproc\n"
        START_LOOKUP
        ".Lchoose:\n"
        CHOOSE_AND_JUMP
        ".size dlsym, . - dlsym\n"
        ".Lenter:\n"
        ENTER
        ".balign " TEXT(ENTRY_BYTES) "\n"
        ".globl entry_code\n"
        ".hidden entry_code\n"
        "entry_code:\n"
        ".set .Lentry, 0\n"
        ".rept " TEXT(ENTRIES) "\n"
        START_ENTRY
        ".balign " TEXT(ENTRY_BYTES) "\n"
        ".set .Lentry, .Lentry + 1\n"
        ".endr\n"
        ".cfi_endproc\n"
        ".popsection\n");
// clang-format on

#endif
