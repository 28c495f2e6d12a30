#include "linalg/packed_layout.hpp"

#include <algorithm>
#include <numeric>

#include "core/bisection.hpp"
#include "kernels/unroll.hpp"

namespace hayate {
namespace {

using Partners = std::vector<std::vector<int>>;

/// Gives the table its side and its pages, with every pair absent, and returns the atoms' keys.
std::vector<int> make_room(const Basis& basis, const Partners& partners, PackedLayout::OnHost& tables) {
    constexpr int group = PairTable::group;
    const int atoms = basis.atom_count();
    std::vector<int> keys(atoms);
    if (atoms < PackedLayout::paged_from) {
        std::iota(keys.begin(), keys.end(), 0);
        tables.side = atoms;
        tables.shifts.assign(Index(atoms) * atoms, PackedIndex::absent);
        return keys;
    }
    for (int key = 0; const int atom : in_compact_groups(positions_of(basis.atoms()), group)) keys[atom] = key++;
    tables.side = pieces(atoms, group);
    tables.page_of.resize(Index(tables.side) * tables.side);
    int pages = 1;  // the first stays empty
    const auto open_page = [&](int atom, int partner) {
        const auto [low, high] = std::minmax({keys[atom] / group, keys[partner] / group});
        if (int& page = tables.page_of[high * tables.side + low]; page == 0) page = pages++;
    };
    for (int atom = 0; atom < atoms; ++atom) {
        open_page(atom, atom);
        for (const int partner : partners[atom]) open_page(atom, partner);
    }
    tables.shifts.assign(Index(pages) * group * group, PackedIndex::absent);
    return keys;
}

PackedLayout::OnHost tables_of(const Basis& basis, const Partners& partners) {
    PackedLayout::OnHost tables{.row_start = {0}};
    const std::vector<int> keys = make_room(basis, partners, tables);
    const PairTable table = tables.index().shifts;
    for (int atom = 0; atom < basis.atom_count(); ++atom) {
        int width = 0;
        for (const int partner : partners[atom]) {
            tables.shifts[table.place(keys[atom], keys[partner])] = width - basis.first_function(partner);
            width += basis.on(partner).functions;
        }
        tables.shifts[table.place(keys[atom], keys[atom])] = width - basis.first_function(atom);
        for (int function = 0; function < basis.on(atom).functions; ++function) {
            tables.atom_of.push_back(atom);
            tables.key_of.push_back(keys[atom]);
            tables.row_start.push_back(tables.row_start.back() + width + function + 1);
        }
    }
    return tables;
}

PackedLayout::OnHost tables_of_vector(std::vector<int> atom_of) {
    const Index size = std::ssize(atom_of);
    atom_of.push_back(0);
    std::vector<Index> row_start(size + 2);
    row_start.back() = size;
    return {1, std::move(atom_of), std::vector<int>(size + 1), {0}, {}, std::move(row_start)};
}

}  // namespace

PackedIndex PackedLayout::OnHost::index() const {
    return {int(atom_of.size()),
            atom_of.data(),
            key_of.data(),
            row_start.data(),
            {side, shifts.data(), page_of.empty() ? nullptr : page_of.data()}};
}

void PackedLayout::OnHost::for_each_kept_pair(std::span<const int> group_of_function,
                                              const std::function<void(int, int)>& visit) const {
    const int keys = std::ranges::max(key_of) + 1;
    std::vector<std::vector<int>> groups_of(keys);
    for (std::size_t mu = 0; mu < key_of.size(); ++mu) {
        std::vector<int>& own = groups_of[key_of[mu]];
        if (std::ranges::find(own, group_of_function[mu]) == own.end()) own.push_back(group_of_function[mu]);
    }
    const PairTable table = index().shifts;
    for (int key = 0; key < keys; ++key) {
        for (int other = 0; other <= key; ++other) {
            const bool on_empty_page =
                !page_of.empty() && page_of[key / PairTable::group * side + other / PairTable::group] == 0;
            if (on_empty_page) other += PairTable::group - 1;
            if (on_empty_page || table(key, other) == PackedIndex::absent) continue;
            for (const int row : groups_of[key]) {
                for (const int column : groups_of[other]) visit(row, column);
            }
        }
    }
}

PackedLayout::PackedLayout(Backend& backend, const Basis& basis, const Partners& partners)
    : PackedLayout(backend, tables_of(basis, partners)) {}

PackedLayout::PackedLayout(Backend& backend, std::vector<int> atom_of)
    : PackedLayout(backend, tables_of_vector(std::move(atom_of))) {}

PackedLayout::PackedLayout(Backend& backend, OnHost tables)
    : backend_(&backend),
      host_(std::move(tables)),
      atom_of_(backend, host_.atom_of),
      key_of_(backend, host_.key_of),
      shifts_(backend, host_.shifts),
      page_of_(backend, host_.page_of),
      row_start_(backend, host_.row_start) {}

PackedIndex PackedLayout::index() const {
    return {
        functions(), atom_of_.data(), key_of_.data(), row_start_.data(), {host_.side, shifts_.data(), page_of_.data()}};
}

}  // namespace hayate
