#!/usr/bin/env python3
"""Check the report's saved seconds against two timed runs, and print a Markdown table.

Each program runs with its set-up three times: with a report, plainly, and under crossgemm-run alone. The
file needs a dict PROGRAMS of functions without arguments. Each does a program's set-up, and gives the
function that is repeated, or a tuple that ends with it. That function gives a number or a tensor.
"""

import argparse
import contextlib
import hashlib
import json
import os
import runpy
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

# The report may be off by this share of the saving, for a program that is at least this many times as fast.
TOLERANCE = 0.25
LEAST_GAIN = 1.2


def say(message: Any) -> None:
    print(json.dumps(message), flush=True)


def run_program(file: str, name: str) -> None:
    import torch

    sys.path.insert(0, str(Path(file).parent))
    torch.set_default_dtype(torch.float64)
    torch.set_default_device("cuda")
    programs = runpy.run_path(file)["PROGRAMS"]
    torch.manual_seed(0)
    torch.ones(1).item()
    say(list(programs))
    order = json.loads(input())
    if name not in programs:
        return
    start = time.perf_counter()
    prepared = programs[name]()
    run = prepared[-1] if isinstance(prepared, tuple) else prepared
    # The first repetition may compile, so it does not count towards the time that is asked for.
    result = torch.as_tensor(run()).cpu()
    repetitions, end = 1, time.perf_counter() + order["seconds"]
    while repetitions < order["repetitions"] or time.perf_counter() < end:
        result = torch.as_tensor(run()).cpu()
        repetitions += 1
    seconds = time.perf_counter() - start
    bits = hashlib.sha256(result.numpy().tobytes()).hexdigest()
    say({"seconds": seconds, "repetitions": repetitions, "bits": bits, "process": os.getpid()})


def serve(file: str) -> None:
    """Forks a process for each name that comes in, so that PyTorch is imported only once."""
    import torch  # noqa: F401

    for line in sys.stdin:
        child = os.fork()
        if child == 0:
            run_program(file, json.loads(line))
            return
        if os.waitpid(child, 0)[1] != 0:
            sys.exit(1)
        say("ended")


class Server:
    def __init__(self, process: "subprocess.Popen[str]") -> None:
        assert process.stdin and process.stdout
        self.orders, self.answers = process.stdin, process.stdout

    def tell(self, message: Any) -> None:
        print(json.dumps(message), file=self.orders, flush=True)

    def hear(self) -> Any:
        return json.loads(self.answers.readline() or sys.exit("a program failed"))

    def list_programs(self) -> list[str]:
        self.tell("")
        names: list[str] = self.hear()
        self.tell({})
        self.hear()
        return names

    def time(self, repetitions: int, seconds: float) -> Any:
        self.tell({"repetitions": repetitions, "seconds": seconds})
        outcome = self.hear()
        self.hear()
        return outcome


def check(name: str, servers: list[Server], seconds: float, folder: Path) -> bool:
    # The three processes start together, and then have the GPU in turn.
    for server in servers:
        server.tell(name)
    for server in servers:
        server.hear()
    # The run with a report comes first, and fills the caches of files and compiled kernels for the other two.
    reported = servers[2].time(1, seconds)
    plain, launched = (server.time(reported["repetitions"], 0) for server in servers[:2])
    file = folder / f"{reported['process']}.json"
    report = json.loads(file.read_text()) if file.exists() else {}
    estimate, trials = report.get("estimated_saved_seconds", 0), report.get("trial_seconds", 0)
    saved, gain = plain["seconds"] - launched["seconds"], plain["seconds"] / launched["seconds"]
    same_bits: bool = launched["bits"] == reported["bits"]
    print(
        f"| {name} | {plain['repetitions']} | {plain['seconds']:.2f} s | {gain:.2f} | {saved:.2f} s "
        f"| {estimate:.2f} s | {trials:.2f} s | {'the same' if same_bits else 'different'} |",
        flush=True,
    )
    is_close: bool = abs(estimate - saved) <= TOLERANCE * saved
    return same_bits and (is_close or gain < LEAST_GAIN)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="the programs to run; by default, all")
    parser.add_argument("--file", default=str(Path(__file__).with_name("programs.py")))
    parser.add_argument("--seconds", type=float, default=5, help="repeat a program for about this long")
    parser.add_argument("--serve", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.serve:
        serve(options.file)
        return
    if shutil.which("crossgemm-run") is None:
        sys.exit("crossgemm-run is not on PATH; install crossgemm first")
    with tempfile.TemporaryDirectory() as folder, contextlib.ExitStack() as stack:
        servers = []
        for launcher in [], ["crossgemm-run"], ["crossgemm-run", "--report", f"--report-file={folder}/"]:
            command = [*launcher, sys.executable, __file__, "--serve", f"--file={options.file}"]
            process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
            servers.append(Server(stack.enter_context(process)))
        known = servers[0].list_programs()
        if unknown := set(options.names) - set(known):
            sys.exit(f"there is no program {', '.join(unknown)}; the file has {', '.join(known)}")
        names = options.names or known
        print("| program | repetitions | plainly | times as fast | saved | reported | trials | bits |")
        print("|---|---|---|---|---|---|---|---|")
        failed = [name for name in names if not check(name, servers, options.seconds, Path(folder))]
    if failed:
        sys.exit(f"the report is off by over {TOLERANCE:.0%}, or changes the bits: {', '.join(failed)}")


if __name__ == "__main__":
    main()
