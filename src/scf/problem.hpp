// What the self-consistent field takes, what it reports as it goes, and what it gives.
#pragma once

#include <functional>
#include <limits>
#include <memory>
#include <optional>

#include "core/exact_exchange.hpp"
#include "hamiltonian/accuracy.hpp"
#include "hamiltonian/orthogonaliser.hpp"
#include "hamiltonian/promolecule.hpp"
#include "hamiltonian/spins.hpp"
#include "hamiltonian/terms.hpp"

namespace hayate {

/// What purification keeps of a spin: P = Σ_i C_i C_iᵀ over the basis functions.
struct StoredProjector {
    int occupied;
    StoredBlocks blocks;
};

struct ScfHistory;

/// The occupied orbitals of an SCF at this geometry or one nearby. Every rank has all of them, on the host.
struct NearbyOrbitals {
    /// For each spin, or one for a closed shell. A row is an orbital, and a column a basis function.
    std::vector<std::vector<double>> coefficients;
    /// Filling the lowest levels might leave the state, so only Newton's method may follow it.
    bool delicate = false;
    /// That SCF has converged, and has had its stability checked.
    bool solved = true;
    /// By spin, in place of the coefficients. Of these a rank may have only a part.
    std::vector<StoredProjector> projectors{};
    /// Beside those, if their SCF has had to end early.
    std::shared_ptr<const ScfHistory> history{};

    [[nodiscard]] int spins() const { return int(coefficients.size() + projectors.size()); }
    /// Collective. With the whole projectors, for ranks that go on alone. A history is left behind.
    [[nodiscard]] NearbyOrbitals on_every_rank(const Communicator& ranks) const {
        NearbyOrbitals whole{coefficients, delicate, solved};
        for (const auto& [occupied, blocks] : projectors)
            whole.projectors.push_back({occupied, hayate::on_every_rank(ranks, blocks)});
        return whole;
    }
};

/// How a job follows an SCF that it may have to end early, or to save. Every call is collective.
class ScfWatch {
public:
    ScfWatch() = default;
    ScfWatch(const ScfWatch&) = delete;
    ScfWatch& operator=(const ScfWatch&) = delete;
    virtual ~ScfWatch() = default;

    /// Asked after each Fock build.
    [[nodiscard]] virtual bool must_stop() = 0;
    /// Asked in each cycle, and `last` in that which ends an SCF that has not converged.
    [[nodiscard]] virtual bool wants_orbitals(bool last) = 0;
    virtual void keep(NearbyOrbitals orbitals) = 0;
    /// Where this rank spools a history. Without one, that stays in memory.
    [[nodiscard]] virtual std::filesystem::path spool_folder() const { return {}; }
};

struct ScfProblem {
    Terms& terms;
    Accuracy& accuracy;  ///< which the terms follow
    const PackedLayout& layout;
    const Orthogonaliser& orthogonaliser;
    const DensityMatrix& guess;  ///< the density of both spins together
    Spins spins;
    bool mixed_guess = false;  ///< the first HOMO and LUMO are mixed, in opposite senses for the two spins
    const NearbyOrbitals* nearby = nullptr;  ///< take the place of the guess
    std::span<const DensityMatrix>
        carried{};  ///< so do these densities of another calculation: of both spins, or of each
    /// For spurious levels and the model of the Hessian. Null where the terms are not a molecule's.
    const Promolecule* atoms = nullptr;
    ExactExchange exact_exchange{};
    double exchange_range = std::numeric_limits<double>::infinity();  ///< in bohr; the layout has no more
};

/// When a solution is checked to be a minimum. But for `always`, a closed shell is checked only if it gives cause.
enum class StabilityCheck {
    never,
    of_new_states,  ///< one that starts from solved orbitals is followed as it is
    usual,
    always,
};

struct ScfSettings {
    /// On the change of the energy. The orbital gradient's norm must fall under its square root.
    double convergence = 1e-8;
    int max_cycles = 100;
    StabilityCheck stability = StabilityCheck::of_new_states;
    /// A lower limit for the orbital gradient's norm than `convergence` sets.
    std::optional<double> gradient_limit{};
    /// The cycles that DIIS may take to halve its gradient near the solution, and twice as many far from it. A sound
    /// SCF takes one or two.
    int patience = 6;
    ScfWatch* watch = nullptr;
    /// Purification then ends with a diagonalisation.
    bool needs_orbitals = false;
    /// Off only where a benchmark times the steps on dummy matrices.
    bool counts_electrons = true;
};

struct Cycle {
    /// Where its density came from.
    enum class Step { guess, diis, ediis, newton, rejected, downhill };

    Step step;
    double energy;
    std::optional<double> change{}, gradient_norm{};  ///< the guess has no change
    std::optional<double> gap{};                      ///< of the levels that its density fills, where that is known
    bool smeared = false;                             ///< its occupations are fractional
    bool tightened = false;                           ///< the SCF has stalled, and goes on with a tighter accuracy
    std::optional<double> curvature{};                ///< of the saddle point that a step downhill has left
    bool purified = false;                            ///< its density was made without orbitals
    bool rough = false;                               ///< its density or its build is cruder than a result's may be
    bool anchored = false;                            ///< its build has anchored the stand-ins
    int number = 0, builds = 0;
    double seconds = 0;
};

/// It may be null.
using CycleReport = std::function<void(const Cycle&)>;

/// The outcome of a search for the orbital rotation along which the energy curves least.
struct Stability {
    enum class Verdict { minimum, saddle, undecided };

    Verdict verdict;
    std::optional<double> curvature;  ///< in hartree per square radian; nothing if no rotation changes the state
};

/// The eigenvalues of a spin's Fock matrix within its occupied orbitals and then within the others, each ascending.
struct Levels {
    std::vector<double> energies;
    int occupied = 0;
    int first = 0;  ///< the number of the lowest that is listed: a solver without orbitals finds only the HOMO and LUMO

    [[nodiscard]] std::optional<double> homo() const {
        return occupied > 0 ? std::optional(energies[occupied - 1 - first]) : std::nullopt;
    }
    [[nodiscard]] std::optional<double> lumo() const {
        return occupied - first < std::ssize(energies) ? std::optional(energies[occupied - first]) : std::nullopt;
    }
};

/// The least distance of a spin's LUMO above its HOMO. It is negative if an empty level lies under a filled one, and
/// infinite if no spin has both.
[[nodiscard]] inline double least_gap(std::span<const Levels> spins) {
    double gap = std::numeric_limits<double>::infinity();
    for (const Levels& levels : spins) {
        if (levels.homo() && levels.lumo()) gap = std::min(gap, *levels.lumo() - *levels.homo());
    }
    return gap;
}

/// Under this gap, about half an electronvolt, the levels move by more in a cycle than lies between them.
inline constexpr double small_gap = 0.02;

/// What a solver without orbitals leaves of a spin, with one electron in each occupied level.
struct DensityOnly {
    const InverseFactor* factor;  ///< the Hamiltonian's
    SparseMatrix projector;       ///< over its orthonormal functions
    OperatorMatrix fock;          ///< in the distribution's memory
};

/// Why an SCF has given up in a limited range of exact exchange.
struct Outgrown {
    bool needs_orbitals;                    ///< if not, its density reaches further
    std::optional<NearbyOrbitals> reached;  ///< if it is worth starting from
};

/// An electronic state, and how it was found. solution.hpp derives from it what its gradient and its properties need.
struct ScfResult {
    bool converged = false;
    int cycles = 0, builds = 0, diagonalisations = 0;
    bool purified = false;  ///< in all cycles, but for those of Newton's method
    int saddle_points = 0;  ///< that it has gone down from
    double energy = 0;
    std::vector<PartValue> energies;       ///< by term
    std::vector<DensityMatrix> densities;  ///< by spin: those that have this energy
    std::vector<Levels> levels;            ///< by spin
    /// By spin, over the basis functions, a column for each level. The machine's distribution holds them, and can
    /// gather() them.
    std::vector<SharedMatrix> orbitals;
    std::vector<DensityOnly> densities_only;  ///< by spin, if there are no orbitals
    std::optional<double> fill;               ///< the largest share of blocks that one of those has
    std::optional<Outgrown> outgrown;         ///< if so, only the counts above are set
    std::optional<Stability> stability;       ///< if it was checked
    std::optional<Stability> spin_stability;  ///< of a closed shell, against letting its spins differ
};

}  // namespace hayate
