#include "derivatives/skeleton.hpp"

#include <numeric>

#include "core/components.hpp"
#include "derivatives/differenced_terms.hpp"
#include "derivatives/nuclear_steps.hpp"
#include "derivatives/xc_derivatives.hpp"

namespace hayate {
namespace {

/// What is skipped moves the Hessian by about 1e-7. Nothing here cancels enough to need more double precision.
CoulombThresholds exchange_thresholds(const Accuracy& accuracy) {
    return {accuracy.response(1e-6).skip, accuracy.response(1e-4).double_above, 0};
}

}  // namespace

Skeleton::Skeleton(const Hamiltonian& hamiltonian, std::span<const DensityMatrix> densities,
                   const DensityMatrix& energy_weighted, Timings& timings)
    : hamiltonian_(hamiltonian),
      pairs_(hamiltonian.pairs()),
      densities_(densities),
      total_(total_density(densities)),
      timings_(timings),
      electrostatics_(hamiltonian, total_) {
    const Machine& machine = hamiltonian.machine();
    const int atoms = hamiltonian.basis().atom_count();
    auto sums = Buffer<double>::zeros(machine.backend, std::size_t{9} * atoms * atoms);
    const HessianSums hessian{sums.data(), atoms};
    const Tiles tiles = pairs_.tiles().all();
    machine.backend.for_each(tiles.lanes(), step::AddTwoCentreCurvatures{pairs_.view(), tiles, false,
                                                                         (-1.0 * energy_weighted).data(), hessian});
    machine.backend.for_each(tiles.lanes(),
                             step::AddTwoCentreCurvatures{pairs_.view(), tiles, true, total_.data(), hessian});
    machine.lap(timings, Part::one_electron_integrals);
    electrostatics_.add_hessian(hessian);
    machine.lap(timings, Part::coulomb);
    if (const ExactExchange form = hamiltonian.model().functional.exact_exchange(); form.any()) {
        exchange_.emplace(pairs_, hamiltonian.basis())
            .add_hessian(densities, form.in_fock_matrix(densities.size()), exchange_thresholds(hamiltonian.accuracy()),
                         hessian);
        machine.lap(timings, Part::exact_exchange);
    }
    if (hamiltonian.grid()) {
        add_xc_hessian(hamiltonian, densities, hessian);
        machine.lap(timings, Part::exchange_correlation);
    }
    of_all_atoms_ = sums.download();
}

// The exchange engine sums whole matrices over the Cartesian functions, of which there are up to a half more.
double Skeleton::bytes_per_atom() const {
    const auto spins = double(densities_.size()), functions = double(pairs_.layout().functions());
    const double of_exchange = exchange_ ? spins * std::pow(1.5 * functions, 2) : 0;
    return 3 * sizeof(double) * ((1 + spins) * double(pairs_.layout().size()) + of_exchange);
}

Displacements Skeleton::displace(std::span<const int> atoms) {
    const Machine& machine = hamiltonian_.machine();
    Displacements moved(pairs_.layout(), atoms, int(densities_.size()));
    add_analytic_terms(moved);
    add_geometric_slopes(hamiltonian_, moved);
    machine.lap(timings_, Part::nuclear_repulsion);
    add_differenced_slopes(hamiltonian_, densities_, moved);
    machine.lap(timings_, Part::differenced_terms);

    for (OperatorMatrix& matrix : moved.overlaps) machine.complete(matrix);
    for (OperatorMatrix& matrix : moved.focks.matrices) machine.complete(matrix);
    for (std::vector<Vec3>& row : moved.rows) machine.ranks.sum(components(row));
    machine.lap(timings_, Part::sums_over_ranks);
    return moved;
}

void Skeleton::add_analytic_terms(Displacements& moved) {
    const Machine& machine = hamiltonian_.machine();
    const Tiles tiles = pairs_.tiles().all();
    for (const bool kinetic : {false, true}) {
        const SlopeTable table = moved.table_of(kinetic ? moved.focks.matrices : moved.overlaps);
        machine.backend.for_each(tiles.lanes(), step::AddTwoCentreSlopes{pairs_.view(), tiles, kinetic, table.view()});
    }
    machine.lap(timings_, Part::one_electron_integrals);
    electrostatics_.add_to(moved);
    machine.lap(timings_, Part::coulomb);
    if (exchange_) {
        const ExactExchange form = hamiltonian_.model().functional.exact_exchange().in_fock_matrix(densities_.size());
        const std::vector<OperatorMatrix> slopes =
            exchange_->slopes(densities_, form, exchange_thresholds(hamiltonian_.accuracy()), moved.atoms);
        for (std::size_t i = 0; i < slopes.size(); ++i) moved.focks.matrices[i].add(1, slopes[i]);
        machine.lap(timings_, Part::exact_exchange);
    }
    if (hamiltonian_.grid()) {
        add_xc_slopes(hamiltonian_, densities_, moved);
        machine.lap(timings_, Part::exchange_correlation);
    }

    // Together these terms stay as they are when all atoms move alike, which gives an atom's block with itself.
    for (int i = 0; i < moved.size(); ++i) {
        std::vector<Vec3>& row = moved.rows[i];
        const std::size_t size = 3 * row.size(), own = moved.coordinate(i);
        for (std::size_t k = 0; k < size; ++k)
            components(row)[k] += of_all_atoms_[own * size + k] + of_all_atoms_[k * size + own];
        row[own / 3] = {};
        row[own / 3] = -std::accumulate(row.begin(), row.end(), Vec3());
    }
}

}  // namespace hayate
