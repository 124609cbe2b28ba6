"""The path of one product: check, copy what BLAS strides cannot describe, multiply."""

from functools import partial
from typing import Any, Protocol, TypeVar, cast

from . import _checks, _native
from ._frameworks import Framework, framework_of


class _SupportsDLPack(Protocol):
    def __dlpack_device__(self) -> Any: ...


_Array = TypeVar("_Array", bound=_SupportsDLPack)


def matmul(a: _Array, b: _Array, out: _Array | None = None, math: str = "default") -> _Array:
    """The matrix product of a and b, with the shape rules of numpy.matmul.

    a, b and out are all NumPy, all CuPy or all PyTorch arrays, on one device. a and b have one dtype:
    complex128, complex64, float64 or float32, which is also the result's, or float16 or bfloat16, whose
    result is float32. GPU arrays are multiplied asynchronously, on their framework's current stream.

    out, if given, has the result's shape and dtype, and is returned. It may overlap a or b.
    math is "default", "native", "integer", "fast" or "tf32", in any letter case.

    Raises TypeError for a wrong kind of array or dtype; ValueError for a wrong shape, device or math, an
    out that cannot be written, or a tensor that requires gradients; RuntimeError if the GPU fails.
    """
    mode = _checks.math_mode(math)
    framework = framework_of("a", a)
    left = framework.plain("a", a)
    place = _checks.reachable_place(framework, left)
    right = _checks.companion(framework, place, "b", b)
    dtype = _checks.result_dtype(framework.dtype_name(left), framework.dtype_name(right))
    shape = _checks.result_shape(tuple(left.shape), tuple(right.shape))

    with framework.current(place):
        if out is None:
            out = result = framework.empty(shape, dtype, left)
        else:
            result = _checks.companion(framework, place, "out", out)
            _checks.check_out(framework, result, shape, dtype)
            framework.note_write(result)
        if 0 in shape:
            return cast(_Array, out)
        if left.shape[-1] == 0:
            result[...] = 0
            return cast(_Array, out)

        if right.ndim == 1:
            right, result = right[:, None], result[..., None]
        if left.ndim == 1:
            left, result = left[None, :], result[..., None, :]
        stack_a, stack_b = _readable(framework, left), _readable(framework, right)
        stack_c = framework.stack(result)
        target = result
        if stack_c is None or not _can_receive(stack_c, stack_a, stack_b):
            target = framework.empty(result.shape, dtype, result)
            stack_c = _packed_stack(framework, target)
        workspace = partial(framework.workspace, place)
        _native.multiply(stack_a, stack_b, stack_c, mode, place.device, framework.stream(place), workspace)
        if target is not result:
            result[...] = target
    return cast(_Array, out)


def _readable(framework: Framework, array: Any) -> _native.Stack:
    stack = framework.stack(array)
    if stack is not None and stack.addressable:
        return stack
    # The copy is made on the product's stream, so the framework may reuse it as soon as the call returns.
    packed = framework.empty(array.shape, framework.dtype_name(array), array)
    packed[...] = array
    return _packed_stack(framework, packed)


def _packed_stack(framework: Framework, packed: Any) -> _native.Stack:
    stack = framework.stack(packed)
    assert stack is not None
    return stack


def _can_receive(c: _native.Stack, a: _native.Stack, b: _native.Stack) -> bool:
    return c.addressable and not (c.conjugated or c.may_overlap(a) or c.may_overlap(b))
