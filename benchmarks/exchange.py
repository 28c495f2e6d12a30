"""Times exact exchange on a GPU: against GPU4PySCF, in mixed against double precision, and as molecules grow."""

import math
from statistics import geometric_mean
from typing import Any

from jobs import HYBRID_JOBS, Job, parser, print_table, run

PRECISION_JOBS = [Job("taxol", "hf", "6-31g"), Job("valinomycin", "hf", "def2-svp"), Job("water139", "hf", "6-31g")]
SERIES = [["gly30", "gly60", "gly120"], ["water32", "water139", "water500"]]


def exchange_seconds(result: dict[str, Any]) -> float:
    return float(result["fock_build"]["exchange_s"])


class Benchmark:
    def __init__(self) -> None:
        arguments = parser(__doc__)
        arguments.add_argument("--device", default="gpu")
        self.options = arguments.parse_args()

    def run(self, job: Job, *extra: str) -> dict[str, Any]:
        command = [self.options.program, *job.arguments(self.options.molecules), "--device", self.options.device]
        return run([*command, "--benchmark", *extra], statuses=(0, 3) if "--max-cycles" in extra else (0,))

    def against_peer(self) -> None:
        rows: list[list[object]] = []
        ratios = []
        for job in HYBRID_JOBS:
            result = self.run(job)
            scf, exchange = result["timings"]["scf_s"], exchange_seconds(result)
            ratios.append((job.peer_scf / scf, job.peer_exchange / exchange))
            cells = [f"{scf:.2f} ({ratios[-1][0]:.1f}×)", f"{1e3 * exchange:.0f} ({ratios[-1][1]:.1f}×)"]
            rows.append([job.name, result["functions"], result["cycles"], *cells])
        rows.append(["geometric mean", "", "", *(f"{geometric_mean(c):.1f}×" for c in zip(*ratios, strict=True))])
        print_table(["job", "functions", "cycles", "SCF / s", "exchange / ms"], rows)

    def against_double(self, job: Job) -> list[object]:
        mixed, double = self.run(job), self.run(job, "--precision", "double")
        return [
            job.name,
            f"{mixed['timings']['scf_s']:.2f}",
            f"{1e3 * exchange_seconds(mixed):.0f}",
            f"{1e3 * exchange_seconds(double):.0f}",
            f"{mixed['single_precision_fraction']:.1%}",
            f"{mixed['energy']:.8f}",
            f"{mixed['energy'] - double['energy']:+.1e}",
        ]

    def growth(self, molecules: list[str]) -> None:
        """The density is that of the third cycle."""
        rows: list[list[object]] = []
        last = None
        for molecule in molecules:
            result = self.run(Job(molecule, "hf", "6-31g"), "--max-cycles", "3")
            size, seconds = result["functions"], exchange_seconds(result)
            exponent = f"{math.log(seconds / last[1]) / math.log(size / last[0]):.2f}" if last else ""
            rows.append([molecule, size, f"{1e3 * seconds:.0f}", exponent, f"{result['peak_device_bytes'] / 1e9:.1f}"])
            last = size, seconds
        print_table(["molecule", "functions", "exchange / ms", "exponent", "the job's memory / GB"], rows)


def main() -> None:
    benchmark = Benchmark()
    benchmark.against_peer()
    header = ["job", "SCF / s", "exchange / ms", "in double", "integrals in FP32", "energy", "mixed - double"]
    print_table(header, map(benchmark.against_double, PRECISION_JOBS))
    for molecules in SERIES:
        benchmark.growth(molecules)


if __name__ == "__main__":
    main()
