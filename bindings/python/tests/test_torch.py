"""PyTorch's lazy bits, devices, streams, graphs and allocator."""

import itertools
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pytest

import crossgemm
from kinds import TorchKind, integers


def test_lazy_conjugates(tensors: TorchKind) -> None:
    a, b = integers(2, 5, 5), integers(2, 5, 5)
    views: list[Callable[[Any], Any]] = [
        lambda x: x,
        lambda x: x.conj(),
        lambda x: x.conj().swapaxes(1, 2),
        lambda x: x.swapaxes(1, 2),
    ]
    for view_a, view_b, view_c in itertools.product(views, repeat=3):
        out = view_c(tensors.put(np.zeros_like(a)))
        crossgemm.matmul(view_a(tensors.put(a)), view_b(tensors.put(b)), out)
        tensors.assert_equal(out, view_a(a) @ view_b(b))
    tensors.assert_equal(
        crossgemm.matmul(tensors.put(a).conj()[..., ::2], tensors.put(b)[:, :3]),
        a.conj()[..., ::2] @ b[:, :3],
    )


@pytest.mark.parametrize("columns", [1, 4])
def test_lazy_negatives(tensors: TorchKind, columns: int) -> None:
    a, b = integers(4, columns), integers(columns, columns, dtype="float64")
    negative = tensors.put(a).conj().imag
    assert negative.is_neg()
    tensors.assert_equal(crossgemm.matmul(negative, tensors.put(b)), -a.imag @ b)
    crossgemm.matmul(tensors.put(a.real), tensors.put(b), negative)
    tensors.assert_equal(negative, a.real @ b)


def test_bfloat16(tensors: TorchKind) -> None:
    a, b = integers(70, 90, dtype="float32"), integers(90, 50, dtype="float32")
    tensors.assert_equal(crossgemm.matmul(tensors.put(a).bfloat16(), tensors.put(b).bfloat16()), a @ b)


def test_tensors_that_are_refused(tensors: TorchKind) -> None:
    x = tensors.put(integers(3, 3))
    with pytest.raises(TypeError, match="a is a sparse"):
        crossgemm.matmul(x.cpu().to_sparse(), x)
    with pytest.raises(ValueError, match="b is on the device meta"):
        crossgemm.matmul(x, x.to("meta"))
    with pytest.raises(TypeError, match="a is a PyTorch array and b a NumPy array"):
        crossgemm.matmul(x, integers(3, 3))
    with pytest.raises(ValueError, match="overlap"):
        crossgemm.matmul(x, x, x[:1].expand(3, 3))


def test_autograd_notices_an_overwritten_tensor(torch_cpu: TorchKind) -> None:
    x, saved, weight = (torch_cpu.put(integers(3, 3, dtype="float64")) for _ in range(3))
    loss = (weight.requires_grad_() * saved).sum()
    crossgemm.matmul(x, x, saved)
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        loss.backward()


def test_inference_mode(tensors: TorchKind) -> None:
    a = integers(3, 3)
    with tensors.module.inference_mode():
        x = tensors.put(a)
        tensors.assert_equal(crossgemm.matmul(x, x, x.clone()), a @ a)


def test_deterministic_algorithms_fill_nothing(tensors: TorchKind) -> None:
    torch = tensors.module
    a = integers(130, 130)
    x = tensors.put(a)

    def count_fills(call: Callable[[], Any]) -> int:
        with torch.autograd.profiler.profile(record_shapes=True) as profile:
            call()
        return sum(
            event.name == "aten::fill_" and 0 not in event.input_shapes[0]
            for event in profile.function_events
        )

    torch.use_deterministic_algorithms(True)
    try:
        assert count_fills(lambda: torch.empty_like(x)) == 1
        for factor in x, x.clone().requires_grad_():
            assert count_fills(partial(crossgemm.matmul, factor, x, math="integer")) == 0
            tensors.assert_equal(crossgemm.matmul(factor, x, math="integer"), a @ a)
    finally:
        torch.use_deterministic_algorithms(False)


def test_devices_must_agree(torch_gpu: TorchKind) -> None:
    x = torch_gpu.put(integers(3, 3))
    with pytest.raises(ValueError, match=r"a is on the device (cuda|hip):0 and b on cpu"):
        crossgemm.matmul(x, x.cpu())


def test_a_device_that_is_not_current(torch_gpu: TorchKind) -> None:
    torch = torch_gpu.module
    if torch.cuda.device_count() < 2:
        pytest.skip("needs two GPUs")
    a = integers(200, 200)
    x = torch_gpu.put(a).to("cuda:1")
    result = crossgemm.matmul(x, x, math="integer")
    assert (result.device.index, torch.cuda.current_device()) == (1, 0)
    torch_gpu.assert_equal(result, a @ a)


@pytest.mark.parametrize("math", ["native", "integer"])
def test_runs_on_the_current_stream_without_waiting(torch_gpu: TorchKind, math: str) -> None:
    torch = torch_gpu.module
    a = integers(256, 256)
    source, x = torch_gpu.put(a), torch_gpu.put(np.zeros_like(a))
    stream = torch.cuda.Stream()
    torch.cuda.synchronize()
    with torch.cuda.stream(stream):
        # Loading kernels may wait for the device, so that comes first.
        crossgemm.matmul(x, x, math=math)
        torch.cuda._sleep(400_000_000)
        x.copy_(source)
        result = crossgemm.matmul(x, x, math=math)
        assert not stream.query()
        torch_gpu.assert_equal(result, a @ a)


@pytest.mark.parametrize("math", ["native", "integer"])
def test_graph_capture(torch_gpu: TorchKind, math: str) -> None:
    torch = torch_gpu.module
    x = torch_gpu.put(integers(256, 256))
    crossgemm.matmul(x, x.mH, math=math)
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        result = crossgemm.matmul(x, x.mH, math=math)
    for _ in range(2):
        a = integers(256, 256)
        x.copy_(torch_gpu.put(a))
        graph.replay()
        torch_gpu.assert_equal(result, a @ a.conj().T)


def test_workspace_comes_from_the_caching_allocator(torch_gpu: TorchKind) -> None:
    cuda = torch_gpu.module.cuda
    a = integers(512, 512)
    x, out = torch_gpu.put(a), torch_gpu.put(a)
    cuda.reset_peak_memory_stats()
    before = cuda.memory_allocated()
    crossgemm.matmul(x, x, out, math="integer")
    assert cuda.max_memory_allocated() > before >= cuda.memory_allocated()
    torch_gpu.assert_equal(out, a @ a)


def test_an_old_pytorch_multiplies_plain_tensors(tensors: TorchKind, monkeypatch: pytest.MonkeyPatch) -> None:
    torch = pytest.importorskip("torch")
    monkeypatch.delattr(torch.library, "register_vmap", raising=False)
    a, b = (tensors.leaf(*shape, dtype="complex128").detach().real.round() for shape in ((3, 4), (4, 2)))
    assert torch.equal(crossgemm.matmul(a, b), a @ b)
    with pytest.raises(ValueError, match="b requires gradients, but derivatives need PyTorch"):
        crossgemm.matmul(a, b.requires_grad_())
