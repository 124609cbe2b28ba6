#!/usr/bin/env python3
"""Time whole programs from physics, in complex128, and print CSV. They use PyTorch alone.

program_gain.py runs this plainly and under crossgemm-run, and compares.
"""

import argparse
import csv
import ctypes
import math
import sys
from collections.abc import Callable
from functools import partial

import torch
from torch import Tensor, linalg
from torch_linalg import quickest

COMPLEX = torch.complex128
PRINTED_VALUES = 64
DEFAULT_SIZE = 4096

# A program's input is made beforehand. This is its title, and the part that is timed, whose result is real.
Program = tuple[str, Callable[[], Tensor]]


def shifted(matrix: Tensor, shift: complex | Tensor) -> Tensor:
    """Adds to the diagonal, in place."""
    matrix.diagonal().add_(shift)
    return matrix


def distances(points: Tensor) -> Tensor:
    return linalg.vector_norm(points.unsqueeze(0) - points.unsqueeze(1), dim=-1)


def chern_insulator(side: int) -> Tensor:
    """Two orbitals on each site of a periodic square, with disorder. Energies lie 0.75 to 3.25 from zero."""
    stay = torch.eye(side, dtype=COMPLEX)
    step = stay.roll(1, 0)
    x, y, z = torch.tensor([[[0, 1], [1, 0]], [[0, -1j], [1j, 0]], [[1, 0], [0, -1]]], dtype=COMPLEX)
    half = (
        torch.kron(torch.kron(step, stay), z + 1j * x)
        + torch.kron(torch.kron(stay, step), z + 1j * y)
        + torch.kron(torch.kron(stay, stay), z)
    ) / 2
    return shifted(half + half.mH, torch.rand(len(half)) / 2 - 0.25)


def crystal(waves: int) -> Tensor:
    """A particle in a rough periodic potential, in a basis of plane waves. Energies lie below 1.1."""
    index = torch.arange(waves)
    harmonics = 0.002 * torch.randn(waves, dtype=COMPLEX) / (1 + index).sqrt()
    lower = harmonics[(index.unsqueeze(1) - index).abs()].tril(-1)
    return shifted(lower + lower.mH, (2 * index / waves - 1) ** 2)


def purification(size: int) -> Program:
    """McWeeny's iteration for the ground state's density matrix, which decays with distance."""
    hamiltonian = chern_insulator(math.isqrt(3 * size // 4))

    def site_energies() -> Tensor:
        density = shifted(hamiltonian / -6.5, 0.5)
        for _ in range(10):
            density = density @ density @ shifted(-2 * density, 3)
        return linalg.vecdot(density, hamiltonian).real

    return f"density matrix by purification, n = {len(hamiltonian)}", site_energies


def transport(size: int) -> Program:
    """A sweep of Green's functions through the layers of an amorphous bar in a magnetic field."""
    atoms = math.sqrt(size) * torch.rand(size, 2)
    east, north = atoms.T
    flux = torch.exp(0.1j * (torch.outer(east, north) - torch.outer(north, east)))
    apart = distances(atoms)
    within = -torch.exp(-apart).fill_diagonal_(0) * flux
    between = -torch.exp(-torch.sqrt(apart**2 + 1)) * flux
    # Each lead damps the layer that it touches.
    first, *others = (-1 + damping + torch.rand(size) for damping in (0.5j, 0.01j, 0.01j, 0.01j, 0.5j))

    def transmissions() -> Tensor:
        layer, steps = shifted(-within, first), []
        for energies in others:
            steps.append(linalg.solve(layer, between))
            layer = shifted(-within - between.mH @ steps[-1], energies)
        end_to_end = linalg.inv(layer)
        while steps:
            end_to_end = steps.pop() @ end_to_end
        return linalg.vector_norm(end_to_end, dim=0) ** 2

    return f"transport by Green's functions, 5 layers of {size}", transmissions


def subspace(size: int) -> Program:
    """The lowest quarter of a spectrum, by a Chebyshev filter and Cholesky orthonormalisation."""
    hamiltonian = crystal(2 * size)
    start = torch.randn(2 * size, size // 2, dtype=COMPLEX)
    # The filter damps the energies that this maps to between -1 and 1.
    mapped = shifted(hamiltonian.clone(), -0.59) / 0.51

    def energies() -> Tensor:
        states = start
        for _ in range(4):
            previous, states = states, mapped @ states
            for _ in range(5):
                previous, states = states, torch.addmm(previous, mapped, states, beta=-1, alpha=2)
            factor = linalg.cholesky(states.mH @ states, upper=True)
            states = linalg.solve_triangular(factor, states, upper=True, left=False)
        return linalg.eigvalsh(states.mH @ (hamiltonian @ states))

    return f"subspace iteration, {size // 2} states of {2 * size}", energies


def polar(size: int) -> Program:
    """Orthonormal orbitals nearest to perturbed Bloch waves, by a polar iteration of third order."""
    n = 2 * size
    index = torch.arange(n)
    waves = torch.exp(2j * math.pi / n * (torch.outer(index, index) % n))
    start = (waves + 0.15 * torch.randn(n, n, dtype=COMPLEX)) / math.sqrt(n)

    def overlaps() -> Tensor:
        orbitals = start
        for _ in range(4):
            gram = orbitals.mH @ orbitals
            orbitals = orbitals @ shifted(gram @ shifted(0.375 * gram, -1.25), 1.875)
        return linalg.vecdot(orbitals, start, dim=0).real

    return f"polar decomposition, n = {n}", overlaps


def scattering(size: int) -> Program:
    """Plane waves from many directions on a soft torus, by collocation of a single layer."""
    n = 2 * size
    turns = 2 * math.pi * torch.arange(n)
    around, across = turns / n, turns * (math.sqrt(5) - 1) / 2
    radius = 2 + across.cos()
    points = torch.stack([radius * around.cos(), radius * around.sin(), across.sin()], dim=1)
    areas = 4 * math.pi**2 * radius / n
    wavenumber = math.sqrt(n) / 10
    apart = distances(points)
    kernel = (torch.exp(1j * wavenumber * apart) / (4 * math.pi * apart)).fill_diagonal_(0)
    # An element acts on its own centre as a disc of its area would.
    system = shifted(kernel, 1 / (2 * torch.sqrt(math.pi * areas)) + 1j * wavenumber / (4 * math.pi))
    directions = torch.nn.functional.normalize(torch.randn(3, size), dim=0)
    incident = torch.exp(1j * wavenumber * (points @ directions))

    def cross_sections() -> Tensor:
        far_field = incident.mH @ linalg.solve(system, -incident)
        return (far_field.abs() ** 2).mean(0) / (4 * math.pi)

    return f"boundary elements, {n} unknowns and {size} waves", cross_sections


def quench(size: int) -> Program:
    """The evolution of one plane wave, by exact diagonalisation. eigh takes nearly all the time."""
    hamiltonian = crystal(size)
    times = torch.linspace(0, 1000, size)

    def kinetic_energies() -> Tensor:
        energies, modes = linalg.eigh(hamiltonian)
        amplitudes = modes[size // 2].conj().unsqueeze(1) * torch.exp(-1j * torch.outer(energies, times))
        return hamiltonian.diagonal().real @ (modes @ amplitudes).abs() ** 2

    return f"exact diagonalisation, n = {size}", kinetic_energies


# report_check.py calls these without a size.
PROGRAMS = {
    prepare.__name__: partial(prepare, size=DEFAULT_SIZE)
    for prepare in (polar, subspace, purification, transport, scattering, quench)
}


def machine() -> str:
    if not torch.cuda.is_available():
        return f"CPU, PyTorch {torch.__version__}"
    blas = f"ROCm {torch.version.hip}" if torch.version.hip else f"cuBLAS {cublas_version()}"
    return f"{torch.cuda.get_device_name()}, {blas}, PyTorch {torch.__version__}"


def cublas_version() -> str:
    # The loader gives the copy that PyTorch has already loaded.
    cublas = ctypes.CDLL(f"libcublas.so.{torch.version.cuda.split('.')[0]}")
    parts = [ctypes.c_int() for _ in ("major", "minor", "patch")]
    for index, part in enumerate(parts):
        cublas.cublasGetProperty(index, ctypes.byref(part))
    return ".".join(str(part.value) for part in parts)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--size", type=int, default=DEFAULT_SIZE, help="matrices have 1 to 2 times this order"
    )
    size = parser.parse_args().size
    if size < 16:
        parser.error(f"--size is {size}, but must be 16 or more")
    torch.set_default_dtype(torch.float64)
    torch.set_default_device("cuda" if torch.cuda.is_available() else "cpu")

    table = csv.writer(sys.stdout)
    table.writerow(["machine", "program", "seconds", "values"])
    for prepare in PROGRAMS.values():
        torch.manual_seed(1)
        title, compute = prepare(size=size)
        seconds, values = quickest(compute)
        sample = values[:: math.ceil(len(values) / PRINTED_VALUES)].tolist()
        table.writerow([machine(), title, seconds, " ".join(map(repr, sample))])


if __name__ == "__main__":
    main()
