"""Types, shapes and math modes, against numpy.matmul."""

from concurrent.futures import ThreadPoolExecutor
from importlib.metadata import version
from threading import Thread
from typing import Any

import numpy as np
import pytest

import crossgemm
from kinds import Kind, integers

SHAPES = [
    ((5, 7), (7, 3)),
    ((1, 1), (1, 1)),
    ((5, 1), (1, 3)),
    ((7,), (7,)),
    ((7,), (7, 3)),
    ((5, 7), (7,)),
    ((7,), (2, 7, 3)),
    ((2, 5, 7), (7,)),
    ((4, 5, 7), (4, 7, 3)),
    ((4, 5, 7), (7, 3)),
    ((5, 7), (4, 7, 3)),
    ((2, 3, 5, 7), (2, 3, 7, 4)),
    ((2, 1, 5, 7), (3, 7, 4)),
    ((2, 1, 4, 1, 7), (1, 3, 1, 7, 2)),
    ((0, 7), (7, 3)),
    ((5, 7), (7, 0)),
    ((5, 0), (0, 3)),
    ((0,), (0,)),
    ((0, 5, 7), (1, 7, 3)),
]


@pytest.mark.parametrize("dtype", ["complex128", "complex64", "float64", "float32", "float16"])
def test_dtypes(kind: Kind, dtype: str) -> None:
    a, b = integers(2, 67, 130, dtype=dtype), integers(2, 130, 45, dtype=dtype)
    wide = np.promote_types(dtype, "float32")
    kind.assert_equal(crossgemm.matmul(kind.put(a), kind.put(b)), a.astype(wide) @ b.astype(wide))


@pytest.mark.parametrize(("shape_a", "shape_b"), SHAPES, ids=str)
def test_shapes(kind: Kind, shape_a: tuple[int, ...], shape_b: tuple[int, ...]) -> None:
    a, b = integers(*shape_a), integers(*shape_b)
    expected = np.asarray(a @ b)
    kind.assert_equal(crossgemm.matmul(kind.put(a), kind.put(b)), expected)
    out = kind.put(np.full_like(expected, np.nan))
    assert crossgemm.matmul(kind.put(a), kind.put(b), out) is out
    kind.assert_equal(out, expected)


@pytest.mark.parametrize("math", ["default", "Native", "INTEGER", " fast ", "TF32"])
def test_math_modes_keep_the_bound(kind: Kind, math: str) -> None:
    k = 150
    a, b = np.random.default_rng(2).standard_normal((2, k, 2 * k)).view("complex128")
    exact = a[:9].astype(np.clongdouble) @ b
    error = abs(kind.get(crossgemm.matmul(kind.put(a), kind.put(b), math=math))[:9] - exact)
    assert np.all(error <= (2 * k + 4) * 2.0**-53 * (abs(a[:9]) @ abs(b)))


def test_nan_reaches_its_own_row_only(kind: Kind) -> None:
    a, b = integers(4, 5, dtype="float64"), integers(5, 3, dtype="float64")
    expected = a @ b
    a[1, 2] = expected[1] = np.nan
    kind.assert_equal(crossgemm.matmul(kind.put(a), kind.put(b)), expected)


def test_threads(kind: Kind) -> None:
    pairs = [(integers(60, 70 + i), integers(70 + i, 50)) for i in range(32)]

    def multiply(a: Any, b: Any) -> Any:
        return crossgemm.matmul(a, b, math="integer" if len(b) % 2 else "native")

    with ThreadPoolExecutor(4) as pool:
        results = [pool.submit(multiply, kind.put(a), kind.put(b)) for a, b in pairs]
    for (a, b), result in zip(pairs, results, strict=True):
        kind.assert_equal(result.result(), a @ b)


def test_other_threads_run_during_a_product() -> None:
    # A grid of batches takes many calls, so that a thread which runs meanwhile sees `out` half written.
    a, b = np.ones((200, 1, 32, 32)), np.ones((200, 32, 32))
    out = np.zeros((200, 200, 32, 32))
    worker = Thread(target=crossgemm.matmul, args=(a, b, out))
    worker.start()
    seen = set()
    while worker.is_alive():
        seen.add((out[0, 0, 0, 0], out[-1, -1, -1, -1]))
    assert (32, 0) in seen


def test_identity() -> None:
    assert crossgemm.__version__ == version("crossgemm")
    assert crossgemm.backend() in ("cuda", "hip", "cpu")
