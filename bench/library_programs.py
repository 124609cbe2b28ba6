#!/usr/bin/env python3
"""Time programs on other people's libraries, and print CSV. Run it plainly and under crossgemm-run.

It needs CuPy, GPyTorch, Transformers, e3nn, PyTorch Geometric and scikit-learn.
Arguments name single programs.
"""

import csv
import os
import sys
from collections.abc import Callable

import torch
from torch_linalg import quickest

# A program's input is made beforehand. This is the part that is timed, whose result is one number.
Program = Callable[[], float]


def training_step(model: torch.nn.Module, loss_of: Callable[[], torch.Tensor]) -> Program:
    """Gives a forward and a backward pass. The weights stay, so each repetition is the same."""

    def step() -> float:
        model.zero_grad()
        loss = loss_of()
        loss.backward()
        return float(loss.item())

    return step


def exponential() -> Program:
    import cupy
    from cupyx.scipy.linalg import expm

    a = cupy.asarray(torch.randn(3000, 3000, dtype=torch.complex128) / 50)
    return lambda: float(cupy.linalg.norm(expm(a)))


def gaussian_process() -> Program:
    import gpytorch

    points = torch.randn(8192, 16, dtype=torch.float64)
    targets = points.sum(1).sin()
    model = gpytorch.models.ApproximateGP(None)
    model.variational_strategy = gpytorch.variational.VariationalStrategy(
        model, points[:2048], gpytorch.variational.CholeskyVariationalDistribution(2048)
    )
    model.kernel = gpytorch.kernels.ScaleKernel(gpytorch.kernels.RBFKernel())
    model.kernel.base_kernel.lengthscale = 3
    model.forward = lambda x: gpytorch.distributions.MultivariateNormal(x.new_zeros(len(x)), model.kernel(x))
    bound = gpytorch.mlls.VariationalELBO(
        gpytorch.likelihoods.GaussianLikelihood(), model, len(points)
    ).double()
    return training_step(bound, lambda: -bound(model(points), targets))


def bert() -> Program:
    from transformers import BertConfig, BertModel

    model = BertModel(BertConfig(num_hidden_layers=6)).eval()
    tokens = torch.randint(30000, (32, 256))
    return training_step(model, lambda: model(tokens).pooler_output.square().mean())


def tensor_product() -> Program:
    from e3nn import o3

    features, harmonics = o3.Irreps("128x0e + 128x1o + 128x2e"), o3.Irreps.spherical_harmonics(2)
    model = o3.FullyConnectedTensorProduct(features, harmonics, features)
    x, y = torch.randn(30000, features.dim), torch.randn(30000, harmonics.dim)
    return training_step(model, lambda: model(x, y).square().mean())


def graph_network() -> Program:
    from torch_geometric.nn import GraphSAGE

    model = GraphSAGE(256, 512, num_layers=3)
    x, edges = torch.randn(100000, 256), torch.randint(100000, (2, 1000000))
    return training_step(model, lambda: model(x, edges).square().mean())


def principal_components() -> Program:
    import sklearn
    from sklearn.decomposition import PCA

    sklearn.set_config(array_api_dispatch=True)
    samples = torch.randn(100000, 2000, dtype=torch.float64)
    return lambda: float(PCA(50, svd_solver="covariance_eigh").fit(samples).explained_variance_.sum())


PROGRAMS = {
    make.__name__: make
    for make in (exponential, gaussian_process, bert, tensor_product, graph_network, principal_components)
}


def main() -> None:
    if unknown := set(sys.argv[1:]) - set(PROGRAMS):
        sys.exit(f"there is no program {', '.join(sorted(unknown))}; there are {', '.join(PROGRAMS)}")
    # scikit-learn takes PyTorch's tensors only with this set before SciPy is imported.
    os.environ["SCIPY_ARRAY_API"] = "1"
    torch.set_default_device("cuda" if torch.cuda.is_available() else "cpu")
    table = csv.writer(sys.stdout)
    table.writerow(["program", "seconds", "result"])
    for name in sys.argv[1:] or PROGRAMS:
        torch.manual_seed(1)
        table.writerow([name, *quickest(PROGRAMS[name]())])


if __name__ == "__main__":
    main()
