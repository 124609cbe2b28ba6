"""Matrix products on NVIDIA and AMD GPUs, for PyTorch, CuPy and NumPy arrays."""

from . import _native
from ._matmul import matmul

__all__ = ["__version__", "backend", "matmul"]

__version__: str = _native.version()


def backend() -> str:
    """What this build runs on: "cuda", "hip" or "cpu"."""
    return _native.backend()
