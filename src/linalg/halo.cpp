#include "linalg/halo.hpp"

#include <array>
#include <numeric>

#include "linalg/steps.hpp"

namespace hayate {
namespace {

/// Each stage is an exchange, and its messages take room until they are sent. All ranks find the same number.
int stages_for(const FactorLines& factors) {
    constexpr int most_stages = 4;
    if (!factors.blocking().is_shared()) return 1;
    return std::min(1 + factors.most_blocks() / factors.blocking().blocks_in_stage(), most_stages);
}

std::vector<int> every(int step, const std::vector<int>& values) {
    std::vector<int> some;
    for (std::size_t i = 0; i < values.size(); i += step) some.push_back(values[i]);
    return some;
}

std::span<std::byte> pages_in(Buffer<Half>& pages, Index first, Index end) {
    return std::as_writable_bytes(std::span(pages.data() + first * block_elements, (end - first) * block_elements));
}

}  // namespace

Halo::Halo(const FactorLines& factors, const BlockSum& sum)
    : distribution_(factors.blocking().distribution()),
      stages_(stages_for(factors)),
      groups_{sum.large, sum.end},
      addresses_(distribution_.backend, factors.first_page().back()),
      first_own_(factors.first_page()[distribution_.ranks.rank()]) {
    distribution_.backend.for_each(factors.first_page()[distribution_.ranks.rank() + 1] - first_own_,
                                   step::AddressOwnPages{factors.own_pages(), addresses_.data() + first_own_});
    if (factors.blocking().is_shared()) {
        ask_for(arrange(factors, sum));
    } else {
        first_group_ = {0, SlotGroups::count};
    }
}

Buffer<int> Halo::arrange(const FactorLines& factors, const BlockSum& sum) {
    Backend& backend = distribution_.backend;
    const int ranks = distribution_.ranks.size(), pages = int(addresses_.size()),
              key_count = ranks * SlotGroups::count + 1;
    auto marks = Buffer<int>::zeros(backend, pages);
    backend.for_each(Index(sum.end) * step::MarkPages::slices,
                     step::MarkPages{sum.targets, sum.terms, first_own_,
                                     factors.first_page()[distribution_.ranks.rank() + 1], marks.data()});
    Buffer<std::uint32_t> keys(backend, pages);
    backend.for_each(pages, step::KeyPages{factors.first_page_on_backend(), ranks, groups_, marks.data(), keys.data()});
    Buffer<int> order = backend.sort(keys, key_count), first(backend, key_count);
    backend.for_each(key_count, step::FindFirstOfKeys{keys.data(), pages, 1, first.data()});
    divide(first.download());

    pages_ = {backend, std::size_t(first_.back()) * block_elements};
    backend.for_each(first_.back(), step::PlacePages{factors.first_page_on_backend(), ranks, pages_.data(),
                                                     order.data(), addresses_.data()});
    return order;
}

void Halo::divide(std::span<const int> first) {
    constexpr int groups = SlotGroups::count;
    const int keys = int(first.size()) - 1;
    std::array<Index, groups + 1> before{};
    for (int key = 0; key < keys; ++key) before[key % groups + 1] += first[key + 1] - first[key];
    std::partial_sum(before.begin(), before.end(), before.begin());
    for (int stage = 0; stage < stages_; ++stage)
        first_group_.push_back(count_under(before.data(), groups, before.back() * stage / stages_));
    for (int key = 0; key < keys; key += groups) {
        for (const int group : first_group_) first_.push_back(first[key + group]);
    }
    first_group_.push_back(groups);
    first_.push_back(first.back());
}

void Halo::ask_for(Buffer<int> wanted) {
    const int ranks = distribution_.ranks.size();
    std::vector<int> counts(first_.size()), first_asked(first_.size()), first_count(first_.size());
    std::adjacent_difference(first_.begin(), first_.end(), counts.begin());
    std::iota(first_count.begin(), first_count.end(), 1);
    first_count = every(stages_, first_count);
    distribution_.ranks.exchange(messages_in(counts.data(), first_count), messages_in(first_asked.data(), first_count));
    std::partial_sum(first_asked.begin(), first_asked.end(), first_asked.begin());

    std::vector<int> packing;
    for (int stage = 0; stage < stages_; ++stage) {
        std::vector<int>& first = first_packed_.emplace_back(1);
        for (int key = stage; key < ranks * stages_; key += stages_)
            first.push_back(first.back() + first_asked[key + 1] - first_asked[key]);
        packing.insert(packing.end(), first.begin(), first.end() - 1);
        for (int rank = 0; rank < ranks; ++rank) packing.push_back(first_asked[rank * stages_ + stage]);
    }
    Backend& backend = distribution_.backend;
    packing_ = Buffer(backend, packing);
    asked_ = {backend, std::size_t(first_asked.back())};
    distribution_.reduction.exchange(backend, messages_in(wanted.data(), every(stages_, first_)),
                                     messages_in(asked_.data(), every(stages_, first_asked)));
}

void Halo::fetch(int stage, const Reduction::Work& meanwhile) {
    Backend& backend = distribution_.backend;
    const int ranks = distribution_.ranks.size();
    if (ranks == 1) return;
    const std::vector<int>& first = first_packed_[stage];
    const int* const packing = packing_.data() + Index(stage) * 2 * ranks;
    Buffer<Half> packed(backend, Index(first.back()) * block_elements);
    backend.for_each(
        Index(first.back()) * step::PackPages::lanes,
        step::PackPages{addresses_.data() + first_own_, packing, packing + ranks, ranks, asked_.data(), packed.data()});
    Messages to, from;
    for (int rank = 0; rank < ranks; ++rank) {
        const int key = rank * stages_ + stage;
        to.push_back(pages_in(packed, first[rank], first[rank + 1]));
        from.push_back(pages_in(pages_, first_[key], first_[key + 1]));
    }
    distribution_.reduction.exchange(backend, to, from, meanwhile);
}

}  // namespace hayate
