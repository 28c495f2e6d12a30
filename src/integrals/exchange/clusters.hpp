// The exchange engine's matrices over the Cartesian functions. The shells follow space, and each 32 are a cluster. A
// cluster's rows keep the columns of its neighbours, which are the clusters with which it has any packed element.
#pragma once

#include "kernels/packed.hpp"

namespace hayate {

inline constexpr int cluster_size = 32;

[[nodiscard]] HAYATE_INLINE int cluster_of(int shell) { return int(unsigned(shell) / cluster_size); }

/// All rows have one length. Those that lack some cluster end in spare columns, which stand in for it. A density is 0
/// there, and what K gets there is not used.
struct CartesianIndex {
    int functions, clusters;
    int pitch;                ///< of a row
    int most_neighbours;      ///< of a cluster
    const int* cluster_at;    ///< by function
    const int* shifts;        ///< by pair of clusters: from a column of the second to its place in the first's rows
    const int* column_at;     ///< by cluster and place in its rows; negative where there is none
    const int* slots;         ///< by pair of clusters: the second's number among the first's neighbours, or negative
    const int* neighbour_at;  ///< by cluster and that number, or negative

    [[nodiscard]] HAYATE_INLINE Index size() const { return Index(functions) * pitch; }
    /// If so, no column is shifted.
    [[nodiscard]] HAYATE_INLINE bool is_square() const { return shifts == nullptr; }
    [[nodiscard]] HAYATE_INLINE int shift(int of_row, int of_column) const {
        return is_square() ? 0 : shifts[of_row * clusters + of_column];
    }
    [[nodiscard]] HAYATE_INLINE Index operator()(int row, int column) const {
        return Index(row) * pitch + shift(cluster_at[row], cluster_at[column]) + column;
    }

    struct Element {
        int row, column;
    };
    [[nodiscard]] HAYATE_INLINE Element element_at(Index place) const {
        const int row = int(place / pitch);
        return {row, column_at[Index(cluster_at[row]) * pitch + (place - Index(row) * pitch)]};
    }

    /// Of a matrix with a number for each pair of shells.
    [[nodiscard]] HAYATE_INLINE int shells_in_row() const { return most_neighbours * cluster_size; }
};

}  // namespace hayate
