"""Times the two smallest jobs on both back ends of one machine."""

from collections.abc import Iterator

from jobs import JOBS, parser, print_table, run


def main() -> None:
    options = parser(__doc__).parse_args()

    def rows() -> Iterator[list[str]]:
        for job in JOBS[:2]:
            command = [options.program, *job.arguments(options.molecules), "--device"]
            cpu, gpu = run([*command, "cpu"]), run([*command, "gpu"])
            slow, fast = cpu["timings"]["scf_s"], gpu["timings"]["scf_s"]
            difference = gpu["energy"] - cpu["energy"]
            yield [job.name, f"{slow:.2f}", f"{fast:.2f}", f"{slow / fast:.0f}×", f"{difference:+.1e}"]

    print_table(["job", "CPU / s", "GPU / s", "ratio", "GPU - CPU / hartree"], rows())


if __name__ == "__main__":
    main()
