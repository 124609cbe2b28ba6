"""Linear systems with a triangular matrix."""

from functools import partial
from typing import Any, cast

from . import _checks, _native, _product
from ._matmul import _Array
from ._solve import square_matrices


def trsm(
    a: _Array,
    b: _Array,
    math: str = "default",
    *,
    tolerance: float = 0.0,
    lower: bool = True,
    left: bool = True,
    unit_diagonal: bool = False,
    alpha: complex = 1.0,
) -> _Array:
    """The x for which a @ x is alpha b, or x @ a if left is False, where a is triangular.

    Only the lower or the upper triangle of a is read, and with unit_diagonal not its diagonal. A zero on the
    diagonal gives infinities or NaNs. The arrays, their shapes, math and tolerance are those of solve, but
    the call never waits for GPU arrays.
    """
    mode = _checks.math_mode(math)
    tolerance = _checks.tolerance_value(tolerance)
    alpha = _checks.scalar_value("alpha", alpha)
    for name, switch in ("lower", lower), ("left", left), ("unit_diagonal", unit_diagonal):
        _checks.check_switch(name, switch)
    framework, triangles = square_matrices(a)
    place, dtype = framework.place(triangles), framework.dtype_name(triangles)
    sides = _checks.companion(framework, place, "b", b)
    _checks.check_same_dtype(dtype, framework.dtype_name(sides))
    _checks.check_scalars_fit(dtype, alpha, 0)
    if left:
        _checks.result_shape(tuple(triangles.shape), tuple(sides.shape))
    else:
        # x a = b is a^T x^T = b^T.
        _checks.check_rows_fit(tuple(triangles.shape), tuple(sides.shape))
        triangles, lower = triangles.swapaxes(-1, -2), not lower

    def as_columns(x: Any) -> Any:
        return x[..., None] if sides.ndim == 1 else x if left else x.swapaxes(-1, -2)

    if framework.has_derivative(triangles, sides):
        from .torch._solve import solve_triangles

        again = partial(trsm, math=math, tolerance=tolerance, unit_diagonal=unit_diagonal)
        x = solve_triangles(
            triangles, alpha * as_columns(sides), again, lower, unit_diagonal, math, tolerance
        )
        return cast(_Array, x[..., 0] if sides.ndim == 1 else as_columns(x))

    with framework.current(place):
        batch = _checks.batch_shape(tuple(triangles.shape), tuple(sides.shape))
        x = framework.empty((*batch, *sides.shape[-2:]), dtype, triangles)
        if 0 in x.shape:
            _native.note_empty_product()
            return cast(_Array, x)
        x[...] = sides
        operation = _native.Operation.triangular_solve(alpha, lower, unit_diagonal)
        columns = framework.packed_stack(as_columns(x))
        stack = _product.readable(framework, triangles)
        _product.run(framework, place, operation, stack, columns, columns, mode, tolerance)
    return cast(_Array, x)
