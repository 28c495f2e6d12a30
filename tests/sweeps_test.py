"""The sweeps with a mock of sbatch, and their report on made-up results."""

import json
import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
WATER = ROOT / "inputs" / "water.xyz"


class InAFolder(unittest.TestCase):
    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)


class Sweeps(InAFolder):
    def sweep(self, kind: str, *arguments: str | Path, **variables: str) -> subprocess.CompletedProcess[str]:
        sbatch = self.folder / "sbatch"
        sbatch.write_text('#!/bin/sh\necho "$@"\n')
        sbatch.chmod(0o755)
        environment = {"PATH": f"{self.folder}:{os.environ['PATH']}", "HAYATE": "true", **variables}
        command = (ROOT / "jobscripts" / f"{kind}_scaling.sh", self.folder, *arguments)
        return subprocess.run(command, env=environment, capture_output=True, text=True, check=False)

    def test_ranks_fill_whole_nodes(self) -> None:
        jobs = self.sweep("strong", "2,16", WATER, RANKS_PER_NODE="8").stdout.splitlines()
        for job, (nodes, each) in zip(jobs, ((1, 2), (2, 8)), strict=True):
            for word in (f"--nodes={nodes}", f"--ntasks-per-node={each}", f"--gpus-per-node={each}", "--benchmark"):
                self.assertIn(word, job.split())

    def test_a_weak_sweep_grows_its_molecule(self) -> None:
        job = self.sweep("weak", "3", "water", "5", HAYATE_DEVICE="cpu").stdout
        self.assertIn(f"cpu_only.sbatch {self.folder}/water15.xyz", job)
        self.assertEqual((self.folder / "water15.xyz").read_text().split()[0], "45")

    def test_a_fault_submits_nothing(self) -> None:
        (self.folder / "ranks2.json").touch()
        for ranks, cause in (("1,6", "do not fill"), ("1,x", "whole number"), ("1,2", "already has a result")):
            job = self.sweep("strong", ranks, WATER)
            self.assertEqual((job.returncode, job.stdout), (2, ""))
            self.assertIn(cause, job.stderr)


class Report(InAFolder):
    def add(self, ranks: int, seconds: float, functions: int = 100, energy: float = -1, basis: str = "sto-3g") -> None:
        times = {"computing_s": 5, "waiting_s": 1, "reducing_s": 1, "diagonalising_s": 3}
        steps = {"coulomb": 32 * functions / 100 / ranks, "orbitals_and_density": 20}
        timings = {"scf_s": 100, "wall_s": seconds + sum(steps.values()) + 4, "populations_s": 3, "steps": steps}
        extras = {
            "ranks": ranks,
            "device": "cpu",
            "reduction": "mpi",
            "eigensolver": "lapack",
            "placement": {"warnings": ["crowded"] * (ranks > 8)},
            "fock_build": {"coulomb_s": seconds - 1, "xc_s": 1},
            "timings": timings | {"cycles_s": [99, 2 * seconds, 99], "ranks": [times] * ranks},
        }
        result = {
            "success": True,
            "model": {"basis": basis},
            "keywords": {},
            "molecule": {"symbols": ["H"] * functions},
            "properties": {"calcinfo_nbasis": functions, "scf_iterations": 3, "return_energy": energy},
            "extras": extras,
        }
        (self.folder / f"ranks{ranks}.json").write_text(json.dumps(result))

    def report(self) -> subprocess.CompletedProcess[str]:
        command = (sys.executable, "-B", ROOT / "jobscripts" / "scaling_report.py", self.folder)
        return subprocess.run(command, capture_output=True, text=True, check=False)

    def test_a_strong_sweep(self) -> None:
        self.add(2, 16)
        self.add(16, 2.5)
        (self.folder / "ranks32.log").touch()
        text = self.report().stdout.replace(" ", "")
        row = "|16|100|3|2.5|80%|5|80%|100|12%|26|19%|50%|10%|10%|30%|"
        limit = "On16ranksthelimitisorbitalsanddensity,whichloses17.5softhejob's26s;populationsloses2.62s"
        for part in ("Strong", row, limit, "ranks16.json:crowded", "ranks32"):
            self.assertIn(part, text)

    def test_a_weak_sweep(self) -> None:
        self.add(1, 3)
        self.add(4, 4, functions=400, energy=-4)
        text = self.report().stdout.replace(" ", "")
        self.assertIn("Weak", text)
        self.assertIn("|4|400|3|4|75%|8|75%|100|100%|56|100%|", text)
        self.assertNotIn("limit", text)

    def test_runs_that_do_not_belong_together_are_refused(self) -> None:
        def assert_refused(cause: str) -> None:
            job = self.report()
            self.assertEqual((job.returncode, job.stdout), (1, ""))
            self.assertIn(cause, job.stderr)

        assert_refused("no JSON results")
        self.add(1, 3)
        self.add(2, 2, energy=-1.00001)
        assert_refused("differ by -1.0e-05 hartree")
        self.add(2, 2, basis="6-31g")
        assert_refused("differ in method, basis")
        (self.folder / "ranks2.json").write_text("{")
        assert_refused("is not a result")


if __name__ == "__main__":
    unittest.main()
