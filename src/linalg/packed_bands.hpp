// Passes a packed matrix between the ranks that hold it and rank 0, a band of rows at a time. Rank 0 sees the elements
// in the order that one rank would have alone, so any number of ranks can take up what another has left.
#pragma once

#include "linalg/packed_layout.hpp"

namespace hayate {

/// Its calls are collective. If the layout is not divided, each of the ranks has all of it.
class PackedBands {
public:
    struct Band {
        Slab<Index> own, whole;    ///< its elements on this rank, and in one rank's order
        int first_atom, end_atom;  ///< of a divided layout

        /// This rank's elements of it, from a matrix and to one.
        [[nodiscard]] std::vector<double> download(Memory& memory, const Buffer<double>& matrix) const;
        void upload(Memory& memory, std::span<const double> values, Buffer<double>& matrix) const;
    };

    /// A band has at most `band_size` elements, or else one atom's rows.
    PackedBands(const Communicator& ranks, const PackedLayout& layout, Index band_size = Index{1} << 20);

    [[nodiscard]] const PackedLayout& layout() const { return layout_; }
    [[nodiscard]] bool is_first_rank() const { return ranks_.rank() == 0; }
    [[nodiscard]] auto begin() const { return bands_.begin(); }
    [[nodiscard]] auto end() const { return bands_.end(); }

    /// From each rank's elements of a band to all of them on rank 0, and none on the others.
    template <class T>
    [[nodiscard]] std::vector<T> gather(const Band& band, std::vector<T> own) const {
        if (!layout_.is_divided()) return is_first_rank() ? std::move(own) : std::vector<T>();
        const std::vector<std::vector<T>> parts = ranks_.gather_lists_on_first(std::move(own));
        std::vector<const T*> next;
        for (const std::vector<T>& part : parts) next.push_back(part.data());
        std::vector<T> whole;
        whole.reserve(is_first_rank() ? band.whole.count : 0);
        for (const auto [rank, count] : runs_of(band)) {
            whole.insert(whole.end(), next[rank], next[rank] + count);
            next[rank] += count;
        }
        return whole;
    }

    /// The way back.
    template <class T>
    [[nodiscard]] std::vector<T> scatter(const Band& band, std::vector<T> whole) const {
        if (!layout_.is_divided()) {
            whole.resize(band.whole.count);
            ranks_.copy_from(0, whole);
            return whole;
        }
        std::vector<std::vector<T>> parts(ranks_.size());
        for (const T* next = whole.data(); const auto [rank, count] : runs_of(band)) {
            parts[rank].insert(parts[rank].end(), next, next + count);
            next += count;
        }
        return std::move(ranks_.trade(std::move(parts)).front());
    }

private:
    /// Some elements in a row that one rank holds.
    struct Run {
        int rank, count;
    };

    /// On rank 0. Every rank's own elements keep their order among these.
    [[nodiscard]] std::vector<Run> runs_of(const Band& band) const;

    const Communicator& ranks_;
    const PackedLayout& layout_;
    std::vector<Band> bands_;
};

}  // namespace hayate
