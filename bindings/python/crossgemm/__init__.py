"""Matrix products and linear solves on NVIDIA and AMD GPUs, for PyTorch, JAX, CuPy and NumPy arrays."""

# The order matters: the runtime is chosen before the library is loaded.
from . import _hip_runtime, _native  # noqa: F401
from ._herk import herk
from ._matmul import matmul
from ._prepared import Prepared, prepare
from ._report import Report, last_report
from ._solve import inv, solve
from ._trsm import trsm

__all__ = [
    "Prepared",
    "Report",
    "__version__",
    "backend",
    "herk",
    "inv",
    "last_report",
    "matmul",
    "prepare",
    "solve",
    "trsm",
]

__version__: str = _native.version()


def backend() -> str:
    """What this build runs on: "cuda", "hip" or "cpu"."""
    return _native.backend()
