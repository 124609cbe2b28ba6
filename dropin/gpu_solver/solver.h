/* Standing in for the routines of a GPU's solver library. LU, Cholesky and their solves are offered to
 * crossgemm, as a product is. The others are only timed for the report.
 *
 * Every argument of a routine is an integer or a pointer, and on 64-bit Linux each has a word of its own. So
 * one that is only timed is described by its number of arguments, and by the positions of those that the
 * report shows. */
#ifndef CROSSGEMM_GPU_SOLVER_SOLVER_H
#define CROSSGEMM_GPU_SOLVER_SOLVER_H

#include "gpu_blas/export.h"

/* Positions count from the handle, which is 0, so 0 also stands for an argument that the routine lacks. */
typedef struct {
    const char *name;
    int rows, columns, batch;
    /* A routine that has its type as an argument has 64-bit sizes. Any other has it in its name. */
    int type_argument;
    gemm_type type;
} solver_routine;

/* Gives the gemm_type of a type argument, or NOT_SET. It is NULL if no routine has such an argument. */
extern int (*const type_of_argument)(int data_type);

typedef struct {
    shape_record *times; /* NULL if the call is not being timed. */
    stopwatch watch;
} solver_call;

void enter_solver(solver_call *call, const solver_routine *routine, const intptr_t *arguments,
                  const void *site, const fetched_function *fetched);
void leave_solver(solver_call *call);

/* Does what offer_call does. After PASS_ON, the caller calls the vendor, and then leave_solver. */
int offer_solver_call(solver_call *passed_on, vendor_routine *routine, vendor_call *call, any_function *next);

/* These interpret a routine that has an info, and one that has none. */
void interpret_with_info(vendor_call *call);
void interpret_without_info(vendor_call *call);

// clang-format off
#define WORDS_1(X) X(0)
#define WORDS_2(X) WORDS_1(X), X(1)
#define WORDS_3(X) WORDS_2(X), X(2)
#define WORDS_4(X) WORDS_3(X), X(3)
#define WORDS_5(X) WORDS_4(X), X(4)
#define WORDS_6(X) WORDS_5(X), X(5)
#define WORDS_7(X) WORDS_6(X), X(6)
#define WORDS_8(X) WORDS_7(X), X(7)
#define WORDS_9(X) WORDS_8(X), X(8)
#define WORDS_10(X) WORDS_9(X), X(9)
#define WORDS_11(X) WORDS_10(X), X(10)
#define WORDS_12(X) WORDS_11(X), X(11)
#define WORDS_13(X) WORDS_12(X), X(12)
#define WORDS_14(X) WORDS_13(X), X(13)
#define WORDS_15(X) WORDS_14(X), X(14)
#define WORDS_16(X) WORDS_15(X), X(15)
#define WORDS_17(X) WORDS_16(X), X(16)
#define WORDS_18(X) WORDS_17(X), X(17)
#define WORDS_19(X) WORDS_18(X), X(18)
#define WORDS_20(X) WORDS_19(X), X(19)
#define WORDS_21(X) WORDS_20(X), X(20)
#define WORDS_22(X) WORDS_21(X), X(21)
#define WORDS_23(X) WORDS_22(X), X(22)
#define WORDS_24(X) WORDS_23(X), X(23)
#define WORDS_25(X) WORDS_24(X), X(24)
#define WORDS_26(X) WORDS_25(X), X(25)
#define WORD_PARAMETER(position) intptr_t word_##position
#define WORD(position) word_##position

/* Exports a name that is only timed, and has `count` arguments. The last arguments are fields of its solver_routine. */
#define TIMED(symbol, count, ...)                                                                            \
    EXPORT(int, symbol, (WORDS_##count(WORD_PARAMETER)),                                                     \
           static const solver_routine routine = {.name = #symbol, __VA_ARGS__};                             \
           if (next == NULL) {                                                                               \
               return report_missing_vendor(#symbol);                                                        \
           }                                                                                                 \
           solver_call call;                                                                                 \
           enter_solver(&call, &routine, (const intptr_t[]){WORDS_##count(WORD)}, site, fetched);            \
           const int status = ((__typeof__(symbol) *)next)(WORDS_##count(WORD));                             \
           leave_solver(&call);                                                                              \
           return status;)

#define SQUARE(position) .rows = (position), .columns = (position)
#define RECTANGLE(position) .rows = (position), .columns = (position) + 1

/* Exports a name whose calls may be taken. The list is of export.h's kind, and the last arguments are fields
 * of the name's vendor_routine. */
#define OFFERED(symbol, Int, LIST, ...)                                                                      \
    EXPORT(int, symbol, (void *handle, LIST(AS_PARAMETER, Int)),                                             \
           static vendor_routine routine = {.tally.name = #symbol, __VA_ARGS__};                             \
           vendor_call call = {.site = site, .fetched = fetched, .handle = handle, LIST(AS_FIELDS, Int)};    \
           solver_call passed_on;                                                                            \
           int status = offer_solver_call(&passed_on, &routine, &call, next);                                \
           if (status == PASS_ON) {                                                                          \
               status = ((__typeof__(symbol) *)next)(handle, LIST(AS_ARGUMENT, Int));                        \
               leave_solver(&passed_on);                                                                     \
           }                                                                                                 \
           return status;)

#define FACTORED_IN_PLACE(X, Int)                                                                            \
    X(void *, a, .product.a = a, .product.c = a), X(Int, lda, .product.lda = lda, .product.ldc = lda)
#define SIZES_OF_SOLVE(X, Int) X(Int, n, .product.m = n), X(Int, nrhs, .product.n = nrhs)
#define PIVOTS(X) FIELD(X, void *, pivots)
#define INFO(X) FIELD(X, void *, info)
// clang-format on

#endif
