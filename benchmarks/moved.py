"""Compares mixed with double precision on taxol and valinomycin, where they lie and 500 Å from there."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

from jobs import JOBS, parser, print_table, run

SHIFT = (300.0, -240.0, 320.0)


def write_moved(source: Path, target: Path) -> None:
    count, title, *lines = source.read_text().strip().splitlines()
    atoms = [line.split() for line in lines]
    moved = [" ".join([a[0], *(f"{float(x) + s:.10f}" for x, s in zip(a[1:4], SHIFT, strict=True))]) for a in atoms]
    target.write_text("\n".join([count, title, *moved]) + "\n")


def main() -> None:
    options = parser(__doc__).parse_args()

    def rows(folder: Path) -> Iterator[list[str]]:
        for job in JOBS[:3]:
            write_moved(options.molecules / f"{job.molecule}.xyz", folder / f"{job.molecule}.xyz")
            here, there = ([options.program, *job.arguments(place)] for place in (options.molecules, folder))
            exact = run([*here, "--precision", "double"])["energy"]
            results = [run([*there, "--precision", "double"]), run(there)]
            share = results[1]["single_precision_fraction"]
            yield [job.name, *(f"{result['energy'] - exact:+.1e}" for result in results), f"{share:.1%}"]

    with tempfile.TemporaryDirectory() as folder:
        print_table(["job", "double, moved", "mixed, moved", "integrals in FP32"], rows(Path(folder)))


if __name__ == "__main__":
    main()
