// The density solver that has orbitals: it solves F C = S C ε, and follows small changes of F by a Rotation.
#pragma once

#include <optional>

#include "scf/density_solver.hpp"
#include "scf/rotation.hpp"

namespace hayate {

class Diagonalisation final : public DensitySolver {
public:
    Diagonalisation(Cycles& cycles, int occupied)
        : cycles_(cycles), distribution_(cycles.machine.distribution), levels_{{}, occupied} {}

    void solve(const OperatorMatrix& fock) override;
    void follow(const OperatorMatrix& fock) override;
    void adopt(const NearbyOrbitals& nearby, int spin) override;
    [[nodiscard]] DensityMatrix density(double occupancy) const override {
        return cycles_.density(occupied_, occupancy);
    }
    [[nodiscard]] Commutator commutator(const OperatorMatrix& fock) const override;
    [[nodiscard]] const Levels& levels() const override { return levels_; }
    [[nodiscard]] double band_energy() const override;
    void check_idempotent() const override { cycles_.check_idempotent(occupied_); }
    [[nodiscard]] bool hints_at_instability() const override;
    [[nodiscard]] SharedMatrix occupied() const override { return occupied_.clone(); }
    void leave_in(ScfResult& result) && override { result.orbitals.push_back(std::move(eigenvectors_)); }

    /// Occupies the lowest of the eigenvectors that the other spin has just found.
    void copy_from(const Diagonalisation& other);
    /// After solve(), mixes the HOMO with the LUMO in the sense of ±1, if there are both.
    void mix_frontier(double sense);
    /// After solve(), spreads the electrons over the levels. Returns the temperature times the entropy.
    double smear_at(double temperature);

private:
    /// BᵀFB
    [[nodiscard]] SharedMatrix in_basis(const OperatorMatrix& fock, const SharedMatrix& basis) const;
    [[nodiscard]] const SharedMatrix& x() const { return cycles_.problem.orthogonaliser.x(); }
    void occupy_lowest();
    [[nodiscard]] bool has_frontier() const { return levels_.homo() && levels_.lumo(); }

    Cycles& cycles_;
    const MatrixDistribution& distribution_;
    Levels levels_;
    /// A row for each orbital, times the root of its filling. As a product's first factor, this narrow matrix travels
    /// and the square one stays.
    SharedMatrix occupied_;
    SharedMatrix eigenvectors_;
    std::optional<Rotation> rotation_;  ///< away from them
};

}  // namespace hayate
