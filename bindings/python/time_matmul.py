"""Times crossgemm.matmul and torch.matmul on square complex128 tensors of normal data."""

import argparse
import time
from collections.abc import Callable
from typing import Any

import torch

import crossgemm


def mean_seconds(product: Callable[[], object], wait: Callable[[], object], duration: float) -> float:
    start = time.perf_counter()
    calls = 0
    while calls == 0 or time.perf_counter() - start < duration:
        product()
        wait()
        calls += 1
    return (time.perf_counter() - start) / calls


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("-n", type=int, default=8192)
    parser.add_argument("--device", default="cuda", choices=["cuda", "cpu"])
    arguments = parser.parse_args()
    n, on_gpu = arguments.n, arguments.device == "cuda"
    wait = torch.cuda.synchronize if on_gpu else lambda: None

    torch.manual_seed(1)
    a, b = torch.randn(2, n, n, dtype=torch.complex128, device=arguments.device)
    print(f"{torch.cuda.get_device_name() if on_gpu else 'CPU'}, PyTorch {torch.__version__}, n = {n}")
    products: dict[str, Callable[[], Any]] = {
        "crossgemm.matmul": lambda: crossgemm.matmul(a, b),
        "torch.matmul": lambda: torch.matmul(a, b),
    }
    seconds, results = [], []
    for name, product in products.items():
        # The first call loads code and allocates; the warm-up lets the clock settle under this side's load.
        results.append(product())
        wait()
        mean_seconds(product, wait, 0.4)
        seconds.append(mean_seconds(product, wait, 0.6))
        print(f"{name:17} {1e3 * seconds[-1]:9.3f} ms {8e-12 * n**3 / seconds[-1]:8.3f} TFLOP/s")
    ours, theirs = (torch.view_as_real(result) for result in results)
    difference = float((ours - theirs).abs().max() / theirs.abs().max())
    print(
        f"speed-up {seconds[1] / seconds[0]:.3f}; the results differ by {difference:.1e} of the largest part"
    )


if __name__ == "__main__":
    main()
