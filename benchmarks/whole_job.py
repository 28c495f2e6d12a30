"""Tabulates and plots whole jobs' time and memory against their size, from their JSON results.

Jobs with the same method, basis set and density solver form a series.
"""

import argparse
import json
import math
from collections import defaultdict
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

from jobs import print_table


@dataclass(frozen=True, order=True)
class Run:
    functions: int
    atoms: int
    cycles: int
    seconds: float
    gigabytes: float
    fill: float


PLOTTED = {"seconds": "whole process / s", "gigabytes": "peak memory / GB", "fill": "density's blocks kept / %"}


def read(paths: list[Path]) -> dict[str, list[Run]]:
    series = defaultdict(list)
    for path in paths:
        result = json.loads(path.read_text())
        properties, extras = result["properties"], result["extras"]
        if not result["success"]:
            raise SystemExit(f"{path} has not converged")
        name = f"{result['model']['method']}/{result['model']['basis']}, {extras['density_solver']}"
        sizes = properties["calcinfo_nbasis"], properties["calcinfo_natom"], properties["scf_iterations"]
        memory = extras["peak_device_bytes"] or extras["peak_host_bytes"]
        series[name].append(Run(*sizes, extras["timings"]["wall_s"], memory / 1e9, 100 * extras.get("density_fill", 1)))
    return {name: sorted(runs) for name, runs in series.items()}


def exponent(small: Run, large: Run, key: str) -> str:
    return f"{math.log(getattr(large, key) / getattr(small, key), large.functions / small.functions):.2f}"


def plot(series: dict[str, list[Run]], path: Path) -> None:
    from matplotlib import pyplot, ticker

    pyplot.rcParams["svg.fonttype"] = "none"
    figure, panels = pyplot.subplots(1, len(PLOTTED), figsize=(11, 3.5), layout="constrained")
    for axes, (key, label) in zip(panels, PLOTTED.items(), strict=True):
        for name, runs in series.items():
            axes.loglog([run.functions for run in runs], [getattr(run, key) for run in runs], "o-", label=name)
        axes.set(xlabel="basis functions", ylabel=label)
        for axis in (axes.xaxis, axes.yaxis):
            axis.set_major_locator(ticker.LogLocator(subs=(1, 3)))
            axis.set_major_formatter("{x:,.0f}")
            axis.set_minor_formatter(ticker.NullFormatter())
    panels[0].legend(frameon=False, fontsize="small")
    figure.savefig(path, metadata={"Date": None})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path, nargs="+")
    parser.add_argument("--plot", type=Path, help="an SVG file to draw")
    options = parser.parse_args()
    series = read(options.results)
    print_table(
        ["series", "atoms", "functions", "cycles", "seconds", "memory / GB", "blocks kept / %"],
        [
            [name, run.atoms, run.functions, run.cycles, f"{run.seconds:.1f}", f"{run.gigabytes:.1f}", round(run.fill)]
            for name, runs in series.items()
            for run in runs
        ],
    )
    print_table(
        ["exponent", "from", "to", "time", "memory"],
        [
            [name, small.functions, large.functions, *(exponent(small, large, key) for key in ("seconds", "gigabytes"))]
            for name, runs in series.items()
            for small, large in pairwise(runs)
            if small.functions < large.functions
        ],
    )
    if options.plot:
        plot(series, options.plot)


if __name__ == "__main__":
    main()
