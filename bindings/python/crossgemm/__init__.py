"""Matrix products on NVIDIA and AMD GPUs, for PyTorch, CuPy and NumPy arrays."""

# The order matters: the runtime is chosen before the library is loaded.
from . import _hip_runtime, _native  # noqa: F401
from ._matmul import matmul
from ._prepared import Prepared, prepare
from ._report import Report, last_report

__all__ = ["Prepared", "Report", "__version__", "backend", "last_report", "matmul", "prepare"]

__version__: str = _native.version()


def backend() -> str:
    """What this build runs on: "cuda", "hip" or "cpu"."""
    return _native.backend()
