// The pages that a rank needs for its part of a product: its own, and a copy of each of the others' in the precisions
// of its terms.
#pragma once

#include "linalg/factor_lines.hpp"

namespace hayate {

/// Its calls are collective.
class Halo {
public:
    /// Asks the owners for what the terms of `sum` need.
    Halo(const FactorLines& factors, const BlockSum& sum);

    /// By page.
    [[nodiscard]] const Half* const* addresses() const { return addresses_.data(); }
    [[nodiscard]] int stages() const { return stages_; }
    /// The slots of the result that a stage makes are those from the next one's end to its own.
    [[nodiscard]] int end_of(int stage) const { return groups_.end_of(first_group_[stage]); }
    /// Brings what a stage needs and the earlier ones did not, beside other work.
    void fetch(int stage, const Reduction::Work& meanwhile);

private:
    /// Sorts the pages that the terms need into the halo, and returns their owners' numbers for them in that order.
    [[nodiscard]] Buffer<int> arrange(const FactorLines& factors, const BlockSum& sum);
    /// Into stages that bring about as many pages. `first` is by owner × groups + group.
    void divide(std::span<const int> first);
    void ask_for(Buffer<int> wanted);

    const MatrixDistribution& distribution_;
    int stages_;
    SlotGroups groups_;
    std::vector<int> first_group_;  ///< by stage, and the end
    Buffer<const Half*> addresses_;
    int first_own_;  ///< among those
    Buffer<Half> pages_;
    std::vector<int> first_;  ///< of those, by owner × stages + stage, and the end
    Buffer<int> asked_;       ///< the pages that others need, by rank and stage
    /// By stage and rank: where its pages begin in that stage's message, and the end.
    std::vector<std::vector<int>> first_packed_;
    Buffer<int> packing_;  ///< by stage: those without the end, and where each rank's begin among the asked
};

}  // namespace hayate
