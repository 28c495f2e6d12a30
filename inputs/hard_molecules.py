#!/usr/bin/env python3
"""Prints a molecule of docs/hard_cases.md as an XYZ file: inputs/hard_molecules.py fe_porphyrin_no > fepno.xyz

Each has its ideal symmetry, which leaves its degenerate levels degenerate, and usual bond lengths and angles unless it
is stretched on purpose. None is relaxed.
"""

import argparse
import math

from geometry import Atom, Vector, combine, direction, xyz_text
from peptide import TETRAHEDRAL, peptide, place

ORIGIN = (0.0, 0.0, 0.0)


def in_plane(length: float, angle: float, start: Vector = ORIGIN) -> Vector:
    """A step in the xy plane, at an angle to x."""
    return combine((1, start), (length, (math.cos(math.radians(angle)), math.sin(math.radians(angle)), 0.0)))


def diatomic(first: str, second: str, length: float) -> list[Atom]:
    return [Atom(first, ORIGIN), Atom(second, (0.0, 0.0, length))]


def planar(centre: str, ligand: str, length: float, angles: tuple[float, ...]) -> list[Atom]:
    return [Atom(centre, ORIGIN), *(Atom(ligand, in_plane(length, angle)) for angle in angles)]


def tetrahedral(centre: str, ligand: str, length: float) -> list[Atom]:
    corners = ((1, 1, 1), (1, -1, -1), (-1, 1, -1), (-1, -1, 1))
    return [Atom(centre, ORIGIN), *(Atom(ligand, combine((length / math.sqrt(3), corner))) for corner in corners)]


def hexaaqua(metal: str, length: float) -> list[Atom]:
    """Opposite waters share a plane, and the three planes are perpendicular: the point group Th."""
    oxygen = in_plane(length, 0)
    water = [Atom("O", oxygen), *(Atom("H", in_plane(0.97, angle, oxygen)) for angle in (53, -53))]
    pair = [Atom(symbol, combine((sign, position))) for sign in (1, -1) for symbol, position in water]
    return [Atom(metal, ORIGIN), *(Atom(symbol, r[turn:] + r[:turn]) for turn in range(3) for symbol, r in pair)]


def porphyrin() -> list[Atom]:
    """The flat ring C20H12N4, with its nitrogens on the x and y axes."""
    nitrogen = in_plane(1.985, 0)
    alpha = in_plane(1.38, 105.5 / 2, nitrogen)
    beta = in_plane(1.44, 105.5 / 2 + 110.3 - 180, alpha)
    half = [Atom("C", alpha), Atom("C", beta), Atom("H", in_plane(1.08, 38, beta))]
    # The bridging carbon lies on the diagonal, 1.385 from the alpha carbon.
    along, across = (alpha[0] + alpha[1]) / math.sqrt(2), (alpha[0] - alpha[1]) / math.sqrt(2)
    bridge = along + math.sqrt(1.385**2 - across**2)
    quarter = [
        Atom("N", nitrogen),
        *half,
        *(Atom(symbol, (x, -y, z)) for symbol, (x, y, z) in half),
        Atom("C", in_plane(bridge, 45)),
        Atom("H", in_plane(bridge + 1.08, 45)),
    ]
    turns = ((1, 0), (0, 1), (-1, 0), (0, -1))
    return [Atom(symbol, (c * x - s * y, s * x + c * y, z)) for c, s in turns for symbol, (x, y, z) in quarter]


def nitrosyl_iron_porphyrin() -> list[Atom]:
    """The iron is above the ring, and NO is bent toward a bridging carbon."""
    iron = (0.0, 0.0, 0.25)
    nitrogen = (0.0, 0.0, 0.25 + 1.72)
    oxygen = place((1.0, 1.0, 0.0), iron, nitrogen, 1.17, 144, 0)
    return [Atom("Fe", iron), Atom("N", nitrogen), Atom("O", oxygen), *porphyrin()]


def zwitterion(residues: int) -> list[Atom]:
    """An extended chain of glycines from NH3+ to COO-."""
    *chain, carbonyl, hydroxyl, _ = peptide("G" * residues, "extended")
    first_alpha, first_carbon = [position for symbol, position in chain if symbol == "C"][:2]
    nitrogen, last_carbon = next(position for symbol, position in chain if symbol == "N"), chain[-1].position
    oxygens = [combine((1, last_carbon), (1.26, direction(last_carbon, o.position))) for o in (carbonyl, hydroxyl)]
    proton = place(first_carbon, first_alpha, nitrogen, 1.01, TETRAHEDRAL, 180)
    return [Atom("H", proton), *chain, *(Atom("O", position) for position in oxygens)]


MOLECULES = {
    "fe_porphyrin_no": nitrosyl_iron_porphyrin(),
    "fe_hexaaqua": hexaaqua("Fe", 2.12),
    "fecl4": tetrahedral("Fe", "Cl", 2.19),
    "cr2": diatomic("Cr", "Cr", 1.68),
    "fe2": diatomic("Fe", "Fe", 2.02),
    "ni2": diatomic("Ni", "Ni", 2.15),
    "feo": diatomic("Fe", "O", 1.62),
    "nio": diatomic("Ni", "O", 1.63),
    "tio": diatomic("Ti", "O", 1.62),
    "feh": diatomic("Fe", "H", 1.61),
    "crc_stretched": diatomic("Cr", "C", 2.0),
    "n2_stretched": diatomic("N", "N", 2.2),
    "hf_stretched": diatomic("F", "H", 2.5),
    "lif_stretched": diatomic("Li", "F", 6.0),
    "water_stretched": planar("O", "H", 1.92, (52.25, -52.25)),
    "o2": diatomic("O", "O", 1.35),
    "no": diatomic("N", "O", 1.27),
    "co3": planar("C", "O", 1.30, (0, 120, 240)),
    "gly3_zwitterion": zwitterion(3),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("name", choices=MOLECULES)
    name = parser.parse_args().name
    print(xyz_text(MOLECULES[name], name))


if __name__ == "__main__":
    main()
