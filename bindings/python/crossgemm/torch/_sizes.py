"""Conditions on sizes that may be symbols, and may depend on data."""

from typing import Any

import torch


def holds(condition: Any, assumed: bool) -> bool:
    """A condition that only the data will decide is taken to be `assumed`. If that is True, the compiled
    program checks it."""
    if isinstance(condition, bool):
        return condition
    # This imports SymPy, which only a program with symbols has paid for.
    from torch.fx.experimental.symbolic_shapes import free_unbacked_symbols, statically_known_true

    if not free_unbacked_symbols(condition):
        return bool(condition)
    if statically_known_true(torch.sym_not(condition) if assumed else condition):
        return not assumed
    if assumed:
        torch._check(condition)
    return assumed
