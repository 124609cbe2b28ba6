"""The `kind` fixture runs a test on every kind of array that this machine has."""

import pytest

import crossgemm
from kinds import CuPyKind, Kind, TorchKind


def gpu_backend_or_skip() -> None:
    if crossgemm.backend() == "cpu":
        pytest.skip("built for the cpu backend")


@pytest.fixture
def torch_cpu() -> TorchKind:
    return TorchKind(pytest.importorskip("torch"), "cpu")


@pytest.fixture
def torch_gpu() -> TorchKind:
    gpu_backend_or_skip()
    torch = pytest.importorskip("torch")
    if not torch.cuda.is_available():
        pytest.skip("PyTorch has no GPU")
    return TorchKind(torch, "cuda")


@pytest.fixture
def cupy_gpu() -> CuPyKind:
    gpu_backend_or_skip()
    cupy = pytest.importorskip("cupy")
    if not cupy.cuda.is_available():
        pytest.skip("CuPy has no GPU")
    return CuPyKind(cupy)


@pytest.fixture(params=["numpy", "torch_cpu", "torch_gpu", "cupy_gpu"])
def kind(request: pytest.FixtureRequest) -> Kind:
    chosen: Kind = Kind() if request.param == "numpy" else request.getfixturevalue(request.param)
    return chosen


@pytest.fixture(params=["torch_cpu", "torch_gpu"])
def tensors(request: pytest.FixtureRequest) -> TorchKind:
    chosen: TorchKind = request.getfixturevalue(request.param)
    return chosen
