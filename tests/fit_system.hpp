// One fitted term on its own, and densities for it.
#pragma once

#include "molecules.hpp"

namespace hayate::support {

/// Of some seeded orbitals.
inline std::vector<double> random_density(std::size_t functions, std::size_t rank, unsigned seed) {
    const std::vector<double> c = random_symmetric(functions, 0.5, seed);
    std::vector<double> density(functions * functions);
    for (std::size_t i = 0; i < density.size(); ++i) {
        for (std::size_t k = 0; k < rank; ++k)
            density[i] += c[k * functions + i / functions] * c[k * functions + i % functions];
    }
    return density;
}

/// The term is exchange with an operator, or without one the Coulomb term.
struct FitSystem {
    struct Build {
        double energy;
        std::vector<double> matrix;
    };

    FitSystem(const Machine& machine, const Molecule& molecule, const BasisSet& orbital, const BasisSet& auxiliary,
              ExactExchange form, Precision precision = Precision::double_only)
        : accuracy({precision, 1e-14, {}, {}}, 1),
          pairs(machine.backend, Basis(molecule, orbital), machine.share(), CoulombChoice::direct, KeptBlocks::all),
          engine(pairs, machine.reduction),
          fitting(machine, Basis(molecule, auxiliary), pairs, machine.reduction, form, accuracy),
          overlap(pairs.one_electron(OneElectronOperator::overlap)),
          nothing(DensityMatrix::zeros(pairs.layout())) {
        if (form.any()) {
            term = std::make_unique<FittedExchangeTerm>(fitting, overlap, accuracy, 0);
        } else {
            term = std::make_unique<CoulombTerm>(fitting.coulomb(), nothing, accuracy);
        }
    }

    /// This rank's share.
    [[nodiscard]] Build build(const DensityMatrix& density) const {
        OperatorMatrix matrix = OperatorMatrix::zeros(pairs.layout());
        const double energy = term->add({&density, 1}, {&matrix, 1});
        return {energy, dense(matrix)};
    }

    Accuracy accuracy;
    PairList pairs;
    CoulombEngine engine;
    Fitting fitting;
    OperatorMatrix overlap;
    DensityMatrix nothing;
    std::unique_ptr<Term> term;
};

}  // namespace hayate::support
