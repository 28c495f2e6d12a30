#include "grid/grid_plan.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <ranges>

#include "core/parallel_for.hpp"
#include "grid/grid_owners.hpp"
#include "grid/live_shells.hpp"
#include "grid/partition.hpp"
#include "grid/steps.hpp"

namespace hayate {
namespace {

constexpr double core_radius = 0.5;  // bohr

/// The most points whose shares are computed at once: enough to fill a GPU, and to give each thread several atoms.
constexpr Index most_batch_points = 1 << 21;

struct Candidate {
    std::array<float, 3> position;
    int index;  ///< in its atom's grid
};

/// Halves the points across their widest axis, at a multiple of the block size, until each part is a block.
void arrange_in_blocks(std::span<Candidate> points) {
    if (points.size() <= block_points) return;
    std::array<float, 3> sum{}, squares{};
    for (const Candidate& point : points) {
        for (int axis = 0; axis < 3; ++axis) {
            sum[axis] += point.position[axis];
            squares[axis] += point.position[axis] * point.position[axis];
        }
    }
    for (int axis = 0; axis < 3; ++axis) squares[axis] -= sum[axis] * sum[axis] / float(points.size());
    const auto widest = std::ranges::max_element(squares) - squares.begin();
    const Index half = pieces(Index(points.size()), block_points) / 2 * block_points;
    std::ranges::nth_element(points, points.begin() + half, {}, [&](const Candidate& p) { return p.position[widest]; });
    arrange_in_blocks(points.first(half));
    arrange_in_blocks(points.subspan(half));
}

/// The points that have a share.
std::vector<Candidate> candidates_of(const AtomicGrid& grid, const double* shares) {
    std::vector<Candidate> points;
    points.reserve(grid.offsets.size());
    for (int i = 0; i < int(grid.offsets.size()); ++i) {
        const Vec3 at = grid.offsets[i];
        if (shares[i] > 0) points.push_back({{float(at.x), float(at.y), float(at.z)}, i});
    }
    return points;
}

/// The same in the order of their blocks.
std::vector<Candidate> arranged_points(const AtomicGrid& grid, const double* shares) {
    std::vector<Candidate> points = candidates_of(grid, shares);
    // The crowded points near the nucleus need few functions in any order, and stay in their radial shells.
    const auto in_core = [&](const Candidate& point) { return norm(grid.offsets[point.index]) < core_radius; };
    const Index core = std::ranges::partition_point(points, in_core) - points.begin();
    arrange_in_blocks(std::span(points).subspan(core - core % block_points));
    return points;
}

/// Fills the atom's lists.
std::vector<GridPlan::Block> blocks_of_atom(AtomPoints site, const AtomicGrid& grid, std::span<const Candidate> points,
                                            const double* shares, const ShellScreen& screen,
                                            GridPlan::AtomLists& lists) {
    lists.offset_of.reserve(round_up(points.size(), block_points));
    lists.weights.reserve(lists.offset_of.capacity());

    const int atom = site.atom;
    // Atoms of one element have the same inner blocks, and should not round their coordinates alike.
    const Vec3 nudge = 1e-5 * Vec3{std::sin(atom), std::sin(2.0 * atom), std::sin(3.0 * atom)};
    std::vector<GridPlan::Block> blocks;
    std::vector<Vec3> offsets;
    std::vector<int> live;
    for (std::size_t first = 0; first < points.size(); first += block_points) {
        const auto members = points.subspan(first, std::min<std::size_t>(block_points, points.size() - first));
        offsets.clear();
        Vec3 sum;
        double volume = 0;
        for (const Candidate& point : members) {
            offsets.push_back(grid.offsets[point.index]);
            sum = sum + offsets.back();
            volume += std::abs(grid.weights[point.index] * shares[point.index]);
        }
        const Vec3 middle = (1.0 / double(members.size())) * sum + nudge;
        for (Vec3& offset : offsets) offset = offset - middle;
        const auto first_shell = Index(live.size());
        const int functions = screen.find_live(lists.position + middle, offsets, volume, live);
        if (functions == 0) continue;

        blocks.push_back({middle, Index(lists.weights.size()), first_shell, atom, int(members.size()),
                          int(Index(live.size()) - first_shell), functions});
        for (std::size_t p = 0; p < block_points; ++p) {
            const bool filling = p >= members.size();
            const int i = members[filling ? 0 : p].index;
            lists.offset_of.push_back(site.first_offset + i);
            lists.weights.push_back(filling ? 0 : grid.weights[i] * shares[i]);
        }
    }
    lists.live_shells = live;  // a copy has no spare capacity
    return blocks;
}

/// Calls use(site, its points' shares) on the host's threads, while the back end computes those of the next batch of
/// sites. The last site only marks the end of the points.
template <class Use>
void for_each_sites_shares(Backend& backend, const Basis& basis, const std::vector<AtomPoints>& sites,
                           const std::vector<Vec3>& offsets, Use&& use) {
    std::vector<int> owners;
    for (const AtomPoints& site : std::span(sites).first(sites.size() - 1)) owners.push_back(site.atom);
    const Partition partition(backend, basis.atoms(), owners, offsets);
    const Buffer device_sites(backend, sites);
    const Buffer device_offsets(backend, offsets);

    const int count = int(sites.size()) - 1;
    const auto points_of = [&](int begin, int end) { return sites[end].first_point - sites[begin].first_point; };
    const Index limit = std::min(most_batch_points, Index(backend.available() / 2 / sizeof(double)));
    std::vector<int> cuts{0};
    Index largest = 0;
    for (int site = 0; site < count; ++site) {
        if (site > cuts.back() && points_of(cuts.back(), site + 1) > limit) cuts.push_back(site);
        largest = std::max(largest, points_of(cuts.back(), site + 1));
    }
    cuts.push_back(count);

    Buffer<double> device_shares(backend, largest);
    const auto start = [&](std::size_t batch) {
        backend.for_each(points_of(cuts[batch], cuts[batch + 1]),
                         step::PartitionWeights{partition.view(), device_sites.data(), count, device_offsets.data(),
                                                sites[cuts[batch]].first_point, device_shares.data()});
    };
    start(0);
    std::vector<double> shares(largest);
    for (std::size_t batch = 0; cuts[batch] < count; ++batch) {
        const int begin = cuts[batch], end = cuts[batch + 1];
        backend.transfer(shares.data(), device_shares.data(), points_of(begin, end) * sizeof(double));
        if (end < count) start(batch + 1);
        parallel_for(end - begin, [&](int i) { use(sites[begin + i], &shares[points_of(begin, begin + i)]); });
    }
}

}  // namespace

double GridPlan::Block::cost() const {
    // In a profile on an H100 the basis values took about half as long as the products, at 200 functions.
    constexpr double per_function = 200, per_point = 1000;
    const double padded = round_up(functions, function_padding);
    // The matrix is made in squares, those under the diagonal with two products, and its last row by half squares.
    const int whole = (functions - 1) / product_rows;
    const double last_rows = round_up(functions - whole * product_rows, product_rows / 2);
    const double matrix = product_rows * (double(product_rows) * whole * whole + last_rows * (2 * whole + 1));
    return padded * padded + matrix + per_function * functions + per_point;
}

GridPlan::GridPlan(const Division& division, const Communicator& ranks, const Basis& basis, const GridChoice& choice) {
    std::map<int, AtomicGrid> grids;
    std::map<int, int> first_offset;
    for (const auto& [kind, element_basis] : basis.kinds()) {
        const int element = element_basis.element;
        if (grids.contains(element)) continue;
        const AtomicGrid& grid = grids.try_emplace(element, element, choice).first->second;
        first_offset[element] = int(offsets.size());
        offsets.insert(offsets.end(), grid.offsets.begin(), grid.offsets.end());
    }
    const GridOwners owners(basis, grids, division, ranks);
    std::vector<AtomPoints> sites;
    Index points = 0;
    for (int atom = 0; atom < basis.atom_count(); ++atom) {
        const int element = basis.atom(atom).element;
        atoms.push_back({basis.atom(atom).position, {}, {}, {}});
        if (!owners.plans(atom)) continue;
        sites.push_back({atom, first_offset[element], points});
        points += Index(grids.at(element).offsets.size());
    }
    sites.push_back({0, 0, points});

    const ShellScreen screen(basis, choice.shell_cut);
    BlocksByAtom of_atom(atoms.size());
    for_each_sites_shares(division.holders.backend, basis, sites, offsets, [&](AtomPoints site, const double* shares) {
        const AtomicGrid& grid = grids.at(basis.atom(site.atom).element);
        of_atom[site.atom] =
            blocks_of_atom(site, grid, arranged_points(grid, shares), shares, screen, atoms[site.atom]);
    });
    owners.hand_over(atoms, of_atom);
    std::ranges::copy(std::views::join(of_atom), std::back_inserter(blocks));
}

GridPlan::GridPlan(const Basis& basis, std::vector<Vec3> points, double cut) : atoms(1) {
    const AtomicGrid unweighted(std::move(points));
    const std::vector<double> shares(unweighted.offsets.size(), 1);
    std::vector<Candidate> candidates = candidates_of(unweighted, shares.data());
    arrange_in_blocks(candidates);
    blocks = blocks_of_atom({}, unweighted, candidates, shares.data(), ShellScreen(basis, cut), atoms.front());
    offsets = unweighted.offsets;
}

}  // namespace hayate
