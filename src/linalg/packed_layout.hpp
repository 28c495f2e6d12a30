// Which elements the packed matrices of kernels/packed.hpp keep.
#pragma once

#include <vector>

#include "backend/backend.hpp"
#include "chem/basis.hpp"

namespace hayate {

class PackedLayout {
public:
    /// A copy of the index's tables.
    struct OnHost {
        int atoms;
        std::vector<int> atom_of, column_shift;
        std::vector<Index> row_start;

        [[nodiscard]] PackedIndex index() const {
            return {int(atom_of.size()), atoms, atom_of.data(), row_start.data(), column_shift.data()};
        }
        /// Each atom with itself, and with its earlier partners.
        template <class Visit>
        void for_each_kept_pair(const Visit& visit) const {
            for (int atom = 0; atom < atoms; ++atom) {
                for (int partner = 0; partner <= atom; ++partner) {
                    if (column_shift[Index(atom) * atoms + partner] != PackedIndex::absent) visit(atom, partner);
                }
            }
        }
    };

    /// `partners` lists, for each atom, the earlier atoms that it overlaps, ascending.
    PackedLayout(Backend& backend, const Basis& basis, const std::vector<std::vector<int>>& partners);
    /// Of a vector, which is the row of one more function. `atom_of` is by function.
    PackedLayout(Backend& backend, std::vector<int> atom_of, int atoms);
    /// The same layout, for matrices in another memory.
    PackedLayout(Backend& backend, const PackedLayout& other);

    [[nodiscard]] Backend& backend() const { return *backend_; }
    [[nodiscard]] PackedIndex index() const;
    [[nodiscard]] OnHost on_host() const {
        return {atoms_, atom_of_.download(), column_shift_.download(), row_start_.download()};
    }
    [[nodiscard]] std::vector<Index> row_starts() const { return row_start_.download(); }
    [[nodiscard]] Index size() const { return size_; }
    [[nodiscard]] int functions() const { return int(atom_of_.size()); }

private:
    Backend* backend_;
    int atoms_;
    Index size_ = 0;
    Buffer<int> atom_of_, column_shift_;
    Buffer<Index> row_start_;
};

}  // namespace hayate
