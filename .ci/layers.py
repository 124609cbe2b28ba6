"""Checks that each folder of the library includes only what docs/architecture.md allows it."""

import re
import subprocess
import sys
from pathlib import Path

LAYERS = ["api", "ops", "host", "run", "plan", "kernels", "core"]
INCLUDE = re.compile(r'^\s*#\s*include\s*["<]([^">]+)[">]', re.M)


def resolve(source: Path, name: str, tracked: set[Path]) -> Path | None:
    """Finds the project's file that a name stands for. System headers give None."""
    backends = [Path("backend/gpu"), Path("backend/cuda"), Path("backend/hip")]
    for folder in [
        source.parent,
        Path("common"),
        Path("include"),
        Path("dropin"),
        *backends,
        *(b / "include" for b in backends),
    ]:
        path = (folder / name).resolve().relative_to(Path.cwd())
        if path in tracked:
            return path
    return None


def objection(source: Path, target: Path) -> str | None:
    if target.parts[0] == "include":
        return None
    # These need only the public headers, and are compiled into the drop-ins too.
    if source.parts[0] == "dropin" and target.name in ("variables.h", "routines.h", "triangle.h", "types.h"):
        return None
    if source.parts[0] in ("include", "dropin", "bindings"):
        return None if target.parts[0] == source.parts[0] else "may use only the public headers"
    if source.parts[0] == "backend":
        above = target.parts[0] == "common" and LAYERS.index(target.parts[1]) < LAYERS.index("run")
        return "is a backend, which lies below that" if above else None
    if target.parts[0] != "common":
        return "may not reach into a backend"
    own, other = source.parts[1], target.parts[1]
    if other == "kernels" and own != other:
        return "is no backend, so it may not include kernels"
    return "may include only the layers below it" if LAYERS.index(other) < LAYERS.index(own) else None


def main() -> bool:
    listing = subprocess.check_output(
        ["git", "ls-files", "include", "common", "backend", "dropin", "bindings"], text=True
    )
    tracked = {Path(line) for line in listing.splitlines() if re.search(r"\.(c|h|cu|cuh|cpp)$", line)}
    sound = True
    for source in sorted(tracked):
        for name in INCLUDE.findall(source.read_text()):
            target = resolve(source, name, tracked) if not name.startswith("/") else None
            # This is the one header whose job is to select a backend's.
            if target and source.name != "target.h" and (reason := objection(source, target)):
                print(f"{source} includes {target}, but {reason}")
                sound = False
    return sound


if __name__ == "__main__":
    sys.exit(0 if main() else 1)
