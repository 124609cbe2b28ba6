#!/usr/bin/env python3
"""Print a CSV of random calls for crossgemm-bench, across types, shapes, ops, layouts and batches.

Half have every size log-uniform from 1 to 16384. The rest start at 200, where a drop-in's choice is closest.
"""

import argparse
import random

BLAS_CALLS = {"complex_f64": 16, "complex_f32": 8, "real_f64": 8, "real_f32": 4}
CALLS = {**BLAS_CALLS, "f16_f32": 4, "bf16_f32": 4}
MOST_BYTES = 2 << 30
MOST_MULTIPLY_ADDS = 1e11


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--count", type=int, default=500)
    parser.add_argument("--call", choices=CALLS, help="one type, in place of the four that BLAS has")
    options = parser.parse_args()
    source = random.Random(options.seed)
    print("call,ops,m,n,k,batch,beta,pad,offset")
    printed = 0
    while printed < options.count:
        call = options.call or source.choice(list(BLAS_CALLS))
        least = 200 if printed % 2 else 1
        m, n, k = (round(least * (16384 / least) ** source.random()) for _ in range(3))
        batch = round(2 ** source.uniform(1, 10)) if source.random() < 0.25 else 1
        ops = "".join(source.choices("NTC", k=2))
        # Programs often round their sizes up, and kernels have quicker paths for those that do.
        if source.random() < 0.3:
            m, n, k = (size if size < 8 else size + -size % 8 for size in (m, n, k))
        pad, offset = (source.choice([1, 2, 3, 8]) if source.random() < 0.15 else 0 for _ in range(2))
        size = (m * n + m * k + n * k) * batch * CALLS[call]
        if size <= MOST_BYTES and m * n * k * batch <= MOST_MULTIPLY_ADDS:
            print(call, ops, m, n, k, batch, source.choice([0, 1]), pad, offset, sep=",")
            printed += 1


if __name__ == "__main__":
    main()
