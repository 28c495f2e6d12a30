"""The compiled benchmarks and the scripts that read their output, on a small molecule. No time is judged."""

import json
import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PROGRAMS = Path(os.environ.get("HAYATE_BUILD", ROOT / "build")) / "benchmarks"


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout


def measure(program: str, *options: str) -> str:
    options = options or ("--basis", "6-31g", "--grid", "20,50")
    return output_of(PROGRAMS / program, ROOT / "inputs" / "ethanol.xyz", *options)


def report(script: str, *outputs: str) -> str:
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder) / f"{number}.json" for number in range(len(outputs))]
        for path, text in zip(paths, outputs, strict=True):
            path.write_text(text)
        return output_of(sys.executable, "-B", ROOT / "benchmarks" / script, *paths)


def row(table: str, *first: str) -> list[str]:
    rows = ([cell.strip() for cell in line.strip("|").split("|")] for line in table.splitlines())
    return next(cells for cells in rows if tuple(cells[: len(first)]) == first)


class Benchmarks(unittest.TestCase):
    def test_pretended_ranks_follow_the_real_scf(self) -> None:
        products = measure("shared_products")
        dense = json.loads(products)
        self.assertTrue(dense["converged"])
        self.assertEqual([share["bytes"] > 0 for share in dense["shares"]], [False] + [True] * 6)
        self.assertEqual(row(report("scaling_model.py", measure("shares"), products), "64")[0], "64")

    def test_growth_reads_the_costs(self) -> None:
        costs = [measure("fock_cost", "--basis", basis, "--grid", "20,50") for basis in ("sto-3g", "6-31g")]
        self.assertEqual(row(report("growth.py", "".join(costs)), "0", "9")[2], "21")

    def test_whole_jobs_have_their_exponents(self) -> None:
        results = [
            json.dumps(
                {
                    "success": True,
                    "model": {"method": "pbe", "basis": "b"},
                    "properties": {"calcinfo_nbasis": size, "calcinfo_natom": 3, "scf_iterations": 9},
                    "extras": {"density_solver": "sparse", "peak_device_bytes": size, "timings": {"wall_s": size**2}},
                }
            )
            for size in (400, 100)
        ]
        self.assertEqual(row(report("whole_job.py", *results), "pbe/b, sparse", "100")[2:], ["400", "2.00", "1.00"])

    def test_errors_are_small_where_thresholds_are_tight(self) -> None:
        self.assertLess(abs(float(row(measure("step_errors"), "1e-11")[4])), 1e-8)
        self.assertLess(abs(float(row(measure("far_field"), "fmm")[3])), 1e-7)
        exchange = measure("exchange_errors", "--method", "hf", "--basis", "6-31g")
        self.assertLess(abs(float(row(exchange, "1e-10", "0e+00")[6])), 1e-8)
        products = measure("mp2_products", "--method", "ri-mp2", "--basis", "6-31g", "--mp2-basis", "def2-svp-rifit")
        self.assertLess(abs(float(row(products, "single")[4])), 1e-6)

    def test_search_takes_steps(self) -> None:
        self.assertGreater(json.loads(measure("search_algebra"))["steps"], 1)


if __name__ == "__main__":
    unittest.main()
