/* A library that happens to use names of crossgemm's, for functions of its own. */
#include <stdio.h>
#include <stdlib.h>

#pragma GCC diagnostic ignored "-Wmissing-prototypes"

#define NAMESAKE(name)                                                                                       \
    int name(void) {                                                                                         \
        puts("crossgemm called " #name " of the program");                                                   \
        abort();                                                                                             \
    }

NAMESAKE(gemm_multiply)
NAMESAKE(gemm_synchronize)
NAMESAKE(gemm_last_error)
NAMESAKE(dropin_settings)
NAMESAKE(crossgemm_services)

int gemm_reference(void) {
    return 42;
}

int call_own_reference(void) {
    return gemm_reference();
}
