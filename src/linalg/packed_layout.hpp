// Which elements the packed matrices of kernels/packed.hpp keep on this rank. Either every rank has all of a matrix, or
// the matrix is divided, and each block between two atoms is on one rank.
#pragma once

#include <functional>
#include <vector>

#include "chem/basis.hpp"
#include "linalg/atom_partners.hpp"
#include "linalg/matrix_distribution.hpp"

namespace hayate {

class PackedLayout {
public:
    /// From so many atoms on, the index has pages. They cost a look-up, and one square would take over 16 MB.
    static constexpr int paged_from = 2048;

    /// The index's tables.
    struct OnHost {
        int side = 1;
        std::vector<int> atom_of{}, key_of{}, shifts{};
        std::vector<PairTable::Slot> page_of{};
        std::vector<Index> row_start{};
        std::vector<int> grouped_atoms{};   ///< with pages, the atoms group by group
        std::vector<int> first_function{};  ///< by atom, and the end
        AtomPartners partners{};

        [[nodiscard]] PackedIndex index() const;
        /// For each atom, the groups that have any of its functions.
        [[nodiscard]] std::vector<std::vector<int>> groups_of_atoms(std::span<const int> group_of_function) const;
        /// Visits, in either order and perhaps often, each two groups of functions that have any element.
        void for_each_kept_pair(std::span<const int> group_of_function,
                                const std::function<void(int, int)>& visit) const;
    };

    PackedLayout(const MatrixDistribution& holders, const Basis& basis, AtomPartners partners);
    /// Of a vector, which is the row of one more function. `atom_of` is by function.
    PackedLayout(Backend& backend, std::vector<int> atom_of);
    /// Of other blocks between the same atoms, which this rank has for itself.
    PackedLayout(const PackedLayout& other, AtomPartners partners);
    /// The same layout, for matrices in another memory. It must not be divided.
    PackedLayout(Backend& backend, const PackedLayout& other)
        : PackedLayout(MatrixDistribution::alone(backend), other.host_) {}

    [[nodiscard]] Backend& backend() const { return holders_.backend; }
    /// The ranks that together have each element once.
    [[nodiscard]] const MatrixDistribution& holders() const { return holders_; }
    [[nodiscard]] bool is_divided() const { return holders_.ranks.size() > 1; }
    /// Collective. Of a number that each holder has from its elements.
    [[nodiscard]] double total(double own) const { return holders_.ranks.total(own); }

    [[nodiscard]] PackedIndex index() const;
    [[nodiscard]] const OnHost& on_host() const { return host_; }
    [[nodiscard]] Index size() const { return host_.row_start.back(); }
    /// On all holders.
    [[nodiscard]] Index total_size() const { return total_size_; }
    [[nodiscard]] int atoms() const { return int(host_.partners.size()); }
    [[nodiscard]] int functions() const { return int(atom_of_.size()); }
    /// Whether the holders keep every element.
    [[nodiscard]] bool is_whole() const { return total_size_ == Index(functions()) * (functions() + 1) / 2; }

private:
    PackedLayout(const MatrixDistribution& holders, OnHost tables);

    MatrixDistribution holders_;
    OnHost host_;
    Index total_size_;
    Buffer<int> atom_of_, key_of_, shifts_;
    Buffer<PairTable::Slot> page_of_;
    Buffer<Index> row_start_;
};

}  // namespace hayate
