"""alpha and beta."""

from typing import Any

import numpy as np
import pytest

import crossgemm
from kinds import Kind, integers


@pytest.mark.parametrize("dtype", ["complex128", "complex64", "float64", "float32", "float16"])
@pytest.mark.parametrize(("shape_a", "shape_b"), [((3, 4), (4, 5)), ((2, 1, 3, 4), (3, 4, 2)), ((4,), (4,))])
def test_scales_and_adds(kind: Kind, dtype: str, shape_a: Any, shape_b: Any) -> None:
    a, b = integers(*shape_a, dtype=dtype), integers(*shape_b, dtype=dtype)
    product = np.asarray(a @ b, np.result_type(dtype, "float32"))
    c = integers(*product.shape, dtype=product.dtype)
    alpha, beta = (2 - 3j, -1 + 2j) if product.dtype.kind == "c" else (-3, 0.5)
    kind.assert_equal(crossgemm.matmul(kind.put(a), kind.put(b), alpha=alpha), alpha * product)
    out = kind.put(c)
    assert crossgemm.matmul(kind.put(a), kind.put(b), out, alpha=alpha, beta=beta) is out
    kind.assert_equal(out, alpha * product + beta * c)


def test_an_out_that_needs_a_copy_keeps_its_old_values(kind: Kind) -> None:
    a, c = integers(3, 3), integers(3, 6)
    x, out = kind.put(a), kind.put(c)
    crossgemm.matmul(x, x, out[:, ::2], beta=2j)
    c[:, ::2] = a @ a + 2j * c[:, ::2]
    kind.assert_equal(out, c)
    kind.assert_equal(
        crossgemm.matmul(x, x, x, alpha=np.float32(2), beta=np.complex64(1j)), 2 * a @ a + 1j * a
    )


def test_a_scalar_of_zero_reads_nothing(kind: Kind) -> None:
    a, spoilt = integers(3, 3), np.full((3, 3), np.nan + 0j)
    kind.assert_equal(crossgemm.matmul(kind.put(a), kind.put(a), kind.put(spoilt), alpha=2), 2 * a @ a)
    kind.assert_equal(crossgemm.matmul(kind.put(spoilt), kind.put(a), kind.put(a), alpha=0, beta=3), 3 * a)


def test_an_empty_sum_scales_out(kind: Kind) -> None:
    c = integers(2, 3, 4)
    a, b = kind.put(integers(2, 3, 0)), kind.put(integers(0, 4))
    kind.assert_equal(crossgemm.matmul(a, b, kind.put(c), beta=1j), 1j * c)
    assert crossgemm.last_report().method == "none"


@pytest.mark.parametrize(
    ("scalars", "error", "message"),
    [
        ({"alpha": 1j}, TypeError, "alpha = 1j, must be real, since the result has dtype float64"),
        ({"beta": 1j}, TypeError, "beta = 1j, must be real"),
        ({"alpha": "2"}, TypeError, "alpha is a str, must be a Python or NumPy number"),
        ({"beta": np.ones(3)}, TypeError, "beta is a ndarray"),
        ({"beta": 1, "out": None}, ValueError, "beta = 1.0, but there is no out"),
    ],
)
def test_refuses(kind: Kind, scalars: dict[str, Any], error: type[Exception], message: str) -> None:
    a = integers(3, 3, dtype="float64")
    out = kind.put(a)
    with pytest.raises(error, match=message):
        crossgemm.matmul(kind.put(a), kind.put(a), **{"out": out, **scalars})
    kind.assert_equal(out, a)
