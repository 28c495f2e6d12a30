#include "hamiltonian/hamiltonian.hpp"

#include <fmt/format.h>

#include "core/errors.hpp"
#include "environment/core_integrals.hpp"
#include "environment/surface_tension.hpp"
#include "hamiltonian/geometric_term.hpp"
#include "hamiltonian/seminumerical_exchange_term.hpp"
#include "hamiltonian/stand_ins.hpp"
#include "xc/gcp.hpp"

namespace hayate {
namespace {

std::optional<FactorRequest> factor_request(const Machine& machine, const KohnShamModel& model, const Basis& basis,
                                            const RegionBalances& balances) {
    if (!machine.tries_to_purify(model.density_solver)) return std::nullopt;
    // Near linear dependence, the factor reaches so far that diagonalisation is faster.
    constexpr double least_that_pays = 1e-4;
    Truncation truncation = block_truncation(model.accuracy);
    if (model.density_solver == DensitySolverChoice::dense) truncation.cut = 0;
    // Timing a projection costs it its overlap, which a job of one geometry would pay for nothing.
    std::optional<Balance> balance;
    if (!balances.empty())
        balance = balances.of(Part::orbitals_and_density, machine.sparse_distribution().ranks.size());
    return {{basis.centres(), truncation, !model.purifies() && machine.holds_dense ? least_that_pays : 0, balance}};
}

/// A fit's direct sums are so short that multipoles can repay their set-up only in a large molecule.
CoulombChoice coulomb_choice_of(const KohnShamModel& model) {
    constexpr std::size_t least_atoms = 500;
    const bool is_small_fit = model.fit && model.molecule.atoms.size() < least_atoms;
    return is_small_fit && model.coulomb == CoulombChoice::automatic ? CoulombChoice::direct : model.coulomb;
}

Division division_for(const Machine& machine, const KohnShamModel& model, bool in_regions, WaitClock& clock,
                      const RegionBalances& balances) {
    if (in_regions && machine.allows_regions() && model.allows_regions())
        return Division::of_space(clock.watched(),
                                  balances.of(Part::coulomb, machine.ranks.size()).portion(machine.ranks.rank()));
    return Division::of_work(machine.backend, machine.share());
}

}  // namespace

template <class Make>
auto Hamiltonian::timed(Part step, Make&& make, double* seconds) {
    struct Lap {
        Timings& timings;
        Part step;
        double* seconds;
        Stopwatch watch{};
        ~Lap() {
            timings.lap(step);
            if (seconds != nullptr) *seconds = watch.seconds();
        }
    };
    const Lap lap{timings_, step, seconds};
    return make();
}

Hamiltonian::Hamiltonian(const Machine& machine, const KohnShamModel& model, Timings& timings, KeptBlocks of_exchange,
                         bool in_regions, const RegionBalances& balances)
    : machine_(machine),
      timings_(timings),
      model_(model),
      basis_(model_.molecule, model.basis_set),
      wait_clock_(machine.all_ranks()),
      pairs_(timed(
          Part::pairs,
          [&] {
              return PairList(division_for(machine, model, in_regions, wait_clock_, balances), basis_,
                              coulomb_choice_of(model),
                              model.functional.exact_exchange().any() ? of_exchange : KeptBlocks::overlapping);
          },
          &pairs_seconds_)),
      orthogonaliser_(timed(Part::overlap,
                            [&] {
                                return Orthogonaliser(machine, whole(OneElectronOperator::overlap), model.overlap_cut,
                                                      factor_request(machine, model, basis_, balances));
                            })),
      accuracy_(model.accuracy, orthogonaliser_.least_kept(), pairs_.plan().multipoles ? 0 : basis_.atom_count()),
      atoms_(timed(Part::guess,
                   [&] { return Promolecule(machine.backend, basis_, pairs_.layout(), model.free_atoms.get()); })),
      engine_(pairs_, wait_clock_.watched().reduction),
      terms_(machine, pairs_.layout(), pairs_.division().has_regions() ? &wait_clock_ : nullptr, balances) {
    check_room();
    terms_.add<GeometricTerm>(Part::nuclear_repulsion, model_.molecule, machine.ranks,
                              std::bind_front(&Molecule::nuclear_repulsion, &model_.molecule));
    terms_.add<OneElectronTerm>(Part::kinetic, pairs_.one_electron(OneElectronOperator::kinetic),
                                [this](const DensityMatrix& density, std::span<Vec3> gradient) {
                                    pairs_.add_kinetic_gradient(density, gradient);
                                });
    terms_.add<OneElectronTerm>(
        Part::nuclear_attraction, engine_.nuclear_attraction(model_.molecule.atoms, accuracy_.atoms.far_error),
        [this](const DensityMatrix& density, std::span<Vec3> gradient) {
            engine_.add_attraction_gradient(density, model_.molecule.atoms, accuracy_.atoms, gradient);
        });
    far_field_ = engine_.far_field(accuracy_.atoms.far_error).size();
    machine.lap(timings, Part::one_electron_integrals);
    if (basis_.has_cores()) {
        terms_.add<OneElectronTerm>(Part::core_potentials, core_potential_matrix(basis_, pairs_, machine.ranks),
                                    [this](const DensityMatrix& density, std::span<Vec3> gradient) {
                                        add_core_potential_gradient(basis_, pairs_, machine_.ranks, density, gradient);
                                    });
        machine.lap(timings, Part::core_potentials);
    }
    const bool has_electrons = model.spins().alpha > 0;
    if (has_electrons) add_repulsion_terms();
    if (has_electrons && model.functional.on_grid()) add_xc_term();
    if (model.dispersion.any()) {
        terms_.add<GeometricTerm>(Part::dispersion, model_.molecule, machine.ranks,
                                  std::bind_front(&Dispersion::energy, model.dispersion, std::cref(model_.molecule)));
        timings.lap(Part::dispersion);
    }
    if (const GcpChoice gcp = gcp_of(model.functional.name()); gcp != GcpChoice::none) {
        terms_.add<GeometricTerm>(Part::gcp, model_.molecule, machine.ranks,
                                  std::bind_front(gcp_energy, gcp, std::cref(model_.molecule)));
        timings.lap(Part::gcp);
    }
    add_surroundings();
}

std::unique_ptr<Term> Hamiltonian::with_halo(const std::function<PackedHalo()>& plan_halo, const HaloTerm::Make& make) {
    if (!pairs_.division().has_regions()) return make(atoms_.density());
    return std::make_unique<HaloTerm>(plan_halo(), atoms_.density(), make);
}

RegionBalances Hamiltonian::next_balances() const {
    RegionBalances balances = terms_.next_balances();
    if (const InverseFactor* factor = orthogonaliser_.factor(); factor != nullptr && factor->next_balance())
        balances.set(Part::orbitals_and_density, factor->next_balance().value());
    return balances;
}

Division Hamiltonian::division_with(double portion) const {
    Division division = pairs_.division();
    division.portion = portion;
    return division;
}

// The matrices keep their regions for all of an SCF, so a term that moves fetches the blocks of its new pairs.
std::unique_ptr<Term> Hamiltonian::plan_coulomb(double portion) {
    std::unique_ptr<Term> term;
    if (coulomb_ == nullptr) {
        term = std::make_unique<CoulombTerm>(fitting_ ? fitting_->coulomb() : engine_, atoms_.density(), accuracy_);
    } else {
        moved_engine_.reset();
        const PairList& pairs = moved_pairs_.emplace(division_with(portion), basis_, model_.coulomb);
        CoulombEngine& engine = moved_engine_.emplace(pairs, engine_.contraction().reduction());
        const auto owner_of = [&](int atom, int partner) {
            return pairs_.plan().regions.owner_of(0.5 * (basis_.atom(atom).position + basis_.atom(partner).position));
        };
        term = std::make_unique<HaloTerm>(PackedHalo::onto(pairs_.layout(), pairs.layout(), owner_of), atoms_.density(),
                                          [&](const DensityMatrix& atoms_density) {
                                              return std::make_unique<CoulombTerm>(engine, atoms_density, accuracy_);
                                          });
    }
    coulomb_ = term.get();
    return term;
}

std::unique_ptr<Term> Hamiltonian::plan_xc(double portion) {
    const Grid& grid = grid_.emplace(division_with(portion), machine_.ranks, basis_, accuracy_.applied_to(model_.grid));
    const auto make = [&](const DensityMatrix& atoms_density) {
        auto term =
            std::make_unique<XcTerm>(grid, atoms_, atoms_density, model_.functional, accuracy_, machine_.matrix_bytes);
        xc_with_halo_ = xc_ = term.get();
        return term;
    };
    if (!grid.has_regions()) {
        std::unique_ptr<XcTerm> term = make(atoms_.density());
        if (model_.model_potential) term->use_model_potential(pairs_);
        return term;
    }
    auto term =
        std::make_unique<HaloTerm>(PackedHalo::among(pairs_.layout(), grid.live_atoms()), atoms_.density(), make);
    if (model_.model_potential) term->add_own_matrix(xc_->subtract_model_potential(pairs_));
    xc_with_halo_ = term.get();
    return term;
}

std::unique_ptr<Term> Hamiltonian::plan_rough_xc(double portion) {
    const Grid& grid =
        rough_grid_.emplace(division_with(portion), machine_.ranks, basis_, accuracy_.applied_to(small_xc_grid()));
    return with_halo([&] { return PackedHalo::among(pairs_.layout(), grid.live_atoms()); },
                     [&](const DensityMatrix& atoms_density) {
                         return std::make_unique<XcTerm>(grid, atoms_, atoms_density, model_.functional, accuracy_,
                                                         machine_.matrix_bytes);
                     });
}

std::unique_ptr<Term> Hamiltonian::plan_seminumerical_exchange(bool stands_in, double portion) {
    const GridChoice choice =
        stands_in ? small_exchange_grid(model_.functional.exact_exchange()) : model_.exchange_grid.value();
    const Grid& grid = (stands_in ? rough_exchange_grid_ : exchange_grid_)
                           .emplace(division_with(portion), machine_.ranks, basis_, accuracy_.applied_to(choice));
    std::unique_ptr<Term> term = with_halo([&] { return PackedHalo::around(pairs_.layout(), grid.live_atoms()); },
                                           [&](const DensityMatrix& atoms_density) {
                                               return std::make_unique<SeminumericalExchangeTerm>(
                                                   grid, basis_, atoms_density.layout(),
                                                   model_.functional.exact_exchange(), accuracy_, stands_in);
                                           });
    if (!stands_in) exchange_ = term.get();
    return term;
}

// VV10's potential changes so little that its anchor needs no stand-in.
void Hamiltonian::add_xc_term() {
    const bool is_rough = model_.has_rough_grid();
    const Terms::Use use = is_rough ? Terms::Use::fine_builds : Terms::Use::always;
    terms_.add_planned(Part::exchange_correlation, std::bind_front(&Hamiltonian::plan_xc, this), use);
    if (is_rough) {
        terms_.add_planned(Part::exchange_correlation, std::bind_front(&Hamiltonian::plan_rough_xc, this),
                           Terms::Use::stand_in);
    }
    if (const std::optional<Vv10Parameters>& parameters = model_.functional.vv10())
        terms_.add_planned(Part::nonlocal_correlation, std::bind_front(&Hamiltonian::plan_vv10, this, *parameters),
                           use);
    machine_.lap(timings_, Part::grid);
}

// Its ranks always have whole atoms, and so regions of the grid, even if they hold whole matrices.
std::unique_ptr<Term> Hamiltonian::plan_vv10(Vv10Parameters parameters, double portion) {
    const MatrixDistribution ranks = wait_clock_.watched();
    const Grid& grid = vv10_grid_.emplace(Division::of_space(ranks, portion), machine_.ranks, basis_,
                                          accuracy_.applied_to(model_.vv10_grid));
    return with_halo([&] { return PackedHalo::among(pairs_.layout(), grid.live_atoms()); },
                     [&](const DensityMatrix& atoms_density) {
                         auto term =
                             std::make_unique<Vv10Term>(grid, ranks, atoms_, atoms_density, parameters, accuracy_);
                         vv10_ = term.get();
                         return term;
                     });
}

void Hamiltonian::add_surroundings() {
    const Electrons electrons{basis_, pairs_, engine_.contraction(), model_.coulomb};
    if (model_.point_charges) {
        point_charges_ =
            &terms_.add<PointChargeTerm>(electrons, machine_.ranks, *model_.point_charges, accuracy_.atoms);
        machine_.lap(timings_, point_charges_->part());
    }
    if (!model_.continuum) return;
    terms_.add_planned(Part::solvent, [this, electrons](double portion) {
        auto term = std::make_unique<SolventTerm>(electrons, machine_.ranks, *model_.continuum, atoms_.density(),
                                                  accuracy_, portion);
        solvent_ = term.get();
        return term;
    });
    if (model_.continuum->model == SolventModel::smd) {
        terms_.add<GeometricTerm>(
            Part::smd_cds, model_.molecule, machine_.ranks,
            std::bind_front(surface_tension_energy, std::span(model_.molecule.atoms), model_.continuum->solvent));
    }
    timings_.lap(Part::cavity);
}

void Hamiltonian::add_repulsion_terms() {
    const ExactExchange form = model_.functional.exact_exchange();
    if (model_.fit) {
        fitting_.emplace(machine_, Basis(model_.molecule, model_.fit->auxiliary), pairs_,
                         engine_.contraction().reduction(), model_.fits_exchange() ? form : ExactExchange(), accuracy_);
        machine_.lap(timings_, Part::metric);
    }
    // A fit is tied to the Hamiltonian's own pairs, so its work moves only with the next geometry.
    terms_.add_planned(Part::coulomb, std::bind_front(&Hamiltonian::plan_coulomb, this), Terms::Use::always,
                       fitting_ ? INFINITY : pairs_seconds_);
    if (model_.fits_exchange()) {
        exchange_ = fitted_exchange_ =
            &terms_.add<FittedExchangeTerm>(*fitting_, orthogonaliser_.overlap, accuracy_, machine_.matrix_bytes);
    } else if (form.any()) {
        add_exchange_term();
    }
    machine_.lap(timings_, Part::pairs);
}

// Analytic exchange ends at the same result either way. So it does without a stand-in where the memory is short, and in
// purification, whose restart must lose no cycle though a checkpoint has no anchors.
void Hamiltonian::add_exchange_term() {
    const double spare =
        machine_.ranks.least(double(machine_.backend.available()) - 2.0 * double(machine_.matrix_bytes));
    const bool allows_stand_in = orthogonaliser_.factor() == nullptr && spare > double(GridExchange::most_batch_bytes);
    const bool is_rough = model_.gains_by_rough_exchange() && (model_.exchange_grid || allows_stand_in);
    const auto plan = [this](double portion) -> std::unique_ptr<Term> {
        if (model_.exchange_grid) return plan_seminumerical_exchange(false, portion);
        auto term = std::make_unique<ExchangeTerm>(pairs_, basis_, model_.functional.exact_exchange(), atoms_.density(),
                                                   accuracy_, portion);
        exchange_ = term.get();
        return term;
    };
    terms_.add_planned(Part::exact_exchange, plan, is_rough ? Terms::Use::fine_builds : Terms::Use::always);
    if (!is_rough) return;
    terms_.add_planned(Part::exact_exchange, std::bind_front(&Hamiltonian::plan_seminumerical_exchange, this, true),
                       Terms::Use::stand_in);
}

void Hamiltonian::check_room() const {
    const Spins spins = model_.spins();
    const int orbitals = orthogonaliser_.orbitals();
    if (spins.alpha > orbitals) {
        throw InputError(fmt::format(
            "{} electrons of one spin do not fit into the {} independent functions of {}: check the charge and the "
            "multiplicity",
            spins.alpha, orbitals, model_.basis_set.name));
    }
    if (model_.mixed_guess && spins.alpha == orbitals && (spins.beta == 0 || spins.beta == orbitals)) {
        throw InputError(fmt::format("--guess mix has nothing to mix: in {} no spin has both a HOMO and a LUMO",
                                     model_.basis_set.name));
    }
}

OperatorMatrix Hamiltonian::whole(OneElectronOperator kind) const {
    OperatorMatrix packed = pairs_.one_electron(kind);
    machine_.complete(packed);
    return packed;
}

std::vector<Vec3> Hamiltonian::forces_on_charges(std::span<const DensityMatrix> densities) const {
    if (point_charges_ == nullptr) return {};
    return point_charges_->embedding().forces(total_density(densities));
}

TermReport Hamiltonian::report() const {
    std::optional<SurfaceSize> surface;
    if (solvent_ != nullptr)
        surface = {solvent_->cavity().total_points(), solvent_->cavity().area(), solvent_->products()};
    return {xc_ != nullptr && xc_->is_built() ? std::optional(machine_.ranks.total(xc_->electrons())) : std::nullopt,
            terms_.whole_build_quartets(), terms_.flops(),
            fitted_exchange_ != nullptr ? std::optional(machine_.ranks.least(fitted_exchange_->kept_share()))
                                        : std::nullopt,
            surface};
}

BuildTimes Hamiltonian::time_whole_build(std::span<const DensityMatrix> densities) {
    const auto time = [&](Term* term) { return term != nullptr ? terms_.time_whole_build(*term, densities) : 0; };
    return {time(coulomb_), time(xc_with_halo_), time(exchange_)};
}

}  // namespace hayate
