#include "linalg/sparse_matrix.hpp"

#include <algorithm>
#include <cmath>

#include "linalg/factor_lines.hpp"
#include "linalg/halo.hpp"
#include "linalg/sparse_algebra.hpp"
#include "linalg/steps.hpp"

namespace hayate {
namespace {

Index elements_at(const Buffer<BlockPlace>& places) { return Index(places.size()) * block_elements; }

double size_of(const std::optional<ScaledFactor>& part) { return part ? std::abs(part->scale) : 0; }
BlockView view_of(const std::optional<ScaledFactor>& part) { return part ? part->factor.view() : BlockView(); }
BlockSum::Scaled values_of(const std::optional<ScaledFactor>& part) { return {part ? part->scale : 0, view_of(part)}; }

/// The length of the longest block that a formula can have.
double reach_of(const SparseFormula& formula) {
    double reach = 0;
    for (const std::optional<ScaledFactor>& summand : {formula.x, formula.y}) {
        if (summand) reach = std::max(reach, summand->factor.matrix.summary().reach());
    }
    if (!formula.a || !formula.b || formula.a->scale == 0) return reach;
    return std::max(reach, reach_of_product(formula.a->factor.matrix.summary(), formula.b->matrix.summary(),
                                            formula.truncation.least_size() / size_of(formula.a)));
}

/// Each stage's halo travels while the last stage is multiplied.
void multiply(Backend& backend, const FactorLines& factors, BlockSum sum) {
    Halo halo(factors, sum);
    sum.pages = halo.addresses();
    halo.fetch(0, {});
    for (int stage = 0; stage < halo.stages(); ++stage) {
        sum.first = halo.end_of(stage + 1);
        sum.end = halo.end_of(stage);
        const auto evaluate = [&] { backend.evaluate(sum); };
        stage + 1 < halo.stages() ? halo.fetch(stage + 1, evaluate) : evaluate();
    }
}

}  // namespace

BlockView SparseFactor::view() const {
    BlockView view = matrix.view();
    view.transposed = transposed;
    return view;
}

BlockView SparseMatrix::view() const {
    return {{int(doubles_.size() / block_elements), doubles_.data(), halves_.data(), unit_},
            is_symmetric(),
            false,
            int(places_.size()),
            places_.data(),
            norms_.data()};
}

void SparseMatrix::make_room(const BlockCounts& counts) {
    places_ = {backend(), std::size_t(counts.all)};
    norms_ = {backend(), places_.size()};
    doubles_ = {backend(), std::size_t(counts.large) * block_elements};
    halves_ = {backend(), std::size_t(elements_at(places_))};
    constexpr int largest_half_exponent = 15;
    unit_ = blocking_->distribution().ranks.largest(std::ldexp(1, counts.exponent - largest_half_exponent));
}

SparseMatrix::SparseMatrix(const Blocking& blocking, const SparseFormula& formula)
    : SparseMatrix(blocking, formula.storage) {
    std::optional<FactorLines> factors;
    if (formula.a && formula.b) factors.emplace(formula.a->factor, *formula.b);
    const BlockFormula bounding{size_of(formula.a),
                                size_of(formula.x),
                                size_of(formula.y),
                                std::abs(formula.shift),
                                factors ? factors->view() : LinesView(),
                                view_of(formula.x),
                                view_of(formula.y),
                                formula.truncation};

    const double reach = reach_of(formula);
    const Buffer<BlockPlace>& candidates = formula.only != nullptr ? formula.only->all : blocking.own_places(reach);
    const auto count = Index(candidates.size());
    Buffer<BlockBound> bounds(backend(), count);
    Buffer<std::uint32_t> kinds(backend(), count);
    constexpr int least_exponent = -100;  // single precision holds the inverse of every unit
    Buffer counts(backend(), std::vector<BlockCounts>{{0, 0, least_exponent, 0, 0}});
    backend().for_each(count, step::BoundBlocks{bounding, is_symmetric(), formula.panel, blocking.centres(), reach,
                                                candidates.data(), bounds.data(), kinds.data(), counts.data()});
    const Buffer<int> order = backend().sort(kinds, no_block + 1);
    backend().for_each(count, step::CountBlocks{kinds.data(), count, counts.data()});
    const BlockCounts found = counts.download().front();
    make_room(found);

    Buffer<BlockTarget> targets(backend(), found.all);
    Buffer<BlockTerm> terms(backend(), found.terms);
    backend().for_each(found.all, step::ListTerms{bounding, order.data(), candidates.data(), bounds.data(),
                                                  counts.data(), places_.data(), targets.data(), terms.data()});
    const BlockSum sum{.first = 0,
                       .end = found.all,
                       .large = found.large,
                       .targets = targets.data(),
                       .terms = terms.data(),
                       .pages = nullptr,
                       .alpha = values_of(formula.a).scale,
                       .unit_of_terms = view_of(formula.a).unit * (formula.b ? formula.b->view().unit : 1),
                       .x = values_of(formula.x),
                       .y = values_of(formula.y),
                       .shift = formula.shift,
                       .functions = blocking.functions(),
                       .symmetric = is_symmetric(),
                       .least_norm = formula.least_norm,
                       .doubles = doubles_.data(),
                       .halves = halves_.data(),
                       .unit = unit_,
                       .norms = norms_.data()};
    factors ? multiply(backend(), *factors, sum) : backend().evaluate(sum);
    summary_ = BlockSummary::of(blocking, view());
}

Buffer<double> SparseMatrix::summed(Buffer<double> values) const {
    blocking_->distribution().reduction.sum(values);
    return values;
}

SparseMatrix SparseMatrix::filled(const Blocking& blocking, Storage storage, const BlockPattern& pattern,
                                  Truncation truncation, const Fill& fill) {
    Backend& backend = blocking.backend();
    SparseMatrix whole(blocking, storage);  // it has no halves, and so can only be copied
    const Buffer<BlockPlace>& places = whole.is_symmetric() ? pattern.lower : pattern.all;
    whole.places_ = places.clone();
    whole.norms_ = {backend, places.size()};
    whole.doubles_ = {backend, std::size_t(elements_at(places))};
    fill(elements_at(places), blocking.elements_of(places), whole.doubles_.data());
    backend.for_each(Index(places.size()), step::MeasureBlocks{whole.doubles_.data(), whole.norms_.data()});
    whole.summary_ = BlockSummary::of(blocking, whole.view());
    return truncated(whole, truncation);
}

SparseMatrix SparseMatrix::from_symmetric(const Blocking& blocking, const Matrix& dense, Truncation truncation) {
    return filled(blocking, Storage::symmetric, blocking.whole_pattern(), truncation,
                  [&](Index count, BlockElements elements, double* blocks) {
                      blocking.backend().for_each(count,
                                                  step::BlocksFromDense{elements, dense.data(), dense.rows(), blocks});
                  });
}

// Every rank sees all blocks, a few at a time.
SharedMatrix SparseMatrix::to_dense(const MatrixDistribution& distribution) const {
    constexpr std::size_t at_once = 1024;
    SharedMatrix dense = distribution.zeros(blocking_->functions(), blocking_->functions());
    for (const std::span<const BlockPlace> list : blocking_->distribution().ranks.gather_lists(places_.download())) {
        for (std::size_t first = 0; first < list.size(); first += at_once) {
            const Buffer<BlockPlace> places(backend(), list.subspan(first, std::min(at_once, list.size() - first)));
            const BlockElements elements = blocking_->elements_of(places);
            Buffer<double> blocks(backend(), elements_at(places));
            backend().for_each(Index(blocks.size()), step::ReadBlocks{elements, view(), blocks.data()});
            blocks = summed(std::move(blocks));
            backend().for_each(Index(blocks.size()),
                               step::BlocksToDense{elements, blocks.data(), dense.rows(), dense.first,
                                                   dense.first + dense.slab.columns(), dense.slab.data()});
        }
    }
    return dense;
}

Buffer<double> SparseMatrix::antisymmetric_part(const BlockPattern& pattern) const {
    Buffer<double> values(backend(), elements_at(pattern.lower));
    backend().for_each(Index(values.size()),
                       step::ReadAntisymmetricPart{blocking_->elements_of(pattern.lower), view(), values.data()});
    return values;
}

Buffer<double> SparseMatrix::times_transpose(const Buffer<BlockPlace>& own) const {
    Buffer<double> values(backend(), elements_at(own));
    backend().for_each(Index(values.size()),
                       step::ReadTimesTranspose{blocking_->elements_of(own), view(), values.data()});
    return values;
}

BlockPattern SparseMatrix::pattern_over(double norm) const {
    const std::vector<double> norms = norms_.download();
    std::vector<BlockPlace> places;
    for (int slot = 0; const BlockPlace place : places_.download()) {
        if (norms[slot++] > norm) places.push_back(place);
    }
    return blocking_->pattern(std::move(places));
}

std::vector<double> SparseMatrix::norms_at(std::span<const BlockPlace> own) const {
    const std::vector<BlockPlace> places = places_.download();
    const std::vector<double> norms = norms_.download();
    BlockView on_host = view();
    on_host.places = places.data();
    on_host.norms = norms.data();
    std::vector<double> found;
    for (const BlockPlace place : own) found.push_back(on_host.norm(on_host.at(place)));
    return found;
}

std::vector<double> SparseMatrix::diagonal() const {
    Buffer<double> by_row(backend(), blocking_->functions());
    backend().for_each(blocking_->functions(), step::ReadDiagonal{view(), by_row.data()});
    std::vector<double> by_function(blocking_->functions());
    for (int row = 0; const double value : summed(std::move(by_row)).download())
        by_function[blocking_->function_at()[row++]] = value;
    return by_function;
}

}  // namespace hayate
