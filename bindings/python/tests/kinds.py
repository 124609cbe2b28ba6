"""Test data, and its way to and from each framework."""

import sys
from typing import Any

import numpy as np

_random = np.random.default_rng(1)

# These cover each way in which a factor can be a vector, or be broadcast.
OPERATOR_SHAPES = [
    ((2, 3), (3, 4)),
    ((3,), (3,)),
    ((3,), (2, 3, 2)),
    ((2, 2, 3), (3,)),
    ((2, 1, 2, 2), (3, 2, 1)),
]
MIXED_DTYPES = [("float64", "complex128"), ("complex128", "float64")]


def integers(*shape: int, dtype: Any = "complex128") -> Any:
    """Small whole numbers, whose products are exact in every type and mode, so results compare as equal."""
    real, imaginary = _random.integers(-8, 9, (2, *shape))
    return np.asarray(real + 1j * imaginary if np.dtype(dtype).kind == "c" else real).astype(dtype)


def assert_same(actual: Any, expected: Any) -> None:
    """Two tensors, or nested tuples of them, are equal in dtype, device, shape and every value."""
    sys.modules["torch"].testing.assert_close(actual, expected, rtol=0, atol=0)


class Kind:
    """NumPy, and the base of the others."""

    module: Any = np

    def put(self, array: Any) -> Any:
        return array.copy()

    def get(self, array: Any) -> Any:
        assert type(array) is np.ndarray
        return array

    def assert_equal(self, actual: Any, expected: Any) -> None:
        np.testing.assert_array_equal(self.get(actual), expected, strict=True)


class TorchKind(Kind):
    def __init__(self, torch: Any, device: str) -> None:
        self.module, self.device = torch, device

    def put(self, array: Any) -> Any:
        return self.module.from_numpy(array.copy()).to(self.device)

    def get(self, array: Any) -> Any:
        assert array.device.type == self.device
        return array.numpy(force=True)

    def leaf(self, *shape: int, dtype: str = "complex128") -> Any:
        return self.put(integers(*shape, dtype=dtype)).requires_grad_()


class CuPyKind(Kind):
    def __init__(self, cupy: Any) -> None:
        self.module = cupy

    def put(self, array: Any) -> Any:
        return self.module.asarray(array.copy())

    def get(self, array: Any) -> Any:
        return array.get()
