"""Has QCElemental validate the JSON result of converged and unconverged jobs: validate_result.py PROGRAM."""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

from qcelemental.models import AtomicResult

WATER = Path(__file__).resolve().parent.parent / "inputs" / "water.xyz"

with tempfile.TemporaryDirectory() as folder:
    path = Path(folder) / "result.json"
    for options, status in ((["--benchmark"], 0), (["--max-cycles", "2", "--charge", "2"], 3)):
        job = subprocess.run([sys.argv[1], WATER, "--json", path, *options], stdout=subprocess.DEVNULL, check=False)
        assert job.returncode == status
        written = json.loads(path.read_text())
        result = AtomicResult(**written)
        assert result.success == (status == 0)
        assert result.return_result == result.properties.return_energy
        assert abs(sum(result.extras["energy_terms"].values()) - result.return_result) < 1e-10
        assert abs(result.molecule.nuclear_repulsion_energy() - result.properties.nuclear_repulsion_energy) < 1e-6
    tasks = ["--task", "optimize+frequencies", "--method", "hf", "--prefix", Path(folder) / "water"]
    subprocess.run([sys.argv[1], WATER, "--json", path, *tasks], stdout=subprocess.DEVNULL, check=True)
    result = AtomicResult(**json.loads(path.read_text()))
    assert (result.return_result == result.properties.return_gradient).all()
    assert result.properties.return_hessian.shape == (9, 9)
print("QCElemental accepts the results")
