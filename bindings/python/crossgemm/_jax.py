"""The product of JAX arrays: a primitive that XLA runs through its foreign function interface.

The primitive takes two stacks with the same number of axes. Either may be marked as transposed, so that the
derivatives, which are the same primitive, need no copies.
"""

from collections.abc import Sequence
from functools import partial
from math import prod
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax.extend.core import Primitive
from jax.interpreters import ad, batching, mlir

from . import _checks, _native

_TARGET = "crossgemm_matmul"


class _Settings(NamedTuple):
    mode: int
    tolerance: float
    alpha: complex
    transposed: tuple[bool, bool] = (False, False)


def multiply(a: Any, b: Any, out: Any, mode: int, tolerance: float, alpha: complex) -> Any:
    if out is not None:
        raise TypeError("out is given, but JAX arrays cannot be changed; use the result instead")
    a, b = _as_jax_array("a", a), _as_jax_array("b", b)
    _checks.check_scalars_fit(_checks.result_dtype(a.dtype.name, b.dtype.name), alpha, 0)
    _checks.result_shape(a.shape, b.shape)
    return _multiply_checked(a, b, _Settings(mode, tolerance, alpha))


def _as_jax_array(name: str, array: Any) -> Any:
    # JAX's own functions take NumPy arrays too.
    if not isinstance(array, jax.Array | np.ndarray):
        raise TypeError(
            f"{name} is a {type(array).__name__}, must be a JAX or NumPy array like the other factor"
        )
    return jnp.asarray(array)


@partial(jax.jit, static_argnums=2, inline=True)
def _multiply_checked(a: Any, b: Any, settings: _Settings) -> Any:
    shape = _checks.result_shape(a.shape, b.shape)
    a, b = _gathered(a), _gathered(b)
    a, b = a[None, :] if a.ndim == 1 else a, b[:, None] if b.ndim == 1 else b
    a, b = (jnp.expand_dims(x, range(max(a.ndim, b.ndim) - x.ndim)) for x in (a, b))
    # Under shard_map, a factor that all devices share is marked as varying, so that its gradients are summed.
    axes = _varying_axes(a) | _varying_axes(b)
    a, b = (jax.lax.pcast(x, tuple(axes - _varying_axes(x)), to="varying") for x in (a, b))
    return _matmul.bind(a, b, settings=settings).reshape(shape)


def _gathered(x: Any) -> Any:
    """XLA gathers the factors of a foreign call. Where sharding is part of their types, those must say so."""
    sharding = jax.typeof(x).sharding
    whole = jax.sharding.NamedSharding(sharding.mesh, jax.sharding.PartitionSpec())
    return jax.sharding.reshard(x, whole) if any(sharding.spec) else x


def _varying_axes(x: Any) -> frozenset[str]:
    return frozenset(jax.typeof(x).manual_axis_type.varying)


def _describe(a: Any, b: Any, *, settings: _Settings) -> Any:
    shape_a, shape_b = (
        (*x.shape[:-2], x.shape[-1], x.shape[-2]) if transposed else x.shape
        for x, transposed in zip((a, b), settings.transposed, strict=True)
    )
    dtype = _checks.result_dtype(a.dtype.name, b.dtype.name)
    return a.update(shape=_checks.result_shape(shape_a, shape_b), dtype=jnp.dtype(dtype), weak_type=False)


def _call_library(a: Any, b: Any, *, settings: _Settings) -> Any:
    result = _describe(jax.typeof(a), jax.typeof(b), settings=settings)
    if a.size == 0 or b.size == 0:
        return jnp.zeros_like(a, result.dtype, result.shape)
    attributes = {
        "math": settings.mode,
        "tolerance": settings.tolerance,
        "alpha_real": settings.alpha.real,
        "alpha_imag": settings.alpha.imag,
        "transpose_a": settings.transposed[0],
        "transpose_b": settings.transposed[1],
    }
    return jax.ffi.ffi_call(_TARGET, result)(a, b, **{name: np.float64(x) for name, x in attributes.items()})


def _refuse_platform(context: Any, *operands: Any, settings: _Settings) -> Any:
    raise ValueError(
        f"a is on the platform {', '.join(context.module_context.platforms)}, "
        f"but crossgemm was built for the {_native.backend()} backend"
    )


def _map(factors: Sequence[Any], axes: Sequence[int | None], *, settings: _Settings) -> tuple[Any, int]:
    """vmap's axis becomes the first batch axis of one product."""
    (a, b), (axis_a, axis_b) = factors, axes
    if axis_a is None and axis_b is not None:
        b = jnp.moveaxis(b, axis_b, 0)
        axis_b = 0
        if b.shape[-2 if settings.transposed[1] else -1] == 1:
            # Mapped vectors are the columns of one matrix, so that a is read once.
            rows = jnp.moveaxis(b.squeeze(-2 if settings.transposed[1] else -1), 0, -2)
            columns = _matmul.bind(
                a, rows, settings=settings._replace(transposed=(settings.transposed[0], True))
            )
            return columns[..., None], columns.ndim - 1
    a, b = (x[None] if axis is None else jnp.moveaxis(x, axis, 0) for x, axis in ((a, axis_a), (b, axis_b)))
    return _matmul.bind(a, b, settings=settings), 0


class _Factor(NamedTuple):
    stack: Any
    transposed: bool

    def transpose(self) -> "_Factor":
        return _Factor(self.stack, not self.transposed)


def _cotangent_of_a(cotangent: Any, a: Any, b: Any, *, settings: _Settings) -> Any:
    x, y = _Factor(cotangent, False), _Factor(b, not settings.transposed[1])
    return _cotangent(a.aval, settings.transposed[0], x, y, settings)


def _cotangent_of_b(cotangent: Any, a: Any, b: Any, *, settings: _Settings) -> Any:
    x, y = _Factor(a, not settings.transposed[0]), _Factor(cotangent, False)
    return _cotangent(b.aval, settings.transposed[1], x, y, settings)


def _cotangent(factor: Any, transposed: bool, x: _Factor, y: _Factor, settings: _Settings) -> Any:
    """alpha x y, with the shape and the dtype of the factor whose cotangent that is."""
    if transposed:
        x, y = y.transpose(), x.transpose()
    left, right, shape = x.stack, y.stack, factor.shape
    if factor.dtype.itemsize == 2:
        # A product of 16-bit factors is float32, and its cotangent has to meet a factor in that one's dtype.
        left, right = left.astype(factor.dtype), right.astype(factor.dtype)
    elif factor.dtype.kind != "c" and left.dtype.kind == "c":
        # A real factor needs only the real part, which is a sum of two real products.
        right, settings = right * settings.alpha, settings._replace(alpha=1.0)
        left, right, shape = (
            jnp.stack([left.real, left.imag]),
            jnp.stack([right.real, -right.imag]),
            (1, *shape),
        )
    # The batch axes along which the factor was broadcast join the inner dimension, so the sum over them has
    # the product's mode, and its terms take no memory.
    summed = [axis for axis in range(left.ndim - 2) if shape[axis] == 1 and left.shape[axis] != 1]
    left, right = (
        _join(left, summed, -2 if x.transposed else -1),
        _join(right, summed, -1 if y.transposed else -2),
    )
    product = _matmul.bind(left, right, settings=settings._replace(transposed=(x.transposed, y.transposed)))
    return product.reshape(factor.shape).astype(factor.dtype)


def _join(stack: Any, axes: list[int], inner: int) -> Any:
    """Merges batch axes into the rows (-2) or the columns (-1)."""
    moved = jnp.moveaxis(stack, axes, range(inner - len(axes), inner))
    first = stack.ndim + inner - len(axes)
    end = first + len(axes) + 1
    return moved.reshape(*moved.shape[:first], prod(moved.shape[first:end]), *moved.shape[end:])


_matmul = Primitive(_TARGET)
_matmul.def_abstract_eval(_describe)
_matmul.def_impl(jax.jit(_call_library, static_argnames="settings"))
ad.defbilinear(_matmul, _cotangent_of_a, _cotangent_of_b)
batching.primitive_batchers[_matmul] = _map

mlir.register_lowering(_matmul, _refuse_platform)
for _platform in {"cpu", _native.backend().replace("hip", "rocm")}:
    # XLA spells the GPUs' platforms in capitals.
    _on_device = _platform != "cpu"
    jax.ffi.register_ffi_target(
        _TARGET, _native.xla_handler(_on_device), _platform.upper() if _on_device else "cpu"
    )
    mlir.register_lowering(_matmul, mlir.lower_fun(_call_library, multiple_results=False), _platform)
