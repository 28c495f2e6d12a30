"""Profiles the main kernels of one job's first two cycles with Nsight Compute: their times and shares of the peak."""

import csv
import re
import subprocess
from collections import defaultdict

from jobs import HYBRID_JOBS, JOBS, parser, print_table

ALL_JOBS = JOBS + HYBRID_JOBS
TIME = "gpu__time_duration.sum"
SHARES = {
    "FP32 pipe": "sm__pipe_fma_cycles_active.avg.pct_of_peak_sustained_elapsed",
    "FP64 pipe": "sm__pipe_fp64_cycles_active.avg.pct_of_peak_sustained_elapsed",
    "instruction issue": "sm__inst_issued.avg.pct_of_peak_sustained_elapsed",
    "memory": "dram__throughput.avg.pct_of_peak_sustained_elapsed",
}


def kind(kernel: str, by_class: bool) -> str:
    """The kernel's name and precision, or the step's name."""
    name = re.sub(r"<?unnamed>::|\w+::|\(int\)|^void ", "", kernel).split("(")[0]
    if name.startswith("run_step"):
        return name.removeprefix("run_step<").removesuffix(">")
    if name.startswith("walk_bras") and not by_class:
        return re.sub(r"<.*, ", "<", name)
    return name if by_class else re.sub(r",.*", ">", name)


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--job", type=int, default=2, choices=range(len(ALL_JOBS)))
    arguments.add_argument("--by-class", action="store_true", help="a row for each class of the walks")
    options = arguments.parse_args()
    job = ALL_JOBS[options.job]
    profiler = ["ncu", "--csv", "--print-units", "base", "--clock-control", "none", "--cache-control", "none"]
    profiler += ["--kernel-name", "regex:walk_|_of_blocks|multiply_|run_step", "--kernel-name-base", "function"]
    profiler += ["--metrics", ",".join([TIME, *SHARES.values()])]
    command = [options.program, *job.arguments(options.molecules), "--max-cycles", "2"]
    output = subprocess.run(profiler + command, capture_output=True, text=True, check=False).stdout
    launches: dict[tuple[str, str], dict[str, float]] = defaultdict(dict)
    for row in csv.DictReader(line for line in output.splitlines() if line.startswith('"')):
        launches[row["ID"], row["Kernel Name"]][row["Metric Name"]] = float(row["Metric Value"].replace(",", ""))
    if not launches:
        raise SystemExit(f"no kernel was profiled:\n{output}")

    totals: dict[str, dict[str, float]] = defaultdict(lambda: defaultdict(float))
    for (_, kernel), metrics in launches.items():
        total = totals[kind(kernel, options.by_class)]
        total[TIME] += metrics[TIME]
        for metric in SHARES.values():
            total[metric] += metrics[TIME] * metrics[metric]
    everything = sum(total[TIME] for total in totals.values())
    rows = [
        [f"`{name}`", f"{total[TIME] / 1e6:.2f}", *(f"{total[m] / total[TIME]:.0f}%" for m in SHARES.values())]
        for name, total in sorted(totals.items(), key=lambda item: -item[1][TIME])
        if total[TIME] > 0.01 * everything
    ]
    print(job.name, "\n")
    print_table(["kernel", "ms", *SHARES], rows)


if __name__ == "__main__":
    main()
