// A sparse matrix of 3 × 3 blocks, by rows. It takes one list of vectors to another.
#pragma once

#include <array>

#include "geometry/linear.hpp"

namespace hayate {

/// A 3 × 3 block.
struct Coupling {
    std::array<Vec3, 3> rows{};

    [[nodiscard]] static Coupling diagonal(double value) { return {{{{value, 0, 0}, {0, value, 0}, {0, 0, value}}}}; }
    /// a bᵀ
    [[nodiscard]] static Coupling outer(Vec3 a, Vec3 b) { return {{a.x * b, a.y * b, a.z * b}}; }

    [[nodiscard]] Vec3 times(Vec3 v) const { return {dot(rows[0], v), dot(rows[1], v), dot(rows[2], v)}; }
    [[nodiscard]] Vec3 transposed_times(Vec3 v) const { return v.x * rows[0] + v.y * rows[1] + v.z * rows[2]; }
    [[nodiscard]] Coupling times(const Coupling& b) const {
        return {{b.transposed_times(rows[0]), b.transposed_times(rows[1]), b.transposed_times(rows[2])}};
    }
    [[nodiscard]] Coupling transposed() const {
        return {{times(Vec3{1, 0, 0}), times(Vec3{0, 1, 0}), times(Vec3{0, 0, 1})}};
    }
    [[nodiscard]] double trace() const { return rows[0].x + rows[1].y + rows[2].z; }
    [[nodiscard]] Coupling inverse() const;

    Coupling& operator+=(const Coupling& other) {
        for (int i = 0; i < 3; ++i) rows[i] += other.rows[i];
        return *this;
    }
};

class CouplingMatrix {
public:
    struct Entry {
        int column;
        Coupling block;
    };

    /// It starts with no rows.
    explicit CouplingMatrix(int columns) : place_(columns, -1) {}

    /// To the row that is being made.
    void add(int column, const Coupling& block) {
        if (place_[column] < first_.back()) {
            place_[column] = std::ssize(entries_);
            entries_.push_back({column, block});
        } else {
            entries_[place_[column]].block += block;
        }
    }
    void end_row() { first_.push_back(std::ssize(entries_)); }

    [[nodiscard]] int rows() const { return int(first_.size()) - 1; }
    [[nodiscard]] int columns() const { return int(place_.size()); }
    /// In the order of their first mention.
    [[nodiscard]] std::span<const Entry> row(int which) const {
        return {entries_.begin() + first_[which], entries_.begin() + first_[which + 1]};
    }
    [[nodiscard]] Coupling& diagonal(int which);

    [[nodiscard]] Vec3 row_times(int which, std::span<const Vec3> vectors) const {
        Vec3 sum;
        for (const auto& [column, block] : row(which)) sum += block.times(vectors[column]);
        return sum;
    }
    [[nodiscard]] CouplingMatrix times(const CouplingMatrix& other) const;
    [[nodiscard]] CouplingMatrix transposed() const;
    void add_to(Square& matrix) const;

private:
    std::vector<Entry> entries_;
    std::vector<std::ptrdiff_t> first_{0};  ///< of each row
    std::vector<std::ptrdiff_t> place_;     ///< of each column's last entry
};

}  // namespace hayate
