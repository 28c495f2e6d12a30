"""Times gradients against GPU4PySCF's, and compares mixed with double precision."""

from collections.abc import Iterator
from statistics import geometric_mean

from jobs import HYBRID_JOBS, JOBS, parser, print_table, run


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--device", default="gpu")
    arguments.add_argument("--only", default="", help="the jobs whose names start so")
    options = arguments.parse_args()

    def rows() -> Iterator[list[str]]:
        ratios = []
        for job in (job for job in JOBS + HYBRID_JOBS if job.peer_gradient and job.name.startswith(options.only)):
            command = [options.program, *job.arguments(options.molecules), "--device", options.device]
            mixed, double = (run([*command, "--task", "gradient", "--precision", p]) for p in ("mixed", "double"))
            seconds = mixed["timings"]["gradient_s"]
            ratios.append(job.peer_gradient / seconds)
            error = max(abs(a - b) for a, b in zip(mixed["gradient"], double["gradient"], strict=True))
            cells = [f"{seconds:.3f} ({ratios[-1]:.1f}×)", f"{double['timings']['gradient_s']:.3f}", f"{error:.1e}"]
            yield [job.name, *cells]
        yield ["geometric mean", f"{geometric_mean(ratios):.1f}×", "", ""]

    print_table(["job", "gradient / s", "in double", "largest difference / hartree per bohr"], rows())


if __name__ == "__main__":
    main()
