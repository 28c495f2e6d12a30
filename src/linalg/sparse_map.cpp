#include "linalg/sparse_map.hpp"

#include "linalg/steps.hpp"

namespace hayate {

SparseMap::SparseMap(SparseFactor factor) : blocking_(factor.matrix.blocking()), matrix_(factor.view()) {
    if (!blocking_.is_shared()) return;
    const Communicator& ranks = blocking_.distribution().ranks;
    std::vector<int> in_wide(blocking_.blocks(), -1);
    std::vector<std::vector<int>> wanted(ranks.size());
    RunsByRank lent(ranks.size(), std::vector<Runs>(1)), borrowed = lent;
    for (const BlockPlace place : factor.matrix.places().download()) {
        for (const int row : {place.row, place.column}) {
            if (in_wide[row] >= 0) continue;
            const int owner = blocking_.owner_of_row(row);
            in_wide[row] = int(wide_size_ / block_order);
            wanted[owner].push_back(row);
            borrowed[owner].front().append(wide_size_, block_order);
            wide_size_ += block_order;
        }
    }
    const std::vector<int>& own = blocking_.own_rows();
    for (int rank = 0; const std::vector<int>& rows : ranks.trade(std::move(wanted))) {
        for (const int row : rows)
            lent[rank].front().append((std::ranges::lower_bound(own, row) - own.begin()) * block_order, block_order);
        ++rank;
    }
    in_wide_ = Buffer(blocking_.backend(), in_wide);
    halo_.emplace(blocking_.distribution(), std::move(lent), std::move(borrowed));
}

Buffer<double> SparseMap::times(const Buffer<double>& wide) const {
    auto y = Buffer<double>::zeros(blocking_.backend(), wide.size());
    blocking_.backend().for_each(Index(matrix_.slots) * (matrix_.symmetric ? 2 : 1) * block_order,
                                 step::MultiplyBlocks{matrix_, in_wide_.data(), wide.data(), y.data()});
    return y;
}

Buffer<double> SparseMap::operator()(const Buffer<double>& x) const {
    if (!halo_) return times(x);
    Backend& backend = blocking_.backend();
    auto wide = Buffer<double>::zeros(backend, wide_size_), y = Buffer<double>::zeros(backend, x.size());
    halo_->spread(x, wide);
    halo_->collect(times(wide), y);
    return y;
}

}  // namespace hayate
