"""Real times complex."""

import itertools
from typing import Any

import numpy as np
import pytest

import crossgemm
from kinds import MIXED_DTYPES, OPERATOR_SHAPES, Kind, TorchKind, assert_same, integers


@pytest.mark.parametrize("dtypes", [*MIXED_DTYPES, ("float32", "complex64"), ("complex64", "float32")])
def test_shapes(kind: Kind, dtypes: tuple[str, str]) -> None:
    for shapes in [*OPERATOR_SHAPES, ((40, 70), (70, 50)), ((9, 3, 4), (4, 2)), ((3, 0), (0, 2))]:
        a, b = (integers(*shape, dtype=dtype) for shape, dtype in zip(shapes, dtypes, strict=True))
        kind.assert_equal(crossgemm.matmul(kind.put(a), kind.put(b)), a @ b)


@pytest.mark.parametrize("dtypes", MIXED_DTYPES)
@pytest.mark.parametrize(("alpha", "beta"), [(2, -1), (1 - 2j, 3j)])
def test_layouts_and_scalars(kind: Kind, dtypes: tuple[str, str], alpha: complex, beta: complex) -> None:
    views = [lambda x: x, lambda x: x.conj(), lambda x: x.swapaxes(1, 2), lambda x: x.conj().swapaxes(1, 2)]
    a, b, c = (integers(2, 5, 5, dtype=dtype) for dtype in (*dtypes, "complex128"))
    for of_a, of_b, of_c in itertools.product(views, views, views[::2]):
        out = crossgemm.matmul(
            of_a(kind.put(a)), of_b(kind.put(b)), of_c(kind.put(c)), alpha=alpha, beta=beta
        )
        kind.assert_equal(out, alpha * of_a(a) @ of_b(b) + beta * of_c(c))


@pytest.mark.parametrize("dtype", ["complex128", "complex64"])
def test_reproducible_parts_are_those_of_real_products(kind: Kind, dtype: str) -> None:
    z, c = integers(9, 9, dtype=dtype) / 7, integers(9, 9, dtype=dtype) / 3
    x = integers(9, 9, dtype=z.real.dtype) / 11

    def product(*arrays: Any) -> Any:
        return kind.get(
            crossgemm.matmul(*map(kind.put, arrays), "reproducible", tolerance=1e-4, alpha=0.3, beta=0.7)
        )

    for part in np.real, np.imag:
        np.testing.assert_array_equal(part(product(x, z, c)), product(x, part(z), part(c)))
        np.testing.assert_array_equal(part(product(z, x, c)), product(part(z), x, part(c)))


def test_prepared_factors_serve_mixed_and_plain_products(kind: Kind) -> None:
    x, z = integers(6, 6, dtype="float64"), integers(6, 6)
    prepared = {id(array): crossgemm.prepare(kind.put(array)) for array in (x, z)}
    for a, b in (x, z), (z, x), (x, x), (z, z), (x, z):
        kind.assert_equal(crossgemm.matmul(prepared[id(a)], prepared[id(b)], math="integer"), a @ b)


@pytest.mark.parametrize("dtypes", [*MIXED_DTYPES, ("complex128", "complex128")])
@pytest.mark.parametrize("alpha", [3, 2 - 1j])
def test_derivatives(tensors: TorchKind, dtypes: tuple[str, str], alpha: complex) -> None:
    torch = tensors.module

    def derivatives(product: Any, factors: Any, gradient: Any) -> Any:
        first = torch.autograd.grad(product(*factors), factors, gradient, create_graph=True)
        second = torch.autograd.grad(first, factors, factors)
        return first, second, torch.func.jvp(product, factors, factors)

    for shapes in OPERATOR_SHAPES:
        factors = tuple(
            tensors.leaf(*shape, dtype=dtype) for shape, dtype in zip(shapes, dtypes, strict=True)
        )
        gradient = tensors.put(integers(*crossgemm.matmul(*factors).shape))
        assert_same(
            derivatives(lambda a, b: crossgemm.matmul(a, b, alpha=alpha), factors, gradient),
            derivatives(lambda a, b: alpha * ((a + 0j) @ (b + 0j)), factors, gradient),
        )
