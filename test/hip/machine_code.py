#!/usr/bin/env python3
"""Checks the AMD machine code in a built library, and prints what each kernel uses.

Usage: machine_code.py LIBRARY, with the tools of LLVM 22 on PATH.
"""

import re
import shutil
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

TILE_TABLE = Path(__file__).resolve().parents[2] / "backend/hip/tilings.h"
SIMDS, REGISTERS_A_SIMD, MOST_WAVEFRONTS, LANES = 4, 512, 8, 64
# Dynamic LDS is asked for at the launch, and so is not in the code. This is plane_shared_bytes.
INT8_LDS = 64 << 10

Edges = defaultdict[int, set[int]]  # between the lines of a kernel


@dataclass
class Chip:
    arch: int
    lds: int
    f16_mfma: str
    int8_mfma: str


CHIPS = {
    "gfx90a": Chip(910, 64 << 10, "f32_16x16x4f32", "i32_16x16x16i8"),
    "gfx942": Chip(942, 64 << 10, "f32_16x16x16f16", "i32_16x16x32i8"),
    "gfx950": Chip(950, 160 << 10, "f32_16x16x16f16", "i32_16x16x32i8"),
}

# By the C++ name of an element: its name in the API, its bytes and its instruction, if all chips agree.
ELEMENTS = {
    "gemm_complex<double>": ("complex_f64", 16, "f64_16x16x4f64"),
    "gemm_complex<float>": ("complex_f32", 8, "f32_16x16x4f32"),
    "double": ("f64", 8, "f64_16x16x4f64"),
    "float": ("f32", 4, "f32_16x16x4f32"),
    "gemm_half": ("f16", 2, None),
    "gemm_bf16": ("bf16", 2, "f32_16x16x16bf16"),
}


@dataclass
class Row:
    kind: str
    first_arch: int
    last_arch: int
    m: int
    n: int
    k: int
    warps_m: int
    warps_n: int
    stages: int


@dataclass
class Kernel:
    name: str
    notes: dict[str, int]
    code: list[str]  # instructions, and labels as "<L1>:"


@dataclass
class Promise:
    """What the source says of a kernel."""

    title: str
    mfma: str | None = None
    dynamic_lds: int = 0
    row: int | None = None


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def read_rows() -> list[Row]:
    rows = re.findall(r"\{GEMM_TYPE_\w+,\s*TILING_(\w+),([\d,\s]+)\}", TILE_TABLE.read_text())
    return [Row(kind.lower(), *map(int, numbers.split(",")[:8])) for kind, numbers in rows]


def read_kernels(code_object: Path) -> Iterator[Kernel]:
    listing = output_of("llvm-objdump", "-d", "--symbolize-operands", code_object)
    pieces = re.split(r"^\w+ <(_Z\w+)>:$", listing, flags=re.MULTILINE)
    bodies = dict(zip(pieces[1::2], pieces[2::2], strict=True))
    if not bodies:
        return
    demangled = dict(zip(bodies, output_of("llvm-cxxfilt", *bodies).splitlines(), strict=True))
    for notes in output_of("llvm-readelf", "--notes", code_object).split("\n  - .")[1:]:
        [symbol] = re.findall(r"^    \.name: +(\w+)$", notes, re.MULTILINE)
        numbers = re.findall(r"^    \.(\w+): +(\d+)$", notes, re.MULTILINE)
        code = [line.strip() for line in re.findall(r"^\t[^/\n]+|<L\d+>:", bodies[symbol], re.MULTILINE)]
        name = re.sub(r"^void |gemm_detail::|\(anonymous namespace\)::", "", demangled[symbol])
        yield Kernel(name.rpartition("(")[0], {key: int(value) for key, value in numbers}, code)


def promise_of(kernel: Kernel, chip: Chip, rows: list[Row]) -> Promise | None:
    """None for a kernel that is empty on this chip."""
    if kernel.name.startswith("residue_gemm"):
        return Promise(kernel.name, chip.int8_mfma, INT8_LDS)
    if kernel.name.startswith("grouped_gemm"):
        # Its tile is one of the tiled kernel's, and takes as much LDS.
        return Promise(kernel.name, ELEMENTS[kernel.name.partition("<")[2][:-1]][2] or chip.f16_mfma)
    if "table_row" not in kernel.name:
        return Promise(kernel.name)
    [(element, number, transposes)] = re.findall(r"<(.*), table_row<(\d+)>(.*)>", kernel.name)
    row = rows[int(number)]
    if not row.first_arch <= chip.arch <= row.last_arch:
        return None
    type_name, size, mfma = ELEMENTS[element]
    mfma = mfma or chip.f16_mfma
    ops = "".join("T" if word == "true" else "N" for word in transposes.split(", ")[1:])
    title = f"{type_name} {row.kind} {row.m}x{row.n}x{row.k} {ops}".strip()
    if row.kind in ("warp", "lane"):
        # At most: the sums of a block's workers, when they share a tile.
        workers = row.warps_m * row.warps_n * (LANES if row.kind == "lane" else 1)
        return Promise(
            title, mfma if row.kind == "warp" else None, workers * row.m * row.n * max(size, 4), int(number)
        )
    lds = (row.m + row.n) * row.k * row.stages * size
    return Promise(title, "f32_16x16x8xf32" if row.kind == "tf32" else mfma, lds, int(number))


def mfmas_in(code: list[str]) -> list[str]:
    """Without the underscore and the suffix in which the chips' spellings differ."""
    names = (line.split()[0].removeprefix("v_mfma_") for line in code if line.startswith("v_mfma_"))
    return [re.sub(r"(x\d+)_", r"\1", name.removesuffix("_1k")) for name in names]


def reached_from(start: int, edges: Edges, within: set[int]) -> set[int]:
    reached: set[int] = set()
    waiting = [start]
    while waiting:
        fresh = (edges[waiting.pop()] & within) - reached
        reached |= fresh
        waiting += fresh
    return reached


def innermost_loop(line: int, after: Edges, before: Edges, within: set[int]) -> set[int]:
    loop = reached_from(line, after, within) & reached_from(line, before, within)
    entries = {each for each in loop if before[each] - loop}
    return loop and (innermost_loop(line, after, before, loop - entries) or loop)


def main_loop(code: list[str]) -> list[str]:
    """A kernel has a loop for aligned operands and a longer one for others."""
    labels = {line.strip("<>:"): index for index, line in enumerate(code) if line.startswith("<")}
    after: Edges = defaultdict(set)
    before: Edges = defaultdict(set)
    for index, line in enumerate(code):
        targets = {labels[line.split()[-1]]} if "branch" in line else set()
        if not line.startswith(("s_branch", "s_endpgm")):
            targets.add(index + 1)
        for target in targets:
            after[index].add(target)
            before[target].add(index)
    mfmas = [index for index, line in enumerate(code) if line.startswith("v_mfma_")]
    loops = [innermost_loop(each, after, before, set(range(len(code)))) for each in mfmas[:1] + mfmas[-1:]]
    return [code[index] for index in min(loops, key=len, default=set()) if not code[index].startswith("<")]


def wavefronts_a_simd(kernel: Kernel, lds: int, chip: Chip) -> int:
    a_block = kernel.notes["max_flat_workgroup_size"] // LANES
    registers = max(8, -(-kernel.notes["vgpr_count"] // 8) * 8)
    blocks = min(MOST_WAVEFRONTS, REGISTERS_A_SIMD // registers) * SIMDS // a_block
    return min(blocks, chip.lds // max(lds, 1)) * a_block // SIMDS


def faults_of(kernel: Kernel, promise: Promise, lds: int, loop: list[str], chip: Chip) -> Iterator[str]:
    found = set(mfmas_in(kernel.code))
    if found != ({promise.mfma} if promise.mfma else set()):
        yield f"has the MFMAs {sorted(found)}, and should have {promise.mfma}"
    if promise.mfma and not loop:
        yield "has no loop around its MFMAs"
    if kernel.notes["vgpr_spill_count"] or kernel.notes["private_segment_fixed_size"]:
        yield (
            f"spills {kernel.notes['vgpr_spill_count']} vector registers, "
            f"and has {kernel.notes['private_segment_fixed_size']} bytes of scratch memory"
        )
    # These go to lanes of a vector register, not to memory, which matters only where a kernel multiplies.
    if kernel.notes["sgpr_spill_count"] and (promise.mfma or promise.row is not None):
        yield f"spills {kernel.notes['sgpr_spill_count']} scalar registers"
    if lds > chip.lds:
        yield f"needs {lds} bytes of LDS, and the chip has {chip.lds}"


def check_target(target: str, code_objects: list[Path], rows: list[Row]) -> Iterator[str]:
    chip = CHIPS[target]
    promises = []
    for kernel in (kernel for each in code_objects for kernel in read_kernels(each)):
        if promise := promise_of(kernel, chip, rows):
            promises.append(promise)
            lds = kernel.notes["group_segment_fixed_size"] + promise.dynamic_lds
            loop = main_loop(kernel.code)
            print(
                f"{target}  {promise.title:44}{kernel.notes['vgpr_count']:6}{kernel.notes['sgpr_count']:6}"
                f"{lds:7}{wavefronts_a_simd(kernel, lds, chip):6}"
                + (f"{len(mfmas_in(loop)):6} of {len(loop)}" if loop else "")
            )
            yield from (f"{promise.title} {fault}" for fault in faults_of(kernel, promise, lds, loop, chip))
    for number, row in enumerate(rows):
        if row.first_arch <= chip.arch <= row.last_arch and all(each.row != number for each in promises):
            yield f"row {number} of the tile table has no kernel"
    if all(each.mfma != chip.int8_mfma for each in promises):
        yield "there is no int8 kernel"


def main(library: str) -> int:
    rows = read_rows()
    faults = []
    print(f"{'':52}{'VGPRs':>6}{'SGPRs':>6}{'LDS':>7}{'waves':>6}  MFMAs of the main loop")
    with tempfile.TemporaryDirectory() as folder:
        # The code objects are written beside the file that holds them.
        output_of("llvm-objdump", "--offloading", shutil.copy(library, folder))
        built = {target: found for target in CHIPS if (found := sorted(Path(folder).glob(f"*-{target}")))}
        for target, code_objects in built.items():
            faults += [f"{target}: {fault}" for fault in check_target(target, code_objects, rows)]
    if not built or not rows:
        faults.append("there is no AMD code in the library, or no row in the tile table")
    for fault in faults:
        print(fault, file=sys.stderr)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]) if len(sys.argv) == 2 else __doc__)
