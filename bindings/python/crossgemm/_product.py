"""The path of one product: check, copy what BLAS strides cannot describe, multiply."""

from functools import partial
from typing import Any

from . import _checks, _native
from ._frameworks import Framework, Place, framework_of


def multiply(
    a: Any,
    b: Any,
    out: Any,
    mode: int,
    tolerance: float,
    alpha: complex = 1.0,
    beta: complex = 0.0,
    slot_a: _native.Slot | None = None,
    slot_b: _native.Slot | None = None,
) -> Any:
    framework = framework_of("a", a)
    left = framework.plain("a", a)
    place = _checks.reachable_place(framework, left)
    right = _checks.companion(framework, place, "b", b)
    dtype = _checks.result_dtype(framework.dtype_name(left), framework.dtype_name(right))
    shape = _checks.result_shape(tuple(left.shape), tuple(right.shape))
    _checks.check_scalars_fit(dtype, alpha, beta)

    with framework.current(place):
        if out is None:
            out = result = framework.empty(shape, dtype, left)
        else:
            result = writable_out(framework, place, out, shape, dtype)
        slot_a, slot_b = _if_usable(slot_a, framework, left), _if_usable(slot_b, framework, right)
        if right.ndim == 1:
            right, result = right[:, None], result[..., None]
        if left.ndim == 1:
            left, result = left[None, :], result[..., None, :]
        if 0 in shape or left.shape[-1] == 0:
            scale(framework, place, _native.Operation.product(0, beta), result, beta != 0)
        else:
            factors = readable(framework, left), readable(framework, right)
            operation = _native.Operation.product(alpha, beta)
            update(framework, place, operation, factors, result, beta != 0, mode, tolerance, slot_a, slot_b)
    return out


def writable_out(framework: Framework, place: Place, out: Any, shape: tuple[int, ...], dtype: str) -> Any:
    result = _checks.companion(framework, place, "out", out)
    _checks.check_out(framework, result, shape, dtype)
    framework.note_write(result)
    return result


def update(
    framework: Framework,
    place: Place,
    operation: _native.Operation,
    factors: tuple[_native.Stack, _native.Stack],
    result: Any,
    needs_old_values: bool,
    mode: int,
    tolerance: float,
    slot_a: _native.Slot | None = None,
    slot_b: _native.Slot | None = None,
) -> None:
    """Runs the operation, through a copy of the result if the library cannot write that in place."""
    stack_c = framework.stack(result)
    target = result
    if stack_c is None or not _can_receive(stack_c, *factors):
        target = framework.empty(result.shape, framework.dtype_name(result), result)
        if needs_old_values:
            target[...] = result
        stack_c = framework.packed_stack(target)
    run(framework, place, operation, *factors, stack_c, mode, tolerance, slot_a, slot_b)
    if target is not result:
        result[...] = target


def run(
    framework: Framework,
    place: Place,
    operation: _native.Operation,
    a: _native.Stack,
    b: _native.Stack,
    c: _native.Stack,
    mode: int,
    tolerance: float,
    slot_a: _native.Slot | None = None,
    slot_b: _native.Slot | None = None,
) -> None:
    stream, workspace = framework.stream(place), partial(framework.workspace, place)
    _native.multiply(operation, a, b, c, mode, tolerance, place.device, stream, workspace, slot_a, slot_b)


def scale(
    framework: Framework, place: Place, operation: _native.Operation, result: Any, needs_old_values: bool
) -> None:
    """Runs an operation whose alpha is 0, in the place of one whose factors are empty."""
    if not needs_old_values:
        result[...] = 0
    elif 0 not in result.shape:
        # A stack needs an element, so these stand for the factors. They are never read.
        rows, columns = result.shape[-2:]
        a, b = (
            framework.packed_stack(framework.empty(shape, framework.dtype_name(result), result))
            for shape in ((rows, 1), (1, columns))
        )
        update(framework, place, operation, (a, b), result, True, _checks.math_mode("default"), 0)
    _native.note_empty_product()


def _if_usable(slot: _native.Slot | None, framework: Framework, array: Any) -> _native.Slot | None:
    """The library prepares one matrix at one address, so neither a stack nor an array that is copied."""
    if slot is None or array.ndim != 2 or 0 in array.shape:
        return None
    stack = framework.stack(array)
    return slot if stack is not None and stack.addressable else None


def readable(framework: Framework, array: Any) -> _native.Stack:
    stack = framework.stack(array)
    if stack is not None and stack.addressable:
        return stack
    # Of a matrix that is broadcast to a batch, one is enough: the library's call broadcasts it again.
    distinct = array[tuple(slice(1 if step == 0 else None) for step in framework.byte_strides(array)[:-2])]
    return packed_copy(framework, distinct)


def packed_copy(framework: Framework, array: Any) -> _native.Stack:
    # The copy is made on the product's stream, so the framework may reuse it as soon as the call returns.
    packed = framework.empty(array.shape, framework.dtype_name(array), array)
    packed[...] = array
    return framework.packed_stack(packed)


def _can_receive(c: _native.Stack, a: _native.Stack, b: _native.Stack) -> bool:
    return c.addressable and not (c.conjugated or c.may_overlap(a) or c.may_overlap(b))
