/* Starts a thread with the least stack there is, which has no room for a preload's thread-local data. */
#include <limits.h>
#include <pthread.h>
#include <stddef.h>

static void *do_nothing(void *unused) {
    return NULL;
}

int main(void) {
    pthread_attr_t attributes;
    pthread_t thread;
    return pthread_attr_init(&attributes) != 0 ||
           pthread_attr_setstacksize(&attributes, PTHREAD_STACK_MIN) != 0 ||
           pthread_create(&thread, &attributes, do_nothing, NULL) != 0 || pthread_join(thread, NULL) != 0;
}
