#include "core/parts.hpp"

#include <stdexcept>

namespace hayate {

PartNames names_of(Part part) {
    switch (part) {
        case Part::pairs:
            return {"pairs", "pairs"};
        case Part::overlap:
            return {"overlap", "overlap"};
        case Part::guess:
            return {"guess", "guess"};
        case Part::one_electron_integrals:
            return {"one-electron integrals", "one_electron_integrals"};
        case Part::grid:
            return {"grid", "grid"};
        case Part::metric:
            return {"metric", "metric"};
        case Part::cavity:
            return {"cavity", "cavity"};
        case Part::nuclear_repulsion:
            return {"nuclear repulsion", "nuclear_repulsion"};
        case Part::kinetic:
            return {"kinetic", "kinetic"};
        case Part::nuclear_attraction:
            return {"nuclear attraction", "nuclear_attraction"};
        case Part::core_potentials:
            return {"core potentials", "core_potentials"};
        case Part::coulomb:
            return {"Coulomb", "coulomb"};
        case Part::exact_exchange:
            return {"exact exchange", "exact_exchange"};
        case Part::nonlocal_correlation:
            return {"non-local correlation", "nonlocal_correlation"};
        case Part::exchange_correlation:
            return {"exchange-correlation", "exchange_correlation"};
        case Part::dispersion:
            return {"dispersion", "dispersion"};
        case Part::gcp:
            return {"gCP", "gcp"};
        case Part::point_charges:
            return {"point charges", "point_charges"};
        case Part::solvent:
            return {"solvent", "solvent"};
        case Part::smd_cds:
            return {"SMD CDS", "smd_cds"};
        case Part::mp2_correlation:
            return {"MP2 correlation", "mp2_correlation"};
        case Part::counterpoise:
            return {"counterpoise", "counterpoise"};
        case Part::differenced_terms:
            return {"ECPs, VV10 and surroundings", "differenced_terms"};
        case Part::moving_work:
            return {"moving work", "moving_work"};
        case Part::waiting_for_ranks:
            return {"waiting for ranks", "waiting_for_ranks"};
        case Part::sums_over_ranks:
            return {"sums over ranks", "sums_over_ranks"};
        case Part::diis:
            return {"DIIS", "diis"};
        case Part::orbitals_and_density:
            return {"orbitals and density", "orbitals_and_density"};
        case Part::checkpoint:
            return {"checkpoint", "checkpoint"};
    }
    throw std::invalid_argument("no such part of a calculation");
}

}  // namespace hayate
