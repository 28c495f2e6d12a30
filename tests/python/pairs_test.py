"""Every two features work together, or are refused."""

import functools
import itertools

import numpy as np
import pytest

import hayate

FEATURES = {
    "core potential": {"halogen": "I"},
    "ghost": {"ghost": True},
    "open shell": {"radical": True},
    "hybrid": {"method": "cam-b3lyp"},
    "meta-GGA": {"method": "tpss"},
    "cartesian": {"cartesian": True},
    "dispersion": {"dispersion": "d3bj"},
    "solvent": {"solvent": "water", "solvent_model": "smd"},
    "charges": {"point_charges": [[4, 1, 0, -0.4], [4, 2, 1.5, 0.4]]},
    "fit j": {"fit": "j"},
    "fit jk": {"fit": "jk", "method": "pbe0"},
    "seminumerical": {"exchange": "seminumerical", "exchange_grid": "30,86", "method": "pbe0"},
    "multipoles": {"coulomb": "fmm"},
}
# What each may change the energy by, in hartree, and what is left of it when it is off.
SHORT_CUTS = {
    "fit j": (1e-3, {}),
    "fit jk": (1e-3, {"method": "pbe0"}),
    "seminumerical": (1e-4, {"method": "pbe0"}),
    "multipoles": (1e-6, {}),
}
# The meta-GGA has no exact exchange.
REFUSED = [{"solvent", "charges"}, {"fit jk", "seminumerical"}, {"meta-GGA", "seminumerical"}]
PAIRS = [
    pair
    for pair in itertools.combinations(FEATURES, 2)
    if set(pair) != {"fit j", "fit jk"} and set(pair) != {"hybrid", "meta-GGA"}
]

# A hydrogen halide, two hydrogen molecules of which one is in its far field, and a ghost.
PLACES = np.array([[0, 0, 0], [0.3, 0.2, 2.7], [-5, 1, 0], [-5, 2, 1], [3, 0, 40], [3, 1, 41], [1, -3, 1]], float)
WAY = np.random.default_rng(1).normal(size=PLACES.shape)
WAY /= np.linalg.norm(WAY)


@pytest.fixture(scope="module")
def session():
    with hayate.Session() as kept:
        yield kept


def compute(session, driver, shift=0, *, halogen="Cl", ghost=False, radical=False, method="pbe", **keywords):
    atoms = len(PLACES) if ghost else len(PLACES) - 1
    molecule = {
        "symbols": [halogen, *"HHHH", "He" if radical else "H", "He"][:atoms],
        "geometry": (PLACES + shift * WAY)[:atoms].ravel(),
        "real": [*[True] * 6, False][:atoms],
        "molecular_multiplicity": 1 + radical,
    }
    job = {"molecule": molecule, "driver": driver, "model": {"method": method, "basis": "def2-svp"}}
    return session.compute(job | {"keywords": {"convergence": 1e-10, "grid": "30,86", **keywords}})


@pytest.mark.parametrize(("first", "second"), PAIRS)
def test_a_pair(session, first, second):
    both = functools.partial(compute, session, **(FEATURES[second] | FEATURES[first]))
    if {first, second} in REFUSED:
        with pytest.raises(hayate.InputError):
            both("gradient")
        return
    result, step = both("gradient"), 2e-3
    gradient = np.ravel(result["return_result"])
    slope = (both("energy", step)["return_result"] - both("energy", -step)["return_result"]) / (2 * step)
    assert gradient @ WAY.ravel()[: gradient.size] == pytest.approx(slope, abs=2e-5)
    if second in SHORT_CUTS:
        error, rest = SHORT_CUTS[second]
        exact = compute(session, "energy", **(rest | FEATURES[first]))["return_result"]
        assert result["properties"]["return_energy"] == pytest.approx(exact, abs=error)
