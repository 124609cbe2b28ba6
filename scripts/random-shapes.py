#!/usr/bin/env python3
"""Print a CSV of random shapes for crossgemm-bench: each size log-uniform from 1 to 16384."""

import argparse
import random


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    source = random.Random(parser.parse_args().seed)
    print("ops,m,n,k")
    for _ in range(200):
        ops = "".join(source.choices("NTC", k=2))
        print(ops, *(round(2 ** source.uniform(0, 14)) for _ in range(3)), sep=",")


if __name__ == "__main__":
    main()
