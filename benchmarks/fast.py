"""Holds --fast against the exact integrals: differences of energies, gradients, and tight minimisations.

The status is 1 if a limit is passed. Options after `--` go to both ways.
"""

import argparse
import json
import math
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from fast_set import CONFORMERS, cases
from jobs import print_table

KCAL_PER_HARTREE = 627.5095
ENERGY_LIMIT = 0.05  # kcal/mol
GRADIENT_LIMIT = 1e-4  # hartree/bohr
MINIMISED = ["O.O", "OC=O", "CCO", "NCC(=O)O"]
KINDS = ["conformers", "reactions", "binding", "gradients", "minima"]

GEOMETRIES: dict[str, list[str]] = {
    name: text.split("; ") for name, text in json.loads(Path(__file__).with_name("fast_set.json").read_text()).items()
}


class Runs:
    """Each way computes all molecules of a kind in one process. The folder keeps the results for a rerun."""

    def __init__(self, command: list[str], fast: list[str], folder: Path) -> None:
        self.command, self.folder = command, folder
        self.ways = {"exact": [], "fast": ["--fast", *fast]}

    def both(self, kind: str, names: Sequence[str], *options: str) -> dict[str, tuple[Any, Any]]:
        """Each molecule's exact and fast result."""
        frames = self.folder / f"{kind}.xyz"
        frames.write_text("".join("\n".join([str(len(GEOMETRIES[name])), "", *GEOMETRIES[name], ""]) for name in names))
        results = []
        for way, own in self.ways.items():
            lines = self.folder / f"{kind}_{way}.jsonl"
            prefix = ["--prefix", str(self.folder / way)] if "optimize" in options else []
            command = [self.command[0], str(frames), *self.command[1:], *options, *own, *prefix, "--jsonl", str(lines)]
            if status := subprocess.run(command, stdout=subprocess.DEVNULL, check=False).returncode:
                raise SystemExit(f"exit status {status}: {shlex.join(command)}")
            results.append([json.loads(line) for line in lines.read_text().splitlines()[-len(names) :]])
        return dict(zip(names, zip(*results, strict=True), strict=True))


def energy(result: Any) -> float:
    return float(KCAL_PER_HARTREE * result["properties"]["return_energy"])


def compare_energies(runs: Runs, kind: str, atoms: int) -> bool:
    chosen = {label: case for label, case in cases()[kind].items() if all(len(GEOMETRIES[n]) <= atoms for _, n in case)}
    results = runs.both(kind, sorted({name for case in chosen.values() for _, name in case}))
    rows, errors = [], []
    for label, case in chosen.items():
        exact, fast = (sum(sign * energy(results[name][way]) for sign, name in case) for way in (0, 1))
        errors.append(fast - exact)
        rows.append([label, f"{exact:.3f}", f"{fast - exact:+.4f}"])
    largest = max(map(abs, errors))
    rows.append([f"largest of {len(errors)}", "", f"{largest:.4f}"])
    print_table([kind, "exact / kcal/mol", "fast - exact"], rows)
    return largest <= ENERGY_LIMIT


def compare_gradients(runs: Runs, atoms: int) -> bool:
    results = runs.both("gradients", [n for n in CONFORMERS if len(GEOMETRIES[n]) <= atoms], "--task", "gradient")
    errors = {
        name: max(abs(a - b) for a, b in zip(*(way["properties"]["return_gradient"] for way in both), strict=True))
        for name, both in results.items()
    }
    print_table(["gradients", "largest error / hartree/bohr"], ([name, f"{e:.1e}"] for name, e in errors.items()))
    return float(max(errors.values())) <= GRADIENT_LIMIT


def compare_minima(runs: Runs, atoms: int) -> bool:
    """A search that does not converge ends the script."""

    def distances(result: Any) -> list[float]:
        flat = result["molecule"]["geometry"]
        points = [flat[i : i + 3] for i in range(0, len(flat), 3)]
        return [math.dist(point, other) for i, point in enumerate(points) for other in points[:i]]

    names = [name for name in MINIMISED if len(GEOMETRIES[name]) <= atoms]
    rows = []
    for name, both in runs.both("minima", names, "--task", "optimize", "--thresholds", "tight").items():
        moved = max(abs(a - b) for a, b in zip(*map(distances, both), strict=True))
        rows.append([name, *(way["extras"]["optimization_steps"] for way in both), f"{moved:.1e}"])
    print_table(["minima", "exact steps", "fast steps", "largest change of a distance / bohr"], rows)
    return True


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", default="build/hayate")
    parser.add_argument("--method", default="b3lyp")
    parser.add_argument("--basis", default="def2-tzvp")
    parser.add_argument("--kinds", nargs="+", choices=KINDS, default=KINDS)
    parser.add_argument("--atoms", type=int, default=100, help="leave out the molecules that have more")
    parser.add_argument("--with-fast", default="", metavar="OPTIONS", help="that only the fast way gets")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="for the results, so that a rerun skips them")
    parser.add_argument("rest", nargs="*", help=argparse.SUPPRESS)
    options = parser.parse_args()
    command = [options.program, "--method", options.method, "--basis", options.basis, *options.rest]
    with tempfile.TemporaryDirectory() as temporary:
        folder = options.keep or Path(temporary)
        folder.mkdir(parents=True, exist_ok=True)
        runs = Runs(command, shlex.split(options.with_fast), folder)
        others = {"gradients": compare_gradients, "minima": compare_minima}
        passed = [
            others[kind](runs, options.atoms) if kind in others else compare_energies(runs, kind, options.atoms)
            for kind in options.kinds
        ]
    return int(not all(passed))


if __name__ == "__main__":
    sys.exit(main())
