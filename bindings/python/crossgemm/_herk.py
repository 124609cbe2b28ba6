"""One triangle of a matrix times its adjoint."""

from typing import Any, cast

from . import _checks, _native, _product
from ._frameworks import framework_of
from ._matmul import _Array


def herk(
    a: _Array,
    out: _Array | None = None,
    math: str = "default",
    *,
    tolerance: float = 0.0,
    lower: bool = True,
    alpha: float = 1.0,
    beta: float = 0.0,
) -> _Array:
    """The lower or the upper triangle of alpha a a^H + beta out, for a matrix or for each in a stack.

    This takes half the work of matmul, and the diagonal is exactly real. The other triangle of out is left
    alone; without out it is zero. For a^H a, pass the adjoint of a.

    a and out are both NumPy, both CuPy or both PyTorch arrays, of complex128, complex64, float64 or float32.
    alpha and beta are real. math and tolerance are those of matmul.
    """
    mode = _checks.math_mode(math)
    tolerance = _checks.tolerance_value(tolerance)
    alpha, beta = _checks.real_value("alpha", alpha), _checks.real_value("beta", beta)
    _checks.check_beta_has_out(beta, out)
    _checks.check_switch("lower", lower)
    framework = framework_of("a", a)
    matrices = framework.plain("a", a)
    place, dtype = _checks.reachable_place(framework, matrices), framework.dtype_name(matrices)
    _checks.check_is_f32_or_f64(dtype)
    if matrices.ndim < 2:
        raise ValueError(f"a has shape {tuple(matrices.shape)}, must be a matrix or a stack of them")
    if out is None and framework.has_derivative(matrices):
        from .torch._herk import Herk

        return cast(_Array, Herk.apply(matrices, math, tolerance, lower, alpha))

    shape = (*matrices.shape[:-1], matrices.shape[-2])
    result: Any
    with framework.current(place):
        if out is None:
            out = result = framework.empty(shape, dtype, matrices)
            result[...] = 0
        else:
            if framework.has_derivative(matrices, _checks.companion(framework, place, "out", out)):
                raise ValueError("herk with out= cannot be differentiated; use its result instead")
            result = _product.writable_out(framework, place, out, shape, dtype)
        if 0 in matrices.shape:
            _product.scale(framework, place, _native.Operation.rank_update(0, beta, lower), result, True)
        else:
            stack = _product.readable(framework, matrices)
            operation = _native.Operation.rank_update(alpha, beta, lower)
            _product.update(
                framework, place, operation, (stack, stack.adjoint()), result, True, mode, tolerance
            )
    return cast(_Array, out)
