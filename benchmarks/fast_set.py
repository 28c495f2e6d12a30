"""The molecules of fast.py. Run with RDKit, it prints fast_set.json: minima of a force field, in random orientations.

A molecule's name is its SMILES string. A full stop joins the halves of a dimer, and a prime marks a second conformer.
"""

import json
from typing import Any

CONFORMERS = (
    "OC=O FCCF ClCCCl CCO COC=O NCC(=O)O OCCO C=CC=C CCC=O CNC(C)=O CCCC "
    "CC(=O)N[C@@H](C)C(=O)NC OC[C@H]1O[C@@H](O)[C@H](O)[C@@H](O)[C@@H]1O CC(C)Cc1ccc(cc1)[C@H](C)C(=O)O"
).split()
REACTIONS = [
    "[C-]#[O+] + [HH] > C=O",
    "[C-]#[O+] + O > OC=O",
    "N#N + [HH] + [HH] + [HH] > N + N",
    "C#C + [HH] > C=C",
    "C + ClCl > CCl + Cl",
    "CO + S > CS + O",
    "[SiH4] + O > O[SiH3] + [HH]",
    "C1CO1 > CC=O",
    "C=C + O > CCO",
    "OC=O + N > NC=O + O",
    "C#C + C#C + C#C > c1ccccc1",
    "C=CC=C + C=C > C1CCC=CC1",
    "OC[C@H]1O[C@@H](O)[C@H](O)[C@@H](O)[C@@H]1O > CCO + CCO + O=C=O + O=C=O",
]
DIMERS = "O.O N.N N.O CC#N.O S.S CO.O C=O.O C.C OC=O.OC=O NC=O.NC=O C=C.C=C c1ccccc1.O c1ccccc1.c1ccccc1".split()

Case = list[tuple[int, str]]  # an energy difference, as a sum of signs times molecules


def cases() -> dict[str, dict[str, Case]]:
    """By kind and name."""

    def reaction(text: str) -> Case:
        sides = zip((-1, 1), text.split(" > "), strict=True)
        return [(sign, name) for sign, side in sides for name in side.split(" + ")]

    return {
        "conformers": {name: [(1, name + "'"), (-1, name)] for name in CONFORMERS},
        "reactions": {text: reaction(text) for text in REACTIONS},
        "binding": {name: [(1, name), *((-1, half) for half in name.split("."))] for name in DIMERS},
    }


def geometry(name: str, seed: int) -> str:
    """The lowest minimum that is found, or for a second conformer the next. In ångström."""
    import numpy
    from rdkit import Chem
    from rdkit.Chem import rdDistGeom, rdForceFieldHelpers, rdMolTransforms

    random = numpy.random.default_rng(seed)
    molecule = Chem.AddHs(Chem.MolFromSmiles(name.rstrip("'")))
    rdDistGeom.EmbedMultipleConfs(molecule, 30, randomSeed=1)

    def turned(positions: Any) -> Any:
        return (positions - positions.mean(axis=0)) @ numpy.linalg.qr(random.normal(size=(3, 3)))[0]

    torsions = molecule.GetSubstructMatches(Chem.MolFromSmarts("*~[!D1;!$(*#*)]-!@[!D1;!$(*#*)]~*"))
    for conformer in molecule.GetConformers():
        for a, b, c, d in torsions:
            rdMolTransforms.SetDihedralDeg(conformer, a, b, c, d, random.uniform(0, 360))
        positions = conformer.GetPositions()
        for number, atoms in enumerate(map(list, Chem.GetMolFrags(molecule))):
            positions[atoms] = turned(positions[atoms]) + (5.0 * number, 0, 0)
        conformer.SetPositions(positions)
    # MMFF94 has no parameters for H2, and makes the bonds of N2 and CO2 far too long.
    minimise: Any = rdForceFieldHelpers.MMFFOptimizeMoleculeConfs
    if molecule.GetNumAtoms() <= 3:
        minimise = rdForceFieldHelpers.UFFOptimizeMoleculeConfs
    minima = minimise(molecule, maxIters=5000, ignoreInterfragInteractions=False)
    ranked = sorted((energy, number) for number, (_, energy) in enumerate(minima))
    least = ranked[0][0] + (0.05 if name.endswith("'") else 0)  # kcal/mol
    positions = turned(molecule.GetConformer(next(n for energy, n in ranked if energy >= least)).GetPositions())
    placed = zip(molecule.GetAtoms(), positions, strict=True)
    return "; ".join(f"{atom.GetSymbol()} {x:.4f} {y:.4f} {z:.4f}" for atom, (x, y, z) in placed)


if __name__ == "__main__":
    names = sorted({name for kind in cases().values() for case in kind.values() for _, name in case})
    print(json.dumps({name: geometry(name, seed) for seed, name in enumerate(names)}, indent=0))
