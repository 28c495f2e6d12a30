#include "linalg/factor_lines.hpp"

#include <fmt/format.h>

#include "core/errors.hpp"
#include "kernels/unroll.hpp"
#include "linalg/steps.hpp"

namespace hayate {
namespace {

int entries_of(bool symmetric, int slots) { return symmetric ? 2 * slots : slots; }

/// Then the columns of the second are the rows of the first.
bool are_transposes(SparseFactor a, SparseFactor b) {
    return &a.matrix == &b.matrix && (a.matrix.storage() == Storage::symmetric || a.transposed != b.transposed);
}

}  // namespace

FactorLines::FactorLines(SparseFactor a, SparseFactor b)
    : blocking_(a.matrix.blocking()),
      own_pages_{a.view(), b.view()},
      first_column_(are_transposes(a, b) ? 0 : blocking_.blocks()),
      lines_(first_column_ + blocking_.blocks()),
      pitch_(round_up(blocking_.blocks(), Strip::width)) {
    if (Index(lines_) * pitch_ >= UINT32_MAX)
        throw MachineError(fmt::format("{} basis functions are too many for a sparse matrix", blocking_.functions()));
    std::vector<BlockView> rows{a.view()};
    if (first_column_ > 0) rows.push_back(SparseFactor{b.matrix, !b.transposed}.view());

    const Communicator& ranks = blocking_.distribution().ranks;
    const BlockSummary &of_a = a.matrix.summary(), &of_b = b.matrix.summary();
    const bool is_one_matrix = &a.matrix == &b.matrix;
    const double reach = std::max(of_a.reach(), of_b.reach());
    std::vector<int> first_entry{0};
    std::vector<bool> is_near;
    for (int rank = 0; rank < ranks.size(); ++rank) {
        const BlockSummary::Slots in_a = of_a.slots[rank], in_b = of_b.slots[rank];
        most_blocks_ = std::max({most_blocks_, in_a.all, in_b.all});
        const int pages = pages_of(in_a.large, in_a.all) + (is_one_matrix ? 0 : pages_of(in_b.large, in_b.all)),
                  entries = entries_of(rows.front().symmetric, in_a.all) +
                            (rows.size() > 1 ? entries_of(rows.back().symmetric, in_b.all) : 0);
        is_near.push_back(rank == ranks.rank() || blocking_.owners().distance(ranks.rank(), rank) <= reach / 2);
        first_page_.push_back(first_page_.back() + (is_near.back() ? pages : 0));
        first_entry.push_back(first_entry.back() + (is_near.back() ? entries : 0));
    }
    std::vector<int> both = first_page_;
    both.insert(both.end(), first_entry.begin(), first_entry.end());
    first_of_ranks_ = Buffer(blocking_.backend(), both);
    sort(gathered(rows, is_one_matrix, first_entry, is_near));
}

Buffer<LineEntry> FactorLines::gathered(std::span<const BlockView> rows, bool is_one_matrix,
                                        const std::vector<int>& first_entry, const std::vector<bool>& is_near) const {
    const MatrixDistribution& distribution = blocking_.distribution();
    const int own = distribution.ranks.rank();
    Buffer<LineEntry> entries(distribution.backend, first_entry.back());
    step::ListEntries list{{}, 0, pitch_, lines_ * pitch_, 0, entries.data() + first_entry[own]};
    for (const BlockView& matrix : rows) {
        list.matrix = matrix;
        distribution.backend.for_each(entries_of(matrix.symmetric, matrix.slots), list);
        list.first_key += first_column_ * pitch_;
        list.first_page += is_one_matrix ? 0 : pages_of(matrix.large, matrix.slots);
        list.entries += entries_of(matrix.symmetric, matrix.slots);
    }
    if (!blocking_.is_shared()) return entries;

    Messages from = messages_in(entries.data(), first_entry), to(from.size());
    const std::span<std::byte> own_entries = std::exchange(from[own], {});
    for (int rank = 0; rank < std::ssize(to); ++rank) {
        if (is_near[rank] && rank != own) to[rank] = own_entries;
    }
    distribution.reduction.exchange(distribution.backend, to, from);
    return entries;
}

void FactorLines::sort(Buffer<LineEntry> unsorted) {
    Backend& backend = blocking_.backend();
    const int count = int(unsorted.size()), ranks = blocking_.distribution().ranks.size();
    const std::uint32_t no_key = lines_ * pitch_;
    Buffer<std::uint32_t> keys(backend, count);
    backend.for_each(count, step::KeyEntries{first_of_ranks_.data() + ranks + 1, first_of_ranks_.data(), ranks,
                                             unsorted.data(), keys.data()});
    const Buffer<int> order = backend.sort(keys, no_key + 1);
    entries_ = {backend, std::size_t(count)};
    strips_ = {backend, std::size_t(count)};
    first_ = {backend, std::size_t(lines_) + 1};
    backend.for_each(count, step::MakeStrips{keys.data(), count, order.data(), unsorted.data(), entries_.data(),
                                             strips_.data(), pitch_, no_key});
    backend.for_each(lines_ + 1, step::FindFirstOfKeys{keys.data(), count, pitch_, first_.data()});
}

}  // namespace hayate
