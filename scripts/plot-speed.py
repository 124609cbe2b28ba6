#!/usr/bin/env python3
"""Print an SVG of speed against size, from the complex f64 squares in crossgemm-bench's CSV."""

import argparse
import csv
import math
import sys
from pathlib import Path

LEFT, RIGHT, TOP, BOTTOM = 56, 570, 44, 320
COLOURS = {"default": "#0b62d6", "native": "#c26a00", "peer": "#555555"}

Curve = dict[int, float]


def read_curves(lines: list[str]) -> tuple[dict[str, Curve], str]:
    """TFLOP/s by size for each math mode and for the peer, and the peer's name."""
    curves: dict[str, Curve] = {name: {} for name in COLOURS}
    peer = ""
    for row in csv.DictReader(line for line in lines if not line.startswith("#")):
        plain = tuple(map(row.get, ("call", "data", "ops", "batch"))) == ("complex_f64", "normal", "NN", "1")
        if plain and row["m"] == row["n"] == row["k"] and row["math"] in curves:
            n = int(row["n"])
            if n.bit_count() == 1:
                curves[row["math"]][n] = 8e-6 * n**3 / float(row["time_us"])
                if row["peer"] not in ("none", "copy"):
                    peer = row["peer"]
                    # Of two timings, the peer gets the better.
                    speed = 8e-6 * n**3 / float(row["peer_us"])
                    curves["peer"][n] = max(speed, curves["peer"].get(n, 0))
    return {name: curve for name, curve in curves.items() if curve}, peer


def text(x: float, y: float, words: object, anchor: str, colour: str = "#222222") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}" fill="{colour}">{words}</text>'


def draw(curves: dict[str, Curve], peer: str, device: str) -> list[str]:
    sizes = sorted({n for curve in curves.values() for n in curve})
    fastest = max(speed for curve in curves.values() for speed in curve.values())
    step = math.pow(10, math.ceil(math.log10(fastest / 4))) / 2
    steps = math.ceil(fastest / step)

    def x_of(n: int) -> float:
        return LEFT + (RIGHT - LEFT) * math.log2(n / sizes[0]) / max(1, math.log2(sizes[-1] / sizes[0]))

    def y_of(speed: float) -> float:
        return BOTTOM - (BOTTOM - TOP) * speed / (steps * step)

    parts = ['<rect width="720" height="370" fill="white"/>']
    parts.append(text(LEFT, 24, f"Complex f64 TFLOP/s (8n³ / time), {device}", "start"))
    parts.append(text((LEFT + RIGHT) / 2, BOTTOM + 40, "n", "middle"))
    parts += [text(x_of(n), BOTTOM + 20, n, "middle") for n in sizes]
    for speed in (i * step for i in range(steps + 1)):
        parts.append(f'<path d="M{LEFT} {y_of(speed):.0f}H{RIGHT}" stroke="#dddddd"/>')
        parts.append(text(LEFT - 8, y_of(speed) + 4, f"{speed:g}", "end"))
    for place, (name, curve) in enumerate(curves.items()):
        colour = COLOURS[name]
        points = " ".join(f"{x_of(n):.0f},{y_of(speed):.0f}" for n, speed in sorted(curve.items()))
        parts.append(f'<polyline points="{points}" fill="none" stroke="{colour}" stroke-width="2.5"/>')
        label = peer.replace("blas", "BLAS") if name == "peer" else f"crossgemm, {name}"
        parts.append(text(RIGHT + 14, TOP + 14 + 22 * place, label, "start", colour))
    return parts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path, help="the output of crossgemm-bench --output csv")
    path = parser.parse_args().results
    lines = path.read_text().splitlines()
    curves, peer = read_curves(lines)
    if not curves:
        sys.exit(f"{path} has no result for a complex f64 NN square whose size is a power of two")
    device = lines[0].removeprefix("# ").split(" (")[0].split(",")[0]
    font = 'font-family="sans-serif" font-size="13"'
    print(f'<svg xmlns="http://www.w3.org/2000/svg" width="720" height="370" {font}>')
    print(*draw(curves, peer, device), "</svg>", sep="\n")


if __name__ == "__main__":
    main()
