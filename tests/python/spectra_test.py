"""NMR signals against what a chemist counts, and our files of vibrations as cclib and an XML parser read them."""

import json
import subprocess
from collections import Counter
from pathlib import Path
from xml.etree import ElementTree

import cclib
import numpy as np
import pytest
from rdkit import Chem
from rdkit.Chem import AllChem


def run(smiles, options, seed=1):
    molecule = Chem.AddHs(Chem.MolFromSmiles(smiles))
    AllChem.EmbedMolecule(molecule, randomSeed=seed)
    AllChem.MMFFOptimizeMolecule(molecule)
    Chem.MolToXYZFile(molecule, "m.xyz")
    command = ["hayate", "m.xyz", "--method", "hf", "--basis", "sto-3g", "--json", "m.json", *options.split()]
    subprocess.run(command, check=True, capture_output=True)
    return json.loads(Path("m.json").read_text())["extras"]


@pytest.mark.parametrize("seed", [1, 2])
@pytest.mark.parametrize(
    ("smiles", "protons", "carbons"),
    [
        ("CCO", [1, 2, 3], 2),
        ("CC(C)(C)O", [1, 9], 2),
        ("C=CF", [1, 1, 1], 2),  # cis and trans
        ("CN(C)C=O", [1, 3, 3], 3),  # an amide turns slowly
        ("CN(C)C(=O)N(C)C", [12], 2),  # a urea does not
        ("CN(C)c1ccccc1", [1, 2, 2, 6], 5),
        ("O=Cc1ccccc1", [1, 1, 2, 2], 5),
        ("Oc1ccccc1", [1, 1, 2, 2], 4),
        ("Cc1ccccc1", [1, 2, 2, 3], 5),
        ("C[C@H](O)CC", [1, 1, 1, 1, 3, 3], 4),  # a diastereotopic methylene
        ("CC(C)[C@H](C)O", [1, 1, 1, 3, 3, 3], 5),  # diastereotopic methyls
        ("OCC(O)CO", [1, 1, 2, 2, 2], 2),  # the same without a stereocentre
        ("C[C@H](O)[C@H](C)O", [2, 2, 6], 2),
        ("C[C@H](O)[C@@H](C)O", [2, 2, 6], 2),
        ("C1CCCCC1", [12], 1),  # the ring flips
        ("OC1CCC1", [1, 1, 1, 1, 2, 2], 3),  # but its two faces differ
        ("CCS(C)=O", [1, 1, 3, 3], 3),  # a sulfoxide does not invert
        ("CCN(C)O", [1, 2, 3, 3], 3),  # an amine does
    ],
)
def test_equivalent_nuclei_give_one_signal(smiles, protons, carbons, seed):
    signals = run(smiles, "--task nmr", seed)["nmr_signals"]
    assert sorted(len(signal["atoms"]) for signal in signals if signal["element"] == "H") == protons
    assert Counter(signal["element"] for signal in signals)["C"] == carbons


def test_cclib_finds_the_modes_in_an_fchk_file_and_the_plots_are_xml():
    extras = run("CO", "--task raman+polarizability --fchk m.fchk --spectra")
    data = cclib.parser.FChk("m.fchk").parse()
    for name, key in [("vibfreqs", "frequencies"), ("vibirs", "ir_intensities"), ("vibramans", "raman_activities")]:
        assert getattr(data, name) == pytest.approx(extras[key], rel=1e-7)
    assert data.vibdisps.reshape(12, 18) == pytest.approx(np.array(extras["normal_modes"]), abs=1e-7)
    assert data.polarizabilities[0].ravel() == pytest.approx(extras["polarizability"], abs=1e-5)
    for name in ("ir", "raman"):
        assert ElementTree.parse(f"m_{name}.svg").find("{http://www.w3.org/2000/svg}polyline") is not None
