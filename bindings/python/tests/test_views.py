"""Strides, aliasing, and what is copied."""

import itertools
import tracemalloc
from collections.abc import Callable
from typing import Any

import numpy as np
import pytest

import crossgemm
from kinds import Kind, TorchKind, integers

# Each is 3 x 4 x 4, taken from an array of 6 x 12 x 12.
VIEWS: list[Callable[[Any], Any]] = [
    lambda x: x[:3, 1:5, 2:6],
    lambda x: x[::2, :4, :4].swapaxes(1, 2),
    lambda x: x[3:, ::3, 8:],
    lambda x: x[:3, :4, ::3],
    lambda x: x[:4, :3, :4].swapaxes(0, 1),
    lambda x: x[:4, :4, :3].swapaxes(0, 2),
]


def test_every_view_in_every_role(kind: Kind) -> None:
    a, b, c = (integers(6, 12, 12) for _ in range(3))
    whole_a, whole_b = kind.put(a), kind.put(b)
    for view_a, view_b, view_c in itertools.product(VIEWS, repeat=3):
        whole_c, expected = kind.put(c), c.copy()
        view_c(expected)[...] = view_a(a) @ view_b(b)
        crossgemm.matmul(view_a(whole_a), view_b(whole_b), view_c(whole_c))
        kind.assert_equal(whole_c, expected)


def test_random_layouts() -> None:
    random = np.random.default_rng(3)

    def scrambled(*shape: int) -> Any:
        order = random.permutation(len(shape))
        steps = random.choice([1, 1, 1, 1, 1, 2, -1], len(shape))
        padded = integers(*(shape[i] * abs(steps[i]) + random.choice([0, 0, 1]) for i in order))
        stepped = padded.transpose(np.argsort(order))[tuple(slice(None, None, step) for step in steps)]
        return stepped[tuple(slice(extent) for extent in shape)]

    for _ in range(2000):
        *batch, m, n, k = random.integers(1, 4, random.integers(3, 7))
        a = scrambled(*(random.choice([1, extent]) for extent in batch), m, k)
        b = scrambled(*(random.choice([1, extent]) for extent in batch), k, n)
        expected = a @ b
        np.testing.assert_array_equal(crossgemm.matmul(a, b, scrambled(*expected.shape)), expected)


def test_strided_vectors(kind: Kind) -> None:
    a, c = integers(6, 6), integers(6, 6)
    whole_a, whole_c = kind.put(a), kind.put(c)
    crossgemm.matmul(whole_a, whole_a[:, 1], whole_c[:, 2])
    crossgemm.matmul(whole_a[:, 3], whole_a, whole_c[:, 4])
    c[:, 2], c[:, 4] = a @ a[:, 1], a[:, 3] @ a
    kind.assert_equal(whole_c, c)


@pytest.mark.parametrize("axis", range(3))
def test_zero_strides(kind: Kind, axis: int) -> None:
    a, b = integers(4, 4, 4).take([0], axis), integers(4, 4, 4)
    spread, expected = kind.module.broadcast_to(kind.put(a), b.shape), np.broadcast_to(a, b.shape)
    kind.assert_equal(crossgemm.matmul(spread, kind.put(b)), expected @ b)
    kind.assert_equal(crossgemm.matmul(kind.put(b), spread), b @ expected)


@pytest.mark.parametrize("axis", range(3))
def test_negative_strides(kind: Kind, axis: int) -> None:
    if isinstance(kind, TorchKind):
        pytest.skip("PyTorch has no negative strides")
    flip = (slice(None),) * axis + (slice(None, None, -1),)
    a, b = integers(3, 4, 4), integers(3, 4, 4)
    out = kind.put(integers(3, 4, 4))
    crossgemm.matmul(kind.put(a)[flip], kind.put(b)[flip], out[flip])
    kind.assert_equal(out, (a[flip] @ b[flip])[flip])


def test_out_may_be_an_input(kind: Kind) -> None:
    a, b = integers(150, 150), integers(150, 150)
    for role in range(2):
        operands = kind.put(a), kind.put(b)
        kind.assert_equal(crossgemm.matmul(*operands, out=operands[role]), a @ b)


def test_out_may_overlap_a_later_matrix_of_an_input(kind: Kind) -> None:
    a, b = integers(4, 5, 5), integers(3, 5, 5)
    whole = kind.put(a)
    kind.assert_equal(crossgemm.matmul(whole[:3], kind.put(b), whole[1:]), a[:3] @ b)


def test_numpy_storage_that_dlpack_cannot_describe() -> None:
    a = integers(4, 4)
    swapped = a.astype(a.dtype.newbyteorder())
    unaligned = np.zeros(a.nbytes + 1, "uint8")[1:].view(a.dtype).reshape(a.shape)
    field = np.zeros(a.shape, [("value", a.dtype), ("other", "float64")])["value"]
    for odd in swapped, unaligned, field:
        odd[...] = a
        np.testing.assert_array_equal(crossgemm.matmul(odd, a), a @ a, strict=True)
        np.testing.assert_array_equal(crossgemm.matmul(a, odd, out=odd), a @ a)


def test_read_only_inputs() -> None:
    a = integers(4, 4)
    a.flags.writeable = False
    np.testing.assert_array_equal(crossgemm.matmul(a, a.T), a @ a.T)


def test_transposes_and_broadcasts_are_not_copied() -> None:
    a, b = integers(3, 1, 128, 128), np.broadcast_to(integers(128, 256)[:, :128], (2, 128, 128))
    out = integers(3, 2, 128, 128).swapaxes(2, 3)
    tracemalloc.start()
    crossgemm.matmul(a.swapaxes(2, 3), b, out)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < b[0].nbytes / 4
    np.testing.assert_array_equal(out, a.swapaxes(2, 3) @ b)


def test_a_broadcast_matrix_is_copied_once() -> None:
    a, b = integers(40, 80)[:, ::2], integers(1000, 40, 1)
    tracemalloc.start()
    result = crossgemm.matmul(np.broadcast_to(a, (1000, 40, 40)), b)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < result.nbytes + 10 * a.nbytes
    np.testing.assert_array_equal(result, a @ b)


def test_a_copied_stack_is_broadcast_along_some_axes(kind: Kind) -> None:
    a, b = integers(3, 1, 4, 8), integers(4, 2)
    stack = kind.module.broadcast_to(kind.put(a)[..., ::2], (2, 3, 5, 4, 4))
    kind.assert_equal(crossgemm.matmul(stack, kind.put(b)), np.broadcast_to(a[..., ::2] @ b, (2, 3, 5, 4, 2)))
