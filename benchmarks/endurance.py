"""Measures how one job bears a memory cap, repetition and a long search. Other arguments go to the program."""

import argparse
import tempfile
from collections.abc import Iterator
from typing import Any

from jobs import print_table, run


def peaks(result: dict[str, Any]) -> str:
    return f"{result['peak_host_bytes'] / 1e6:.0f} MB of host, {result['peak_device_bytes'] / 1e6:.0f} MB of card"


def under_cap(command: list[str], cap: list[str]) -> Iterator[list[str]]:
    free, capped = (run([*command, "--task", "gradient", *extra]) for extra in ([], cap))
    yield ["without a cap", peaks(free)]
    yield [" ".join(cap), peaks(capped)]
    error = max(abs(a - b) for a, b in zip(free["gradient"], capped["gradient"], strict=True))
    yield ["their difference", f"{capped['energy'] - free['energy']:+.1e} hartree, {error:.1e} hartree per bohr"]


def repeated(command: list[str], count: int) -> Iterator[list[str]]:
    energies = [run(command)["energy"] for _ in range(count)]
    yield [f"the spread of {count} energies", f"{max(energies) - min(energies):.1e} hartree"]


def long_search(command: list[str], steps: int) -> Iterator[list[str]]:
    with tempfile.TemporaryDirectory() as folder:
        search = [*command, "--task", "optimize", "--thresholds", "tight", "--prefix", f"{folder}/a"]
        for most in (min(5, steps), steps):
            result = run([*search, "--max-steps", str(most), "--checkpoint", f"{folder}/{most}.h5"], statuses=(0, 3))
            share = result["timings"]["checkpoint_s"] / result["timings"]["wall_s"]
            yield [f"{result['optimization_steps']} steps", f"{peaks(result)}; checkpoints take {share:.2%}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("--program", default="build/hayate")
    parser.add_argument("--memory", help="compare a gradient with one under this cap on the host")
    parser.add_argument("--gpu-memory", help="or on the card")
    parser.add_argument("--repeats", type=int, help="compare so many energies")
    parser.add_argument("--steps", type=int, help="compare a search of so many steps with a short one")
    options, rest = parser.parse_known_args()
    command = [options.program, *rest]
    caps = (("--memory", options.memory), ("--gpu-memory", options.gpu_memory))
    cap = [word for pair in caps if pair[1] for word in pair]
    if not (cap or options.repeats or options.steps):
        parser.error("give a cap, --repeats or --steps")

    def rows() -> Iterator[list[str]]:
        if cap:
            yield from under_cap(command, cap)
        if options.repeats:
            yield from repeated(command, options.repeats)
        if options.steps:
            yield from long_search(command, options.steps)

    print_table(["run", "finding"], rows())


if __name__ == "__main__":
    main()
