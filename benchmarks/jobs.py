"""The benchmark jobs, and running Hayate on them."""

import argparse
import json
import subprocess
import tempfile
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any


@dataclass(frozen=True)
class Job:
    molecule: str
    method: str
    basis: str
    # GPU4PySCF 1.9.0's seconds on an H100 80GB HBM3; docs/performance.md has the method.
    peer_scf: float = 0
    peer_coulomb: float = 0
    peer_xc: float = 0
    peer_exchange: float = 0
    peer_gradient: float = 0

    @property
    def name(self) -> str:
        return f"{self.molecule} {self.method}/{self.basis}"

    def arguments(self, molecules: Path) -> list[str]:
        return [str(molecules / f"{self.molecule}.xyz"), "--method", self.method, "--basis", self.basis]


JOBS = [
    Job("taxol", "pw91", "6-31g", 5.056, 0.1228, 0.1885, peer_gradient=1.788),
    Job("valinomycin", "pw91", "6-31g", 6.973, 0.1886, 0.2747, peer_gradient=2.529),
    Job("valinomycin", "pbe", "def2-svp", 11.51, 0.5019, 0.3016),
    Job("valinomycin", "pbe", "def2-tzvp", 90.72, 7.699, 0.356, peer_gradient=49.98),
    Job("gly30", "pbe", "def2-svp", 10.65, 0.305, 0.3467, peer_gradient=4.492),
    Job("water139", "pbe", "def2-svp", 31.17, 0.8908, 0.8188, peer_gradient=7.992),
]
HYBRID_JOBS = [
    Job("valinomycin", "b3lyp", "def2-svp", 22.77, 0.5017, 0.2863, 1.442, 5.15),
    Job("vitamin_c", "b3lyp", "def2-tzvp", 11.87, 0.5987, 0.0404, 0.3682, 1.585),
]


def parser(description: str | None) -> argparse.ArgumentParser:
    result = argparse.ArgumentParser(description=description)
    result.add_argument("molecules", type=Path, help="the folder of the geometries")
    result.add_argument("--program", default="build/hayate")
    return result


def run(command: Sequence[str], statuses: Sequence[int] = (0,)) -> dict[str, Any]:
    """The JSON result's extras, with the energy, any gradient, the cycles, the functions and the process's seconds."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "result.json"
        start = time.monotonic()
        job = subprocess.run([*command, "--json", str(path)], stdout=subprocess.DEVNULL, check=False)
        seconds = time.monotonic() - start
        if job.returncode not in statuses:
            raise SystemExit(f"exit status {job.returncode}: {' '.join(command)}")
        result = json.loads(path.read_text())
    return {
        **result["extras"],
        "energy": result["properties"]["return_energy"],
        "gradient": result["properties"].get("return_gradient"),
        "cycles": result["properties"]["scf_iterations"],
        "functions": result["properties"]["calcinfo_nbasis"],
        "process_s": seconds,
    }


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    for row in (header, ["---"] * len(header)):
        print("| " + " | ".join(row) + " |")
    for cells in rows:
        print("| " + " | ".join(map(str, cells)) + " |", flush=True)
    print()
