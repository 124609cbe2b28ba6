// The handlers through which XLA runs a product of JAX arrays. _jax.py registers and calls them.
#ifndef CROSSGEMM_PYTHON_XLA_H
#define CROSSGEMM_PYTHON_XLA_H

#include "xla_abi.h"

xla_abi::error *multiply_host_buffers(xla_abi::call_frame *frame) noexcept;
xla_abi::error *multiply_device_buffers(xla_abi::call_frame *frame) noexcept;

#endif
