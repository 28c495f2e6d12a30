"""Solves the hard cases with PySCF's second-order solver from its default guess, and updates hard_references.json."""

import argparse
import json
import re
import time
from typing import Any

import numpy as np
import pyscf
from hard_set import REFERENCES, ROOT, Case, Reference, State, chosen, matching, read_references
from pyscf import dft, gto, scf
from pyscf_grid import hayate_grid

MEMORY_MB = 10_000  # the porphyrin's integrals take 6.8 GB
HESSIAN_GRID = (40, 110)
MOST_DESCENTS = 6


def is_meta_gga(case: Case) -> bool:
    return case.method != "rohf" and bool(dft.libxc.is_meta_gga(case.method))


def is_dear(case: Case, molecule: Any) -> bool:
    """To save hours, these get no stability check, and a small grid in the Hessian, but not in energy and gradient."""
    return bool(molecule.natm > 3) or is_meta_gga(case)


def bundled_basis(name: str, element: str) -> Any:
    text = (ROOT / "data" / "basis" / f"{name}.nw").read_text()
    return gto.basis.parse("".join(re.findall(rf"^{element} [A-Z]+\n(?:[-\d].*\n)+", text, re.MULTILINE)))


def molecule_of(case: Case) -> Any:
    lines = case.xyz_text().splitlines()[2:]
    return gto.M(
        atom="\n".join(lines),
        basis={element: bundled_basis(case.basis, element) for element in {line.split()[0] for line in lines}},
        cart=case.basis == "6-31g",
        charge=case.charge,
        spin=case.multiplicity - 1,
        max_memory=MEMORY_MB,
        verbose=0,
    )


def solver_of(case: Case) -> Any:
    molecule = molecule_of(case)
    unrestricted = case.broken_symmetry or case.multiplicity > 1
    if case.method == "rohf":
        return scf.ROHF(molecule).newton()
    if case.method == "hf":
        return (scf.UHF if unrestricted else scf.RHF)(molecule).newton()
    model = (dft.UKS if unrestricted else dft.RKS)(molecule, xc=case.method)
    model.grids = hayate_grid(molecule, "ultrafine" if is_meta_gga(case) else "fine")
    if is_dear(case, molecule):
        model.second_grids = dft.Grids(molecule).set(atom_grid=HESSIAN_GRID)
    return model.newton()


def state_of(solver: Any) -> State:
    spins = zip(np.atleast_2d(solver.mo_energy), np.atleast_2d(solver.mo_occ), strict=True)
    gap = min(float(levels[filling == 0].min() - levels[filling > 0].max()) for levels, filling in spins)
    return {
        "energy": round(float(solver.e_tot), 8),
        "converged": bool(solver.converged),
        "s_squared": round(abs(float(solver.spin_square()[0])), 4),
        "gap": round(gap, 5),
    }


def follow_instabilities(solver: Any) -> State | None:
    """The solver often ends on a saddle point. It leaves the spins restricted if they are."""
    for _ in range(MOST_DESCENTS):
        orbitals, _, stable, _ = solver.stability(return_status=True)
        if stable:
            return state_of(solver)
        solver.kernel(orbitals, solver.mo_occ)
    return None


def reference_of(case: Case) -> Reference:
    solver = solver_of(case)
    solver.callback = lambda step: print(f"  {step['e_tot']:.8f}, gradient {step['norm_gorb']:.1e}", flush=True)
    solver.kernel()
    return {
        "pyscf": pyscf.__version__,
        "functions": int(solver.mol.nao),
        "second_order": state_of(solver),
        "stable": None if is_dear(case, solver.mol) else follow_instabilities(solver),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", type=matching, help="names, or patterns such as 'fe*'; all by default")
    for case in chosen(parser.parse_args().cases):
        start = time.monotonic()
        reference = reference_of(case)
        print(f"{case.name}: {reference}, {time.monotonic() - start:.0f} s", flush=True)
        references = sorted({**read_references(), case.name: reference}.items())
        lines = [f'  "{name}": {json.dumps(entry)}' for name, entry in references]
        REFERENCES.write_text("{\n" + ",\n".join(lines) + "\n}\n")


if __name__ == "__main__":
    main()
