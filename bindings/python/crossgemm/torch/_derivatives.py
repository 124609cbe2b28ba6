"""The operator's reverse and forward derivatives. They call the operator, so they have derivatives too.

torch.library.register_autograd has no forward mode, and torch.compile does not keep an autograd.Function's.
So this kernel does what a built-in operator's does: it records one level of differentiation, and passes the
product on to the levels below.
"""

from typing import Any, NamedTuple

import torch
from torch._functorch.utils import enable_single_level_autograd_function
from torch.autograd import forward_ad

from ._sizes import holds

# The math, the tolerance and alpha.
_Settings = tuple[str, float, complex]


class _Caller(NamedTuple):
    """A function's methods run with differentiation off, but outer transforms need it as it was."""

    keys: Any
    reverse_mode: bool
    forward_mode: bool


def record_product(
    keys: Any, a: Any, b: Any, math: str = "default", tolerance: float = 0.0, alpha: complex = 1
) -> Any:
    caller = _Caller(keys, torch.is_grad_enabled(), torch._C._is_fwd_grad_enabled())
    with enable_single_level_autograd_function():
        return CrossgemmMatmul.apply(a, b, (math, tolerance, alpha), caller)


class CrossgemmMatmul(torch.autograd.function._SingleLevelFunction):  # type: ignore[misc]
    # Compiled autograd asks for this, which only the public subclass defines.
    _compiled_autograd_key = staticmethod(torch.autograd.Function._compiled_autograd_key)

    @staticmethod
    def forward(ctx: Any, a: Any, b: Any, settings: _Settings, caller: _Caller) -> Any:
        ctx.settings, ctx.shapes, ctx.dtypes = settings, (a.shape, b.shape), (a.dtype, b.dtype)
        ctx.set_materialize_grads(False)
        # Each factor is needed only for the other's gradient.
        ctx.save_for_backward(a if b.requires_grad else None, b if a.requires_grad else None)
        ctx.save_for_forward(a, b)
        with (
            torch.set_grad_enabled(caller.reverse_mode),
            forward_ad._set_fwd_grad_enabled(caller.forward_mode),
            torch._C._AutoDispatchBelowAutograd(),
        ):
            lower_keys = caller.keys & torch._C._after_autograd_keyset
            math, tolerance, alpha = settings
            return torch.ops.crossgemm.matmul.default.redispatch(
                lower_keys, a, b, math, tolerance, alpha=alpha
            )

    @staticmethod
    def jvp(ctx: Any, tangent_a: Any, tangent_b: Any, *unused: None) -> Any:
        # An outer jvp differentiates these products, but this level's tangents must stay out of them.
        with forward_ad._set_fwd_grad_enabled(True):
            a, b = (forward_ad.unpack_dual(factor, level=0).primal for factor in ctx.saved_tensors)
            first, *others = (
                _product(x, y, ctx.settings)
                for x, y in ((tangent_a, b), (a, tangent_b))
                if x is not None and y is not None
            )
            return sum(others, first)

    @staticmethod
    def backward(ctx: Any, gradient: Any) -> tuple[Any, Any, None, None]:
        if gradient is None:
            return None, None, None, None
        a, b = ctx.saved_tensors
        shape_a, shape_b = ctx.shapes
        math, tolerance, alpha = ctx.settings
        if isinstance(alpha, complex):
            gradient, alpha = gradient * alpha.conjugate(), 1
        settings = math, tolerance, alpha
        if not gradient.is_complex():
            # A product of 16-bit factors is float32, and its gradient has to meet a factor in their dtype.
            gradient = gradient.to(ctx.dtypes[0])
        stack_a, stack_b = shape_a, shape_b
        if len(shape_b) == 1:
            gradient, stack_b = gradient.unsqueeze(-1), (*shape_b, 1)
        if len(shape_a) == 1:
            gradient, stack_a = gradient.unsqueeze(-2), (1, *shape_a)
        stack_a, stack_b = ((1,) * (gradient.ndim - len(x)) + tuple(x) for x in (stack_a, stack_b))

        gradient_a = gradient_b = None
        if ctx.needs_input_grad[0]:
            x, y = gradient, b.reshape(stack_b).mH
            gradient_a = _summed_product(x, y, stack_a, ctx.dtypes[0], settings).reshape(shape_a)
        if ctx.needs_input_grad[1]:
            x, y = a.reshape(stack_a).mH, gradient
            gradient_b = _summed_product(x, y, stack_b, ctx.dtypes[1], settings).reshape(shape_b)
        return gradient_a, gradient_b, None, None


def _product(x: Any, y: Any, settings: _Settings) -> Any:
    math, tolerance, alpha = settings
    return torch.ops.crossgemm.matmul.default(x, y, math, tolerance, alpha=alpha)


def _summed_product(x: Any, y: Any, shape: tuple[int, ...], dtype: Any, settings: _Settings) -> Any:
    """x y, summed over the batch axes along which a factor of that shape and dtype was broadcast.

    Those axes join the inner dimension, so the sum has the product's mode, and its terms take no memory.
    """
    if x.is_complex() and not dtype.is_complex:
        # A real factor needs only the real part, which is a sum of two real products.
        x, y = x.resolve_conj(), y.resolve_conj()
        x, y, shape = torch.stack([x.real, x.imag]), torch.stack([y.real, -y.imag]), (1, *shape)
    rows, columns = x.ndim - 2, x.ndim - 1
    summed = [
        axis
        for axis in range(rows)
        if holds(shape[axis] == 1, False) and not holds(x.shape[axis] == 1, False)
    ]
    if summed:
        kept = [axis for axis in range(rows) if axis not in summed]
        x = _merge(x.permute(*kept, rows, *summed, columns), len(kept) + 1, columns)
        y = _merge(y.permute(*kept, *summed, rows, columns), len(kept), rows)
    return _product(x, y, settings)


def _merge(tensor: Any, first: int, last: int) -> Any:
    """Makes one axis of those from `first` to `last`."""
    if hasattr(tensor, "placements"):
        from torch.distributed.tensor import Replicate

        # DTensor can merge only the axes of packed parts. None may be sharded but the first, and that evenly.
        is_even = tensor.shape[first] % tensor.device_mesh.size() == 0
        whole = range(first + is_even, last + 1)
        placements = [Replicate() if x.is_shard() and x.dim in whole else x for x in tensor.placements]
        tensor = tensor.redistribute(placements=placements).clone(memory_format=torch.contiguous_format)
    extent = 1
    for axis in range(first, last + 1):
        extent = extent * tensor.shape[axis]
    return tensor.reshape(*tensor.shape[:first], extent, *tensor.shape[last + 1 :])
