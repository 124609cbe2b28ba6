"""When and how crossgemm.matmul calls the operator. torch.compile traces this file."""

import sys
from collections.abc import Callable
from typing import Any

import torch
from torch.autograd import forward_ad

from .. import _checks
from .._frameworks import PyTorch

_PLAIN_TYPES = (torch.Tensor, torch.nn.Parameter)
# Any other key in a thread's set belongs to a transform, a tracer or a dispatch mode.
_Key = torch._C.DispatchKey
_PLAIN_KEYS = torch._C.DispatchKeySet(_Key.BackendSelect).add(_Key.ADInplaceOrView).raw_repr()


def needs_operator(a: Any, b: Any, out: Any) -> bool:
    """Whether PyTorch has to see the product. The dispatcher would double the cost of a small plain one."""
    if torch.compiler.is_compiling() or forward_ad._current_level >= 0:
        return True
    if out is None and torch._C._is_any_autocast_enabled():
        return True
    if torch._C._dispatch_tls_local_include_set().raw_repr() & ~_PLAIN_KEYS:
        return True
    for tensor in (a, b) if out is None else (a, b, out):
        if type(tensor) not in _PLAIN_TYPES or (tensor.requires_grad and torch.is_grad_enabled()):
            return True
    return bool(a.is_meta)


def call_operator(
    a: Any, b: Any, out: Any, math: str, tolerance: float, alpha: complex, beta: complex
) -> Any:
    _check_is_tensor("b", b)
    # DTensor takes long to import, so its rules wait until the program has done that.
    if "torch.distributed.tensor" in sys.modules:
        import crossgemm.torch._sharding  # noqa: F401
    if out is None:
        return torch.ops.crossgemm.matmul.default(a, b, math, tolerance, alpha=alpha)
    _check_is_tensor("out", out)
    for name, tensor in ("a", a), ("b", b), ("out", out):
        _checks.check_has_no_derivative(
            torch, name, tensor, "but a product with out= cannot be differentiated; use its result instead"
        )
    if out.device != a.device:
        raise ValueError(f"a is on the device {a.device} and out on {out.device}; they must be on one")
    # PyTorch's own functions are not autocast either when they have an out.
    result = without_autocast(torch.ops.crossgemm.matmul.default, a, b, math, tolerance, alpha=alpha)
    _checks.check_out_fits(tuple(out.shape), _dtype_name(out), tuple(result.shape), _dtype_name(result))
    _checks.check_scalars_fit(_dtype_name(result), alpha, beta)
    return out.copy_(result if beta == 0 else torch.add(result, out, alpha=beta))


def without_autocast(function: Callable[..., Any], a: Any, *arguments: Any, **keywords: Any) -> Any:
    if a.is_meta or not torch.is_autocast_enabled(a.device.type):
        return function(a, *arguments, **keywords)
    with torch.autocast(a.device.type, enabled=False):
        return function(a, *arguments, **keywords)


def _dtype_name(tensor: Any) -> str:
    return str(tensor.dtype).removeprefix("torch.")


def _check_is_tensor(name: str, array: object) -> None:
    if not isinstance(array, torch.Tensor):
        _checks.check_kind(PyTorch(torch), name, array)
