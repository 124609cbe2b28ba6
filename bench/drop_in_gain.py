#!/usr/bin/env python3
"""Time the vendor's BLAS on a CSV of calls, plainly and under crossgemm-run, and list the worst."""

import argparse
import csv
import statistics
import subprocess

# A call that is passed on may take this much longer on the host.
ALLOWANCE_US = 1.0


def time_calls(command: list[str]) -> list[dict[str, str]]:
    printed = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout
    return list(csv.DictReader(line for line in printed.splitlines() if not line.startswith("#")))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", help="the folder that has crossgemm-bench and crossgemm-run")
    parser.add_argument("calls", help="the CSV file")
    parser.add_argument("seconds", nargs="?", default="0.01", help="how long to time each call")
    given = parser.parse_args()
    bench = [f"{given.build}/crossgemm-bench", "--only=peer", "--output=csv"]
    bench += ["--seconds", given.seconds, "--csv", given.calls]
    plain = time_calls(bench)
    preloaded = time_calls([f"{given.build}/crossgemm-run", "--report", *bench])
    gains = []
    for before, after in zip(plain, preloaded, strict=True):
        was, now = float(before["peer_us"]), float(after["peer_us"])
        call = " ".join(after[column] for column in ("call", "data", "ops", "m", "n", "k", "batch"))
        gains.append((was / max(now - ALLOWANCE_US, min(was, now)), f"{call}: {was} us, then {now} us"))
    gains.sort()
    for gain, call in gains[:12]:
        print(f"{gain:.3f} {call}")
    mean = statistics.geometric_mean(gain for gain, _ in gains)
    winners = sum(gain > 1.1 for gain, _ in gains)
    losers = sum(gain < 1 / 1.05 for gain, _ in gains)
    print(f"{len(gains)} calls: geometric mean {mean:.3f}, best {gains[-1][0]:.2f}")
    print(f"{winners} gain over 10%, and {losers} lose over 5%")


if __name__ == "__main__":
    main()
