#include "integrals/exchange/exchange_engine.hpp"

#include <algorithm>
#include <limits>

#include "backend/gradient_buffer.hpp"
#include "backend/slope_table.hpp"
#include "integrals/exchange/steps.hpp"
#include "integrals/exchange/walks.hpp"
#include "kernels/tables.hpp"

namespace hayate {
namespace {

/// A batch's weights take at most this many bytes, and a quarter of what is free. More would not fill a GPU better.
constexpr std::size_t most_for_weights = 256 << 20;

template <class Real>
std::vector<Quad<Real>> quads_in(const std::vector<Quad<double>>& quads) {
    std::vector<Quad<Real>> converted;
    converted.reserve(quads.size());
    for (const auto& [at] : quads) converted.push_back({Real(at[0]), Real(at[1]), Real(at[2]), Real(at[3])});
    return converted;
}

template <class Real>
void set_operators(const ExactExchange& form, ExchangeWork<Real>& work) {
    if (form.full != 0) work.of[work.operators++] = {Real(form.full), 0};
    if (form.attenuated != 0) work.of[work.operators++] = {Real(form.attenuated), Real(1 / (form.omega * form.omega))};
}

float largest_bound_of(const TouchTable& table) {
    return table.touches.empty() ? 0 : std::ranges::max(table.touches, {}, &Touch::bound).bound;
}

}  // namespace

template <class Real>
ExchangeEngine::Numbers<Real>::Numbers(Memory& memory, const ExchangePlan& plan)
    : bra_quads(memory, quads_in<Real>(plan.bra_quads)),
      tables(memory, std::span(host_tables<Real>(), all_tables_size<Real>)),
      ket_layers(memory, std::vector<Real>(plan.ket_layers.begin(), plan.ket_layers.end())) {}

ExchangeEngine::ExchangeEngine(ExchangeRegion region, const Basis& basis, Share share)
    : backend_(region.layout.backend()),
      halo_(std::move(region.halo)),
      cartesian_(region.layout, basis, region.plan),
      reach_(backend_, region.plan),
      shells_(backend_, region.plan.shells),
      bras_(backend_, region.plan.bras),
      tiles_(backend_, region.plan.tiles),
      kets_(backend_, region.plan.kets),
      layer_shares_(backend_, region.plan.layer_shares),
      shells_of_tiles_(backend_, region.plan.shells_of_tiles),
      clusters_of_chunks_(backend_, region.plan.clusters_of_chunks),
      last_turns_(backend_, region.plan.last_turns),
      ket_shells_(int(std::min(region.plan.shells.size(), region.plan.neighbours.size() * cluster_size))),
      largest_bound_(largest_bound_of(region.plan.clusters_of_chunks)),
      view_{int(shells_.size()),
            cartesian_.index(),
            reach_.view(),
            shells_.data(),
            bras_.data(),
            {},
            {},
            tiles_.data(),
            kets_.data(),
            layer_shares_.data(),
            shells_of_tiles_.view(),
            clusters_of_chunks_.view(),
            last_turns_.data()},
      doubles_(backend_, region.plan),
      singles_(backend_, region.plan),
      costs_(region.plan.costs) {
    std::ranges::copy(region.plan.first_bra, view_.first_bra);
    std::ranges::copy(region.plan.first_chunk, view_.first_chunk);
    for (const KetTile& tile : region.plan.tiles) kinds_.push_back(tile.kind);
    take(share);
}

void ExchangeEngine::take(Share share) {
    std::vector<int> tiles = share.of(costs_);
    std::ranges::sort(tiles);
    own_kinds_.clear();
    for (const int tile : tiles) own_kinds_.push_back(kinds_[tile]);
    own_tiles_ = Buffer(backend_, tiles);
}

template <class Use>
void ExchangeEngine::with_halos_of(std::span<const DensityMatrix> densities, const Use& use) const {
    if (!halo_) return use(densities);
    std::vector<DensityMatrix> wide;
    for (const DensityMatrix& density : densities) wide.push_back(halo_->spread(density));
    use(wide);
}

std::vector<OperatorMatrix> ExchangeEngine::matrices(std::span<const DensityMatrix> densities,
                                                     const ExactExchange& form, CoulombThresholds thresholds,
                                                     QuartetCount& count) const {
    std::vector<OperatorMatrix> packed;
    with_halos_of(densities, [&](std::span<const DensityMatrix> wide) {
        packed = share_of_matrices(wide, form, thresholds, count);
    });
    if (!halo_) return packed;
    for (OperatorMatrix& matrix : packed) matrix = halo_->collect(matrix);
    return packed;
}

std::vector<OperatorMatrix> ExchangeEngine::share_of_matrices(std::span<const DensityMatrix> densities,
                                                              const ExactExchange& form, CoulombThresholds thresholds,
                                                              QuartetCount& count) const {
    std::vector<OperatorMatrix> packed;
    while (packed.size() < densities.size()) {
        // D and K, in both precisions, take up to half of what is free. But two spins always go together.
        constexpr std::size_t element_bytes = 2 * (sizeof(double) + sizeof(float));
        const std::size_t fitting = backend_.available() / 2 / (element_bytes * std::max<Index>(view_.index.size(), 1));
        const auto some = densities.subspan(
            packed.size(),
            std::min(densities.size() - packed.size(), std::clamp<std::size_t>(fitting, 2, most_densities)));
        auto sums = Buffer<double>::zeros(backend_, some.size() * view_.index.size());
        walk(some, form, thresholds, {sums.data()}, count);
        for (std::size_t which = 0; which < some.size(); ++which)
            packed.push_back(
                cartesian_.pack_symmetrised(sums.data() + which * view_.index.size(), some[which].symmetry()));
    }
    return packed;
}

void ExchangeEngine::count_only(std::span<const DensityMatrix> densities, const ExactExchange& form,
                                CoulombThresholds thresholds, QuartetCount& count) const {
    with_halos_of(densities, [&](std::span<const DensityMatrix> wide) { walk(wide, form, thresholds, {}, count); });
}

// A walk makes half of K, and each quartet gives that two terms of either kind.
void ExchangeEngine::add_gradient(std::span<const DensityMatrix> densities, const ExactExchange& form,
                                  CoulombThresholds thresholds, std::span<Vec3> gradient) const {
    GradientBuffer sums(backend_, gradient.size());
    QuartetCount uncounted;
    with_halos_of(densities, [&](std::span<const DensityMatrix> wide) {
        walk(wide, {2 * form.full, 2 * form.attenuated, form.omega}, thresholds, {nullptr, sums.view()}, uncounted);
    });
    sums.add_to(gradient);
}

std::vector<OperatorMatrix> ExchangeEngine::slopes(std::span<const DensityMatrix> densities, const ExactExchange& form,
                                                   CoulombThresholds thresholds, std::span<const int> atoms) const {
    return first_derivatives(densities, form, thresholds, ExchangeDerivatives::Kind::slopes,
                             places_in(atoms, densities.front().layout().atoms()));
}

std::vector<OperatorMatrix> ExchangeEngine::magnetic_slopes(std::span<const DensityMatrix> densities,
                                                            const ExactExchange& form,
                                                            CoulombThresholds thresholds) const {
    return first_derivatives(densities, form, thresholds, ExchangeDerivatives::Kind::magnetic,
                             std::vector(densities.front().layout().atoms(), 0));
}

std::vector<OperatorMatrix> ExchangeEngine::first_derivatives(std::span<const DensityMatrix> densities,
                                                              const ExactExchange& form, CoulombThresholds thresholds,
                                                              ExchangeDerivatives::Kind kind,
                                                              std::span<const int> place_of_atom) const {
    if (halo_ || !view_.index.is_full()) throw std::logic_error("the slopes of K need whole matrices");
    std::vector<Buffer<double>> sums(3 * densities.size() * (std::ranges::max(place_of_atom) + 1));
    for (Buffer<double>& sum : sums) sum = Buffer<double>::zeros(backend_, view_.index.size());
    const SlopeTable table(backend_, place_of_atom, sums, int(densities.size()));
    QuartetCount uncounted;
    walk(densities, form, thresholds, {.derivatives = ExchangeDerivatives{kind, table.view()}}, uncounted);
    const auto symmetry =
        kind == ExchangeDerivatives::Kind::magnetic ? MatrixSymmetry::antisymmetric : MatrixSymmetry::symmetric;
    std::vector<OperatorMatrix> packed;
    for (Buffer<double>& sum : sums)
        packed.push_back(cartesian_.pack_symmetrised(std::exchange(sum, {}).data(), symmetry));
    return packed;
}

// Its terms are screened as a gradient's are, which a work tells by that gradient's address.
void ExchangeEngine::add_hessian(std::span<const DensityMatrix> densities, const ExactExchange& form,
                                 CoulombThresholds thresholds, HessianSums hessian) const {
    QuartetCount uncounted;
    with_halos_of(densities, [&](std::span<const DensityMatrix> wide) {
        walk(wide, {2 * form.full, 2 * form.attenuated, form.omega}, thresholds,
             {nullptr, {hessian.sums}, ExchangeDerivatives{ExchangeDerivatives::Kind::curvatures, {}, hessian}},
             uncounted);
    });
}

// The kets' come first, where the buffer's alignment holds for their lanes.
template <class Real>
Buffer<Real> ExchangeEngine::reduced_exponents() const {
    const auto kets = Index(layer_shares_.size()) * tile_size, bras = Index(doubles_.bra_quads.size());
    Buffer<Real> reduced(backend_, kets + bras);
    backend_.for_each(kets, step::ReduceExponents<Real>{doubles_.ket_layers.data(), tile_size,
                                                        KetTile::layer_size / tile_size, reduced.data()});
    backend_.for_each(bras, step::ReduceExponents<Real>{reinterpret_cast<const double*>(doubles_.bra_quads.data()), 1,
                                                        4, reduced.data() + kets});
    return reduced;
}

/// Bounds the terms that some densities have with a rank's tiles, batch by batch.
class ExchangeEngine::Screening {
public:
    /// `factor` is the operator's, and terms under `skip` do not count.
    Screening(const ExchangeEngine& engine, const Buffer<double>& densities, double factor, double skip,
              bool for_gradient)
        : engine_(engine),
          backend_(engine.backend_),
          pairs_(engine.view_),
          for_gradient_(for_gradient),
          least_weight_(for_gradient ? 0 : float(skip) / engine.largest_bound_),
          largest_(backend_, Index(engine.ket_shells_) * pairs_.reach.shells_in_row()),
          largest_in_clusters_(largest_in_clusters(densities, for_gradient ? std::sqrt(factor) : factor)) {
        const std::size_t clusters = pairs_.reach.colours.count, chunks = pairs_.reach.entries();
        const std::size_t room = std::min(most_for_weights, backend_.available() / 4) /
                                 (sizeof(float) * (clusters * (cluster_size + 1) + chunks));
        most_tiles_ = int(std::min(std::max<std::size_t>(room, 1), engine.own_tiles_.size()));
        weights_ = {backend_, most_tiles_ * clusters * cluster_size};
        of_clusters_ = {backend_, most_tiles_ * clusters};
        chunk_bounds_ = {backend_, most_tiles_ * chunks};
    }

    /// As many of the rank's tiles from `first` on as there is room for. The last batch is then no longer valid.
    [[nodiscard]] TileBatch batch_from(int first) {
        const int count = std::min(most_tiles_, int(engine_.own_tiles_.size()) - first);
        TileBatch batch{engine_.own_tiles_.data() + first, {}, weights_.data(), chunk_bounds_.data()};
        const auto kinds = std::span(engine_.own_kinds_).subspan(first, count);
        for (int kind = 0; kind <= PairClass::count; ++kind)
            batch.first[kind] = int(std::ranges::lower_bound(kinds, kind) - kinds.begin());

        const Index with_clusters = Index(count) * pairs_.reach.colours.count;
        backend_.for_each(with_clusters, step::WeighTiles<1>{pairs_, batch.tiles, largest_in_clusters_.data(),
                                                             for_gradient_, of_clusters_.data()});
        backend_.for_each(with_clusters * cluster_size,
                          step::WeighTiles<cluster_size>{pairs_, batch.tiles, largest_.data(), for_gradient_,
                                                         weights_.data(), of_clusters_.data(), least_weight_});
        backend_.for_each(
            Index(count) * pairs_.reach.entries(),
            step::BoundChunks{pairs_, batch.tiles, of_clusters_.data(), for_gradient_, chunk_bounds_.data()});
        return batch;
    }

private:
    /// It also fills `largest_`.
    [[nodiscard]] Buffer<float> largest_in_clusters(const Buffer<double>& densities, double factor) {
        const int batch_size = int(densities.size() / pairs_.index.size());
        backend_.for_each(Index(largest_.size()),
                          step::FindLargestDensities{pairs_, batch_size, densities.data(), factor, largest_.data()});
        Buffer<float> largest(backend_, largest_.size() / cluster_size);
        backend_.for_each(Index(largest.size()), step::FindLargestInClusters{largest_.data(), largest.data()});
        return largest;
    }

    const ExchangeEngine& engine_;
    Backend& backend_;
    const ShellPairsView& pairs_;
    bool for_gradient_;
    float least_weight_;
    Buffer<float> largest_, largest_in_clusters_;  ///< of the densities, by shell and place in its row
    int most_tiles_ = 0;
    Buffer<float> weights_, of_clusters_, chunk_bounds_;  ///< by tile of a batch
};

void ExchangeEngine::walk(std::span<const DensityMatrix> densities, const ExactExchange& form,
                          CoulombThresholds thresholds, Target target, QuartetCount& count) const {
    const bool for_gradient = target.gradient.sums != nullptr, differentiates = for_gradient || target.derivatives;
    const int batch_size = int(densities.size()), tiles = int(own_tiles_.size());
    if (tiles == 0) return;
    const Buffer<double> cartesian = cartesian_.expand(densities);
    const auto reduced = differentiates ? std::tuple(reduced_exponents<float>(), reduced_exponents<double>())
                                        : std::tuple<Buffer<float>, Buffer<double>>();

    auto counts = Buffer<double>::zeros(backend_, 4);
    const auto work = [&]<class Real>(const Numbers<Real>& numbers, TileBatch some, double over, double up_to) {
        const Real* of_kets = std::get<Buffer<Real>>(reduced).data();
        ExchangeWork<Real> made{.pairs = view_,
                                .batch = some,
                                .bra_quads = numbers.bra_quads.data(),
                                .ket_layers = numbers.ket_layers.data(),
                                .tables = numbers.tables.data(),
                                .operators = 0,
                                .of = {},
                                .over = float(over),
                                .up_to = float(up_to),
                                .skip = float(thresholds.skip),
                                .batch_size = differentiates || target.matrices != nullptr ? batch_size : 0,
                                .densities = cartesian.data(),
                                .matrices = target.matrices,
                                .counts = counts.data() + (is_single<Real> ? 0 : 2),
                                .gradient = target.gradient,
                                .bra_reduced = differentiates ? of_kets + layer_shares_.size() * tile_size : nullptr,
                                .ket_reduced = of_kets};
        if (made.batch_size > 0) set_operators(form, made);
        return made;
    };
    const double between = std::max(thresholds.skip, thresholds.double_above);
    Screening screening(*this, cartesian, std::abs(form.full) + std::abs(form.attenuated), thresholds.skip,
                        for_gradient);
    for (int first = 0; first < tiles;) {
        const TileBatch some = screening.batch_from(first);
        first += some.size();
        backend_.add_exchange({work(doubles_, some, between, std::numeric_limits<double>::infinity()),
                               work(singles_, some, thresholds.skip, between), target.derivatives});
    }
    const std::vector<double> counted = counts.download();
    count.quartets += {counted[0], counted[2]};
    count.flops += {counted[1], counted[3]};
}

}  // namespace hayate
