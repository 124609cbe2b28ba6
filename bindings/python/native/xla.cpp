#include "xla.h"

#include "contexts.h"
#include "errors.h"
#include "product.h"

#include <algorithm>
#include <string_view>

namespace {

using xla_abi::call_frame;

// An error that one of XLA's own functions gave, and that goes back to XLA as it is.
struct xla_failure {
    xla_abi::error *error;
};

template <typename Arguments>
Arguments ask(const call_frame &frame, xla_abi::error *(*function)(Arguments *)) {
    Arguments arguments = {};
    arguments.head.size = sizeof arguments;
    arguments.ctx = frame.ctx;
    if (xla_abi::error *error = function(&arguments)) {
        throw xla_failure{error};
    }
    return arguments;
}

// Device memory from XLA's allocator, which reuses it in stream order. It is null if XLA has too little, and
// the library then finds its own.
class scratch_memory {
  public:
    scratch_memory(const call_frame &frame, size_t bytes) : frame_(frame), bytes_(bytes) {
        xla_abi::allocate_arguments request = {{sizeof request, nullptr}, frame.ctx, bytes, 256, nullptr};
        memory = bytes > 0 && succeeded(frame.api->allocate(&request)) ? request.memory : nullptr;
    }
    scratch_memory(const scratch_memory &) = delete;
    scratch_memory &operator=(const scratch_memory &) = delete;
    ~scratch_memory() {
        if (memory != nullptr) {
            xla_abi::free_arguments request = {{sizeof request, nullptr}, frame_.ctx, bytes_, memory};
            succeeded(frame_.api->free(&request));
        }
    }

    void *memory;

  private:
    bool succeeded(xla_abi::error *error) const {
        if (error != nullptr) {
            xla_abi::destroy_error_arguments request = {{sizeof request, nullptr}, error};
            frame_.api->destroy_error(&request);
        }
        return error == nullptr;
    }

    const call_frame &frame_;
    size_t bytes_;
};

// Every attribute is a float64 scalar.
double attribute(const call_frame &frame, std::string_view name) {
    const xla_abi::attribute_list &list = frame.attributes;
    for (int64_t i = 0; i < list.count; ++i) {
        if (name == std::string_view(list.names[i]->data, list.names[i]->length)) {
            return *static_cast<const double *>(static_cast<const xla_abi::scalar *>(list.items[i])->value);
        }
    }
    throw std::invalid_argument("the call has no attribute " + std::string(name));
}

gemm_type type_of(const xla_abi::buffer &buffer) {
    static const std::pair<int, gemm_type> types[] = {
        {xla_abi::C128, GEMM_TYPE_COMPLEX_F64}, {xla_abi::C64, GEMM_TYPE_COMPLEX_F32},
        {xla_abi::F64, GEMM_TYPE_F64},          {xla_abi::F32, GEMM_TYPE_F32},
        {xla_abi::F16, GEMM_TYPE_F16},          {xla_abi::BF16, GEMM_TYPE_BF16}};
    for (const auto &[code, type] : types) {
        if (buffer.type == code) {
            return type;
        }
    }
    throw std::invalid_argument("the array's element type names no product");
}

// XLA's buffers are packed and row-major.
matrix_stack stack_of(const xla_abi::buffer &buffer, bool transpose) {
    std::vector<array_axis> axes(size_t(buffer.rank));
    int64_t stride = 1;
    for (size_t i = axes.size(); i-- > 0; stride *= buffer.extents[i]) {
        axes[i] = {buffer.extents[i], stride};
    }
    const matrix_stack stack(buffer.data, type_of(buffer), axes, false);
    return transpose ? stack.transposed(false) : stack;
}

void multiply(const call_frame &frame, bool is_on_device) {
    const matrix_stack a = stack_of(*frame.arguments.items[0], attribute(frame, "transpose_a") != 0);
    const matrix_stack b = stack_of(*frame.arguments.items[1], attribute(frame, "transpose_b") != 0);
    const matrix_stack c = stack_of(*frame.results.items[0], false);
    const stack_product product(
        operation::product({attribute(frame, "alpha_real"), attribute(frame, "alpha_imag")}, 0), a, b, c);

    context_lease lease(is_on_device ? ask(frame, frame.api->get_device).device : -1);
    lease.configure(int(attribute(frame, "math")), attribute(frame, "tolerance"),
                    is_on_device ? ask(frame, frame.api->get_stream).stream : nullptr);
    size_t bytes = 0;
    check(is_on_device ? product.workspace_size(lease.ctx, &bytes) : GEMM_SUCCESS);
    const scratch_memory workspace(frame, bytes);
    if (workspace.memory != nullptr) {
        lease.lend(workspace.memory, bytes);
    }
    check(product.run(lease.ctx));
}

xla_abi::error *create_error(const call_frame &frame, int code, const char *cause) {
    const std::string message = std::string("crossgemm: ") + cause;
    xla_abi::create_error_arguments request = {{sizeof request, nullptr}, message.c_str(), code};
    return frame.api->create_error(&request);
}

xla_abi::error *handle(const call_frame &frame, bool is_on_device) try {
    xla_abi::extension *extension = frame.head.extensions;
    if (extension != nullptr && extension->type == xla_abi::METADATA_EXTENSION) {
        xla_abi::metadata &answer = *reinterpret_cast<xla_abi::metadata_extension *>(extension)->answer;
        answer.api_version = {{sizeof answer.api_version, nullptr},
                              xla_abi::major_version,
                              std::min(frame.api->api_version.minor, xla_abi::newest_minor_version)};
        answer.traits = 0;
    } else {
        multiply(frame, is_on_device);
    }
    return nullptr;
} catch (const xla_failure &failure) {
    return failure.error;
} catch (const library_error &error) {
    const int code = error.status == GEMM_INVALID_ARGUMENT ? xla_abi::INVALID_ARGUMENT
                     : error.status == GEMM_OUT_OF_MEMORY  ? xla_abi::RESOURCE_EXHAUSTED
                                                           : xla_abi::INTERNAL;
    return create_error(frame, code, error.what());
} catch (const std::exception &error) {
    return create_error(frame, xla_abi::INTERNAL, error.what());
}

// XLA chooses the thread, so its product is no thread's last one.
xla_abi::error *handle_unreported(const call_frame &frame, bool is_on_device) {
    xla_abi::error *error = handle(frame, is_on_device);
    release_last_context();
    return error;
}

} // namespace

xla_abi::error *multiply_host_buffers(call_frame *frame) noexcept {
    return handle_unreported(*frame, false);
}

xla_abi::error *multiply_device_buffers(call_frame *frame) noexcept {
    return handle_unreported(*frame, true);
}
