"""What the last product did."""

from dataclasses import dataclass

from . import _native


@dataclass(frozen=True)
class Report:
    """How a product ran. The numbers are 0 unless the method is "integer"."""

    method: str
    """The first word of gemm_last_method, such as "integer" or "tiled"; "none" if nothing was computed."""
    moduli: int
    """The most moduli that were used."""
    native_tiles: int
    """How many of the tiles were rejected, and went to the floating-point kernel."""
    tiles: int
    """The result's tiles of 128 x 128."""
    few_term_tiles: int = 0
    """How many of them have entries that were summed from lists of their few nonzero terms."""
    shortened_tiles: int = 0
    """How many of the others skipped a part of k that holds only zeros."""


def last_report() -> Report:
    """How this thread's last matmul ran. It waits for that product if the GPU has yet to decide."""
    description, *numbers = _native.last_product()
    return Report(description.split()[0], *numbers)
