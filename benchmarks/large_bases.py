"""Times whole SCFs with f and g shells and general contractions, in Hayate and in PySCF, on one CPU thread."""

import argparse
import os
import resource
import statistics
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from jobs import print_table, run

os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"  # before PySCF loads its libraries


@dataclass(frozen=True)
class Case:
    name: str
    xyz: str
    method: str
    basis: str
    charge: int = 0
    ecp_of: str = ""


WATER = (Path(__file__).parent.parent / "inputs" / "water.xyz").read_text()
CASES = [
    Case("Zn", "1\n\nZn 0 0 0\n", "B3LYP", "cc-pVTZ"),
    Case("Kr", "1\n\nKr 0 0 0\n", "HF", "cc-pVQZ"),
    Case("Lu³⁺", "1\n\nLu 0 0 0\n", "HF", "def2-SVP", charge=3, ecp_of="Lu"),
    Case("water", WATER, "B3LYP", "def2-QZVPPD"),
]


def seconds_of_children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def run_hayate(program: str, case: Case, geometry: Path) -> tuple[float, float]:
    """The processor's seconds for the whole process, and the energy."""
    start = seconds_of_children()
    model = ["--method", case.method, "--basis", case.basis, "--charge", str(case.charge)]
    energy = run([program, str(geometry), *model, "--device", "cpu"])["energy"]
    return seconds_of_children() - start, energy


def run_pyscf(case: Case, geometry: Path) -> tuple[float, float]:
    """The processor's seconds for the SCF alone, and the energy."""
    from basis_set_exchange import get_basis
    from pyscf import dft, gto, scf

    ecp = None
    if case.ecp_of:  # PySCF's own def2 sets end before the lanthanides
        text = get_basis(case.basis, [case.ecp_of], fmt="nwchem", header=False)
        ecp = {case.ecp_of: gto.basis.parse_ecp(text[text.index("ECP") :], case.ecp_of)}
    molecule = gto.M(atom=str(geometry), basis=case.basis, ecp=ecp, charge=case.charge)
    molecule.verbose = 0
    start = time.process_time()
    if case.method == "HF":
        solver = scf.RHF(molecule)
    else:
        solver = dft.RKS(molecule, xc=case.method)
        solver.grids.atom_grid = (75, 302)
    solver.conv_tol = 1e-8
    energy = solver.kernel()
    if not solver.converged:
        raise SystemExit(f"PySCF did not converge on {case.name}")
    return time.process_time() - start, energy


def rows(program: str, runs: int, geometry: Path) -> Iterator[list[object]]:
    for case in CASES:
        geometry.write_text(case.xyz)
        turns = [(run_hayate(program, case, geometry), run_pyscf(case, geometry)) for _ in range(runs)]
        ours, theirs = (statistics.median(turn[side][0] for turn in turns) for side in (0, 1))
        difference = turns[0][0][1] - turns[0][1][1]
        if abs(difference) > 1e-5:
            raise SystemExit(f"the two programs' energies of {case.name} differ by {difference:.1e} hartree")
        times = [f"{ours:.2f}", f"{theirs:.2f}", f"{theirs / ours:.1f}"]
        yield [f"{case.name}, {case.method}/{case.basis}", *times, f"{difference:+.1e}"]


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("--program", default="build/hayate")
    arguments.add_argument("--runs", type=int, default=3, help="of each program, in turns; the median counts")
    options = arguments.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        print_table(
            ["job", "Hayate / s", "PySCF / s", "ratio", "difference / hartree"],
            rows(options.program, options.runs, Path(folder) / "geometry.xyz"),
        )


if __name__ == "__main__":
    main()
