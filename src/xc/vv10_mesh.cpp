#include "xc/vv10_mesh.hpp"

#include <array>
#include <map>

#include "kernels/cells.hpp"
#include "xc/steps.hpp"

namespace hayate {
namespace {

using vv10::Stencil;
using Node = std::array<Index, 3>;  ///< in spacings from the origin

constexpr int nodes_before = Stencil::side / 2 - 1, spacings_in_ramp = 5;

/// The weight of a stencil's node k, for an atom at 0 ≤ x ≤ 1 between the middle two. A ramp leads from Lagrange's
/// polynomial on all nodes but the last to that on all but the first. So it is exact for quartics, and stays smooth
/// when the atom enters the next cell.
Dual<1> weight_of(int k, Dual<1> x) {
    const auto without = [&](int left_out) {
        Dual<1> product{k == left_out ? 0.0 : 1.0};
        for (int m = 0; m < Stencil::side; ++m) {
            if (m != k && m != left_out) product = product * (x - (m - nodes_before)) / (k - m);
        }
        return product;
    };
    const Dual<1> rise = vv10::Ramp{0, 1}.at(x);
    return (1 - rise) * without(Stencil::side - 1) + rise * without(0);
}

}  // namespace

struct Vv10Mesh::Plan {
    /// Finds the stencils of this rank's atoms.
    Plan(std::span<const Vec3> positions, std::span<const int> atoms, double between_nodes) : spacing(between_nodes) {
        std::map<Node, Index> first_of_cell;
        for (const int atom : atoms) {
            const auto [x, y, z] = Cell::of(positions[atom], 1 / spacing);
            const auto [found, is_new] = first_of_cell.try_emplace({x, y, z}, std::ssize(nodes_of_stencils));
            const auto& [cell, first_node] = *found;
            if (is_new) list_nodes_around(cell);
            Stencil& stencil = stencils.emplace_back(Stencil{atom, first_node, {}});
            for (int axis = 0; axis < 3; ++axis) {
                const Dual<1> inside = Dual<1>::variable(positions[atom][axis]) / spacing - double(cell[axis]);
                for (int k = 0; k < Stencil::side; ++k) stencil.weight[axis][k] = weight_of(k, inside);
            }
        }
    }

    void list_nodes_around(const Node& cell) {
        constexpr int side = Stencil::side;
        for (int k = 0; k < Stencil::size; ++k) {
            const Node node{cell[0] + k / (side * side) - nodes_before, cell[1] + k / side % side - nodes_before,
                            cell[2] + k % side - nodes_before};
            nodes_of_stencils.push_back(touched.try_emplace(node, int(touched.size())).first->second);
        }
    }

    /// Collective. The ranks that touch the same nodes take turns to own them.
    Plan&& shared_among(const Communicator& ranks, int per_node) && {
        std::vector<Node> own;
        for (const auto& [node, number] : touched) own.push_back(node);
        std::map<Node, std::vector<int>> touchers;
        for (int rank = 0; const std::vector<Node>& of_rank : ranks.gather_lists(own)) {
            for (const Node& node : of_rank) touchers[node].push_back(rank);
            ++rank;
        }
        lent = borrowed = RunsByRank(ranks.size(), std::vector<Runs>(1));
        Index own_sites = 0;
        for (const auto& [node, of_node] : touchers) {
            const int owner = of_node[all_nodes.size() % of_node.size()];
            all_nodes.push_back(spacing * Vec3{double(node[0]), double(node[1]), double(node[2])});
            sites.push_back(owner == ranks.rank() ? per_node : 0);
            if (const auto found = touched.find(node); found != touched.end())
                borrowed[owner].front().append(Index(found->second) * per_node, per_node);
            if (owner != ranks.rank()) continue;
            for (const int rank : of_node) lent[rank].front().append(own_sites, per_node);
            own_sites += per_node;
        }
        return std::move(*this);
    }

    double spacing;
    std::vector<Stencil> stencils;
    std::vector<int> nodes_of_stencils;
    std::map<Node, int> touched;  ///< by this rank's atoms, with their numbers here
    std::vector<Vec3> all_nodes;
    std::vector<Index> sites;  ///< that each has on this rank
    RunsByRank lent, borrowed;
};

Vv10Mesh::Vv10Mesh(const MatrixDistribution& ranks, std::span<const Vec3> positions, std::span<const int> atoms,
                   const vv10::ProxyLattice& lattice, vv10::Ramp inner, vv10::Ramp outer)
    : Vv10Mesh(ranks, lattice, inner, outer,
               Plan(positions, atoms, (inner.to - inner.from) / spacings_in_ramp)
                   .shared_among(ranks.ranks, lattice.size())) {}

Vv10Mesh::Vv10Mesh(const MatrixDistribution& ranks, const vv10::ProxyLattice& lattice, vv10::Ramp inner,
                   vv10::Ramp outer, Plan plan)
    : backend_(ranks.backend),
      lattice_(lattice),
      stencils_(backend_, plan.stencils),
      nodes_of_stencils_(backend_, plan.nodes_of_stencils),
      touched_sites_(std::ssize(plan.touched) * lattice.size()),
      halo_(ranks, std::move(plan.lent), std::move(plan.borrowed)),
      level_(ranks, plan.all_nodes, plan.sites, inner, outer) {}

void Vv10Mesh::add(const Vv10Sites& proxies, Precision precision, Buffer<vv10::Potential>& potentials,
                   std::optional<GradientSums> gradient) const {
    const vv10::OnMesh mesh{lattice_.size(), proxies.data(), stencils_.data(), nodes_of_stencils_.data()};
    const Index count = level_.sites();
    auto touched = Buffer<double>::zeros(backend_, touched_sites_), owned = Buffer<double>::zeros(backend_, count);
    backend_.for_each(Index(proxies.size()), step::SpreadToNodes{mesh, touched.data()});
    halo_.collect(touched, owned);

    Vv10Sites nodes(backend_, count);
    backend_.for_each(count, step::MakeNodes{lattice_, owned.data(), nodes.data()});
    const Buffer<vv10::Potential> at_nodes = level_.potentials(nodes, precision);
    backend_.for_each(count, step::TakeValues{at_nodes.data(), owned.data()});

    touched.zero();
    halo_.spread(owned, touched);
    backend_.for_each(Index(proxies.size()), step::InterpolateNodes{mesh, touched.data(), potentials.data(),
                                                                    gradient.value_or(GradientSums{})});
}

}  // namespace hayate
