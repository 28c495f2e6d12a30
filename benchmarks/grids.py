"""Prints each grid's error in microhartree, against an unpruned (130,1202) grid."""

from collections.abc import Iterator

from jobs import JOBS, Job, parser, print_table, run

GRIDS = ["coarse", "fine", "75,302", "ultrafine", "99,590"]
OTHERS = [Job(name, "pbe", "def2-svp") for name in ("vitamin_c", "penicillin_v", "mg_porphin", "water32")]


def main() -> None:
    options = parser(__doc__).parse_args()

    def rows() -> Iterator[list[str]]:
        for job in OTHERS + JOBS[:2]:
            command = [options.program, *job.arguments(options.molecules), "--grid"]
            exact = run([*command, "130,1202"])["energy"]
            yield [job.name, *(f"{1e6 * (run([*command, grid])['energy'] - exact):+.0f}" for grid in GRIDS)]

    print_table(["job", *GRIDS], rows())


if __name__ == "__main__":
    main()
