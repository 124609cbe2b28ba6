/* Tests register themselves: `crossgemm-test --help` says how to run them.
 *
 * Labels:  host        needs no device
 *          large       needs a real GPU, and is too big for sanitizers
 *          alone       must not share the device with another test
 *          threaded    launches from several threads, which hangs racecheck unless launches block
 *          exhaustive  takes minutes, and runs only when asked for */
#ifndef CROSSGEMM_TEST_HARNESS_H
#define CROSSGEMM_TEST_HARNESS_H

#include <crossgemm.h>

#ifdef __cplusplus
extern "C" {
#endif

void register_test(const char *name, const char *labels, void (*run)(void));
__attribute__((noreturn, format(printf, 3, 4))) void fail_test(const char *file, int line, const char *format,
                                                               ...);
__attribute__((noreturn)) void skip_test(const char *reason);
/* The test goes on, but counts as skipped unless it fails. */
void skip_part_of_test(const char *reason);
/* A call of a type that the build left out skips the test. */
void check_status(const char *file, int line, gemm_status status, gemm_status expected, const char *message);
/* Zeroed, and never NULL. */
void *test_allocate(int64_t bytes);

#ifdef __cplusplus
}
#endif

#define LABELLED_TEST(name, labels)                                                                          \
    static void name(void);                                                                                  \
    __attribute__((constructor)) static void register_##name(void) {                                         \
        register_test(#name, labels, name);                                                                  \
    }                                                                                                        \
    static void name(void)
#define TEST(name) LABELLED_TEST(name, "")

#define CHECK_THAT(condition, ...) ((condition) ? (void)0 : fail_test(__FILE__, __LINE__, __VA_ARGS__))
#define CHECK(condition) CHECK_THAT(condition, "%s", #condition)
#define CHECK_OK(call) check_status(__FILE__, __LINE__, call, GEMM_SUCCESS, "")
/* The last error must contain `message`. */
#define CHECK_FAILS(call, status, message) check_status(__FILE__, __LINE__, call, status, message)
#define COUNT(array) ((int)(sizeof(array) / sizeof *(array)))

#endif
