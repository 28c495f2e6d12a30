#include "derivatives/differenced_terms.hpp"

#include "core/components.hpp"
#include "derivatives/nuclear_steps.hpp"
#include "environment/core_integrals.hpp"
#include "environment/surface_tension.hpp"
#include "xc/gcp.hpp"

namespace hayate {
namespace {

/// In bohr. Each leaves errors of about 1e-6 hartree/bohr² or less, from its cubic terms and from rounding.
constexpr double geometric_step = 2e-4, electronic_step = 1e-3;

std::vector<Vec3> displaced(const Molecule& molecule, int coordinate, double step) {
    std::vector<Vec3> positions = molecule.positions();
    components(positions)[coordinate] += step;
    return positions;
}

void add_multiple(double factor, std::span<const Vec3> gradient, std::span<Vec3> row) {
    for (std::size_t atom = 0; atom < row.size(); ++atom) row[atom] += factor * gradient[atom];
}

template <class Packed>
void add_repacked(double factor, const Packed& matrix, Packed& sum) {
    const Index n = sum.layout().functions();
    sum.layout().backend().for_each(
        n * n, step::AddRepacked{matrix.layout().index(), sum.layout().index(), factor, matrix.data(), sum.data()});
}

/// What those terms need of a Hamiltonian, at a geometry close to its own.
class NearbyTerms {
public:
    NearbyTerms(const Hamiltonian& centre, std::span<const Vec3> positions)
        : machine_(centre.machine()),
          model_(centre.model().at(positions)),
          basis_(model_.molecule, model_.basis_set),
          pairs_(centre.pairs().division(), basis_, model_.coulomb),
          accuracy_(centre.accuracy()),
          atoms_(machine_.backend, basis_, pairs_.layout(), model_.free_atoms.get()),
          contraction_(machine_.backend, machine_.reduction) {
        accuracy_.use_double();
    }

    /// Adds a multiple of their matrices and of their gradient.
    void add(double factor, std::span<const DensityMatrix> at_centre, std::span<OperatorMatrix> slopes,
             std::span<Vec3> row) {
        std::vector<DensityMatrix> densities;
        std::vector<OperatorMatrix> focks;
        for (const DensityMatrix& density : at_centre) {
            add_repacked(1, density, densities.emplace_back(DensityMatrix::zeros(pairs_.layout())));
            focks.push_back(OperatorMatrix::zeros(pairs_.layout()));
        }
        std::vector<Vec3> gradient(row.size());
        for_each_term([&](Term&& term) {
            term.add(densities, focks);
            term.add_gradient(densities, gradient);
        });
        for (std::size_t spin = 0; spin < focks.size(); ++spin) add_repacked(factor, focks[spin], slopes[spin]);
        add_multiple(factor, gradient, row);
    }

private:
    template <class Use>
    void for_each_term(const Use& use) {
        const Communicator& ranks = machine_.ranks;
        const Electrons electrons{basis_, pairs_, contraction_, model_.coulomb};
        if (basis_.has_cores()) {
            use(OneElectronTerm(Part::core_potentials, core_potential_matrix(basis_, pairs_, ranks),
                                [&](const DensityMatrix& density, std::span<Vec3> gradient) {
                                    add_core_potential_gradient(basis_, pairs_, ranks, density, gradient);
                                }));
        }
        if (const std::optional<Vv10Parameters>& vv10 = model_.functional.vv10()) {
            const MatrixDistribution all = machine_.all_ranks();
            const Grid grid(Division::of_space(all, 1), ranks, basis_, accuracy_.applied_to(model_.vv10_grid));
            use(Vv10Term(grid, all, atoms_, atoms_.density(), *vv10, accuracy_));
        }
        if (model_.point_charges) use(PointChargeTerm(electrons, ranks, *model_.point_charges, accuracy_.atoms));
        if (model_.continuum) use(SolventTerm(electrons, ranks, *model_.continuum, atoms_.density(), accuracy_));
    }

    const Machine& machine_;
    KohnShamModel model_;
    Basis basis_;
    PairList pairs_;
    Accuracy accuracy_;
    Promolecule atoms_;
    CoulombContraction contraction_;
};

}  // namespace

// The ranks take the displacements in turn.
void add_geometric_slopes(const Hamiltonian& hamiltonian, Displacements& moved) {
    const KohnShamModel& model = hamiltonian.model();
    const Communicator& ranks = hamiltonian.machine().ranks;
    const GcpChoice gcp = gcp_of(model.functional.name());
    const SingleRank alone;
    for (int i = ranks.rank(); i < moved.size(); i += ranks.size()) {
        for (const double step : {geometric_step, -geometric_step}) {
            const Molecule molecule = model.molecule.at(displaced(model.molecule, moved.coordinate(i), step));
            std::vector<Vec3> gradient(molecule.atoms.size());
            molecule.nuclear_repulsion(gradient, alone);
            if (model.dispersion.any()) model.dispersion.energy(molecule, gradient, alone);
            if (gcp != GcpChoice::none) gcp_energy(gcp, molecule, gradient, alone);
            if (model.continuum && model.continuum->model == SolventModel::smd)
                surface_tension_energy(molecule.atoms, model.continuum->solvent, gradient, alone);
            add_multiple(0.5 / step, gradient, moved.rows[i]);
        }
    }
}

void add_differenced_slopes(const Hamiltonian& hamiltonian, std::span<const DensityMatrix> densities,
                            Displacements& moved) {
    const KohnShamModel& model = hamiltonian.model();
    if (!hamiltonian.basis().has_cores() && !model.functional.vv10() && !model.point_charges && !model.continuum)
        return;
    for (int i = 0; i < moved.size(); ++i) {
        for (const double step : {electronic_step, -electronic_step}) {
            NearbyTerms(hamiltonian, displaced(model.molecule, moved.coordinate(i), step))
                .add(0.5 / step, densities, moved.focks[i], moved.rows[i]);
        }
    }
}

}  // namespace hayate
