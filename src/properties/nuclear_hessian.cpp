#include "properties/nuclear_hessian.hpp"

#include "core/components.hpp"
#include "derivatives/skeleton.hpp"
#include "properties/polarizability.hpp"
#include "properties/relaxation.hpp"
#include "scf/solution.hpp"

namespace hayate {
namespace {

/// In hartree, as in ResponseRequest.
constexpr double response_error = 1e-5;
/// A solver would gain little by a larger batch, and a stop would lose more. Each batch of derivative integrals repeats
/// a walk.
constexpr double most_atoms_in_solution = 48, most_atoms_in_skeleton = 128;
/// The field's three components come before the atoms' coordinates.
constexpr int fields = 3;

/// Into as few as can be, and evenly.
std::vector<std::span<const int>> batches_of(std::span<const int> atoms, int most) {
    std::vector<std::span<const int>> batches;
    for (std::size_t left = pieces(atoms.size(), most); left > 0; --left) {
        batches.push_back(atoms.first(pieces(atoms.size(), int(left))));
        atoms = atoms.subspan(batches.back().size());
    }
    return batches;
}

/// Collective. A state's orbitals for a machine of one rank, as the first of all ranks has them.
std::vector<SharedMatrix> whole_orbitals(const Machine& all, const ScfResult& state) {
    std::vector<SharedMatrix> sets;
    for (const SharedMatrix& set : state.orbitals)
        sets.push_back({Matrix(Buffer(all.backend, all.on_hosts(set)), set.rows(), set.columns), 0, set.columns});
    return sets;
}

class HessianWork {
public:
    HessianWork(Hamiltonian& hamiltonian, const ScfResult& state, const HessianRequest& request,
                const ScfSettings& settings, Timings& timings, const Machine* alone)
        : hamiltonian_(hamiltonian),
          machine_(hamiltonian.machine()),
          state_(state),
          request_(request),
          timings_(timings),
          own_(alone != nullptr ? std::make_unique<Hamiltonian>(*alone, hamiltonian.model(), timings) : nullptr),
          response_(own_ ? LinearResponse(*own_, whole_orbitals(machine_, state), settings, timings, response_error)
                         : LinearResponse(hamiltonian, state.orbitals, settings, timings, response_error)),
          space_(response_.space()),
          backend_(space_.distribution.backend),
          solvers_(own_ ? machine_.all_ranks() : MatrixDistribution::alone(backend_)),
          place_of_atom_(places_in(request.atoms, hamiltonian.basis().atom_count())),
          count_(fields + 3 * int(request.atoms.size())) {
        response_.take_first_orbitals(solvers_.reduction);
    }

    HessianEnd run() {
        if (fitting(backend_, 2.0 * sizeof(double) * space_.size()) < count_) return HessianEnd::too_large;
        for (Matrix* all : {&slopes_, &turns_})
            *all = Matrix(Buffer<double>::zeros(backend_, std::size_t(space_.size()) * count_), space_.size(), count_);
        project_fields();
        if (!project_displacements()) return HessianEnd::unconverged;
        for (Matrix* all : {&slopes_, &turns_}) solvers_.reduction.sum(all->values());

        // The rotations of an earlier run's atoms are lost, so the errors of the others' count to the first order.
        const bool is_restart = request_.missing.size() < request_.atoms.size();
        if (!is_restart) response_.add_rough_kernel(own_ ? *own_ : hamiltonian_);
        Relaxation relaxation(response_, solvers_, {is_restart ? Relaxation::Order::first : Relaxation::Order::second});
        const double solvers = solvers_.ranks.size(), vectors_of_an_atom = 3 * (5 + 18 / solvers);
        const int most = int(std::clamp(fitting(backend_, vectors_of_an_atom * sizeof(double) * space_.size()), 1.0,
                                        most_atoms_in_solution * solvers));
        for (bool with_fields = true; const std::span<const int> atoms : batches_of(request_.missing, most)) {
            const HessianEnd end = finish(relaxation, atoms, std::exchange(with_fields, false));
            if (end != HessianEnd::done) return end;
        }
        return HessianEnd::done;
    }

private:
    /// So many things take half of what is free on the tightest rank.
    [[nodiscard]] double fitting(const Memory& memory, double bytes) const {
        return machine_.ranks.least(double(memory.available()) / 2 / (bytes + 1));
    }
    [[nodiscard]] int column_of(int atom, int axis) const { return fields + 3 * place_of_atom_[atom] + axis; }

    /// One of the solvers does it.
    void project(int column, const OperatorMatrix& overlap, std::span<const OperatorMatrix> focks) {
        if (column % solvers_.ranks.size() != solvers_.ranks.rank()) return;
        const LinearResponse::Projection projection = response_.project(overlap, focks);
        space_.put(projection.slopes, slopes_, column);
        space_.put(projection.turn, turns_, column);
    }

    void project_fields() {
        const DensityMatrix total = total_density(response_.point().densities);
        const OperatorMatrix none = OperatorMatrix::zeros(total.layout());
        for (int x = 0; const OperatorMatrix& position : position_matrices(hamiltonian_)) {
            std::vector<OperatorMatrix> by_spin;
            for (int spin = 0; spin < space_.spins.count(); ++spin) by_spin.push_back(position.clone());
            project(x, none, by_spin);
            std::vector<Vec3>& gradient = moment_gradients_.emplace_back(place_of_atom_.size());
            hamiltonian_.pairs().add_moment_gradient(along_axis(x++), total, gradient);
            machine_.ranks.sum(components(gradient));
        }
    }

    /// False if it is stopped.
    bool project_displacements() {
        const DensityMatrix weighted = energy_weighted_density(machine_, hamiltonian_.pairs().layout(), state_);
        Skeleton skeleton(hamiltonian_, response_.point().densities, weighted, timings_);
        const int most =
            int(std::clamp(fitting(machine_.backend, skeleton.bytes_per_atom()), 1.0, most_atoms_in_skeleton));
        for (const std::span<const int> atoms : batches_of(request_.atoms, most)) {
            Displacements moved = skeleton.displace(atoms);
            for (int i = 0; i < moved.size(); ++i)
                project(column_of(atoms[i / 3], i % 3), moved.overlaps[i], moved.focks[i]);
            std::ranges::move(moved.rows, std::back_inserter(skeleton_rows_));
            if (request_.on_integrals) request_.on_integrals(int(atoms.size()));
            if (machine_.ranks.total(response_.asks_to_stop() ? 1 : 0) > 0) return false;
        }
        return true;
    }

    [[nodiscard]] Matrix gathered(const Matrix& all, std::span<const int> columns) const {
        Matrix some(backend_, all.rows(), int(columns.size()));
        for (int i = 0; i < some.columns(); ++i) copy_block(backend_, all.column_range(columns[i], 1), some, 0, i);
        return some;
    }

    /// Solves for some atoms, and hands on their rows.
    HessianEnd finish(Relaxation& relaxation, std::span<const int> atoms, bool with_fields) {
        std::vector<int> columns;
        for (int i = 0; i < 3 * std::ssize(atoms); ++i) columns.push_back(column_of(atoms[i / 3], i % 3));
        for (int x = 0; with_fields && x < fields; ++x) columns.push_back(x);
        const Matrix own_slopes = gathered(slopes_, columns);
        std::optional<Relaxation::Solution> found = relaxation.solve(own_slopes, gathered(turns_, columns));
        if (!found) return HessianEnd::unconverged;
        if (found->is_flat) return HessianEnd::flat;
        for (int i = 0; i < std::ssize(columns); ++i) {
            copy_block(backend_, found->turns.column_range(i, 1), turns_, 0, columns[i]);
            copy_block(backend_, found->remainders.column_range(i, 1), slopes_, 0, columns[i]);
            is_solved_[columns[i]] = true;
        }

        // The second form serves where x is solved, and the first where it is not.
        backend_.add(1, found->corrections.values(), found->turns.values());
        std::vector<double> relaxed = space_.inner(slopes_, found->turns);
        const std::vector<double> if_solved = space_.inner(turns_, own_slopes),
                                  if_not = space_.inner(turns_, found->remainders);
        for (std::size_t i = 0; i < relaxed.size(); ++i)
            relaxed[i] += is_solved_[i % count_] ? if_solved[i] : if_not[i];
        std::vector<HessianRow> rows;
        for (int i = 0; i < 3 * std::ssize(atoms); ++i)
            rows.push_back(row_of(atoms[i / 3], i % 3, std::span(relaxed).subspan(std::size_t(i) * count_, count_)));
        if (request_.on_rows) request_.on_rows(rows);
        return HessianEnd::done;
    }

    /// The dipole is minus the energy's slope in a field.
    [[nodiscard]] HessianRow row_of(int atom, int axis, std::span<const double> relaxed) const {
        HessianRow row{3 * atom + axis, std::vector<double>(3 * place_of_atom_.size()),
                       double(hamiltonian_.basis().atom(atom).charge()) * along_axis(axis)};
        const std::vector<Vec3>& skeleton = skeleton_rows_[column_of(atom, axis) - fields];
        for (int x = 0; x < 3; ++x) {
            for (const int other : request_.atoms)
                row.slopes[3 * other + x] = skeleton[other][x] + relaxed[column_of(other, x)];
            row.dipole_slope -= (moment_gradients_[x][atom][axis] + relaxed[x]) * along_axis(x);
        }
        return row;
    }

    Hamiltonian& hamiltonian_;
    const Machine& machine_;
    const ScfResult& state_;
    const HessianRequest& request_;
    Timings& timings_;
    std::unique_ptr<Hamiltonian> own_;  ///< if this rank solves for its perturbations alone
    LinearResponse response_;
    const RotationSpace& space_;
    Backend& backend_;
    MatrixDistribution solvers_;  ///< the ranks that share the perturbations
    std::vector<int> place_of_atom_;
    int count_;
    Matrix slopes_, turns_;  ///< f and U, with a column for each perturbation; R takes the place of a solved one's f
    std::vector<bool> is_solved_ = std::vector<bool>(count_);
    std::vector<std::vector<Vec3>> skeleton_rows_, moment_gradients_;
};

}  // namespace

std::optional<std::string> lack_of_analytic_hessian(const KohnShamModel& model) {
    if (model.spins().alpha == 0) return "the molecule has no electrons";
    if (model.spins().kind == Spins::Kind::restricted_open) return "the state is a restricted open shell";
    const Basis basis(model.molecule, model.basis_set);
    for (const auto& [kind, own] : basis.kinds()) {
        if (std::ranges::any_of(own.shells, [](const NormalisedShell& shell) { return shell.l > max_hessian_l; }))
            return "the basis has g functions";
    }
    return std::nullopt;
}

HessianEnd nuclear_hessian(Hamiltonian& hamiltonian, const ScfResult& state, const HessianRequest& request,
                           const ScfSettings& settings, Timings& timings, const Machine* alone) {
    return HessianWork(hamiltonian, state, request, settings, timings, alone).run();
}

}  // namespace hayate
