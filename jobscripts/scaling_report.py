#!/usr/bin/env python3
"""Turns a sweep's JSON results into a Markdown table, and plots: scaling_report.py FOLDER --plot scaling.png

Efficiency is the basis functions done in a second by each rank, as a share of that in the run with the fewest ranks.
So the ideal is 100% in both a strong and a weak sweep.
"""

import argparse
import json
import statistics
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

STAGES = ("Fock build", "cycle", "SCF", "whole job")
ACTIVITIES = ("computing", "waiting", "reducing", "diagonalising")
ENERGY_TOLERANCE = 1e-6  # hartree, between converged runs of one molecule


class SweepError(Exception):
    pass


@dataclass(frozen=True)
class Run:
    path: Path
    settings: str  # what all runs of a sweep have in common
    molecule: str
    ranks: int
    functions: int
    cycles: int
    energy: float | None  # if converged
    seconds: dict[str, float]  # by stage
    steps: dict[str, float]  # rank 0's seconds, which add up to the whole job's
    shares: dict[str, float]  # of all ranks' time, by activity
    route: str
    warnings: list[str]


def steps_of(timings: dict[str, Any], whole: float) -> dict[str, float]:
    steps = {name.replace("_", " "): seconds for name, seconds in timings["steps"].items()}
    steps |= {name: timings[f"{name}_s"] for name in ("gradient", "populations") if f"{name}_s" in timings}
    return steps | {"start-up and all else": whole - sum(steps.values())}


def read_run(path: Path) -> Run:
    try:
        result = json.loads(path.read_text())
        extras, properties = result["extras"], result["properties"]
        timings = extras["timings"]
        spent = {name: sum(rank[f"{name}_s"] for rank in timings["ranks"]) for name in ACTIVITIES}
        # The first cycle starts from the free atoms and the last has no next density, so neither is typical.
        cycle = statistics.median(timings["cycles_s"][1:-1] or timings["cycles_s"])
        build = sum(extras["fock_build"].values())
        whole = timings["wall_s"] - build  # only --benchmark repeats that build
        return Run(
            path=path,
            settings=json.dumps([result["model"], result["keywords"], extras["device"]], sort_keys=True),
            molecule=json.dumps(result["molecule"], sort_keys=True),
            ranks=extras["ranks"],
            functions=properties["calcinfo_nbasis"],
            cycles=properties["scf_iterations"],
            energy=properties["return_energy"] if result["success"] else None,
            seconds=dict(zip(STAGES, (build, cycle, timings["scf_s"], whole), strict=True)),
            steps=steps_of(timings, whole),
            shares={name: seconds / sum(spent.values()) for name, seconds in spent.items()},
            route=f"{extras['reduction']}, {extras['eigensolver']}",
            warnings=extras["placement"]["warnings"],
        )
    except KeyError as error:
        raise SweepError(f"{path} has no {error}: it is not the result of a job with --benchmark") from error
    except (OSError, TypeError, ValueError) as error:
        raise SweepError(f"{path} is not a result: {error}") from error


def read_sweep(folder: Path) -> list[Run]:
    runs = sorted(map(read_run, folder.glob("*.json")), key=lambda run: (run.ranks, run.path))
    if not runs:
        raise SweepError(f"{folder} has no JSON results")
    converged: dict[str, tuple[Path, float]] = {}
    for run in runs:
        if run.settings != runs[0].settings:
            raise SweepError(f"{runs[0].path} and {run.path} differ in method, basis, options or device")
        if run.energy is not None:
            first, energy = converged.setdefault(run.molecule, (run.path, run.energy))
            if not abs(run.energy - energy) <= ENERGY_TOLERANCE:
                raise SweepError(f"{first} and {run.path} differ by {run.energy - energy:.1e} hartree on one molecule")
    return runs


def efficiency(run: Run, base: Run, stage: str) -> float:
    def rate(of: Run) -> float:
        return of.functions / (of.ranks * of.seconds[stage])

    return rate(run) / rate(base)


def lost_seconds(run: Run, base: Run) -> dict[str, float]:
    """What each step takes beyond its time at an efficiency of 100%."""
    ideal = run.functions / run.ranks / (base.functions / base.ranks)
    return {name: seconds - ideal * base.steps.get(name, 0) for name, seconds in run.steps.items()}


def limits(runs: list[Run]) -> list[str]:
    lines = []
    for run in runs[1:]:
        lost = lost_seconds(run, runs[0])
        worst = sorted((name for name in lost if lost[name] > 0), key=lambda name: -lost[name])[:3]
        if worst:
            others = "".join(f"; {name} loses {lost[name]:.3g} s" for name in worst[1:])
            lines.append(
                f"- On {run.ranks} ranks the limit is {worst[0]}, which loses {lost[worst[0]]:.3g} s of the job's "
                f"{run.seconds['whole job']:.3g} s{others}."
            )
    return lines


def title(runs: list[Run]) -> str:
    return "Strong scaling" if len({run.molecule for run in runs}) == 1 else "Weak scaling"


def table(runs: list[Run]) -> str:
    head = ["ranks", "functions", "cycles"]
    head += [name for stage in STAGES for name in (f"{stage} / s", "efficiency")]
    head += [*ACTIVITIES, "sums, eigensolver", "energy / hartree"]
    rows = [head, ["---:"] * len(head)]
    for run in runs:
        row = [str(run.ranks), str(run.functions), str(run.cycles)]
        for stage in STAGES:
            row += [f"{run.seconds[stage]:.4g}", f"{efficiency(run, runs[0], stage):.0%}"]
        row += [f"{run.shares[name]:.0%}" for name in ACTIVITIES]
        rows.append([*row, run.route, "not converged" if run.energy is None else f"{run.energy:.8f}"])
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join(f"| {' | '.join(map(str.rjust, row, widths))} |" for row in rows)


def remarks(folder: Path, runs: list[Run]) -> list[str]:
    unfinished = sorted(log for log in folder.glob("ranks*.log") if not log.with_suffix(".json").exists())
    return [
        *(f"- {run.path.name}: {warning}" for run in runs for warning in run.warnings),
        *(f"- {log.name} has no result: that job has failed, or is still running" for log in unfinished),
    ]


def plot(runs: list[Run], path: Path) -> None:
    try:
        from matplotlib.figure import Figure
    except ImportError as error:
        raise SweepError("--plot needs Matplotlib (python3-matplotlib in Debian and Ubuntu)") from error
    figure = Figure(figsize=(13, 4), layout="constrained")
    figure.suptitle(title(runs))
    times, efficiencies, shares = figure.subplots(1, 3)
    ranks = [run.ranks for run in runs]
    for number, stage in enumerate(STAGES):
        measured = [run.seconds[stage] for run in runs]
        ratios = [efficiency(run, runs[0], stage) for run in runs]
        times.plot(ranks, measured, f"C{number}o-", label=stage)
        times.plot(ranks, [seconds * ratio for seconds, ratio in zip(measured, ratios, strict=True)], f"C{number}:")
        efficiencies.plot(ranks, [100 * ratio for ratio in ratios], f"C{number}o-", label=stage)
    times.set(ylabel="time / s (dotted: ideal)", yscale="log")
    efficiencies.set(ylabel="efficiency / %", ylim=(0, None))
    for axes in (times, efficiencies):
        axes.set_xscale("log", base=2)
        axes.set_xticks(ranks, map(str, ranks))
    for number, name in enumerate(ACTIVITIES):
        below = [100 * sum(run.shares[lower] for lower in ACTIVITIES[:number]) for run in runs]
        heights = [100 * run.shares[name] for run in runs]
        shares.bar(range(len(runs)), heights, bottom=below, tick_label=ranks, color=f"C{number + 4}", label=name)
    shares.set(ylabel="share of the ranks' time / %")
    for axes in (times, efficiencies, shares):
        axes.set_xlabel("ranks")
        axes.legend()
    try:
        figure.savefig(path)
    except (OSError, ValueError) as error:
        raise SweepError(f"cannot write {path}: {error}") from error


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--plot", type=Path, metavar="FILE", help="a .png, .svg or .pdf file")
    options = parser.parse_args()
    try:
        runs = read_sweep(options.folder)
        print(title(runs), "", table(runs), "", *limits(runs), *remarks(options.folder, runs), sep="\n")
        if options.plot:
            plot(runs, options.plot)
    except SweepError as error:
        sys.exit(f"{parser.prog}: {error}")


if __name__ == "__main__":
    main()
