"""Compiles or runs every fenced block of some Markdown pages. Usage: samples.py WORK PAGE...

c, fortran   A program is built and run. A C fragment is compiled as the body of a function.
cpp, cuda    Compiled by nvcc, and never run.
python       Type-checked, and run unless it imports a GPU framework.
cmake        Built and run, with the page's last program (or else the first page's) as main.c or main.f90.
sh           Checked by shellcheck.
text, csv    Not code. A text block straight after a sample that runs is what it must print.

Comments on the lines before a block, which readers do not see, add to that:
<!-- given: int n, float *x -->   a fragment's variables, as parameters
<!-- include: cublas_v2.h -->     its headers
<!-- run -->                      runs an sh block, beside main.c or main.f90
"""

import os
import re
import shlex
import subprocess
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BLOCK = re.compile(
    r"^(?P<notes>(?: *<!--[^\n]*-->\n)*)(?P<indent> *)```(?P<language>[^\n]*)\n(?P<code>.*?)^ *```$",
    re.M | re.S,
)
PROGRAMS = {"c": ("main.c", r"\bint main\("), "fortran": ("main.f90", r"(?im)^program ")}
WARNINGS = "-Wall -Wextra -Werror"


class SampleError(Exception):
    pass


@dataclass
class Sample:
    where: str
    language: str
    code: str
    notes: dict[str, str]
    programs: dict[str, str]
    output: str | None
    folder: Path

    def shell(self, command: str) -> str:
        arguments = ["bash", "-euo", "pipefail", "-c", command]
        done = subprocess.run(arguments, cwd=self.folder, capture_output=True, text=True, timeout=600)
        if done.returncode != 0:
            raise SampleError(f"{command}\n{done.stdout}{done.stderr}")
        return done.stdout

    def run(self, command: str) -> str:
        printed = self.shell(command)
        if self.output is not None and printed != self.output:
            raise SampleError(f"it printed\n{printed}but the page shows\n{self.output}")
        return "ran"

    def write(self, name: str, text: str) -> None:
        (self.folder / name).write_text(text)

    def as_unit(self) -> str:
        if re.search(r"^#include", self.code, re.M):
            return self.code
        headers = ["crossgemm.h", "crossgemm/shape.h", "stdio.h", *self.notes.get("include", "").split()]
        includes = "".join(f"#include <{header}>\n" for header in headers)
        return f"{includes}void sample({self.notes.get('given', 'void')}) {{\n{self.code}}}\n"


def is_program(language: str, code: str) -> bool:
    return language in PROGRAMS and re.search(PROGRAMS[language][1], code) is not None


def check_c(sample: Sample) -> str:
    compiler = f"cc -std=c11 {WARNINGS} $(pkg-config --cflags crossgemm)"
    if is_program("c", sample.code):
        return sample.run(f"{compiler} main.c $(pkg-config --libs crossgemm) -lm; ./a.out")
    sample.write("sample.c", sample.as_unit())
    sample.shell(f"{compiler} -Wno-unused -c sample.c")
    return "compiled"


def check_cuda(sample: Sample) -> str:
    sample.write("sample.cu", sample.as_unit())
    sample.shell("nvcc -std=c++17 -arch=sm_80 -ptx $(pkg-config --cflags crossgemm) sample.cu")
    return "compiled"


def check_fortran(sample: Sample) -> str:
    if not is_program("fortran", sample.code):
        raise SampleError("a Fortran sample must be a whole program")
    sources = "$(pkg-config --variable=fortran_module crossgemm) main.f90 $(pkg-config --libs crossgemm)"
    return sample.run(f"gfortran -std=f2018 -fopenacc {WARNINGS} {sources}; ./a.out")


def check_python(sample: Sample) -> str:
    sample.write("sample.py", sample.code)
    sample.shell("mypy --ignore-missing-imports --cache-dir ../mypy sample.py")
    needs_gpu = re.search(r"^(import|from) (torch|cupy)", sample.code, re.M)
    return "type-checked" if needs_gpu else sample.run("python sample.py")


def check_cmake(sample: Sample) -> str:
    head = "" if "project(" in sample.code else "cmake_minimum_required(VERSION 3.21)\nproject(app C)\n"
    sample.write("CMakeLists.txt", head + sample.code)
    source = shlex.quote(f"-DFETCHCONTENT_SOURCE_DIR_CROSSGEMM={ROOT}")
    sample.shell(f"cmake -S . -B build -DBACKEND=cpu {source}; cmake --build build --target app")
    return sample.run("build/app")


def check_shell(sample: Sample) -> str:
    sample.write("sample.sh", sample.code)
    sample.shell("shellcheck --shell=bash --severity=error sample.sh")
    return sample.run(sample.code) if "run" in sample.notes else "linted"


CHECKS: dict[str, Callable[[Sample], str]] = {
    "c": check_c,
    "cpp": check_cuda,
    "cuda": check_cuda,
    "fortran": check_fortran,
    "python": check_python,
    "cmake": check_cmake,
    "sh": check_shell,
}


def contents(block: re.Match[str]) -> str:
    return re.sub(f"(?m)^{block['indent']}", "", block["code"])


def samples_of(page: Path, programs: dict[str, str], work: Path) -> Iterator[Sample]:
    text = page.read_text()
    blocks = list(BLOCK.finditer(text))
    for block, following in zip(blocks, [*blocks[1:], None], strict=False):
        language, code = block["language"].strip().lower(), contents(block)
        if language in ("text", "csv"):
            continue
        if is_program(language, code):
            programs = programs | {PROGRAMS[language][0]: code}
        output = None
        if following and following["language"] == "text" and text[block.end() : following.start()].isspace():
            output = contents(following)
        line = text.count("\n", 0, block.start("code"))
        notes = dict(re.findall(r"<!-- *(\w+):? *(.*?) *-->", block["notes"]))
        yield Sample(f"{page}:{line}", language, code, notes, programs, output, work / f"{page.stem}-{line}")


def passes(sample: Sample) -> bool:
    sample.folder.mkdir(parents=True)
    for name, code in sample.programs.items():
        sample.write(name, code)
    try:
        if sample.language not in CHECKS:
            raise SampleError(f'language = "{sample.language}", must be {", ".join(CHECKS)}, text or csv')
        print(f"ok {sample.where} ({sample.language}, {CHECKS[sample.language](sample)})", flush=True)
    except SampleError as error:
        print(f"FAILED {sample.where}: {error}", flush=True)
        return False
    return True


def main(work: Path, first: Path, *others: Path) -> bool:
    samples = list(samples_of(first, {}, work))
    shared = samples[-1].programs
    samples += [sample for page in others for sample in samples_of(page, shared, work)]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return all(list(pool.map(passes, samples)))


if __name__ == "__main__":
    sys.exit(0 if main(*map(Path, sys.argv[1:])) else 1)
