#include "scf/diis.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <random>
#include <ranges>
#include <utility>

#include "backend/steps.hpp"
#include "core/lapack.hpp"
#include "linalg/steps.hpp"

namespace hayate {
namespace {

Spool<double> spooled(Backend& backend, const PackedBands& bands, const Buffer<double>& matrix,
                      const std::filesystem::path& folder) {
    auto spool = Spool<double>::in(folder);
    for (const PackedBands::Band& band : bands) spool.append(bands.gather(band, band.download(backend, matrix)));
    return spool;
}

Buffer<double> unspooled(Backend& backend, const PackedBands& bands, const Spool<double>& spool) {
    Buffer<double> matrix(backend, bands.layout().size());
    for (const PackedBands::Band& band : bands) {
        std::vector<double> whole;
        if (bands.is_first_rank()) whole = spool.read(band.whole.first, band.whole.count);
        band.upload(backend, bands.scatter(band, std::move(whole)), matrix);
    }
    return matrix;
}

}  // namespace

// The rank that has a row's diagonal block numbers the blocks of that row.
ErrorFolding::ErrorFolding(const Blocking& blocking, const BlockPattern& pattern)
    : distribution_(blocking.distribution()) {
    const Communicator& ranks = distribution_.ranks;
    const Index side = blocking.blocks();
    const std::vector<BlockPlace> own = pattern.lower.download();
    std::vector<std::vector<Index>> asked(ranks.size());
    for (const auto [row, column] : own) asked[blocking.owner_of_row(row)].push_back(row * side + column);
    asked = ranks.trade(std::move(asked));

    std::vector<Index> sorted;
    for (const std::vector<Index>& list : asked) sorted.insert(sorted.end(), list.begin(), list.end());
    std::ranges::sort(sorted);
    std::vector<double> first_of_row(side + 1);
    for (const Index place : sorted) ++first_of_row[place / side + 1];
    ranks.sum(first_of_row);
    std::partial_sum(first_of_row.begin(), first_of_row.end(), first_of_row.begin());
    blocks_ = int(first_of_row.back());
    const auto before = [&](Index place) { return count_under(sorted.data(), int(sorted.size()), place); };
    for (Index& place : std::views::join(asked))
        place = Index(first_of_row[place / side]) + before(place) - before(place / side * side);

    const std::vector<std::vector<Index>> answers = ranks.trade(std::move(asked));
    std::vector<int> numbers, next(ranks.size());
    for (const BlockPlace place : own) {
        const int rank = blocking.owner_of_row(place.row);
        numbers.push_back(int(answers[rank][next[rank]++]));
    }
    numbers_ = Buffer(distribution_.backend, numbers);

    std::vector<double> signs(pieces(Index(blocks_) * block_elements, folded_size));
    std::mt19937 random;  // NOLINT(bugprone-random-generator-seed): a checkpoint's errors need the same
    for (double& sign : signs) sign = random() % 2 == 0 ? 1 : -1;
    signs_ = Buffer(distribution_.backend, signs);
}

Buffer<double> ErrorFolding::folded(const Buffer<double>& own) const {
    Backend& backend = distribution_.backend;
    auto sum = Buffer<double>::zeros(backend, std::min(Index(blocks_) * block_elements, folded_size));
    backend.for_each(Index(own.size()),
                     step::FoldBlocks{own.data(), numbers_.data(), folded_size, signs_.data(), sum.data()});
    distribution_.reduction.sum(sum);
    return sum;
}

Diis::Parts Diis::slices_of(const Whole& value) const {
    const auto [first, count] = slice();
    Parts slices;
    for (const Buffer<double>* part : value) {
        slices.emplace_back(distribution_.backend, count);
        if (count > 0) distribution_.backend.copy(slices.back().data(), part->data() + first, count * sizeof(double));
    }
    return slices;
}

void Diis::add(const Whole& value, Parts error) {
    if (!entries_.empty()) guess_.clear();
    if (std::ssize(entries_) == depth_) {
        entries_.pop_front();
        for (Entry& entry : entries_) entry.products.pop_front();
    }
    push(slices_of(value), std::move(error));
}

void Diis::shift(const Whole& value, const Parts& error) {
    const auto add_to = [&](Parts& parts, const Parts& step) {
        for (std::size_t spin = 0; spin < parts.size(); ++spin) {
            if (parts[spin].size() > 0) distribution_.backend.add(1, step[spin], parts[spin]);
        }
    };
    const Parts slices = slices_of(value);
    add_to(guess_, slices);
    for (Entry& entry : std::exchange(entries_, {})) {
        add_to(entry.value, slices);
        add_to(entry.error, error);
        push(std::move(entry.value), std::move(entry.error));
    }
}

void Diis::push(Parts slices, Parts error) {
    entries_.push_back({std::move(slices), std::move(error), {}});
    Entry& added = entries_.back();
    std::vector<double> products;
    for (const Entry& entry : entries_) {
        double& product = products.emplace_back();
        for (std::size_t spin = 0; spin < added.error.size(); ++spin) {
            if (added.error[spin].size() > 0)
                product += distribution_.backend.dot(entry.error[spin], added.error[spin]);
        }
    }
    distribution_.ranks.sum(products);
    added.products.assign(products.begin(), products.end());
}

std::vector<double> Diis::products_with(const Whole& whole, int count) const {
    const Slab<Index> mine = slice();
    std::vector<double> products;
    for (auto entry = entries_.end() - count; entry != entries_.end(); ++entry) {
        double& product = products.emplace_back();
        for (std::size_t spin = 0; spin < whole.size() && mine.count > 0; ++spin) {
            product +=
                distribution_.backend.dot(mine.count, entry->value[spin].data(), whole[spin]->data() + mine.first);
        }
    }
    distribution_.ranks.sum(products);
    return products;
}

// Minimises cᵀBc under Σc = 1 with a Lagrange multiplier. The errors are scaled to unit length, since they span many
// decades, and the pseudo-inverse copes with errors that symmetry makes parallel.
std::vector<double> Diis::least_error_weights() const {
    const std::size_t n = entries_.size(), side = n + 1;
    std::vector<double> lengths;
    for (const Entry& entry : entries_) lengths.push_back(std::sqrt(std::max(entry.products.back(), 1e-100)));
    const double shortest = std::ranges::min(lengths);
    std::vector<double> system(side * side), right_side(side);
    for (std::size_t i = 0; i < n; ++i) {
        for (std::size_t j = 0; j <= i; ++j) {
            system[i * side + j] = system[j * side + i] = entries_[i].products[j] / (lengths[i] * lengths[j]);
        }
        system[i * side + n] = system[n * side + i] = shortest / lengths[i];
    }
    right_side[n] = 1;
    std::vector<double> weights = solve_symmetric(system, right_side, 1e-12);
    weights.pop_back();
    for (std::size_t i = 0; i < n; ++i) weights[i] /= lengths[i];
    const double sum = std::accumulate(weights.begin(), weights.end(), 0.0);
    for (double& weight : weights) weight /= sum;
    return weights;
}

Diis::Parts Diis::extrapolate() const {
    if (guess_.empty()) return combine(least_error_weights());
    // The first response to the guess overshoots, and in a large molecule sets charge sloshing. Half is enough.
    return sum_of(std::array{&guess_, &entries_.front().value}, std::array{0.5, 0.5});
}

Diis::Parts Diis::combine(std::vector<double> weights) const {
    distribution_.ranks.copy_from(0, weights);  // all slices need the very same
    std::vector<const Parts*> values;
    for (auto entry = entries_.end() - std::ssize(weights); entry != entries_.end(); ++entry) {
        values.push_back(&entry->value);
    }
    return sum_of(values, weights);
}

Diis::Parts Diis::sum_of(std::span<const Parts* const> values, std::span<const double> weights) const {
    const auto [first, count] = slice();
    Parts result;
    for (std::size_t spin = 0; spin < values.front()->size(); ++spin) {
        double* mine = result.emplace_back(Buffer<double>::zeros(distribution_.backend, layout_.size())).data() + first;
        for (std::size_t i = 0; i < values.size(); ++i) {
            distribution_.backend.for_each(count, step::Combine{weights[i], (*values[i])[spin].data(), 1, mine, mine});
        }
        if (!layout_.is_divided()) distribution_.reduction.sum(result.back());
    }
    return result;
}

// The larger an entry's offset, the less weight it gets, so three digits of each are enough at any stage.
std::vector<StoredSubspace> Diis::stored(const Communicator& ranks, const Whole& next,
                                         const std::filesystem::path& spool_folder) const {
    Backend& backend = distribution_.backend;
    const PackedBands bands(ranks, layout_);
    std::vector<StoredSubspace> spins;
    for (const Buffer<double>* part : next) spins.push_back({spooled(backend, bands, *part, spool_folder), {}});
    for (const Entry& entry : entries_) {
        Parts offset = sum_of(std::array{&entry.value}, std::array{1.0});
        for (std::size_t spin = 0; spin < spins.size(); ++spin) {
            backend.add(-1, *next[spin], offset[spin]);
            spins[spin].entries.push_back(
                {RoundedVector::of(backend, bands, offset[spin], spool_folder), entry.error[spin].download()});
        }
    }
    return spins;
}

Diis::Parts Diis::restore(const Communicator& ranks, std::span<const StoredSubspace> spins) {
    Backend& backend = distribution_.backend;
    const PackedBands bands(ranks, layout_);
    Parts next;
    for (const StoredSubspace& spin : spins) next.push_back(unspooled(backend, bands, spin.next_fock));
    for (std::size_t i = 0; i < spins.front().entries.size(); ++i) {
        Parts value, error(spins.size());
        for (std::size_t spin = 0; spin < spins.size(); ++spin) {
            const StoredSubspace::Entry& entry = spins[spin].entries[i];
            value.push_back(entry.offset.in(backend, bands));
            backend.add(1, next[spin], value.back());
            if (distribution_.ranks.rank() == 0) error[spin] = Buffer(backend, entry.error);
        }
        add(value, std::move(error));
    }
    return next;
}

}  // namespace hayate
