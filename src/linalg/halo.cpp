#include "linalg/halo.hpp"

#include <numeric>

#include "linalg/steps.hpp"

namespace hayate {
namespace {

/// Cuts an array into a message for each rank. `first` has where each begins, in units of `length`, and the end.
template <class T>
Messages cut_up(T* values, std::span<const int> first, Index length) {
    Messages messages;
    for (std::size_t rank = 0; rank + 1 < first.size(); ++rank)
        messages.push_back(
            std::as_writable_bytes(std::span(values + first[rank] * length, (first[rank + 1] - first[rank]) * length)));
    return messages;
}

/// The blocks of one kind that this rank asks of each other, and those that each asks of it.
class Requests {
public:
    /// `first` has where each owner's begin among the places, and the end.
    Requests(const MatrixDistribution& distribution, BlockPlace* places, std::span<const int> first)
        : distribution_(distribution), first_(first), first_asked_(first.size()) {
        std::vector<int> counts(first.size()), one_each(first.size());
        std::adjacent_difference(first.begin(), first.end(), counts.begin());
        std::iota(one_each.begin(), one_each.end(), 0);
        distribution.ranks.exchange(cut_up(&counts[1], one_each, 1), cut_up(&first_asked_[1], one_each, 1));
        std::partial_sum(first_asked_.begin(), first_asked_.end(), first_asked_.begin());
        asked_ = {distribution.backend, std::size_t(first_asked_.back())};
        distribution.reduction.exchange(distribution.backend, cut_up(places, first, 1),
                                        cut_up(asked_.data(), first_asked_, 1));
    }

    template <class Number>
    void answer(const BlockView& own, const Number* stored, Buffer<Number>& received) const {
        using Piece = step::PackBlocks::Piece;
        constexpr int pieces_in_block = block_elements * sizeof(Number) / sizeof(Piece);
        Buffer<Piece> packed(distribution_.backend, asked_.size() * pieces_in_block);
        distribution_.backend.for_each(Index(packed.size()),
                                       step::PackBlocks{own.blocks, pieces_in_block, asked_.data(), own.slots,
                                                        reinterpret_cast<const Piece*>(stored), packed.data()});
        distribution_.reduction.exchange(distribution_.backend, cut_up(packed.data(), first_asked_, pieces_in_block),
                                         cut_up(received.data(), first_, block_elements));
    }

private:
    const MatrixDistribution& distribution_;
    std::span<const int> first_;
    std::vector<int> first_asked_;
    Buffer<BlockPlace> asked_;
};

}  // namespace

Halo::Halo(const Blocking& blocking, const BlockView& own, const std::uint8_t* is_large, const std::uint8_t* wanted)
    : slots_(blocking.backend(), Index(own.blocks) * own.blocks) {
    Backend& backend = blocking.backend();
    const std::size_t ranks = blocking.owners().ranks;
    Buffer<std::uint32_t> keys(backend, BlockPlaces{own.blocks}.size());
    backend.for_each(Index(keys.size()),
                     step::KeyByOwner{blocking.owners(), own.symmetric, own.norms, is_large, wanted, keys.data()});
    const Buffer<int> order = backend.sort(keys, 2 * ranks + 1);
    Buffer<int> first_of_keys(backend, 2 * ranks + 1);
    backend.for_each(Index(first_of_keys.size()),
                     step::FindFirstOfKeys{keys.data(), int(keys.size()), first_of_keys.data()});
    const std::vector<int> first = first_of_keys.download();

    places_ = {backend, std::size_t(first.back())};
    doubles_ = {backend, std::size_t(first[ranks]) * block_elements};
    halves_ = {backend, places_.size() * block_elements};
    backend.for_each(first.back(),
                     step::PlaceBlocks{own.blocks, own.symmetric, order.data(), places_.data(), slots_.data()});
    const Requests large(blocking.distribution(), places_.data(), std::span(first).first(ranks + 1));
    const Requests small(blocking.distribution(), places_.data(), std::span(first).last(ranks + 1));
    large.answer(own, own.doubles, doubles_);
    large.answer(own, own.halves, halves_);
    small.answer(own, own.halves, halves_);
}

BlockView Halo::in_place_of(BlockView own) const {
    own.slots = slots_.data();
    own.exact = int(doubles_.size() / block_elements);
    own.doubles = doubles_.data();
    own.halves = halves_.data();
    return own;
}

}  // namespace hayate
