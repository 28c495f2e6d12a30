#include "integrals/exchange/cartesian_basis.hpp"

#include <algorithm>
#include <numeric>

#include "integrals/exchange/steps.hpp"
#include "integrals/primitives.hpp"
#include "integrals/segments.hpp"

namespace hayate {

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

CartesianBasis::CartesianBasis(const PackedLayout& layout, const Basis& basis, const ExchangePlan& plan)
    : layout_(layout) {
    const std::vector<CartesianShell>& shells = plan.shells;
    const Segments segments(basis);
    std::vector<std::vector<int>> first_of_segment(basis.atom_count());
    std::vector<int> first_of_cluster;
    int functions = 0;
    for (int number = 0; number < std::ssize(shells); ++number) {
        const CartesianShell& shell = shells[number];
        if (number % cluster_size == 0) first_of_cluster.push_back(shell.first);
        first_of_segment[shell.atom].resize(segments.on(shell.atom).segments.size());
        first_of_segment[shell.atom][shell.on_atom] = shell.first;
        functions += cartesian_count(shell.l);
    }
    first_of_cluster.push_back(functions);

    Rows of_basis(basis.size()), of_cartesian(functions);
    std::vector<int> function_at(functions, -1);
    for (const CartesianShell& own : shells) {
        if (own.on_atom >= std::ssize(basis.on(own.atom).shells)) continue;
        const NormalisedShell& shell = basis.on(own.atom).shells[own.on_atom];
        const int first = basis.first_function(own.atom) + shell.first_function;
        for (int f = 0; f < shell.functions(); ++f) {
            function_at[own.first + f] = first + f;
            for (int m = 0; m < cartesian_count(shell.l); ++m) {
                const double share = angular_coefficient(shell.l, shell.spherical, f, m) / monomial_factor(shell.l);
                if (share == 0) continue;
                for (const auto [segment, coefficient] : segments.on(own.atom).parts[own.on_atom]) {
                    const int cartesian = first_of_segment[own.atom][segment] + m;
                    of_basis[first + f].push_back({cartesian, coefficient * share});
                    of_cartesian[cartesian].push_back({first + f, coefficient * share});
                }
            }
        }
    }
    of_basis_ = Stored(layout.backend(), of_basis);
    of_cartesian_ = Stored(layout.backend(), of_cartesian);
    function_at_ = Buffer(layout.backend(), function_at);
    make_index(first_of_cluster, plan.neighbours);
}

void CartesianBasis::make_index(std::span<const int> first_of, const NumberLists& neighbours) {
    const int clusters = int(first_of.size()) - 1, functions = first_of.back(), columns = first_of[neighbours.size()];
    const auto width_of = [&](int cluster) { return first_of[cluster + 1] - first_of[cluster]; };
    const NumberLists in_rows = transposed(neighbours, clusters);
    int pitch = 0;
    for (const std::vector<int>& row : in_rows) {
        pitch = std::max(
            pitch, std::transform_reduce(row.begin(), row.end(), CartesianIndex::spare_columns, std::plus{}, width_of));
    }
    // Shifts cost a look-up for each quartet, so they must save an eighth of the memory.
    if (pitch >= columns - columns / 8) {
        index_ = {functions, columns, columns, {}, nullptr, nullptr, nullptr};
        return;
    }

    Backend& backend = layout_.backend();
    colouring_ = Colouring(backend, in_rows, int(neighbours.size()));
    const Colours colours = colouring_.on_host();
    std::vector<CartesianIndex::Shift> shifts(Index(clusters) * colours.count);
    std::vector<int> cluster_at, column_at(Index(clusters) * pitch, -1);
    for (int own = 0; own < clusters; ++own) {
        cluster_at.resize(first_of[own + 1], own);
        for (int place = 0; const int other : in_rows[own]) {
            shifts[own * colours.count + colours(other)] = {other, place - first_of[other]};
            int* places = &column_at[Index(own) * pitch + place];
            std::iota(places, places + width_of(other), first_of[other]);
            place += width_of(other);
        }
    }
    shifts_ = Buffer(backend, shifts);
    cluster_at_ = Buffer(backend, cluster_at);
    column_at_ = Buffer(backend, column_at);
    index_ = {functions, columns, pitch, colouring_.view(), shifts_.data(), cluster_at_.data(), column_at_.data()};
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
