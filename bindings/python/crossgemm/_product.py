"""The path of one product: check, copy what BLAS strides cannot describe, multiply."""

from functools import partial
from typing import Any

from . import _checks, _native
from ._frameworks import Framework, framework_of


def multiply(
    a: Any,
    b: Any,
    out: Any,
    mode: int,
    tolerance: float,
    slot_a: _native.Slot | None = None,
    slot_b: _native.Slot | None = None,
) -> Any:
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
        if 0 in shape or left.shape[-1] == 0:
            _native.note_empty_product()
            result[...] = 0
            return out

        slot_a, slot_b = _if_usable(slot_a, framework, left), _if_usable(slot_b, framework, right)
        if right.ndim == 1:
            right, result = right[:, None], result[..., None]
        if left.ndim == 1:
            left, result = left[None, :], result[..., None, :]
        stack_a, stack_b = _readable(framework, left), _readable(framework, right)
        stack_c = framework.stack(result)
        target = result
        if stack_c is None or not _can_receive(stack_c, stack_a, stack_b):
            target = framework.empty(result.shape, dtype, result)
            stack_c = framework.packed_stack(target)
        workspace = partial(framework.workspace, place)
        _native.multiply(
            stack_a,
            stack_b,
            stack_c,
            mode,
            tolerance,
            place.device,
            framework.stream(place),
            workspace,
            slot_a,
            slot_b,
        )
        if target is not result:
            result[...] = target
    return out


def _if_usable(slot: _native.Slot | None, framework: Framework, array: Any) -> _native.Slot | None:
    """The library prepares one matrix at one address, so neither a stack nor an array that is copied."""
    if slot is None or array.ndim != 2:
        return None
    stack = framework.stack(array)
    return slot if stack is not None and stack.addressable else None


def _readable(framework: Framework, array: Any) -> _native.Stack:
    stack = framework.stack(array)
    if stack is not None and stack.addressable:
        return stack
    # The copy is made on the product's stream, so the framework may reuse it as soon as the call returns.
    packed = framework.empty(array.shape, framework.dtype_name(array), array)
    packed[...] = array
    return framework.packed_stack(packed)


def _can_receive(c: _native.Stack, a: _native.Stack, b: _native.Stack) -> bool:
    return c.addressable and not (c.conjugated or c.may_overlap(a) or c.may_overlap(b))
