"""A process gets one HIP runtime. Stand-ins play the runtimes, PyTorch and our own compiled module."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import crossgemm

pytestmark = pytest.mark.skipif(shutil.which("cc") is None, reason="needs a C compiler")


def link(path, *options):
    path.parent.mkdir(parents=True, exist_ok=True)
    subprocess.run(
        ["cc", "-shared", "-o", path, "-Wl,--no-as-needed", *options, "-x", "c", "/dev/null"], check=True
    )


def loaded_runtimes(site, imports, their_runtime, their_version=7):
    system = site / "rocm/libamdhip64.so.7"
    link(system, "-Wl,-soname,libamdhip64.so.7")
    link(site / their_runtime, f"-Wl,-soname,libamdhip64.so.{their_version}")
    package = site / "crossgemm"
    shutil.copytree(Path(crossgemm.__file__).parent, package, ignore=shutil.ignore_patterns("lib", "*.so"))
    ours = package / "lib/libcrossgemm_python.so.0"
    link(ours, system, f"-Wl,-rpath,{system.parent}")
    load = "import ctypes\nctypes.CDLL({!r})\n".format
    (package / "_native.py").write_text(load(str(ours)) + "def __getattr__(name): return str\n")
    (site / "torch").mkdir(exist_ok=True)
    (site / "torch/__init__.py").write_text(load(str(site / their_runtime)))
    program = f"import {imports}; print(open('/proc/self/maps').read())"
    maps = subprocess.run(
        [sys.executable, "-c", program], cwd=site, check=True, capture_output=True, text=True
    )
    return {str(Path(word).relative_to(site)) for word in maps.stdout.split() if "libamdhip64" in word}


@pytest.mark.parametrize("imports", ["crossgemm, torch", "torch, crossgemm"])
@pytest.mark.parametrize("theirs", ["torch/lib/libamdhip64.so", "_rocm_sdk_core/lib/libamdhip64.so.7"])
def test_pytorchs_runtime_is_the_only_one_in_either_order(tmp_path, imports, theirs):
    assert loaded_runtimes(tmp_path, imports, theirs) == {theirs}


def test_without_such_a_pytorch_the_systems_runtime_is_used(tmp_path):
    assert loaded_runtimes(tmp_path, "crossgemm", "elsewhere/libamdhip64.so") == {"rocm/libamdhip64.so.7"}


def test_a_runtime_of_another_major_version_is_left_alone(tmp_path):
    found = loaded_runtimes(tmp_path, "crossgemm", "torch/lib/libamdhip64.so", their_version=6)
    assert found == {"rocm/libamdhip64.so.7"}
