#include "linalg/sparse_packing.hpp"

#include <unordered_set>

#include "linalg/steps.hpp"

namespace hayate {
namespace {

std::vector<int> blocks_of_functions(const Blocking& blocking) {
    std::vector<int> block_of = blocking.rows_of_functions();
    for (int& row : block_of) row /= block_order;
    return block_of;
}

std::optional<PackedHalo> halo_for(const Blocking& blocking, const PackedLayout& layout) {
    if (!layout.is_divided()) return std::nullopt;
    const auto blocks_of = layout.on_host().groups_of_atoms(blocks_of_functions(blocking));
    return std::make_optional<PackedHalo>(layout, [&](int atom, int partner, std::vector<int>& ranks) {
        for (const int a : blocks_of[atom]) {
            for (const int b : blocks_of[partner]) ranks.push_back(blocking.owners().of({a, b}));
        }
    });
}

BlockPattern pattern_of(const Blocking& blocking, const PackedLayout& layout) {
    std::unordered_set<std::uint64_t> seen;
    std::vector<BlockPlace> places;
    layout.on_host().for_each_kept_pair(blocks_of_functions(blocking), [&](int row, int column) {
        if (seen.insert(SquareOrder::key_of({row, column})).second) places.push_back({row, column});
    });
    return blocking.pattern(std::move(places));
}

}  // namespace

SparsePacking::SparsePacking(const Blocking& blocking, const PackedLayout& layout)
    : blocking_(blocking),
      layout_(layout),
      halo_(halo_for(blocking, layout)),
      pattern_(pattern_of(blocking, covering())) {}

SparseMatrix SparsePacking::unpack(const OperatorMatrix& matrix, Truncation truncation) const {
    OperatorMatrix fetched = halo_ ? halo_->spread(matrix) : OperatorMatrix();
    const auto fill = [&](Index count, BlockElements elements, double* blocks) {
        blocking_.backend().for_each(
            count, step::BlocksFromPacked{elements, covering().index(), (halo_ ? fetched : matrix).data(), blocks});
        fetched = {};
    };
    return SparseMatrix::filled(blocking_, Storage::symmetric, pattern_, truncation, fill);
}

DensityMatrix SparsePacking::density(const SparseMatrix& matrix, double factor) const {
    DensityMatrix density = DensityMatrix::zeros(covering());
    blocking_.backend().for_each(Index(matrix.places().size()) * block_elements,
                                 step::BlocksToDensity{blocking_.elements_of(matrix.places()), covering().index(),
                                                       matrix.view(), factor, density.data()});
    if (halo_) return halo_->collect(density);
    blocking_.distribution().reduction.sum(density);
    return density;
}

double SparsePacking::squared_norm_outside(const SparseMatrix& matrix) const {
    Backend& backend = blocking_.backend();
    Buffer<double> norms(backend, matrix.places().size() * block_order);
    backend.for_each(Index(norms.size()), step::WeighUnpacked{blocking_.elements_of(matrix.places()),
                                                              covering().index(), matrix.view(), norms.data()});
    return blocking_.distribution().ranks.total(norms.size() > 0 ? backend.dot(norms, norms) : 0);
}

}  // namespace hayate
