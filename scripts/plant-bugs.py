#!/usr/bin/env python3
"""Plants one bug at a time in the integer path's rules, and checks that the quick campaign finds each.

It works on a copy of the source, with the CPU model of sm_80, and takes a few minutes.
Arguments name single bugs.
"""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parent.parent


class Bug(NamedTuple):
    file: str
    right: str
    wrong: str


BUGS = {
    "even-ignores-spread": Bug(
        "scale.h", "(2 - k * survey.squares[part] * slack * inverse * inverse -", "(1 -"
    ),
    "even-ignores-a-part": Bug("scale.h", "if (!(relative_error *", "if (part == 0 && !(relative_error *"),
    "shared-peak-twice": Bug("vectors.h", "col_peak == row_peak ? no_peak : ", ""),
    "tied-peak-is-lost": Bug(
        "survey.h", "winner == i / Parts ? old : value", "winner == i / Parts ? 0 : value"
    ),
    "peak-counts-alone": Bug("certify.h", "in_units(b[i % Parts], of_b.unit)", "1"),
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
    "whole-numbers-may-round": Bug("job.h", "fminf(4 * root_of_terms, terms - 2)", "4 * root_of_terms"),
    "last-bit-counts-as-kept": Bug(
        "scale.h", "survey.lowest + exponent >= 0", "survey.lowest + exponent >= -1"
    ),
    "row-peak-comes-first": Bug(
        "vectors.h",
        "use(a[0], b[0]);",
        "if (row_peak > col_peak) { use(a[1], b[1]); use(a[0], b[0]); return; } use(a[0], b[0]);",
    ),
    "range-forgets-the-peak": Bug("survey.h", " || winner < Share;", ";"),
    "list-forgets-a-part": Bug("lists.h", "values[i][0] != 0 || ", ""),
    "listed-is-rebuilt": Bug("rebuild.h", "(gaps & UNENCODED_VECTORS) == 0", "true"),
    "repair-skips-a-slot": Bug("repair.h", "failing >>= 8, ++slot", "failing >>= 16, slot += 2"),
    "repaired-is-rebuilt": Bug("rebuild.h", "method == TILE_REPAIRED", "false"),
    "tolerance-too-loose": Bug("../../core/fixed_point.h", "+ 3 - ilogb", "- 3 - ilogb"),
}


def campaign_passes(build: Path) -> bool:
    subprocess.run(
        ["cmake", "--build", build, "--parallel", "--target", "crossgemm-test"],
        check=True,
        capture_output=True,
    )
    outcome = subprocess.run([build / "crossgemm-test", "quick_campaign_*"], capture_output=True, text=True)
    # Only a wrong entry counts, and not a change in how many cases were accepted.
    return not any(sign in outcome.stdout + outcome.stderr for sign in (" +- ", "mirror images"))


def main(names: list[str]) -> int:
    missed = 0
    with tempfile.TemporaryDirectory() as folder:
        source, build = Path(folder, "source"), Path(folder, "build")
        shutil.copytree(ROOT, source, ignore=shutil.ignore_patterns("build*", ".git"))
        options = ["-DBACKEND=model", "-DMODEL_TARGET=sm_80", "-DCROSSGEMM_TYPES=complex_f64,real_f64"]
        subprocess.run(
            ["cmake", "-G", "Ninja", "-S", source, "-B", build, *options], check=True, capture_output=True
        )
        if not campaign_passes(build):
            sys.exit("the campaign fails without any planted bug")
        for name in names:
            bug = BUGS[name]
            path = source / "common/kernels/integer" / bug.file
            text = path.read_text()
            if text.count(bug.right) != 1:
                sys.exit(f"{name}: {bug.file} no longer has exactly one {bug.right!r}")
            path.write_text(text.replace(bug.right, bug.wrong))
            passes = campaign_passes(build)
            path.write_text(text)
            print(name, "was MISSED" if passes else "was caught", flush=True)
            missed += passes
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:] or list(BUGS)))
