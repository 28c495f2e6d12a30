#!/usr/bin/env python3
"""Writes data/lebedev.inc: one point of each octahedral orbit of SciPy's Lebedev rules. Needs SciPy 1.15 or later."""

import math
from collections.abc import Iterator
from pathlib import Path

from scipy.integrate import lebedev_rule

DEGREES = [*range(3, 32, 2), *range(35, 132, 6)]
OUTPUT = Path(__file__).resolve().parent.parent / "data" / "lebedev.inc"
HEADER = """\
// Written by scripts/export_lebedev.py. Do not edit.
// The rules of V. I. Lebedev and D. N. Laikov, Doklady Mathematics 59, 477 (1999), exported from
// scipy.integrate.lebedev_rule (SciPy, BSD 3-Clause licence).
// A line is an orbit: {points in the rule, its direction with x >= y >= z >= 0, the weight of each of its points}.
"""


def orbit_lines(degree: int) -> Iterator[str]:
    directions, weights = lebedev_rule(degree)
    for (x, y, z), weight in zip(directions.T.tolist(), weights.tolist(), strict=True):
        if x >= y >= z >= 0:
            yield f"{{{len(weights)}, {{{x!r}, {y!r}, {z!r}}}, {weight / (4 * math.pi)!r}}},\n"


def main() -> None:
    OUTPUT.write_text(HEADER + "".join(line for degree in DEGREES for line in orbit_lines(degree)))


if __name__ == "__main__":
    main()
