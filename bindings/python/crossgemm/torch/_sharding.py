"""How DTensor may split the operator among devices."""

from typing import Any

import torch
from torch.distributed.tensor import DTensor, Partial, Replicate, Shard
from torch.distributed.tensor._op_schema import RuntimeSchemaInfo
from torch.distributed.tensor.experimental import register_sharding

from .. import _checks
from . import _operator  # noqa: F401


def _placements(
    a: Any, b: Any, math: str = "default", *tolerance: Any, **alpha: Any
) -> list[tuple[list[Any], list[Any]]]:
    """Each choice has the placement of the result, and those of the factors, along one axis of the mesh."""
    batch = _checks.batch_shape(tuple(a.shape), tuple(b.shape))
    choices = [(Replicate(), Replicate(), Replicate())]
    for axis, extent in enumerate(batch):
        choices.append((Shard(axis), *(_along_batch_axis(x, len(batch) - axis, extent) for x in (a, b))))
    if a.ndim > 1:
        choices.append((Shard(len(batch)), Shard(a.ndim - 2), Replicate()))
    if b.ndim > 1:
        choices.append((Shard(len(batch) + (a.ndim > 1)), Replicate(), Shard(b.ndim - 1)))
    # A sum of the devices' parts would have bits that depend on their number.
    if _checks.math_mode(math) != _checks.math_mode("reproducible"):
        choices.append((Partial(), Shard(a.ndim - 1), Shard(max(b.ndim - 2, 0))))
    return [([result], [*factors]) for result, *factors in choices]


def _along_batch_axis(factor: Any, from_last: int, extent: int) -> Any:
    axis = factor.ndim - 2 - from_last
    return Shard(axis) if axis >= 0 and factor.shape[axis] == extent else Replicate()


register_sharding(torch.ops.crossgemm.matmul.default)(_placements)
# DTensor remembers its choices, and has to be told that the math matters to them.
DTensor._op_dispatcher.sharding_propagator.op_to_schema_info[torch.ops.crossgemm.matmul.default] = (
    RuntimeSchemaInfo(2)
)
