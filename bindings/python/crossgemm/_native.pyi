from collections.abc import Callable

class Stack:
    """A DLPack array or capsule that has two axes or more, an element, and no negative stride."""

    def __init__(self, array: object, conjugated: bool) -> None: ...
    @property
    def addressable(self) -> bool: ...
    @property
    def conjugated(self) -> bool: ...
    @property
    def by_rows(self) -> bool: ...
    def adjoint(self) -> Stack: ...
    def may_overlap(self, other: Stack, /) -> bool: ...

class Slot:
    """Holds the prepared operand that the first product with it makes, and releases that when it goes."""

class Operation:
    @staticmethod
    def product(alpha: complex, beta: complex, /) -> Operation:
        """c = alpha a b + beta c."""
    @staticmethod
    def rank_update(alpha: float, beta: float, lower: bool, /) -> Operation:
        """The same for one triangle of c, where b is the adjoint of a."""
    @staticmethod
    def triangular_solve(alpha: complex, lower: bool, unit_diagonal: bool, /) -> Operation:
        """c = alpha a^-1 c, where b is c."""

def multiply(
    operation: Operation,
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
    """`workspace` gives that many bytes through DLPack, or None to leave it to the library."""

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

def copy_to_device(matrix: Stack, /) -> Stack | None:
    """A packed copy, on the current device, of one row-major host matrix. None if there is no room."""

def xla_handler(for_device: bool, /) -> object:
    """A capsule for jax.ffi.register_ffi_target."""

def note_empty_product() -> None:
    """Records that this thread's last product did not need the library."""

def last_product() -> tuple[str, int, int, int, int, int]:
    """The method's description, and then the numbers of a Report. It may wait for the device."""

def backend() -> str: ...
def version() -> str: ...
