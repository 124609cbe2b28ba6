"""Importing this registers torch.ops.crossgemm.matmul. crossgemm.matmul does so at its first tensor."""

import sys

from . import _operator  # noqa: F401

if "torch.distributed.tensor" in sys.modules:
    from . import _sharding  # noqa: F401
