// A model at one geometry: the plans of its integrals and its grid, and the terms of its energy. It holds no electronic
// state. The SCF finds one, and the properties take both.
#pragma once

#include "hamiltonian/coulomb_term.hpp"
#include "hamiltonian/exchange_term.hpp"
#include "hamiltonian/fitted_exchange_term.hpp"
#include "hamiltonian/halo_term.hpp"
#include "hamiltonian/kohn_sham_model.hpp"
#include "hamiltonian/orthogonaliser.hpp"
#include "hamiltonian/point_charge_term.hpp"
#include "hamiltonian/solvent_term.hpp"
#include "hamiltonian/terms.hpp"
#include "hamiltonian/vv10_term.hpp"
#include "hamiltonian/xc_term.hpp"
#include "integrals/coulomb/coulomb_engine.hpp"

namespace hayate {

struct SurfaceSize {
    int points;
    double area;
    int products;  ///< with its matrices
};

/// What the terms know of their work so far.
struct TermReport {
    std::optional<double> grid_electrons;  ///< in the last density
    Operations whole_build_quartets;
    Operations flops;                    ///< of all the Fock builds
    std::optional<double> kept_tensor;   ///< the least share of a rank's fitted tensor that stayed in memory
    std::optional<SurfaceSize> surface;  ///< of a solvent
};

/// 0 for a term that the method lacks.
struct BuildTimes {
    double coulomb, xc, exchange;
};

/// Every call is collective.
class Hamiltonian {
public:
    /// Exact exchange has only the blocks `of_exchange`, which is for an ExchangeRange to limit. With `in_regions`,
    /// each rank holds only a part of it and of its matrices, if the machine and the model allow. That suits any work
    /// but a cube. The regions start with the `balances` that another geometry has left.
    Hamiltonian(const Machine& machine, const KohnShamModel& model, Timings& timings,
                KeptBlocks of_exchange = KeptBlocks::all, bool in_regions = false, const RegionBalances& balances = {});

    [[nodiscard]] Terms& terms() { return terms_; }
    /// What its times say of the regions at another geometry.
    [[nodiscard]] RegionBalances next_balances() const;
    /// The terms follow it.
    [[nodiscard]] Accuracy& accuracy() { return accuracy_; }
    /// They have the times of its construction, and the SCF adds its own.
    [[nodiscard]] Timings& timings() { return timings_; }

    /// With all ranks' shares.
    [[nodiscard]] OperatorMatrix whole(OneElectronOperator kind) const;
    /// Of the molecule, on each of the model's point charges.
    [[nodiscard]] std::vector<Vec3> forces_on_charges(std::span<const DensityMatrix> densities) const;
    [[nodiscard]] TermReport report() const;
    [[nodiscard]] BuildTimes time_whole_build(std::span<const DensityMatrix> densities);

    [[nodiscard]] const KohnShamModel& model() const { return model_; }
    [[nodiscard]] const Machine& machine() const { return machine_; }
    [[nodiscard]] const Promolecule& promolecule() const { return atoms_; }
    [[nodiscard]] const Basis& basis() const { return basis_; }
    [[nodiscard]] const PairList& pairs() const { return pairs_; }
    /// In bohr. It is infinite if exact exchange leaves nothing out.
    [[nodiscard]] double exchange_range() const {
        return model_.functional.exact_exchange().any() && !pairs_.layout().is_whole() ? pairs_.kept().range : INFINITY;
    }
    [[nodiscard]] const FarFieldSize& far_field() const { return far_field_; }
    /// Hartree-Fock has none.
    [[nodiscard]] const std::optional<Grid>& grid() const { return grid_; }
    [[nodiscard]] const std::optional<Grid>& vv10_grid() const { return vv10_grid_; }
    /// If exact exchange is seminumerical.
    [[nodiscard]] const std::optional<Grid>& exchange_grid() const { return exchange_grid_; }
    /// Those of the stand-ins for exchange-correlation and for exact exchange.
    [[nodiscard]] const std::optional<Grid>& rough_grid() const { return rough_grid_; }
    [[nodiscard]] const std::optional<Grid>& rough_exchange_grid() const { return rough_exchange_grid_; }
    [[nodiscard]] const Orthogonaliser& orthogonaliser() const { return orthogonaliser_; }
    [[nodiscard]] const std::optional<Fitting>& fitting() const { return fitting_; }
    [[nodiscard]] const Embedding* embedding() const {
        return point_charges_ != nullptr ? &point_charges_->embedding() : nullptr;
    }
    [[nodiscard]] const SolventTerm* solvent() const { return solvent_; }
    [[nodiscard]] const Vv10Term* vv10() const { return vv10_; }
    [[nodiscard]] const Accuracy& accuracy() const { return accuracy_; }

private:
    /// Makes a member, and charges its time to a step, and to `seconds` if that is given.
    template <class Make>
    auto timed(Part step, Make&& make, double* seconds = nullptr);
    /// The term that `make` gives, behind the halo that `plan_halo` gives if the ranks have regions.
    [[nodiscard]] std::unique_ptr<Term> with_halo(const std::function<PackedHalo()>& plan_halo,
                                                  const HaloTerm::Make& make);
    /// Each is a Terms::Plan. The Coulomb term starts on the Hamiltonian's own pairs.
    [[nodiscard]] std::unique_ptr<Term> plan_coulomb(double portion);
    [[nodiscard]] std::unique_ptr<Term> plan_xc(double portion);
    [[nodiscard]] std::unique_ptr<Term> plan_vv10(Vv10Parameters parameters, double portion);
    [[nodiscard]] std::unique_ptr<Term> plan_rough_xc(double portion);
    [[nodiscard]] std::unique_ptr<Term> plan_seminumerical_exchange(bool stands_in, double portion);
    /// That of the pairs, with another portion.
    [[nodiscard]] Division division_with(double portion) const;
    void add_repulsion_terms();
    void add_exchange_term();
    void add_xc_term();
    void add_surroundings();
    /// Throws InputError if the basis has too few functions for the electrons, or for a mixed guess.
    void check_room() const;

    const Machine& machine_;
    Timings& timings_;
    KohnShamModel model_;
    Basis basis_;
    WaitClock wait_clock_;
    double pairs_seconds_ = 0;  ///< that their plan took
    PairList pairs_;
    Orthogonaliser orthogonaliser_;
    Accuracy accuracy_;
    Promolecule atoms_;
    std::optional<Grid> grid_, vv10_grid_, exchange_grid_, rough_grid_, rough_exchange_grid_;
    CoulombEngine engine_;
    FarFieldSize far_field_{};
    std::optional<Fitting> fitting_;
    /// Of a Coulomb term that has moved to other regions than the matrices'.
    std::optional<PairList> moved_pairs_;
    std::optional<CoulombEngine> moved_engine_;
    Terms terms_;
    Term *coulomb_ = nullptr, *exchange_ = nullptr, *xc_with_halo_ = nullptr;
    FittedExchangeTerm* fitted_exchange_ = nullptr;
    XcTerm* xc_ = nullptr;
    Vv10Term* vv10_ = nullptr;
    SolventTerm* solvent_ = nullptr;
    PointChargeTerm* point_charges_ = nullptr;
};

}  // namespace hayate
