#include "derivatives/moving_density.hpp"

#include "backend/gradient_buffer.hpp"
#include "derivatives/nuclear_steps.hpp"

namespace hayate {
namespace {

/// For each atom, the distributions that move with it, by class.
std::vector<std::vector<MovingKet>> moving_kets(const PairList& pairs, std::size_t atoms) {
    std::vector<Distribution> all(pairs.distributions());
    pairs.backend().transfer(all.data(), pairs.view().distributions, all.size() * sizeof(Distribution));
    const auto atom_of = [&](int primitive) {
        return pairs.layout().on_host().atom_of[pairs.plan().primitives.list[primitive].first_function];
    };
    std::vector<std::vector<MovingKet>> lists(atoms);
    for (int number = 0; number < std::ssize(all); ++number) {
        Distribution raised = all[number];
        ++raised.l;
        const int a = atom_of(raised.a), b = atom_of(raised.b);
        lists[a].push_back({raised, number, 0});
        if (b != a) lists[b].push_back({raised, number, 1});
    }
    return lists;
}

}  // namespace

MovingDensity::MovingDensity(const PairList& pairs, const DensityMatrix& density, std::span<const Atom> atoms)
    : pairs_(pairs),
      backend_(pairs.backend()),
      atoms_(atoms),
      raised_(backend_, pairs.plan().tiles, pairs.plan().costs, pairs.share(), 1),
      by_atom_(moving_kets(pairs, atoms.size())) {
    const int* first = pairs.ket_layout().first;
    const auto layout = ByClass<SlopeCount>::of([&](int l) { return first[l + 1] - first[l]; });
    values_ = Buffer<double>::zeros(backend_, layout.values());
    slopes_ = {layout, values_.data()};
    backend_.for_each(layout.items(), step::ExpandDensitySlopes{pairs.view(), density.data(), slopes_});
}

Kets MovingDensity::kets(int atom, double factor) const { return kets_of(by_atom_[atom], factor); }

Kets MovingDensity::nucleus(int atom) const {
    const Atom& own = atoms_[atom];
    const MovingKet point{{own.position, 0, 0, 0, 1, pairs_.plan().leaf_of(own)}, -1, 0};
    return kets_of(std::span(&point, 1), -own.charge());
}

Kets MovingDensity::kets_of(std::span<const MovingKet> list, double factor) const {
    const KetLayout layout = KetLayout::of([&](int l) {
        return int(std::ranges::equal_range(list, l, {}, [](const MovingKet& ket) { return ket.raised.l; }).size());
    });
    const Buffer<MovingKet> loaded(backend_, list);
    const MovingKets moving{loaded.data(), slopes_, factor};
    const int boxes = int(pairs_.plan().own_leaves.size());
    Buffer<KetKey> keys(backend_, list.size());
    backend_.for_each(layout.items(), step::WeighMovingKets{moving, {nullptr, boxes}, keys.data()});
    Kets kets(backend_, layout, boxes, 3, std::move(keys));
    backend_.for_each(Index{3} * layout.items(),
                      step::WriteMovingKets{moving, kets.order(), layout, {kets.doubles.data(), kets.singles.data()}});
    return kets;
}

MovingDensity::Response MovingDensity::response_to(const Sources& sources, const CoulombContraction& contraction,
                                                   const FarField& far) const {
    Response found{std::vector<OperatorMatrix>(3), std::vector(3, std::vector<Vec3>(atoms_.size()))};
    for (OperatorMatrix& matrix : found.matrices) matrix = OperatorMatrix::zeros(pairs_.layout());
    const auto use = [&](const Tiles& raised, const Buffer<double>& potentials) {
        const int* starts = raised.layout.first;
        const auto layout = TileLayout::of([&](int l) { return l < max_bra_l ? starts[l + 2] - starts[l + 1] : 0; });
        Buffer<Tile> tiles(backend_, layout.items());
        Buffer<double> lowered(backend_, layout.values());
        for (int x = 0; x < 3; ++x) {
            GradientBuffer row(backend_, atoms_.size());
            backend_.for_each(raised.lanes(), step::UseRaisedPotentials{
                                                  pairs_.view(), raised, potentials.data() + x * raised.layout.values(),
                                                  slopes_, layout, tiles.data(), lowered.data(), row.view()});
            pairs_.contract({tiles.data(), layout}, lowered.data(), found.matrices[x]);
            row.add_to(found.gradients[x]);
        }
    };
    QuartetCount uncounted;
    contraction.for_each_batch(far, pairs_.view().distributions, raised_, sources, uncounted, use);
    return found;
}

}  // namespace hayate
