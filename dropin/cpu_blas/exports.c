/* Makes a function of each name in blas.h. */
#include "offer.h"

/* A process may hold libraries of both widths, so sizes are passed on in 64 bits, which suits either. */
_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "A 32-bit BLAS reads the low half.");

// clang-format off
#define AS_WIDE_SIZE(name) int64_t name
#define ITSELF(name) name
#define WIDE_SIZE_ADDRESS(name) &call.product.name
#define ENUMERATOR(name) ARG_##name

/* Each of these sets an argument's field in a gemm_product. */
// NOLINTBEGIN(bugprone-macro-parentheses): these are designated initialisers
#define SET(name) .name = (name)
#define SET_ENUM(name) .name = (unsigned)(name)
#define SET_FROM_LETTER(name) .name = option_of(ARG_##name, *(name))
#define SET_FROM_ADDRESS(name) .name = *(name)
#define SET_FLOAT(name) .name = &(name)
#define SET_DOUBLE(name) .name = &(name)
#define SET_COMPLEX(name) .name = (name)
// NOLINTEND(bugprone-macro-parentheses)

/* The next BLAS may read the lengths of its options. There are up to four, and it ignores any extra ones. */
#define EXPORT_FORTRAN(symbol, row, form)                                                                    \
    EXPORT(void, symbol, (FORTRAN_PARAMETERS(form)),                                                         \
           typedef void next_type(form##_FORM(AS_LETTER, AS_INPUT, AS_INPUT, AS_INPUT, AS_INPUT, AS_OUTPUT), \
                                  size_t, size_t, size_t, size_t);                                           \
           blas_call call = {&(row), FORTRAN, site, .product = {.order = GEMM_COL_MAJOR,                     \
                             form##_FORM(SET_FROM_LETTER, SET_FROM_ADDRESS, SET, SET, SET, SET)}};           \
           next_type *function = (next_type *)offer_call(&call, next);                                       \
           if (function != NULL) {                                                                           \
               function(form##_FORM(ITSELF, WIDE_SIZE_ADDRESS, ITSELF, ITSELF, ITSELF, ITSELF), 1, 1, 1, 1); \
               leave_next_blas(&call);                                                                       \
           })

#define EXPORT_CBLAS(symbol, row, form, alpha, beta)                                                         \
    EXPORT(void, symbol, (CBLAS_PARAMETERS(form, AS_SIZE, alpha, beta)),                                     \
           typedef void next_type(CBLAS_PARAMETERS(form, AS_WIDE_SIZE, alpha, beta));                        \
           blas_call call = {&(row), CBLAS, site, .product = {SET_ENUM(order),                               \
                             form##_FORM(SET_ENUM, SET, SET_##alpha, SET_##beta, SET, SET)}};                \
           next_type *function = (next_type *)offer_call(&call, next);                                       \
           if (function != NULL) {                                                                           \
               function(order, form##_FORM(ITSELF, ITSELF, ITSELF, ITSELF, ITSELF, ITSELF));                 \
               leave_next_blas(&call);                                                                       \
           })

/* The report counts the three Fortran spellings as one. */
#define EXPORT_FORTRAN_ROW(lower, upper, T, form, ...)                                                       \
    static blas_routine lower##_row = {                                                                      \
        .type = (T), .capitals = #upper, .tallies = {{.name = #lower "_"}, {.name = "cblas_" #lower}},       \
        .arguments = {form##_FORM(ENUMERATOR, ENUMERATOR, ENUMERATOR, ENUMERATOR, ENUMERATOR, ENUMERATOR)},  \
        __VA_ARGS__};                                                                                        \
    EXPORT_FORTRAN(lower##_, lower##_row, form)                                                              \
    EXPORT_FORTRAN(lower, lower##_row, form)                                                                 \
    EXPORT_FORTRAN(upper, lower##_row, form)
#define EXPORT_BLAS_ROW(lower, upper, T, form, alpha, beta, ...)                                             \
    EXPORT_FORTRAN_ROW(lower, upper, T, form, __VA_ARGS__)                                                   \
    EXPORT_CBLAS(cblas_##lower, lower##_row, form, alpha, beta)
// clang-format on

// NOLINTBEGIN(readability-redundant-declaration): EXPORT repeats blas.h's prototypes
BLAS_ROUTINES(EXPORT_BLAS_ROW)
LAPACK_ROUTINES(EXPORT_FORTRAN_ROW)
// NOLINTEND(readability-redundant-declaration)

/* ScaLAPACK's own answer is 32, whatever the block size, which would never repay the transfer. Ranks must
 * agree on the answer, so it cannot depend on whether this one has a GPU. */
blas_int pilaenv_(const blas_int *grid, const char *precision, size_t precision_length) {
    return 512;
}
