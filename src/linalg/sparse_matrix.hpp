// Block-sparse matrices over the basis functions, wholly in a back end's memory. Every norm is Frobenius's.
//
// Ranks that share a matrix each have their own blocks, and a summary of all. Unless stated, whatever makes a matrix or
// reads its elements is collective, and gives every rank the whole result.
#pragma once

#include <functional>
#include <optional>

#include "linalg/block_summary.hpp"
#include "linalg/blocking.hpp"
#include "linalg/kernels/block_plan_steps.hpp"
#include "linalg/matrix_distribution.hpp"

namespace hayate {

/// A symmetric matrix stores only the blocks on and under the diagonal.
enum class Storage { symmetric, general };

class SparseMatrix;

/// A matrix, perhaps transposed.
struct SparseFactor {
    const SparseMatrix& matrix;
    bool transposed = false;

    [[nodiscard]] BlockView view() const;
};

struct ScaledFactor {
    double scale;
    SparseFactor factor;
};

/// a b + x + y + shift × identity, with the parts that it has.
struct SparseFormula {
    Storage storage;
    Truncation truncation;
    std::optional<ScaledFactor> a{};
    std::optional<SparseFactor> b{};
    std::optional<ScaledFactor> x{}, y{};
    double shift = 0;
    double least_norm = truncation.cut;  ///< blocks with less are dropped
    const BlockPattern* only = nullptr;  ///< the result has no blocks outside this
    ColumnPanel panel{};                 ///< nor outside this
};

/// The blocking must outlive it.
class SparseMatrix {
public:
    SparseMatrix() = default;
    SparseMatrix(const Blocking& blocking, const SparseFormula& formula);
    /// Runs a step that writes `count` elements.
    using Fill = std::function<void(Index count, BlockElements elements, double* blocks)>;
    [[nodiscard]] static SparseMatrix filled(const Blocking& blocking, Storage storage, const BlockPattern& pattern,
                                             Truncation truncation, const Fill& fill);
    [[nodiscard]] static SparseMatrix from_symmetric(const Blocking& blocking, const Matrix& dense,
                                                     Truncation truncation);

    /// Of a symmetric matrix.
    [[nodiscard]] SharedMatrix to_dense(const MatrixDistribution& distribution) const;
    /// The elements of A - Aᵀ in this rank's part of a pattern's lower triangle. All parts have the norm of that
    /// triangle.
    [[nodiscard]] Buffer<double> antisymmetric_part(const BlockPattern& pattern) const;
    /// The products A_μν A_νμ in some of this rank's places.
    [[nodiscard]] Buffer<double> times_transpose(const Buffer<BlockPlace>& own) const;

    [[nodiscard]] const Blocking& blocking() const { return *blocking_; }
    [[nodiscard]] Storage storage() const { return storage_; }
    /// Of a symmetric matrix, the blocks whose norms are over a limit.
    [[nodiscard]] BlockPattern pattern_over(double norm) const;
    /// Of the blocks at some of this rank's places.
    [[nodiscard]] std::vector<double> norms_at(std::span<const BlockPlace> own) const;
    [[nodiscard]] const BlockSummary& summary() const { return summary_; }
    /// The share of all blocks that it has.
    [[nodiscard]] double fill() const { return summary_.blocks / blocking_->blocks() / blocking_->blocks(); }

    [[nodiscard]] double norm() const { return std::sqrt(summary_.squared_norm); }
    /// By basis function.
    [[nodiscard]] std::vector<double> diagonal() const;
    [[nodiscard]] double trace() const { return summary_.trace; }

    /// Of this rank's blocks, by slot.
    [[nodiscard]] const Buffer<BlockPlace>& places() const { return places_; }
    [[nodiscard]] BlockView view() const;
    [[nodiscard]] SparseFactor t() const { return {*this, true}; }
    operator SparseFactor() const { return {*this}; }  // NOLINT(google-explicit-constructor)

private:
    SparseMatrix(const Blocking& blocking, Storage storage) : blocking_(&blocking), storage_(storage) {}
    /// Gives room to the blocks.
    void make_room(const BlockCounts& counts);
    /// Of values of which each rank has its own blocks' part.
    [[nodiscard]] Buffer<double> summed(Buffer<double> values) const;
    [[nodiscard]] Backend& backend() const { return blocking_->backend(); }
    [[nodiscard]] bool is_symmetric() const { return storage_ == Storage::symmetric; }

    const Blocking* blocking_ = nullptr;
    Storage storage_ = Storage::general;
    Buffer<BlockPlace> places_;  ///< by slot, with those that have been dropped
    Buffer<double> norms_;
    Buffer<double> doubles_;
    Buffer<Half> halves_;
    double unit_ = 1;
    BlockSummary summary_;
};

}  // namespace hayate
