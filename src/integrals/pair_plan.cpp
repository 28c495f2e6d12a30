#include "integrals/pair_plan.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <climits>
#include <parallel/algorithm>
#include <set>
#include <tuple>

#include "chem/atom_cells.hpp"
#include "core/errors.hpp"
#include "core/parallel_for.hpp"
#include "kernels/interaction.hpp"

namespace hayate {
namespace {

/// A tile stays within a cell. One of 24 bohr lets single precision hold its coordinates to 5e-7 bohr.
constexpr double direct_edge = 24;

/// Pairs with a larger exponent get tiles of their own, since they can force a tile into double precision.
constexpr double steep_exponent = 8e3;

struct Pair {
    BoxKey box;
    int a, b;
    float bound;
    std::uint8_t l;
    bool steep;

    /// A tile's pairs have this in common.
    [[nodiscard]] auto group() const { return std::tuple(l, box, steep); }
    bool operator<(const Pair& other) const {
        return std::tuple(l, box, steep, other.bound, a, b) <
               std::tuple(other.l, other.box, other.steep, bound, other.a, other.b);
    }
};

Pair pair_of(const Primitives& primitives, int a, int b, double bound) {
    const int l = primitives.envelopes[a].l + primitives.envelopes[b].l;
    const double exponent = primitives.list[a].exponent + primitives.list[b].exponent;
    return {{}, a, b, float(bound), std::uint8_t(l), exponent > steep_exponent};
}

/// Appends the significant pairs of two atoms, and says whether there are any.
bool add_pairs(const Primitives& primitives, int atom, int partner, std::vector<Pair>& pairs) {
    const std::size_t before = pairs.size();
    const int first_b = primitives.first_of_atom[partner];
    for (int a = primitives.first_of_atom[atom]; a < primitives.first_of_atom[atom + 1]; ++a) {
        const double r2 = squared_norm(primitives.list[a].centre - primitives.list[first_b].centre);
        int b = first_b;
        for (; b < primitives.first_of_atom[partner + 1] && b <= a; ++b) {
            const double alpha = primitives.list[a].exponent, beta = primitives.list[b].exponent;
            if (alpha * beta * r2 > hopeless_exponent * (alpha + beta)) break;
            const double bound = primitives.schwarz_bound(a, b);
            if (bound >= pair_cut) pairs.push_back(pair_of(primitives, a, b, bound));
        }
        if (b == first_b) break;
    }
    return pairs.size() > before;
}

/// Fills the plan's partners, and returns its pairs.
std::vector<Pair> find_pairs(const Basis& basis, PairPlan& plan) {
    const std::vector<Primitive>& primitives = plan.primitives.list;
    const double least_exponent = std::ranges::min(primitives, {}, &Primitive::exponent).exponent;
    const AtomCells cells(basis.atoms());
    std::vector<std::vector<Pair>> of_atom(basis.atom_count());
    parallel_for(basis.atom_count(), [&](int atom) {
        const Primitive& widest = primitives[plan.primitives.first_of_atom[atom]];
        const double reach = std::sqrt(hopeless_exponent * (1 / widest.exponent + 1 / least_exponent));
        if (!plan.regions.is_near(widest.centre, reach / 2)) return;
        cells.view().for_each_within(widest.centre, reach, [&](int partner, Vec3 position) {
            if (partner > atom || !plan.regions.is_own(0.5 * (widest.centre + position))) return;
            if (add_pairs(plan.primitives, atom, partner, of_atom[atom]) || partner == atom)
                plan.partners[atom].push_back(partner);
        });
        std::ranges::sort(plan.partners[atom]);
    });
    std::vector<std::size_t> first{0};
    for (const auto& some : of_atom) first.push_back(first.back() + some.size());
    if (first.back() > INT_MAX)
        throw MachineError(fmt::format("{} pairs of primitives are more than can be indexed", first.back()));
    std::vector<Pair> pairs(first.back());
    parallel_for(basis.atom_count(),
                 [&](int atom) { std::ranges::copy(std::exchange(of_atom[atom], {}), &pairs[first[atom]]); });
    return pairs;
}

void sort_into_boxes(const PairPlan& plan, std::vector<Pair>& pairs) {
#pragma omp parallel for
    for (Pair& pair : pairs) {
        const Distribution product = plan.primitives.distribution(pair.a, pair.b);
        pair.box = plan.lattice.key(product.centre, plan.multipoles ? Reach(product, pair.bound).branch(leaf_edge) : 0);
    }
    __gnu_parallel::sort(pairs.begin(), pairs.end());
}

std::vector<Tile> cut_tiles(const std::vector<Pair>& pairs) {
    std::vector<Tile> tiles;
    for (int first = 0, end = 0; first < int(pairs.size()); first = end) {
        while (end < int(pairs.size()) && end - first < tile_size && pairs[end].group() == pairs[first].group()) ++end;
        tiles.push_back({{}, pairs[first].bound, 0, pairs[first].l, first, end - first, 0});
    }
    return tiles;
}

/// Of this region's tiles and atoms. Without multipoles, every rank has the one leaf.
std::vector<BoxContent> empty_leaves(std::span<const Atom> atoms, const PairPlan& plan,
                                     const std::vector<Pair>& pairs) {
    if (!plan.multipoles) return {{}};
    std::set<BoxKey> keys;
    for (const Tile& tile : plan.tiles) keys.insert(pairs[tile.first].box);
    for (const int atom : plan.own_atoms) keys.insert(plan.lattice.key(atoms[atom].position, 0));
    std::vector<BoxContent> leaves;
    for (const BoxKey key : keys) leaves.push_back({key, {}});
    return leaves;
}

int leaf_among(std::span<const BoxContent> own, const PairPlan& plan, BoxKey key) {
    return plan.multipoles ? leaf_with(own, key) : 0;
}

/// Makes a tile's distributions, completes the tile, and returns what it adds to its leaf.
BoxContent fill_tile(Tile& tile, const std::vector<Pair>& pairs, std::span<const BoxContent> leaves, PairPlan& plan) {
    tile.box = leaf_among(leaves, plan, pairs[tile.first].box);
    BoxContent content;
    Vec3 origin;
    for (int i = tile.first; i < tile.first + tile.count; ++i) {
        Distribution& pair = plan.distributions[i] = plan.primitives.distribution(pairs[i].a, pairs[i].b);
        pair.box = tile.box;
        origin = origin + (1.0 / tile.count) * pair.centre;
        tile.steepest = std::max(tile.steepest, float(1 / pair.inverse_exponent));
        content.include({{}, Reach(pair, pairs[i].bound), std::pow(pairs[i].bound, 2)});
    }
    for (int axis = 0; axis < 3; ++axis) tile.origin[axis] = float(origin[axis]);
    return content;
}

/// Two atoms are near within their widest distributions' extents, or two cells, and one cell more.
double near_share_of_atoms(const Basis& basis, const Primitives& primitives, const Communicator& holders) {
    std::vector<double> squared_extents;
    for (int atom = 0; atom < basis.atom_count(); ++atom) {
        const double exponent = primitives.list[primitives.first_of_atom[atom]].exponent;
        squared_extents.push_back(Reach({{}, 1 / (2 * exponent), 0, 0, 0, 0}, 1).usual_squared_extent);
    }
    const auto distance = [](double squared) { return std::max(std::sqrt(squared), 2 * leaf_edge) + leaf_edge; };
    const double farthest = distance(2 * std::ranges::max(squared_extents));
    const AtomCells cells(basis.atoms());
    double near = 0;
    for (int atom = holders.rank(); atom < basis.atom_count(); atom += holders.size()) {
        const Vec3 here = basis.atom(atom).position;
        cells.view().for_each_within(here, farthest, [&](int other, Vec3 there) {
            if (norm(there - here) < distance(squared_extents[atom] + squared_extents[other])) ++near;
        });
    }
    return holders.total(near) / std::pow(basis.atom_count(), 2);
}

/// Small cells cost the J engine up to half of its speed. And the expansions of a cell, however little it holds, cost
/// what a direct sum spends on 2e7 (CPU) to 6e7 (H100) pairs of pairs.
bool multipoles_pay(const Basis& basis, const Primitives& primitives, Index pairs, const Communicator& holders) {
    constexpr double pairs_of_pairs_per_cell = 3e7;
    const Lattice lattice = Lattice::around(basis.atoms(), leaf_edge);
    std::set<BoxKey> cells;
    for (const Atom& atom : basis.atoms()) cells.insert(lattice.key(atom.position, 0));
    return std::pow(pairs, 2) > pairs_of_pairs_per_cell * double(cells.size()) &&
           near_share_of_atoms(basis, primitives, holders) < 0.5;
}

std::vector<double> estimate_costs(const std::vector<Tile>& tiles) {
    std::array<std::vector<float>, pair_classes> bounds;
    for (const Tile& tile : tiles) bounds[tile.l].push_back(tile.bound);
    for (auto& of_class : bounds) std::ranges::sort(of_class);
    std::vector<double> costs;
    for (const Tile& tile : tiles) {
        double cost = 0;
        for (int l = 0; l < pair_classes; ++l) {
            const auto walked = bounds[l].end() - std::ranges::lower_bound(bounds[l], float(typical_cut / tile.bound));
            cost += interaction_flops(tile.l, l) * double(walked);
        }
        costs.push_back(cost + interaction_flops(tile.l, 0));  // and its one-electron integrals
    }
    return costs;
}

/// Completes a plan that has its tiles. `own` are the leaves of its region, with what they hold besides.
void fill(const std::vector<Pair>& pairs, std::vector<BoxContent> own, const Communicator& holders, PairPlan& plan) {
    std::vector<Tile>& tiles = plan.tiles;
    std::vector<BoxContent> contents(tiles.size());
    plan.distributions.resize(pairs.size());
#pragma omp parallel for
    for (std::size_t t = 0; t < tiles.size(); ++t) contents[t] = fill_tile(tiles[t], pairs, own, plan);
    for (std::size_t t = 0; t < tiles.size(); ++t) own[tiles[t].box].include(contents[t]);
    plan.leaves = joined_leaves(own, holders);
    for (const BoxContent& leaf : own) plan.own_leaves.push_back(leaf_with(plan.leaves, leaf.key));
    plan.largest_bound = float(holders.largest(tiles.empty() ? 0 : std::ranges::max(tiles, {}, &Tile::bound).bound));
    plan.costs = estimate_costs(tiles);
}

void arrange(std::vector<Pair> pairs, std::span<const Atom> atoms, const Communicator& holders, PairPlan& plan) {
    plan.own_atoms = plan.regions.own_among(positions_of(atoms));
    plan.lattice = Lattice::around(atoms, plan.multipoles ? leaf_edge : direct_edge);
    sort_into_boxes(plan, pairs);
    plan.tiles = cut_tiles(pairs);
    std::vector<BoxContent> own = empty_leaves(atoms, plan, pairs);
    for (const int atom : plan.own_atoms) {
        own[leaf_among(own, plan, plan.lattice.key(atoms[atom].position, 0))].squared_strength +=
            std::pow(atoms[atom].element, 2);
    }
    fill(pairs, std::move(own), holders, plan);
}

}  // namespace

// An atom's pairs go with the primitives that it overlaps, and the kets that they walk with those a few leaves away.
Regions regions_of_pairs(const Basis& basis, const Primitives& primitives, const Communicator& holders,
                         double portion) {
    if (holders.size() == 1) return {};
    constexpr double overlapping = 8, near = 3 * leaf_edge;  // bohr
    const auto size_of = [&](int atom) {
        double size = 0;
        for (int a = primitives.first_of_atom[atom]; a < primitives.first_of_atom[atom + 1]; ++a)
            size += 1 + primitives.envelopes[a].l;
        return size;
    };
    const AtomCells cells(basis.atoms());
    std::vector<double> costs(basis.atom_count());
    parallel_for(basis.atom_count(), [&](int atom) {
        if (atom % holders.size() != holders.rank()) return;
        const Vec3 here = basis.atom(atom).position;
        double partners = 0, kets = 0;
        cells.view().for_each_within(here, near, [&](int other, Vec3 there) {
            kets += size_of(other);
            if (norm(there - here) < overlapping) partners += size_of(other);
        });
        costs[atom] = size_of(atom) * partners * kets;
    });
    return Regions::cut(holders, positions_of(basis.atoms()), std::move(costs), portion);
}

PairPlan::PairPlan(const Basis& basis, CoulombChoice choice, const Communicator& holders, double portion)
    : primitives(basis), regions(regions_of_pairs(basis, primitives, holders, portion)), partners(basis.atom_count()) {
    std::vector<Pair> pairs = find_pairs(basis, *this);
    total_pairs = Index(holders.total(double(pairs.size())));
    multipoles = choice == CoulombChoice::automatic ? multipoles_pay(basis, primitives, total_pairs, holders)
                                                    : choice == CoulombChoice::fmm;
    arrange(std::move(pairs), basis.atoms(), holders, *this);
}

PairPlan::PairPlan(Primitives singles, std::span<const Atom> atoms) : primitives(std::move(singles)) {
    const int unit = int(primitives.list.size()) - 1;
    std::vector<Pair> pairs;
    for (int a = 0; a < unit; ++a) pairs.push_back(pair_of(primitives, a, unit, primitives.schwarz_bound(a, unit)));
    total_pairs = unit;
    arrange(std::move(pairs), atoms, SingleRank(), *this);
}

PairPlan::PairPlan(const PairPlan& singles, const PairPlan& pairs, const Communicator& holders)
    : primitives(singles.primitives),
      regions(pairs.regions),
      multipoles(true),
      lattice(pairs.lattice),
      own_atoms(pairs.own_atoms),
      total_pairs(singles.total_pairs) {
    const int unit = int(primitives.list.size()) - 1;
    std::vector<Pair> own;
    for (const int atom : own_atoms) {
        for (int a = primitives.first_of_atom[atom]; a < primitives.first_of_atom[atom + 1]; ++a) {
            own.push_back(pair_of(primitives, a, unit, primitives.schwarz_bound(a, unit)));
            own.back().box = lattice.key(primitives.list[a].centre, 0);
        }
    }
    std::ranges::sort(own, std::less{});
    tiles = cut_tiles(own);
    std::vector<BoxContent> empty;
    for (const int leaf : pairs.own_leaves) empty.push_back({pairs.leaves[leaf].key, {}});
    fill(own, std::move(empty), holders, *this);
    for (std::size_t leaf = 0; leaf < leaves.size(); ++leaf) leaves[leaf].include(pairs.leaves[leaf]);
}

int PairPlan::leaf_of(const Atom& atom) const {
    const int leaf = leaf_among(leaves, *this, lattice.key(atom.position, 0));
    return int(std::ranges::lower_bound(own_leaves, leaf) - own_leaves.begin());
}

}  // namespace hayate
