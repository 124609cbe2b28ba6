#!/usr/bin/env python3
"""Plants one bug at a time in the integer path's rules, and checks that the quick tests find each.

It works on a copy of the source, with the CPU model of sm_80, and takes about ten seconds for each bug.
It first checks that every bug still quotes the source, which is all that --sample 0 does.
"""

import argparse
import random
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parent.parent
KERNELS = "common/kernels/integer"


class Bug(NamedTuple):
    file: str
    right: str
    wrong: str


BUGS = {
    "even-ignores-spread": Bug("scale.h", "(2 - spread - ", "(1 - "),
    "even-ignores-a-part": Bug("scale.h", "if (!is_balanced(", "if (part == 0 && !is_balanced("),
    "guess-may-overflow": Bug("guess.h", "raised(raised(most_squares)) <= k &&", ""),
    "guess-needs-no-balance": Bug("guess.h", "is_balanced(relative_error, room)", "true"),
    "guess-ignores-the-wild": Bug("guess.h", "measures.is_wild != 0 ||", ""),
    "guess-loses-a-tiny-part": Bug("guess.h", "zeros += x == 0;", "zeros += scaled == 0;"),
    "shared-outlier-twice": Bug("vectors.h", "col_outlier == row_outlier ? no_outlier : ", ""),
    "tied-outlier-is-lost": Bug(
        "survey.h", "winner == i / Parts ? old : value", "winner == i / Parts ? 0 : value"
    ),
    "outlier-counts-alone": Bug("certify.h", "in_units(b[i % Parts], of_b.unit)", "1"),
    "tiny-counts-as-zero": Bug(
        "encode.h",
        "[](double x) { return x != 0 ?",
        "[&](double x) { return in_units(magnitude(x)) > 0x1p-20 ?",
    ),
    "error-forgets-a-side": Bug(
        "certify.h", "error_from<Parts>(b, a, of_a.largest, part, most_terms[part])", "0"
    ),
    "zeros-count-as-terms": Bug("certify.h", "terms.least < float(rule.k)", "false"),
    "counts-always-overlap": Bug("certify.h", "larger(0, a - k + b)", "larger(a, b)"),
    "whole-numbers-may-round": Bug("operand.h", "fminf(4 * root_of_terms, terms - 2)", "4 * root_of_terms"),
    "last-bit-counts-as-kept": Bug(
        "scale.h", "survey.lowest + exponent >= 0", "survey.lowest + exponent >= -1"
    ),
    "row-outlier-comes-first": Bug(
        "vectors.h",
        "use(a[0], b[0]);",
        "if (row_outlier > col_outlier) { use(a[1], b[1]); use(a[0], b[0]); return; } use(a[0], b[0]);",
    ),
    "range-forgets-the-outlier": Bug("survey.h", " || winner < Count;", ";"),
    "list-forgets-a-part": Bug("lists.h", "values[i][0] != 0 || ", ""),
    "listed-is-rebuilt": Bug("rebuild.h", "(skipped & SKIPS_UNENCODED) == 0", "true"),
    "repair-skips-a-slot": Bug("repair.h", "failing >>= 8, ++slot", "failing >>= 16, slot += 2"),
    "repaired-is-rebuilt": Bug("rebuild.h", "method == TILE_REPAIRED", "false"),
    "tolerance-too-loose": Bug("../../core/fixed_point.h", "+ 3 - ilogb", "- 3 - ilogb"),
}


def run_campaign(build: Path) -> subprocess.CompletedProcess[str]:
    built = subprocess.run(["ninja", "-C", build, "crossgemm-test"], stdout=subprocess.PIPE, text=True)
    if built.returncode != 0:
        sys.exit(built.stdout)
    return subprocess.run(
        [build / "crossgemm-test", "quick_campaign_*", "guess*"], stdout=subprocess.PIPE, text=True
    )


def count_missed(names: list[str], source: Path, build: Path) -> int:
    shutil.copytree(ROOT, source, ignore=shutil.ignore_patterns("build*", ".git"))
    options = ["-DBACKEND=model", "-DMODEL_TARGET=sm_80", "-DCROSSGEMM_TYPES=complex_f64,real_f64"]
    subprocess.run(["cmake", "-GNinja", "-S", source, "-B", build, *options], check=True)
    if run_campaign(build).returncode != 0:
        sys.exit("the campaign fails without any planted bug")
    missed = 0
    for name in names:
        path = source / KERNELS / BUGS[name].file
        text = path.read_text()
        path.write_text(text.replace(BUGS[name].right, BUGS[name].wrong))
        # Only a wrong entry counts, and not a change in how many cases were accepted.
        is_caught = re.search(r" \+- |mirror images", run_campaign(build).stdout) is not None
        path.write_text(text)
        print(name, "was caught" if is_caught else "was MISSED", flush=True)
        missed += not is_caught
    return missed


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=list(BUGS), help="the bugs to plant; by default, all")
    parser.add_argument("--sample", type=int, help="plant only this many of them, drawn at random")
    parser.add_argument("--seed", default="1")
    given = parser.parse_args()
    if unknown := set(given.names) - set(BUGS):
        parser.error(f"there is no bug {', '.join(unknown)}; there are {', '.join(BUGS)}")
    for name, bug in BUGS.items():
        if (ROOT / KERNELS / bug.file).read_text().count(bug.right) != 1:
            sys.exit(f"{name}: {bug.file} no longer has exactly one {bug.right!r}")
    random.Random(given.seed).shuffle(given.names)
    with tempfile.TemporaryDirectory() as work:
        chosen = given.names[: given.sample]
        sys.exit(1 if chosen and count_missed(chosen, Path(work, "source"), Path(work, "build")) else 0)
