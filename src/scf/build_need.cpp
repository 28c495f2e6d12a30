#include "scf/build_need.hpp"

#include <algorithm>
#include <cmath>

#include "hamiltonian/vv10_term.hpp"
#include "integrals/pair_counts.hpp"
#include "scf/footprint.hpp"
#include "seminumerical/grid_exchange.hpp"
#include "xc/fields.hpp"

namespace hayate {
namespace {

constexpr double number = sizeof(double);

/// In bytes: the tables of roots, a thread's or a block's basis values, and all else that is small.
constexpr double tables = 24e6;
constexpr double exchange_range = 40;  // bohr
/// How many times its own atoms a region has with those within a distance. Half of its faces may have none.
double with_halo(double atoms, int regions, double bohr) {
    constexpr double volume_of_atom = 67;  // in a liquid
    return std::min<double>(regions, std::pow(1 + bohr / std::cbrt(volume_of_atom * atoms / regions), 3));
}

/// An octree's links and expansions. A small dense cluster in a diffuse basis has the most for each atom.
/// Ranks with regions divide the links, which are about half, and have the expansions of the boxes that those reach.
double far_field_bytes(double atoms, int regions) {
    constexpr double reach = 8 * leaf_edge;
    return std::min(4e5 * atoms, 6e8 + 1e5 * atoms) * (1 + with_halo(atoms, regions, 2 * reach)) / regions / 2;
}

/// The packed matrices' index: one square, or the pages that an atom of a liquid has.
double index_bytes(double atoms) { return sizeof(int) * atoms * std::min<double>(atoms, PackedLayout::paged_from); }

double grid_points(const KohnShamModel& model, const GridChoice& grid) {
    std::map<int, double> of_element;
    for (const int element : model.molecule.elements())
        of_element[element] = double(AtomicGrid(element, grid).offsets.size());
    double points = 0;
    for (const Atom& atom : model.molecule.atoms) points += of_element[atom.element];
    return points;
}

/// The metric and its factor, the lists of the products, and the work on the narrowest panel.
double least_for_fit(const PairCounts& pairs, double auxiliary, double functions, bool with_tensor) {
    constexpr double by_distribution = 64, by_column = 200, by_function = 8 * 4 * 32 * 3;
    const double tensor = by_distribution * pairs.distributions + by_column * pairs.packed + by_function * functions;
    return 2 * number * auxiliary * auxiliary + (with_tensor ? tensor : 0);
}

/// Of a solvent's surface or of point charges: their records, their octree, and what they may need of the pairs.
void add_sites(const KohnShamModel& model, const PairCounts& pairs, int regions, const Communicator& ranks,
               BuildNeed& need) {
    if (!model.continuum && !model.point_charges) return;
    constexpr double on_backend_by_site = 320, on_host_by_site = 400, by_level = 60e6;
    const double all_sites = model.continuum ? Cavity::count_points(model.molecule.atoms, *model.continuum, ranks)
                                             : double(model.point_charges->size());
    const double sites = all_sites / regions;
    need.on_host += on_host_by_site * sites;
    need.on_backend += on_backend_by_site * sites + 2 * number * pairs.packed;
    if (model.continuum) {
        const int solvers = model.continuum->model == SolventModel::cpcm ? 1 : 3;
        need.on_backend += solvers * (2 * number * Krylov::most_directions + 2 * on_backend_by_site) * sites;
    }
    if (model.coulomb == CoulombChoice::direct ||
        (model.coulomb == CoulombChoice::automatic &&
         !SiteEngine::multipoles_pay(all_sites, regions * pairs.distributions)))
        return;
    const double levels = std::log2(all_sites) / 3;
    need.on_backend += by_level * levels + 2 * far_field_bytes(double(model.molecule.atoms.size()), regions) +
                       (sizeof(Distribution) + 4) * pairs.distributions;
}

/// All of it stays in the back end. A rank has the points of some atoms, and gets those within 14 bohr of them.
void add_vv10(const KohnShamModel& model, const PairCounts& pairs, BuildPurpose purpose, BuildNeed& need) {
    if (!model.functional.vv10()) return;
    const auto atoms = double(model.molecule.atoms.size());
    const double points = grid_points(model, model.vv10_grid) / std::min<double>(purpose.sharers, atoms);
    const double foreign = points * (with_halo(atoms, purpose.sharers, 2 * 14) - 1);
    const double matrices = 4 * number * pairs.packed * with_halo(atoms, purpose.regions, 12);
    need.on_backend += Vv10Term::bytes_per_point * points + Vv10Term::bytes_per_foreign_point * foreign + matrices;
    need.on_host += 24 * points + Vv10Term::bytes_per_foreign_point * foreign;  // if MPI carries them
}

/// Its own and its stand-in's pairs in both precisions, the tables of one patch, and on the host the plans of both
/// grids. A region has the pairs within the range of the functions that are live in it.
void add_seminumerical_exchange(const KohnShamModel& model, const PairCounts& own, int regions, BuildNeed& need) {
    if (!model.exchange_grid) return;
    constexpr double most_live = 3000, plan_by_point = 32, reach = exchange_range + 12;
    const double halo = with_halo(double(model.molecule.atoms.size()), regions, 2 * reach);
    const double rows = model.size().exchange_functions * halo / regions, live = std::min(rows, most_live);
    const double real = model.accuracy.precision == Precision::mixed ? sizeof(float) : sizeof(double);
    const double products = sizeof(PrimitiveProduct<double>) * halo * own.products;
    const double pairs = sizeof(TilePair) * halo * own.shell_pairs;
    need.on_backend += 2 * (1.5 * products + pairs) + real * ((3 * rows + 2 * live) * row_pitch + rows * live);
    need.on_host += plan_by_point * grid_points(model, *model.exchange_grid) / regions;
    need.planning = std::max(need.planning, 3 * (products + pairs));
}

/// What the engines take when nothing caps them. Each one's largest batch is a constant of its own.
class AmpleUse {
public:
    AmpleUse(const KohnShamModel& model, const Basis& basis, const PairCounts& pairs, BuildPurpose purpose)
        : model_(model),
          pairs_(pairs),
          purpose_(purpose),
          functions_(basis.size()),
          spins_(model.spins()),
          real_(model.accuracy.precision == Precision::mixed ? sizeof(float) : sizeof(double)) {}

    /// The grid and the tensor stay for all the SCF. The other steps take their turns.
    [[nodiscard]] double bytes() const {
        const double scf = tensor() + response() + std::max({coulomb(), exchange(), grid_work(), tensor_work()});
        return grid() + std::max({scf, fitted_gradient(), correlation()});
    }

private:
    static constexpr double widest_panel = 1024;

    [[nodiscard]] double size_of(const BasisSet& set) const { return Basis(model_.molecule, set).size(); }
    [[nodiscard]] double points() const {
        return model_.functional.on_grid() ? grid_points(model_, model_.grid) / purpose_.sharers : 0;
    }
    [[nodiscard]] FieldShape shape() const { return {spins_.count(), model_.functional.needs_tau()}; }
    [[nodiscard]] double auxiliary() const { return model_.fits_exchange() ? size_of(model_.fit->auxiliary) : 0; }
    [[nodiscard]] double panel(double auxiliary) const { return std::min(auxiliary / purpose_.sharers, widest_panel); }

    [[nodiscard]] double coulomb() const {
        const double kets = pairs_.quads * with_halo(double(model_.molecule.atoms.size()), purpose_.regions, 16);
        return std::clamp(purpose_.trials, 1, 4) *
               (56 * kets + number * pairs_.hermites * purpose_.regions / purpose_.sharers);
    }
    /// The tiles' weights, and a batch's dense matrices. On a grid, the tables of a batch of patches.
    [[nodiscard]] double exchange() const {
        if (!model_.functional.exact_exchange().any() || model_.fits_exchange()) return 0;
        if (model_.exchange_grid) {
            const double rows = (purpose_.gradient ? 5.0 : 3.0) * model_.size().exchange_functions;
            return std::min<double>(GridExchange::most_batch_bytes,
                                    real_ * rows * grid_points(model_, *model_.exchange_grid) / purpose_.sharers);
        }
        return std::min(256e6, 4 * functions_ / 2 * pairs_.segment_pairs / 32) +
               24 * purpose_.trials * spins_.count() * std::pow(model_.size().exchange_functions, 2);
    }
    [[nodiscard]] double grid() const { return (26 + 2 * number * shape().values()) * points(); }
    /// The fields' changes, and on a GPU the basis values of up to 2,048 blocks on each of four streams.
    [[nodiscard]] double grid_work() const {
        const double live_functions = 1000, most_values = purpose_.on_gpu ? 1 << 30 : 0;
        return number * (2 + shape().values()) * points() +
               std::min(most_values, 2 * real_ * std::min(functions_, live_functions) * points());
    }
    [[nodiscard]] double tensor() const { return real_ * auxiliary() / purpose_.sharers * 1.1 * pairs_.function_pairs; }
    /// A stretch of raw integrals and its panel, or a panel's half-transformed ones.
    [[nodiscard]] double tensor_work() const {
        if (!model_.fits_exchange()) return 0;
        const double stretch = std::min(2e9, number * auxiliary() * pairs_.function_pairs);
        return std::max(stretch * (1 + panel(auxiliary()) / auxiliary()) + expansion(), half(real_, auxiliary()));
    }
    [[nodiscard]] double expansion() const { return std::min(256e6, number * 20 * pairs_.hermites); }
    [[nodiscard]] double half(double real, double auxiliary) const {
        return real * panel(auxiliary) * (2 * pairs_.function_pairs + spins_.alpha * functions_);
    }
    /// A panel of raw integrals on its way to a tensor over orbitals.
    [[nodiscard]] double transformation(double auxiliary) const {
        return number * panel(auxiliary) * pairs_.function_pairs + std::max(expansion(), half(number, auxiliary));
    }
    [[nodiscard]] double fitted_gradient() const {
        if (!purpose_.gradient || !model_.fits_exchange()) return 0;
        return number * auxiliary() * spins_.alpha * spins_.alpha + transformation(auxiliary());
    }
    [[nodiscard]] double correlation() const {
        if (!model_.correlation) return 0;
        const double auxiliary = size_of(model_.correlation->auxiliary);
        const double amplitudes = auxiliary * spins_.alpha * (functions_ - spins_.beta);
        return (number + real_ * spins_.count()) * amplitudes + transformation(auxiliary);
    }
    /// The functional's kernel, and the subspace's rotations with their images.
    [[nodiscard]] double response() const {
        if (purpose_.trials == 0) return 0;
        const KernelShape kernel{spins_.count(), model_.functional.needs_tau()};
        return number * (kernel.size() * points() + 60 * purpose_.trials * spins_.count() * spins_.alpha * functions_);
    }

    const KohnShamModel& model_;
    const PairCounts& pairs_;
    BuildPurpose purpose_;
    double functions_;
    Spins spins_;
    double real_;
};

}  // namespace

BuildNeed build_need(const KohnShamModel& model, BuildPurpose purpose, const Communicator& ranks) {
    const int sharers = purpose.sharers, regions = purpose.regions;
    const Basis basis(model.molecule, model.basis_set);
    const PairCounts all_pairs(basis), pairs = all_pairs.per_region(regions);
    const double atoms = basis.atom_count(), spins = model.spins().count();
    const bool exchange = model.functional.exact_exchange().any();

    // A hundredth of the kets in both precisions may take half of what is free, and one of the potentials a quarter.
    const double batches = (2 * 56 * pairs.quads + 4 * number * all_pairs.hermites / sharers) / 100;
    const double far_field = model.coulomb == CoulombChoice::direct ? 0 : far_field_bytes(atoms, regions);
    double fixed = tables + batches + far_field + (sizeof(Distribution) + 4) * pairs.distributions + index_bytes(atoms);
    BuildNeed need{0, far_field / 2 + 4 * pairs.distributions, (sizeof(Distribution) + 64) * pairs.distributions};
    if (regions > 1 && !model.fit)  // the Coulomb term may move to pairs and matrices of its own
        fixed += (sizeof(Distribution) + 4) * pairs.distributions + number * pairs.packed * (1 + 2 * spins);
    const auto size_of = [&](const BasisSet& set) { return double(Basis(model.molecule, set).size()); };
    double fits = 0;
    if (model.fit) {
        const double auxiliary = size_of(model.fit->auxiliary);
        fits += least_for_fit(pairs, auxiliary, basis.size(), model.fits_exchange());
        if (model.fits_exchange() && model.functional.exact_exchange().attenuated != 0)
            fits += number * auxiliary * auxiliary;
    }
    if (model.correlation) {
        // And the batches of one occupied orbital each, with their product.
        const double auxiliary = size_of(model.correlation->auxiliary), functions = basis.size();
        fits += least_for_fit(pairs, auxiliary, functions, true) + number * functions * (4 * auxiliary + 2 * functions);
    }
    if (model.fits_exchange() || model.correlation)
        need.planning = std::max(need.planning, 100 * pairs.packed + 120 * pairs.distributions);
    if (exchange && !model.fits_exchange() && !model.exchange_grid) {
        // Each product is a bra's quad and three numbers of a ket, in both precisions, in tiles that are 2/3 full.
        // A region's kets are its own pairs, and its bras all those within the range on either side.
        const double quads = pairs.segment_products + pairs.segment_pairs,
                     bras_by_ket = with_halo(atoms, regions, 2 * exchange_range);
        fixed += 12 * (4 * bras_by_ket + 3 * 1.5) * quads + 32 * (bras_by_ket + 1) * pairs.segment_pairs;
        need.planning = std::max(need.planning, number * (3 * 4 * bras_by_ket + 2 * 3 * 1.5) * quads);
    } else if (!exchange) {
        fixed += number * pairs.packed * (6 + 5 * spins + anchored_matrices(model.size()));
        if (regions > 1) fixed += number * pairs.packed * (1 + 4 * spins) * with_halo(atoms, regions, 12);
    }
    if (model.functional.on_grid()) {
        const double points = grid_points(model, model.grid);
        const FieldShape shape{int(spins), model.functional.needs_tau()};
        constexpr double plan_by_point = 24;  // its place, its weight, and its part of a block's list of shells
        need.on_host += plan_by_point * points / regions + (2 * shape.values() + 1) * number * points / sharers;
    }
    need.on_backend = 1.5 * fixed + fits;  // the grid may take a third of the room
    add_sites(model, pairs, regions, ranks, need);
    add_vv10(model, pairs, purpose, need);
    add_seminumerical_exchange(model, pairs, regions, need);
    need.for_speed = AmpleUse(model, basis, pairs, purpose).bytes();
    return need;
}

}  // namespace hayate
