#include "properties/nuclear_hessian.hpp"

#include "core/components.hpp"
#include "derivatives/skeleton.hpp"
#include "properties/polarizability.hpp"
#include "scf/linear_response.hpp"
#include "scf/solution.hpp"

namespace hayate {
namespace {

/// In hartree, as in ResponseRequest.
constexpr double response_error = 1e-5;
/// Of a residual. Its square over a curvature of some hartrees stays in the Hessian.
constexpr double usual_limit = 2e-3;
/// The same where an earlier run has had the other perturbation's rotation, so that the error is of the first order.
constexpr double limit_after_restart = 5e-5;
/// A larger batch would gain little, and a stop would lose more.
constexpr double most_atoms_in_batch = 40;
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

class HessianWork {
public:
    HessianWork(Hamiltonian& hamiltonian, const ScfResult& state, const HessianRequest& request,
                const ScfSettings& settings, Timings& timings)
        : hamiltonian_(hamiltonian),
          state_(state),
          request_(request),
          timings_(timings),
          response_(hamiltonian, state, settings, timings, response_error),
          space_(response_.space()),
          backend_(space_.distribution.backend),
          place_of_atom_(places_in(request.atoms, hamiltonian.basis().atom_count())),
          count_(fields + 3 * int(request.atoms.size())) {}

    HessianEnd run() {
        // The slopes, the rotations, and the two blocks of occupied orbitals, which are seldom over a quarter each.
        if (fitting(backend_, 2.5 * sizeof(double) * space_.size()) < count_) return HessianEnd::too_large;
        project_fields();
        if (!project_displacements()) return HessianEnd::unconverged;
        rotations_ = Matrix(Buffer<double>::zeros(backend_, slopes_.size()), slopes_.rows(), count_);
        constexpr double vectors_in_subspace = 2 * 8;
        const int most = batch_size(fitting(backend_, 3 * vectors_in_subspace * sizeof(double) * space_.size()));
        for (bool with_fields = true; const std::span<const int> atoms : batches_of(request_.missing, most)) {
            if (const HessianEnd end = finish(atoms, std::exchange(with_fields, false)); end != HessianEnd::done)
                return end;
        }
        return HessianEnd::done;
    }

private:
    /// So many things take half of what is free on the tightest rank.
    [[nodiscard]] double fitting(const Memory& memory, double bytes) const {
        return space_.machine.ranks.least(double(memory.available()) / 2 / (bytes + 1));
    }
    [[nodiscard]] static int batch_size(double atoms) { return int(std::clamp(atoms, 1.0, most_atoms_in_batch)); }
    [[nodiscard]] int column_of(int atom, int axis) const { return fields + 3 * place_of_atom_[atom] + axis; }

    void keep(int column, const LinearResponse::Projection& projection) {
        const auto size = int(projection.overlap.size());
        if (column == 0) {
            slopes_ = Matrix(backend_, space_.size(), count_);
            overlaps_ = Matrix(backend_, size, count_);
            focks_ = Matrix(backend_, size, count_);
        }
        space_.put(projection.slopes, slopes_, column);
        space_.put(projection.overlap, overlaps_, column);
        space_.put(projection.fock, focks_, column);
    }

    void project_fields() {
        const DensityMatrix total = total_density(response_.point().densities);
        const OperatorMatrix none = OperatorMatrix::zeros(total.layout());
        for (int x = 0; const OperatorMatrix& position : position_matrices(hamiltonian_)) {
            std::vector<OperatorMatrix> by_spin, nones;
            for (int spin = 0; spin < space_.spins.count(); ++spin) {
                by_spin.push_back(position.clone());
                nones.push_back(none.clone());
            }
            keep(x, response_.project(none, by_spin, nones));
            std::vector<Vec3>& gradient = moment_gradients_.emplace_back(place_of_atom_.size());
            hamiltonian_.pairs().add_moment_gradient(along_axis(x++), total, gradient);
            space_.machine.ranks.sum(components(gradient));
        }
    }

    /// False if it is stopped.
    bool project_displacements() {
        const DensityMatrix weighted = energy_weighted_density(space_.machine, hamiltonian_.pairs().layout(), state_);
        Skeleton skeleton(hamiltonian_, response_.point().densities, weighted, timings_);
        const int most = batch_size(fitting(space_.machine.backend, skeleton.bytes_per_atom()));
        for (const std::span<const int> atoms : batches_of(request_.atoms, most)) {
            Displacements moved = skeleton.displace(atoms);
            const int trials = response_.most_trials();
            for (int first = 0; first < moved.size() && !response_.stopped(); first += trials) {
                const auto overlaps = std::span(moved.overlaps).subspan(first, std::min(trials, moved.size() - first));
                const OperatorBatch answers = response_.respond(response_.changes_by(overlaps));
                for (int i = first; i < first + answers.size(); ++i) {
                    keep(column_of(atoms[i / 3], i % 3),
                         response_.project(moved.overlaps[i], moved.focks[i], answers[i - first]));
                }
            }
            if (response_.stopped()) return false;
            std::ranges::move(moved.rows, std::back_inserter(skeleton_rows_));
            if (request_.on_integrals) request_.on_integrals(int(atoms.size()));
        }
        return true;
    }

    [[nodiscard]] Matrix gathered(const Matrix& all, std::span<const int> columns) const {
        Matrix some(backend_, all.rows(), int(columns.size()));
        for (int i = 0; i < some.columns(); ++i) copy_block(backend_, all.column_range(columns[i], 1), some, 0, i);
        return some;
    }

    /// Solves for some atoms, and hands on their rows.
    HessianEnd finish(std::span<const int> atoms, bool with_fields) {
        std::vector<int> columns;
        for (int i = 0; i < 3 * std::ssize(atoms); ++i) columns.push_back(column_of(atoms[i / 3], i % 3));
        for (int x = 0; with_fields && x < fields; ++x) columns.push_back(x);
        const bool is_restart = request_.missing.size() < request_.atoms.size();
        const std::optional<CoupledSolutions> found =
            response_.solve(gathered(slopes_, columns), is_restart ? limit_after_restart : usual_limit);
        if (!found) return HessianEnd::unconverged;
        if (std::ranges::max(space_.lengths(found->residuals)) > 2 * usual_limit) return HessianEnd::flat;
        for (int i = 0; i < std::ssize(columns); ++i)
            copy_block(backend_, found->rotations.column_range(i, 1), rotations_, 0, columns[i]);

        std::vector<double> relaxed = space_.inner(slopes_, found->rotations);
        const auto add = [&](double sign, const Matrix& all, const Matrix& some) {
            for (auto sum = relaxed.begin(); const double term : space_.inner(all, some)) *sum++ += sign * term;
        };
        add(1, rotations_, found->residuals);
        add(-1, overlaps_, gathered(focks_, columns));
        add(-1, focks_, gathered(overlaps_, columns));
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
    const ScfResult& state_;
    const HessianRequest& request_;
    Timings& timings_;
    LinearResponse response_;
    const RotationSpace& space_;
    Backend& backend_;
    std::vector<int> place_of_atom_;
    int count_;
    Matrix slopes_, overlaps_, focks_, rotations_;  ///< g, S, B and K, with a column for each perturbation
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
                           const ScfSettings& settings, Timings& timings) {
    return HessianWork(hamiltonian, state, request, settings, timings).run();
}

}  // namespace hayate
