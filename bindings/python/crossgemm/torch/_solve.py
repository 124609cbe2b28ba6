"""The derivatives of crossgemm.solve. They are solves and products themselves, so they have every order."""

from collections.abc import Callable
from functools import partial
from typing import Any

import torch

from .._matmul import matmul


class Solve(torch.autograd.Function):  # type: ignore[misc]
    """x = a^-1 b, where b has two axes or more."""

    @staticmethod
    def forward(a: Any, b: Any, solve: Callable[[Any, Any], Any], math: str, tolerance: float) -> Any:
        return solve(a.detach(), b.detach())

    @staticmethod
    def setup_context(ctx: Any, inputs: tuple[Any, ...], output: Any) -> None:
        a, b, ctx.solve, math, tolerance = inputs
        ctx.multiply = partial(matmul, math=math, tolerance=tolerance)
        ctx.b_shape = b.shape
        ctx.save_for_backward(a, output)
        ctx.save_for_forward(a, output)

    @staticmethod
    def backward(ctx: Any, *gradients: Any) -> tuple[Any, ...]:
        a, x = ctx.saved_tensors
        for_b = ctx.solve(a.mH, gradients[0])
        for_a = -ctx.multiply(for_b, x.mH).sum_to_size(a.shape) if ctx.needs_input_grad[0] else None
        return for_a, for_b.sum_to_size(ctx.b_shape), None, None, None

    @staticmethod
    def jvp(ctx: Any, *tangents: Any) -> Any:
        a, x = ctx.saved_tensors
        return ctx.solve(a, tangents[1] - ctx.multiply(tangents[0], x))
