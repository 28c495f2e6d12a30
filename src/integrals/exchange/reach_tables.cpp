#include "integrals/exchange/reach_tables.hpp"

#include <algorithm>

namespace hayate {
namespace {

/// By tile: the cluster of its first ket's first shell.
std::vector<int> homes_of_tiles(const ExchangePlan& plan) {
    std::vector<int> homes;
    for (std::size_t ket = 0; ket < plan.kets.size(); ket += tile_size) homes.push_back(cluster_of(plan.kets[ket].c));
    return homes;
}

/// By home: the neighbours of the clusters in which its tiles have a shell.
NumberLists reached_clusters(const ExchangePlan& plan) {
    const std::vector<int> homes = homes_of_tiles(plan);
    const TouchLists shells{plan.shells_of_tiles.first.data(), plan.shells_of_tiles.touches.data()};
    NumberLists touched(plan.neighbours.size());
    for (int tile = 0; tile < std::ssize(homes); ++tile) {
        std::vector<int>& clusters = touched[homes[tile]];
        for (const Touch& shell : shells[tile]) {
            const auto place = std::ranges::lower_bound(clusters, cluster_of(shell.number));
            if (place == clusters.end() || *place != cluster_of(shell.number))
                clusters.insert(place, cluster_of(shell.number));
        }
    }
    return unions(touched, plan.neighbours, plan.clusters());
}

/// By cluster: the chunks of a class in which a bra has its first shell there.
NumberLists chunks_of_clusters(const ExchangePlan& plan, int kind) {
    NumberLists chunks(plan.clusters());
    for (int chunk = plan.first_chunk[kind]; chunk < plan.first_chunk[kind + 1]; ++chunk) {
        for (const Bra& bra : plan.bras_of(chunk)) {
            std::vector<int>& own = chunks[cluster_of(bra.a)];
            if (own.empty() || own.back() != chunk) own.push_back(chunk);
        }
    }
    return chunks;
}

}  // namespace

ReachTables::ReachTables(Memory& memory, const ExchangePlan& plan) {
    const NumberLists reached =
        Colouring::may_pay(plan.neighbours, plan.clusters()) ? reached_clusters(plan) : plan.neighbours;
    colouring_ = Colouring(memory, reached, plan.clusters());
    view_.colours = colouring_.view();
    list_neighbours(memory, plan.neighbours);
    if (view_.is_everywhere()) {
        std::ranges::copy(plan.first_chunk, view_.first_entry);
        return;
    }
    homes_ = Buffer(memory, homes_of_tiles(plan));
    view_.homes = homes_.data();
    list_clusters(memory, reached);
    list_chunks(memory, plan, reached);
}

void ReachTables::list_clusters(Memory& memory, const NumberLists& reached) {
    const Colours colours = colouring_.on_host();
    std::vector<int> clusters(reached.size() * colours.count, -1);
    for (std::size_t home = 0; home < reached.size(); ++home) {
        for (const int cluster : reached[home]) clusters[home * colours.count + colours(cluster)] = cluster;
    }
    clusters_ = Buffer(memory, clusters);
    view_.clusters = clusters_.data();
}

void ReachTables::list_chunks(Memory& memory, const ExchangePlan& plan, const NumberLists& reached) {
    std::array<NumberLists, PairClass::count> met;
    for (int kind = 0; kind < PairClass::count; ++kind) {
        if (plan.first_chunk[kind] < plan.first_chunk[kind + 1])
            met[kind] = unions(reached, chunks_of_clusters(plan, kind), plan.first_chunk.back());
        view_.first_entry[kind + 1] = view_.first_entry[kind] + longest_of(met[kind]);
    }
    std::vector<int> chunks(reached.size() * view_.entries(), -1);
    for (int kind = 0; kind < PairClass::count; ++kind) {
        for (Index home = 0; home < std::ssize(met[kind]); ++home)
            std::ranges::copy(met[kind][home], chunks.begin() + home * view_.entries() + view_.first_entry[kind]);
    }
    chunks_ = Buffer(memory, chunks);
    view_.chunks = chunks_.data();
}

void ReachTables::list_neighbours(Memory& memory, const NumberLists& neighbours) {
    const Colours colours = colouring_.on_host();
    const int most = view_.most_neighbours = longest_of(neighbours);
    std::vector<int> neighbour_at(neighbours.size() * most, -1), slots(neighbours.size() * colours.count, -1);
    for (Index own = 0; own < std::ssize(neighbours); ++own) {
        for (int slot = 0; const int other : neighbours[own]) {
            neighbour_at[own * most + slot] = other;
            slots[own * colours.count + colours(other)] = slot++;
        }
    }
    neighbour_at_ = Buffer(memory, neighbour_at);
    slots_ = Buffer(memory, slots);
    view_.neighbour_at = neighbour_at_.data();
    view_.slots = slots_.data();
}

}  // namespace hayate
