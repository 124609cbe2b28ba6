// crossgemm._native: the calls that Python makes, and the GIL. _native.pyi describes it.
#include "contexts.h"
#include "dlpack.h"
#include "errors.h"
#include "product.h"
#include "solve.h"
#include "xla.h"

#include <nanobind/stl/complex.h>
#include <nanobind/stl/optional.h>

namespace nb = nanobind;

namespace {

void raise_in_python(const std::exception_ptr &thrown, void *) try {
    std::rethrow_exception(thrown);
} catch (const library_error &error) {
    PyErr_SetString(error.status == GEMM_INVALID_ARGUMENT ? PyExc_ValueError
                    : error.status == GEMM_OUT_OF_MEMORY  ? PyExc_MemoryError
                                                          : PyExc_RuntimeError,
                    error.what());
}

template <typename Call>
void check_without_gil(Call call) {
    gemm_status status;
    {
        const nb::gil_scoped_release unlocked;
        status = call();
    }
    check(status);
}

// Runs a stack_product or a linear_solve. `prepare` gets the context once that has its settings.
template <typename Job, typename Prepare>
void run_job(const Job &job, int math, double tolerance, int device, uintptr_t stream,
             const nb::callable &find_workspace, Prepare prepare) try {
    dlpack_array workspace;
    context_lease lease(device);
    lease.configure(math, tolerance, reinterpret_cast<void *>(stream));
    prepare(lease.ctx);
    // No framework lends memory for host arrays.
    size_t bytes = 0;
    check(device >= 0 ? job.workspace_size(lease.ctx, &bytes) : GEMM_SUCCESS);
    const nb::object memory = bytes > 0 ? find_workspace(bytes) : nb::none();
    if (!memory.is_none()) {
        workspace = nb::cast<dlpack_array>(memory, false);
        lease.lend(const_cast<void *>(workspace.data()), workspace.nbytes());
    }
    check_without_gil([&] { return job.run(lease.ctx); });
} catch (...) {
    // The context's report may be that of another thread's product.
    release_last_context();
    throw;
}

void multiply(const operation &what, const matrix_stack &a, const matrix_stack &b, const matrix_stack &c,
              int math, double tolerance, int device, uintptr_t stream, const nb::callable &find_workspace,
              operand_slot *slot_a, operand_slot *slot_b) {
    stack_product product(what, a, b, c);
    run_job(product, math, tolerance, device, stream, find_workspace, [&](gemm_context *ctx) {
        // The GIL is held, so two threads cannot both fill a slot.
        check(product.use_prepared(ctx, GEMM_LEFT, slot_a));
        check(product.use_prepared(ctx, GEMM_RIGHT, slot_b));
    });
}

void solve(const matrix_stack &a, const matrix_stack &b, const dlpack_array &numbers, bool is_factored,
           int math, double tolerance, int device, uintptr_t stream, const nb::callable &find_workspace) {
    run_job(linear_solve(a, b, static_cast<int32_t *>(const_cast<void *>(numbers.data())), is_factored), math,
            tolerance, device, stream, find_workspace, [](gemm_context *) {});
}

std::optional<matrix_stack> copy_to_current_device(const matrix_stack &matrix) {
    const nb::gil_scoped_release unlocked;
    context_lease lease(-1);
    lease.configure(GEMM_MATH_DEFAULT, 0, nullptr);
    return copy_to_device(lease.ctx, matrix);
}

nb::capsule xla_handler(bool for_device) {
    return nb::capsule(
        reinterpret_cast<void *>(for_device ? multiply_device_buffers : multiply_host_buffers));
}

nb::tuple last_product() {
    gemm_context *ctx = last_context();
    if (ctx == nullptr) {
        return nb::make_tuple("none", 0, 0, 0, 0, 0);
    }
    gemm_report report = {};
    report.size = sizeof report;
    check(wheel_library.last_report(ctx, &report));
    if (report.pending) {
        // The product's stream may be gone by now. The library waits for the product itself all the same.
        check(wheel_library.set_stream(ctx, nullptr));
        check_without_gil([&] {
            return wheel_library.last_integer_report(ctx, &report.moduli, &report.native_tiles,
                                                     &report.tiles);
        });
        check(wheel_library.last_report(ctx, &report));
    }
    return nb::make_tuple(wheel_library.last_method(ctx), report.moduli, report.native_tiles, report.tiles,
                          report.few_term_tiles, report.shortened_tiles);
}

} // namespace

NB_MODULE(_native, module) {
    nb::register_exception_translator(raise_in_python);
    nb::class_<matrix_stack>(module, "Stack")
        .def(
            "__init__",
            [](matrix_stack *self, dlpack_array array, bool conjugated) {
                new (self) matrix_stack(stack_of(std::move(array), conjugated));
            },
            nb::arg("array").noconvert(), nb::arg("conjugated"))
        .def_ro("addressable", &matrix_stack::addressable)
        .def_ro("conjugated", &matrix_stack::conjugated)
        .def_prop_ro("by_rows", [](const matrix_stack &self) { return self.order == GEMM_ROW_MAJOR; })
        .def("adjoint", [](const matrix_stack &self) { return self.transposed(true); })
        .def("may_overlap", &matrix_stack::may_overlap);
    nb::class_<operand_slot>(module, "Slot").def(nb::init<>());
    nb::class_<operation>(module, "Operation")
        .def_static("product", operation::product)
        .def_static("rank_update", operation::rank_update)
        .def_static("triangular_solve", operation::triangular_solve);
    module.def("multiply", multiply, nb::arg(), nb::arg(), nb::arg(), nb::arg(), nb::arg(), nb::arg(),
               nb::arg(), nb::arg(), nb::arg(), nb::arg().none(), nb::arg().none());
    module.def("copy_to_device", copy_to_current_device);
    module.def("xla_handler", xla_handler);
    module.def("solve", solve);
    module.def("note_empty_product", release_last_context);
    module.def("last_product", last_product);
    module.def("backend", wheel_library.backend);
    module.def("version", wheel_library.version);
}
