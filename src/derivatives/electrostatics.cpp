#include "derivatives/electrostatics.hpp"

#include "backend/gradient_buffer.hpp"
#include "derivatives/nuclear_steps.hpp"
#include "integrals/coulomb/nuclei.hpp"

namespace hayate {
namespace {

/// For each atom, the distributions that move with it, by class.
std::vector<std::vector<MovingKet>> moving_kets(const PairList& pairs, std::span<const int> atoms) {
    std::vector<Distribution> all(pairs.distributions());
    pairs.backend().transfer(all.data(), pairs.view().distributions, all.size() * sizeof(Distribution));
    const std::vector<int> places = places_in(atoms, pairs.layout().atoms());
    const auto place_of = [&](int primitive) {
        return places[pairs.layout().on_host().atom_of[pairs.plan().primitives.list[primitive].first_function]];
    };
    std::vector<std::vector<MovingKet>> lists(atoms.size());
    for (int number = 0; number < std::ssize(all); ++number) {
        Distribution raised = all[number];
        ++raised.l;
        const int a = place_of(raised.a), b = place_of(raised.b);
        if (a >= 0) lists[a].push_back({raised, number, 0});
        if (b >= 0 && b != a) lists[b].push_back({raised, number, 1});
    }
    return lists;
}

}  // namespace

Electrostatics::Electrostatics(const Hamiltonian& hamiltonian, const DensityMatrix& density)
    : hamiltonian_(hamiltonian),
      pairs_(hamiltonian.pairs()),
      backend_(pairs_.backend()),
      density_(density),
      engine_(pairs_, hamiltonian.machine().reduction),
      far_(engine_.far_field(hamiltonian.accuracy().atoms.far_error)),
      raised_(backend_, pairs_.plan().tiles, pairs_.plan().costs, pairs_.share(), 1) {}

void Electrostatics::for_each_potential(int raise, const UsePotentials& use) {
    const Accuracy& accuracy = hamiltonian_.accuracy();
    const DensityMatrix& of_atoms = hamiltonian_.promolecule().density();
    const DensityMatrix rest = density_ - of_atoms;
    const Nuclei nuclei(pairs_, hamiltonian_.basis().atoms());
    const Sources electrons =
        sources_of({{pairs_, of_atoms, accuracy.atoms}, {pairs_, rest, accuracy.change}}, pairs_.plan().largest_bound);
    const Sources all{1, [&](const Communicator& ranks, const UseKets& take) {
                          electrons.visit(ranks, [&](const Kets& kets, CoulombThresholds thresholds, bool /*last*/) {
                              take(kets, thresholds, false);
                          });
                          nuclei.sources().visit(ranks, take);
                      }};
    engine_.contraction().for_each_raised(far_, pairs_, raise, all, use);
}

void Electrostatics::add_hessian(HessianSums hessian) {
    for_each_potential(2, [&](const Tiles& tiles, const Buffer<double>& potentials) {
        backend_.for_each(tiles.lanes(), step::AddPotentialCurvatures{pairs_.view(), tiles, potentials.data(),
                                                                      density_.data(), hessian});
    });
}

void Electrostatics::add_to(Displacements& moved) {
    const SlopeTable table = moved.table_of(moved.focks.matrices);
    for_each_potential(1, [&](const Tiles& tiles, const Buffer<double>& potentials) {
        backend_.for_each(tiles.lanes(),
                          step::AddPotentialSlopes{pairs_.view(), tiles, potentials.data(), table.view()});
    });

    const int* first = pairs_.ket_layout().first;
    const auto layout = ByClass<SlopeCount>::of([&](int l) { return first[l + 1] - first[l]; });
    auto values = Buffer<double>::zeros(backend_, layout.values());
    const DensitySlopes slopes{layout, values.data()};
    backend_.for_each(layout.items(), step::ExpandDensitySlopes{pairs_.view(), density_.data(), slopes});
    for (int place = 0; const std::vector<MovingKet>& list : moving_kets(pairs_, moved.atoms)) {
        const int atom = moved.atoms[place];
        const Atom& own = hamiltonian_.basis().atom(atom);
        const MovingKet nucleus{{own.position, 0, 0, 0, 1, pairs_.plan().leaf_of(own)}, -1, 0};
        add_moving_charge(kets_of(list, slopes, atom), kets_of(std::span(&nucleus, 1), slopes, atom), slopes,
                          3 * place++, moved);
    }
}

Kets Electrostatics::kets_of(std::span<const MovingKet> list, const DensitySlopes& slopes, int atom) const {
    const KetLayout layout = KetLayout::of([&](int l) {
        return int(std::ranges::equal_range(list, l, {}, [](const MovingKet& ket) { return ket.raised.l; }).size());
    });
    const Buffer<MovingKet> loaded(backend_, list);
    const MovingKets moving{loaded.data(), slopes, double(hamiltonian_.basis().atom(atom).charge())};
    const int boxes = int(pairs_.plan().own_leaves.size());
    Buffer<KetKey> keys(backend_, list.size());
    backend_.for_each(layout.items(), step::WeighMovingKets{moving, {nullptr, boxes}, keys.data()});
    Kets kets(backend_, layout, boxes, 3, std::move(keys));
    backend_.for_each(Index{3} * layout.items(),
                      step::WriteMovingKets{moving, kets.order(), layout, {kets.doubles.data(), kets.singles.data()}});
    return kets;
}

void Electrostatics::add_moving_charge(const Kets& electrons, const Kets& nucleus, const DensitySlopes& slopes,
                                       int first, Displacements& moved) {
    const CoulombThresholds thresholds = hamiltonian_.accuracy().change;
    const Sources all{3, [&](const Communicator& /*ranks*/, const UseKets& take) {
                          take(electrons, thresholds, false);
                          take(nucleus, {0, 0}, true);
                      }};
    QuartetCount uncounted;
    engine_.contraction().for_each_batch(
        far_, pairs_.view().distributions, raised_, all, uncounted,
        [&](const Tiles& raised, const Buffer<double>& potentials) {
            const int* starts = raised.layout.first;
            const auto layout =
                TileLayout::of([&](int l) { return l < max_bra_l ? starts[l + 2] - starts[l + 1] : 0; });
            Buffer<Tile> tiles(backend_, layout.items());
            Buffer<double> lowered(backend_, layout.values());
            for (int x = 0; x < 3; ++x) {
                GradientBuffer row(backend_, moved.rows[first + x].size());
                backend_.for_each(
                    raised.lanes(),
                    step::UseRaisedPotentials{pairs_.view(), raised, potentials.data() + x * raised.layout.values(),
                                              slopes, layout, tiles.data(), lowered.data(), row.view()});
                for (OperatorMatrix& fock : moved.focks[first + x])
                    pairs_.contract({tiles.data(), layout}, lowered.data(), fock);
                row.add_to(moved.rows[first + x]);
            }
        });

    // A point may lie on a steep function, where single precision would overflow.
    const Sources of_electrons{
        3, [&](const Communicator& /*ranks*/, const UseKets& take) { take(electrons, {thresholds.skip, 0}, true); }};
    Nuclei(pairs_, hamiltonian_.basis().atoms())
        .add_gradients(engine_.contraction(), far_, of_electrons, -1,
                       std::vector<std::span<Vec3>>(&moved.rows[first], &moved.rows[first] + 3));
}

}  // namespace hayate
