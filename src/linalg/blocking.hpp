// Groups the basis functions into the blocks of sparse matrices, each from a compact region of space.
#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "core/vec3.hpp"
#include "linalg/block_owners.hpp"
#include "linalg/kernels/block_steps.hpp"
#include "linalg/matrix_distribution.hpp"

namespace hayate {

/// This rank's part of a symmetric set of places, in SquareOrder.
struct BlockPattern {
    Buffer<BlockPlace> all;
    Buffer<BlockPlace> lower;  ///< those on and under the diagonal
};

class Blocking {
public:
    /// A product of shared matrices takes another stage for so many blocks that a rank has of a factor.
    static constexpr int usual_stage = 2048;

    /// `centres` is by function. Every block but the last is full. The portion is that of BlockOwners.
    Blocking(const MatrixDistribution& distribution, std::span<const Vec3> centres, int blocks_in_stage = usual_stage,
             double portion = 1);

    /// The blocks of a stored matrix, whose places in space are not known.
    Blocking(const MatrixDistribution& distribution, std::vector<int> function_at);

    Blocking(const Blocking&) = delete;
    Blocking& operator=(const Blocking&) = delete;
    ~Blocking() = default;

    /// The ranks that share the matrices.
    [[nodiscard]] const MatrixDistribution& distribution() const { return distribution_; }
    [[nodiscard]] const BlockOwners& owners() const { return owners_; }
    [[nodiscard]] bool is_own(BlockPlace place) const { return owners_.of(place) == distribution_.ranks.rank(); }
    /// A rank has the rows of a vector that go with its blocks on the diagonal.
    [[nodiscard]] int owner_of_row(int row) const { return owners_.of({row, row}); }
    /// This rank's rows of blocks, ascending.
    [[nodiscard]] const std::vector<int>& own_rows() const { return own_rows_; }
    /// Of this rank's part of a vector. A rank without any rows has a block of zeros.
    [[nodiscard]] int vector_size() const { return std::max(int(own_rows_.size()), 1) * block_order; }
    /// This rank's places of up to this length, and perhaps longer ones, in both triangles and in SquareOrder. The list
    /// is valid until the next call.
    [[nodiscard]] const Buffer<BlockPlace>& own_places(double reach) const;
    [[nodiscard]] int blocks_in_stage() const { return blocks_in_stage_; }
    [[nodiscard]] bool is_shared() const { return distribution_.ranks.size() > 1; }
    [[nodiscard]] Backend& backend() const { return distribution_.backend; }
    [[nodiscard]] int functions() const { return functions_; }
    /// In a row.
    [[nodiscard]] int blocks() const { return rows() / block_order; }
    /// The functions come first, and then the last block's padding, where every matrix and vector is zero.
    [[nodiscard]] int rows() const { return int(function_at_.size()); }
    /// By row, and negative in the padding.
    [[nodiscard]] const std::vector<int>& function_at() const { return function_at_; }
    /// By basis function.
    [[nodiscard]] std::vector<int> rows_of_functions() const;
    /// Of each block's functions, in the back end's memory.
    [[nodiscard]] const Vec3* centres() const { return centres_on_backend_.data(); }
    [[nodiscard]] BlockElements elements_of(const Buffer<BlockPlace>& places) const {
        return {places.data(), on_backend_.data()};
    }

    /// Of some places and their mirror images. The list must have all that are this rank's, in any order and as often.
    [[nodiscard]] BlockPattern pattern(std::vector<BlockPlace> places) const;
    [[nodiscard]] BlockPattern whole_pattern() const { return pattern(own_places(HUGE_VAL).download()); }
    [[nodiscard]] const BlockPattern& diagonal_pattern() const { return diagonal_; }
    /// This rank's part of a vector without any pattern, to start an iteration from.
    [[nodiscard]] Buffer<double> scattered_vector() const;

private:
    Blocking(const MatrixDistribution& distribution, std::vector<int> function_at, std::span<const Vec3> centres,
             int blocks_in_stage, double portion);

    MatrixDistribution distribution_;
    int functions_, blocks_in_stage_;
    std::vector<int> function_at_;
    Buffer<int> on_backend_;
    std::vector<Vec3> centres_;
    Buffer<Vec3> centres_on_backend_;
    BlockOwners owners_;
    std::vector<int> own_rows_;
    BlockPattern diagonal_;
    mutable double reach_ = -1;  ///< of the places that have been listed
    mutable Buffer<BlockPlace> own_places_;
};

}  // namespace hayate
