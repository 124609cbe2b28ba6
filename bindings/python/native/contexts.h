// The library's contexts. None is ever destroyed, since that would empty the library's pool, and at exit
// would call the runtime.
#ifndef CROSSGEMM_PYTHON_CONTEXTS_H
#define CROSSGEMM_PYTHON_CONTEXTS_H

#include <crossgemm.h>

// A context for the length of one product. The thread then keeps it, with its report, until the next.
class context_lease {
  public:
    explicit context_lease(int device);
    context_lease(const context_lease &) = delete;
    context_lease &operator=(const context_lease &) = delete;
    ~context_lease();

    void configure(int math, double tolerance, void *stream);
    void lend(void *workspace, size_t bytes);

    gemm_context *ctx = nullptr;

  private:
    bool lent_ = false;
};

// It is null if this thread has no last product, or has released its context.
gemm_context *last_context();
void release_last_context();

#endif
