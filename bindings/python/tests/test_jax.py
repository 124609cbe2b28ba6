"""JAX arrays, under each of JAX's transforms. jax.numpy's own product is the reference."""

import os
import shutil
import subprocess
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pytest

import crossgemm
from kinds import MIXED_DTYPES, OPERATOR_SHAPES, integers

# The other frameworks' tests need memory too.
os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
jax = pytest.importorskip("jax")
jax.config.update("jax_enable_x64", True)
jax.config.update("jax_num_cpu_devices", 2)
jnp = jax.numpy
Product = Callable[..., Any]


@pytest.fixture(params=["cpu", "gpu"])
def device(request: pytest.FixtureRequest) -> Iterator[Any]:
    if request.param == "gpu" and (crossgemm.backend() == "cpu" or jax.default_backend() != "gpu"):
        pytest.skip("crossgemm or JAX has no GPU")
    chosen = jax.devices(request.param)[0]
    with jax.default_device(chosen):
        yield chosen


def assert_same(actual: Any, expected: Any) -> None:
    jax.tree.map(partial(np.testing.assert_array_equal, strict=True), actual, expected)


def assert_agree(program: Callable[..., Any], *arrays: Any) -> None:
    """The program takes a product and the arrays."""
    assert_same(
        *jax.jit(lambda *x: [program(product, *x) for product in (crossgemm.matmul, jnp.matmul)])(*arrays)
    )


@pytest.mark.parametrize("dtype", ["complex128", "complex64", "float64", "float32", "float16", "bfloat16"])
def test_dtypes(device: Any, dtype: str) -> None:
    wide = dtype if "16" not in dtype else "float32"
    a, b = integers(70, 90, dtype=wide), integers(90, 50, dtype=wide)
    result = crossgemm.matmul(jnp.asarray(a.astype(dtype)), b.astype(dtype), alpha=-2)
    assert result.devices() == {device}
    assert_same(result, -2 * a @ b)


@pytest.mark.parametrize("math", ["native", "integer"])
def test_a_large_product_waits_for_its_factors(device: Any, math: str) -> None:
    x, z = integers(300, 300, dtype="float64"), integers(300, 300)
    program = jax.jit(lambda a, b: crossgemm.matmul(crossgemm.matmul(b + 1, a, math=math), b, math=math) - 1)
    assert_same(program(x, z), (z + 1) @ x @ z - 1)


@pytest.mark.parametrize("dtypes", [("complex128", "complex128"), *MIXED_DTYPES])
def test_derivatives(device: Any, dtypes: tuple[str, str]) -> None:
    def derivatives(product: Product, *pairs: Any) -> Any:
        scaled = (
            partial(product, alpha=2 - 1j)
            if product is crossgemm.matmul
            else lambda *x: (2 - 1j) * product(*x)
        )

        def gradients(*factors: Any) -> Any:
            result, backward = jax.vjp(scaled, *factors)
            return backward(result)

        return [(jax.jvp(gradients, pair, pair), jax.vjp(gradients, *pair)[1](pair)) for pair in pairs]

    assert_agree(
        derivatives,
        *(
            tuple(integers(*s, dtype=d) for s, d in zip(shapes, dtypes, strict=True))
            for shapes in OPERATOR_SHAPES[::2]
        ),
    )


def test_grad_outside_jit_and_of_16_bit_factors(device: Any) -> None:
    a, b = integers(2, 3, 4, dtype="float16"), integers(4, 5, dtype="float16")
    gradients = jax.grad(lambda *x: crossgemm.matmul(*x).sum(), (0, 1))(jnp.asarray(a), jnp.asarray(b))
    ones = np.ones((2, 3, 5), "float16")
    assert_same(gradients, (ones @ b.T, (a.swapaxes(1, 2) @ ones).sum(0)))


@pytest.mark.parametrize("axes", [(0, 0), (None, 0), (-1, None)], ids=str)
def test_vmap(device: Any, axes: Any) -> None:
    def mapped(product: Product, *pairs: Any) -> Any:
        def with_gradients(*factors: Any) -> Any:
            result, backward = jax.vjp(product, *factors)
            return result, backward(result)

        return [jax.vmap(with_gradients, axes)(*pair) for pair in pairs]

    def factor(shape: tuple[int, ...], axis: int | None) -> Any:
        return integers(*shape) if axis is None else np.moveaxis(integers(5, *shape), 0, axis)

    assert_agree(mapped, *(tuple(map(factor, shapes, axes)) for shapes in OPERATOR_SHAPES))


def test_empty_arrays(device: Any) -> None:
    assert_agree(
        lambda product, a: (product(a, a.T), product(a.T, a), jax.vmap(product)(a.T, a.T)), integers(3, 0)
    )


def test_the_mode_and_its_errors_reach_the_library(device: Any) -> None:
    a = integers(4, 4) / 7
    coarse = partial(crossgemm.matmul, math="reproducible", tolerance=1e-3)
    result, backward = jax.vjp(partial(coarse, a), a)
    assert_same((result, *backward(a)), (coarse(a, a), coarse(a.T, a)))
    assert not np.array_equal(result, crossgemm.matmul(a, a, math="reproducible"))
    half = jnp.asarray(a.real.astype("float16"))
    with pytest.raises(RuntimeError, match="REPRODUCIBLE serves no 16-bit data"):
        coarse(half, half).block_until_ready()


@pytest.mark.parametrize("axis_type", ["Auto", "Explicit"])
def test_arrays_on_several_devices(axis_type: str) -> None:
    mesh = jax.sharding.Mesh(jax.devices("cpu"), "rows", (jax.sharding.AxisType[axis_type],))
    spec = jax.sharding.PartitionSpec

    def sharded(product: Product, x: Any, weight: Any) -> Any:
        layer = jax.shard_map(product, mesh=mesh, in_specs=(spec("rows"), spec()), out_specs=spec("rows"))
        passes = [jax.vjp(function, x, weight) for function in (layer, product)]
        return [(result, backward(result)) for result, backward in passes]

    x = jax.device_put(integers(4, 3), jax.sharding.NamedSharding(mesh, spec("rows")))
    with jax.set_mesh(mesh):
        assert_agree(sharded, x, integers(3, 2))


def test_refuses() -> None:
    a = jnp.asarray(integers(3, 2))
    traced = jax.jit(crossgemm.matmul).trace(a, a.T)
    for call, error, message in [
        (lambda: traced.lower(lowering_platforms=("tpu",)), ValueError, "tpu, but crossgemm was built for"),
        (lambda: crossgemm.matmul(a, a), ValueError, "inner dimensions 2 and 3 differ"),
        (lambda: crossgemm.matmul(a.T, np.ones(3, int)), TypeError, "b has dtype int64"),
        (lambda: crossgemm.matmul(a, [1, 2]), TypeError, "b is a list, must be a JAX or NumPy array"),
        (lambda: crossgemm.matmul(a, a.T, a), TypeError, "JAX arrays cannot be changed"),
        (lambda: crossgemm.herk(a), TypeError, "a is a JAX array, which can only be a factor of matmul"),
    ]:
        with pytest.raises(error, match=message):
            call()


@pytest.mark.skipif(not shutil.which("c++"), reason="needs a C++ compiler")
def test_our_declarations_are_those_of_xla() -> None:
    here = Path(__file__).parent
    includes = "-I", jax.ffi.include_dir(), "-I", here.parent / "native"
    subprocess.run(["c++", "-std=c++17", "-fsyntax-only", *includes, here / "xla_layout.cpp"], check=True)
