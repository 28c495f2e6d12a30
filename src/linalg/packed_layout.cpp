#include "linalg/packed_layout.hpp"

#include <algorithm>
#include <bit>
#include <numeric>
#include <stdexcept>
#include <utility>

#include "core/bisection.hpp"
#include "kernels/unroll.hpp"

namespace hayate {
namespace {

using OnHost = PackedLayout::OnHost;

constexpr int group_size = PairTable::group;

/// The tables that do not depend on the blocks.
OnHost tables_of_atoms(const Basis& basis) {
    OnHost tables{.atom_of = basis.atom_of()};
    if (basis.atom_count() >= PackedLayout::paged_from)
        tables.grouped_atoms = in_compact_groups(positions_of(basis.atoms()), group_size);
    for (int atom = 0; atom <= basis.atom_count(); ++atom) tables.first_function.push_back(basis.first_function(atom));
    return tables;
}

/// For each group, those from itself on with which it has a block.
std::vector<std::vector<int>> later_neighbours(const OnHost& tables) {
    const int atoms = int(tables.partners.size()), groups = pieces(atoms, group_size);
    std::vector<int> group_of(atoms), last_seen_by(groups, -1);
    for (int place = 0; place < atoms; ++place) group_of[tables.grouped_atoms[place]] = place / group_size;
    std::vector<std::vector<int>> later(groups);
    for (const int atom : tables.grouped_atoms) {
        for (const int partner : tables.partners[atom]) {
            const int own = group_of[atom], other = group_of[partner];
            if (std::exchange(last_seen_by[other], own) != own)
                later[std::min(own, other)].push_back(std::max(own, other));
        }
    }
    for (std::vector<int>& list : later) {
        std::ranges::sort(list);
        list.erase(std::ranges::unique(list).begin(), list.end());
    }
    return later;
}

/// Gives each group the first colour whose slot is still free in all of its later neighbours.
std::vector<int> colours_of(const std::vector<std::vector<int>>& later) {
    std::vector<std::vector<bool>> taken(later.size());
    std::vector<int> colours;
    for (const std::vector<int>& neighbours : later) {
        std::size_t colour = 0;
        const auto is_taken = [&](int group) { return colour < taken[group].size() && taken[group][colour]; };
        while (std::ranges::any_of(neighbours, is_taken)) ++colour;
        for (const int group : neighbours) {
            if (taken[group].size() <= colour) taken[group].resize(colour + 1);
            taken[group][colour] = true;
        }
        colours.push_back(int(colour));
    }
    return colours;
}

/// Gives the table its side and its pages, with every pair absent. It returns the atoms' keys.
std::vector<int> make_room(OnHost& tables) {
    const int atoms = int(tables.partners.size());
    std::vector<int> keys(atoms);
    if (tables.grouped_atoms.empty()) {
        tables.side = atoms;
        tables.shifts.assign(Index(atoms) * atoms, PackedIndex::absent);
        std::iota(keys.begin(), keys.end(), 0);
        return keys;
    }
    const std::vector<std::vector<int>> later = later_neighbours(tables);
    const std::vector<int> colour = colours_of(later);
    const int side = tables.side = int(std::bit_ceil(unsigned(std::ranges::max(colour) + 1)));
    if (std::ssize(later) * side > INT_MAX / group_size) throw std::length_error("too many atoms for a packed matrix");
    const auto with_colour = [&](int group) { return group * side + colour[group]; };

    tables.page_of.resize(later.size() * side);
    int pages = 1;  // the first stays empty
    for (int group = 0; group < std::ssize(later); ++group) {
        for (const int row : later[group]) tables.page_of[row * side + colour[group]] = {with_colour(group), pages++};
    }
    tables.shifts.assign(Index(pages) * group_size * group_size, PackedIndex::absent);
    for (int place = 0; place < atoms; ++place)
        keys[tables.grouped_atoms[place]] = with_colour(place / group_size) * group_size + place % group_size;
    return keys;
}

OnHost with_blocks(const OnHost& of_atoms, AtomPartners partners) {
    OnHost tables{.atom_of = of_atoms.atom_of,
                  .row_start = {0},
                  .grouped_atoms = of_atoms.grouped_atoms,
                  .first_function = of_atoms.first_function,
                  .partners = std::move(partners)};
    const std::vector<int> keys = make_room(tables);
    for (const int atom : tables.atom_of) tables.key_of.push_back(keys[atom]);
    const PairTable table = tables.index().shifts;
    const std::vector<int>& first_of = tables.first_function;
    for (int atom = 0; atom < std::ssize(tables.partners); ++atom) {
        int width = 0;
        bool has_diagonal = false;
        for (const int partner : tables.partners[atom]) {
            tables.shifts[table.place(keys[atom], keys[partner])] = width - first_of[partner];
            has_diagonal = partner == atom;
            if (!has_diagonal) width += first_of[partner + 1] - first_of[partner];
        }
        for (int mu = first_of[atom]; mu < first_of[atom + 1]; ++mu)
            tables.row_start.push_back(tables.row_start.back() + width + (has_diagonal ? mu - first_of[atom] + 1 : 0));
    }
    return tables;
}

OnHost tables_of_vector(std::vector<int> atom_of) {
    const Index size = std::ssize(atom_of);
    atom_of.push_back(0);
    std::vector<Index> row_start(size + 2);
    row_start.back() = size;
    return {1, std::move(atom_of), std::vector<int>(size + 1), {0}, {}, std::move(row_start)};
}

}  // namespace

PackedIndex OnHost::index() const {
    return {int(atom_of.size()),
            atom_of.data(),
            key_of.data(),
            row_start.data(),
            {side, shifts.data(), page_of.empty() ? nullptr : page_of.data()}};
}

std::vector<std::vector<int>> OnHost::groups_of_atoms(std::span<const int> group_of_function) const {
    std::vector<std::vector<int>> groups(partners.size());
    for (std::size_t mu = 0; mu < atom_of.size(); ++mu) {
        std::vector<int>& own = groups[atom_of[mu]];
        if (std::ranges::find(own, group_of_function[mu]) == own.end()) own.push_back(group_of_function[mu]);
    }
    return groups;
}

void OnHost::for_each_kept_pair(std::span<const int> group_of_function,
                                const std::function<void(int, int)>& visit) const {
    const std::vector<std::vector<int>> groups_of = groups_of_atoms(group_of_function);
    for (std::size_t atom = 0; atom < partners.size(); ++atom) {
        for (const int partner : partners[atom]) {
            for (const int row : groups_of[atom]) {
                for (const int column : groups_of[partner]) visit(row, column);
            }
        }
    }
}

PackedLayout::PackedLayout(const MatrixDistribution& holders, const Basis& basis, AtomPartners partners)
    : PackedLayout(holders, with_blocks(tables_of_atoms(basis), std::move(partners))) {}

PackedLayout::PackedLayout(Backend& backend, std::vector<int> atom_of)
    : PackedLayout(MatrixDistribution::alone(backend), tables_of_vector(std::move(atom_of))) {}

PackedLayout::PackedLayout(const PackedLayout& other, AtomPartners partners)
    : PackedLayout(MatrixDistribution::alone(other.backend()), with_blocks(other.host_, std::move(partners))) {}

PackedLayout::PackedLayout(const MatrixDistribution& holders, OnHost tables)
    : holders_(holders),
      host_(std::move(tables)),
      total_size_(Index(total(double(size())))),
      atom_of_(backend(), host_.atom_of),
      key_of_(backend(), host_.key_of),
      shifts_(backend(), host_.shifts),
      page_of_(backend(), host_.page_of),
      row_start_(backend(), host_.row_start) {}

PackedIndex PackedLayout::index() const {
    return {
        functions(), atom_of_.data(), key_of_.data(), row_start_.data(), {host_.side, shifts_.data(), page_of_.data()}};
}

}  // namespace hayate
