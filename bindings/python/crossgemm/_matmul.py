"""The public product, which sends tensors through PyTorch's dispatcher when PyTorch has a part to play."""

import sys
from typing import Any, Protocol, TypeVar, cast

from . import _checks
from ._frameworks import is_jax_array
from ._prepared import Prepared
from ._product import multiply


class _SupportsDLPack(Protocol):
    def __dlpack_device__(self) -> Any: ...


_Array = TypeVar("_Array", bound=_SupportsDLPack)


def matmul(
    a: _Array | Prepared[_Array],
    b: _Array | Prepared[_Array],
    out: _Array | None = None,
    math: str = "default",
    *,
    tolerance: float = 0.0,
    alpha: complex = 1.0,
    beta: complex = 0.0,
) -> _Array:
    """alpha a b + beta out, with the shape rules of numpy.matmul.

    a, b and out are NumPy, CuPy, PyTorch or JAX arrays of one kind, on one device. a and b have one
    dtype: complex128, complex64, float64 or float32, which is also the result's, or float16 or bfloat16,
    whose result is float32. Or one is real and the other complex, of the same precision, which takes half the
    work of a complex product. GPU arrays are multiplied asynchronously, on their framework's current stream.
    It works under PyTorch's and JAX's transforms and compilers, and derivatives use the same math.
    Either factor may be what `prepare` gave for an array.

    out, if given, has the result's shape and dtype, and is returned. It may overlap a or b.
    alpha and beta are numbers. With a beta of 0, out is not read; any other beta needs an out.
    math is "default", "native", "integer", "fast", "tf32", "normwise" or "reproducible", in any letter case.
    tolerance is the error that the last two may add, relative to the norms of an entry's row and column.

    Raises TypeError for a wrong kind of array or dtype; ValueError for a wrong shape, device, math or
    tolerance, an out that cannot be written, or an out together with derivatives; RuntimeError if the GPU
    fails, or if the mode does not serve the dtype.
    """
    mode = _checks.math_mode(math)
    tolerance = _checks.tolerance_value(tolerance)
    alpha, beta = _checks.scalar_value("alpha", alpha), _checks.scalar_value("beta", beta)
    _checks.check_beta_has_out(beta, out)
    prepared_a = prepared_b = None
    if isinstance(a, Prepared):
        prepared_a, a = a, a.array
    if isinstance(b, Prepared):
        prepared_b, b = b, b.array
    torch: Any = sys.modules.get("torch")
    is_tensor = isinstance(a, getattr(torch, "Tensor", ()))
    if is_tensor and not hasattr(torch.library, "register_vmap"):
        # Such a release cannot have the operator, but its plain products are served.
        for name, array in ("a", a), ("b", b), ("out", out):
            if isinstance(array, torch.Tensor):
                _checks.check_has_no_derivative(
                    torch, name, array, "but derivatives need PyTorch 2.6 or later"
                )
    elif is_tensor:
        # torch.compile runs an import statement instead of tracing it, so even a first call breaks no graph.
        import crossgemm.torch._calls as calls

        if calls.needs_operator(a, b, out):
            return cast(_Array, calls.call_operator(a, b, out, math, tolerance, alpha, beta))
    elif is_jax_array(a) or is_jax_array(b):
        from . import _jax

        return cast(_Array, _jax.multiply(a, b, out, mode, tolerance, alpha))
    slot_a = None if prepared_a is None else prepared_a._slot("a", mode, tolerance)
    slot_b = None if prepared_b is None else prepared_b._slot("b", mode, tolerance)
    return cast(_Array, multiply(a, b, out, mode, tolerance, alpha, beta, slot_a, slot_b))
