// Which bras a tile of kets meets. A term of K is at most
//
//     Q_ab Q_cd max(|D_ac|, |D_ad|, |D_bc|, |D_bd|) ≤ Q_ab max(w_a, w_b),   w_s = max Q_cd max(|D_sc|, |D_sd|),
//
// with Schwarz's bounds Q, and the last maximum over the tile. A gradient's terms have two densities, and are at most
// Q_ab w_a w_b with the root of Q_cd in w. The same bounds over whole clusters spare most weights, and most bras.
#pragma once

#include "integrals/exchange/work.hpp"

namespace hayate::step {

/// The largest element, times a factor, that any density has between two shells. An item is a ket's shell and a place
/// among its neighbours' shells.
struct FindLargestDensities {
    ShellPairsView pairs;
    int batch_size;
    const double* densities;
    double factor;
    float* largest;

    HAYATE_HD void operator()(Index i) const {
        const CartesianIndex& index = pairs.index;
        const TileReach& reach = pairs.reach;
        const int first = int(i / reach.shells_in_row()), place = int(i - Index(first) * reach.shells_in_row());
        const int cluster = reach.neighbour_at[cluster_of(first) * reach.most_neighbours + cluster_of(place)];
        const int second = cluster * cluster_size + in_cluster(place);
        largest[i] = 0;
        if (cluster < 0 || second >= pairs.shell_count) return;
        const CartesianShell &a = pairs.shells[second], &b = pairs.shells[first];
        const double* block = densities + index(a.first, b.first);
        double most = 0;
        for (int which = 0; which < batch_size; ++which, block += index.size()) {
            for (Index r = 0; r < cartesian_count(a.l); ++r) {
                for (int s = 0; s < cartesian_count(b.l); ++s)
                    most = std::fmax(most, std::fabs(block[r * index.pitch + s]));
            }
        }
        largest[i] = float(factor * most);
    }
};

/// The largest of each `cluster_size` numbers.
struct FindLargestInClusters {
    const float* by_shell;
    float* by_cluster;

    HAYATE_HD void operator()(Index i) const {
        float most = 0;
        for (int s = 0; s < cluster_size; ++s) most = std::fmax(most, by_shell[i * cluster_size + s]);
        by_cluster[i] = most;
    }
};

/// The weights of a batch's tiles. With `Width` 1 an item is a tile and a cluster's colour, and with `cluster_size`
/// a tile and a shell of that cluster. Then only the clusters whose weights are over `least` are looked at.
template <int Width>
struct WeighTiles {
    ShellPairsView pairs;
    const int* tiles;
    const float* largest;
    bool for_gradient;
    float* weights;
    const float* of_clusters = nullptr;
    float least = 0;

    HAYATE_HD void operator()(Index i) const {
        const TileReach& reach = pairs.reach;
        const unsigned pair = unsigned(i) / Width, within = unsigned(i) % Width;
        float most = 0;
        if (Width == 1 || of_clusters[pair] > least) {
            const int tile = tiles[pair / reach.colours.count], colour = int(pair % reach.colours.count);
            for (const Touch& shell : pairs.shells_of_tiles[tile]) {
                const int slot = reach.slots[cluster_of(shell.number) * reach.colours.count + colour];
                if (slot < 0) continue;
                const float density = largest[(Index(shell.number) * reach.most_neighbours + slot) * Width + within];
                most = std::fmax(most, (for_gradient ? std::sqrt(shell.bound) : shell.bound) * density);
            }
        }
        weights[i] = most;
    }
};

/// An item is a tile of the batch and an entry of its chunks.
struct BoundChunks {
    ShellPairsView pairs;
    const int* tiles;
    const float* of_clusters;
    bool for_gradient;
    float* bounds;

    HAYATE_HD void operator()(Index i) const {
        const TileReach& reach = pairs.reach;
        const int place = int(unsigned(i) / reach.entries()), tile = tiles[place];
        const int chunk = reach.chunk_at(tile, int(unsigned(i) % reach.entries()));
        const float* weights = of_clusters + Index(place) * reach.colours.count;
        float most = 0;
        if (chunk >= 0 && pairs.last_turns[chunk] >= turn_of(tile)) {
            for (const Touch& cluster : pairs.clusters_of_chunks[chunk]) {
                const int colour = reach.colour_of(tile, cluster.number);
                const float weight = colour < 0 ? 0 : weights[colour];
                most = std::fmax(most, cluster.bound * (for_gradient ? weight * weight : weight));
            }
        }
        bounds[i] = most;
    }
};

}  // namespace hayate::step
