#!/usr/bin/env python3
"""Checks the AMD machine code in a built library, and prints what each kernel uses.

Usage: machine_code.py LIBRARY [TYPES], with the tools of LLVM 22 on PATH. TYPES is the build's
CROSSGEMM_TYPES, if that is not all.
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
# A compute unit has this many, and so has RDNA's workgroup processor.
SIMDS = 4
MATRIX_PREFIXES = ("v_mfma_", "v_wmma_")

Edges = defaultdict[int, set[int]]  # between the lines of a kernel


@dataclass
class Family:
    lanes: int
    # These are of one SIMD. Registers are handed out in granules.
    registers: int
    granule: int
    most_wavefronts: int
    # The SIMDs share this many times the LDS that one block may have.
    lds_shares: int


CDNA = Family(lanes=64, registers=512, granule=8, most_wavefronts=8, lds_shares=1)
RDNA = Family(lanes=32, registers=1536, granule=24, most_wavefronts=16, lds_shares=2)


@dataclass
class Chip:
    family: Family
    arch: int
    lds: int
    # By real scalar. A scalar that is missing takes plain multiply-adds.
    instructions: dict[str, str]
    # The int8 kernel's main loop may have this many instructions for each MFMA.
    int8_loop_ratio: float | None = None
    # Dynamic LDS is asked for at the launch, and so is not in the code. This is the int8 kernel's.
    int8_lds: int = 64 << 10


MFMAS = {
    "f64": "mfma_f64_16x16x4f64",
    "f32": "mfma_f32_16x16x4f32",
    "f16": "mfma_f32_16x16x16f16",
    "bf16": "mfma_f32_16x16x16bf16",
    "i8": "mfma_i32_16x16x32i8",
}
WMMAS = {"f16": "wmma_f32_16x16x16f16", "bf16": "wmma_f32_16x16x16bf16", "i8": "wmma_i32_16x16x16iu8"}
CHIPS = {
    "gfx90a": Chip(
        CDNA,
        910,
        64 << 10,
        MFMAS | {"f16": MFMAS["f32"], "bf16": MFMAS["f32"], "i8": "mfma_i32_16x16x16i8"},
        1.5,
    ),
    "gfx942": Chip(CDNA, 942, 64 << 10, MFMAS | {"tf32": "mfma_f32_16x16x8xf32"}, 2),
    "gfx950": Chip(CDNA, 950, 160 << 10, MFMAS | {"i8": "mfma_i32_16x16x64i8"}, 2.3, 128 << 10),
    **dict.fromkeys(["gfx1100", "gfx1101", "gfx1151"], Chip(RDNA, 1100, 64 << 10, WMMAS)),
    **dict.fromkeys(["gfx1200", "gfx1201"], Chip(RDNA, 1200, 64 << 10, WMMAS)),
}


@dataclass
class Element:
    option: str  # in CROSSGEMM_TYPES
    rows: str  # in the tile table
    size: int
    scalar: str


# By their names in C++.
ELEMENTS = {
    "gemm_complex<double>": Element("complex_f64", "COMPLEX_F64", 16, "f64"),
    "gemm_complex<float>": Element("complex_f32", "COMPLEX_F32", 8, "f32"),
    "double": Element("real_f64", "F64", 8, "f64"),
    "float": Element("real_f32", "F32", 4, "f32"),
    "gemm_half": Element("f16_f32", "F16", 2, "f16"),
    "gemm_bf16": Element("bf16_f32", "F16", 2, "bf16"),
}


@dataclass
class Row:
    type: str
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
    scalar: str | None = None  # if it multiplies matrices
    matrix_instruction: str | None = None
    dynamic_lds: int = 0
    row: tuple[str, int] | None = None  # the type, and the row of the tile table
    threads: int | None = None


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def read_rows() -> list[Row]:
    rows = re.findall(r"\{GEMM_TYPE_(\w+),\s*TILING_(\w+),([\d,\s]+)\}", TILE_TABLE.read_text())
    return [Row(name, kind.lower(), *map(int, numbers.split(",")[:8])) for name, kind, numbers in rows]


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
        return Promise(kernel.name, "i8", chip.instructions["i8"], chip.int8_lds)
    if kernel.name.startswith("grouped_gemm"):
        # Its tile is one of the tiled kernel's, and takes as much LDS.
        scalar = ELEMENTS[kernel.name.partition("<")[2][:-1]].scalar
        return Promise(kernel.name, scalar, chip.instructions.get(scalar))
    if "table_row" not in kernel.name:
        return Promise(kernel.name)
    [(name, number, transposes)] = re.findall(r"<(.*), table_row<(\d+)>(.*)>", kernel.name)
    row, element = rows[int(number)], ELEMENTS[name]
    if not row.first_arch <= chip.arch <= row.last_arch:
        return None
    ops = "".join("T" if word == "true" else "N" for word in transposes.split(", ")[1:])
    title = f"{element.option} {row.kind} {row.m}x{row.n}x{row.k} {ops}".strip()
    threads = row.warps_m * row.warps_n * chip.family.lanes
    if row.kind in ("warp", "lane"):
        # At most: the sums of a block's workers, when they share a tile.
        workers = threads if row.kind == "lane" else row.warps_m * row.warps_n
        lds = workers * row.m * row.n * max(element.size, 4)
    else:
        lds = (row.m + row.n) * row.k * row.stages * element.size
    scalar = "tf32" if row.kind == "tf32" else element.scalar
    instruction = None if row.kind == "lane" else chip.instructions.get(scalar)
    return Promise(title, scalar, instruction, lds, (element.option, int(number)), threads)


def matrix_instructions_in(code: list[str]) -> list[str]:
    """Without the underscore and the suffix in which the chips' spellings differ."""
    names = (line.split()[0].removeprefix("v_") for line in code if line.startswith(MATRIX_PREFIXES))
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
    found = [index for index, line in enumerate(code) if line.startswith(MATRIX_PREFIXES)]
    loops = [innermost_loop(each, after, before, set(range(len(code)))) for each in found[:1] + found[-1:]]
    return [code[index] for index in min(loops, key=len, default=set()) if not code[index].startswith("<")]


def wavefronts_a_simd(kernel: Kernel, lds: int, chip: Chip) -> int:
    family = chip.family
    a_block = kernel.notes["max_flat_workgroup_size"] // family.lanes
    registers = max(1, -(-kernel.notes["vgpr_count"] // family.granule)) * family.granule
    blocks = min(family.most_wavefronts, family.registers // registers) * SIMDS // a_block
    return min(blocks, family.lds_shares * chip.lds // max(lds, 1)) * a_block // SIMDS


def int8_loop_faults(loop: list[str], ratio: float) -> Iterator[str]:
    mfmas = len(matrix_instructions_in(loop))
    if len(loop) > ratio * mfmas:
        yield f"has {len(loop)} instructions for {mfmas} MFMAs in its main loop, more than {ratio} for each"
    if moves := sum(line.startswith(("v_mov_", "v_accvgpr_")) for line in loop):
        yield f"moves {moves} registers in its main loop"
    if any("vmcnt(0)" in line for line in loop):
        yield "waits in its main loop for every load in flight"


def faults_of(kernel: Kernel, promise: Promise, lds: int, loop: list[str], chip: Chip) -> Iterator[str]:
    found = set(matrix_instructions_in(kernel.code))
    if found != ({promise.matrix_instruction} if promise.matrix_instruction else set()):
        yield f"has the matrix instructions {sorted(found)}, and should have {promise.matrix_instruction}"
    if promise.matrix_instruction and not loop:
        yield "has no loop around its matrix instructions"
    if promise.scalar == "i8" and chip.int8_loop_ratio:
        yield from int8_loop_faults(loop, chip.int8_loop_ratio)
    if kernel.notes["wavefront_size"] != chip.family.lanes:
        yield f"has wavefronts of {kernel.notes['wavefront_size']} lanes"
    if promise.threads not in (None, kernel.notes["max_flat_workgroup_size"]):
        yield f"is compiled for {kernel.notes['max_flat_workgroup_size']} threads, and gets {promise.threads}"
    if kernel.notes["vgpr_spill_count"] or kernel.notes["private_segment_fixed_size"]:
        yield (
            f"spills {kernel.notes['vgpr_spill_count']} vector registers, "
            f"and has {kernel.notes['private_segment_fixed_size']} bytes of scratch memory"
        )
    # These go to lanes of a vector register, not to memory, which matters only where a kernel multiplies.
    if kernel.notes["sgpr_spill_count"] and promise.scalar:
        yield f"spills {kernel.notes['sgpr_spill_count']} scalar registers"
    if lds > chip.lds:
        yield f"needs {lds} bytes of LDS, and the chip has {chip.lds}"


def check_target(target: str, code_objects: list[Path], rows: list[Row], types: str) -> Iterator[str]:
    chip = CHIPS[target]
    promises = []
    for kernel in (kernel for each in code_objects for kernel in read_kernels(each)):
        if promise := promise_of(kernel, chip, rows):
            promises.append(promise)
            lds = kernel.notes["group_segment_fixed_size"] + promise.dynamic_lds
            loop = main_loop(kernel.code)
            print(
                f"{target:9}{promise.title:43}{kernel.notes['vgpr_count']:6}{kernel.notes['sgpr_count']:6}"
                f"{lds:7}{wavefronts_a_simd(kernel, lds, chip):6}"
                + (f"{len(matrix_instructions_in(loop)):6} of {len(loop)}" if loop else "")
            )
            yield from (f"{promise.title} {fault}" for fault in faults_of(kernel, promise, lds, loop, chip))
    for element in (each for each in ELEMENTS.values() if types == "all" or each.option in types.split(",")):
        for number, row in enumerate(rows):
            is_due = row.type == element.rows and row.first_arch <= chip.arch <= row.last_arch
            if is_due and all(each.row != (element.option, number) for each in promises):
                yield f"row {number} of the tile table has no kernel for {element.option}"
    if all(each.scalar != "i8" for each in promises):
        yield "there is no int8 kernel"


def main(library: str, types: str = "all") -> int:
    rows = read_rows()
    faults = []
    print(f"{'':52}{'VGPRs':>6}{'SGPRs':>6}{'LDS':>7}{'waves':>6}  matrix instructions of the main loop")
    with tempfile.TemporaryDirectory() as folder:
        # The code objects are written beside the file that holds them.
        output_of("llvm-objdump", "--offloading", shutil.copy(library, folder))
        built = {target: found for target in CHIPS if (found := sorted(Path(folder).glob(f"*-{target}")))}
        for target, code_objects in built.items():
            faults += [f"{target}: {fault}" for fault in check_target(target, code_objects, rows, types)]
    if not built or not rows:
        faults.append("there is no AMD code in the library, or no row in the tile table")
    for fault in faults:
        print(fault, file=sys.stderr)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]) if len(sys.argv) in (2, 3) else __doc__)
