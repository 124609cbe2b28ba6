"""The derivatives of crossgemm.herk. They are products, so they have every order."""

from functools import partial
from typing import Any

import torch

from .._herk import herk
from .._matmul import matmul
from ._calls import without_autocast


class Herk(torch.autograd.Function):  # type: ignore[misc]
    @staticmethod
    def forward(a: Any, math: str, tolerance: float, lower: bool, alpha: float) -> Any:
        return herk(a.detach(), math=math, tolerance=tolerance, lower=lower, alpha=alpha)

    @staticmethod
    def setup_context(ctx: Any, inputs: tuple[Any, ...], output: Any) -> None:
        a, math, tolerance, lower, alpha = inputs
        ctx.multiply = partial(without_autocast, matmul, math=math, tolerance=tolerance, alpha=alpha)
        ctx.triangle = torch.tril if lower else torch.triu
        ctx.save_for_backward(a)
        ctx.save_for_forward(a)

    @staticmethod
    def backward(ctx: Any, *gradients: Any) -> tuple[Any, ...]:
        half = ctx.triangle(gradients[0])
        return ctx.multiply(half + half.mH, ctx.saved_tensors[0]), None, None, None, None

    @staticmethod
    def jvp(ctx: Any, *tangents: Any) -> Any:
        half = ctx.multiply(tangents[0], ctx.saved_tensors[0].mH)
        return ctx.triangle(half + half.mH)
