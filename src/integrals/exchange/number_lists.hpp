// Lists of numbers, such as each cluster's neighbours. They are the rows of a sparse Boolean matrix.
#pragma once

#include <vector>

#include "backend/buffer.hpp"
#include "integrals/exchange/clusters.hpp"

namespace hayate {

using NumberLists = std::vector<std::vector<int>>;

[[nodiscard]] int longest_of(const NumberLists& lists);
/// For each number under `limit`, the lists that have it, ascending.
[[nodiscard]] NumberLists transposed(const NumberLists& lists, int limit);
/// For each list of `choices`, the numbers in those of `lists` that it names, ascending and each once. They are all
/// under `limit`.
[[nodiscard]] NumberLists unions(const NumberLists& choices, const NumberLists& lists, int limit);

/// The Colours of some lists of clusters. They cost a look-up, and so repeat only if that halves their number.
class Colouring {
public:
    Colouring() = default;
    Colouring(Memory& memory, const NumberLists& lists, int clusters);

    /// If not, the colours of these lists or of any longer ones do not repeat.
    [[nodiscard]] static bool may_pay(const NumberLists& lists, int clusters) {
        return 2 * longest_of(lists) < clusters;
    }

    [[nodiscard]] Colours on_host() const { return {count_, on_host_.empty() ? nullptr : on_host_.data()}; }
    [[nodiscard]] Colours view() const { return {count_, loaded_.data()}; }

private:
    int count_ = 0;
    std::vector<int> on_host_;
    Buffer<int> loaded_;
};

}  // namespace hayate
