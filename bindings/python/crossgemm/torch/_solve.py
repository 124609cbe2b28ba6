"""The derivatives of crossgemm.solve and trsm. They are solves and products, so they have every order."""

from collections.abc import Callable
from functools import partial
from typing import Any

import torch

from .._matmul import matmul
from ._calls import without_autocast

_Solver = Callable[..., Any]


class Solve(torch.autograd.Function):  # type: ignore[misc]
    """x = a^-1 b, where b has two axes or more. `solve_adjoint` is for systems with the adjoint of a."""

    @staticmethod
    def forward(a: Any, b: Any, solve: _Solver, solve_adjoint: _Solver, math: str, tolerance: float) -> Any:
        return solve(a.detach(), b.detach())

    @staticmethod
    def setup_context(ctx: Any, inputs: tuple[Any, ...], output: Any) -> None:
        a, b, ctx.solve, ctx.solve_adjoint, math, tolerance = inputs
        ctx.multiply = partial(without_autocast, matmul, math=math, tolerance=tolerance)
        ctx.b_shape = b.shape
        ctx.save_for_backward(a, output)
        ctx.save_for_forward(a, output)

    @staticmethod
    def backward(ctx: Any, *gradients: Any) -> tuple[Any, ...]:
        a, x = ctx.saved_tensors
        for_b = ctx.solve_adjoint(a.mH, gradients[0])
        for_a = -ctx.multiply(for_b, x.mH).sum_to_size(a.shape) if ctx.needs_input_grad[0] else None
        return for_a, for_b.sum_to_size(ctx.b_shape), None, None, None, None

    @staticmethod
    def jvp(ctx: Any, *tangents: Any) -> Any:
        a, x = ctx.saved_tensors
        return ctx.solve(a, tangents[1] - ctx.multiply(tangents[0], x))


def solve_triangles(
    a: Any, b: Any, trsm: _Solver, lower: bool, unit_diagonal: bool, math: str, tolerance: float
) -> Any:
    # The entries that are not read get no derivatives.
    used = a.tril(-int(unit_diagonal)) if lower else a.triu(int(unit_diagonal))
    return Solve.apply(used, b, partial(trsm, lower=lower), partial(trsm, lower=not lower), math, tolerance)
