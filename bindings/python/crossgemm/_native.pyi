from collections.abc import Callable

class Stack:
    """A DLPack array or capsule that has two axes or more, an element, and no negative stride."""

    def __init__(self, array: object, conjugated: bool) -> None: ...
    @property
    def addressable(self) -> bool: ...
    @property
    def conjugated(self) -> bool: ...
    def may_overlap(self, other: Stack, /) -> bool: ...

class Slot:
    """Holds the prepared operand that the first product with it makes, and releases that when it goes."""

def multiply(
    a: Stack,
    b: Stack,
    c: Stack,
    math: int,
    tolerance: float,
    device: int,
    stream: int,
    workspace: Callable[[int], object],
    slot_a: Slot | None,
    slot_b: Slot | None,
    /,
) -> None:
    """c = a b. `workspace` gives that many bytes through DLPack, or None to leave it to the library."""

def solve(
    a: Stack,
    b: Stack,
    numbers: object,
    is_factored: bool,
    math: int,
    tolerance: float,
    device: int,
    stream: int,
    workspace: Callable[[int], object],
    /,
) -> None:
    """b = a^-1 b for packed matrices. a gets its factors, and `numbers` LU's info and pivots, as int32."""

def note_empty_product() -> None:
    """Records that this thread's last product did not need the library."""

def last_product() -> tuple[str, int, int, int, int, int]:
    """The method's description, and then the numbers of a Report. It may wait for the device."""

def backend() -> str: ...
def version() -> str: ...
