#!/usr/bin/env python3
"""Writes the example geometries in inputs/ from SMILES, with RDKit.

Each is the lowest of a few seeded conformers after relaxation with the MMFF94 force field: a sensible structure for
examples and timings, but not a minimum of any density functional.
"""

from pathlib import Path
from typing import NamedTuple

from rdkit import Chem
from rdkit.Chem import rdDistGeom, rdForceFieldHelpers, rdinchi, rdMolDescriptors

FOLDER = Path(__file__).resolve().parent.parent / "inputs"
SEED = 2008
CONFORMERS = 8


class Compound(NamedTuple):
    name: str
    formula: str
    inchi_key: str  # its second block fixes the stereochemistry
    smiles: str


# A third of the ring: D-valine, L-lactic acid, L-valine, and D-hydroxyisovaleric acid up to its carbonyl group.
VALINOMYCIN_UNIT = "[C@H](C(C)C)C(=O)O[C@@H](C)C(=O)N[C@@H](C(C)C)C(=O)O[C@H](C(C)C)"

COMPOUNDS = [
    Compound("water", "H2O", "XLYOFNOQVPJJNP-UHFFFAOYSA-N", "O"),
    Compound("ethanol", "C2H6O", "LFQSCWFLJHTTHZ-UHFFFAOYSA-N", "CCO"),
    Compound("benzene", "C6H6", "UHOVQNZJYSORNB-UHFFFAOYSA-N", "c1ccccc1"),
    Compound("caffeine", "C8H10N4O2", "RYYVLZVUVIJVGH-UHFFFAOYSA-N", "Cn1cnc2c1c(=O)n(C)c(=O)n2C"),
    Compound("vitamin_c", "C6H8O6", "CIWBSHSKHKDKBQ-JLAZNSOCSA-N", "C([C@@H]([C@@H]1C(=C(C(=O)O1)O)O)O)O"),
    Compound(
        "penicillin_v",
        "C16H18N2O5S",
        "BPLBGHOLXOTWMN-MBNYWOFBSA-N",
        "CC1([C@@H](N2[C@H](S1)[C@@H](C2=O)NC(=O)COc3ccccc3)C(=O)O)C",
    ),
    Compound(
        "taxol",
        "C47H51NO14",
        "RCINICONZNJXQF-MZXODVADSA-N",
        "CC1=C2[C@H](C(=O)[C@@]3([C@H](C[C@@H]4[C@]([C@H]3[C@@H]([C@@](C2(C)C)(C[C@@H]1OC(=O)[C@@H]"
        "([C@H](c5ccccc5)NC(=O)c6ccccc6)O)O)OC(=O)c7ccccc7)(CO4)OC(=O)C)O)C)OC(=O)C",
    ),
    Compound(
        "valinomycin",
        "C54H90N6O18",
        "FCFNRCROJUBPLU-DNDCDFAISA-N",
        "N1" + "C(=O)N".join([VALINOMYCIN_UNIT] * 3) + "C1=O",
    ),
]


def relaxed_conformer(smiles: str) -> Chem.Mol:
    molecule = Chem.AddHs(Chem.MolFromSmiles(smiles))
    rdDistGeom.EmbedMultipleConfs(molecule, numConfs=CONFORMERS, randomSeed=SEED)
    results = rdForceFieldHelpers.MMFFOptimizeMoleculeConfs(molecule, maxIters=20_000)
    _, lowest = min((energy, index) for index, (unfinished, energy) in enumerate(results) if not unfinished)
    return Chem.Mol(molecule, confId=lowest)


def check(compound: Compound, molecule: Chem.Mol) -> None:
    """The stereochemistry is taken from the coordinates, so this also catches a centre that the embedding inverted."""
    Chem.AssignStereochemistryFrom3D(molecule)
    found = (rdMolDescriptors.CalcMolFormula(molecule), rdinchi.MolToInchiKey(molecule))
    if found != (compound.formula, compound.inchi_key):
        raise SystemExit(f"{compound.name}: expected {compound.formula} {compound.inchi_key}, made {' '.join(found)}")


def xyz_text(compound: Compound, molecule: Chem.Mol) -> str:
    lines = [str(molecule.GetNumAtoms()), f"{compound.name.replace('_', ' ')}, {compound.formula}, relaxed with MMFF94"]
    for index, (x, y, z) in enumerate(molecule.GetConformer().GetPositions()):
        lines.append(f"{molecule.GetAtomWithIdx(index).GetSymbol():2} {x:12.6f} {y:12.6f} {z:12.6f}")
    return "\n".join(lines) + "\n"


def main() -> None:
    FOLDER.mkdir(exist_ok=True)
    for compound in COMPOUNDS:
        molecule = relaxed_conformer(compound.smiles)
        check(compound, molecule)
        (FOLDER / f"{compound.name}.xyz").write_text(xyz_text(compound, molecule), encoding="utf-8")


if __name__ == "__main__":
    main()
