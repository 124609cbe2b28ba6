/* Multiplies 1.001 by 1 with a preloaded dgemm_, and prints the result in the user's format for numbers. */
#include "dgemm.h"

#include <dlfcn.h>
#include <locale.h>
#include <stdio.h>

int main(void) {
    setlocale(LC_ALL, "");
    __typeof__(dgemm_) *dgemm = __extension__(__typeof__(dgemm_) *) dlsym(dlopen(NULL, RTLD_NOW), "dgemm_");
    if (dgemm == NULL) {
        return 1;
    }
    const int size = 1;
    const double one = 1;
    double c;
    dgemm("N", "N", &size, &size, &size, &one, &(double){1.001}, &size, &one, &size, &(double){0}, &c, &size);
    printf("%.3f\n", c);
    return 0;
}
