#include "integrals/exchange/cartesian_basis.hpp"

#include <algorithm>
#include <numeric>

#include "core/bisection.hpp"
#include "integrals/exchange/steps.hpp"
#include "integrals/primitives.hpp"

namespace hayate {

std::vector<CartesianShell> cartesian_shells(const Basis& basis) {
    std::vector<CartesianShell> by_atom, shells;
    std::vector<Vec3> centres;
    for (int atom = 0; atom < basis.atom_count(); ++atom) {
        for (int on_atom = 0; const NormalisedShell& shell : basis.on(atom).shells) {
            by_atom.push_back({basis.atom(atom).position, shell.l, 0, atom, on_atom++});
            centres.push_back(by_atom.back().centre);
        }
    }
    for (int first = 0; const int shell : in_compact_groups(centres, cluster_size)) {
        shells.emplace_back(by_atom[shell]).first = first;
        first += cartesian_count(shells.back().l);
    }
    return shells;
}

CartesianBasis::Stored::Stored(Memory& memory, const Rows& rows) {
    std::vector<int> first{0};
    std::vector<Expansion::Term> terms;
    for (const auto& row : rows) {
        terms.insert(terms.end(), row.begin(), row.end());
        first.push_back(int(terms.size()));
    }
    first_ = Buffer(memory, first);
    terms_ = Buffer(memory, terms);
}

CartesianBasis::CartesianBasis(const PackedLayout& layout, const Basis& basis, std::span<const CartesianShell> shells)
    : layout_(layout) {
    Rows of_basis(basis.size()), of_cartesian;
    std::vector<int> function_at, first_of_cluster, cluster_of_function(basis.size());
    for (int number = 0; number < std::ssize(shells); ++number) {
        if (number % cluster_size == 0) first_of_cluster.push_back(shells[number].first);
        const NormalisedShell& shell = basis.on(shells[number].atom).shells[shells[number].on_atom];
        const int first = basis.first_function(shells[number].atom) + shell.first_function;
        std::fill_n(&cluster_of_function[first], shell.functions(), cluster_of(number));
        for (int m = 0; m < cartesian_count(shell.l); ++m) {
            function_at.push_back(m < shell.functions() ? first + m : -1);
            of_cartesian.emplace_back();
            for (int f = 0; f < shell.functions(); ++f) {
                const double share = angular_coefficient(shell.l, shell.spherical, f, m) / monomial_factor(shell.l);
                if (share == 0) continue;
                of_basis[first + f].push_back({shells[number].first + m, share});
                of_cartesian.back().push_back({first + f, share});
            }
        }
    }
    first_of_cluster.push_back(int(function_at.size()));
    of_basis_ = Stored(layout.backend(), of_basis);
    of_cartesian_ = Stored(layout.backend(), of_cartesian);
    function_at_ = Buffer(layout.backend(), function_at);
    make_index(first_of_cluster, cluster_of_function);
}

void CartesianBasis::make_index(std::span<const int> first_of, std::span<const int> cluster_of) {
    const int clusters = int(first_of.size()) - 1, functions = first_of.back();
    const auto width_of = [&](int cluster) { return first_of[cluster + 1] - first_of[cluster]; };
    std::vector<int> slots(Index(clusters) * clusters, -1), shifts(slots.size()), cluster_at;
    layout_.on_host().for_each_kept_pair(cluster_of,
                                         [&](int a, int b) { slots[a * clusters + b] = slots[b * clusters + a] = 0; });
    int most_neighbours = 0, longest_row = 0, widest = 0;
    for (int own = 0; own < clusters; ++own) {
        int neighbours = 0, length = 0;
        for (int other = 0; other < clusters; ++other) {
            if (slots[own * clusters + other] < 0) continue;
            slots[own * clusters + other] = neighbours++;
            shifts[own * clusters + other] = length - first_of[other];
            length += width_of(other);
        }
        cluster_at.resize(first_of[own + 1], own);
        most_neighbours = std::max(most_neighbours, neighbours);
        longest_row = std::max(longest_row, length);
        widest = std::max(widest, width_of(own));
    }

    const bool is_square = std::ranges::min(slots) >= 0;
    const int pitch = is_square ? functions : longest_row + widest;
    std::vector<int> column_at(Index(clusters) * pitch, -1), neighbour_at(Index(clusters) * most_neighbours, -1);
    for (int pair = 0; pair < std::ssize(slots); ++pair) {
        const int own = pair / clusters, other = pair % clusters;
        if (slots[pair] < 0) {
            shifts[pair] = longest_row - first_of[other];
            continue;
        }
        int* columns = &column_at[Index(own) * pitch + shifts[pair] + first_of[other]];
        std::iota(columns, columns + width_of(other), first_of[other]);
        neighbour_at[own * most_neighbours + slots[pair]] = other;
    }
    Backend& backend = layout_.backend();
    cluster_at_ = Buffer(backend, cluster_at);
    if (!is_square) shifts_ = Buffer(backend, shifts);
    column_at_ = Buffer(backend, column_at);
    slots_ = Buffer(backend, slots);
    neighbour_at_ = Buffer(backend, neighbour_at);
    index_ = {functions,      clusters,          pitch,         most_neighbours,     cluster_at_.data(),
              shifts_.data(), column_at_.data(), slots_.data(), neighbour_at_.data()};
}

Buffer<double> CartesianBasis::expand(std::span<const DensityMatrix> densities) const {
    Buffer<double> all(layout_.backend(), densities.size() * index_.size());
    for (std::size_t which = 0; which < densities.size(); ++which) {
        layout_.backend().for_each(
            index_.size(),
            step::DensityToCartesian{of_cartesian_.view(), index_, layout_.index(), densities[which].data(),
                                     double(int(densities[which].symmetry())), all.data() + which * index_.size()});
    }
    return all;
}

OperatorMatrix CartesianBasis::pack_symmetrised(const double* matrix, MatrixSymmetry symmetry) const {
    OperatorMatrix packed = OperatorMatrix::zeros(layout_, symmetry);
    layout_.backend().for_each(
        index_.size(), step::OperatorFromCartesian{of_basis_.view(), index_, layout_.index(), function_at_.data(),
                                                   matrix, double(int(symmetry)), packed.data()});
    return packed;
}

}  // namespace hayate
