"""Runs the hard SCF cases of docs/hard_cases.md, and fails if one is unconverged or not in PySCF's lowest state.

Options after -- go to Hayate.
"""

import argparse
import json
import os
import shlex
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from hard_set import Case, Reference, chosen, lowest_state, matching, read_references
from jobs import print_table

# In hartree. The grids are the same, but the energy varies by about this much as a half-filled π or δ level turns on
# them, and that is too flat for either program's test of convergence.
TOLERANCE = 1e-5
SPIN_TOLERANCE = 5e-3  # of <S²>
PASSES = ("same", "lower")
HEADER = ["case", "method", "status", "cycles", "energy", "- second order", "- lowest", "<S²>", "seconds"]


@dataclass(frozen=True)
class Outcome:
    status: str
    seconds: float
    result: dict[str, Any] | None = None


def judge(result: dict[str, Any], reference: Reference) -> str:
    if result["properties"]["calcinfo_nbasis"] != reference["functions"]:
        return "OTHER BASIS"
    if not result["success"]:
        return "UNCONVERGED"
    lowest = lowest_state(reference)
    difference = result["return_result"] - lowest["energy"]
    if abs(difference) > TOLERANCE:
        return "lower" if difference < 0 else "HIGHER"
    return "same" if abs(result["extras"].get("s_squared", 0) - lowest["s_squared"]) <= SPIN_TOLERANCE else "OTHER SPIN"


def run(case: Case, reference: Reference, options: argparse.Namespace, folder: Path) -> Outcome:
    geometry, result_file, log_file = (folder / f"{case.name}.{suffix}" for suffix in ("xyz", "json", "log"))
    geometry.write_text(case.xyz_text())
    checkpoint = folder / f"{case.name}.h5"
    checkpoint.unlink(missing_ok=True)  # a case that has met its time limit would go on from there
    command = [
        *shlex.split(options.program),
        str(geometry),
        *case.options(),
        *options.extra,
        "--json",
        str(result_file),
        "--checkpoint",
        str(checkpoint),
    ]
    start = time.monotonic()
    with log_file.open("w") as log, subprocess.Popen(command, stdout=log) as job:
        try:
            job.wait(options.time_limit)
        except subprocess.TimeoutExpired:
            job.terminate()  # which a launcher passes on to its ranks
            return Outcome("TIME LIMIT", options.time_limit)
    seconds = time.monotonic() - start
    if job.returncode not in (0, 3):
        return Outcome(f"EXIT {job.returncode}", seconds)
    result = json.loads(result_file.read_text())
    return Outcome(judge(result, reference), seconds, result)


def row(case: Case, reference: Reference, outcome: Outcome) -> list[object]:
    numbers = [""] * 5
    if result := outcome.result:
        energy, states = result["return_result"], (reference["second_order"], lowest_state(reference))
        differences = [f"{energy - state['energy']:+.1e}" for state in states]
        s_squared = result["extras"].get("s_squared", 0)
        numbers = [result["properties"]["scf_iterations"], f"{energy:.6f}", *differences, f"{s_squared:.3f}"]
    return [case.name, f"{case.method}/{case.basis}", outcome.status, *numbers, f"{outcome.seconds:.1f}"]


def parse(arguments: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", type=matching, help="names, or patterns such as 'fe*'; all by default")
    parser.add_argument("--program", default="build/hayate", help="it may start with a launcher, such as mpirun")
    parser.add_argument("--jobs", type=int, default=1, help="cases at once; they share the cores")
    parser.add_argument("--time-limit", type=float, help="in seconds, for each case")
    parser.add_argument("--keep", type=Path, help="a folder for the geometries, logs and results")
    own = arguments.index("--") if "--" in arguments else len(arguments)
    options = parser.parse_args(arguments[:own], argparse.Namespace(extra=arguments[own + 1 :]))
    if options.jobs < 1:
        parser.error("--jobs is at least 1")
    return options


def main() -> None:
    options = parse(sys.argv[1:])
    cases, references = chosen(options.cases), read_references()
    if options.jobs > 1:
        os.environ.setdefault("OMP_NUM_THREADS", str(max(1, len(os.sched_getaffinity(0)) // options.jobs)))

    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor(options.jobs) as pool:
        folder = options.keep or Path(scratch)
        folder.mkdir(parents=True, exist_ok=True)
        runs = {case: pool.submit(run, case, references[case.name], options, folder) for case in cases}
        print_table(HEADER, (row(case, references[case.name], job.result()) for case, job in runs.items()))
    failed = [case.name for case, job in runs.items() if job.result().status not in PASSES]
    print(f"{len(cases) - len(failed)} of {len(cases)} pass")
    if failed:
        raise SystemExit(f"failed: {' '.join(failed)}")


if __name__ == "__main__":
    main()
