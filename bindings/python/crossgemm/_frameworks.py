"""What differs between NumPy, CuPy and PyTorch. None of them is imported: an array's owner already is."""

import sys
from abc import ABC, abstractmethod
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from functools import cache
from math import prod
from typing import Any, NamedTuple

from ._native import Stack


class Place(NamedTuple):
    """Where an array lives: `backend` is "cpu", "cuda" or "hip"."""

    backend: str
    device: int

    def __str__(self) -> str:
        return "cpu" if self == HOST else f"{self.backend}:{self.device}"


# The library reads device -1 as the current one.
HOST = Place("cpu", -1)


class Framework(ABC):
    def __init__(self, module: Any) -> None:
        self.module = module

    @abstractmethod
    def plain(self, name: str, array: Any) -> Any:
        """The same memory, with ordinary indexing. Raises if the array cannot take part in a product."""

    @abstractmethod
    def place(self, array: Any) -> Place: ...

    @abstractmethod
    def dtype_name(self, array: Any) -> str: ...

    @abstractmethod
    def byte_strides(self, array: Any) -> Sequence[int]: ...

    @abstractmethod
    def empty(self, shape: Sequence[int], dtype: str, like: Any) -> Any: ...

    @abstractmethod
    def stack(self, array: Any) -> Stack | None:
        """The array through DLPack, or None if that would not describe its values."""

    def packed_stack(self, packed: Any) -> Stack:
        """The same for an array that `empty` gave, which DLPack always describes."""
        return Stack(self.export(packed), False)

    def export(self, array: Any) -> object:
        """The array as the compiled module takes it."""
        return array

    def is_writable(self, array: Any) -> bool:
        return True

    def note_write(self, array: Any) -> None:
        return None

    def has_derivative(self, *arrays: Any) -> bool:
        return False

    def current(self, place: Place) -> AbstractContextManager[object]:
        """Makes the device current."""
        return nullcontext()

    def stream(self, place: Place) -> int:
        return 0

    def workspace(self, place: Place, size: int) -> object:
        """Memory that the framework reuses in stream order, or None to leave that to the library."""
        return None


@cache
def _name_of(dtype: Any) -> str:
    return str(dtype).removeprefix("torch.")


class NumPy(Framework):
    def plain(self, name: str, array: Any) -> Any:
        if hasattr(array, "mask"):
            raise TypeError(f"{name} is a masked array; fill it first")
        return self.module.asarray(array)

    def place(self, array: Any) -> Place:
        return HOST

    def dtype_name(self, array: Any) -> str:
        return _name_of(array.dtype if array.dtype.isnative else array.dtype.newbyteorder())

    def byte_strides(self, array: Any) -> Sequence[int]:
        return tuple(array.strides)

    def empty(self, shape: Sequence[int], dtype: str, like: Any) -> Any:
        return self.module.empty(shape, dtype)

    def stack(self, array: Any) -> Stack | None:
        if not (array.dtype.isnative and array.flags.aligned and _has_forward_strides(array)):
            return None
        # NumPy cannot export bfloat16, which comes from another package.
        if array.dtype.kind not in "fc":
            raise TypeError(f"NumPy arrays of {array.dtype} cannot pass through DLPack")
        return Stack(array, False)

    def is_writable(self, array: Any) -> bool:
        return bool(array.flags.writeable)


def _has_forward_strides(array: Any) -> bool:
    # DLPack counts whole elements, and some CuPy releases export a negative stride as a huge positive one.
    size = array.itemsize
    return all(stride >= 0 and stride % size == 0 for stride in array.strides)


class CuPy(NumPy):
    def plain(self, name: str, array: Any) -> Any:
        return array

    def place(self, array: Any) -> Place:
        return Place("hip" if self.module.cuda.runtime.is_hip else "cuda", array.device.id)

    def stack(self, array: Any) -> Stack | None:
        if not (array.dtype.isnative and _has_forward_strides(array)):
            return None
        return Stack(self.export(array), False)

    def export(self, array: Any) -> object:
        # -1 asks for no ordering between streams: the product runs on the current one.
        return array.__dlpack__(stream=-1)

    def is_writable(self, array: Any) -> bool:
        return True

    def current(self, place: Place) -> AbstractContextManager[object]:
        scope: AbstractContextManager[object] = self.module.cuda.Device(place.device)
        return scope

    def stream(self, place: Place) -> int:
        return int(self.module.cuda.get_current_stream().ptr)

    def workspace(self, place: Place, size: int) -> object:
        # CuPy's pool would hand a captured graph's memory to the next array. On HIP it cannot ask.
        if place.backend == "hip" or self.module.cuda.get_current_stream().is_capturing():
            return None
        try:
            return self.export(self.module.empty(size, "uint8"))
        except MemoryError:
            return None


class PyTorch(Framework):
    def plain(self, name: str, array: Any) -> Any:
        if array.layout != self.module.strided or array.is_nested:
            raise TypeError(f"{name} is a sparse or nested tensor, must be dense")
        if not (array.is_cuda or array.is_cpu):
            raise ValueError(
                f"{name} is on the device {array.device}, must be on the CPU or a CUDA or HIP GPU"
            )
        return array

    def place(self, array: Any) -> Place:
        if array.is_cpu:
            return HOST
        return Place("hip" if self.module.version.hip else "cuda", array.get_device())

    def dtype_name(self, array: Any) -> str:
        return _name_of(array.dtype)

    def byte_strides(self, array: Any) -> Sequence[int]:
        return [stride * array.element_size() for stride in array.stride()]

    def empty(self, shape: Sequence[int], dtype: str, like: Any) -> Any:
        return self._unfilled(shape, getattr(self.module, dtype), like.device)

    def _unfilled(self, shape: Sequence[int], dtype: Any, device: Any) -> Any:
        torch = self.module
        if not torch.are_deterministic_algorithms_enabled():
            return torch.empty(shape, dtype=dtype, device=device)
        # torch.empty would now fill the tensor, which is wasted: the library reads only what it has written.
        storage = torch.UntypedStorage(prod(shape) * dtype.itemsize, device=device)
        return torch.empty(0, dtype=dtype, device=device).set_(storage, 0, shape)

    def stack(self, array: Any) -> Stack | None:
        # DLPack has no place for the lazy bits.
        if array.is_neg():
            return None
        conjugated = array.is_conj()
        return Stack(self.export(array.conj() if conjugated else array), conjugated)

    def export(self, array: Any) -> object:
        if array._python_dispatch:
            raise TypeError(f"a {type(array).__name__} has no memory of its own, so only matmul takes one")
        # Unlike __dlpack__, to_dlpack touches no stream.
        return self.module.to_dlpack(array)

    def note_write(self, array: Any) -> None:
        # So that autograd notices when a tensor that it saved has been overwritten.
        if not array.is_inference():
            self.module.autograd.graph.increment_version(array)

    def has_derivative(self, *arrays: Any) -> bool:
        torch = self.module
        return any(
            (x.requires_grad and torch.is_grad_enabled())
            or torch.autograd.forward_ad.unpack_dual(x).tangent is not None
            for x in arrays
        )

    def current(self, place: Place) -> AbstractContextManager[object]:
        return nullcontext() if place == HOST else self.module.cuda.device(place.device)

    def stream(self, place: Place) -> int:
        # This is how torch.compile's own code asks. A Stream object would take microseconds to make.
        return 0 if place == HOST else int(self.module._C._cuda_getCurrentRawStream(place.device))

    def workspace(self, place: Place, size: int) -> object:
        if place == HOST:
            return None
        torch = self.module
        try:
            memory = self._unfilled((size,), torch.uint8, torch.device("cuda", place.device))
        except torch.cuda.OutOfMemoryError:
            return None
        return self.export(memory)


_FRAMEWORKS = (("numpy", "ndarray", NumPy), ("torch", "Tensor", PyTorch), ("cupy", "ndarray", CuPy))
_framework_of_type: dict[type, Framework] = {}


def is_jax_array(array: object) -> bool:
    """JAX has no Framework, since it runs the product itself."""
    jax = sys.modules.get("jax")
    return jax is not None and type(array) not in _framework_of_type and isinstance(array, jax.Array)


def framework_of(name: str, array: object) -> Framework:
    if type(array) in _framework_of_type:
        return _framework_of_type[type(array)]
    for module_name, array_class, framework in _FRAMEWORKS:
        module = sys.modules.get(module_name)
        if isinstance(array, getattr(module, array_class, ())):
            return _framework_of_type.setdefault(type(array), framework(module))
    if is_jax_array(array):
        raise TypeError(
            f"{name} is a JAX array, which can only be a factor of matmul, beside a JAX or NumPy array"
        )
    raise TypeError(f"{name} is a {type(array).__name__}, must be a NumPy, CuPy or PyTorch array")
