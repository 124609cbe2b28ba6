#!/usr/bin/env python3
"""Time the vendor's BLAS on a CSV of calls, plainly and under crossgemm-run, and compare."""

import argparse
import csv
import math
import statistics
import subprocess
from pathlib import Path

# The time of a shorter call is mostly the host's, and varies too much to judge.
LEAST_MICROSECONDS = 20


def read_table(command: list[str]) -> list[dict[str, str]]:
    """Runs a program that prints CSV."""
    printed = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout
    return list(csv.DictReader(line for line in printed.splitlines() if not line.startswith("#")))


def time_calls(command: list[str], runs: int) -> dict[str, list[float]]:
    """Gives each call's least time, in the vendor's BLAS and in crossgemm."""
    tables = [read_table(command) for _ in range(runs)]
    return {
        column: [min(float(row[column]) for row in rows) for rows in zip(*tables, strict=True)]
        for column in ("vendor_us", "our_us")
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", help="the folder that has crossgemm-survey and crossgemm-run")
    parser.add_argument("calls", type=Path, help="a file that scripts/random-calls.py printed")
    parser.add_argument("--runs", type=int, default=2, help="how often to time each call")
    given = parser.parse_args()
    survey = [f"{given.build}/crossgemm-survey", "time", str(given.calls)]
    plain = time_calls(survey, given.runs)
    preloaded = time_calls([f"{given.build}/crossgemm-run", *survey], given.runs)["vendor_us"]
    calls = given.calls.read_text().splitlines()[1:]
    timed = sorted(
        (was / now, was / min(was, ours), f"{call}: {was} us, then {now} us")
        for call, was, ours, now in zip(calls, plain["vendor_us"], plain["our_us"], preloaded, strict=True)
        if was > LEAST_MICROSECONDS
    )
    for gain, _, call in timed[:12]:
        print(f"{gain:.3f} {call}")
    mean = statistics.geometric_mean(gain for gain, _, _ in timed)
    best = statistics.geometric_mean(possible for _, possible, _ in timed)
    print(f"{len(timed)} of {len(calls)} calls last over {LEAST_MICROSECONDS} us")
    print(f"{sum(gain < 0.9 for gain, _, _ in timed)} of those lose over 10%")
    print(f"geometric mean {mean:.3f}; with each call in the faster library, {best:.3f}")
    if best > 1:
        print(f"that is {math.log(mean) / math.log(best):.2f} of the best mean logarithm")


if __name__ == "__main__":
    main()
