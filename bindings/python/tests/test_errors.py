"""Bad arguments raise, name the cause, and leave `out` alone."""

from typing import Any

import numpy as np
import pytest

import crossgemm
from kinds import Kind, integers

SQUARE = integers(3, 3)


@pytest.mark.parametrize(
    ("a", "b", "error", "message"),
    [
        (integers(3, 3, dtype="int32"), SQUARE, TypeError, "a has dtype int32, must be one of"),
        (SQUARE, integers(3, 3, dtype="bool"), TypeError, "b has dtype bool, must be one of"),
        (
            SQUARE,
            integers(3, 3, dtype="float32"),
            TypeError,
            "a has dtype complex128 and b has dtype float32",
        ),
        (SQUARE, integers(4, 3), ValueError, "inner dimensions 3 and 4 differ"),
        (SQUARE, integers(2), ValueError, "inner dimensions 3 and 2 differ"),
        (SQUARE, integers(), ValueError, "at least one dimension"),
        (integers(2, 3, 3), integers(4, 3, 3), ValueError, "2 and 4 do not broadcast"),
        (SQUARE, integers(3, 2), ValueError, r"out has shape \(3, 3\), must be \(3, 2\)"),
        (SQUARE.real, SQUARE.real, TypeError, "out has dtype complex128, must be float64"),
    ],
)
def test_operands(kind: Kind, a: Any, b: Any, error: type[Exception], message: str) -> None:
    out = kind.put(SQUARE)
    with pytest.raises(error, match=message):
        crossgemm.matmul(kind.put(a), kind.put(b), out)
    kind.assert_equal(out, SQUARE)


@pytest.mark.parametrize(("math", "error"), [("quick", ValueError), (3, TypeError), (None, TypeError)])
def test_math(math: Any, error: type[Exception]) -> None:
    with pytest.raises(error, match=f"math = {math!r}, must be .*default, native, integer, fast, tf32"):
        crossgemm.matmul(SQUARE[:0], SQUARE, math=math)


@pytest.mark.parametrize(
    ("tolerance", "error"),
    [
        (-1e-8, ValueError),
        (np.inf, ValueError),
        (np.nan, ValueError),
        ("1e-8", TypeError),
        (1j, TypeError),
        (None, TypeError),
    ],
)
def test_tolerance(kind: Kind, tolerance: Any, error: type[Exception]) -> None:
    with pytest.raises(error, match=f"tolerance = {tolerance!r}, must be"):
        crossgemm.matmul(kind.put(SQUARE[:0]), kind.put(SQUARE), math="normwise", tolerance=tolerance)


def test_other_objects() -> None:
    with pytest.raises(TypeError, match="b is a list, must be a NumPy, CuPy or PyTorch array"):
        crossgemm.matmul(SQUARE, SQUARE.tolist())
    with pytest.raises(TypeError, match="a is a masked array"):
        crossgemm.matmul(SQUARE.view(np.ma.MaskedArray), SQUARE)


def test_read_only_out() -> None:
    out = np.frombuffer(SQUARE.tobytes(), SQUARE.dtype).reshape(3, 3)
    with pytest.raises(ValueError, match="out is read-only"):
        crossgemm.matmul(SQUARE, SQUARE, out)


def test_out_that_overlaps_itself() -> None:
    for strides in (0, 16), (16, 16), (-32, 16):
        out = np.lib.stride_tricks.as_strided(integers(20)[10:], (3, 3), strides)
        with pytest.raises(ValueError, match="overlap"):
            crossgemm.matmul(SQUARE, SQUARE, out)
