// Pulay's direct inversion in the iterative subspace: J. Comput. Chem. 3, 556 (1982).
#pragma once

#include <deque>

#include "linalg/blocking.hpp"
#include "linalg/packed_layout.hpp"
#include "scf/history.hpp"

namespace hayate {

/// DIIS needs only the errors' dot products. A sum of a long error's pieces, with random signs, keeps those to about
/// 1 / sqrt(folded_size) of the norms, if the pieces are unlike. The size is a prime, so that they are in a periodic
/// molecule too.
inline constexpr Index folded_size = 65521;

/// Does that to the errors in a pattern's lower triangle, whose blocks count row by row. Its calls are collective.
class ErrorFolding {
public:
    ErrorFolding(const Blocking& blocking, const BlockPattern& pattern);

    /// On all ranks.
    [[nodiscard]] int blocks() const { return blocks_; }
    /// Takes this rank's part of an error, and gives every rank the whole sum.
    [[nodiscard]] Buffer<double> folded(const Buffer<double>& own) const;

private:
    const MatrixDistribution& distribution_;
    int blocks_ = 0;
    Buffer<int> numbers_;   ///< of this rank's blocks
    Buffer<double> signs_;  ///< by piece
};

/// Each rank of the distribution keeps a slice of every value, and a part of every error. Of a divided matrix, its own
/// elements are both its slice and what it takes for the whole. Every call but clear() is collective.
class Diis {
public:
    /// A value or an error has a part for each spin.
    using Parts = std::vector<Buffer<double>>;

    /// The parts of a whole value, whatever kind of matrix they are.
    struct Whole : std::vector<const Buffer<double>*> {
        template <class Part>
        Whole(const std::vector<Part>& parts) {  // NOLINT(google-explicit-constructor)
            for (const Part& part : parts) push_back(&part);
        }
    };

    /// Remembers the last `depth` values, which are matrices of a layout.
    Diis(const MatrixDistribution& distribution, const PackedLayout& layout, int depth)
        : distribution_(distribution), layout_(layout), depth_(depth) {}

    /// A first value, which has no error to judge it by.
    void start_from(const Whole& guess) { guess_ = slices_of(guess); }
    void clear() {
        guess_.clear();
        entries_.clear();
    }

    /// Takes a whole value, and this rank's part of its error.
    void add(const Whole& value, Parts error);
    /// Adds the same to all values, and to all errors. Their differences, from which it extrapolates, stay.
    void shift(const Whole& value, const Parts& error);
    /// The dot products of a whole vector with the last `count` values.
    [[nodiscard]] std::vector<double> products_with(const Whole& whole, int count) const;

    /// The whole combination of the values, with weights that sum to 1, whose error is least.
    [[nodiscard]] Parts extrapolate() const;
    /// The whole combination of the last values, one for each weight.
    [[nodiscard]] Parts combine(std::vector<double> weights) const;

    /// By spin, the value that comes next, and the entries. They are complete on the first of all the job's ranks, if
    /// that holds whole errors.
    [[nodiscard]] std::vector<StoredSubspace> stored(const Communicator& ranks, const Whole& next,
                                                     const std::filesystem::path& spool_folder) const;
    /// Adds that rank's entries, and returns its next value.
    [[nodiscard]] Parts restore(const Communicator& ranks, std::span<const StoredSubspace> spins);

private:
    struct Entry {
        Parts value, error;
        std::deque<double> products;  ///< of its error with the earlier entries' and its own
    };

    [[nodiscard]] Slab<Index> slice() const {
        if (layout_.is_divided()) return {0, layout_.size()};
        return Slab<Index>::of(layout_.size(), distribution_.ranks.rank(), distribution_.ranks.size());
    }
    [[nodiscard]] Parts slices_of(const Whole& value) const;
    void push(Parts slices, Parts error);
    [[nodiscard]] std::vector<double> least_error_weights() const;
    [[nodiscard]] Parts sum_of(std::span<const Parts* const> values, std::span<const double> weights) const;

    MatrixDistribution distribution_;
    const PackedLayout& layout_;
    int depth_;
    Parts guess_;
    std::deque<Entry> entries_;
};

}  // namespace hayate
