"""The rules for the functions' arguments. Each check raises before anything is written."""

from collections.abc import Callable, Sequence
from itertools import zip_longest
from math import inf
from numbers import Complex, Real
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
_MIXED_DTYPES = {"float64": "complex128", "float32": "complex64"}

# Takes a condition on sizes, and what to assume if they are symbols that only the data will decide.
Decider = Callable[[Any, bool], bool]


def _as_known(condition: Any, assumed: bool) -> bool:
    return bool(condition)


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


def scalar_value(name: str, scalar: object) -> complex:
    """A real number stays a float."""
    if isinstance(scalar, (float, int, Real)):
        return float(scalar)
    if not isinstance(scalar, (complex, Complex)):
        raise TypeError(f"{name} is a {type(scalar).__name__}, must be a Python or NumPy number")
    return complex(scalar) if scalar.imag != 0 else float(scalar.real)


def real_value(name: str, scalar: object) -> float:
    value = scalar_value(name, scalar)
    if isinstance(value, complex):
        raise TypeError(f"{name} = {scalar!r}, must be real")
    return value


def check_scalars_fit(dtype: str, alpha: complex, beta: complex) -> None:
    for name, scalar in ("alpha", alpha), ("beta", beta):
        if isinstance(scalar, complex) and not dtype.startswith("complex"):
            raise TypeError(f"{name} = {scalar!r}, must be real, since the result has dtype {dtype}")


def check_beta_has_out(beta: complex, out: object) -> None:
    if out is None and beta != 0:
        raise ValueError(f"beta = {beta!r}, but there is no out for it to scale")


def check_switch(name: str, value: object) -> None:
    if not isinstance(value, bool):
        raise TypeError(f"{name} = {value!r}, must be True or False")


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
    if a != b and _MIXED_DTYPES.get(a) != b and _MIXED_DTYPES.get(b) != a:
        raise TypeError(
            f"a has dtype {a} and b has dtype {b}; they must be the same, "
            "or real and complex of one precision"
        )
    return b if b.startswith("complex") else _RESULT_DTYPES[a]


def check_same_dtype(a: str, b: str) -> None:
    if a != b:
        raise TypeError(f"a has dtype {a} and b has dtype {b}; they must be the same")


def result_shape(a: tuple[int, ...], b: tuple[int, ...], holds: Decider = _as_known) -> tuple[int, ...]:
    if not a or not b:
        raise ValueError(f"a has shape {a} and b has shape {b}; each needs at least one dimension")
    rows_of_b = b[-2] if len(b) > 1 else b[0]
    if not holds(a[-1] == rows_of_b, True):
        raise ValueError(
            f"a has shape {a} and b has shape {b}; the inner dimensions {a[-1]} and {rows_of_b} differ"
        )
    if len(a) == len(b) == 2:
        return a[0], b[1]
    return (*batch_shape(a, b, holds), *a[-2:-1], *(b[-1:] if len(b) > 1 else ()))


def batch_shape(a: tuple[int, ...], b: tuple[int, ...], holds: Decider = _as_known) -> list[int]:
    batch: list[int] = []
    for x, y in zip_longest(a[-3::-1], b[-3::-1], fillvalue=1):
        if not (holds(x == 1, False) or holds(y == 1, False) or holds(x == y, True)):
            raise ValueError(
                f"a has shape {a} and b has shape {b}; batch dimensions {x} and {y} do not broadcast"
            )
        batch.insert(0, y if holds(x == 1, False) else x)
    return batch


def check_rows_fit(a: tuple[int, ...], b: tuple[int, ...]) -> None:
    """For a system whose matrix is on the right."""
    if b[-1:] != a[-1:]:
        raise ValueError(
            f"a has shape {a} and b has shape {b}; with left=False their last dimensions must agree"
        )


def check_is_f32_or_f64(dtype: str) -> None:
    if _RESULT_DTYPES.get(dtype) != dtype:
        raise TypeError(f"a has dtype {dtype}, must be one of complex128, complex64, float64, float32")


def check_can_be_factored(shape: tuple[int, ...], dtype: str) -> None:
    check_is_f32_or_f64(dtype)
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
