"""CuPy's streams and memory."""

import numpy as np
import pytest

import crossgemm
from kinds import CuPyKind, integers


@pytest.mark.parametrize("math", ["native", "integer"])
def test_runs_on_the_current_stream(cupy_gpu: CuPyKind, math: str) -> None:
    # Only work on the captured stream is replayed.
    a, b = integers(256, 256), integers(256, 256)
    with cupy_gpu.module.cuda.Stream(non_blocking=True) as stream:
        x, out = cupy_gpu.put(a), cupy_gpu.put(np.zeros_like(a))
        crossgemm.matmul(x, x, out, math)
        pool = cupy_gpu.module.cuda.MemoryPool()
        stream.begin_capture()
        with cupy_gpu.module.cuda.using_allocator(pool.malloc):
            crossgemm.matmul(x, x, out, math)
        graph = stream.end_capture()
        assert pool.total_bytes() == 0, "the graph would write to memory that the pool may hand out again"
        x.set(b)
        graph.launch(stream)
        cupy_gpu.assert_equal(out, b @ b)


def test_managed_memory(cupy_gpu: CuPyKind) -> None:
    cuda = cupy_gpu.module.cuda
    a = integers(200, 200)
    with cuda.using_allocator(cuda.MemoryPool(cuda.malloc_managed).malloc):
        x = cupy_gpu.put(a)
        cupy_gpu.assert_equal(crossgemm.matmul(x, x, math="integer"), a @ a)


def test_host_arrays_do_not_mix_in(cupy_gpu: CuPyKind) -> None:
    with pytest.raises(TypeError, match="a is a CuPy array and b a NumPy array"):
        crossgemm.matmul(cupy_gpu.put(integers(3, 3)), integers(3, 3))
