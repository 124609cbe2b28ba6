"""Prepared operands give what their arrays give."""

import gc
import weakref

import numpy as np
import pytest

import crossgemm
from kinds import Kind

A, B = np.random.default_rng(5).integers(-3, 4, (2, 70, 140)).astype("float64").view("complex128")


@pytest.mark.parametrize("math", ["default", "integer", "reproducible"])
def test_one_prepared_array_serves_both_sides_and_any_shape(kind: Kind, math: str) -> None:
    prepared = crossgemm.prepare(kind.put(A))
    for other in B[:, :9], B[:, :20].copy(order="F"), B[:, 0], np.stack([B[:, :3], B[:, 3:6]]):
        assert np.array_equal(kind.get(crossgemm.matmul(prepared, kind.put(other), math=math)), A @ other)
    for other in B[:9], B[0], np.stack([B[:3], B[3:6]]):
        assert np.array_equal(kind.get(crossgemm.matmul(kind.put(other), prepared, math=math)), other @ A)
    assert np.array_equal(kind.get(crossgemm.matmul(prepared, prepared, math=math)), A @ A)


def test_the_result_may_lie_either_way() -> None:
    prepared = crossgemm.prepare(A)
    for out in np.empty((70, 70), "complex128", order="C"), np.empty((70, 70), "complex128", order="F"):
        assert np.array_equal(crossgemm.matmul(prepared, B, out), A @ B)


def test_stacks_vectors_and_views_that_need_a_copy_are_accepted() -> None:
    for array in np.stack([A, B]), A[0], A[::-1], A[:0]:
        prepared = crossgemm.prepare(array)
        for _ in range(2):
            assert np.array_equal(crossgemm.matmul(prepared, B), array @ B)


def test_the_array_lives_as_long_as_its_prepared_form() -> None:
    array = A.copy()
    alive = weakref.ref(array)
    prepared = crossgemm.prepare(array)
    del array
    assert np.array_equal(crossgemm.matmul(prepared, B), A @ B)
    del prepared
    gc.collect()
    assert alive() is None


def test_only_arrays_can_be_prepared() -> None:
    with pytest.raises(TypeError, match="a is a list"):
        crossgemm.prepare([[1.0]])
