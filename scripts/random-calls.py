#!/usr/bin/env python3
"""Print a CSV of random calls for crossgemm-bench or crossgemm-survey, of many types, shapes and layouts.

Every size is log-uniform. A third of the calls have sides up to 2^24, a third up to 16384, and a third
from 200 to 16384, where a drop-in's choice is closest.
"""

import argparse
import random

BLAS_CALLS = {"complex_f64": 16, "complex_f32": 8, "real_f64": 8, "real_f32": 4}
CALLS = {**BLAS_CALLS, "f16_f32": 4, "bf16_f32": 4}
LETTERS = dict(zip(BLAS_CALLS, "zcds", strict=True))
ROUTINES = ["herk", "syrk", "her2k", "syr2k", "hemm", "symm", "trmm", "trmm", *["trsm"] * 4]
SIDES = [(1, 2**24), (1, 16384), (200, 16384)]
MOST_BYTES = 2 << 30
MOST_MULTIPLY_ADDS = 1e11
SOLVER_ROUTINES = ["getrf", "getrf", "potrf", "getrs", "potrs"]
SOLVER_SIDES = (32, 16384)
MOST_SOLVER_TERMS = 12000**3

Call = dict[str, int | str]


def draw_product(source: random.Random, kind: str, least: int, most: int) -> Call:
    sizes = [round(least * (most / least) ** source.random()) for _ in range(3)]
    # Programs often round their sizes up, and kernels have quicker paths for those that do.
    if source.random() < 0.3:
        sizes = [size if size < 8 else size + -size % 8 for size in sizes]
    pad, offset = (source.choice([1, 2, 3, 8]) if source.random() < 0.15 else 0 for _ in range(2))
    return {
        "call": kind,
        "math": "default",
        "ops": "".join(source.choices("NTC", k=2)),
        "side": "left",
        **dict(zip("mnk", sizes, strict=True)),
        "batch": round(2 ** source.uniform(1, 16)) if source.random() < 0.25 else 1,
        "beta": source.choice([0, 1]),
        "pad": pad,
        "offset": offset,
    }


def as_routine(source: random.Random, product: Call, routine: str) -> Call:
    call = {**product, "call": LETTERS[str(product["call"])] + routine, "pad": 0, "offset": 0}
    if routine != "trsm":
        call["batch"] = 1
    if routine.endswith("k"):
        return {**call, "m": call["n"], "ops": source.choice("NC" if routine[0] == "h" else "NT") + "N"}
    call["side"] = source.choice(["left", "right"])
    call["k"] = call["m" if call["side"] == "left" else "n"]
    return {**call, "beta": 0} if routine.startswith("tr") else {**call, "ops": "NN"}


def fits(call: Call, element_bytes: int) -> bool:
    m, n, k, batch, pad = (int(call[name]) for name in ("m", "n", "k", "batch", "pad"))
    elements = m * n + m * k + n * k + pad * (m + n + k)
    return elements * batch * element_bytes <= MOST_BYTES and m * n * k * batch <= MOST_MULTIPLY_ADDS


def draw_call(source: random.Random, kind: str | None, with_others: bool) -> Call:
    """A call that is too large is drawn again, as one of the same sort."""
    chance = source.random() if with_others else 0
    is_reduced = 0.5 < chance <= 0.65
    kind = kind or source.choice([name for name in CALLS if "f32" in name] if is_reduced else [*BLAS_CALLS])
    sides, routine = source.choice(SIDES), source.choice(ROUTINES)
    is_batch = source.random() < 0.4
    while True:
        call = draw_product(source, kind, *sides)
        if is_reduced and kind in BLAS_CALLS:
            call["math"] = "tf32"
        if chance > 0.65 and kind in BLAS_CALLS:
            call = as_routine(source, call, routine)
            if routine == "trsm" and is_batch != (call["batch"] != 1):
                continue
        if fits(call, CALLS[kind]):
            return call


def draw_solver_call(source: random.Random, kind: str | None) -> Call:
    """Half of the calls of LU, and of the solves, are square."""
    routine = source.choice(SOLVER_ROUTINES)
    while True:
        call = draw_product(source, kind or source.choice([*BLAS_CALLS]), *SOLVER_SIDES)
        m, n = int(call["m"]), int(call["n"])
        if routine == "potrf" or source.random() < 0.5:
            n = m
        elif routine.endswith("s"):
            n = round(SOLVER_SIDES[1] ** source.random())
        call |= {"n": n, "k": m if routine.endswith("s") else n, "batch": 1, "beta": 0, "pad": 0, "offset": 0}
        ops = str(call["ops"])[0] + "N" if routine == "getrs" else "NN"
        if m * n * min(m, n) <= MOST_SOLVER_TERMS:
            return {**call, "call": LETTERS[str(call["call"])] + routine, "ops": ops}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--count", type=int, default=500)
    parser.add_argument("--call", choices=CALLS, help="one type, in place of the four that BLAS has")
    parser.add_argument("--others", action="store_true", help="half are routines, TF32 or 16-bit products")
    parser.add_argument("--solvers", type=int, default=0, help="add this many of LU, Cholesky and solves")
    parser.add_argument("--data", default="normal", help="normal, lognormal2, lognormal4 or lognormal8")
    options = parser.parse_args()
    if options.solvers and options.call not in (None, *BLAS_CALLS):
        parser.error(f"LU and Cholesky take no {options.call}")
    source = random.Random(options.seed)
    calls = [draw_call(source, options.call, options.others) for _ in range(options.count)]
    calls += [draw_solver_call(source, options.call) for _ in range(options.solvers)]
    for index, call in enumerate(calls):
        if index == 0:
            print(*call, "data", sep=",")
        print(*call.values(), options.data, sep=",")


if __name__ == "__main__":
    main()
