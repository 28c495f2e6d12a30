#include "linalg/stored_blocks.hpp"

#include <algorithm>
#include <array>
#include <ranges>
#include <set>

#include "linalg/steps.hpp"

namespace hayate {
namespace {

/// The most blocks that a rank sends, receives or converts at a time.
constexpr std::size_t blocks_at_once = 256;

struct TravellingBlock {
    BlockPlace place;
    std::array<float, block_elements> values;
};
using Parcel = std::vector<TravellingBlock>;
/// Sends some of this rank's blocks away, and returns those that come from each rank.
using Post = std::function<std::vector<Parcel>(Parcel)>;

StoredBlocks passed_on(const Communicator& ranks, const StoredBlocks& stored, const Post& post,
                       const std::filesystem::path& spool_folder = {}) {
    if (stored.is_repeated || ranks.size() == 1) return stored;
    StoredBlocks arrived{stored.function_at, {}, Spool<float>::in(spool_folder)};
    const std::size_t own = stored.places.size(), most = std::size_t(ranks.largest(double(own)));
    const std::size_t at_once = pieces(blocks_at_once, ranks.size());
    for (std::size_t first = 0; first < most; first += at_once) {
        Parcel parcel;
        for (std::size_t slot = first; slot < std::min(first + at_once, own); ++slot) {
            parcel.push_back({stored.places[slot], {}});
            std::ranges::copy(stored.values.read(slot * block_elements, block_elements), parcel.back().values.begin());
        }
        const std::vector<Parcel> parcels = post(std::move(parcel));
        std::vector<float> values;
        for (const TravellingBlock& block : std::views::join(parcels)) {
            arrived.places.push_back(block.place);
            values.insert(values.end(), block.values.begin(), block.values.end());
        }
        values.shrink_to_fit();
        arrived.values.append(std::move(values));
    }
    return arrived;
}

Post to_ranks(const Communicator& ranks, std::function<std::set<int>(BlockPlace)> ranks_for) {
    return [&ranks, ranks_for = std::move(ranks_for)](const Parcel& parcel) {
        std::vector<Parcel> to(ranks.size());
        for (const TravellingBlock& block : parcel) {
            for (const int rank : ranks_for(block.place)) to[rank].push_back(block);
        }
        return ranks.trade(std::move(to));
    };
}

/// Where the elements of the stored blocks lie in a blocking, whose order of the functions may be another.
class Reordering {
public:
    Reordering(const Blocking& blocking, const std::vector<int>& stored_function_at)
        : blocking_(blocking), row_of_(blocking.rows_of_functions()), blocks_of_(blocking.blocks()) {
        for (int row = 0; row < blocking.functions(); ++row)
            blocks_of_[row / block_order].insert(row_of_[stored_function_at[row]] / block_order);
    }

    [[nodiscard]] std::set<int> owners_of(BlockPlace stored) const {
        std::set<int> owners;
        for (const BlockPlace place : places_of(stored)) owners.insert(blocking_.owners().of(place));
        return owners;
    }

    /// This rank must have the stored blocks that hold any element of its own.
    [[nodiscard]] SparseMatrix matrix_of(const StoredBlocks& stored, Truncation truncation) const {
        std::vector<BlockPlace> places;
        for (const BlockPlace place : stored.places) std::ranges::copy(places_of(place), std::back_inserter(places));
        Backend& backend = blocking_.backend();
        const Buffer others(backend, stored.places);
        const Buffer function_at(backend, stored.function_at), row_of(backend, row_of_);
        const auto fill = [&](Index count, BlockElements elements, double* blocks) {
            if (count == 0) return;
            backend.zero(blocks, sizeof(double) * count);
            for (std::size_t first = 0; first < others.size(); first += blocks_at_once) {
                const std::size_t size = std::min(blocks_at_once, others.size() - first) * block_elements;
                const Buffer values(backend, stored.values.read(first * block_elements, size));
                backend.for_each(Index(size), step::BlocksFromOtherOrder{{others.data() + first, function_at.data()},
                                                                         values.data(),
                                                                         row_of.data(),
                                                                         elements.places,
                                                                         int(count / block_elements),
                                                                         blocks});
            }
        };
        return SparseMatrix::filled(blocking_, Storage::symmetric, blocking_.pattern(std::move(places)), truncation,
                                    fill);
    }

private:
    [[nodiscard]] std::vector<BlockPlace> places_of(BlockPlace stored) const {
        std::vector<BlockPlace> places;
        for (const int row : blocks_of_[stored.row]) {
            for (const int column : blocks_of_[stored.column]) places.push_back({row, column});
        }
        return places;
    }

    const Blocking& blocking_;
    std::vector<int> row_of_;               ///< by function
    std::vector<std::set<int>> blocks_of_;  ///< by stored row of blocks, the rows that have its functions
};

}  // namespace

StoredBlocks to_stored(const SparseMatrix& symmetric) {
    const Blocking& blocking = symmetric.blocking();
    Backend& backend = blocking.backend();
    const Buffer<BlockPlace> places = symmetric.pattern_over(0).lower;
    StoredBlocks stored{blocking.function_at(), places.download(), {}, !blocking.is_shared()};
    std::vector<double> piece;
    for (std::size_t first = 0; first < places.size(); first += blocks_at_once) {
        BlockElements elements = blocking.elements_of(places);
        elements.places += first;
        piece.resize(std::min(blocks_at_once, places.size() - first) * block_elements);
        Buffer<double> blocks(backend, piece.size());
        backend.for_each(Index(blocks.size()), step::ReadBlocks{elements, symmetric.view(), blocks.data()});
        backend.transfer(piece.data(), blocks.data(), sizeof(double) * piece.size());
        stored.values.append({piece.begin(), piece.end()});
    }
    return stored;
}

StoredBlocks on_first_rank(const Communicator& ranks, const StoredBlocks& stored,
                           const std::filesystem::path& spool_folder) {
    return passed_on(ranks, stored, to_ranks(ranks, [](BlockPlace) { return std::set{0}; }), spool_folder);
}

StoredBlocks on_every_rank(const Communicator& ranks, const StoredBlocks& stored) {
    StoredBlocks whole = passed_on(ranks, stored, [&](const Parcel& parcel) { return ranks.gather_lists(parcel); });
    whole.is_repeated = true;
    return whole;
}

SparseMatrix from_stored(const Communicator& ranks, const Blocking& blocking, const StoredBlocks& stored,
                         Truncation truncation) {
    const Reordering reordering(blocking, stored.function_at);
    const Post post = to_ranks(ranks, [&](BlockPlace place) { return reordering.owners_of(place); });
    return reordering.matrix_of(blocking.is_shared() ? passed_on(ranks, stored, post) : on_every_rank(ranks, stored),
                                truncation);
}

}  // namespace hayate
