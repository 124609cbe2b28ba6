"""herk and trsm. The triangles have powers of two on their diagonals, so results compare as equal."""

import itertools
from functools import partial
from typing import Any

import numpy as np
import pytest

import crossgemm
from kinds import Kind, TorchKind, integers

DTYPES = ["complex128", "complex64", "float64", "float32"]


def triangle(n: int, lower: bool) -> Any:
    return np.tri(n, dtype=bool) if lower else np.tri(n, dtype=bool).T


def adjoint(x: Any) -> Any:
    return x.conj().swapaxes(-1, -2)


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("lower", [True, False])
def test_herk_gives_one_triangle(kind: Kind, dtype: str, lower: bool) -> None:
    for shape in (1, 1), (70, 9), (2, 3, 4, 5), (3, 0), (0, 2, 2):
        a = integers(*shape, dtype=dtype)
        expected = np.where(triangle(shape[-2], lower), a @ adjoint(a), 0)
        kind.assert_equal(crossgemm.herk(kind.put(a), lower=lower), expected)
        kind.assert_equal(crossgemm.herk(adjoint(kind.put(adjoint(a))), lower=lower, alpha=-2), -2 * expected)


@pytest.mark.parametrize("lower", [True, False])
@pytest.mark.parametrize("k", [0, 3])
def test_herk_leaves_the_other_triangle_of_out(kind: Kind, lower: bool, k: int) -> None:
    a, c = integers(2, 4, k), integers(2, 8, 8)
    for view in lambda x: x[:, :4, :4], lambda x: x[:, :4, :4].swapaxes(1, 2), lambda x: x[:, ::2, ::2]:
        whole, expected = kind.put(c), c.copy()
        out = view(whole)
        assert crossgemm.herk(kind.put(a), out, lower=lower, alpha=2, beta=3) is out
        updated = 2 * a @ adjoint(a) + 3 * np.where(np.eye(4), view(c).real, view(c))
        view(expected)[...] = np.where(triangle(4, lower), updated, view(c))
        kind.assert_equal(whole, expected)


def test_herk_may_overwrite_its_factor(kind: Kind) -> None:
    a = integers(4, 4)
    x = kind.put(a)
    kind.assert_equal(crossgemm.herk(x, x), np.where(triangle(4, True), a @ adjoint(a), a))


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize(("batch", "shape"), [((), (70, 70)), ((), (4,)), ((3,), (4,)), ((2, 1), (3, 4, 4))])
def test_trsm_reads_only_its_triangle(kind: Kind, dtype: str, batch: Any, shape: Any) -> None:
    n = shape[-1]
    for lower, left, unit_diagonal in itertools.product([True, False], repeat=3):
        off_diagonal = triangle(n, lower) & ~np.eye(n, dtype=bool)
        a = np.where(
            off_diagonal, integers(n, n, dtype=dtype), np.eye(n, dtype=dtype) * (1 if unit_diagonal else 4)
        )
        given = np.where(off_diagonal if unit_diagonal else triangle(n, lower), a, np.nan)
        x = integers(*shape, dtype=dtype)
        b, alpha = a @ x if left else x @ a, 2j if x.dtype.kind == "c" else 2
        expected = alpha * x + np.zeros((*batch, *[1] * min(len(shape), 2)), dtype)
        solve = partial(crossgemm.trsm, lower=lower, left=left, unit_diagonal=unit_diagonal, alpha=alpha)
        stack, sides = np.broadcast_to(given, (*batch, n, n)), kind.put(b)
        kind.assert_equal(solve(kind.put(stack), sides), expected)
        kind.assert_equal(solve(adjoint(kind.put(adjoint(stack))), sides), expected)
        kind.assert_equal(sides, b)


def test_trsm_of_a_stack_and_of_nothing(kind: Kind) -> None:
    a, x = np.tril(integers(3, 4, 4), -1) + np.eye(4), integers(3, 2, 4)
    kind.assert_equal(crossgemm.trsm(kind.put(a), kind.put(x @ a), left=False), x)
    kind.assert_equal(crossgemm.trsm(kind.put(a), kind.put(x[:, :0]), left=False), x[:, :0])


@pytest.mark.parametrize(
    ("function", "shapes", "options", "error", "message"),
    [
        (crossgemm.herk, [(3,)], {}, ValueError, "must be a matrix or a stack"),
        (crossgemm.herk, [(3, 2), (2, 2)], {}, ValueError, r"out has shape \(2, 2\), must be \(3, 3\)"),
        (crossgemm.herk, [(3, 2)], {"alpha": 1j}, TypeError, "alpha = 1j, must be real"),
        (crossgemm.herk, [(3, 2)], {"beta": 1}, ValueError, "there is no out"),
        (crossgemm.herk, [(3, 2)], {"lower": "U"}, TypeError, "lower = 'U', must be True or False"),
        (crossgemm.trsm, [(3, 2), (3, 2)], {}, ValueError, "must be a square matrix"),
        (crossgemm.trsm, [(3, 3), (2, 3)], {}, ValueError, "3 and 2 differ"),
        (crossgemm.trsm, [(3, 3), (3, 2)], {"left": False}, ValueError, "last dimensions must agree"),
        (crossgemm.trsm, [(3, 3), (3, 2)], {"math": "reproducible"}, RuntimeError, "does not serve trsm"),
    ],
)
def test_refuses(kind: Kind, function: Any, shapes: Any, options: Any, error: Any, message: str) -> None:
    with pytest.raises(error, match=message):
        function(*(kind.put(integers(*shape)) for shape in shapes), **options)


@pytest.mark.parametrize("lower", [True, False])
def test_derivatives(tensors: TorchKind, lower: bool) -> None:
    autograd = tensors.module.autograd
    a = tensors.put(integers(2, 2) + 30 * np.eye(2)).requires_grad_()
    for function, inputs in [
        (partial(crossgemm.herk, lower=lower, alpha=2), (tensors.leaf(2, 1),)),
        (partial(crossgemm.trsm, lower=lower, alpha=2j), (a, tensors.leaf(2))),
        (partial(crossgemm.trsm, lower=lower, left=False, unit_diagonal=True), (a, tensors.leaf(2, 1, 2))),
    ]:
        assert tensors.module.equal(function(*inputs), function(*(x.detach() for x in inputs)))
        assert autograd.gradcheck(function, inputs, check_forward_ad=True)
        assert autograd.gradgradcheck(function, inputs, fast_mode=True)
    with pytest.raises(ValueError, match="out= cannot be differentiated"):
        crossgemm.herk(a, a.detach().clone())
