"""DTensor, on two ranks. The test runs this file as a program for each."""

import os
import subprocess
import sys
from pathlib import Path
from typing import Any

import pytest

import crossgemm
from kinds import assert_same, integers

torch = pytest.importorskip("torch")
dtensor = pytest.importorskip("torch.distributed.tensor")
Shard, REPLICATE, PARTIAL = dtensor.Shard, dtensor.Replicate(), dtensor.Partial()


def test_two_ranks(tmp_path: Path) -> None:
    environment = {**os.environ, "GLOO_SOCKET_IFNAME": "lo"}
    command = ["timeout", "300", sys.executable, __file__, str(tmp_path / "store")]
    ranks = [subprocess.Popen([*command, rank], env=environment) for rank in ("0", "1")]
    assert [rank.wait() for rank in ranks] == [0, 0]


def distribute(mesh: Any, whole: Any, placement: Any) -> Any:
    return dtensor.distribute_tensor(whole.detach(), mesh, [placement]).requires_grad_()


def check_product(
    mesh: Any, shapes: Any, placements: Any, dtypes: Any = ("float64", "float64"), math: str = "default"
) -> Any:
    """Checks the result and the gradients, and gives the result's placement."""
    wholes = [
        torch.from_numpy(integers(*shape, dtype=dtype)).requires_grad_()
        for shape, dtype in zip(shapes, dtypes, strict=True)
    ]
    factors = [distribute(mesh, *pair) for pair in zip(wholes, placements, strict=True)]
    ours, theirs = (
        crossgemm.matmul(*factors, math=math, alpha=2),
        2 * wholes[0] @ wholes[1].to(wholes[0].dtype),
    )
    assert_same(ours.full_tensor(), theirs)
    gradients = torch.autograd.grad(ours, factors, distribute(mesh, theirs, Shard(theirs.ndim - 1)))
    assert_same(tuple(x.full_tensor() for x in gradients), torch.autograd.grad(theirs, wholes, theirs))
    return ours.placements[0]


def check_rank(mesh: Any) -> None:
    matrices = (4, 6), (6, 2)
    assert check_product(mesh, matrices, (Shard(0), REPLICATE), ("complex128", "float64")) == Shard(0)
    assert check_product(mesh, matrices, (REPLICATE, Shard(1))) == Shard(1)
    assert check_product(mesh, matrices, (Shard(1), Shard(0))) == PARTIAL
    assert check_product(mesh, matrices, (Shard(1), Shard(0)), math="reproducible") != PARTIAL
    assert check_product(mesh, ((2, 4, 3, 6), (4, 6, 2)), (Shard(1), Shard(0))) == Shard(1)
    whole = torch.from_numpy(integers(4, 4))
    x = distribute(mesh, whole, Shard(0)).detach()
    for alpha in 1j, 3:
        assert_same(crossgemm.matmul(x, x, alpha=alpha).full_tensor(), alpha * whole @ whole)
    with pytest.raises(TypeError, match="a DTensor has no memory of its own"):
        crossgemm.herk(x)
    # An axis of 3 is split unevenly.
    for axis in range(3):
        check_product(mesh, ((3, 4, 2), (2, 3)), (Shard(axis), REPLICATE))
        check_product(mesh, ((4,), (2, 4, 3)), (REPLICATE, Shard(axis)))


if __name__ == "__main__":
    torch.distributed.init_process_group("gloo", f"file://{sys.argv[1]}", rank=int(sys.argv[2]), world_size=2)
    check_rank(dtensor.init_device_mesh("cpu", (2,)))
    torch.distributed.barrier()
    torch.distributed.destroy_process_group()
