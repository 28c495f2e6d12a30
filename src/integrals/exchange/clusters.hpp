// The exchange engine's matrices over the Cartesian functions. A row is a bra's function, and a column a ket's. The
// shells follow space, and each 32 are a cluster. A cluster's rows keep the columns of its neighbours, which are the
// clusters with which it has any packed element.
#pragma once

#include "kernels/harmonics.hpp"
#include "kernels/packed.hpp"

namespace hayate {

inline constexpr int cluster_size = 32;

[[nodiscard]] HAYATE_INLINE int cluster_of(int shell) { return int(unsigned(shell) / cluster_size); }
[[nodiscard]] HAYATE_INLINE int in_cluster(int shell) { return int(unsigned(shell) % cluster_size); }

/// A colour for each cluster, such that no two in any one of some lists have the same. A table then finds a list's
/// clusters by their colours, whose number does not grow with the molecule.
struct Colours {
    int count;
    const int* of_cluster;  ///< null if each cluster's colour is its number

    [[nodiscard]] HAYATE_INLINE bool repeat() const { return of_cluster != nullptr; }
    [[nodiscard]] HAYATE_INLINE int operator()(int cluster) const { return repeat() ? of_cluster[cluster] : cluster; }
};

/// All rows have one length. Those that lack some cluster end in spare columns, which stand in for it. A density is 0
/// there, and what K gets there is not used.
struct CartesianIndex {
    /// From a cluster's columns to their places in a row.
    struct alignas(8) Shift {
        int cluster = -1, by = 0;
    };
    /// A cluster's shells start at different ones, so that their atomic additions do not queue.
    static constexpr int spare_columns = cluster_size + cartesian_count(max_shell_l);

    int functions;
    int columns;  ///< so many of the functions, from the first on
    int pitch;    ///< of a row
    Colours colours;
    const Shift* shifts;    ///< by the row's cluster and a neighbour's colour
    const int* cluster_at;  ///< by function
    const int* column_at;   ///< by cluster and place in its rows; negative where there is none

    [[nodiscard]] HAYATE_INLINE Index size() const { return Index(functions) * pitch; }
    /// If so, each row has all columns, and there are no tables.
    [[nodiscard]] HAYATE_INLINE bool is_full() const { return shifts == nullptr; }
    /// Where any shell's columns start in a cluster's rows. `first` is its first function.
    [[nodiscard]] HAYATE_INLINE int place_of(int cluster, int shell, int first) const {
        if (is_full()) return first;
        const Shift shift = shifts[cluster * colours.count + colours(cluster_of(shell))];
        return shift.cluster == cluster_of(shell) ? first + shift.by : pitch - spare_columns + in_cluster(shell);
    }
    /// Of an element between neighbours.
    [[nodiscard]] HAYATE_INLINE Index operator()(int row, int column) const {
        const int shift = is_full() ? 0 : shifts[cluster_at[row] * colours.count + colours(cluster_at[column])].by;
        return Index(row) * pitch + shift + column;
    }

    struct Element {
        int row, column;
    };
    [[nodiscard]] HAYATE_INLINE Element element_at(Index place) const {
        const int row = int(place / pitch), within = int(place - Index(row) * pitch);
        return {row, is_full() ? within : column_at[Index(cluster_at[row]) * pitch + within]};
    }
};

}  // namespace hayate
