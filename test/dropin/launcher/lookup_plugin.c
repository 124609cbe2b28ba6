/* A library that calls dlsym for the program, also as one that was built for a glibc before 2.34 does. */
#include <dlfcn.h>

void *old_dlsym(void *handle, const char *name);
#ifdef __aarch64__
__asm__(".symver old_dlsym, dlsym@GLIBC_2.17");
#else
__asm__(".symver old_dlsym, dlsym@GLIBC_2.2.5");
#endif

__typeof__(old_dlsym) look_up, look_up_by_old_version;

/* Each result is volatile, since a tail call would make the program the caller. */
void *look_up(void *handle, const char *name) {
    void *volatile found = dlsym(handle, name);
    return found;
}

void *look_up_by_old_version(void *handle, const char *name) {
    void *volatile found = old_dlsym(handle, name);
    return found;
}
