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
    # GPU4PySCF 1.8.1's seconds on an H100 80GB HBM3; docs/performance.md has the method.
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
    Job("taxol", "pw91", "6-31g", 6.33, 0.123, 0.239, peer_gradient=1.99),
    Job("valinomycin", "pw91", "6-31g", 8.45, 0.189, 0.361, peer_gradient=2.76),
    Job("valinomycin", "pbe", "def2-svp", 13.33, 0.505, 0.375),
    Job("valinomycin", "pbe", "def2-tzvp", 91.99, 7.7, 0.406, peer_gradient=49.2),
    Job("gly30", "pbe", "def2-svp", 13.03, 0.308, 0.466, peer_gradient=4.70),
    Job("water139", "pbe", "def2-svp", 32.52, 0.902, 0.949, peer_gradient=8.70),
]
HYBRID_JOBS = [
    Job("valinomycin", "b3lyp", "def2-svp", 24.08, 0.505, 0.378, 1.457, 5.25),
    Job("vitamin_c", "b3lyp", "def2-tzvp", 12.72, 0.595, 0.051, 0.369, 1.74),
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
