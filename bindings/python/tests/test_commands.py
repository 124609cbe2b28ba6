"""crossgemm-run and crossgemm-tune as pip installed them, run in a folder of their own."""

import ctypes.util
import os
import re
import signal
import subprocess
import sys
from importlib.metadata import files
from pathlib import Path

import pytest

import crossgemm
from kinds import TorchKind

INSTALLED = {file.name: file.locate() for file in files("crossgemm") or [] if "lib" not in file.parts}
RUN, TUNE = INSTALLED["crossgemm-run"], INSTALLED["crossgemm-tune"]


@pytest.fixture(autouse=True)
def elsewhere(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.chdir(tmp_path)


def call(*command: object, **variables: str) -> subprocess.CompletedProcess[str]:
    return subprocess.run(list(map(str, command)), capture_output=True, text=True, env=os.environ | variables)


def test_the_launcher_becomes_the_program() -> None:
    assert call(RUN, "--version").stdout == f"crossgemm-run {crossgemm.__version__}\n"
    assert call(RUN, "printf", "%s|%s", "--help", "two words").stdout == "--help|two words"
    assert call(RUN, "sh", "-c", "exit 42").returncode == 42
    assert call(RUN, "sh", "-c", "kill -PIPE $$").returncode == -signal.SIGPIPE
    assert call(RUN, "--math", "exact", "true").returncode == 125


def test_the_program_gets_nothing_of_pythons_environment() -> None:
    plain, launched = (
        set(call(*launcher, "env", "-0", LC_ALL="", LC_CTYPE="C").stdout.split("\0"))
        for launcher in ([], [RUN])
    )
    assert {entry.split("=")[0] for entry in plain ^ launched} == {
        "LD_PRELOAD",
        "CROSSGEMM_RUN_PID",
        "ASAN_OPTIONS",
    }


def test_the_cpu_drop_in_and_the_module_share_a_process() -> None:
    blas = ctypes.util.find_library("blas")
    if blas is None:
        pytest.skip("there is no CPU BLAS")
    program = f"""if True:
        import ctypes, numpy, crossgemm
        ctypes.CDLL({blas!r}, ctypes.RTLD_GLOBAL)
        a, c = numpy.random.default_rng(1).random((2, 9, 9))
        x, z = (ctypes.c_void_p(array.ctypes.data) for array in (a, c))
        one, zero = ctypes.c_double(1), ctypes.c_double(0)
        ctypes.CDLL(None).cblas_dgemm(101, 111, 111, 9, 9, 9, one, x, 9, x, 9, zero, z, 9)
        print(numpy.array_equal(c, crossgemm.matmul(a, a, math="reproducible", tolerance=1e-3)))
    """
    options = "--cpu-blas", "--report", "--math=reproducible", "--tolerance=1e-3"
    done = call(RUN, *options, sys.executable, "-c", program)
    assert done.stdout == "True\n", done.stderr
    assert "cblas_dgemm: 1 on the device" in done.stderr


def test_an_unchanged_pytorch_program_is_taken_over(torch_gpu: TorchKind) -> None:
    program = """if True:
        import torch
        a = torch.full((512, 512), 1 + 2j, dtype=torch.complex128, device="cuda")
        print((a @ a).eq(512 * (-3 + 4j)).all().item())
    """
    done = call(RUN, "--report", "--min-size=512", sys.executable, "-c", program)
    assert done.stdout == "True\n", done.stderr
    assert re.search(r"(?i)zgemm\w*: 1 taken", done.stderr)


def test_the_tuner() -> None:
    assert call(TUNE, "--help").stdout.startswith("crossgemm-tune [OPTION]")
    refused = call(TUNE, "--seconds", "none")
    assert (refused.returncode, refused.stderr[:15]) == (2, "crossgemm-tune:")
    assert '--seconds "none" must be a number' in refused.stderr
