// Which elements the packed matrices of kernels/packed.hpp keep.
#pragma once

#include <functional>
#include <vector>

#include "backend/backend.hpp"
#include "chem/basis.hpp"

namespace hayate {

class PackedLayout {
public:
    /// From so many atoms on, the index has pages. They cost a look-up, and one square would take over 16 MB.
    static constexpr int paged_from = 2048;

    /// The index's tables.
    struct OnHost {
        int side = 1;
        std::vector<int> atom_of{}, key_of{}, shifts{}, page_of{};
        std::vector<Index> row_start{};

        [[nodiscard]] PackedIndex index() const;
        /// Visits, in either order and perhaps often, each two groups of functions that have any element.
        void for_each_kept_pair(std::span<const int> group_of_function,
                                const std::function<void(int, int)>& visit) const;
    };

    /// `partners` lists, for each atom, the earlier atoms with which it has a block, ascending.
    PackedLayout(Backend& backend, const Basis& basis, const std::vector<std::vector<int>>& partners);
    /// Of a vector, which is the row of one more function. `atom_of` is by function.
    PackedLayout(Backend& backend, std::vector<int> atom_of);
    /// The same layout, for matrices in another memory.
    PackedLayout(Backend& backend, const PackedLayout& other) : PackedLayout(backend, other.host_) {}

    [[nodiscard]] Backend& backend() const { return *backend_; }
    [[nodiscard]] PackedIndex index() const;
    [[nodiscard]] const OnHost& on_host() const { return host_; }
    [[nodiscard]] Index size() const { return host_.row_start.back(); }
    [[nodiscard]] int functions() const { return int(atom_of_.size()); }
    /// Whether it keeps every element.
    [[nodiscard]] bool is_whole() const { return size() == Index(functions()) * (functions() + 1) / 2; }

private:
    PackedLayout(Backend& backend, OnHost tables);

    Backend* backend_;
    OnHost host_;
    Buffer<int> atom_of_, key_of_, shifts_, page_of_;
    Buffer<Index> row_start_;
};

}  // namespace hayate
