#include "xc/vv10_level.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <map>
#include <ranges>

#include "chem/atom_cells.hpp"
#include "xc/steps.hpp"

namespace hayate {
namespace {

using vv10::Centre;
using vv10::Potential;

constexpr int sites_in_group = vv10::Pairs<double>::lanes;

/// Gives each of this rank's centres a stretch of the returned list, with all that are within a reach. The centres in
/// one cell of space share their stretch, so the list has about a hundred entries for a centre, whatever the reach.
std::vector<int> list_near(std::span<const Vec3> positions, std::span<const Index> sites, double reach,
                           std::span<Centre> centres) {
    const double edge = reach / 2, half_diagonal = 0.87 * edge;
    const AtomCells cells(positions, edge);
    std::vector<int> near;
    std::map<std::array<Index, 3>, std::pair<Index, Index>> stretch_of_cell;
    for (std::size_t centre = 0; centre < centres.size(); ++centre) {
        if (sites[centre] == 0) continue;
        const auto [x, y, z] = Cell::of(positions[centre], cells.per_edge);
        const auto [found, is_new] = stretch_of_cell.try_emplace({x, y, z});
        auto& [first, end] = found->second;
        if (is_new) {
            const Vec3 middle = edge * Vec3{double(x) + 0.5, double(y) + 0.5, double(z) + 0.5};
            first = std::ssize(near);
            cells.view().for_each_within(middle, reach + half_diagonal,
                                         [&](int other, Vec3) { near.push_back(other); });
            end = std::ssize(near);
            std::sort(near.begin() + first, near.end());
        }
        centres[centre].first_near = first;
        centres[centre].end_near = end;
    }
    return near;
}

}  // namespace

Vv10Level::Vv10Level(const MatrixDistribution& ranks, std::span<const Vec3> positions, std::span<const Index> sites,
                     vv10::Ramp inner, vv10::Ramp outer)
    : ranks_(ranks), inner_(inner), outer_(outer) {
    std::vector<Centre> centres;
    std::vector<Holding> own;
    for (Index centre = 0; centre < std::ssize(positions); ++centre) {
        centres.push_back({positions[centre]});
        if (sites[centre] > 0) own.push_back({centre, sites[centre]});
    }
    const std::vector<int> near = list_near(positions, sites, outer.to, centres);
    place_sites(centres, own, find_partners(centres, near, ranks.ranks.gather_lists(own)));
    centres_ = Buffer(ranks.backend, centres);
    near_ = Buffer(ranks.backend, near);
}

Vv10Level::ByRank Vv10Level::find_partners(std::span<const Centre> centres, std::span<const int> near, ByRank all) {
    std::vector<double> sites(centres.size());
    for (const Holding holding : std::views::join(all)) sites[holding.centre] = double(holding.sites);
    const std::vector<Holding> own = std::exchange(all[ranks_.ranks.rank()], {});
    std::vector<char> is_met(centres.size());
    double pairs = 0, looks = 0;
#pragma omp parallel for reduction(+ : pairs, looks)
    for (const Holding& holding : own) {
        const Centre& here = centres[holding.centre];
        looks += double(here.end_near - here.first_near);
        for (const int other : near.subspan(here.first_near, here.end_near - here.first_near)) {
            const double distance = norm(here.position - centres[other].position);
            if (distance <= inner_.from || distance >= outer_.to) continue;
            pairs += sites[holding.centre] * sites[other];
            const std::atomic_ref met(is_met[other]);
            if (met.load(std::memory_order_relaxed) == 0) met.store(1, std::memory_order_relaxed);
        }
    }
    pairs_ = pairs;
    looks_ = looks;
    for (std::vector<Holding>& of_rank : all)
        std::erase_if(of_rank, [&](Holding holding) { return is_met[holding.centre] == 0; });
    return all;
}

void Vv10Level::place_sites(std::span<Centre> centres, std::span<const Holding> own, ByRank borrowed) {
    Index count = 0;
    const auto append = [&](std::span<const Holding> holdings) {
        for (const auto [centre, sites] : holdings) {
            centres[centre].first = count;
            centres[centre].end = count += sites;
        }
        first_from_rank_.push_back(count);
    };
    append(own);
    for (const std::vector<Holding>& of_rank : borrowed) append(of_rank);

    std::vector<int> centre_of_group, lent_groups;
    for (const auto [centre, sites] : own) centre_of_group.resize(centres[centre].end / sites_in_group, int(centre));
    for (const std::vector<Holding>& lent : ranks_.ranks.trade(std::move(borrowed))) {
        for (const auto [centre, sites] : lent) {
            for (Index site = centres[centre].first; site < centres[centre].end; site += sites_in_group)
                lent_groups.push_back(int(site / sites_in_group));
        }
        first_to_rank_.push_back(std::ssize(lent_groups) * sites_in_group);
    }
    centre_of_group_ = Buffer(ranks_.backend, centre_of_group);
    lent_groups_ = Buffer(ranks_.backend, lent_groups);
}

template <class Real>
Buffer<vv10::Site<Real>> Vv10Level::with_halo(const Vv10Sites& own) const {
    Backend& backend = ranks_.backend;
    Buffer<vv10::Site<Real>> all(backend, first_from_rank_.back());
    backend.for_each(sites(), step::RoundSites<Real>{own.data(), all.data()});
    if (ranks_.ranks.size() == 1) return all;

    Buffer<vv10::Site<Real>> lent(backend, first_to_rank_.back());
    backend.for_each(first_to_rank_.back(), step::RoundSites<Real>{own.data(), lent.data(), lent_groups_.data()});
    ranks_.reduction.exchange(backend, messages_in(lent.data(), first_to_rank_),
                              messages_in(all.data(), first_from_rank_));
    return all;
}

template <class Real>
Buffer<Potential> Vv10Level::sum(const Vv10Sites& own, std::optional<GradientSums> gradient) const {
    constexpr Index ample_items = 1 << 18, most_slices = 32;
    Backend& backend = ranks_.backend;
    const Buffer<vv10::Site<Real>> all = with_halo<Real>(own);
    const Index groups = sites() / sites_in_group;
    const int slices = int(std::min(1 + ample_items / (groups + 1), most_slices));
    const vv10::Pairs<Real> pairs{all.data(), centres(), near_.data(), centre_of_group(),
                                  groups,     slices,    inner_,       outer_};
    const Index items = slices * pairs.items_in_slice();
    auto found = Buffer<Potential>::zeros(backend, sites());
    backend.for_each(items, step::SumVv10<Real>{pairs, found.data()});
    if (gradient) backend.for_each(items, step::DifferentiateVv10<Real>{pairs, *gradient});
    return found;
}

Buffer<Potential> Vv10Level::potentials(const Vv10Sites& own, Precision precision,
                                        std::optional<GradientSums> gradient) const {
    return precision == Precision::mixed ? sum<float>(own, gradient) : sum<double>(own, gradient);
}

}  // namespace hayate
