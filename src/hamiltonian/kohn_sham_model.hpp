// What is to be calculated: a molecule, its surroundings, and the method with its settings.
#pragma once

#include <memory>

#include "core/density_solver_choice.hpp"
#include "correlation/mp2.hpp"
#include "environment/embedding.hpp"
#include "environment/reaction_field.hpp"
#include "hamiltonian/accuracy.hpp"
#include "hamiltonian/fitting.hpp"
#include "hamiltonian/free_atom.hpp"
#include "hamiltonian/spins.hpp"
#include "xc/dispersion.hpp"

namespace hayate {

struct CorrelationModel {
    BasisSet auxiliary;
    bool all_electron = false;
    ProductPrecision precision = ProductPrecision::single;
};

/// When a job may do without dense matrices.
enum class SparseUse { never, if_needed, if_faster, always };

struct ScfSize {
    int functions;
    int spins = 1;
    int exchange_functions = 0;  ///< the Cartesian ones, if the method has exact exchange
    SparseUse sparse = SparseUse::never;
    double exchange_share = 1;  ///< of the pairs of atoms, which exact exchange has while the job purifies
    int regions = 1;            ///< that the plan of its memory may count on
    int stand_ins = 0;          ///< that it always has
};

struct KohnShamModel {
    Molecule molecule;  ///< with the basis set's cores
    BasisSet basis_set;
    Functional functional;
    GridChoice grid;
    AccuracyRequest accuracy{};
    double overlap_cut = 1e-6;
    bool model_potential = false;
    CoulombChoice coulomb = CoulombChoice::automatic;
    bool unrestricted = false;  ///< even as a singlet
    bool mixed_guess = false;   ///< which makes it unrestricted too
    Dispersion dispersion{functional};
    bool restricted = false;  ///< even as an open shell
    std::optional<FitModel> fit{};
    std::optional<CorrelationModel> correlation{};
    std::optional<Continuum> continuum{};
    std::shared_ptr<const std::vector<PointCharge>> point_charges{};
    DensitySolverChoice density_solver = DensitySolverChoice::automatic;
    GridChoice vv10_grid = GridChoice("coarse");
    std::optional<GridChoice> exchange_grid{};  ///< if exact exchange is seminumerical
    int rough_exchange_from = 600;              ///< functions; fewer do not repay a stand-in for analytic exchange
    /// They do not depend on the geometry, so all copies of a model share them.
    std::shared_ptr<FreeAtoms> free_atoms = std::make_shared<FreeAtoms>();

    /// With the atoms elsewhere.
    [[nodiscard]] KohnShamModel at(std::span<const Vec3> positions) const;
    [[nodiscard]] Spins spins() const;
    [[nodiscard]] ScfSize size() const;
    /// Whether it asks for that. Linear dependence or a closing gap still lead to diagonalisation.
    [[nodiscard]] bool purifies() const {
        return density_solver == DensitySolverChoice::dense || density_solver == DensitySolverChoice::sparse;
    }
    /// Whether a small grid that stands in for exact exchange in most cycles saves time.
    [[nodiscard]] bool gains_by_rough_exchange() const;
    [[nodiscard]] bool has_rough_grid() const { return accuracy.fast && functional.on_grid() && !model_potential; }
    /// Fitted exchange divides its tensor by auxiliary functions, each of which has all pairs.
    [[nodiscard]] bool allows_regions() const { return !fits_exchange(); }
    [[nodiscard]] bool fits_exchange() const {
        return fit && fit->choice == FitChoice::jk && functional.exact_exchange().any();
    }
};

}  // namespace hayate
