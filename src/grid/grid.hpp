// A molecular grid: its plan, what each block costs, and the few tables that all blocks read in the back end's memory.
// GridShare loads a rank's blocks.
#pragma once

#include "core/share.hpp"
#include "grid/blocks.hpp"
#include "grid/grid_plan.hpp"
#include "grid/partition.hpp"

namespace hayate {

class Grid {
public:
    /// Collective. All ranks plan it together, and hold it as the division says.
    Grid(const Division& division, const Communicator& ranks, const Basis& basis, const GridChoice& choice)
        : Grid(division, basis, GridPlan(division, ranks, basis, choice)) {}
    /// The same with even shares of the work.
    Grid(Backend& backend, const Basis& basis, const GridChoice& choice, const Communicator& ranks)
        : Grid(Division::of_work(backend, Share::even(ranks.rank(), ranks.size())), ranks, basis, choice) {}
    Grid(const Division& division, const Basis& basis, GridPlan plan);

    [[nodiscard]] Backend& backend() const { return backend_; }
    [[nodiscard]] const GridPlan& plan() const { return plan_; }
    /// Whether the plan has only the blocks of this rank's region.
    [[nodiscard]] bool has_regions() const { return division_.has_regions(); }
    /// Those with a function that is live in any block of the plan, ascending.
    [[nodiscard]] std::vector<int> live_atoms() const;
    /// For the weights of the plan's points.
    [[nodiscard]] Partition partition(std::span<const Atom> atoms) const;
    /// The share that this rank starts with.
    [[nodiscard]] Share first_share() const { return division_.share; }
    /// From the most functions to the fewest.
    [[nodiscard]] std::vector<int> blocks_of(Share share) const;

    /// All ranks', without those that fill short blocks.
    [[nodiscard]] Index total_points() const { return total_points_; }
    [[nodiscard]] double mean_live_functions() const { return mean_live_functions_; }

    [[nodiscard]] const Vec3* offsets() const { return offsets_.data(); }
    [[nodiscard]] const GridShell* shells() const { return shells_.data(); }
    template <class Real>
    [[nodiscard]] const RadialTerm<Real>* terms() const {
        if constexpr (is_single<Real>) {
            return single_terms_.data();
        } else {
            return double_terms_.data();
        }
    }

private:
    void upload_shells(const Basis& basis);

    Backend& backend_;
    GridPlan plan_;
    Division division_;
    std::vector<int> atom_of_shell_;
    Index total_points_ = 0;
    double mean_live_functions_ = 0;
    Buffer<Vec3> offsets_;
    Buffer<GridShell> shells_;
    Buffer<RadialTerm<float>> single_terms_;
    Buffer<RadialTerm<double>> double_terms_;
};

}  // namespace hayate
