"""Linear systems and inverses, by LU with partial pivoting."""

from functools import partial
from itertools import product
from typing import Any, cast

from . import _checks, _native
from ._frameworks import HOST, Framework, framework_of
from ._matmul import _Array
from ._product import packed_copy

# A smaller matrix takes little time to copy, compared with an allocation on the device.
_LEAST_ORDER_KEPT_ON_DEVICE = 256


def solve(
    a: _Array, b: _Array, math: str = "default", *, tolerance: float = 0.0, check: bool = True
) -> _Array:
    """The x for which a @ x is b, with the shape rules of numpy.linalg.solve.

    a and b are both NumPy, both CuPy or both PyTorch arrays, on one device, and neither is changed. They have
    one dtype: complex128, complex64, float64 or float32. b is one vector if it has one axis, and otherwise
    a matrix or a stack. math and tolerance are those of matmul, but "reproducible" is not served.

    An exactly singular matrix raises the framework's linalg.LinAlgError, so the call waits for the GPU.
    With check=False it does not wait, and such a matrix gives infinities or NaNs.
    """
    mode = _checks.math_mode(math)
    tolerance = _checks.tolerance_value(tolerance)
    framework, matrices = square_matrices(a)
    sides = _checks.companion(framework, framework.place(matrices), "b", b)
    _checks.check_same_dtype(framework.dtype_name(matrices), framework.dtype_name(sides))
    _checks.result_shape(tuple(matrices.shape), tuple(sides.shape))
    columns = sides[:, None] if sides.ndim == 1 else sides
    if framework.has_derivative(matrices, columns):
        from .torch._solve import Solve

        again = partial(solve, math=math, tolerance=tolerance, check=check)
        x = Solve.apply(matrices, columns, again, again, math, tolerance)
    else:
        with framework.current(framework.place(matrices)):
            x = _solve_stack(framework, matrices, columns, mode, tolerance, check)
    return cast(_Array, x[..., 0] if sides.ndim == 1 else x)


def inv(a: _Array, math: str = "default", *, tolerance: float = 0.0, check: bool = True) -> _Array:
    """The inverse of a matrix, or of each in a stack. It is `solve` for the identity."""
    framework, matrices = square_matrices(a)
    order = matrices.shape[-1]
    with framework.current(framework.place(matrices)):
        identity = framework.empty((order, order), framework.dtype_name(matrices), matrices)
        identity[...] = 0
        identity.reshape(order * order)[:: order + 1] = 1
    return solve(a, cast(_Array, identity), math, tolerance=tolerance, check=check)


def square_matrices(a: Any) -> tuple[Framework, Any]:
    framework = framework_of("a", a)
    matrices = framework.plain("a", a)
    _checks.reachable_place(framework, matrices)
    _checks.check_can_be_factored(tuple(matrices.shape), framework.dtype_name(matrices))
    return framework, matrices


def _copy_for_factors(framework: Framework, matrix: Any) -> _native.Stack:
    """A large host matrix goes straight to the device, so that its factors never cross the bus."""
    if framework.place(matrix) != HOST or matrix.shape[0] < _LEAST_ORDER_KEPT_ON_DEVICE:
        return packed_copy(framework, matrix)
    stack = framework.stack(matrix)
    if stack is not None and stack.addressable and stack.by_rows and not stack.conjugated:
        return _native.copy_to_device(stack) or packed_copy(framework, matrix)
    stack = packed_copy(framework, matrix)
    return _native.copy_to_device(stack) or stack


def _solve_stack(framework: Framework, a: Any, b: Any, mode: int, tolerance: float, check: bool) -> Any:
    dtype, place = framework.dtype_name(a), framework.place(a)
    batch = _checks.batch_shape(tuple(a.shape), tuple(b.shape))
    x = framework.empty((*batch, *b.shape[-2:]), dtype, a)
    if 0 in x.shape:
        _native.note_empty_product()
        return x
    x[...] = b
    numbers = framework.empty((*a.shape[:-2], 1 + a.shape[-1]), "int32", a)
    factored = factors = None
    for index in product(*map(range, batch)):
        # Systems in a row that share a matrix share its factors too.
        own = tuple(i % extent for i, extent in zip(index[len(batch) + 2 - a.ndim :], a.shape, strict=False))
        if factors is None or own != factored:
            # The last matrix's factors are freed first.
            factors = None
            factors = _copy_for_factors(framework, a[own])
        _native.solve(
            factors,
            framework.packed_stack(x[index]),
            framework.export(numbers[own]),
            own == factored,
            mode,
            tolerance,
            place.device,
            framework.stream(place),
            partial(framework.workspace, place),
        )
        factored = own
    if check:
        _check_infos(framework, a.shape[:-2], numbers[..., 0].reshape(-1).tolist())
    return x


def _check_infos(framework: Framework, batch: tuple[int, ...], infos: list[int]) -> None:
    for index, info in zip(product(*map(range, batch)), infos, strict=True):
        if info != 0:
            name = f"a{list(index)}" if index else "a"
            raise framework.module.linalg.LinAlgError(
                f"{name} is singular: pivot {info} of its LU is exactly 0"
            )
