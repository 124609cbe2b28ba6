"""solve and inv. Every step of LU is exact for these matrices, so results compare as equal."""

from typing import Any

import numpy as np
import pytest

import crossgemm
from kinds import Kind, TorchKind, integers

_random = np.random.default_rng(2)


def matrices(*batch: int, n: int, dtype: str = "complex128") -> Any:
    """L U with shuffled rows. The multipliers are small, so pivoting finds those very factors."""
    lower = np.tril(integers(*batch, n, n, dtype=dtype), -1) / 32 + np.eye(n)
    upper = np.triu(integers(*batch, n, n, dtype=dtype), 1) + 4 * np.eye(n)
    return (lower @ upper)[..., _random.permutation(n), :].astype(dtype)


@pytest.mark.parametrize("dtype", ["complex128", "complex64", "float64", "float32"])
@pytest.mark.parametrize(("n", "columns"), [(1, 1), (1, 3), (5, 1), (70, 3), (260, 2)])
def test_solves_and_leaves_its_arguments(kind: Kind, dtype: str, n: int, columns: int) -> None:
    a, x = matrices(n=n, dtype=dtype), integers(n, columns, dtype=dtype)
    given = kind.put(a), kind.put(a @ x)
    kind.assert_equal(crossgemm.solve(*given), x)
    kind.assert_equal(given[0], a)
    kind.assert_equal(given[1], a @ x)


@pytest.mark.parametrize(
    ("batch", "shape"),
    [((), (4,)), ((), (3, 4, 2)), ((2, 1), (3, 4, 2)), ((3,), (2, 1, 4, 4)), ((0,), (4, 2)), ((), (4, 0))],
)
def test_broadcasts(kind: Kind, batch: tuple[int, ...], shape: tuple[int, ...]) -> None:
    # Each matrix is a power of two times the first.
    first, x = matrices(n=4), integers(*shape)
    scales = 2.0 ** np.arange(np.prod(batch)).reshape(*batch, 1, 1)
    expected = x / scales if batch else x
    kind.assert_equal(crossgemm.solve(kind.put(first * scales), kind.put(first @ x)), expected)


def test_a_vector_serves_every_matrix_of_a_stack(kind: Kind) -> None:
    a, x = matrices(n=2), integers(2)
    kind.assert_equal(crossgemm.solve(kind.put(np.stack([a, 2 * a])), kind.put(a @ x)), np.stack([x, x / 2]))


def test_takes_views(kind: Kind) -> None:
    a, x = matrices(n=6), integers(6, 4)
    adjoint, sides = kind.put(a.conj().T), kind.put(a @ x)
    kind.assert_equal(crossgemm.solve(adjoint.conj().T, sides[:, ::2]), x[:, ::2])


def test_large_matrices_in_any_layout(kind: Kind) -> None:
    """Those on the host are factored in a copy on the device."""
    a, x = matrices(2, n=256, dtype="float64"), integers(2, 256, 1, dtype="float64")
    padded, by_columns = kind.put(np.pad(a, (0, 1)))[:2, :-1, :-1], kind.put(a.swapaxes(1, 2)).swapaxes(1, 2)
    for stack in padded, by_columns:
        kind.assert_equal(crossgemm.solve(stack, kind.put(a @ x)), x)
    kind.assert_equal(crossgemm.solve(padded[1], kind.put(a[1] @ x)), x)


def test_inverts(kind: Kind) -> None:
    a = matrices(2, n=4)
    np.testing.assert_array_equal(a @ kind.get(crossgemm.inv(kind.put(a))), np.stack([np.eye(4)] * 2))
    assert tuple(crossgemm.inv(kind.put(a[:, :0, :0])).shape) == (2, 0, 0)


def test_a_singular_matrix_raises_unless_it_is_unchecked(kind: Kind) -> None:
    a = kind.put(np.array([np.eye(2), [[1, 2], [2, 4]]]))
    with pytest.raises(kind.module.linalg.LinAlgError, match=r"a\[1\] is singular: pivot 2"):
        crossgemm.inv(a)
    unchecked = kind.get(crossgemm.inv(a, check=False))
    assert np.array_equal(unchecked[0], np.eye(2)) and not np.isfinite(unchecked[1]).any()


@pytest.mark.parametrize(
    ("a", "b", "error", "message"),
    [
        (integers(2, 2, dtype="float16"), integers(2), TypeError, "a has dtype float16, must be one of"),
        (integers(2, 2), integers(2, dtype="float64"), TypeError, "they must be the same"),
        (integers(2, 3), integers(3), ValueError, "must be a square matrix"),
        (integers(2), integers(2), ValueError, "must be a square matrix"),
        (integers(2, 2), integers(3, 1), ValueError, "2 and 3 differ"),
        (integers(2, 2, 2), integers(3, 2, 2), ValueError, "2 and 3 do not broadcast"),
    ],
)
def test_refuses(kind: Kind, a: Any, b: Any, error: type[Exception], message: str) -> None:
    with pytest.raises(error, match=message):
        crossgemm.solve(kind.put(a), kind.put(b))


def test_the_reproducible_mode_is_refused(kind: Kind) -> None:
    with pytest.raises(RuntimeError, match="REPRODUCIBLE"):
        crossgemm.inv(kind.put(np.eye(2)), "reproducible")


@pytest.mark.parametrize(("batch", "shape"), [((), (2,)), ((2,), (2, 1)), ((), (2, 2, 1))])
def test_derivatives(tensors: TorchKind, batch: tuple[int, ...], shape: tuple[int, ...]) -> None:
    a = tensors.put(integers(*batch, 2, 2) + 30 * np.eye(2)).requires_grad_()
    inputs = a, tensors.leaf(*shape)
    assert tensors.module.autograd.gradcheck(crossgemm.solve, inputs, check_forward_ad=True)
    assert tensors.module.autograd.gradgradcheck(crossgemm.solve, inputs)
    assert tensors.module.autograd.gradcheck(crossgemm.inv, a)
