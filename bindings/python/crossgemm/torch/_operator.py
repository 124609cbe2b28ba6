"""The operator's schema, and its kernels for real, fake and batched tensors, autocast and counting."""

from functools import partial
from math import prod
from typing import Any

import torch
from torch.utils._python_dispatch import _get_current_dispatch_mode_stack
from torch.utils.flop_counter import flop_registry, register_flop_formula

from .. import _checks
from .._frameworks import PyTorch
from .._product import multiply
from ._derivatives import record_product
from ._sizes import holds

# The dispatcher leaves out arguments that have their default values, so each kernel repeats those.
_SCHEMA = 'matmul(Tensor a, Tensor b, str math="default", float tolerance=0.0, *, Scalar alpha=1) -> Tensor'


def _compute(a: Any, b: Any, math: str = "default", tolerance: float = 0.0, alpha: complex = 1) -> Any:
    return multiply(
        a,
        b,
        None,
        _checks.math_mode(math),
        _checks.tolerance_value(tolerance),
        _checks.scalar_value("alpha", alpha),
    )


def _describe(a: Any, b: Any, math: str = "default", tolerance: float = 0.0, alpha: complex = 1) -> Any:
    if a.device != b.device:
        raise ValueError(f"b is on the device {b.device} and a on {a.device}; they must be on one")
    framework = PyTorch(torch)
    dtype = _checks.result_dtype(framework.dtype_name(a), framework.dtype_name(b))
    _checks.check_scalars_fit(dtype, alpha, 0)
    return a.new_empty(
        _checks.result_shape(tuple(a.shape), tuple(b.shape), holds), dtype=getattr(torch, dtype)
    )


def _map(
    info: Any, axes: tuple[int | None, ...], a: Any, b: Any, *settings: Any, **alpha: Any
) -> tuple[Any, int]:
    """vmap's axis becomes the first batch axis of one product."""
    a, b = (x[None] if axis is None else x.movedim(axis, 0) for x, axis in zip((a, b), axes, strict=False))
    shape = _checks.result_shape(tuple(a.shape[1:]), tuple(b.shape[1:]), holds)
    if a.ndim == 2:
        a = a.unsqueeze(1)
    if b.ndim == 2 and axes[0] is None:
        # Mapped vectors are the columns of one matrix, so that a is read once.
        columns = torch.ops.crossgemm.matmul.default(a[0], b.mT, *settings, **alpha)
        return columns.reshape(*shape, info.batch_size), len(shape)
    if b.ndim == 2:
        b = b.unsqueeze(2)
    while a.ndim != b.ndim:
        a, b = (a.unsqueeze(1), b) if a.ndim < b.ndim else (a, b.unsqueeze(1))
    return torch.ops.crossgemm.matmul.default(a, b, *settings, **alpha).reshape(info.batch_size, *shape), 0


def _autocast(
    device: str, key: Any, a: Any, b: Any, math: str = "default", *settings: Any, **alpha: Any
) -> Any:
    """The factors are cast as those of torch.matmul are, unless 16-bit ones could not be multiplied."""
    needs_f32 = (
        a.is_complex() or b.is_complex() or _checks.math_mode(math) == _checks.math_mode("reproducible")
    )
    dtype = torch.float32 if needs_f32 else torch.get_autocast_dtype(device)
    with torch._C._ExcludeDispatchKeyGuard(torch._C.DispatchKeySet(key)):
        a, b = (x.to(dtype) if x.is_floating_point() and x.dtype != torch.float64 else x for x in (a, b))
        return torch.ops.crossgemm.matmul.default(a, b, math, *settings, **alpha)


def _count_operations(shape_a: Any, *unused: Any, out_shape: Any, **alpha: Any) -> Any:
    """As for torch.matmul, a multiply-add counts as 2 in every dtype."""
    return 2 * prod(out_shape) * shape_a[-1]


def _register_count() -> None:
    operator = torch.ops.crossgemm.matmul
    register_flop_formula(operator)(_count_operations)
    # A counter has its own copy of the formulas, and this first product may be inside one.
    for mode in _get_current_dispatch_mode_stack():
        formulas = getattr(getattr(mode, "counter", None), "flop_registry", {})
        formulas.setdefault(operator, flop_registry[operator])


_library = torch.library.Library("crossgemm", "DEF")
_library.define(_SCHEMA, tags=[torch.Tag.flexible_layout, torch.Tag.pt2_compliant_tag])
_library.impl("matmul", _compute, "CompositeExplicitAutograd")
_library.impl("matmul", record_product, "Autograd", with_keyset=True)
# The library reads a lazy conjugate in place, so PyTorch need not copy it first.
_library.impl("matmul", torch.library.fallthrough_kernel, "Conjugate")
torch.library.register_fake("crossgemm::matmul", _describe, lib=_library)
torch.library.register_vmap("crossgemm::matmul", _map, lib=_library)
for _device, _key in ("cpu", "AutocastCPU"), ("cuda", "AutocastCUDA"):
    _library.impl("matmul", partial(_autocast, _device, getattr(torch._C.DispatchKey, _key)), _key)
_register_count()
