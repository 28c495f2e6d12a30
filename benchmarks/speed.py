"""Times the jobs on a GPU: against GPU4PySCF, by step, and in mixed against double precision."""

from pathlib import Path
from statistics import geometric_mean
from typing import Any

from jobs import JOBS, parser, print_table, run

STEPS = {
    "pairs": "pairs",
    "overlap": "overlap",
    "grid": "grid",
    "Coulomb": "coulomb",
    "XC": "exchange_correlation",
    "orbitals": "orbitals_and_density",
}
LABELS = [*STEPS, "the rest"]
Result = dict[str, Any]


def seconds(result: Result) -> tuple[float, float, float]:
    return result["timings"]["scf_s"], result["fock_build"]["coulomb_s"], result["fock_build"]["xc_s"]


def by_step(result: Result) -> list[float]:
    steps = [result["timings"]["steps"][key] for key in STEPS.values()]
    return [*steps, result["timings"]["scf_s"] - sum(steps)]


def plot(results: list[Result], ratios: list[list[float]], path: Path) -> None:
    from matplotlib import pyplot

    pyplot.rcParams["svg.fonttype"] = "none"
    figure, (left, right) = pyplot.subplots(1, 2, figsize=(11, 4), sharey=True, layout="constrained")
    places = range(len(JOBS))
    for i, label in enumerate(("whole SCF", "Coulomb build", "XC build")):
        left.barh([p + 0.27 * (i - 1) for p in places], [r[i] for r in ratios], 0.27, label=label)
    left.set(yticks=places, yticklabels=[job.name for job in JOBS], xlabel="times as fast as GPU4PySCF")
    left.invert_yaxis()
    shares = [[100 * s / sum(by_step(result)) for s in by_step(result)] for result in results]
    for i, label in enumerate(LABELS):
        right.barh(places, [s[i] for s in shares], left=[sum(s[:i]) for s in shares], label=label, color=f"C{i + 3}")
    right.set(xlabel="% of the SCF's time", xlim=(0, 100))
    for axes in (left, right):
        axes.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=4, frameon=False)
    figure.savefig(path, metadata={"Date": None})


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--plot", type=Path, help="an SVG file to draw")
    options = arguments.parse_args()
    commands = [[options.program, *job.arguments(options.molecules), "--device", "gpu"] for job in JOBS]
    results = [sorted((run([*c, "--benchmark"]) for _ in range(3)), key=seconds)[1] for c in commands]
    print(results[0]["device"], "\n")

    peers = [(job.peer_scf, job.peer_coulomb, job.peer_xc) for job in JOBS]
    ratios = [[p / s for p, s in zip(peer, seconds(r), strict=True)] for peer, r in zip(peers, results, strict=True)]
    rows: list[list[object]] = []
    for job, result, ratio in zip(JOBS, results, ratios, strict=True):
        scf, coulomb, xc = seconds(result)
        times = [f"{scf:.2f}", f"{1e3 * coulomb:.1f}", f"{1e3 * xc:.1f}"]
        cells = [f"{time} ({r:.1f}×)" for time, r in zip(times, ratio, strict=True)]
        rows.append([job.name, result["functions"], result["cycles"], *cells, f"{result['process_s']:.2f}"])
    rows.append(["geometric mean", "", "", *(f"{geometric_mean(c):.1f}×" for c in zip(*ratios, strict=True)), ""])
    print_table(["job", "functions", "cycles", "SCF / s", "Coulomb / ms", "XC / ms", "process / s"], rows)

    rows = [[job.name, *(f"{1e3 * s:.0f}" for s in by_step(r))] for job, r in zip(JOBS, results, strict=True)]
    print_table(["job / ms", *LABELS], rows)

    rows = []
    for job, command, mixed in zip(JOBS, commands, results, strict=True):
        double = run([*command, "--benchmark", "--precision", "double"])
        gains = [f"{d / m:.1f}×" for d, m in zip(seconds(double), seconds(mixed), strict=True)]
        shares = [f"{mixed[key]:.1%}" for key in ("single_precision_fraction", "double_precision_flop_fraction")]
        rows.append([job.name, *gains, *shares, f"{mixed['energy'] - double['energy']:+.1e}"])
    print_table(["job", "SCF", "Coulomb", "XC", "integrals in FP32", "arithmetic in FP64", "mixed - double"], rows)
    if options.plot:
        plot(results, ratios, options.plot)


if __name__ == "__main__":
    main()
