#include "integrals/pair_plan.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <climits>
#include <parallel/algorithm>

#include "core/errors.hpp"
#include "core/parallel_for.hpp"
#include "kernels/interaction.hpp"

namespace hayate {
namespace {

/// Pairs with a smaller Schwarz bound are left out of every matrix. It is under the rounding error of the overlap
/// matrix's eigenvalues, and costs little, since such pairs end their walks at once.
constexpr double pair_cut = 1e-14;

/// A tile stays within a cell of this edge in bohr, so that single precision holds its coordinates to 5e-7 bohr.
constexpr double cell_edge = 24;

/// Pairs with a larger exponent get tiles of their own, since they can force a tile into double precision.
constexpr double steep_exponent = 8e3;

struct Pair {
    std::uint64_t key;  ///< the class, steepness and cell; then the bound, inverted
    int a, b;

    [[nodiscard]] std::uint32_t group() const { return std::uint32_t(key >> 32U); }
    [[nodiscard]] float bound() const { return std::bit_cast<float>(~std::uint32_t(key)); }
    auto operator<=>(const Pair&) const = default;
};

/// Equal cells that cover the atoms.
class Cells {
public:
    explicit Cells(const Basis& basis) {
        for (int axis = 0; axis < 3; ++axis) {
            double low = basis.atom(0).position[axis], high = low;
            for (int atom = 1; atom < basis.atom_count(); ++atom) {
                low = std::min(low, basis.atom(atom).position[axis]);
                high = std::max(high, basis.atom(atom).position[axis]);
            }
            const double extent = high - low + 2;
            start_[axis] = low - 1;
            per_bohr_[axis] = std::ceil(extent / cell_edge) / extent;
        }
    }

    /// 27 bits. Cells 512 apart share a number, and cut_tiles() parts them.
    [[nodiscard]] std::uint32_t of(Vec3 point) const {
        std::uint32_t cell = 0;
        for (int axis = 0; axis < 3; ++axis) {
            cell = (cell << 9U) | (std::uint64_t((point[axis] - start_[axis]) * per_bohr_[axis]) & 511U);
        }
        return cell;
    }

private:
    std::array<double, 3> start_{}, per_bohr_{};
};

Distribution distribution(const Primitives& primitives, int a, int b) {
    const Primitive &first = primitives.list[a], &second = primitives.list[b];
    const double inverse_p = 1 / (first.exponent + second.exponent);
    return {first.centre + (second.exponent * inverse_p) * (second.centre - first.centre), inverse_p, a, b,
            primitives.envelopes[a].l + primitives.envelopes[b].l};
}

/// Appends the significant pairs of two atoms, and says whether there are any.
bool add_pairs(const Primitives& primitives, const Cells& cells, int atom, int partner, std::vector<Pair>& pairs) {
    constexpr double hopeless_exponent = 50;  // exp(-50) is 2e-22
    const std::size_t before = pairs.size();
    const int first_b = primitives.first_of_atom[partner];
    for (int a = primitives.first_of_atom[atom]; a < primitives.first_of_atom[atom + 1]; ++a) {
        const double r2 = squared_norm(primitives.list[a].centre - primitives.list[first_b].centre);
        int b = first_b;
        for (; b < primitives.first_of_atom[partner + 1] && b <= a; ++b) {
            const double alpha = primitives.list[a].exponent, beta = primitives.list[b].exponent;
            if (alpha * beta * r2 > hopeless_exponent * (alpha + beta)) break;
            const double bound = primitives.schwarz_bound(a, b);
            if (bound < pair_cut) continue;
            const Distribution pair = distribution(primitives, a, b);
            const std::uint64_t group = (std::uint32_t(pair.l) << 28U) |
                                        (std::uint32_t(alpha + beta > steep_exponent) << 27U) | cells.of(pair.centre);
            pairs.push_back({(group << 32U) | ~std::bit_cast<std::uint32_t>(float(bound)), a, b});
        }
        if (b == first_b) break;
    }
    return pairs.size() > before;
}

std::vector<Tile> cut_tiles(const std::vector<Pair>& pairs, const std::vector<Distribution>& distributions) {
    std::vector<Tile> tiles;
    for (int first = 0, end = 0; first < int(pairs.size()); first = end) {
        const Vec3 anchor = distributions[first].centre;
        Vec3 sum;
        double least_inverse = distributions[first].inverse_exponent;
        for (; end < int(pairs.size()) && end - first < tile_size; ++end) {
            const Vec3 shift = distributions[end].centre - anchor;
            if (pairs[end].group() != pairs[first].group() || squared_norm(shift) > 3 * cell_edge * cell_edge) break;
            sum = sum + shift;
            least_inverse = std::min(least_inverse, distributions[end].inverse_exponent);
        }
        const Vec3 origin = anchor + (1.0 / (end - first)) * sum;
        tiles.push_back({{float(origin.x), float(origin.y), float(origin.z)},
                         pairs[first].bound(),
                         float(1 / least_inverse),
                         distributions[first].l,
                         first,
                         end - first,
                         0});
    }
    return tiles;
}

std::vector<double> estimate_costs(const std::vector<Tile>& tiles) {
    constexpr double typical_cut = 1e-8;  // on two bounds' product: the skip threshold over a typical density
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

}  // namespace

PairPlan::PairPlan(const Basis& basis) : primitives(basis), partners(basis.atom_count()) {
    const Cells cells(basis);
    std::vector<std::vector<Pair>> of_atom(basis.atom_count());
    parallel_for(basis.atom_count(), [&](int atom) {
        for (int partner = 0; partner <= atom; ++partner) {
            const bool overlaps = add_pairs(primitives, cells, atom, partner, of_atom[atom]);
            if (overlaps && partner < atom) partners[atom].push_back(partner);
        }
    });
    std::size_t count = 0;
    for (const auto& some : of_atom) count += some.size();
    if (count > INT_MAX) throw MachineError(fmt::format("{} pairs of primitives are more than can be indexed", count));
    std::vector<Pair> pairs;
    pairs.reserve(count);
    for (const auto& some : of_atom) pairs.insert(pairs.end(), some.begin(), some.end());
    __gnu_parallel::sort(pairs.begin(), pairs.end());

    distributions.resize(count);
#pragma omp parallel for
    for (std::size_t i = 0; i < count; ++i) distributions[i] = distribution(primitives, pairs[i].a, pairs[i].b);
    tiles = cut_tiles(pairs, distributions);
    costs = estimate_costs(tiles);
}

}  // namespace hayate
