"""The PyTorch operator's registration, vmap, fake tensors and torch.compile."""

import subprocess
import sys
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import pytest

import crossgemm
from kinds import OPERATOR_SHAPES, TorchKind, assert_same, integers

torch = pytest.importorskip("torch")
pytest.importorskip("crossgemm.torch")
Product = Callable[..., Any]
# This backend traces all that Inductor would be given, and needs no C++ compiler.
trace = partial(torch.compile, fullgraph=True, backend="aot_eager")


@pytest.fixture(autouse=True)
def fresh_compiler() -> Iterator[None]:
    yield
    torch.compiler.reset()


@pytest.mark.parametrize(("shape_a", "shape_b"), OPERATOR_SHAPES, ids=str)
@pytest.mark.parametrize("dtype", ["complex128", "float64"])
def test_opcheck(tensors: TorchKind, dtype: str, shape_a: Any, shape_b: Any) -> None:
    a, b = tensors.leaf(*shape_a, dtype=dtype), tensors.leaf(*shape_b, dtype=dtype)
    lazy = a.detach().conj().requires_grad_()
    results = torch.library.opcheck(torch.ops.crossgemm.matmul, (lazy, b, "normwise", 1e-12))
    assert set(results.values()) == {"SUCCESS"}


@pytest.mark.parametrize(("shape_a", "shape_b"), OPERATOR_SHAPES, ids=str)
@pytest.mark.parametrize("axes", [(0, 0), (None, 0), (1, None), (-1, 1)], ids=str)
def test_vmap(tensors: TorchKind, axes: Any, shape_a: Any, shape_b: Any) -> None:
    a, b = (
        tensors.leaf(*shape) if axis is None else tensors.leaf(5, *shape).movedim(0, axis)
        for shape, axis in zip((shape_a, shape_b), axes, strict=True)
    )

    def mapped(product: Product) -> Any:
        result = torch.vmap(product, axes)(a, b.conj())
        return result, torch.autograd.grad(result, (a, b), result)

    assert_same(mapped(crossgemm.matmul), mapped(torch.matmul))


def test_vmap_keeps_the_mode_and_fills_out(tensors: TorchKind) -> None:
    coarse = partial(crossgemm.matmul, math="reproducible", tolerance=1e-3)
    a, out = tensors.put(integers(2, 3, 4, 4)) / 7, tensors.put(integers(2, 3, 4, 4))
    torch.vmap(torch.vmap(coarse))(a, a, out)
    assert_same(out, coarse(a, a))


def test_vmap_and_autocast_keep_alpha(tensors: TorchKind) -> None:
    a, scaled = tensors.put(integers(3, 3, 3, dtype="float32")), partial(crossgemm.matmul, alpha=3)
    with torch.autocast(tensors.device):
        results = torch.vmap(scaled)(a, a), torch.vmap(scaled, (None, 0))(a[0], a[0])
    assert_same(results, (3 * a @ a, 3 * a[0] @ a[0].mT))


def test_tensors_without_values() -> None:
    for device, scope in ("meta", torch.no_grad()), ("cpu", torch._subclasses.FakeTensorMode()):
        with scope:
            a = torch.empty(5, 1, 2, 3, dtype=torch.bfloat16, device=device)
            result = crossgemm.matmul(a, a.new_empty(4, 3, 7))
            assert (result.shape, result.dtype, result.device) == ((5, 4, 2, 7), torch.float32, a.device)
            with pytest.raises(ValueError, match="inner dimensions 3 and 2 differ"):
                crossgemm.matmul(a, a)


def test_a_tracer_sees_a_product_of_plain_tensors(tensors: TorchKind) -> None:
    from torch.fx.experimental.proxy_tensor import make_fx

    a, b = tensors.put(integers(3, 3)), tensors.put(integers(3, 3))
    assert_same(make_fx(lambda x: crossgemm.matmul(x, x))(a)(b), b @ b)


def layer(product: Product, x: Any, weight: Any) -> Any:
    return product(product(x.conj(), weight.mH), weight[:, 0])


@pytest.mark.parametrize("dtype", ["complex128", "float64"])
@pytest.mark.parametrize("backend", ["aot_eager", "inductor"])
@pytest.mark.filterwarnings("ignore:Torchinductor does not support code generation for complex")
def test_compile(tensors: TorchKind, backend: str, dtype: str) -> None:
    compiled = torch.compile(layer, fullgraph=True, backend=backend)
    # The second size makes the shapes symbolic.
    for size in 3, 5:
        factors = tensors.leaf(size + 4, 2, size, dtype=dtype), tensors.leaf(4, size, dtype=dtype)
        ours, theirs = compiled(crossgemm.matmul, *factors), layer(torch.matmul, *factors)
        assert_same(ours, theirs)
        gradient = tensors.put(integers(*theirs.shape, dtype=dtype))
        assert_same(*(torch.autograd.grad(result, factors, gradient) for result in (ours, theirs)))


def test_compile_keeps_the_mode_and_fills_out(tensors: TorchKind) -> None:
    a, out = tensors.put(integers(4, 4)) / 7, tensors.put(integers(4, 4))
    compiled = trace(crossgemm.matmul)
    for tolerance in 1e-2, 1e-4, 1e-6:
        assert compiled(a, a, out, " Reproducible", tolerance=tolerance) is out
        assert_same(out, crossgemm.matmul(a, a, math="reproducible", tolerance=tolerance))
    with pytest.raises(ValueError, match="a requires gradients"):
        torch.compile(crossgemm.matmul, backend="aot_eager")(a.requires_grad_(), a, out)


@pytest.mark.parametrize("transform", ["jacfwd", "jacrev", "hessian", "vmap"])
def test_compiled_transforms(tensors: TorchKind, transform: str) -> None:
    x = tensors.put(integers(2, 2, 2, dtype="float64"))

    def transformed(product: Product) -> Any:
        return getattr(torch.func, transform)(lambda y: product(y, y.mT))(x)

    assert_same(trace(transformed)(crossgemm.matmul), transformed(torch.matmul))


def test_a_tangent_passes_through_a_compiled_product(tensors: TorchKind) -> None:
    forward_ad = torch.autograd.forward_ad
    a, b = tensors.put(integers(3, 3)), tensors.put(integers(3, 3))
    compiled = trace(crossgemm.matmul)
    compiled(a, b)
    with forward_ad.dual_level():
        assert_same(forward_ad.unpack_dual(compiled(forward_ad.make_dual(a, b), b)).tangent, b @ b)


@pytest.mark.filterwarnings("ignore:Torchinductor does not support code generation for complex")
def test_scalars_and_a_real_factor_are_compiled_and_exported(tensors: TorchKind) -> None:
    class Step(torch.nn.Module):
        def forward(self, a: Any, b: Any, out: Any) -> Any:
            return crossgemm.matmul(a, b, out, alpha=2 - 1j, beta=3j)

    a, b, c = (tensors.put(integers(3, 3, dtype=dtype)) for dtype in ("float64", "complex128", "complex128"))
    for step in torch.compile(Step(), fullgraph=True), torch.export.export(Step(), (a, b, c)).module():
        assert_same(step(a, b, c.clone()), (2 - 1j) * (a + 0j) @ b + 3j * c)


def test_compiled_autograd(tensors: TorchKind) -> None:
    graphs = []

    def compiler(graph: Any) -> Any:
        graphs.append(graph)
        return trace(graph)

    # A compiled backward pass is reused, and must notice what differs.
    for rows, alpha, dtype in (2, 2j, "complex128"), (2, 3, "complex128"), (6, 3, "float64"):
        factors = tensors.leaf(4, rows, 3, dtype=dtype), tensors.leaf(3, 5)
        result, gradient = crossgemm.matmul(*factors, alpha=alpha), tensors.put(integers(4, rows, 5))
        with torch._dynamo.compiled_autograd._enable(compiler):
            result.backward(gradient)
        expected = torch.autograd.grad(alpha * (factors[0] + 0j) @ factors[1], factors, gradient)
        assert_same(tuple(factor.grad for factor in factors), expected)
    assert graphs


def test_shapes_that_depend_on_data(tensors: TorchKind) -> None:
    def program(product: Product, x: Any, weight: Any, first: Any, second: Any) -> Any:
        some, others = x[first], x[second]
        # In turn, the batch, the rows and the inner dimension depend on the data.
        results = product(some, weight), product(some[:, 0], weight), product(some[:, 0].mT, others[:, 1])
        return sum(result.square().sum() for result in (*results, product(some, others.mT)))

    compiled = trace(program)
    factors = tensors.leaf(4, 2, 3, dtype="float64"), tensors.leaf(3, 5, dtype="float64")
    with torch._dynamo.config.patch(capture_dynamic_output_shape_ops=True):
        for count in 3, 1, 0:
            mask = torch.arange(4, device=tensors.device) < count
            inputs = *factors, mask, mask.flip(0)
            ours, theirs = compiled(crossgemm.matmul, *inputs), program(torch.matmul, *inputs)
            assert_same(ours, theirs)
            assert_same(*(torch.autograd.grad(loss, factors) for loss in (ours, theirs)))


def test_autocast(tensors: TorchKind) -> None:
    # Only the factor with the fraction is changed by rounding to bfloat16.
    a, b = (tensors.leaf(4, 4, dtype="float32").detach() + fraction for fraction in (2**-12, 0))
    a, b = a.clamp(min=1), b.requires_grad_()
    rounded, exact = a.round() @ b, (a.double() @ b.double()).float()
    assert not torch.equal(rounded, exact)
    with torch.autocast(tensors.device, torch.bfloat16):
        for product in crossgemm.matmul, trace(crossgemm.matmul):
            assert_same(product(a, b.detach()), rounded)
        assert_same(crossgemm.matmul(a.half(), b), rounded)
        assert_same(crossgemm.matmul(a, b.bfloat16(), math="reproducible"), exact)
        assert_same(crossgemm.matmul(a, b + 0j), exact + 0j)
        assert_same(crossgemm.matmul(a.double(), b.double()), exact.double())
        for product in crossgemm.matmul, trace(crossgemm.matmul):
            assert_same(product(a, b.detach(), torch.empty_like(a)), exact)
        result = crossgemm.matmul(a, b)
    assert_same(torch.autograd.grad(result.sum(), b)[0], a.round().mT @ torch.ones_like(b))


@pytest.mark.parametrize(("shape_a", "shape_b"), [((2, 3), (3, 4)), ((5, 2, 3), (3, 4))], ids=str)
def test_operations_are_counted(tensors: TorchKind, shape_a: Any, shape_b: Any) -> None:
    def count(product: Product) -> Any:
        with torch.utils.flop_counter.FlopCounterMode(display=False) as counter:
            product(tensors.leaf(*shape_a), tensors.leaf(*shape_b)).real.sum().backward()
        return counter.get_total_flops()

    assert count(crossgemm.matmul) == count(torch.matmul) > 0


def test_a_counter_sees_the_first_product_of_a_program() -> None:
    program = """if True:
        import crossgemm, torch
        from torch.utils.flop_counter import FlopCounterMode
        with FlopCounterMode(display=False) as counter:
            crossgemm.matmul(torch.ones(2, 3), torch.ones(3, 5))
        print(counter.get_total_flops())
    """
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "60\n"


def test_pytorch_is_left_alone_until_a_tensor_comes_even_in_a_compiled_call() -> None:
    program = """if True:
        import sys, crossgemm, numpy
        crossgemm.matmul(numpy.eye(2), numpy.eye(2))
        crossgemm.last_report()
        assert "torch" not in sys.modules
        import torch
        square = torch.compile(lambda x: crossgemm.matmul(x, x), fullgraph=True, backend="aot_eager")
        print(square(torch.ones(3, requires_grad=True)).item())
    """
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "3.0\n"
