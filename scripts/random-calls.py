#!/usr/bin/env python3
"""Print a CSV of random calls for crossgemm-bench, across types, shapes, ops and batches.

Half have every size log-uniform from 1 to 16384. The rest start at 200, where a drop-in's choice is closest.
"""

import argparse
import random

CALLS = {"complex_f64": 16, "complex_f32": 8, "real_f64": 8, "real_f32": 4}
MOST_BYTES = 2 << 30
MOST_MULTIPLY_ADDS = 1e11


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--count", type=int, default=500)
    options = parser.parse_args()
    source = random.Random(options.seed)
    print("call,ops,m,n,k,batch,beta")
    printed = 0
    while printed < options.count:
        call = source.choice(list(CALLS))
        least = 200 if printed % 2 else 1
        m, n, k = (round(least * (16384 / least) ** source.random()) for _ in range(3))
        batch = round(2 ** source.uniform(1, 10)) if source.random() < 0.25 else 1
        ops = "".join(source.choices("NTC", k=2))
        if (m * n + m * k + n * k) * batch * CALLS[
            call
        ] <= MOST_BYTES and m * n * k * batch <= MOST_MULTIPLY_ADDS:
            print(call, ops, m, n, k, batch, source.choice([0, 1]), sep=",")
            printed += 1


if __name__ == "__main__":
    main()
