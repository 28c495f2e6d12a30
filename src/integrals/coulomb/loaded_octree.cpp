#include "integrals/coulomb/loaded_octree.hpp"

#include "integrals/coulomb/steps.hpp"

namespace hayate {

LoadedOctree::LoadedOctree(const MatrixDistribution& holders, const Octree& tree)
    : with_sources(int(tree.shared.size())),
      first_of_level(tree.first_of_level),
      boxes(holders.backend, tree.boxes),
      near(holders.backend, tree.near),
      first_link(holders.backend, tree.first_link),
      links(holders.backend, tree.links),
      coulomb_derivatives(holders.backend, std::size_t(tree.derivatives)) {
    Backend& backend = holders.backend;
    if (holders.ranks.size() > 1) near_halo.emplace(backend, tree.near_halo);
    const int leaves = tree.given_leaves, order = int(holders.ranks.largest(tree.order));
    size = {leaves, int(holders.ranks.largest(tree.linked_levels)), order,
            holders.ranks.total(double(tree.near_pairs)) / leaves / leaves};
    if (order == 0) return;
    for (const OctreeBox& box : tree.boxes) parents.push_back(box.parent);
    const Buffer separations(backend, tree.separations);
    backend.for_each(Index(separations.size()),
                     step::DifferentiateCoulomb{separations.data(), coulomb_derivatives.data()});

    constexpr int side = max_multipole_order + 1;
    std::vector<double> triangle(side * side), inverses(side, 1);
    for (int n = 0; n < side; ++n) {
        triangle[n * side] = 1;
        for (int k = 1; k <= n; ++k)
            triangle[n * side + k] = triangle[(n - 1) * side + k - 1] + triangle[(n - 1) * side + k];
        if (n > 0) inverses[n] = inverses[n - 1] / n;
    }
    binomials = Buffer(backend, triangle);
    inverse_factorials = Buffer(backend, inverses);
}

}  // namespace hayate
