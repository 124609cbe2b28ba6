"""Importing this makes a HIP build use the runtime that comes with PyTorch, if there is one.

PyTorch's wheels load their own copy of the runtime by its path, even if the system's is loaded already, and
two runtimes know nothing of each other's memory and streams. Our library asks only for the runtime's soname,
so it takes PyTorch's copy if that is loaded first.
"""

import ctypes
import mmap
import re
from importlib.machinery import PathFinder
from pathlib import Path

# AMD's wheels keep ROCm in a package of its own, and pytorch.org's keep it in torch.
_HOMES = ("_rocm_sdk_core", "torch")


def _libraries(package: str, pattern: str) -> list[Path]:
    spec = PathFinder.find_spec(package)
    folders = spec.submodule_search_locations if spec else None
    return [path for folder in folders or () for path in sorted(Path(folder, "lib").glob(pattern))]


def _runtime_named_in(library: Path) -> bytes | None:
    with library.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
        match = re.search(rb"libamdhip64\.so\.\d+", content)
        return match[0] if match else None


def _load_pytorchs_runtime() -> None:
    for ours in Path(__file__).parent.glob("lib/libcrossgemm_python.so*"):
        for copy in (path for home in _HOMES for path in _libraries(home, "libamdhip64.so*")):
            # Another major version could not serve us, and its own dependencies would displace the system's.
            if _runtime_named_in(copy) == _runtime_named_in(ours):
                ctypes.CDLL(str(copy))
                return


_load_pytorchs_runtime()
