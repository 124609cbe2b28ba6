#include "contexts.h"

#include "errors.h"

#include <map>
#include <mutex>
#include <vector>

namespace {

// A thread that ends gives its context back without the GIL, perhaps after static objects have been
// destroyed.
struct idle_contexts {
    std::mutex lock;
    std::map<int, std::vector<gemm_context *>> by_device;
};
idle_contexts &idle = *new idle_contexts;

int device_of(gemm_context *ctx) {
    int device = -1;
    wheel_library.get_device(ctx, &device);
    return device;
}

gemm_context *take_idle(int device) {
    const std::lock_guard<std::mutex> guard(idle.lock);
    std::vector<gemm_context *> &contexts = idle.by_device[device];
    if (contexts.empty()) {
        return nullptr;
    }
    gemm_context *ctx = contexts.back();
    contexts.pop_back();
    return ctx;
}

struct kept_context {
    ~kept_context() { release(); }

    void release() {
        if (ctx != nullptr) {
            const std::lock_guard<std::mutex> guard(idle.lock);
            idle.by_device[device_of(ctx)].push_back(ctx);
            ctx = nullptr;
        }
    }

    gemm_context *ctx = nullptr;
};
thread_local kept_context last;

} // namespace

context_lease::context_lease(int device) {
    if (device == -1) {
        check(wheel_library.get_device(nullptr, &device));
    }
    last.release();
    ctx = take_idle(device);
    if (ctx == nullptr) {
        check(wheel_library.create(&ctx, device));
    }
}

context_lease::~context_lease() {
    if (lent_) {
        wheel_library.set_workspace(ctx, nullptr, 0);
    }
    // The Python code that found the workspace may have run a product of its own.
    last.release();
    last.ctx = ctx;
}

void context_lease::configure(int math, double tolerance, void *stream) {
    check(wheel_library.set_math(ctx, gemm_math(math)));
    check(wheel_library.set_tolerance(ctx, tolerance));
    check(wheel_library.set_stream(ctx, stream));
}

void context_lease::lend(void *workspace, size_t bytes) {
    check(wheel_library.set_workspace(ctx, workspace, bytes));
    lent_ = true;
}

gemm_context *last_context() {
    return last.ctx;
}

void release_last_context() {
    last.release();
}
