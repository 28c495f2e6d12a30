#include "derivatives/magnetic.hpp"

#include <numeric>

#include "core/components.hpp"
#include "derivatives/block_tables.hpp"
#include "derivatives/electrostatics.hpp"
#include "derivatives/magnetic_steps.hpp"
#include "environment/core_integrals.hpp"
#include "seminumerical/grid_exchange.hpp"

namespace hayate {
namespace {

template <class Packed>
std::vector<Packed> three_zeros(const PackedLayout& layout, MatrixSymmetry symmetry = MatrixSymmetry::antisymmetric) {
    std::vector<Packed> matrices(3);
    for (Packed& matrix : matrices) matrix = Packed::zeros(layout, symmetry);
    return matrices;
}

template <class Matrices>
FieldMatrices view_of(Matrices& three) {
    return {{three[0].data(), three[1].data(), three[2].data()}};
}

}  // namespace

MagneticField::MagneticField(const Hamiltonian& hamiltonian, const DensityMatrix& density)
    : hamiltonian_(hamiltonian), pairs_(hamiltonian.pairs()), backend_(pairs_.backend()), density_(density) {
    std::vector<Vec3> centres = hamiltonian.basis().centres();
    origin_ = (1.0 / double(centres.size())) * std::accumulate(centres.begin(), centres.end(), Vec3());
    for (Vec3& centre : centres) centre -= origin_;
    centres_ = Buffer(backend_, centres);
}

template <class Packed>
void MagneticField::add_phases(const Packed& symmetric, std::span<Packed> matrices) const {
    backend_.for_each(
        Index(centres_.size() * centres_.size()),
        step::AddLondonPhases{{pairs_.layout().index(), centres_.data(), view_of(matrices)}, symmetric.data()});
}

std::vector<DensityMatrix> MagneticField::phases_of_density() const {
    std::vector<DensityMatrix> matrices = three_zeros<DensityMatrix>(pairs_.layout());
    add_phases(density_, std::span(matrices));
    return matrices;
}

MagneticField::Slopes MagneticField::slopes(const OperatorMatrix& fock, Timings& timings) const {
    const Machine& machine = hamiltonian_.machine();
    Slopes found{three_zeros<OperatorMatrix>(pairs_.layout()), three_zeros<OperatorMatrix>(pairs_.layout())};
    const auto add = [&](const std::vector<OperatorMatrix>& matrices) {
        for (int x = 0; x < 3; ++x) found.focks[x].add(1, matrices[x]);
    };
    const Tiles tiles = pairs_.tiles().all();
    backend_.for_each(tiles.lanes(),
                      step::AddLondonTwoCentre{pairs_.view(), tiles, view_of(found.overlaps), view_of(found.focks)});
    if (hamiltonian_.basis().has_cores())
        add(magnetic_slopes_of_projectors(hamiltonian_.basis(), pairs_, machine.ranks));
    machine.lap(timings, Part::one_electron_integrals);
    add_potentials(found.focks);
    machine.lap(timings, Part::coulomb);
    if (hamiltonian_.model().functional.exact_exchange().any()) {
        add(exchange_slopes());
        machine.lap(timings, Part::exact_exchange);
    }
    if (hamiltonian_.grid()) add_xc(found.focks);
    if (const Vv10Term* vv10 = hamiltonian_.vv10()) add_on_grid(vv10->batch(), vv10->last_potential(), found.focks);
    machine.lap(timings, Part::exchange_correlation);

    for (OperatorMatrix& matrix : found.overlaps) machine.complete(matrix);
    for (OperatorMatrix& matrix : found.focks) machine.complete(matrix);
    add_phases(hamiltonian_.whole(OneElectronOperator::overlap), std::span(found.overlaps));
    add_phases(fock, std::span(found.focks));
    return found;
}

// What either engine skips moves a shielding by about 0.001 ppm.
std::vector<OperatorMatrix> MagneticField::exchange_slopes() const {
    const ExactExchange form = hamiltonian_.model().functional.exact_exchange().in_fock_matrix(1);
    const Accuracy& accuracy = hamiltonian_.accuracy();
    const CoulombThresholds thresholds = accuracy.response(1e-5);
    const std::optional<Grid>& grid = hamiltonian_.exchange_grid();
    if (!grid) return ExchangeEngine(pairs_, hamiltonian_.basis()).magnetic_slopes({&density_, 1}, form, thresholds);
    const PairTiles tiles(pairs_.layout(), hamiltonian_.basis(), accuracy.product_cut);
    return GridExchange(tiles, pairs_.layout(), *grid)
        .magnetic_slopes(density_,
                         {.form = form, .skip = 1e-8, .precision = accuracy.tensor(), .share = grid->first_share()});
}

void MagneticField::add_potentials(std::span<OperatorMatrix> focks) const {
    const UsePotentialsOn add = [&](const PairList& pairs, const Tiles& tiles, const Buffer<double>& potentials) {
        backend_.for_each(tiles.lanes(),
                          step::AddLondonPotential{pairs.view(), tiles, potentials.data(), view_of(focks)});
    };
    const UsePotentials on_own_pairs = std::bind_front(add, std::cref(pairs_));
    Electrostatics(hamiltonian_, density_).for_each_potential(1, on_own_pairs);
    if (const std::vector<Gaussian> cores = local_core_potentials(hamiltonian_.basis()); !cores.empty())
        pairs_.for_each_raised(Buffer(backend_, cores), on_own_pairs);
    if (const Embedding* charges = hamiltonian_.embedding()) charges->for_each_raised(add);
    if (const SolventTerm* solvent = hamiltonian_.solvent())
        solvent->last_field().for_each_raised(hamiltonian_.accuracy().change, add);
}

void MagneticField::add_on_grid(const GridBatch& batch, const Field& potential, std::span<OperatorMatrix> focks) const {
    if (batch.points() == 0) return;
    const PackedLayout& layout = pairs_.layout();
    OperatorMatrix plain = OperatorMatrix::zeros(layout);
    batch.add_matrix(layout, potential, Precision::double_only, plain);
    std::vector<OperatorMatrix> moments = three_zeros<OperatorMatrix>(layout, MatrixSymmetry::symmetric);
    Field moment(backend_, potential.size());
    for (int x = 0; x < 3; ++x) {
        backend_.for_each(batch.points(),
                          step::TakeMoment{batch.view(), origin_, x, field_components(batch.has_tau(potential)),
                                           potential.data(), moment.data()});
        batch.add_matrix(layout, moment, Precision::double_only, moments[x]);
    }
    backend_.for_each(
        Index(centres_.size() * centres_.size()),
        step::AddLondonMoments{{layout.index(), centres_.data(), view_of(focks)}, plain.data(), view_of(moments)});
}

// τ has the field's vector potential, as Maximoff and Scuseria proposed.
void MagneticField::add_xc(std::span<OperatorMatrix> focks) const {
    const Grid& grid = hamiltonian_.grid().value();
    const Functional& functional = hamiltonian_.model().functional;
    for_each_ground_field(
        grid, functional, std::span(&density_, 1), field_components(true), [&](const GroundFields& ground) {
            const Field& potential = ground.fields.spins.front().potential;
            add_on_grid(ground.batch, potential, focks);
            if (!functional.needs_tau()) return;
            BlockTables::for_each(
                grid, hamiltonian_.basis(), pairs_.layout(), ground, false, [&](const BlockTables& tables) {
                    const BlockTables::Columns columns = tables.new_columns();
                    for (int x = 0; x < 3; ++x) {
                        backend_.for_each(tables.items(block_points),
                                          step::TabulateVectorPotential{tables.blocks(),
                                                                        {potential.data(), ground.batch.points(), true},
                                                                        x,
                                                                        tables.functions(),
                                                                        columns.view});
                        backend_.for_each(tables.items(tables.blocks().columns),
                                          step::AddAntisymmetricSquares{
                                              tables.blocks(), tables.overlaps(0, columns).data(), focks[x].data()});
                    }
                });
        });
}

std::vector<Vec3> MagneticField::shieldings(std::span<const DensityMatrix> responses) const {
    constexpr int copies = step::AddShieldings::copies;
    const Buffer nuclei(backend_, positions_of(hamiltonian_.basis().atoms()));
    const Buffer<Quad<double>> tables(backend_, std::span(host_tables<double>(), all_tables_size<double>));
    auto sums = Buffer<double>::zeros(backend_, nuclei.size() * 9 * copies);
    const Tiles tiles = pairs_.tiles().all();
    backend_.for_each(9 * tiles.lanes(),
                      step::AddShieldings{pairs_.view(),
                                          tiles,
                                          density_.data(),
                                          {responses[0].data(), responses[1].data(), responses[2].data()},
                                          nuclei.data(),
                                          int(nuclei.size()),
                                          tables.data(),
                                          sums.data()});
    const std::vector<double> parts = sums.download();
    std::vector<Vec3> rows(3 * nuclei.size());
    for (const double* next = parts.data(); double& element : components(rows)) {
        element = 1e6 * fine_structure * fine_structure * std::reduce(next, next + copies);
        next += copies;
    }
    hamiltonian_.machine().ranks.sum(components(rows));
    return rows;
}

}  // namespace hayate
