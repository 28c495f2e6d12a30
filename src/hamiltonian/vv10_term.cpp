#include "hamiltonian/vv10_term.hpp"

#include "backend/gradient_buffer.hpp"
#include "grid/density_change.hpp"
#include "xc/steps.hpp"

namespace hayate {
namespace {

std::vector<Index> points_by_atom(const GridPlan& plan) {
    std::vector<Index> points(plan.atoms.size());
    for (const GridPlan::Block& block : plan.blocks) points[block.atom] += block_points;
    return points;
}

}  // namespace

Vv10Term::Vv10Term(const Grid& grid, const MatrixDistribution& ranks, const Promolecule& atoms,
                   const DensityMatrix& atoms_density, Vv10Parameters parameters, const Accuracy& accuracy,
                   bool with_proxies)
    : backend_(grid.backend()),
      atoms_(atoms),
      atoms_density_(atoms_density),
      parameters_(parameters),
      accuracy_(accuracy),
      batch_(grid, grid.blocks_of({})),
      place_of_block_(backend_, grid.blocks_of({})),
      sum_(ranks, positions_of(atoms.basis().atoms()), points_by_atom(grid.plan()),
           with_proxies ? Vv10Sum::coarsest_for(grid.plan().atoms.size()) : Vv10Sum::Coarsest::points) {}

Vv10Term::Build& Vv10Term::follow(std::span<const DensityMatrix> densities) {
    if (!last_) {
        last_ = {atoms_density_.clone(), OperatorMatrix::zeros(atoms_density_.layout()), batch_.zero_field(),
                 batch_.zero_field()};
        atoms_.put_density(batch_, 1, last_->density);
    }
    const DensityChange change(last_->density_matrix, total_density(densities), accuracy_.grid);
    if (!change.is_zero() && batch_.points() > 0) {
        change.add_to(batch_, last_->density);
        flops_ += batch_.flops(last_->density, accuracy_.grid);
    }
    return *last_;
}

Vv10Term::Applied Vv10Term::apply(const Field& density, Field& potential, std::optional<GradientSums> gradient) {
    constexpr double flops_per_pair = 25;
    const Index count = batch_.points();
    const bool in_single = accuracy_.grid == Precision::mixed;
    Vv10Sites points(backend_, count);
    Applied applied{{backend_, std::size_t(count)}, {backend_, std::size_t(count)}, {backend_, potential.size()}};
    const step::OnVv10Grid on_grid{parameters_,
                                   {{density.data(), count, false},
                                    batch_.weights().data(),
                                    nullptr,
                                    potential.data(),
                                    applied.potential_change.data()},
                                   place_of_block_.data(),
                                   points.data()};
    backend_.for_each(count, step::MakeVv10Sites{on_grid, batch_.view()});
    const Buffer<vv10::Potential> potentials = sum_.potentials(points, accuracy_.grid, gradient);
    backend_.for_each(count, step::ApplyVv10{on_grid, vv10::beta(parameters_), potentials.data(), in_single,
                                             applied.energy_density.data(), applied.by_weight.data()});
    (in_single ? flops_.in_single : flops_.in_double) += flops_per_pair * sum_.pairs();
    return applied;
}

void Vv10Term::add_matrix(const Field& potential, OperatorMatrix& matrix) {
    if (batch_.points() == 0) return;
    batch_.add_matrix(atoms_density_.layout(), potential, accuracy_.grid, matrix);
    flops_ += batch_.flops(potential, accuracy_.grid);
}

double Vv10Term::add(std::span<const DensityMatrix> densities, std::span<OperatorMatrix> focks) {
    Build& build = follow(densities);
    const Applied applied = apply(build.density, build.potential);
    add_matrix(applied.potential_change, build.matrix);
    for (OperatorMatrix& fock : focks) fock.add(1, build.matrix);
    return batch_.points() > 0 ? backend_.dot(batch_.weights(), applied.energy_density) : 0;
}

void Vv10Term::add_gradient(std::span<const DensityMatrix> densities, std::span<Vec3> gradient) {
    GradientBuffer sums(backend_, gradient.size());
    Field potential = batch_.zero_field();
    const Applied applied = apply(follow(densities).density, potential, sums.view());
    if (batch_.points() == 0) return;
    batch_.add_weights_gradient(Partition(backend_, atoms_.basis().atoms()), applied.by_weight, sums.view());
    DensityChange::whole(total_density(densities), accuracy_.grid).add_gradient(batch_, potential, sums.view());
    sums.add_to(gradient);
}

// A central difference of the potential. Each step balances its precision's rounding against the tails of the density,
// where a trial is not small beside it.
Field Vv10Term::response_to(const DensityMatrix& trial) {
    const double step = accuracy_.grid == Precision::mixed ? 1e-3 : 1e-5;
    Field change = batch_.zero_field(), potential = batch_.zero_field(), density = last_.value().density.clone();
    if (batch_.points() > 0) DensityChange::whole(trial, accuracy_.grid).add_to(batch_, change);
    backend_.add(-step, change, density);
    apply(density, potential);
    backend_.add(2 * step, change, density);
    change.zero();
    backend_.add(0.5 / step, apply(density, potential).potential_change, change);
    return change;
}

ResponseKernel Vv10Term::linearise(std::span<const DensityMatrix> densities, ResponseRequest request) {
    if (request.triplet) return nullptr;
    follow(densities);
    return electrostatic_kernel([this](std::span<const DensityMatrix> trials) {
        std::vector<OperatorMatrix> matrices;
        for (const DensityMatrix& trial : trials)
            add_matrix(response_to(trial), matrices.emplace_back(OperatorMatrix::zeros(atoms_density_.layout())));
        return matrices;
    });
}

}  // namespace hayate
