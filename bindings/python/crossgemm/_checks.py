"""The rules for the functions' arguments. Each check raises before anything is written."""

from collections.abc import Sequence
from itertools import zip_longest
from math import inf
from numbers import Real
from typing import Any

from . import _native
from ._frameworks import HOST, Framework, Place, framework_of

# In the order of gemm_math.
_MATH_MODES = ("default", "native", "integer", "fast", "tf32", "normwise", "reproducible")

_RESULT_DTYPES = {
    "complex128": "complex128",
    "complex64": "complex64",
    "float64": "float64",
    "float32": "float32",
    "float16": "float32",
    "bfloat16": "float32",
}


def math_mode(math: object) -> int:
    if not isinstance(math, str):
        raise TypeError(f"math = {math!r}, must be a string: one of {', '.join(_MATH_MODES)}")
    name = math.strip().lower()
    if name not in _MATH_MODES:
        raise ValueError(f"math = {math!r}, must be one of {', '.join(_MATH_MODES)}")
    return _MATH_MODES.index(name)


def tolerance_value(tolerance: object) -> float:
    # The built-in types come first because they are much quicker to test.
    if not isinstance(tolerance, (float, int, Real)):
        raise TypeError(f"tolerance = {tolerance!r}, must be a number such as 1e-8")
    value = float(tolerance)
    if not 0 <= value < inf:
        raise ValueError(f"tolerance = {tolerance!r}, must be finite and not negative")
    return value


def reachable_place(framework: Framework, a: Any) -> Place:
    place = framework.place(a)
    if place != HOST and place.backend != _native.backend():
        raise ValueError(
            f"a is on the device {place}, but crossgemm was built for the {_native.backend()} backend; "
            f"install it with BACKEND={place.backend}"
        )
    return place


def check_kind(framework: Framework, name: str, array: object) -> None:
    own = framework_of(name, array)
    if type(own) is not type(framework):
        raise TypeError(
            f"a is a {type(framework).__name__} array and {name} a {type(own).__name__} array; "
            "they must be of one kind"
        )


def companion(framework: Framework, place: Place, name: str, array: object) -> Any:
    """b or out, which has a's framework and device."""
    check_kind(framework, name, array)
    plain = framework.plain(name, array)
    if framework.place(plain) != place:
        raise ValueError(
            f"a is on the device {place} and {name} on {framework.place(plain)}; they must be on one"
        )
    return plain


def result_dtype(a: str, b: str) -> str:
    for name, dtype in ("a", a), ("b", b):
        if dtype not in _RESULT_DTYPES:
            raise TypeError(f"{name} has dtype {dtype}, must be one of {', '.join(_RESULT_DTYPES)}")
    if a != b:
        raise TypeError(f"a has dtype {a} and b has dtype {b}; they must be the same")
    return _RESULT_DTYPES[a]


def result_shape(a: tuple[int, ...], b: tuple[int, ...]) -> tuple[int, ...]:
    if not a or not b:
        raise ValueError(f"a has shape {a} and b has shape {b}; each needs at least one dimension")
    rows_of_b = b[-2] if len(b) > 1 else b[0]
    if a[-1] != rows_of_b:
        raise ValueError(
            f"a has shape {a} and b has shape {b}; the inner dimensions {a[-1]} and {rows_of_b} differ"
        )
    if len(a) == len(b) == 2:
        return a[0], b[1]
    return (*batch_shape(a, b), *a[-2:-1], *(b[-1:] if len(b) > 1 else ()))


def batch_shape(a: tuple[int, ...], b: tuple[int, ...]) -> list[int]:
    batch: list[int] = []
    for x, y in zip_longest(a[-3::-1], b[-3::-1], fillvalue=1):
        if x != y and x != 1 and y != 1:
            raise ValueError(
                f"a has shape {a} and b has shape {b}; batch dimensions {x} and {y} do not broadcast"
            )
        batch.insert(0, y if x == 1 else x)
    return batch


def check_can_be_factored(shape: tuple[int, ...], dtype: str) -> None:
    if _RESULT_DTYPES.get(dtype) != dtype:
        raise TypeError(f"a has dtype {dtype}, must be one of complex128, complex64, float64, float32")
    if len(shape) < 2 or shape[-1] != shape[-2]:
        raise ValueError(f"a has shape {shape}, must be a square matrix or a stack of them")


def check_out_fits(out_shape: tuple[int, ...], out_dtype: str, shape: tuple[int, ...], dtype: str) -> None:
    if out_dtype != dtype:
        raise TypeError(f"out has dtype {out_dtype}, must be {dtype}")
    if out_shape != shape:
        raise ValueError(f"out has shape {out_shape}, must be {shape}")


def check_out(framework: Framework, out: Any, shape: tuple[int, ...], dtype: str) -> None:
    check_out_fits(tuple(out.shape), framework.dtype_name(out), shape, dtype)
    if not framework.is_writable(out):
        raise ValueError("out is read-only")
    if 0 not in shape and not _axes_nest(shape, framework.byte_strides(out), out.itemsize):
        raise ValueError(
            "out has strides that may make its elements overlap, as those of a broadcast view do"
        )


def _axes_nest(shape: Sequence[int], strides: Sequence[int], span: int) -> bool:
    """Whether each axis steps over all the shorter ones, as in any slice or transpose of a packed array."""
    for stride, extent in sorted(zip(map(abs, strides), shape, strict=True)):
        if extent > 1 and stride < span:
            return False
        span += stride * (extent - 1)
    return True


def check_has_no_derivative(torch: Any, name: str, tensor: Any, advice: str) -> None:
    if tensor.requires_grad and torch.is_grad_enabled():
        raise ValueError(f"{name} requires gradients, {advice}, or call it under torch.no_grad()")
    if torch.autograd.forward_ad.unpack_dual(tensor).tangent is not None:
        raise ValueError(f"{name} has a forward-mode tangent, {advice}")
