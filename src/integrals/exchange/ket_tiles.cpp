#include "integrals/exchange/ket_tiles.hpp"

#include <algorithm>
#include <cmath>
#include <span>

#include "core/parallel_for.hpp"
#include "integrals/exchange/quartet_shape.hpp"
#include "integrals/primitives.hpp"

namespace hayate {
namespace {

/// Kets that lie this far apart, in bohr, waste about as much of a tile's work as a factor of ten between their bounds,
/// and of two between their numbers of products. Valinomycin's quartets are fewest near these.
constexpr double bohr_per_decade = 6, bohr_per_doubling = 24;

struct Likeness {
    std::array<float, 5> at;
    int bra;
};

Likeness likeness_of(const ExchangePlan& plan, int index) {
    const Bra& bra = plan.bras[index];
    const Vec3 middle = 0.5 * (plan.shells[bra.a].centre + plan.shells[bra.b].centre) - plan.shells.front().centre;
    // Few walks reach the products far under the largest.
    const auto products =
        std::ranges::count_if(std::span(plan.bra_quads).subspan(bra.first_quad + 1, bra.products),
                              [&](auto& quad) { return quad.at[ProductField::bound] > 1e-3 * bra.bound; });
    return {{float(middle.x), float(middle.y), float(middle.z), float(bohr_per_decade * std::log10(bra.bound)),
             float(bohr_per_doubling * std::log2(std::max<double>(products, 1)))},
            index};
}

/// A k-d tree, whose cuts leave every tile full but the last.
void order_by_likeness(std::span<Likeness> pairs) {
    if (pairs.size() <= tile_size) return;
    std::array<double, 5> sums{}, variances{};
    for (const Likeness& pair : pairs) {
        for (std::size_t i = 0; i < sums.size(); ++i) {
            const double offset = pair.at[i] - pairs.front().at[i];
            sums[i] += offset;
            variances[i] += offset * offset;
        }
    }
    for (std::size_t i = 0; i < sums.size(); ++i) variances[i] -= sums[i] * sums[i] / double(pairs.size());
    const auto widest = std::ranges::max_element(variances) - variances.begin();
    const std::size_t cut = pieces(pairs.size(), tile_size) / 2 * tile_size;
    std::ranges::nth_element(pairs, pairs.begin() + Index(cut), {},
                             [&](const Likeness& pair) { return std::pair(pair.at[widest], pair.bra); });
    constexpr std::size_t worth_a_task = 10'000;
#pragma omp task if (cut > worth_a_task)
    order_by_likeness(pairs.first(cut));
    order_by_likeness(pairs.subspan(cut));
}

/// A lane's part of a pair: the products from `first` on, `stride` apart.
struct KetPart {
    int bra, first, stride, products;
};

/// Spare lanes share the products of the longest contractions, which would otherwise keep all lanes waiting. The
/// longest come first, so that the lanes of a CPU's vector end together.
std::vector<KetPart> spread_over_lanes(const ExchangePlan& plan, std::span<const Likeness> members) {
    const auto lanes_for = [&](int layers) {
        int lanes = 0;
        for (const Likeness& pair : members) lanes += pieces(plan.bras[pair.bra].products, layers);
        return lanes;
    };
    int layers = members.size() == tile_size ? INT_MAX / 2 : 1;
    while (lanes_for(layers) > tile_size) ++layers;
    std::vector<KetPart> parts;
    for (const Likeness& pair : members) {
        const int products = plan.bras[pair.bra].products, lanes = pieces(products, layers);
        for (int first = 0; first < lanes; ++first)
            parts.push_back({pair.bra, first, lanes, pieces(products - first, lanes)});
    }
    std::ranges::stable_sort(parts, std::greater{}, &KetPart::products);
    return parts;
}

void fill_ket_tile(ExchangePlan& plan, int index, std::span<const KetPart> parts) {
    const KetTile& tile = plan.tiles[index];
    double* layers = &plan.ket_layers[Index(tile.first_layer) * KetTile::layer_size];
    float* shares = &plan.layer_shares[tile.first_layer];
    for (int lane = 0; lane < tile_size; ++lane) {
        const bool used = lane < tile.count;
        const KetPart& part = parts[used ? lane : 0];
        Bra& bra = plan.bras[part.bra];
        bra.turn = turn_of(index);
        plan.kets[Index(index) * tile_size + lane] = {bra.a, bra.b, used ? bra.bound : 0};
        for (int layer = 0; layer <= tile.products; ++layer) {
            const int place = layer == 0 ? 0 : 1 + part.first + (std::min(layer, part.products) - 1) * part.stride;
            Quad<double> quad = plan.bra_quads[bra.first_quad + place];
            if (layer > (used ? part.products : 0)) quad.at[ProductField::charge] = quad.at[ProductField::bound] = 0;
            for (int i = 0; i < 3; ++i) layers[layer * KetTile::layer_size + i * tile_size + lane] = quad.at[i];
            shares[layer] = std::max(shares[layer], float(quad.at[ProductField::bound] / bra.bound));
        }
    }
}

std::vector<double> costs_of_ket_tiles(const ExchangePlan& plan) {
    std::vector<float> tile_bounds;
    std::array<std::vector<float>, PairClass::count> bounds;
    for (std::size_t t = 0; t < plan.tiles.size(); ++t) {
        const auto kets = std::span(plan.kets).subspan(t * tile_size, tile_size);
        tile_bounds.push_back(std::ranges::max(kets, {}, &Ket::bound).bound);
        bounds[plan.tiles[t].kind].push_back(tile_bounds.back());
    }
    for (auto& of_class : bounds) std::ranges::sort(of_class);
    std::vector<double> costs;
    for (std::size_t t = 0; t < plan.tiles.size(); ++t) {
        const KetTile& tile = plan.tiles[t];
        double cost = 1;
        for (int kind = tile.kind; kind < PairClass::count; ++kind) {
            const auto met = bounds[kind].end() - std::ranges::lower_bound(bounds[kind], typical_cut / tile_bounds[t]);
            cost += quartet_flops(PairClass::numbered(kind), PairClass::numbered(tile.kind)) * double(met) *
                    (kind == tile.kind ? 0.5 : 1);
        }
        costs.push_back(cost * std::sqrt(tile.products));
    }
    return costs;
}

}  // namespace

void make_ket_tiles(ExchangePlan& plan) {
    std::vector<Likeness> pairs;
    pairs.reserve(plan.bras.size());
    std::array<std::size_t, PairClass::count + 1> first_own{};
    for (int kind = 0, tiles = 0; kind < PairClass::count; ++kind) {
        for (int i = plan.first_bra[kind]; i < plan.first_bra[kind + 1]; ++i) {
            int& turn = plan.bras[i].turn;
            if (turn == FirstTurn::own) pairs.push_back({{}, i});
            if (turn == FirstTurn::before_its_class) turn = turn_of(tiles) - 1;
        }
        first_own[kind + 1] = pairs.size();
        tiles += int(pieces(first_own[kind + 1] - first_own[kind], tile_size));
    }
#pragma omp parallel for
    for (Likeness& pair : pairs) pair = likeness_of(plan, pair.bra);
    const auto of_class = [&](int kind) {
        return std::span(pairs).subspan(first_own[kind], first_own[kind + 1] - first_own[kind]);
    };
    parallel_for(PairClass::count, [&](int kind) { order_by_likeness(of_class(kind)); });

    std::vector<std::span<const Likeness>> members;
    for (int kind = 0; kind < PairClass::count; ++kind) {
        for (auto left = of_class(kind); !left.empty(); left = left.subspan(members.back().size())) {
            members.emplace_back(left.first(std::min<std::size_t>(left.size(), tile_size)));
            plan.tiles.push_back({kind, 0, 0, 0});
        }
    }
    std::vector<std::vector<KetPart>> parts(members.size());
    parallel_for(int(parts.size()), [&](int tile) { parts[tile] = spread_over_lanes(plan, members[tile]); });
    int layers = 0;
    for (std::size_t tile = 0; tile < parts.size(); ++tile) {
        plan.tiles[tile] = {plan.tiles[tile].kind, int(parts[tile].size()), layers, parts[tile].front().products};
        layers += 1 + plan.tiles[tile].products;
    }
    plan.kets.resize(plan.tiles.size() * tile_size);
    plan.ket_layers.resize(Index(layers) * KetTile::layer_size);
    plan.layer_shares.resize(layers);
    parallel_for(int(plan.tiles.size()), [&](int tile) { fill_ket_tile(plan, tile, parts[tile]); });
    plan.costs = costs_of_ket_tiles(plan);
}

}  // namespace hayate
