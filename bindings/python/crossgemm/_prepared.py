"""Matrices that are encoded once for many products."""

from typing import Generic, TypeVar

from . import _native
from ._frameworks import framework_of

_Array = TypeVar("_Array")


class Prepared(Generic[_Array]):
    """What `prepare` gives. `matmul` takes it in the place of its `array`."""

    def __init__(self, array: _Array) -> None:
        self._slots: dict[tuple[str, int, float], _native.Slot] = {}
        self._array = array

    @property
    def array(self) -> _Array:
        return self._array

    def _slot(self, name: str, mode: int, tolerance: float) -> _native.Slot:
        return self._slots.setdefault((name, mode, tolerance), _native.Slot())


def prepare(a: _Array) -> Prepared[_Array]:
    """Promises that the array will not change, so that products with it can share their work on it.

    The result keeps the array alive, and may be either factor of `matmul`. That changes only the speed. The
    first product on each side, and in each mode, does the work, whose memory is freed with the result.

    Raises TypeError for a wrong kind of array.
    """
    framework_of("a", a).plain("a", a)
    return Prepared(a)
