/* How a drop-in reaches the services that it shares with the others. */
#include "services.h"

#include <dlfcn.h>
#include <stdio.h>
#include <unistd.h>

/* Another library's constructor may multiply before ours has run, so any call can be the first. */
const dropin_services *dropin(void) {
    static _Atomic(const dropin_services *) services;
    if (services == NULL) {
        void *library = open_beside(SERVICES_NAME);
        const dropin_services *found = library != NULL ? dlsym(library, "crossgemm_services") : NULL;
        if (found == NULL) {
            /* The loader ends a program in the same way if a library that it needs is missing. */
            fprintf(stderr, "crossgemm: the installation is incomplete: %s\n", dlerror());
            _exit(127);
        }
        services = found;
    }
    return services;
}

/* Attach at once: later on, the program may have changed its working folder or its standard error. */
__attribute__((constructor)) static void attach(void) {
    dropin();
}
