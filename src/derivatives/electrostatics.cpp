#include "derivatives/electrostatics.hpp"

#include "derivatives/moving_fit.hpp"
#include "derivatives/nuclear_steps.hpp"
#include "integrals/coulomb/nuclei.hpp"

namespace hayate {
namespace {

Sources joined(const Sources& first, const Sources& second) {
    return {first.batch_size, [=](const Communicator& ranks, const UseKets& take) {
                first.visit(ranks, [&](const Kets& kets, CoulombThresholds thresholds, bool /*last*/) {
                    take(kets, thresholds, false);
                });
                second.visit(ranks, take);
            }};
}

/// The kets must outlive them.
Sources sources_of(const Kets& kets, CoulombThresholds thresholds) {
    return {kets.densities,
            [&kets, thresholds](const Communicator& /*ranks*/, const UseKets& take) { take(kets, thresholds, true); }};
}

std::unique_ptr<FittedCoulomb> fit_of(const Hamiltonian& hamiltonian) {
    const std::optional<Fitting>& fitting = hamiltonian.fitting();
    if (!fitting) return nullptr;
    return std::make_unique<FittedCoulomb>(hamiltonian.pairs(), fitting->auxiliary(), fitting->metric(),
                                           hamiltonian.machine().reduction);
}

}  // namespace

Electrostatics::Electrostatics(const Hamiltonian& hamiltonian, const DensityMatrix& density)
    : hamiltonian_(hamiltonian),
      pairs_(hamiltonian.pairs()),
      backend_(pairs_.backend()),
      density_(density),
      rest_(density - hamiltonian.promolecule().density()),
      engine_(pairs_, hamiltonian.machine().reduction),
      fit_(fit_of(hamiltonian)),
      far_(fit_ ? fit_->far_field(hamiltonian.accuracy().atoms.far_error)
                : engine_.far_field(hamiltonian.accuracy().atoms.far_error)) {
    if (fit_) fitted_ = fit_->fit(density, hamiltonian.promolecule().density(), hamiltonian.accuracy().atoms);
}

std::vector<DensitySource> Electrostatics::exact_density() const {
    const Accuracy& accuracy = hamiltonian_.accuracy();
    return {{pairs_, hamiltonian_.promolecule().density(), accuracy.atoms}, {pairs_, rest_, accuracy.change}};
}

void Electrostatics::for_each_potential(int raise, const UsePotentials& use) {
    const Nuclei nuclei(pairs_, hamiltonian_.basis().atoms());
    const Sources electrons = sources_of(
        fit_ ? std::vector{DensitySource(fit_->singles(), fitted_, hamiltonian_.accuracy().atoms)} : exact_density(),
        pairs_.plan().largest_bound);
    engine_.contraction().for_each_raised(far_, pairs_, raise, joined(electrons, nuclei.sources()), use);
}

void Electrostatics::add_hessian(HessianSums hessian) {
    for_each_potential(2, [&](const Tiles& tiles, const Buffer<double>& potentials) {
        backend_.for_each(tiles.lanes(), step::AddPotentialCurvatures{pairs_.view(), tiles, potentials.data(),
                                                                      density_.data(), hessian});
    });
}

void Electrostatics::add_to(Displacements& moved) {
    const SlopeTable table = moved.table_of(moved.focks.matrices);
    for_each_potential(1, [&](const Tiles& tiles, const Buffer<double>& potentials) {
        backend_.for_each(tiles.lanes(),
                          step::AddPotentialSlopes{pairs_.view(), tiles, potentials.data(), table.view()});
    });

    const std::span<const Atom> atoms = hamiltonian_.basis().atoms();
    const CoulombThresholds thresholds = hamiltonian_.accuracy().change;
    const Nuclei nuclei(pairs_, atoms);
    const MovingDensity density(pairs_, density_, atoms);
    std::optional<MovingFit> fit;
    if (fit_) fit.emplace(*fit_, exact_density(), fitted_, atoms, thresholds);
    for (int first = 0; first < moved.size(); first += 3) {
        const int atom = moved.atoms[first / 3];
        const std::span rows = std::span(moved.rows).subspan(first, 3);
        const Kets electrons = density.kets(atom), nucleus = density.nucleus(atom);
        Sources felt = sources_of(electrons, thresholds);
        std::optional<MovingFit::Change> change;
        if (fit) {
            change = fit->follow(atom, electrons, rows);
            felt = joined(
                sources_of(change->of_functions, thresholds),
                sources_of({{fit_->singles(), change->of_coefficients, thresholds}}, pairs_.plan().largest_bound));
        }
        const auto [matrices, gradients] =
            density.response_to(joined(felt, sources_of(nucleus, {0, 0})), engine_.contraction(), far_);
        for (int x = 0; x < 3; ++x) {
            for (OperatorMatrix& fock : moved.focks[first + x]) fock.add(1, matrices[x]);
            std::ranges::transform(rows[x], gradients[x], rows[x].begin(), std::plus());
        }
        // A point may lie on a steep function, where single precision would overflow.
        nuclei.add_gradients(engine_.contraction(), far_, sources_of(electrons, {thresholds.skip, 0}), -1,
                             std::vector<std::span<Vec3>>(rows.begin(), rows.end()));
    }
}

}  // namespace hayate
