#!/usr/bin/env python3
"""Run programs.py plainly and under crossgemm-run, check that they agree, and print a Markdown table."""

import argparse
import math
import shutil
import subprocess
import sys
from pathlib import Path

from drop_in_gain import read_table

# Results may differ by this much of their largest value.
AGREEMENT = 1e-10


def difference(expected: dict[str, str], actual: dict[str, str]) -> float:
    before, after = ([float(value) for value in row["values"].split()] for row in (expected, actual))
    if not all(map(math.isfinite, before + after)):
        return math.inf
    return max(abs(x - y) for x, y in zip(before, after, strict=True)) / max(map(abs, before))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", default="4096", help="matrices have 1 to 2 times this order")
    options = ["--size", parser.parse_args().size]
    if shutil.which("crossgemm-run") is None:
        sys.exit("crossgemm-run is not on PATH; install crossgemm first")
    programs = [sys.executable, str(Path(__file__).with_name("programs.py")), *options]
    plain = read_table(programs)
    launched = [read_table(["crossgemm-run", "--math", mode, *programs]) for mode in ("default", "normwise")]

    print(f"{plain[0]['machine']}\n")
    print("| complex128 program | plainly | times as fast | with `--math normwise` | results differ by |")
    print("|---|---|---|---|---|")
    disagreeing = []
    for before, *after in zip(plain, *launched, strict=True):
        seconds = float(before["seconds"])
        gains = " | ".join(f"{seconds / float(row['seconds']):.2f}" for row in after)
        worst = max(difference(before, row) for row in after)
        print(f"| {before['program']} | {seconds:.2f} s | {gains} | {worst:.0e} |")
        if worst > AGREEMENT:
            disagreeing.append(before["program"])
    if disagreeing:
        sys.exit(f"the results differ by more than {AGREEMENT}: {'; '.join(disagreeing)}")


if __name__ == "__main__":
    try:
        main()
    except subprocess.CalledProcessError as failure:
        sys.exit(str(failure))
