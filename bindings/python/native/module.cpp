// crossgemm._native: contexts, errors and the GIL. _native.pyi describes it.
#include "product.h"

#include <map>
#include <nanobind/nanobind.h>
#include <stdexcept>

namespace nb = nanobind;

namespace {

void check(gemm_status status) {
    if (status != GEMM_SUCCESS) {
        PyObject *kind = status == GEMM_INVALID_ARGUMENT ? PyExc_ValueError
                         : status == GEMM_OUT_OF_MEMORY  ? PyExc_MemoryError
                                                         : PyExc_RuntimeError;
        PyErr_Format(kind, "%s: %s", gemm_status_text(status), gemm_last_error());
        throw nb::python_error();
    }
}

// A context for the length of one product. None is ever destroyed, since that would empty the library's pool,
// and at exit would call the runtime. The GIL guards the idle ones.
class context_lease {
  public:
    explicit context_lease(int device) {
        static std::map<int, std::vector<gemm_context *>> idle_by_device;
        if (device == -1) {
            check(gemm_get_device(nullptr, &device));
        }
        idle_ = &idle_by_device[device];
        if (idle_->empty()) {
            check(gemm_create(&ctx, device));
        } else {
            ctx = idle_->back();
            idle_->pop_back();
        }
    }
    context_lease(const context_lease &) = delete;
    context_lease &operator=(const context_lease &) = delete;
    ~context_lease() {
        if (lent_) {
            gemm_set_workspace(ctx, nullptr, 0);
        }
        idle_->push_back(ctx);
    }

    void lend(const dlpack_array &workspace) {
        check(gemm_set_workspace(ctx, const_cast<void *>(workspace.data()), workspace.nbytes()));
        lent_ = true;
    }

    gemm_context *ctx = nullptr;

  private:
    std::vector<gemm_context *> *idle_;
    bool lent_ = false;
};

void multiply(const matrix_stack &a, const matrix_stack &b, const matrix_stack &c, int math, int device,
              uintptr_t stream, const nb::callable &find_workspace) {
    const stack_product product(a, b, c);
    dlpack_array workspace;
    context_lease lease(device);
    check(gemm_set_math(lease.ctx, gemm_math(math)));
    check(gemm_set_stream(lease.ctx, reinterpret_cast<void *>(stream)));
    // No framework lends memory for host arrays.
    size_t bytes = 0;
    check(device >= 0 ? product.workspace_size(lease.ctx, &bytes) : GEMM_SUCCESS);
    const nb::object memory = bytes > 0 ? find_workspace(bytes) : nb::none();
    if (!memory.is_none()) {
        workspace = nb::cast<dlpack_array>(memory, false);
        lease.lend(workspace);
    }
    gemm_status status;
    {
        const nb::gil_scoped_release unlocked;
        status = product.run(lease.ctx);
    }
    check(status);
}

} // namespace

NB_MODULE(_native, module) {
    nb::class_<matrix_stack>(module, "Stack")
        .def(nb::init<dlpack_array, bool>(), nb::arg("array").noconvert(), nb::arg("conjugated"))
        .def_ro("addressable", &matrix_stack::addressable)
        .def_ro("conjugated", &matrix_stack::conjugated)
        .def("may_overlap", &matrix_stack::may_overlap);
    module.def("multiply", multiply);
    module.def("backend", gemm_backend);
    module.def("version", gemm_version);
}
