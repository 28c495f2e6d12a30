#include "environment/core_integrals.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "chem/atom_cells.hpp"
#include "core/lapack.hpp"
#include "core/parallel_for.hpp"
#include "environment/core_projections.hpp"

namespace hayate {
namespace {

/// Adds a term of the local potential, as Gaussians, to about ten digits.
void add_gaussians(Vec3 centre, int power, double exponent, double coefficient, std::vector<Gaussian>& gaussians) {
    if (power == 2) return gaussians.push_back({centre, exponent, coefficient});
    if (power > 2) {  // a factor r² is the derivative by the exponent, which a central difference gives
        const double step = exponent / 200;
        for (const auto& [steps, weight] : {std::pair(1, 0.75), {2, -0.15}, {3, 1.0 / 60}}) {
            for (const int sign : {-1, 1})
                add_gaussians(centre, power - 2, exponent + sign * steps * step, -sign * weight * coefficient / step,
                              gaussians);
        }
        return;
    }
    // 1/r and 1/r² are the integrals of 2/√π and of 2t times exp(-t²r²), here by the trapezoid rule in ln t.
    constexpr double step = 0.2;
    for (int k = -125; k <= 125; ++k) {
        const double t = std::exp(step * k), weight = 2 * step * t * (power == 1 ? std::numbers::inv_sqrtpi : t);
        gaussians.push_back({centre, exponent + t * t, weight * coefficient});
    }
}

void add_local_part(const Basis& basis, int atom, std::vector<Gaussian>& gaussians) {
    for (const auto& [l, power, exponent, coefficient] : basis.on(atom).core->terms) {
        if (l == CorePotential::local)
            add_gaussians(basis.atom(atom).position, power, exponent, coefficient, gaussians);
    }
}

std::vector<int> atoms_with_cores(const Basis& basis) {
    std::vector<int> atoms;
    for (int atom = 0; atom < basis.atom_count(); ++atom) {
        if (!basis.atom(atom).ghost && basis.on(atom).core) atoms.push_back(atom);
    }
    return atoms;
}

/// The atoms that are in any of this rank's pairs.
class PairedAtoms {
public:
    PairedAtoms(const Basis& basis, const AtomPartners& partners) : cells_(basis.atoms()), is_paired_(partners.size()) {
        for (const auto [atom, partner] : atom_pairs_of(partners)) is_paired_[atom] = is_paired_[partner] = true;
    }

    /// In ascending order.
    [[nodiscard]] std::vector<int> within(Vec3 centre, double radius) const {
        std::vector<int> atoms;
        cells_.view().for_each_within(centre, radius, [&](int atom, Vec3 /*position*/) {
            if (is_paired_[atom]) atoms.push_back(atom);
        });
        std::ranges::sort(atoms);
        return atoms;
    }

private:
    AtomCells cells_;
    std::vector<bool> is_paired_;
};

/// A rank that has a region takes all of a core's spheres, for its own pairs.
const Communicator& sharers_of_spheres(const PairList& pairs, const Communicator& ranks) {
    return pairs.division().has_regions() ? MatrixDistribution::alone(pairs.backend()).ranks : ranks;
}

/// One core's projectors, and the functions that reach them.
class Projectors {
public:
    Projectors(const Basis& basis, int atom, const PairedAtoms& paired, const Communicator& sharers)
        : basis_(basis),
          atom_(atom),
          spheres_(*basis.on(atom).core, basis.atom(atom).position, sharers),
          rows_(int(spheres_.weights().size())) {
        for (const int other : paired.within(basis.atom(atom).position, spheres_.reach_in(basis))) {
            for (const NormalisedShell& shell : basis.on(other).shells) {
                if (!spheres_.reaches(shell, basis.atom(other).position)) continue;
                shells_.push_back({other, &shell, size()});
                for (int f = 0; f < shell.functions(); ++f)
                    functions_.push_back(basis.first_function(other) + shell.first_function + f);
            }
        }
        projections_.resize(Index(rows_) * size());
        for_each_shell(
            [&](const NearShell& near) { project(near, std::nullopt, &projections_[Index(rows_) * near.first]); });
    }

    void add_matrix(PackedIndex index, std::vector<double>& packed) const {
        if (size() == 0) return;
        const std::vector<double> square = between(projections_);
        for_each_element(index, [&](Index i, Index j, Index place) { packed[place] += square[i + j * size()]; });
    }

    /// The potential takes the gauge of its own centre, after van Wüllen. With the functions' centres A and B taken
    /// from there, the slope is ½ [A × ⟨(r - A) a|U|b⟩ - B × ⟨a|U|(r - B) b⟩ - A × B U].
    void add_magnetic_slopes(PackedIndex index, std::span<std::vector<double>, 3> packed) const {
        if (size() == 0) return;
        std::vector<std::vector<double>> moments;
        for (int axis = 0; axis < 3; ++axis) {
            std::vector<double> columns(projections_.size());
            for_each_shell([&](const NearShell& near) {
                project(near, Along{Along::Kind::moment, axis}, &columns[Index(rows_) * near.first]);
            });
            moments.push_back(between(columns));
        }
        std::vector<Vec3> centres;
        for (const NearShell& near : shells_)
            centres.resize(near.first + near.shell->functions(),
                           basis_.atom(near.atom).position - basis_.atom(atom_).position);
        const std::vector<double> plain = between(projections_);
        const auto turned = [&](Index i, Index j) {
            const Index place = i + j * size();
            return cross(centres[i], {moments[0][place], moments[1][place], moments[2][place]});
        };
        for_each_element(index, [&](Index i, Index j, Index place) {
            const Vec3 slope = turned(i, j) - turned(j, i) - plain[i + j * size()] * cross(centres[i], centres[j]);
            for (int axis = 0; axis < 3; ++axis) packed[axis][place] += slope[axis] / 2;
        });
    }

    /// Moving the core with all the functions changes nothing, so it takes the opposite of what they do.
    void add_gradient(PackedIndex index, const std::vector<double>& density, std::span<Vec3> gradient) const {
        if (size() == 0) return;
        std::vector<double> twice(Index(size()) * size()), partners(projections_.size());
        for_each_element(index, [&](Index i, Index j, Index place) {
            twice[i + j * size()] += density[place];
            twice[j + i * size()] += density[place];
        });
        gemm('N', 'N', rows_, size(), size(), 1.0, weighted().data(), rows_, twice.data(), size(), 0.0, partners.data(),
             rows_);
        std::vector<Vec3> slopes(shells_.size());
        for_each_shell([&](const NearShell& near) {
            std::vector<double> moved(Index(rows_) * near.shell->functions());
            const auto along = [&](int axis) {
                project(near, Along{Along::Kind::slope, axis}, moved.data());
                return std::inner_product(moved.begin(), moved.end(), &partners[Index(rows_) * near.first], 0.0);
            };
            slopes[&near - shells_.data()] = {along(0), along(1), along(2)};
        });
        for (std::size_t s = 0; s < shells_.size(); ++s) {
            gradient[shells_[s].atom] += slopes[s];
            gradient[atom_] -= slopes[s];
        }
    }

private:
    using Along = CoreProjections::Along;

    struct NearShell {
        int atom;
        const NormalisedShell* shell;
        int first;  ///< among the functions here
    };

    [[nodiscard]] int size() const { return int(functions_.size()); }

    void project(const NearShell& near, std::optional<Along> along, double* columns) const {
        spheres_.project(*near.shell, basis_.atom(near.atom).position, along, columns);
    }

    /// The potential between some projections, in the rows, and the functions.
    [[nodiscard]] std::vector<double> between(const std::vector<double>& columns) const {
        std::vector<double> square(Index(size()) * size());
        gemm('T', 'N', size(), size(), rows_, 1.0, columns.data(), rows_, weighted().data(), rows_, 0.0, square.data(),
             size());
        return square;
    }

    [[nodiscard]] std::vector<double> weighted() const {
        std::vector<double> values = projections_;
        for (auto value = values.begin(); value != values.end();) {
            for (const double weight : spheres_.weights()) *value++ *= weight;
        }
        return values;
    }

    template <class Body>
    void for_each_shell(const Body& body) const {
        const SerialBlas serial;
        parallel_for(int(shells_.size()), [&](int s) { body(shells_[s]); });
    }

    /// Of the lower triangle. Functions that do not overlap cannot both reach a core.
    template <class Body>
    void for_each_element(PackedIndex index, const Body& body) const {
        for (int i = 0; i < size(); ++i) {
            for (int j = 0; j <= i; ++j) {
                if (const Index place = index(functions_[i], functions_[j]); place >= 0) body(i, j, place);
            }
        }
    }

    const Basis& basis_;
    int atom_;
    CoreProjections spheres_;
    int rows_;
    std::vector<NearShell> shells_;
    std::vector<int> functions_;
    std::vector<double> projections_;
};

}  // namespace

std::vector<Gaussian> local_core_potentials(const Basis& basis) {
    std::vector<Gaussian> local;
    for (const int atom : atoms_with_cores(basis)) add_local_part(basis, atom, local);
    return local;
}

std::vector<OperatorMatrix> magnetic_slopes_of_projectors(const Basis& basis, const PairList& pairs,
                                                          const Communicator& ranks) {
    const PairedAtoms paired(basis, pairs.plan().partners);
    std::array<std::vector<double>, 3> slopes;
    slopes.fill(std::vector<double>(pairs.layout().size()));
    for (const int atom : atoms_with_cores(basis)) {
        Projectors(basis, atom, paired, sharers_of_spheres(pairs, ranks))
            .add_magnetic_slopes(pairs.layout().on_host().index(), slopes);
    }
    std::vector<OperatorMatrix> matrices;
    for (const std::vector<double>& slope : slopes)
        matrices.emplace_back(pairs.layout(), Buffer(pairs.backend(), slope), MatrixSymmetry::antisymmetric);
    return matrices;
}

OperatorMatrix core_potential_matrix(const Basis& basis, const PairList& pairs, const Communicator& ranks) {
    const PackedLayout::OnHost& host = pairs.layout().on_host();
    const PairedAtoms paired(basis, pairs.plan().partners);
    std::vector<double> projected(pairs.layout().size());
    for (const int atom : atoms_with_cores(basis))
        Projectors(basis, atom, paired, sharers_of_spheres(pairs, ranks)).add_matrix(host.index(), projected);
    const std::vector<Gaussian> local = local_core_potentials(basis);
    OperatorMatrix matrix(pairs.layout(), Buffer(pairs.backend(), projected));
    if (!local.empty()) pairs.backend().add(1, pairs.gaussian_potential(Buffer(pairs.backend(), local)), matrix);
    return matrix;
}

void add_core_potential_gradient(const Basis& basis, const PairList& pairs, const Communicator& ranks,
                                 const DensityMatrix& density, std::span<Vec3> gradient) {
    const PackedLayout::OnHost& host = pairs.layout().on_host();
    const PairedAtoms paired(basis, pairs.plan().partners);
    const std::vector<double> elements = density.download();
    std::vector<Gaussian> local;
    std::vector<int> atom_of_gaussian;
    for (const int atom : atoms_with_cores(basis)) {
        Projectors(basis, atom, paired, sharers_of_spheres(pairs, ranks))
            .add_gradient(host.index(), elements, gradient);
        add_local_part(basis, atom, local);
        atom_of_gaussian.resize(local.size(), atom);
    }
    if (local.empty()) return;
    pairs.add_gaussian_gradient(Buffer(pairs.backend(), local), Buffer(pairs.backend(), atom_of_gaussian), density,
                                gradient);
}

}  // namespace hayate
