#!/usr/bin/env python3
"""Checks a drop-in against the vendor's own header: each exported function, and each constant.

Usage: signatures.py LIBRARY SOURCES HEADER [COMPILER FLAG]...
SOURCES has commas between its files. The first defines the functions, and any may have constants.
"""

import re
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

# These parameters are easily swapped, since their neighbours have the same type, so their names must agree.
TELLING_NAME = re.compile(r"m|n|k|nrhs|alpha|beta|side|uplo|diag|[abcd]|(ld|stride)[abcd]|[abcd]type")


class Parameter(NamedTuple):
    name: str
    kind: str


class Declarations(NamedTuple):
    functions: dict[str, list[Parameter]]
    constants: dict[str, int]


def output_of(*command: str) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def kind_of(c_type: str) -> str:
    """How an argument of this type is passed."""
    c_type = c_type.removeprefix("const ")
    if "*" in c_type:
        return "pointer"
    if c_type in ("int", "unsigned int") or c_type.startswith("enum "):
        return "32 bits"
    return "64 bits" if c_type in ("long", "unsigned long", "long long") else c_type


def declarations_in(path: str, flags: list[str]) -> Declarations:
    found = Declarations({}, {})
    parameters: list[Parameter] = []
    constant = None
    for line in output_of("clang", "-fsyntax-only", "-Xclang", "-ast-dump", *flags, path).splitlines():
        if match := re.match(r".-FunctionDecl .*? (\w+) '", line):
            parameters = found.functions[match[1]] = []
        elif match := re.match(r". .-ParmVarDecl .*? (\w+) '(?:[^']*':')?([^']*)'", line):
            parameters.append(Parameter(match[1].lower().replace("_", ""), kind_of(match[2])))
        elif match := re.search(r"-EnumConstantDecl .*? (\w+) '.*'", line):
            constant = match[1]
        elif constant and (match := re.search(r"-value: Int (-?\d+)", line)):
            found.constants[constant], constant = int(match[1]), None
    return found


def parameters_agree(ours: Parameter, theirs: Parameter) -> bool:
    if ours.name.startswith("word"):
        return theirs.kind in ("pointer", "signed char", "32 bits", "64 bits")
    # rocBLAS calls some arrays AP and BP.
    is_misnamed = TELLING_NAME.fullmatch(ours.name) and theirs.name not in (ours.name, ours.name + "p")
    return ours.kind == theirs.kind and not is_misnamed


def faults_of(ours: list[Parameter], theirs: list[Parameter] | None, size_positions: list[int]) -> list[str]:
    if theirs is None:
        return ["the header does not have it"]
    if len(ours) != len(theirs):
        return [f"it has {len(ours)} arguments, and the header {len(theirs)}"]
    return [
        f"argument {i} is {x.name} ({x.kind}), and in the header {y.name} ({y.kind})"
        for i, (x, y) in enumerate(zip(ours, theirs, strict=True))
        if not parameters_agree(x, y) or (i in size_positions and y.name not in ("m", "n", "nrhs"))
    ]


def main(library: str, sources: str, header: str, *given_flags: str) -> int:
    flags = list(given_flags)
    source = sources.split(",")[0]
    ours, theirs = declarations_in(source, flags), declarations_in(header, ["-x", "c", *flags])
    # The solvers' drop-in says which of a routine's arguments are the sizes that its report shows.
    sizes = re.findall(
        r'\.name = "(\w+)"[^;]*\.rows = \((\d+)\), \.columns = \((\d+)\)( \+ 1)?',
        output_of("clang", "-E", *flags, source),
    )
    positions = {name: [int(rows), int(columns) + bool(more)] for name, rows, columns, more in sizes}
    names = re.findall(r" T ((?:roc|cu)\w+)", output_of("nm", "-D", "--defined-only", library))
    faults = [
        f"{name}: {fault}"
        for name in names
        for fault in faults_of(ours.functions[name], theirs.functions.get(name), positions.get(name, []))
    ]
    texts = "".join(Path(path).read_text() for path in sources.split(","))
    constants = {name: int(value) for name, value in re.findall(r"\b([A-Z]\w+) = (-?\d+)", texts)}
    for name, value in constants.items():
        values = {x for their, x in theirs.constants.items() if f"_{their.upper()}".endswith(f"_{name}")}
        if values != {value}:
            faults.append(f"{name} is {value}, and in the header {values or 'missing'}")
    print(
        *faults,
        f"{source}: {len(names)} functions, {len(constants)} constants, {len(faults)} faults",
        sep="\n",
    )
    return 1 if faults or not names else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
