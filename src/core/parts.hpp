// The parts into which a calculation's energy and time are broken down: its terms, and the steps around them.
#pragma once

#include <string_view>

namespace hayate {

enum class Part {
    pairs,
    overlap,
    guess,
    one_electron_integrals,
    grid,
    metric,
    cavity,
    nuclear_repulsion,
    kinetic,
    nuclear_attraction,
    core_potentials,
    coulomb,
    exact_exchange,
    nonlocal_correlation,
    exchange_correlation,
    dispersion,
    gcp,
    point_charges,
    solvent,
    smd_cds,
    mp2_correlation,
    counterpoise,
    differenced_terms,
    moving_work,
    waiting_for_ranks,
    sums_over_ranks,
    diis,
    orbitals_and_density,
    checkpoint,
};

struct PartNames {
    std::string_view label;  ///< in the log and in messages, which may be reworded
    std::string_view key;    ///< in the JSON result, which users' programs rely on
};

[[nodiscard]] PartNames names_of(Part part);

/// In hartree or in seconds.
struct PartValue {
    Part part;
    double value;
};

}  // namespace hayate
