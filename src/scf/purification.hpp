// The density solver that has no orbitals. It takes the Fock matrix to the projector on its lowest levels by matrix
// products alone, over the orthonormal functions of an InverseFactor.
#pragma once

#include "scf/density_solver.hpp"
#include "scf/diis.hpp"
#include "scf/history.hpp"
#include "scf/sp2.hpp"

namespace hayate {

/// Some levels must be occupied, and some empty.
class Purification final : public DensitySolver {
public:
    Purification(Cycles& cycles, const InverseFactor& factor, int occupied)
        : cycles_(cycles),
          factor_(factor),
          folding_(factor.blocking(), factor.near_blocks()),
          levels_{{}, occupied, occupied - 1} {}

    /// If there is no gap to be found, the levels show none, and the density is not idempotent.
    void solve(const OperatorMatrix& fock) override;
    void follow(const OperatorMatrix& fock) override { purify(fock, finest_resolution); }
    /// The same, but levels that this temperature does not tell apart share their electrons.
    void follow_at(const OperatorMatrix& fock, double temperature) { purify(fock, 4 * temperature); }
    /// Far from convergence, a density may be truncated more. This sets how much, for the next, by the orbital
    /// gradient.
    void expect(double gradient);
    /// Whether the density is truncated more than a result may be.
    [[nodiscard]] bool is_rough() const { return is_rough_; }
    /// How far that may put the energy off.
    [[nodiscard]] double roughness() const;
    /// Whether the density has more exchange energy beyond the problem's range than truncation costs.
    [[nodiscard]] bool reaches_too_far() const;
    /// The entropy of the occupations, roughly. It is 0 if they are whole.
    [[nodiscard]] double entropy() const { return 3 * found_.spread; }
    /// Whether the last solve() has found that the projector still serves.
    [[nodiscard]] bool has_kept_projector() const { return has_kept_projector_; }
    [[nodiscard]] const ProjectionOutlook& outlook() const { return outlook_; }
    void restore(ProjectionOutlook outlook) { outlook_ = std::move(outlook); }
    /// Those of a commutator, of which each rank that shares the sparse matrices has its own.
    [[nodiscard]] int error_blocks() const { return folding_.blocks(); }

    void adopt(const NearbyOrbitals& nearby, int spin) override;
    [[nodiscard]] DensityMatrix density(double occupancy) const override;
    [[nodiscard]] Commutator commutator(const OperatorMatrix& fock) const override;
    [[nodiscard]] const Levels& levels() const override { return levels_; }
    [[nodiscard]] double band_energy() const override;
    void check_idempotent() const override;
    [[nodiscard]] SharedMatrix occupied() const override;
    [[nodiscard]] StoredProjector stored() const { return {levels_.occupied, factor_.stored(found_.density)}; }
    [[nodiscard]] bool hints_at_instability() const override;
    void leave_in(ScfResult& result) && override;

private:
    static constexpr double most_looseness = 30;
    static constexpr double finest_resolution = small_gap / 4;

    /// Whether the last projector is also that of a matrix, as closely as the SCF converges.
    [[nodiscard]] bool still_serves(const OperatorMatrix& fock) const;
    void purify(const OperatorMatrix& fock, double resolution);
    /// For InverseFactor::orthonormal(): a ten-thousandth of a change of the Fock matrix is enough.
    [[nodiscard]] double size_of(const OperatorMatrix& change) const;

    Cycles& cycles_;
    const InverseFactor& factor_;
    ErrorFolding folding_;
    Levels levels_;
    ProjectionOutlook outlook_{most_looseness};
    std::optional<OperatorMatrix> fock_;  ///< of the last call; none if the projector was adopted
    Projection found_{};
    bool is_rough_ = false, has_kept_projector_ = false;
};

/// The projector over a factor's functions that is nearest to a spin's stored state. Its levels are minus the least
/// squared norm that an orbital has kept, and about 0.
[[nodiscard]] Projection nearest_projector(const Communicator& ranks, const InverseFactor& factor,
                                           const NearbyOrbitals& nearby, int spin, int occupied);

}  // namespace hayate
